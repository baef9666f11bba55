"""The whichcat command."""
