"""Imports a zip into the chat's gallery, and sends the gallery as zips."""

import asyncio
import io
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from bot.chat.actions import ShowList
from bot.chat.exchange import Exchange, Offer, undo_offer
from bot.chat.messages import Document
from bot.chat.wording.errors import explain
from bot.chat.wording.phrases import NOW_SEND_A_PHOTO
from bot.chat.wording.results import why_skipped
from bot.chat.wording.text import BLANK, Text, _, join, layout, ngettext, sentences
from core.entities import Change, Kind
from core.errors import DownloadError, FileTooLargeError, StorageError, WhichcatError
from core.galleries.registration import AlreadyThere, Registration
from core.images.files import PhotoSource
from core.limits import MEGABYTE
from core.names import name_key, printable
from core.transfer.importing import Batch, plan_import
from core.transfer.sources import files_of_upload

FILES_WORTH_A_WARNING = 50
REASONS_SHOWN = 6
FILES_SHOWN = 2
LONGEST_PATH = 50


@dataclass(slots=True)
class _Tally:
    has_settings: bool
    added: int = 0
    already_there: int = 0
    cats: set[str] = field(default_factory=set)
    skipped: dict[Text, list[PurePosixPath]] = field(default_factory=lambda: defaultdict(list))

    def count_in(self, batch: Batch, result: Registration | WhichcatError) -> None:
        if isinstance(result, WhichcatError):
            self.skipped[explain(result)] += batch.paths
            return
        self.added += result.added
        self.already_there += result.outcomes.count(AlreadyThere())
        if result.added:
            self.cats.add(name_key(result.name))
        for path, outcome in zip(batch.paths, result.outcomes, strict=True):
            if reason := why_skipped(outcome, result.name):
                self.skipped[reason].append(path)


async def import_zips(exchange: Exchange) -> None:
    actor = await exchange.contributor()
    if not exchange.photos:
        await exchange.ask_for_photos(
            _(
                "Send me a zip with a folder for each cat, or with photos named like Luna_1.jpg. "
                "A zip from /export works too."
            )
        )
    for source in exchange.photos:
        try:
            change = Change(exchange.gallery, actor, Kind.IMPORT, id=exchange.unfinished_change)
            await _import(exchange, source, change)
        except StorageError:
            raise
        except FileTooLargeError as error:
            await exchange.reply(
                _(
                    "That zip is over the limit of {size} MB. Split it into smaller ones, "
                    "or ask whoever runs me to use: whichcat import --gallery {key}",
                    size=error.limit // MEGABYTE,
                    key=exchange.gallery,
                )
            )
        except DownloadError:
            await exchange.reply(_("I couldn't download that zip. Please send it again."))
        except WhichcatError as error:
            await exchange.reply(explain(error))


async def export(exchange: Exchange) -> None:
    app = exchange.app
    await exchange.contributor()
    parts = await app.exporter.plan(exchange.gallery, exchange.channel.platform.file_bytes)
    for number, part in enumerate(parts, 1):
        await app.exporter.write(part, file := io.BytesIO())
        name, heading = "whichcat.zip", _("Here is the gallery:")
        if len(parts) > 1:
            name = f"whichcat-{number}-of-{len(parts)}.zip"
            heading = _("Part {number} of {parts}:", number=number, parts=len(parts))
        held = _contents(part.photos, len(part.shares))
        advice = _("To restore it, here or in another chat, send it with /import")
        await exchange.send_file(sentences(heading, held, advice), Document(name, file.getvalue()))


def _contents(photos: int, cats: int) -> Text:
    # gettext chooses a sentence's form by one number, so one cat has a sentence of its own.
    if cats == 1:
        return ngettext("{count} photo of 1 cat.", "{count} photos of 1 cat.", photos)
    return ngettext(
        "{count} photo of {cats} cats.", "{count} photos of {cats} cats.", photos, cats=f"{cats:,}"
    )


def _imported(photos: int, cats: int, gallery: str) -> Text:
    if not photos:
        return _("Imported nothing new into this chat's gallery, {key}.", key=gallery)
    if cats == 1:
        return ngettext(
            "Imported {count} photo of 1 cat into this chat's gallery, {key}.",
            "Imported {count} photos of 1 cat into this chat's gallery, {key}.",
            photos,
            key=gallery,
        )
    return ngettext(
        "Imported {count} photo of {cats} cats into this chat's gallery, {key}.",
        "Imported {count} photos of {cats} cats into this chat's gallery, {key}.",
        photos,
        cats=f"{cats:,}",
        key=gallery,
    )


async def _work_through(exchange: Exchange, source: PhotoSource, change: Change) -> _Tally:
    """Keeps nothing of the zip, which must be out of memory before the reply."""
    files = await asyncio.to_thread(files_of_upload, await source())
    plan = await plan_import(files, is_zip=True)
    if len(files) > FILES_WORTH_A_WARNING:
        await exchange.say_meanwhile(
            _("I'm working through the zip, and will tell you when it's done.")
        )
    tally = _Tally(has_settings=bool(plan.settings))
    async for batch, result in exchange.app.importer.run(plan, change):
        tally.count_in(batch, result)
    return tally


async def _import(exchange: Exchange, source: PhotoSource, change: Change) -> None:
    tally = await _work_through(exchange, source, change)
    lines = [_imported(tally.added, len(tally.cats), exchange.gallery)]
    if had := tally.already_there:
        lines.append(ngettext("I already had {count} photo.", "I already had {count} photos.", had))
    if tally.has_settings and not change.actor.is_admin:
        lines.append(_("I left the settings as they were: only an admin can restore those."))
    offers: list[Offer] = [(_("List the cats"), ShowList(of="cats")), *undo_offer(change.id)]
    await exchange.reply(join("\n", lines + _skipped(tally.skipped)), offers=offers)


def _skipped(reasons: dict[Text, list[PurePosixPath]]) -> list[Text]:
    if not reasons:
        return [NOW_SEND_A_PHOTO]
    files = sum(map(len, reasons.values()))
    lines = [BLANK, ngettext("I skipped {count} file:", "I skipped {count} files:", files)]
    for reason, paths in sorted(reasons.items(), key=lambda item: -len(item[1]))[:REASONS_SHOWN]:
        shown = ", ".join(printable(str(path)[-LONGEST_PATH:]) for path in paths[:FILES_SHOWN])
        if (more := len(paths) - FILES_SHOWN) > 0:
            shown = ngettext("{some} and {count} more", "{some} and {count} more", more, some=shown)
        lines.append(layout("• {files}: {reason}", files=shown, reason=reason))
    if len(reasons) > REASONS_SHOWN:
        lines.append(_("• The rest, for other reasons."))
    return [*lines, _("To add one of them anyway, send it with /register and the cat's name.")]
