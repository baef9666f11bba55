"""The front doors: chat platforms, a local page and the command line."""
