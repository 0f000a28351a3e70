"""Text from outside: reading it as people save it, and keeping it inert where it is shown."""

import json
from pathlib import Path

from glee_mcp.errors import UsageError


def read_text(path: Path) -> str:
    """A file that a person saved: UTF-8, UTF-16 or UTF-32, with or without a BOM, with any line ends."""
    try:
        raw = path.read_bytes()
        return raw.decode(json.detect_encoding(raw)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path and its rights.") from None


def one_line(text: object, limit: int = 300) -> str:
    """At most `limit` characters with no line break or terminal escape. Give rich a `Text` of it."""
    line = " ".join(str(text).split())
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line[: limit + 1])
    return line if len(line) <= limit else line[: limit - 3] + "..."


def csv_cell(value: object) -> object:
    """A value for `csv.writer` that no spreadsheet takes for a formula."""
    if isinstance(value, str) and (value.lstrip().startswith(tuple("=+-@")) or value.startswith(("\t", "\r"))):
        return "'" + value
    return value
