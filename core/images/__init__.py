"""From bytes to upright pixels, and the pictures that answers carry."""
