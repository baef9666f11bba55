"""The whichcat command, planning its memory as if a container capped it at 512 MiB."""

from bot.cli.main import app
from models import host

if __name__ == "__main__":
    host.usable_memory = lambda: 512 * 2**20
    app()
