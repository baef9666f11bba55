import simcord

from bot.discord.adapter import DiscordBot
from bot.discord.channel import as_plain_text
from tests.command import PATIENCE
from tests.photos import chelsea, no_head


async def test_a_slash_command_is_deferred_and_then_filled(discord):
    await discord.one("/who", [chelsea()])
    defer, answer = [call for call in discord.env.http_requests if call.method != "GET"][-2:]
    assert defer.path.endswith("/callback")
    assert (answer.method, answer.path.rpartition("/")[2]) == ("PATCH", "@original")


async def test_direct_messages_have_their_own_gallery(discord):
    await discord.one("/register Chelsea", [chelsea()])
    member, _ = discord.member_and_channel()
    assert "No cats are registered" in (await member.user.slash("cats")).response.content


async def test_a_button_works_after_a_restart(discord, inbox):
    reply = await discord.one(photos=[chelsea()])
    await discord.env.restart_bot(DiscordBot(inbox, read_photos=False))
    assert "no other pets" in (await discord.press(reply, "Find look-alikes")).text


async def test_with_the_intent_only_cat_photos_are_answered(inbox):
    async with simcord.run(DiscordBot(inbox, read_photos=True), settle_timeout=PATIENCE) as env:
        channel = env.create_guild().create_text_channel("general")
        member = env.guild.add_member(env.create_user("tester"))
        await member.send(channel, "good morning")
        await member.send(channel, attachments=[("lunch.jpg", no_head())])
        assert not any(message.author.bot for message in channel.history())
        await member.send(channel, attachments=[("cat.jpg", chelsea())])
        assert "I don't know this cat" in channel.last_message.content


def test_markup_mentions_and_links_in_a_name_are_inert():
    assert as_plain_text("*_Mr_* @everyone <#1> https://a.example") == (
        "\\*\\_Mr\\_\\* @\u200beveryone \\<#1> https:\\//a.example"
    )
