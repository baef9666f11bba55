"""Serves the chat page to this machine alone."""

import asyncio
import base64
import json
import logging
import os
import sys
import time
import webbrowser
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import BodyPartReader, web
from aiohttp.typedefs import Handler

from bot.chat.commands import parse_command
from bot.chat.messages import Attachment, Message, Reply
from bot.chat.platforms import LOCAL, PAGE
from bot.listening import LOOPBACK, USUAL_PORT, listening
from bot.queue.inbox import Inbox
from core import limits
from core.images.files import read_photo

STATIC = Path(__file__).parent / "static"
CHUNK_BYTES = 2**18
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

log = logging.getLogger(__name__)


class PageChannel:
    """Streams one message's replies to the page, a line of JSON for each."""

    platform = PAGE

    def __init__(self, response: web.StreamResponse) -> None:
        self._response = response

    async def download(self, attachment: Attachment) -> bytes:
        return await asyncio.to_thread(read_photo, Path(attachment.reference))

    async def send(self, reply: Reply) -> None:
        file = reply.document
        fields = {
            "text": reply.text,
            "picture": reply.picture and f"data:image/jpeg;base64,{_encoded(reply.picture)}",
            "file": file and {"name": file.name, "content": _encoded(file.content)},
            "buttons": [{"id": button.id, "label": button.label} for button in reply.buttons],
            "expectsAnswer": reply.expects_answer,
        }
        # An import goes on when its tab is closed.
        with suppress(ConnectionError):
            await self._response.write(f"{json.dumps(fields)}\n".encode())

    async def is_from_admin(self) -> bool:
        return True

    async def sees_every_photo(self) -> bool:
        return True


def _encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()


async def run_page(port: int | None, inbox: Inbox, stop: asyncio.Event) -> None:
    application = page_application(inbox)
    async with listening(application, LOOPBACK, USUAL_PORT if port is None else port) as url:
        log.info("No token is set, so the chat is a page on this machine: %s", url)
        if _has_screen():
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, url)
        await stop.wait()


def page_application(inbox: Inbox) -> web.Application:
    application = web.Application(middlewares=[_this_page_only])
    application.on_response_prepare.append(_add_headers)
    application.router.add_get("/", _page)
    application.router.add_post("/messages", partial(_answer, inbox))
    application.router.add_static("/static", STATIC)
    return application


def _has_screen() -> bool:
    # Without a screen, `webbrowser` would start a text browser in the terminal.
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return sys.stderr.isatty() and bool(has_display)


@web.middleware
async def _this_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Any site that the user visits can send requests here, also under a name that it controls."""
    own_origin = f"http://{request.host}"
    is_local = request.host.partition(":")[0] in {LOOPBACK, "localhost"}
    if not is_local or request.headers.get("Origin", own_origin) != own_origin:
        raise web.HTTPForbidden(text=f"This page answers only itself, at http://{LOOPBACK}.")
    return await handler(request)


async def _add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


async def _page(_request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def _answer(inbox: Inbox, request: web.Request) -> web.StreamResponse:
    if request.content_type != "multipart/form-data":
        raise web.HTTPBadRequest(text="Send a multipart form with text, photo and button fields.")
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    with TemporaryDirectory(prefix="whichcat-") as folder:
        try:
            message = await _read_message(request, Path(folder))
        except ValueError as error:
            raise web.HTTPBadRequest(text="The form is malformed.") from error
        await response.prepare(request)
        await inbox.deliver(message, PageChannel(response))
    return response


async def _read_message(request: web.Request, folder: Path) -> Message:
    fields: dict[str | None, str] = {}
    photos: list[Attachment] = []
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader):
            raise ValueError("nested form")
        if part.name == "photo":
            photos.append(await _save(part, folder / str(len(photos))))
        else:
            fields[part.name] = await part.text()
    typed = parse_command(text := fields.get("text", "").strip())
    return Message(
        id=time.time_ns(),
        gallery=LOCAL,
        place=LOCAL,
        sender=LOCAL,
        command=typed.command,
        argument=typed.argument,
        text="" if typed.command else text,
        photos=tuple(photos),
        button=int(fields["button"][:18]) if "button" in fields else None,
    )


async def _save(part: BodyPartReader, path: Path) -> Attachment:
    size = 0
    with path.open("wb") as file:
        while chunk := await part.read_chunk(CHUNK_BYTES):
            size += len(chunk)
            if size <= limits.PHOTO_BYTES:
                file.write(chunk)
    return Attachment(reference=str(path), size=size)
