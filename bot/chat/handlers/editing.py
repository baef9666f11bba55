"""The commands that rename, merge, forget, archive and restore a cat."""

from bot.chat.actions import ShowList
from bot.chat.exchange import Exchange, undo_offer
from bot.chat.handlers.cats import page_of_archived
from bot.chat.handlers.finding import cat_called, known_cat, named_cat, readings_of_pair
from bot.chat.wording.phrases import count
from core import limits
from core.entities import Cat
from core.errors import CatFullError
from core.names import clean_name, name_key


async def rename(exchange: Exchange) -> None:
    pair = await _cat_and_name(exchange, "What is {}'s new name?", both_known=False)
    if not pair:
        return
    cat, name = pair
    change = await exchange.app.galleries.rename(
        exchange.gallery, await exchange.actor(), cat, name
    )
    text = f"{cat.name} is now called {name}." if change else f"That is {name}'s name already."
    await exchange.reply(text, offers=undo_offer(change))


async def merge(exchange: Exchange) -> None:
    pair = await _cat_and_name(exchange, "Which cat is {} the same as?", both_known=True)
    if not pair:
        return
    cat, name = pair
    galleries = exchange.app.galleries
    cats = await galleries.all_cats(exchange.gallery)
    into = await known_cat(exchange, cats, name, lambda other: f"{cat.name}\n{other}")
    if not into:
        return
    if into.id == cat.id:
        await exchange.reply(f"That is one cat already. Name two: /merge {cat.name}, OTHER CAT")
        return
    photos = count(cat.photos + into.photos, "photo")
    try:
        change = await galleries.merge(exchange.gallery, await exchange.actor(), cat, into)
    except CatFullError:
        await exchange.reply(
            f"Together they have {photos}, and the limit is {limits.PHOTOS_OF_CAT}. "
            f"Remove some first: /cat {cat.name}"
        )
        return
    await exchange.reply(
        f"Merged {cat.name} into {into.name}, who now has {photos}.", offers=undo_offer(change)
    )


async def forget(exchange: Exchange) -> None:
    if cat := await named_cat(exchange, "Which cat shall I forget? Type its name."):
        change = await exchange.app.galleries.forget(exchange.gallery, await exchange.actor(), cat)
        await exchange.reply(
            f"I have forgotten {cat.name}. You can undo this for {limits.DAYS_KEPT} days, "
            "and then the photos are deleted for good.",
            offers=undo_offer(change),
        )


async def archive(exchange: Exchange) -> None:
    if cat := await named_cat(exchange, "Which cat has left? Type its name."):
        actor = await exchange.actor()
        change = await exchange.app.galleries.archive(exchange.gallery, actor, cat, True)
        await exchange.reply(
            f"{cat.name} is archived. I keep the photos, but won't name or list that cat.\n"
            f"If it comes back: /restore {cat.name}",
            offers=undo_offer(change),
        )


async def restore(exchange: Exchange) -> None:
    galleries, typed = exchange.app.galleries, exchange.message.argument
    if not name_key(typed):
        await page_of_archived(exchange, ShowList(of="archived"))
    elif cat := await known_cat(exchange, await galleries.all_cats(exchange.gallery), typed):
        change = await galleries.archive(exchange.gallery, await exchange.actor(), cat, False)
        news = f"Welcome back, {cat.name}!" if change else f"{cat.name} is not archived."
        await exchange.reply(f"{news} Send me a photo any time.", offers=undo_offer(change))


async def _cat_and_name(
    exchange: Exchange, second_question: str, *, both_known: bool
) -> tuple[Cat, str] | None:
    """None once the person has been asked for what is missing."""
    message = exchange.message
    cats = await exchange.app.galleries.all_cats(exchange.gallery)
    is_one_name = "\n" not in message.argument and cat_called(cats, message.argument)
    readings = (
        [] if is_one_name else readings_of_pair(message.argument, cats, both_known=both_known)
    )
    if not readings:
        if cat := await named_cat(exchange, f"Which cat shall I {message.command}? Type its name."):
            await exchange.ask_for_text(second_question.format(cat.name))
        return None
    if len(readings) > 1:
        await exchange.reply(
            "I can't tell where the first name ends. "
            f"Put an arrow between the two, like /{message.command} Mr Big -> Boss"
        )
        return None
    ((first, second),) = readings
    name = clean_name(second)
    cat = await known_cat(exchange, cats, first, lambda other: f"{other}\n{name}")
    return (cat, name) if cat else None
