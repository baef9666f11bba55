"""The conversation, written once: a neutral message goes in, neutral replies come out."""
