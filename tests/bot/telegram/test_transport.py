import asyncio
import gc
import sys

import pytest
from aiohttp import web
from telegram.error import NetworkError

from bot.telegram import calls
from bot.telegram.calls import make_bot
from core.errors import SetupError
from tests.fakes.server import serving
from tests.fakes.telegram import BOT, TOKEN


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
async def test_calls_go_through_the_hosts_proxy(fake_telegram, monkeypatch, variable):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv(variable, fake_telegram.root.removeprefix("http://"))
    async with make_bot(TOKEN, "http://telegram.invalid") as bot:
        assert bot.username == BOT["username"]


async def test_calls_go_through_a_socks_proxy(fake_telegram, monkeypatch):
    asked = []

    async def copy(reader, writer):
        while data := await reader.read(2**16):
            writer.write(data)
        writer.close()

    async def relay(reader, writer):
        """RFC 1928, without a password. Whatever host is asked for, it connects to the fake."""
        await reader.readexactly(3)
        writer.write(b"\5\0")
        *_, length = await reader.readexactly(5)
        asked.append((await reader.readexactly(length + 2))[:-2])
        port = int(fake_telegram.root.rpartition(":")[2])
        from_fake, to_fake = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"\5\0\0\1" + bytes(6))
        await asyncio.gather(copy(reader, to_fake), copy(from_fake, writer))

    async with await asyncio.start_server(relay, "127.0.0.1") as proxy:
        monkeypatch.delenv("no_proxy", raising=False)
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        async with make_bot(TOKEN, "http://telegram.invalid") as bot:
            assert (bot.username, asked) == (BOT["username"], [b"telegram.invalid"])


async def test_a_download_does_not_wait_for_the_garbage_collector(fake_telegram):
    async with make_bot(TOKEN, fake_telegram.root) as bot:
        file = await bot.get_file(fake_telegram.file(bytes(1000))["file_id"])
        gc.disable()
        try:
            content, unshared = await bot.request.retrieve(file.file_path), bytes(1000)
            references = sys.getrefcount(content), sys.getrefcount(unshared)
        finally:
            gc.enable()
    assert references[0] == references[1]


async def test_a_proxy_that_will_not_do_is_named(monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("all_proxy", "socks4://127.0.0.1:1080")
    with pytest.raises(SetupError, match="socks5://"):
        make_bot(TOKEN, "https://telegram.invalid")
    monkeypatch.delenv("all_proxy")
    async with serving(web.Application()) as proxy_that_knows_nothing:
        monkeypatch.setenv("https_proxy", proxy_that_knows_nothing)
        with pytest.raises(NetworkError, match="ProxyError: 404"):
            async with make_bot(TOKEN, "https://telegram.invalid"):
                pass


async def test_an_exempt_host_is_called_directly(fake_telegram, monkeypatch):
    async with serving(web.Application()) as proxy_that_knows_nothing:
        monkeypatch.setenv("http_proxy", proxy_that_knows_nothing)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        async with make_bot(TOKEN, fake_telegram.root) as bot:
            assert bot.username == BOT["username"]


@pytest.mark.parametrize("reply", [b"", b"not HTTP\r\n\r\n"])
@pytest.mark.parametrize("size", [10, 30_000_000])
async def test_a_server_that_stalls_or_babbles_ends_the_call_and_shows_no_token(
    monkeypatch, reply, size
):
    monkeypatch.setattr(calls, "TIMEOUT_SECONDS", 0.1)
    writers = []

    def answer(_, writer):
        writers.append(writer)
        writer.write(reply)

    async with await asyncio.start_server(answer, "127.0.0.1") as server:
        bot = make_bot(TOKEN, f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        with pytest.raises(NetworkError) as raised:
            await bot.send_document(1, bytes(size))
        for writer in writers:
            writer.transport.abort()
        await bot.request.shutdown()
    assert TOKEN.partition(":")[2] not in str(raised.value)
