"""Discord fails or drops the gateway, and servers come and go while the bot is away."""

from sqlalchemy import select

from bot.discord import shards
from bot.queue.channel import TRIES_OF_A_DOWNLOAD
from core.storage.tables import galleries
from tests.command import eventually
from tests.database import all_answered
from tests.photos import chelsea, sources

# On shards 0, 1 and 0 of two.
FIRST, SECOND, THIRD = (number << 22 for number in (2, 3, 4))


async def answer(discord, text="", photos=()):
    await discord.direct_message(text, photos)
    await eventually(lambda: discord.sent)
    return discord.sent.pop()["content"]


async def with_a_cat(app, *servers):
    for server in servers:
        await app.registry.register(f"discord:{server}", "Tom", sources(chelsea()))


async def kept(app, *only):
    async with app.database.reading() as connection:
        keys = await connection.scalars(select(galleries.c.key).where(*only))
    return {int(key.rpartition(":")[2]) for key in keys}


async def test_passing_failures_go_unnoticed_and_a_lasting_one_is_named(connected):
    connected.refusals = {"download": [503], "post": [429, 503]}
    assert "don't know this cat" in await answer(connected, photos=[chelsea()])
    connected.refusals = {"download": [503] * TRIES_OF_A_DOWNLOAD}
    assert "couldn't download" in await answer(connected, photos=[chelsea()])


async def test_a_gateway_that_is_down_at_first_and_lost_later_comes_back(fake_discord, connecting):
    fake_discord.refusals["gateway"] = [502]
    async with connecting() as discord:
        await discord.sockets.pop(0).close(code=4000)
        await eventually(lambda: discord.sockets)
        assert "No cats" in await answer(discord, "/cats")
        assert len(discord.logins) == 1, "the session was not resumed"


async def test_a_removal_deletes_in_time_and_an_outage_never(
    fake_discord, connecting, app, pass_days
):
    await with_a_cat(app, FIRST, SECOND)
    fake_discord.servers = [FIRST, SECOND]
    async with connecting() as discord:
        await discord.remove_from(FIRST, unavailable=True)
        await discord.remove_from(SECOND)
        await answer(discord, "/start")
        await all_answered(app)
    await pass_days(31)
    assert await kept(app) == {FIRST}


async def test_a_removal_while_the_bot_was_down_is_noticed_by_its_own_shard(
    fake_discord, connecting, app, pass_days, monkeypatch
):
    async def log_in(*servers, of=1):
        fake_discord.servers = servers
        async with connecting(shards=of):
            return await kept(app, galleries.c.left_at.is_not(None))

    # The bot has never been in the third, whose gallery the host made with a command.
    await with_a_cat(app, FIRST, SECOND, THIRD)
    monkeypatch.setattr(shards, "SECONDS_BETWEEN_SHARDS", 3600)
    assert await log_in(FIRST, SECOND) == set()
    assert await log_in(FIRST, SECOND, of=2) == set()
    assert await log_in() == {FIRST, SECOND}
    await pass_days(29)
    assert await log_in(SECOND) == {FIRST}
    await pass_days(2)
    assert await kept(app) == {SECOND, THIRD}


async def test_one_process_takes_every_free_shard(connecting, monkeypatch):
    monkeypatch.setattr(shards, "SECONDS_BETWEEN_SHARDS", 0)
    async with connecting(shards=2) as discord:
        await eventually(lambda: sorted(discord.logins) == [[0, 2], [1, 2]])
    assert discord.syncs == 1
