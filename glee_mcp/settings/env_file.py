"""Reads a `.env` file, and refuses one in which a line of ours would be lost."""

import io
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dotenv.parser import Binding, parse_stream

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line, read_text

SETTING_NAMES = tuple(
    f"GLEE_{name}"
    for name in ("HOME", "API_KEY", "API_URL", "AGENT_NAME", "SEED", "RATE_LIMIT", "TURN_SECONDS", "GUARD")
)

_SETTING = "|".join((*SETTING_NAMES, "GLEE_MCP_TOKEN"))
_MENTIONED = re.compile(rf"(?i)\b({_SETTING})\b")
_ANY_GLEE_LINE = re.compile(r"\s*(?:export |set |\$env:)?\s*(GLEE_\w+)")
_SWALLOWED = re.compile(rf"(?im)(?:^\W*(?:export\s+)?|(?=GLEE_API_))({_SETTING})\s*=")
_QUOTED_LINE = re.compile(r"""(?m)^[^=#\n]*=[ \t]*(["'])(.*?)\1[ \t]*(?:#.*)?$""")
_ESCAPED_THROUGHOUT = re.compile(r"""(?:[^\\]|\\[\\"'])*""")


class EnvFile(NamedTuple):
    """A `.env` file's values, and the line that each is on, by variable."""

    values: dict[str, str]
    lines: dict[str, int]


def read_env_file(path: Path) -> EnvFile:
    """The file's variables. Skipping a line of ours could mean playing on the wrong platform, so that is an error."""
    bindings = list(parse_stream(io.StringIO(_QUOTED_LINE.sub(_with_literal_backslashes, _read_whole(path)))))
    found = EnvFile({}, {})
    for binding in bindings:
        if binding.key and binding.value is not None and not binding.key.startswith("$"):
            found.values[binding.key] = binding.value
            found.lines[binding.key] = _line_of(binding, binding.key)
    for binding in bindings:
        _refuse_lost_setting(path, binding, found.values)
    return found


def _with_literal_backslashes(line: re.Match[str]) -> str:
    r"""The line, escaped so that "C:\temp\new" is read as written. "C:\\temp" and "a \"b\"" are escaped already."""
    return line[0] if _ESCAPED_THROUGHOUT.fullmatch(line[2]) else line[0].replace("\\", "\\\\")


def _refuse_lost_setting(path: Path, binding: Binding, values: dict[str, str]) -> None:
    if binding.key is None and not binding.error:
        return  # a comment
    if binding.key not in values or binding.value is None:
        text = _visible(binding.original.string)
        lost = _MENTIONED.search(text) or _ANY_GLEE_LINE.match(text)
    elif lost := _SWALLOWED.search(_visible(binding.value)):
        raise UsageError(
            f"{path}, line {_line_of(binding, lost[1])}: {lost[1]} is read as part of {one_line(binding.key, 40)}. "
            "Close that value's quote, and give each setting a line of its own."
        )
    elif (lost := _MENTIONED.search(_visible(binding.key))) and lost[1].upper() in values:
        # Beside the setting, its name in lower case is another program's. One after a BOM was meant to replace it.
        lost = None if binding.key == lost[1] else lost
    if lost:
        name = one_line(lost[1].upper(), 40)
        raise UsageError(
            f"{path}, line {_line_of(binding, lost[1])}: the line for {name} cannot be read. "
            f"Write it as {name}=value, in capitals, with each quote closed and no invisible character before it."
        )


def _read_whole(path: Path) -> str:
    """The file's text, if no line of ours is lost in decoding it."""
    raw = b""
    with suppress(OSError):  # `read_text` names the cause
        raw = path.read_bytes()
    narrow, wide = raw.find(b"GLEE_"), raw.find(b"\0")  # UTF-16 has NULs between the letters
    if narrow < 0 or wide < 0:
        text = read_text(path)
        if narrow < 0 or "GLEE_" in text:
            return text
    line = raw.count(b"\n", 0, max(narrow, wide)) + 1
    raise UsageError(
        f"{path}, line {line}: the file's encoding is unknown, or changes here, as after PowerShell's >>. "
        "Type that line again in an editor, and save the file as UTF-8."
    )


def _visible(text: str) -> str:
    """The text's printable ASCII, so that no BOM or NUL hides a name."""
    return re.sub(r"[^\t\n -~]", "", text)


def _line_of(binding: Binding, name: str) -> int:
    before, found, _ = _visible(binding.original.string).partition(name)
    return binding.original.line + (before.count("\n") if found else 0)
