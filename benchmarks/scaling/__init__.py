"""How storage behaves as it grows."""
