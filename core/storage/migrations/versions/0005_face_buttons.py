"""A face's button holds what was found, in place of English sentences and labels."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

buttons = sa.table("buttons", sa.column("id", sa.BigInteger), sa.column("action", sa.JSON))
FLAWS = {
    "A closer photo helps.": "too small",
    "A sharper photo helps.": "blurred",
    "More light helps.": "too dark",
    "A photo from the front helps.": "turned away",
}


def upgrade() -> None:
    connection = op.get_bind()
    query = sa.select(buttons).where(sa.cast(buttons.c.action, sa.Text).contains('"offers":'))
    for button, old in connection.execute(query).all():
        if old["kind"] == "face":
            facts = _facts(old.pop("text"), old.pop("offers"))
            new = old | facts
            connection.execute(sa.update(buttons).where(buttons.c.id == button).values(action=new))


def _facts(text: str, offers: list[Any]) -> dict[str, Any]:
    actions = {action["kind"]: action for _, action in offers}
    cats = [(action["cat"], label) for label, action in offers if action["kind"] == "give"]
    reason = None
    if wrong := actions.get("wrong"):
        cats = [(wrong["cat"], text.removeprefix("That is ").removesuffix("."))]
    else:
        reason = next((flaw for advice, flaw in FLAWS.items() if advice in text), None)
        if len(cats) == 1:
            cats = [(cat, label.removeprefix("Yes, ")) for cat, label in cats]
    return {
        "verdict": "match" if wrong else "unsure" if cats else "unknown",
        "cats": cats,
        "reason": reason,
        "owner": wrong and wrong["was"],
        "needs_photos": bool(wrong) and "give" in actions,
        "is_gallery_empty": not cats and "pick" not in actions,
    }
