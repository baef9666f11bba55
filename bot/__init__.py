"""The front ends: chat platforms, a local page and the command line."""
