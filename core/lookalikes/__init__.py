"""Finds the pets that look most like a head, among a gallery's cats and the catalogues."""
