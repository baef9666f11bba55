"""The margins of the published losses, which evaluation needs without torch."""

TRIPLET_MARGIN = 0.2
# Unit vectors of unrelated animals lie about √2 apart, so a wider margin could never be met.
CONTRASTIVE_MARGIN = 1.4
