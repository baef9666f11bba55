"""The whichcat command, killed within a transaction: dying.py STATEMENT OCCURRENCE ARGUMENT..."""

import os
import signal
import sys
from itertools import count

from sqlalchemy import Engine, event

from bot.cli.main import app

fatal, occurrence, *arguments = sys.argv[1:]
seen = count(1)


@event.listens_for(Engine, "after_cursor_execute")
def _die(_connection, _cursor, statement, *_):
    if statement.startswith(fatal) and next(seen) == int(occurrence):
        os.kill(os.getpid(), signal.SIGKILL)


app(arguments)
