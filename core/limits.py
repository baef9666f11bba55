"""The stated limits. Past one of them the answer is a quick refusal that names it."""

MEGABYTE = 10**6
PHOTO_BYTES = 50_000_000
LARGE_FILE_BYTES = 8_000_000
"""From this size on, files take turns."""
BASELINE_JPEG_PIXELS = 210_000_000
OTHER_PIXELS = 50_000_000
PHOTO_SIDE = 65_535
HEADS_IN_PHOTO = 20
NAME_CHARACTERS = 64
CATS_IN_GALLERY = 5_000
PHOTOS_OF_CAT = 200
PHOTOS_A_MINUTE = 120
WAITING_OF_CHAT = 200
WAITING_IN_A_RUSH = 1_000
"""From this many waiting messages on, a chat's share is one album."""
WAITING_OF_CHAT_IN_A_RUSH = 10
WAITING_IN_ALL = 5_000
CRASHES_OF_A_MESSAGE = 3
PHOTOS_IN_CHAT_ZIP = 2_000
CHAT_MANIFEST_BYTES = 3_000_000
"""Parsing JSON can take 40 times its size in memory."""
EXPORTED_SIGHTINGS_OF_CAT = 10_000
ZIP_GROWTH = 20
"""How many times its own size a zip may unpack to. Photos hardly shrink at all."""
SMALL_ZIP_UNPACKED_BYTES = 100_000_000
"""What any zip may unpack to."""
DAYS_KEPT = 30
"""How long changes can be undone, and buttons and heads without a cat are kept."""
DAYS_AFTER_REMOVAL = 30
"""How long a chat's data outlives the bot's removal."""
SECONDS_A_DAY = 24 * 60 * 60
