"""Discord's REST API and gateway on loopback, for what simcord can't reach: sockets and signals."""

import itertools
import json
from datetime import UTC, datetime

from aiohttp import web
from discord.utils import time_snowflake

from tests.fakes.discord_spec import check_request

TOKEN = "fake.discord.token"
BOT = {"id": "900", "username": "whichcat", "discriminator": "0", "avatar": None, "bot": True}
USER = {"id": "7", "username": "tester", "discriminator": "0", "avatar": None}
APPLICATION = {
    "id": "900",
    "name": "whichcat",
    "description": "",
    "icon": None,
    "bot_public": False,
    "bot_require_code_grant": False,
    "owner": USER,
    "verify_key": "0",
    "flags": 0,
}
API = "/api/v10"
BODY = web.RequestKey("body", object)
MESSAGE_CONTENT_INTENT = 1 << 15
EPHEMERAL = 64
DISPATCH, HEARTBEAT, IDENTIFY, RESUME, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 10, 11


def _json(body, status=200):
    # With a charset after the type, discord.py would read the body as text.
    return web.Response(
        body=json.dumps(body).encode(), status=status, content_type="application/json"
    )


class FakeDiscord:
    def __init__(self):
        self.root = None
        self.commands = []
        self.syncs = 0
        self.sent = []
        self.responses = []
        """The first response to each interaction."""
        self.faults = []
        self.sockets = {}
        """By shard."""
        self.logins = []
        """Each IDENTIFY's shard and number of shards."""
        self.servers = []
        """The ids of those that the bot is in. Each is in an outage."""
        self.refusals = {}
        """The next statuses of "post", "download" and "gateway"."""
        self.before_download = None
        self._ids = itertools.count(time_snowflake(datetime.now(UTC)))
        self._files = {}
        self.application = web.Application(client_max_size=10 * 2**20, middlewares=[self._checked])
        self.application.add_routes(
            [
                web.get("/gateway", self._gateway),
                web.get("/files/{id}", self._download),
                web.get("/api/v10/users/@me", self._me),
                web.get("/api/v10/oauth2/applications/@me", self._application),
                web.route("*", "/api/v10/applications/900/commands", self._commands),
                web.post("/api/v10/channels/{id}/messages", self._post),
                web.post("/api/v10/interactions/{id}/{token}/callback", self._respond),
                web.patch("/api/v10/webhooks/900/{token}/messages/@original", self._post),
                web.post("/api/v10/webhooks/900/{token}", self._post),
            ]
        )

    async def direct_message(self, text, photos=(), person=7):
        """Gives its id. Its channel's is ten times the person's."""
        message = self._message(USER | {"id": str(person)}, text, self._attachments(photos))
        await self._dispatch("MESSAGE_CREATE", message | {"channel_id": str(10 * person)})
        return int(message["id"])

    async def remove_from(self, server, **fields):
        await self._dispatch("GUILD_DELETE", {"id": str(server), **fields})

    def _attachments(self, photos):
        attachments = []
        for photo in photos:
            self._files[file_id := str(next(self._ids))] = photo
            url = f"{self.root}/files/{file_id}"
            attachments.append(
                {
                    "id": file_id,
                    "filename": "a.jpg",
                    "size": len(photo),
                    "url": url,
                    "proxy_url": url,
                }
            )
        return attachments

    async def slash_as_user_install(self, name, server, photos=()):
        """From a server that has not added the bot."""
        files = {file["id"]: file for file in self._attachments(photos)}
        options = [{"name": "photo", "type": 11, "value": file} for file in files]
        member = {"user": USER, "roles": [], "flags": 0, "joined_at": None, "permissions": "0"}
        await self._dispatch(
            "INTERACTION_CREATE",
            {
                "id": str(next(self._ids)),
                "application_id": "900",
                "type": 2,
                "token": "token",
                "version": 1,
                "data": {"id": "1", "name": name, "type": 1, "options": options}
                | {"resolved": {"attachments": files}},
                "guild_id": str(server),
                "channel": {"id": "71", "type": 0, "name": "general", "position": 0},
                "member": member,
                "context": 0,
                "authorizing_integration_owners": {"1": USER["id"]},
                "attachment_size_limit": 10 * 2**20,
            },
        )

    @web.middleware
    async def _checked(self, request, handler):
        if request.content_type == "application/json":
            request[BODY] = await request.json()
        elif request.can_read_body:
            request[BODY] = json.loads((await request.post())["payload_json"])
        if request.path.startswith(API):
            try:
                check_request(request.method, request.path.removeprefix(API), request.get(BODY))
            except AssertionError as fault:
                self.faults.append(fault)
        return await handler(request)

    async def _respond(self, request):
        self.responses.append(request[BODY])
        return _json({"interaction": {"id": request.match_info["id"], "type": 2}})

    def _message(self, author, text, attachments=()):
        return {
            "id": str(next(self._ids)),
            "channel_id": "70",
            "author": author,
            "content": text,
            "attachments": list(attachments),
            "type": 0,
            "timestamp": "2026-01-01T00:00:00+00:00",
            "edited_timestamp": None,
            **dict.fromkeys(("tts", "mention_everyone", "pinned"), False),
            **dict.fromkeys(("mentions", "mention_roles", "embeds"), ()),
        }

    async def _dispatch(self, event, data, shard=0):
        packet = {"op": DISPATCH, "t": event, "s": next(self._ids), "d": data}
        await self.sockets[shard].send_json(packet)

    async def _gateway(self, request):
        if (refusal := self._refusal("gateway")) is not None:
            return refusal
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 40_000}})
        async for frame in socket:
            packet = frame.json()
            if packet["op"] == HEARTBEAT:
                await socket.send_json({"op": HEARTBEAT_ACK})
            elif packet["op"] == IDENTIFY and packet["d"]["intents"] & MESSAGE_CONTENT_INTENT:
                await socket.close(code=4014)
            elif packet["op"] == IDENTIFY:
                self.logins.append(packet["d"]["shard"])
                await self._greet(socket, *packet["d"]["shard"])
            elif packet["op"] == RESUME:
                self.sockets[shard := int(packet["d"]["session_id"])] = socket
                await self._dispatch("RESUMED", {}, shard)
        return socket

    async def _greet(self, socket, shard, shards):
        self.sockets[shard] = socket
        own = [server for server in self.servers if (server >> 22) % shards == shard]
        ready = {
            "user": BOT,
            "application": APPLICATION,
            "guilds": [{"id": str(server), "unavailable": True} for server in own],
            "session_id": str(shard),
            "shard": [shard, shards],
            "resume_gateway_url": f"{self.root}/gateway",
        }
        await self._dispatch("READY", ready, shard)

    def _refusal(self, kind):
        if self.refusals.get(kind):
            status = self.refusals[kind].pop(0)
            response = _json({"message": "no", "code": 0, "retry_after": 0.1}, status)
            # Or discord.py would take a 429 for a ban.
            response.headers["Via"] = "1.1 google"
            return response
        return None

    async def _download(self, request):
        content = self._files[request.match_info["id"]]
        if self.before_download:
            await self.before_download(content)
        if (refusal := self._refusal("download")) is not None:
            return refusal
        return web.Response(body=content)

    async def _me(self, request):
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        return _json(BOT)

    async def _application(self, _request):
        return _json(APPLICATION)

    async def _commands(self, request):
        if request.method == "PUT":
            self.syncs += 1
            self.commands = [
                {"description": ""}
                | command
                | {"id": str(next(self._ids)), "application_id": "900"}
                for command in await request.json()
            ]
        return _json(self.commands)

    async def _post(self, request):
        if (refusal := self._refusal("post")) is not None:
            return refusal
        self.sent.append(body := request[BODY] | {"path": request.path})
        return _json(self._message(BOT, body["content"]))
