import pytest
import simcord
from discord import PermissionOverwrite, Permissions

from bot.chat.wording.errors import NO_MORE_MESSAGES, NO_UPLOADS
from bot.discord.channel import as_plain_text
from bot.discord.client import DiscordBot
from bot.discord.slash import sync_if_changed
from core import limits
from tests.command import PATIENCE, eventually
from tests.fakes import discord_spec
from tests.fakes.discord import EPHEMERAL, TOKEN
from tests.photos import cat_photos, chelsea, no_head, shared, sources


def test_the_spec_check_can_fail():
    shared("specs")
    with pytest.raises(AssertionError):
        discord_spec.check_request("POST", "/channels/1/messages", {"content": "x" * 5000})


async def test_a_slash_command_is_deferred_and_then_filled(discord):
    await discord.one("/who", [chelsea()])
    defer, answer = [call for call in discord.env.http_requests if call.method != "GET"][-2:]
    assert defer.path.endswith("/callback")
    assert (answer.method, answer.path.rpartition("/")[2]) == ("PATCH", "@original")


async def test_direct_messages_have_their_own_gallery(discord):
    await discord.one("/register Chelsea", [chelsea()])
    member, _ = discord.member_and_channel()
    response = (await member.user.slash("cats")).response
    assert "No cats are registered" in response.content
    assert not response.ephemeral


async def test_a_button_works_after_a_restart(discord, inbox):
    reply = await discord.one(photos=[chelsea()])
    await discord.env.restart_bot(DiscordBot(inbox, read_photos=False))
    assert "no other pets" in (await discord.press(reply, "Find look-alikes")).text
    assert "Registered Tom" in (await discord.type_into(reply, "New cat", "Tom")).text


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
        "\\*\\_Mr\\_\\* @\u200beveryone \\<#1\\> https:\\//a.example"
    )
    assert as_plain_text("[*a*](b) discord.gg/x") == "\\[\\*a\\*\\](b) discord.gg\\/x"


async def test_without_a_photo_a_slash_command_opens_the_upload_form(discord):
    member, channel = discord.member_and_channel()
    await discord.env.settle()
    form = await member.slash(channel, "register", name="Tom")
    files = [("a.jpg", chelsea()), ("b.jpg", chelsea(1))]
    (reply,) = await discord.answers(await member.submit_modal(form, {"files": files}))
    assert "Registered Tom with 2 photos" in reply.text


async def test_the_message_menu_registers_and_names_without_the_intent(discord):
    member, channel = discord.member_and_channel()
    await discord.env.settle()
    first, second = [
        await member.send(channel, attachments=[("a.jpg", chelsea(n))]) for n in (0, 1)
    ]
    assert channel.last_message.id == second.id
    form = await member.context_menu(channel, "Register this cat", first)
    await member.submit_modal(form, {"text": "Tom"})
    (reply,) = await discord.answers(await member.context_menu(channel, "Which cat?", second))
    assert "That is Tom" in reply.text


async def test_names_are_completed_from_this_gallery_alone(discord):
    async def offered(command, typed, chat=1):
        member, channel = discord.member_and_channel(chat)
        await discord.env.settle()
        return [
            each["value"] for each in await member.autocomplete(channel, command, "name", typed)
        ]

    await discord.register("Mochi", "Luna")
    await discord.one("/archive Luna")
    assert await offered("cat", "OCH") == await offered("cat", "") == ["Mochi"]
    assert await offered("restore", "") == ["Luna"]
    assert await offered("cat", "%") == await offered("cat", "", chat=2) == []


async def test_personal_answers_and_what_follows_them_are_hidden(discord):
    settings = await discord.one("/settings")
    saved = await discord.press(settings, "Answer only when asked")
    cats = await discord.one("/cats")
    assert [reply.raw.flags.ephemeral for reply in (settings, saved, cats)] == [True, True, False]


async def test_lookalike_offers_cats_or_dogs(connected):
    (command,) = [each for each in connected.commands if each["name"] == "lookalike"]
    assert [choice["value"] for choice in command["options"][0]["choices"]] == ["cats", "dogs"]


async def test_a_user_install_uses_its_owners_gallery_in_private(connected, app, monkeypatch):
    assert all(each["integration_types"] == [0, 1] for each in connected.commands)
    assert all(each["contexts"] == [0, 1, 2] for each in connected.commands)
    await app.registry.register("discord:5", "Mochi", sources(cat_photos("Mochi")[0]))
    photos = sources(*map(chelsea, range(7)))
    await app.registry.register("discord:user:7", "Tom", photos, force=True)
    await connected.slash_as_user_install("cats", server=5)
    await eventually(lambda: connected.sent)
    assert connected.sent.pop()["content"].splitlines()[1:] == ["1. Tom: 7 photos"]
    assert connected.responses[0]["data"]["flags"] == EPHEMERAL

    monkeypatch.setattr(limits, "PHOTOS_IN_CHAT_ZIP", 1)
    await connected.slash_as_user_install("export", server=5)
    await eventually(lambda: len(connected.sent) == 6)
    assert connected.sent[-1]["content"] == NO_MORE_MESSAGES


@pytest.mark.parametrize(
    "alter",
    [
        lambda commands: commands["who"].update(contexts=[0]),
        lambda commands: commands["who"].update(integration_types=[0]),
        lambda commands: commands["cat"]["options"][0].update(autocomplete=False),
        lambda commands: commands["lookalike"]["options"][0]["choices"].pop(),
    ],
)
async def test_commands_are_sent_again_only_when_they_differ(connected, inbox, alter):
    async with DiscordBot(inbox, read_photos=False) as again:
        await again.login(TOKEN)
        assert connected.syncs == 1
        alter({command["name"]: command for command in connected.commands})
        await sync_if_changed(again.tree)
        assert connected.syncs == 2


async def test_joining_says_how_to_allow_plain_photos(discord):
    _, channel = discord.member_and_channel()
    await discord.env.settle()
    await discord.env.bot.on_guild_join(discord.env.bot.guilds[0])
    assert "DISCORD_READ_PHOTOS" in (await discord.seen(channel.last_message)).text


async def test_without_attach_files_the_words_still_come(discord):
    server = discord.env.create_guild()
    role = server.create_role("uploader", permissions=Permissions.none())
    uploader = server.add_member(discord.env.create_user("uploader"), roles=[role])
    overwrites = {
        server.default_role: PermissionOverwrite(attach_files=False, read_message_history=False),
        role: PermissionOverwrite(attach_files=True),
    }
    channel = server.create_text_channel("text", overwrites=overwrites)
    await discord.env.settle()
    await uploader.send(channel, discord.env.bot.user.mention, attachments=[("a.jpg", chelsea())])
    assert NO_UPLOADS in channel.last_message.content


def test_a_link_on_its_own_line_stays_a_link():
    assert as_plain_text("1. Rex\nhttps://a.example/a_b") == "1. Rex\n<https://a.example/a_b>"
