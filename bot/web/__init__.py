"""Translates between a local chat page and the conversation."""
