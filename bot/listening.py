"""Opens a port for an aiohttp application."""

import errno
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from core.errors import SetupError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8228


@asynccontextmanager
async def listening(application: web.Application, host: str, port: int) -> AsyncIterator[str]:
    """Yields the application's address."""
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    try:
        await (site := web.TCPSite(runner, host, port)).start()
    except OSError as error:
        if error.errno not in {errno.EADDRINUSE, errno.EACCES}:
            raise SetupError(f"{host} can't be listened on: {error.strerror}.") from error
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise SetupError(f"Port {port} {cause}. Choose another: whichcat serve --port N") from error
    else:
        yield site.name.rpartition(":")[0] + f":{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()
