"""Checks the fake's traffic against the Bot API's published description, where that is present."""

import json
from functools import cache

from tests.photos import SHARED

FILE = SHARED / "specs/telegram-bot-api.min.json"
PRIMITIVES = {
    "Integer": int,
    "String": str,
    "Boolean": bool,
    "Float": (int, float),
    "InputFile": bytes,
}


@cache
def spec():
    return json.loads(FILE.read_text())


def check_request(method, fields):
    if FILE.exists():
        assert _has_fields(fields, spec()["methods"][method]), f"{method} breaks the spec: {fields}"


def check_result(method, result):
    if FILE.exists():
        assert any(_is(result, kind) for kind in spec()["methods"][method]["returns"]), (
            method,
            result,
        )


def check_update(update):
    if FILE.exists():
        assert _is(update, "Update"), f"an injected update breaks the spec: {update}"


def _is(value, kind):
    if kind.startswith("Array of "):
        return isinstance(value, list) and all(
            _is(item, kind.removeprefix("Array of ")) for item in value
        )
    if kind in PRIMITIVES:
        return isinstance(value, PRIMITIVES[kind])
    described = spec()["types"][kind]
    if subtypes := described.get("subtypes"):
        return any(_is(value, subtype) for subtype in subtypes)
    return isinstance(value, dict) and _has_fields(value, described)


def _has_fields(value, described):
    fields = {field["name"]: field for field in described.get("fields", [])}
    return all(name in value for name, field in fields.items() if field["required"]) and all(
        name in fields and any(_is(item, kind) for kind in fields[name]["types"])
        for name, item in value.items()
    )
