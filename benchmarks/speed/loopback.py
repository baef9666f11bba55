"""What the network costs a door here: its transfers, between a bare client and a bare server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import aiohttp
from aiohttp import web

from benchmarks.speed.timing import Contender, timed
from tests.fakes.server import serving

# An update that comes in and a reply that goes out make one round trip. Discord adds the
# download, and Telegram also the question where the file is.
ROUND_TRIPS = {"Telegram": 3, "Discord": 2, "page": 1}


@asynccontextmanager
async def bare_transfers() -> AsyncIterator[dict[str, Contender]]:
    """Only the photo travels, and both ends share a process, so this is too little if anything."""

    async def swallow(request: web.Request) -> web.Response:
        await request.read()
        return web.Response()

    application = web.Application()
    application.add_routes([web.post("/", swallow)])
    async with serving(application) as root, aiohttp.ClientSession() as session:

        async def transfer(trips: int, photo: bytes) -> None:
            for body in [photo, *[b""] * (trips - 1)]:
                async with session.post(root, data=body, raise_for_status=True):
                    pass

        yield {door: timed(partial(transfer, trips)) for door, trips in ROUND_TRIPS.items()}
