"""The whichcat command, planning its memory as if a container capped it at 512 MiB."""

from bot.cli.main import app
from core import memory

if __name__ == "__main__":
    memory.usable_memory = lambda: 512 * 2**20
    app()
