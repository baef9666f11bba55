"""The parts of `core.images.photos.decode`: a reader for each format, and colours."""
