import asyncio

import pytest
from aiohttp import web
from telegram.error import NetworkError

from bot.telegram import transport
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


async def test_a_proxy_that_will_not_do_is_named(monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:1080")
    with pytest.raises(SetupError, match="SOCKS"):
        make_bot(TOKEN, "https://telegram.invalid")
    async with serving(web.Application()) as proxy_that_knows_nothing:
        monkeypatch.setenv("https_proxy", proxy_that_knows_nothing)
        with pytest.raises(NetworkError, match="the proxy says 404"):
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
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(transport, "SLOWEST_BYTES_A_SECOND", 10**9)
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
