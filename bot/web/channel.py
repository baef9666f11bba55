"""Streams one message's replies to the page, a line of JSON for each."""

import asyncio
import base64
import json
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from bot.chat.messages import Attachment, Reply
from bot.chat.platforms import PAGE
from core.files import read_photo


class PageChannel:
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
