"""Editing JSON that has comments and trailing commas, leaving every other character as it is.

Comments and trailing commas are overwritten with spaces. That leaves plain JSON in which everything has its
original position, so the standard parser both checks the file and finds the place for an edit.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*[\s\S]*?\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_BETWEEN = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    name: str
    name_at: int
    start: int
    end: int


def parse(text: str) -> Any:
    """The value of a document, which is `{}` if it is empty. Raises `json.JSONDecodeError`."""
    return json.loads(_plain(text).rstrip() or "{}")


def has_comments(text: str) -> bool:
    return _blank(_COMMENT, text) != text


def without_trailing_commas(text: str) -> str:
    commas = [match.start(1) for match in _TRAILING_COMMA.finditer(_blank(_COMMENT, text)) if match[1]]
    return "".join(text[after + 1 : before] for after, before in zip([-1, *commas], [*commas, len(text)], strict=True))


def put(text: str, path: Sequence[str], value: Any) -> str:
    """The document, an object, with `value` at `path`. Whatever on the way is not an object is replaced."""
    plain, names = _plain(text), list(path)
    if not plain.strip():
        return put(f"{text.rstrip()}\n{{}}\n".lstrip(), path, value)
    indented = re.search(r'^([ \t]+)"', plain, re.MULTILINE)
    step = indented[1] if indented else "  "
    start = plain.index("{")
    while True:
        name, members = names.pop(0), list(_members(plain, start))
        # Hosts take the last of two members with one name.
        member = next((each for each in reversed(members) if each.name == name), None)
        if not (member and names and plain[member.start] == "{"):
            break
        start = member.start
    for inner in reversed(names):
        value = {inner: value}
    if member:
        return text[: member.start] + _written(value, _indent(text, member.name_at), step) + text[member.end :]

    outer = _indent(text, start)
    indent = _indent(text, members[-1].name_at) if members and "\n" in text[start : members[-1].name_at] else None
    indent = outer + step if indent is None else indent
    after = members[-1].end if members else start + 1
    close = plain.index("}", after)
    # The new member goes after the last one's comments, and takes over its trailing comma.
    between = text[after:close].rstrip()
    trailing = "," if "," in _blank(_COMMENT, between) else ""
    space = text[after + len(between) : close]
    return "".join(
        [
            text[:after],
            "," if members and not trailing else "",
            between,
            f"\n{indent}{json.dumps(name)}: {_written(value, indent, step)}{trailing}",
            space if "\n" in space else f"\n{outer}",
            text[close:],
        ]
    )


def _plain(text: str) -> str:
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


@lru_cache(maxsize=4)  # Claude Code's file can have megabytes, and every step looks at it
def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: re.sub(".", " ", match[1]) if match[1] else match[0], text)


def _members(plain: str, start: int) -> Iterator[_Member]:
    decoder, at = json.JSONDecoder(), _skip(plain, start + 1)
    while plain[at] != "}":
        name, name_end = decoder.raw_decode(plain, at)
        value_at = _skip(plain, name_end)
        _, end = decoder.raw_decode(plain, value_at)
        yield _Member(name, at, value_at, end)
        at = _skip(plain, end)


def _skip(plain: str, at: int) -> int:
    match = _BETWEEN.match(plain, at)
    return match.end() if match else at


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line.removesuffix(line.lstrip(" \t"))


def _written(value: Any, indent: str, step: str) -> str:
    if isinstance(value, dict) and value:
        inner = indent + step
        members = (f"{inner}{json.dumps(name)}: {_written(each, inner, step)}" for name, each in value.items())
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    return json.dumps(value)
