"""Text from outside: reading it as people save it, and keeping it inert and free of keys where it is shown."""

import csv
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from glee_mcp.errors import UsageError

SHORTEST_KEY = 8
"""Characters. A shorter value is a placeholder such as "x", which must not be cut out of every word."""

_ENCODINGS = ["ascii", "cp1252", "utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "le", "be"))]
_KEY_NAME = re.compile(r"(?:KEY|SECRET|TOKEN|PASSWORD)(?:_?\d+|_ID)?$", re.IGNORECASE)
_KEY_SHAPE = re.compile(r"\b(?:sk-|gsk_|glee_(?=\w{20})|Bearer )[\w*.-]{6,}")
_ACTIVE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
known_keys: set[str] = set()


def read_text(path: Path, doubtful: re.Pattern[str] | None = None) -> str:
    """A file that a person saved: UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a BOM, with any line ends.

    Nothing in a file tells Windows-1252 from another code page, so there one with a `doubtful` letter is refused.
    """
    try:
        text = _decoded(path.read_bytes(), doubtful)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path and its rights.") from None
    except UnicodeError:
        fix = "CSV UTF-8" if path.suffix.lower() == ".csv" else "UTF-8"
        raise UsageError(f"{path} is not UTF-8, and its encoding cannot be told, so save it as {fix}.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decoded(raw: bytes, doubtful: re.Pattern[str] | None) -> str:
    if b"\0" not in raw:  # which UTF-16 and UTF-32 have
        with suppress(UnicodeError):
            return raw.decode("utf-8-sig")
    from chardet import detect

    found = detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1, compat_names=False)
    text = raw.decode(found["encoding"] or "utf-8")
    if doubtful and found["encoding"] == "cp1252" and doubtful.search(text):
        raise UnicodeError
    return text


def without_joiners(text: str) -> str:
    """Persian and Indic words are spelled with zero-width joiners and non-joiners, which Python calls unprintable."""
    return text.replace("\u200c", "").replace("\u200d", "")


def one_line(text: object, limit: int = 300) -> str:
    """At most `limit` characters with no line break or terminal escape. Give rich a `Text` of it."""
    line = " ".join(str(text).split())
    line = "".join(c if without_joiners(c).isprintable() else ascii(c)[1:-1] for c in line[: limit + 1])
    return line if len(line) <= limit else line[: limit - 3] + "..."


def inert(text: str) -> str:
    """With control characters, direction overrides and what XML cannot hold spelled out, as the pages show them."""
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def letters(name: str) -> str:
    """A name without its case, spaces and punctuation, to compare what people type."""
    return "".join(filter(str.isalnum, name.casefold()))


def remember_keys(variables: Mapping[str, str | None]) -> None:
    """Have `redact` hide, from now on, the value of each variable that is named like a key."""
    values = ((variables.get(name) or "").strip() for name in _key_names(tuple(variables)))
    known_keys.update(value for value in values if len(value) >= SHORTEST_KEY)


@lru_cache(maxsize=8)
def _key_names(names: tuple[str, ...]) -> list[str]:
    """Cached, since a run folder has the messages of every game redacted."""
    return [name for name in names if _KEY_NAME.search(name)]


def redact(text: str) -> str:
    """The text with `[key]` for each key that is remembered, is in the environment, or has a well-known shape.

    Use it on what an exception, a server or a policy says, before that is shown or stored.
    """
    remember_keys(os.environ)
    for key in sorted(known_keys.copy(), key=len, reverse=True):
        if key[:SHORTEST_KEY] in text:  # The second form is a key that was cut short where it was quoted.
            text = re.sub(rf"{re.escape(key)}|{re.escape(key[:SHORTEST_KEY])}\S*(?=\.\.\.)", "[key]", text)
    return _KEY_SHAPE.sub("[key]", text)


def compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def write_csv(out: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    csv.writer(out).writerows([header, *(map(csv_cell, row) for row in rows)])


def csv_cell(value: object) -> object:
    """A value for `csv.writer` that no spreadsheet takes for a formula."""
    if isinstance(value, str) and (value.lstrip().startswith(tuple("=+-@")) or value.startswith(("\t", "\r"))):
        return "'" + value
    return value
