"""Words for the changes in a gallery's history."""

from bot.chat.wording.notices import INTERRUPTED
from core.entities import Kind, PastChange

DEEDS = {
    Kind.ADD: "adding photos of {}",
    Kind.MOVE: "moving a photo from {} to {}",
    Kind.REMOVE: "removing a photo of {}",
    Kind.DENY: "saying that a photo was not {}",
    Kind.RENAME: "renaming {} to {}",
    Kind.MERGE: "merging {} into {}",
    Kind.FORGET: "forgetting {}",
    Kind.ARCHIVE: "archiving {}",
    Kind.RESTORE: "restoring {}",
    Kind.IMPORT: "an import",
    Kind.SETTINGS: "a change of settings",
}


def already_done(change: PastChange | None) -> str:
    """For a message whose change was committed, and whose own answer may never have been sent."""
    lines = [f"{INTERRUPTED} that is done{f': {as_made(change)}' if change else ''}."]
    if change and change.is_undone:
        lines.append("It has been undone since.")
    elif change and change.kind is Kind.ADD and not change.is_reversal:
        lines.append(f"To see which photos I kept: /cat {change.names[0]}")
    return "\n".join([*lines, "To see or undo changes: /history"])


def as_made(change: PastChange) -> str:
    return f"{'undoing ' * change.is_reversal}{deed(change)}"


def deed(change: PastChange) -> str:
    return DEEDS[change.kind].format(*change.names)
