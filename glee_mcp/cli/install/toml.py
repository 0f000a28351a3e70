"""Editing TOML, leaving its comments and layout as they are."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


def put(text: str, path: Sequence[str], value: Any) -> str:
    """The document with `value` at `path`. Raises `ValueError` if the edit would change anything else."""
    import tomlkit

    alone, document, expected = dict[str, Any](), tomlkit.parse(text), tomllib.loads(text)
    for table in (alone, document, expected):
        _set(table, path, value)
    # A new table at the end, or a new key at the top, parts no comment from its table. The rest is edited in place.
    new = tomlkit.dumps(alone)
    added = f"{new}\n{text}" if len(path) == 1 else f"{text.rstrip()}\n\n{new}".lstrip("\n")
    for edited in (added, tomlkit.dumps(document)):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(edited) == expected:
                return edited
    raise ValueError("the edit changes another value")


def _set(table: Any, path: Sequence[str], value: Any) -> None:
    name, *inner = path
    if inner and name in table:
        _set(table[name], inner, value)
    else:
        for each in reversed(inner):
            value = {each: value}
        table[name] = value
