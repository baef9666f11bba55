"""Flags and help. Each command imports its work late, which keeps --help quick."""
