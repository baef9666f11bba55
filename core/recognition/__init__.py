"""From pixels to heads and vectors, and the vote. Nothing here knows the database."""
