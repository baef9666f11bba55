"""The queue between the adapters and the conversation: stored, in order, and answered once."""
