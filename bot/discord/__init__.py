"""Translates between discord.py and the conversation."""
