"""Reads a TOML file and checks it against the keys that it may hold."""

import difflib
import math
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import tomli

from gradeline.core.errors import UserError

# A schema maps each key to a type, a tuple of choices, a schema, or a list of one of those.
Schema = Mapping[str, Any]

_TYPE_NAMES = {
    str: "text in quotes",
    float: "a number, zero or more",
    int: "a whole number, one or more",
    datetime: "a date and time without quotes, such as 2027-02-10T23:59:00-08:00",
}


def read_settings(path: Path, schema: Schema) -> dict[str, Any]:
    """Keys that end in "!" in the schema are required."""
    try:
        settings = tomli.loads(path.read_text(encoding="utf-8-sig"))
    except (tomli.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from error
    _check(settings, schema, path, "")
    return settings


def _check(value: Any, expected: Any, path: Path, key: str) -> None:
    if isinstance(expected, dict):
        if not isinstance(value, dict):
            raise UserError(f"{path}: {key} must be a table, as in [{key}].")
        _check_table(value, expected, path, key)
    elif isinstance(expected, list):
        if not isinstance(value, list):
            form = f"[[{key}]]" if isinstance(expected[0], dict) else f'{key} = ["one", "two"]'
            raise UserError(f"{path}: {key} must be a list, as in {form}.")
        for item in value:
            _check(item, expected[0], path, key)
    elif isinstance(expected, tuple):
        if value not in expected:
            raise UserError(f"{path}: {key} is {value!r}. Use one of: {', '.join(expected)}.")
    elif not _has_type(value, expected):
        raise UserError(f"{path}: {key} is {value!r}. It must be {_TYPE_NAMES[expected]}.")


def _check_table(table: dict[str, Any], schema: Schema, path: Path, name: str) -> None:
    known = {key.rstrip("!"): expected for key, expected in schema.items()}
    prefix = f"{name}." if name else ""
    for key, value in table.items():
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            fix = f"Did you mean {close[0]}?" if close else f"Use: {', '.join(known)}."
            raise UserError(f"{path}: unknown key {prefix}{key}. {fix}")
        _check(value, known[key], path, prefix + key)
    for key in schema:
        if key.endswith("!") and key[:-1] not in table:
            raise UserError(f"{path}: {prefix}{key[:-1]} is missing. Add it.")


def _has_type(value: Any, expected: type) -> bool:
    if expected is float:
        return type(value) in (int, float) and 0 <= value < math.inf
    if expected is int:
        return type(value) is int and value > 0
    return isinstance(value, expected)
