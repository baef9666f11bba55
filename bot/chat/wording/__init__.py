"""The words that several handlers, the queue or the command line share."""
