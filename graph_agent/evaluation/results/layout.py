"""Lines and tables for a terminal, and the choice of those that fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from glee_mcp.text import one_line

GAP = 2
"""Spaces between a table's columns."""
FEWEST_LINES = 8
"""A section is left out, rather than cut to fewer."""

_CONSOLE = Console()
"""Only for breaking lines."""

Row = Sequence[str] | str
"""A table's cells, or a heading for the rows under it."""


@dataclass
class Section:
    """A part of the output that is cut short or left out where there is no room."""

    name: str
    lines: list[Text]
    can_cut: bool = False
    is_whole: bool = True


def line(words: str, indent: int = 0, style: str = "", limit: int = 600) -> Text:
    return Text(" " * indent + one_line(words, limit), style=style)


def table(rows: Sequence[Row], words: int = 1, header: bool = True) -> list[Text]:
    """Rows in columns, of which the first `words` hold words and the others figures."""
    cells = [row if isinstance(row, str) else [one_line(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*(r for r in cells if not isinstance(r, str)), strict=True)]

    def padded(place: int, cell: str) -> str:
        padding = " " * (widths[place] - cell_len(cell))
        return cell + padding if place < words else padding + cell

    lines = [
        line(row, 1)
        if isinstance(row, str)
        else Text((" " * GAP).join(["", *(padded(*each) for each in enumerate(row))]).rstrip())
        for row in cells
    ]
    if header:
        lines[0].stylize("dim")
    return lines


def fits(lines: Sequence[Text], width: int) -> bool:
    return all(each.cell_len <= width for each in lines)


def shortened(name: str, width: int) -> str:
    """Without its middle, since paths and models differ at either end."""
    half = max(width - 3, 10) // 2
    return name if len(name) <= 2 * half + 3 else f"{name[:half]}...{name[-half:]}"


def height(lines: Sequence[Text], width: int) -> int:
    return len(wrapped(lines, width))


def wrapped(lines: Sequence[Text], width: int) -> list[Text]:
    """The lines on a screen, where a long one is broken between words."""
    parts = (each.wrap(_CONSOLE, width) if each.cell_len > width else [each] for each in lines)
    return [part for own in parts for part in own]


def keep_within(sections: Sequence[Section], room: int, width: int) -> None:
    """Give `room` lines to the sections, the most important first, with a blank line after each."""
    for section in sections:
        if section.lines and height(section.lines, width) >= room:
            ends = accumulate(height([each], width) for each in section.lines)
            count = sum(end < room - 1 for end in ends) if section.can_cut and room >= FEWEST_LINES else 0
            more = [line(f"... and {len(section.lines) - count:,} more lines", 1)]
            section.lines, section.is_whole = section.lines[:count] + more if count else [], False
        room -= height(section.lines, width) + bool(section.lines)
