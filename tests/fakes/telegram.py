"""A Bot API server on loopback, for the real python-telegram-bot to talk to."""

import asyncio
import itertools
import json
import re
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp import web

from core.transfer.sources import is_zip
from tests.fakes.telegram_spec import check_request, check_result, check_update

TOKEN = "123456:fake-telegram-token"
BOT = {"id": 123456, "is_bot": True, "first_name": "whichcat", "username": "whichcat_test_bot"}
DOWNLOAD_LIMIT = 20 * 2**20
TEXT_FIELDS = {"text", "caption", "file_id", "callback_query_id", "url", "secret_token"}
LENGTH_LIMITS = {"text": 4096, "caption": 1024}


class RefusalError(Exception):
    """Its arguments are the status, the description and any further parameters."""


class FakeTelegram:
    def __init__(self):
        self.root = None
        self.calls = []
        self.sent = []
        self.faults = []
        self.refusals = {}
        """A method's next answers, as `RefusalError`s."""
        self.updates = []
        self.admins = set()
        """The ids of every group's admins, which may include the bot's."""
        self.has_privacy_mode = False
        self.webhook = None
        """The fields of the last setWebhook."""
        self.before_download = None
        """Awaited with each file's content, to stall a download or to strike during one."""
        self._ids = itertools.count(1)
        self._files = {}
        self._arrival = asyncio.Event()
        self.application = web.Application(client_max_size=10 * 2**20)
        self.application.add_routes(
            [
                web.post("/bot{token}/{method}", self._call),
                web.get("/file/bot{token}/{id}", self._download),
            ]
        )

    def message(self, chat, text="", photo=None, user=None, **extra):
        """A chat with a negative id is a group."""
        message = {
            "message_id": next(self._ids),
            "date": 1_700_000_000,
            "chat": {"id": chat, "type": "private" if chat > 0 else "supergroup"},
            "from": {"id": user or abs(chat), "is_bot": False, "first_name": "Tester"},
            **extra,
        }
        if photo:
            # The spec promises no order of sizes.
            message["photo"] = [
                self.file(b"a thumbnail", width=90, height=90),
                self.file(photo, width=1280, height=960),
                self.file(b"a preview", width=320, height=240),
            ]
        if text:
            message["caption" if photo or "document" in extra else "text"] = text
        return message

    def file(self, content, **fields):
        file_id = f"file{next(self._ids)}"
        self._files[file_id] = content
        return {"file_id": file_id, "file_unique_id": f"unique-{file_id}", **fields}

    def push(self, **update):
        update = {"update_id": next(self._ids), **update}
        check_update(update)
        if self._reaches_bot(update.get("message")):
            self.updates.append(update)
        self._arrival.set()
        return update

    def push_album(self, chat, caption, photos, **fields):
        """Gives the messages' ids."""
        ids = []
        album = {"media_group_id": str(next(self._ids))} if len(photos) > 1 else {}
        for index, photo in enumerate(photos or [None]):
            content = {"document": self.file(photo)} if is_zip(photo or b"") else {"photo": photo}
            text = "" if index else caption
            self.push(message=(message := self.message(chat, text, **content, **album, **fields)))
            ids.append(message["message_id"])
        return ids

    def push_press(self, chat, data, user=None):
        message = self.message(chat, "an answer", user=user)
        query = {"id": str(next(self._ids)), "from": message["from"], "chat_instance": "1"}
        self.push(callback_query=query | {"message": message | {"from": BOT}, "data": data})
        return message["message_id"]

    def push_membership(self, chat, old, new):
        message = self.message(chat)
        self.push(
            my_chat_member={key: message[key] for key in ("chat", "from", "date")}
            | {
                "old_chat_member": {"status": old, "user": BOT},
                "new_chat_member": {"status": new, "user": BOT},
            }
        )

    @asynccontextmanager
    async def posting_to(self, urls):
        """Posts updates through a load balancer: a chat's in order, each until it gets a 200."""
        targets = itertools.cycle(urls)

        async def post_all_of(chat):
            while own := [update for update in self.updates if _chat_of(update) == chat]:
                headers = {"X-Telegram-Bot-Api-Secret-Token": self.webhook["secret_token"]}
                with suppress(aiohttp.ClientError):
                    async with session.post(next(targets), json=own[0], headers=headers) as answer:
                        if answer.status == 200:
                            self.updates.remove(own[0])

        async def keep_posting():
            queues = {}
            async with asyncio.TaskGroup() as group:
                while True:
                    for chat in set(map(_chat_of, self.updates)):
                        if chat not in queues or queues[chat].done():
                            queues[chat] = group.create_task(post_all_of(chat))
                    await asyncio.sleep(0.01)

        async with aiohttp.ClientSession() as session:
            posting = asyncio.create_task(keep_posting())
            try:
                yield
            finally:
                posting.cancel()

    def _reaches_bot(self, message):
        """Under privacy mode, only what Telegram promises."""
        if not message or message["chat"]["id"] > 0:
            return True
        return (
            not self.has_privacy_mode
            or BOT["id"] in self.admins
            or re.match(rf"/\w+@{BOT['username']}", message.get("text", ""))
            or message.get("reply_to_message", {}).get("from") == BOT
        )

    async def _call(self, request):
        method = request.match_info["method"]
        fields = {name: _parsed(name, value) for name, value in (await request.post()).items()}
        self.calls.append((method, fields))
        try:
            if request.match_info["token"] != TOKEN:
                raise RefusalError(401, "Unauthorized")
            if self.refusals.get(method):
                raise self.refusals[method].pop(0)
            check_request(method, fields)
            result = await self._result(method, fields)
            check_result(method, result)
        except RefusalError as refusal:
            status, description, *parameters = refusal.args
            body = {"ok": False, "error_code": status, "description": description}
            for extra in parameters or [{"retry_after": 1}] * (status == 429):
                body["parameters"] = extra
            return web.json_response(body, status=status)
        except AssertionError as fault:
            self.faults.append(fault)
            raise
        return web.json_response({"ok": True, "result": result})

    async def _result(self, method, fields):
        match method:
            case "getMe":
                return BOT | {"can_read_all_group_messages": not self.has_privacy_mode}
            case "getChatMember":
                user = {"id": fields["user_id"], "is_bot": False, "first_name": "Tester"}
                if user["id"] in self.admins:
                    return {"status": "creator", "user": user, "is_anonymous": False}
                return {"status": "member", "user": user}
            case "setWebhook" | "deleteWebhook":
                self.webhook = fields or None
            case "getUpdates" if self.webhook:
                raise RefusalError(409, "Conflict: can't use getUpdates while webhook is active")
            case "getUpdates":
                return await self._poll(fields)
            case "getFile":
                if len(self._files[fields["file_id"]]) > DOWNLOAD_LIMIT:
                    raise RefusalError(400, "Bad Request: file is too big")
                return {
                    "file_id": fields["file_id"],
                    "file_unique_id": "u",
                    "file_path": fields["file_id"],
                }
            case "sendMessage" | "sendPhoto" | "sendDocument":
                _check_limits(fields)
                message = self.message(fields["chat_id"], "sent") | {"from": BOT}
                self.sent.append(fields | {"as_message": message})
                return message
        return True

    async def _poll(self, fields):
        self.updates = [
            update for update in self.updates if update["update_id"] >= fields.get("offset", 0)
        ]
        if not self.updates:
            self._arrival.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._arrival.wait(), fields.get("timeout", 0))
        return self.updates[:100]

    async def _download(self, request):
        if self.refusals.get("download"):
            return web.Response(status=self.refusals["download"].pop(0).args[0])
        content = self._files[request.match_info["id"]]
        if self.before_download:
            await self.before_download(content)
        return web.Response(body=content)


def _chat_of(update):
    return update.get("callback_query", update)["message"]["chat"]["id"]


def _parsed(name, value):
    if isinstance(value, web.FileField):
        with value.file as file:
            return file.read()
    return value if name in TEXT_FIELDS else json.loads(value)


def _check_limits(fields):
    for name, limit in LENGTH_LIMITS.items():
        assert len(fields.get(name, "").encode("utf-16-le")) <= 2 * limit, f"{name} is too long"
    for row in fields.get("reply_markup", {}).get("inline_keyboard", []):
        assert all(1 <= len(key["callback_data"].encode()) <= 64 for key in row)
