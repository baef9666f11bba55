"""Translates between python-telegram-bot and the conversation."""
