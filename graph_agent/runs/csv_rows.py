"""A run's CSV files one record at a time: writing them, and reading them also as a spreadsheet saved them again."""

import codecs
import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TypeVar

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line

T = TypeVar("T")
Record = dict[str, str]

LONGEST_CELL = 2**31 - 1
"""Characters. A long game's faults pass the `csv` module's own limit."""
_LINE_WRITER = csv.writer(SimpleNamespace(write=str))
"""Its `writerow` returns the line."""


class ChangedFile(UsageError):
    """A run's file is not as the run wrote it."""

    def __init__(self, path: Path, sign: str) -> None:
        super().__init__(
            f"{path} has been changed: {sign}. Restore the original, or save it with all its rows, columns and digits, "
            "as UTF-8 with commas."
        )


def csv_line(cells: Iterable[object]) -> str:
    line: str = _LINE_WRITER.writerow(cells)
    return line


def read_records(
    path: Path, columns: Sequence[str], parse: Callable[[Record], T | None], *, growing: bool
) -> Iterator[T]:
    """What `parse` makes of each record, unless that is None. The end of a `growing` file may be half written."""
    csv.field_size_limit(LONGEST_CELL)
    try:
        with path.open("rb") as file:
            lines = (line for line in file if not growing or line.endswith(b"\n"))
            reader = csv.reader(codecs.iterdecode(lines, "utf-8-sig"), strict=True)
            rows = (cells for cells in reader if any(map(str.strip, cells)))
            try:
                header = next(rows, columns)
                if len(header) == 1:
                    raise ChangedFile(path, "its first line is not the columns' names, separated by commas")
                if missing := [name for name in columns if name not in header]:
                    raise ChangedFile(path, f"its first line has no column {missing[0]}")
                yield from filter(None, (parse(dict(zip(header, cells, strict=False))) for cells in rows))
            except csv.Error:
                if not growing or next(lines, None):
                    raise ChangedFile(path, f"line {reader.line_num:,} is no CSV") from None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Restore the file, or check its rights.") from None
    except UnicodeDecodeError:
        raise ChangedFile(path, "it is not UTF-8") from None
    except UsageError:
        raise
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise ChangedFile(path, f"line {reader.line_num:,} cannot be read ({one_line(error, 80)})") from None


def whole(cell: str) -> int:
    """pandas can write 3 as 3.0."""
    return int(cell.removesuffix(".0"))


def optional_number(cell: str) -> float | None:
    return float(cell) if cell else None
