"""The stated limits. Past one of them the answer is a quick refusal that names it."""

PHOTO_BYTES = 50_000_000
BASELINE_JPEG_PIXELS = 210_000_000
OTHER_PIXELS = 50_000_000
HEADS_IN_PHOTO = 20
NAME_CHARACTERS = 64
CATS_IN_GALLERY = 5_000
PHOTOS_OF_CAT = 200
PHOTOS_A_MINUTE = 120
DAYS_KEPT = 30
"""How long the heads that were only asked about, and the buttons about them, are kept."""
