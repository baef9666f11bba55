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
from bot.chat.wording.phrases import NOW_SEND_A_PHOTO, count
from bot.chat.wording.results import why_skipped
from core.entities import Change, Kind
from core.errors import DownloadError, FileTooLargeError, StorageError, WhichcatError
from core.files import PhotoSource
from core.limits import MEGABYTE
from core.names import name_key, printable
from core.registration import AlreadyThere, Registration
from core.transfer.importing import Batch, plan_import
from core.transfer.sources import files_of_upload

FILES_WORTH_A_WARNING = 50
REASONS_SHOWN = 6
FILES_SHOWN = 2
LONGEST_PATH = 50


@dataclass(slots=True)
class _Tally:
    added: int = 0
    already_there: int = 0
    cats: set[str] = field(default_factory=set)
    skipped: dict[str, list[PurePosixPath]] = field(default_factory=lambda: defaultdict(list))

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
            "Send me a zip with a folder for each cat, or with photos named like Luna_1.jpg. "
            "A zip from /export works too."
        )
    for source in exchange.photos:
        try:
            change = Change(exchange.gallery, actor, Kind.IMPORT, id=exchange.unfinished_change)
            await _import(exchange, source, change)
        except StorageError:
            raise
        except FileTooLargeError as error:
            await exchange.reply(
                f"That zip is over the limit of {error.limit // MEGABYTE} MB. Split it into "
                "smaller ones, or ask whoever runs me to use: "
                f"whichcat import --gallery {exchange.gallery}"
            )
        except DownloadError:
            await exchange.reply("I couldn't download that zip. Please send it again.")
        except WhichcatError as error:
            await exchange.reply(explain(error))


async def export(exchange: Exchange) -> None:
    app = exchange.app
    await exchange.contributor()
    parts = await app.exporter.plan(exchange.gallery, exchange.channel.platform.file_bytes)
    for number, part in enumerate(parts, 1):
        await app.exporter.write(part, file := io.BytesIO())
        held = f"{count(part.photos, 'photo')} of {count(len(part.shares), 'cat')}"
        if len(parts) == 1:
            name, text = "whichcat.zip", f"Here is the gallery: {held}."
        else:
            name = f"whichcat-{number}-of-{len(parts)}.zip"
            text = f"Part {number} of {len(parts)}: {held}."
        await exchange.send_file(
            f"{text} To restore it, here or in another chat, send it with /import",
            Document(name, file.getvalue()),
        )


async def _import(exchange: Exchange, source: PhotoSource, change: Change) -> None:
    files = await asyncio.to_thread(files_of_upload, await source())
    plan = await plan_import(files, is_zip=True)
    if len(files) > FILES_WORTH_A_WARNING:
        await exchange.reply("I'm working through the zip, and will tell you when it's done.")
    tally = _Tally()
    async for batch, result in exchange.app.importer.run(plan, change):
        tally.count_in(batch, result)

    new = f"{count(tally.added, 'photo')} of {count(len(tally.cats), 'cat')}"
    lines = [
        f"Imported {new if tally.added else 'nothing new'} "
        f"into this chat's gallery, {exchange.gallery}."
    ]
    if tally.already_there:
        lines.append(f"I already had {count(tally.already_there, 'photo')}.")
    if plan.settings and not change.actor.is_admin:
        lines.append("I left the settings as they were: only an admin can restore those.")
    offers: list[Offer] = [("List the cats", ShowList(of="cats")), *undo_offer(change.id)]
    await exchange.reply("\n".join(lines + _skipped(tally.skipped)), offers=offers)


def _skipped(reasons: dict[str, list[PurePosixPath]]) -> list[str]:
    if not reasons:
        return [NOW_SEND_A_PHOTO]
    lines = ["", f"I skipped {count(sum(map(len, reasons.values())), 'file')}:"]
    for reason, paths in sorted(reasons.items(), key=lambda item: -len(item[1]))[:REASONS_SHOWN]:
        shown = ", ".join(printable(str(path)[-LONGEST_PATH:]) for path in paths[:FILES_SHOWN])
        more = f" and {len(paths) - FILES_SHOWN:,} more" * (len(paths) > FILES_SHOWN)
        lines.append(f"• {shown}{more}: {reason}")
    if len(reasons) > REASONS_SHOWN:
        lines.append("• The rest, for other reasons.")
    return [*lines, "To add one of them anyway, send it with /register and the cat's name."]
