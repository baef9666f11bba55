"""The catalogues of pets that look-alikes come from, and the sources that fill them."""
