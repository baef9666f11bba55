"""Checks requests against Discord's OpenAPI description, where that is present."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator

from tests.photos import SHARED

FILE = SHARED / "specs/discord-openapi.json"
SNOWFLAKES = {"id", "message_id", "channel_id", "guild_id"}


@cache
def spec():
    return json.loads(FILE.read_text())


def check_request(method, path, body):
    if FILE.exists():
        _check(method.lower(), _template(path), json.dumps(_with_string_ids(body)))


def _template(path):
    fitting = [
        template
        for template in spec()["paths"]
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)
    ]
    assert fitting, f"{path} is not in the spec"
    return min(fitting, key=lambda template: template.count("{"))


@cache
def _check(method, template, body):
    operation = spec()["paths"][template][method]
    if "requestBody" not in operation:
        assert body == "null", f"{method} {template} takes no body"
        return
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    validator = Draft202012Validator(schema | {"components": spec()["components"]})
    assert validator.is_valid(json.loads(body)), f"{method} {template} breaks the spec: {body}"


def _with_string_ids(value):
    """discord.py sends ids as numbers, which the documentation allows."""
    if isinstance(value, list):
        return list(map(_with_string_ids, value))
    if isinstance(value, dict):
        return {
            key: str(item) if key in SNOWFLAKES and item is not None else _with_string_ids(item)
            for key, item in value.items()
        }
    return value
