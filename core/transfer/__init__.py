"""Fills a gallery from a folder or a zip, and saves one as a zip."""
