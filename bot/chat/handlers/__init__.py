"""What each command and button does. A handler takes an `Exchange` and replies through it."""
