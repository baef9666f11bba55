"""Telegram is slow, busy or down, or posts its updates."""

import logging

import aiohttp
import pytest
from aiohttp import web

from bot.chat.wording.errors import NO_PICTURE
from bot.logs import RedactingFormatter
from bot.settings import Settings
from bot.telegram import calls
from bot.telegram.adapter import SECRET_HEADER, Webhook
from bot.telegram.channel import TRIES
from core.errors import SetupError
from tests.command import eventually
from tests.database import on_postgres, rows_in
from tests.doors import stall
from tests.fakes.server import serving
from tests.fakes.telegram import RefusalError
from tests.photos import chelsea

URL, SECRET = "https://cats.example.org/telegram", "fake-webhook-secret"
BAD_GATEWAY = RefusalError(502, "Bad Gateway")


@pytest.fixture
async def webhook(telegram, inbox):
    """Its address."""
    await telegram.cut_off()
    telegram.start(Webhook(application := web.Application(), URL, SECRET))
    async with serving(application) as root:
        await eventually(lambda: telegram.fake.webhook)
        yield f"{root}/telegram"


async def status_of(url, secret, **body):
    headers = {SECRET_HEADER: secret} if secret else {}
    async with aiohttp.request("POST", url, headers=headers, **body) as response:
        return response.status


async def test_a_passing_failure_of_any_call_goes_unnoticed(telegram):
    for call in ("getMe", "deleteWebhook", "getUpdates", "getFile", "download", "sendMessage"):
        telegram.fake.refusals[call] = [BAD_GATEWAY]
    await telegram.cut_off()
    telegram.start()
    assert "Registered Tom" in (await telegram.one("/register Tom", [chelsea()])).text
    assert not any(telegram.fake.refusals.values())


async def test_a_download_that_hangs_is_given_up_and_named(telegram, monkeypatch):
    await telegram.cut_off()
    monkeypatch.setattr(calls, "TIMEOUT_SECONDS", 0.5)
    telegram.start()
    stall(telegram.fake, chelsea())
    assert "couldn't download" in (await telegram.say(photos=[chelsea()]))[0].text


async def test_when_a_picture_will_not_go_its_words_and_buttons_do(telegram):
    telegram.fake.refusals["sendPhoto"] = [BAD_GATEWAY] * TRIES
    reply = await telegram.one(photos=[chelsea()])
    assert ("don't know this cat" in reply.text, NO_PICTURE in reply.text) == (True, True)
    assert "New cat" in reply.buttons


async def test_one_chats_flood_limit_holds_up_no_other(telegram):
    fake = telegram.fake
    fake.refusals["sendPhoto"] = [RefusalError(429, "Too Many Requests", {"retry_after": 3600})]
    fake.push_album(1, "", [chelsea()])
    await eventually(lambda: not fake.refusals["sendPhoto"])
    fake.push_album(2, "", [chelsea()])
    assert [sent["chat_id"] for sent in await eventually(lambda: fake.sent)] == [2]
    await telegram.cut_off()
    telegram.start()
    assert [reply.raw["chat_id"] for reply in await telegram.replies()] == [2, 1]


async def test_a_revoked_token_loses_no_message(telegram, app):
    fake, revoked = telegram.fake, [RefusalError(401, "Unauthorized")]
    fake.refusals["sendMessage"] = revoked * 99
    fake.push_album(1, "/cats", [])
    await eventually(lambda: len(fake.refusals["sendMessage"]) < 99)
    fake.refusals["getUpdates"] = revoked
    fake.push_album(2, "/cats", [])
    with pytest.raises(SetupError, match="rejected TELEGRAM_TOKEN"):
        await telegram.running
    fake.refusals.clear()
    telegram.start()
    assert {reply.raw["chat_id"] for reply in await telegram.replies()} == {1, 2}


async def test_the_webhook_takes_only_updates_with_its_secret(telegram, webhook, app):
    assert (telegram.fake.webhook["url"], telegram.fake.webhook["secret_token"]) == (URL, SECRET)
    update = {"update_id": 1, "message": telegram.fake.message(1, "/cats")}
    for wrong in (None, "another", "é"):
        assert await status_of(webhook, wrong, json=update) == 403
    for body in (b"", b"[]", b"{}", b"\xff", b'{"update_id": 1, "message": 2}'):
        assert await status_of(webhook, SECRET, data=body) == 400
    assert await rows_in(app, "arrivals") == 0
    for _ in range(2):
        assert await status_of(webhook, SECRET, json=update) == 200
    async with telegram.fake.posting_to([webhook]):
        assert len(await telegram.replies()) == 1


@on_postgres
async def test_the_webhook_confirms_nothing_that_it_could_not_store(telegram, webhook, postgres):
    update = {"update_id": 1, "message": telegram.fake.message(1, "/cats")}
    with postgres.stopped():
        assert await status_of(webhook, SECRET, json=update) == 503
        assert (
            "can't reach my database" in (await eventually(lambda: telegram.fake.sent))[0]["text"]
        )
    assert await status_of(webhook, SECRET, json=update) == 200
    await eventually(lambda: len(telegram.fake.sent) == 2)


async def test_an_address_that_telegram_refuses_is_named(telegram):
    await telegram.cut_off()
    telegram.fake.refusals["setWebhook"] = [RefusalError(400, "Bad Request: bad webhook: no")]
    telegram.start(Webhook(web.Application(), URL, SECRET))
    with pytest.raises(SetupError, match="refused TELEGRAM_WEBHOOK_URL: Bad webhook"):
        await telegram.running
    telegram.start()


def test_a_webhook_needs_a_secret_which_no_log_shows(monkeypatch):
    monkeypatch.setenv("TELEGRAM_WEBHOOK_URL", URL)
    for wrong in ("", "two words"):
        monkeypatch.setenv("TELEGRAM_WEBHOOK_SECRET", wrong)
        with pytest.raises(SetupError, match="TELEGRAM_WEBHOOK_SECRET is wrong: a webhook needs"):
            Settings.load()
    monkeypatch.setenv("TELEGRAM_WEBHOOK_SECRET", SECRET)
    monkeypatch.setenv("DATABASE_URL", "postgres://cats:hunter%402@localhost/cats")
    line = f"{SECRET} hunter@2 hunter%402 /webhooks/900/aW50-ZXJ_h/messages"
    logged = RedactingFormatter(Settings.load().secrets).format(
        logging.makeLogRecord({"msg": line})
    )
    assert logged.endswith("[token] [token] [token] /webhooks/900/[token]/messages")
