"""Lines and tables for rich to lay out. Whatever they are given stays text: no markup, and no control character."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from glee_mcp.text import one_line

UNLIMITED = 10_000
"""Columns, where nothing should be folded."""
FOLDED_WORDS = 18
"""The width of a column of words in a table that is too wide."""


def console_for(file: TextIO) -> Console:
    """As wide as the terminal. In a pipe or a file, a line stays one line."""
    return Console(file=file, width=None if file.isatty() else UNLIMITED)


def line(words: str, indent: int = 0, style: str = "", limit: int = 600) -> RenderableType:
    text = Text(one_line(words, limit), style=style)
    return Padding.indent(text, indent) if indent else text


@dataclass
class Rows:
    """A table in which no figure is ever cut or split. Its cells fold, and failing that each row is a running line."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Container[int] = (0,)
    """The columns that hold words. The others hold figures."""
    bold: Container[int] = ()

    def fits(self, console: Console) -> bool:
        """Whether no cell would be folded."""
        return _fits(self._table(), console)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for fold_words, fold_figures in ((False, False), (True, False), (True, True)):
            if _fits(table := self._table(fold_words, fold_figures), console):
                yield table
                return
        for place, (first, *others) in enumerate(self.rows):
            cells = (f"{heading} {cell}" for heading, cell in zip(self.header[1:], others, strict=True) if cell)
            yield line(f"{first}: {', '.join(cells)}", 2, self._style(place), UNLIMITED)

    def _table(self, fold_words: bool = False, fold_figures: bool = False) -> Table:
        table = Table(box=None, padding=(0, 0, 0, 2), header_style="dim", show_header=any(self.header))
        for place, column in enumerate(zip(self.header, *self.rows, strict=True)):
            heading = Text(one_line(column[0]))
            if place in self.words:
                table.add_column(heading, overflow="fold", max_width=FOLDED_WORDS if fold_words else None)
            else:
                longest_word = max((cell_len(word) for cell in column for word in one_line(cell).split()), default=0)
                table.add_column(heading, justify="right", max_width=longest_word if fold_figures else None)
        for place, row in enumerate(self.rows):
            table.add_row(*(Text(one_line(cell)) for cell in row), style=self._style(place))
        return table

    def _style(self, row: int) -> str:
        return "bold" if row in self.bold else ""


def _fits(table: Table, console: Console) -> bool:
    return console.measure(table, options=console.options.update_width(UNLIMITED)).maximum <= console.width
