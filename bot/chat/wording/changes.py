"""Words for the changes in a gallery's history."""

from bot.chat.wording.text import Text, _, join
from core.entities import Kind, PastChange


def already_done(change: PastChange | None) -> Text:
    """For a message whose change was committed, and whose own answer may never have been sent."""
    lines = [
        _("I was interrupted, but that is done: {change}.", change=as_made(change))
        if change
        else _("I was interrupted, but that is done.")
    ]
    if change and change.is_undone:
        lines.append(_("It has been undone since."))
    elif change and change.kind is Kind.ADD and not change.is_reversal:
        lines.append(_("To see which photos I kept: /cat {name}", name=change.names[0]))
    return join("\n", [*lines, _("To see or undo changes: /history")])


def as_made(change: PastChange) -> Text:
    """Stands alone, after a colon."""
    if not change.is_reversal:
        return deed(change)
    name, other, *_rest = *change.names, "", ""
    return {
        Kind.ADD: _("undoing adding photos of {name}", name=name),
        Kind.MOVE: _("undoing moving a photo from {name} to {other}", name=name, other=other),
        Kind.REMOVE: _("undoing removing a photo of {name}", name=name),
        Kind.DENY: _("undoing saying that a photo was not {name}", name=name),
        Kind.RENAME: _("undoing renaming {name} to {other}", name=name, other=other),
        Kind.MERGE: _("undoing merging {name} into {other}", name=name, other=other),
        Kind.FORGET: _("undoing forgetting {name}", name=name),
        Kind.ARCHIVE: _("undoing archiving {name}", name=name),
        Kind.RESTORE: _("undoing restoring {name}", name=name),
        Kind.IMPORT: _("undoing an import"),
        Kind.SETTINGS: _("undoing a change of settings"),
    }[change.kind]


def deed(change: PastChange) -> Text:
    """The change itself, or the one that it reverses."""
    name, other, *_rest = *change.names, "", ""
    return {
        Kind.ADD: _("adding photos of {name}", name=name),
        Kind.MOVE: _("moving a photo from {name} to {other}", name=name, other=other),
        Kind.REMOVE: _("removing a photo of {name}", name=name),
        Kind.DENY: _("saying that a photo was not {name}", name=name),
        Kind.RENAME: _("renaming {name} to {other}", name=name, other=other),
        Kind.MERGE: _("merging {name} into {other}", name=name, other=other),
        Kind.FORGET: _("forgetting {name}", name=name),
        Kind.ARCHIVE: _("archiving {name}", name=name),
        Kind.RESTORE: _("restoring {name}", name=name),
        Kind.IMPORT: _("an import"),
        Kind.SETTINGS: _("a change of settings"),
    }[change.kind]
