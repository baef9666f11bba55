"""The parts of `core.photos.decode`: a reader for each format, colours, and memory."""
