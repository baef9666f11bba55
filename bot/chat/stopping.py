"""Lets an adapter give up a wait when the process is asked to stop."""

import asyncio


async def until_stopped(stop: asyncio.Event, work: asyncio.Task[None]) -> None:
    """Returns when either is done, raising what the work raised. The work is not cancelled."""
    stopped = asyncio.create_task(stop.wait())
    await asyncio.wait([work, stopped], return_when=asyncio.FIRST_COMPLETED)
    stopped.cancel()
    if work.done():
        work.result()
