"""Privacy mode, roles, and groups that change their id or remove the bot."""

import pytest

from bot.chat.wording.errors import NO_UPLOADS
from tests.command import eventually
from tests.database import filled_tables
from tests.doors import GROUP
from tests.fakes.telegram import BOT, RefusalError
from tests.photos import cat_photos, chelsea

AT_BOT = f"@{BOT['username']}"
OLD_GROUP = -55


@pytest.fixture
def private_bot(fake_telegram):
    fake_telegram.has_privacy_mode = True


async def test_under_privacy_mode_everything_works_by_replies(private_bot, telegram):
    ann = telegram.in_group(1)
    assert await ann.say(photos=[chelsea()]) == []
    unknown = await ann.answer(await ann.one(f"/who{AT_BOT}"), photos=[chelsea()])
    assert "Registered Tom" in (await ann.type_into(unknown, "New cat", "Tom")).text


async def test_joining_says_whether_photos_arrive(private_bot, telegram):
    telegram.fake.push_membership(GROUP, "left", "member")
    (greeting,) = await telegram.replies()
    assert "can't see plain photos" in greeting.text
    assert {"admin", "BotFather"} <= set(greeting.text.split())
    assert f"/who{AT_BOT}" in greeting.text
    telegram.fake.admins.add(BOT["id"])
    assert "I can see photos here" in (await telegram.in_group(1).one("/help")).text


async def test_a_reply_goes_to_its_own_prompt_however_late(telegram, pass_days):
    ann, bob = telegram.in_group(1), telegram.in_group(2)
    first, second = await ann.one("/register Tom"), await ann.one("/register Mochi")
    await pass_days(1)
    assert "don't know this cat" in (await ann.one(photos=[chelsea(1)])).text
    assert "don't know this cat" in (await bob.answer(first, photos=[chelsea()])).text
    assert "Registered Tom" in (await ann.answer(first, photos=[chelsea()])).text
    assert "Registered Mochi" in (await ann.answer(second, photos=cat_photos("Mochi")[:2])).text


async def test_chatter_is_not_taken_for_a_name(telegram):
    ann = telegram.in_group(1)
    unknown = await ann.one(photos=[chelsea()])
    prompt = await ann.press(unknown, "New cat")
    assert await ann.say("one moment") == []
    assert await ann.say("thanks", reply_to_message=unknown.raw["as_message"]) == []
    assert "Registered Tom" in (await ann.answer(prompt, "Tom")).text


async def test_an_anonymous_admin_is_an_admin_and_a_channel_is_not(telegram):
    for chat, words in ((GROUP, "key is"), (-1009, "Only an admin")):
        as_chat = {"id": chat, "type": "supergroup" if chat == GROUP else "channel"}
        (reply,) = await telegram.in_group(1087968824).say("/settings", sender_chat=as_chat)
        assert words in reply.text


async def test_a_failed_look_up_makes_no_one_an_admin(telegram):
    telegram.fake.refusals["getChatMember"] = [RefusalError(400, "Bad Request: no access")]
    assert "Only an admin" in (await telegram.in_group(1, admin=True).one("/settings")).text


@pytest.mark.parametrize("sign", ["old chat", "new chat", "refusal"])
async def test_a_supergroup_keeps_its_gallery(telegram, sign):
    fake, ann = telegram.fake, telegram.in_group(1, admin=True)
    await ann.one("/register Tom", [chelsea()], chat=OLD_GROUP)
    answer = await ann.one(photos=[chelsea(2)], chat=OLD_GROUP)
    await ann.one("/register tom", [chelsea(), chelsea(1)])
    await ann.register("Mochi")
    for _ in range(2):
        if sign == "old chat":
            fake.push(message=fake.message(OLD_GROUP, migrate_to_chat_id=GROUP))
        elif sign == "new chat":
            fake.push(message=fake.message(GROUP, migrate_from_chat_id=OLD_GROUP))
        else:
            moved = RefusalError(400, "Bad Request: upgraded", {"migrate_to_chat_id": GROUP})
            fake.refusals["sendMessage"] = [moved]
            fake.push_album(OLD_GROUP, "/seen", [])
            await eventually(lambda: fake.sent)
        replies = await ann.replies()
        assert [reply.raw["chat_id"] for reply in replies] == [GROUP] * (sign == "refusal")
    assert await ann.cats() == {"Mochi": 1, "Tom": 2}
    assert "3 in all" in (await ann.press(answer, "Add to Tom", chat=OLD_GROUP)).text


@pytest.mark.parametrize("chat", [GROUP, 5])
async def test_removal_deletes_after_thirty_days_unless_the_bot_returns(
    telegram, app, pass_days, chat
):
    async def change(old, new):
        telegram.fake.push_membership(chat, old, new)
        await telegram.replies()

    await telegram.one("/register Tom", [chelsea()], chat=chat)
    await change("member", "left")
    await pass_days(29)
    await change("left", "member")
    await pass_days(40)
    assert "Tom" in (await telegram.one("/cats", chat=chat)).text
    await change("member", "left")
    await pass_days(31)
    assert await filled_tables(app) == []


async def test_without_the_right_to_send_pictures_the_words_still_come(telegram):
    refusal = RefusalError(400, "Bad Request: not enough rights to send photos to the chat")
    telegram.fake.refusals["sendPhoto"] = [refusal]
    reply = await telegram.in_group(1).one(photos=[chelsea()])
    assert "don't know this cat" in reply.text
    assert NO_UPLOADS in reply.text
    assert "New cat" in reply.buttons


async def test_an_undo_that_is_delivered_twice_undoes_one_change(telegram):
    await telegram.register("Mochi", "Luna")
    message = telegram.fake.message(1, "/undo")
    for _ in range(2):
        telegram.fake.push(message=message)
    assert "already undone" in (await telegram.replies())[1].text
    assert await telegram.cats() == {"Mochi": 1}
