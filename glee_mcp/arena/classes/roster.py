"""Reads the names in a class list, as people and spreadsheets save one."""

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from glee_mcp.arena.agents import comparable_name
from glee_mcp.errors import UsageError
from glee_mcp.settings import parse_name
from glee_mcp.text import one_line, read_text

MOST_TITLE_ROWS = 6

_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_HEADINGS = {
    "first": r"(student|legal)?(first|given|fore)(names?)?|vorname|prenom|voornaam|fornamn|fornavn|imie",
    "last": r"(student|legal)?(last|family|sur)(names?)?|(nach|familien)name|nomdefamille|apellidos?|cognome|sobrenome"
    r"|achternaam|efternamn|etternavn|nazwisko",
    "name": r"(students?|participant|player|agent|team|display)?(full)?names?|nom(complet)?|nombre(completo)?|nome|naam"
    r"|namn|navn|(last|sur)(name)?first(name)?",
    "person": r"(student|pupil|participant|player|agent|team|member|etudiant|eleve|estudiante|alumno)s?|teilnehmer",
}
"""What a column of each kind is called, in plain lower-case letters. A `person` column is used if there is no other."""
_NO_NAME = re.compile(r"[\d@:]")
_TITLE = re.compile(r"\b(class|course|list|roster|group|section|seminar|term|semester|report|export(ed)?)\b", re.I)
_SUMMARY = re.compile(r"((grand )?totals?|count|points possible)\b[\W\d]*|\d+ students", re.I)
_ADD_HEADER = "Put a header row above the names, with 'Name', or with 'First name' and 'Last name'"


class Roster(NamedTuple):
    names: list[str]
    skipped: list[str]
    """The rows above the names that were taken for a title."""


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return " ".join(self.cells[column].split()) if column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [column for column in range(len(self.cells)) if self.cell(column)]

    def __str__(self) -> str:
        return f"'{one_line(', '.join(map(self.cell, self.filled)), 60)}'"


class _Unclear(Exception):
    """The cause and the fix, in words that follow the file's name."""


def read_roster(path: Path) -> Roster:
    """The names in the file's order, or a `UsageError` if it could mean other names, or has one twice."""
    if path.suffix.lower() in _WORKBOOKS:
        raise UsageError(f"{path} is a workbook. Save its class list as CSV, and give that file.")
    try:
        rows, delimiter = _rows(unicodedata.normalize("NFC", read_text(path)))
        header = _header(rows)
        titles, named = _below(header, rows, delimiter) if header else _without_header(rows, delimiter)
        return Roster(_checked(named), list(map(str, titles)))
    except _Unclear as unclear:
        raise UsageError(f"{path}: {unclear}. Nothing was changed.") from None


def _rows(text: str) -> tuple[list[_Row], str]:
    """The rows that are not blank, and the delimiter: that of a `sep=` line, or the one that splits most rows."""
    delimiters = "\t;,"
    if stated := re.match(r'"?sep=(.)"?[\t;, ]*\n', text, re.I):
        delimiters, text = stated[1], "\n" + text[stated.end() :]
    tables = {}
    for delimiter in delimiters:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter)
        try:
            tables[delimiter] = [row for cells in reader if (row := _Row(reader.line_num, cells)).filled]
        except csv.Error as error:
            raise _Unclear(f"line {reader.line_num} is not CSV ({error}). Save the list as CSV again") from None
    delimiter = max(tables, key=lambda each: sum(len(row.cells) > 1 for row in tables[each]))
    return tables[delimiter], delimiter


def _headed_columns(row: _Row) -> dict[str, list[int]]:
    """By kind, the columns that this row would head."""
    columns: dict[str, list[int]] = {}
    for column in row.filled:
        letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", row.cell(column)).casefold()))
        if kind := next((kind for kind, words in _HEADINGS.items() if re.fullmatch(words, letters)), None):
            columns.setdefault(kind, []).append(column)
    return columns


def _header(rows: list[_Row]) -> _Row | None:
    found = [row for row in rows if set(_headed_columns(row)) - {"person"}]
    if not found:
        # Below the first row of several cells, "Student" is a value in a column of roles.
        top = next((at for at, row in enumerate(rows) if len(row.filled) > 1), len(rows))
        found = [row for row in rows[: min(top + 1, MOST_TITLE_ROWS + 1)] if _headed_columns(row)][-1:]
    if other := next((row for row in found if row.cells != found[0].cells), None):
        raise _Unclear(f"lines {found[0].line} and {other.line} both look like a header. Keep one table in the file")
    if found and rows.index(found[0]) > MOST_TITLE_ROWS:
        raise _Unclear(f"line {found[0].line}, {found[0]}, looks like a header, far down. Remove it, or what is above")
    return found[0] if found else None


def _below(header: _Row, rows: list[_Row], delimiter: str) -> tuple[list[_Row], list[tuple[_Row, str]]]:
    """The rows above the header, and each row below it with its name."""
    kinds = _headed_columns(header)
    # Beside a first name, "Name" is the family name, as in German and French lists.
    pairs = (("first", "last"), ("first", "name"), ("name", "last"), *((kind,) for kind in ("name", "person", *kinds)))
    used = next(pair for pair in pairs if set(pair) <= set(kinds))
    if any(len(kinds[kind]) > 1 for kind in used):
        raise _Unclear(f"several columns of line {header.line}, {header}, could hold the names. Remove all but one")
    named = []
    for row in rows[rows.index(header) + 1 :]:
        if row.cells == header.cells:
            continue
        if len(header.cells) == 1 and delimiter == "," and not _NO_NAME.search("".join(row.cells[1:])):
            row = _Row(row.line, [",".join(row.cells).strip(", ")])  # "Lee, Ann", where the delimiter would be ";"
        if row.filled[-1] >= len(header.cells):
            raise _Unclear(f"line {row.line}, {row}, has more cells than the header. Put a name with a comma in quotes")
        parts = [row.cell(kinds[kind][0]) for kind in used]
        if "name" in used and all(f" {part} " in f" {row.cell(kinds['name'][0])} ".replace(",", " ") for part in parts):
            parts = [row.cell(kinds["name"][0])]
        named.append((_on_one_line(row, [kinds[kind][0] for kind in used]), " ".join(filter(None, parts))))
    return rows[: rows.index(header)], named


def _without_header(rows: list[_Row], delimiter: str) -> tuple[list[_Row], list[tuple[_Row, str]]]:
    """The title rows, and each other row with its name: its one column of words, or a first and a last name."""
    titles = []
    while len(rows) > 1 and _is_title(rows[0], rows[1:]):
        titles.append(rows.pop(0))
    columns = sorted({column for row in rows for column in row.filled})
    if len(columns) > 1:
        columns = [at for at in columns if not all(_NO_NAME.search(row.cell(at) or "0") for row in rows)]
    if rows and len(columns) != 1 and not _are_first_and_last(rows, columns):
        raise _Unclear(f"it is unclear which cells hold the name in line {rows[0].line}, {rows[0]}. {_ADD_HEADER}")
    is_typed = delimiter == "," and all(row.cells[-1].startswith(" ") for row in rows)  # "Lee, Ann"
    joint = ", " if is_typed else " "
    return titles, [(_on_one_line(row, columns), joint.join(filter(None, map(row.cell, columns)))) for row in rows]


def _is_title(first: _Row, rest: list[_Row]) -> bool:
    """Whether both its place and its words set the first row apart. If only one of them does, it is unclear."""
    after_a_gap = len(rest) > 1 and rest[0].line > first.line + 1 and rest[-1].line - rest[0].line == len(rest) - 1
    is_narrow = len(first.filled) == 1 and 2 * sum(len(row.filled) > 1 for row in rest) > len(rest)
    is_worded = any(mark.search(str(first)) for mark in (_TITLE, _NO_NAME))
    if (after_a_gap or is_narrow) and is_worded and len(first.filled) == 1:
        return True
    has_odd_words = any(
        mark.search(str(first)) and 2 * sum(bool(mark.search(str(row))) for row in rest) <= len(rest)
        for mark in (_TITLE, _NO_NAME)
    )
    lacks_an_id = not is_worded and all(_NO_NAME.search(str(row)) for row in rest)
    if after_a_gap or is_narrow or has_odd_words or lacks_an_id:
        raise _Unclear(f"line {first.line}, {first}, could be a heading or a name. {_ADD_HEADER}")
    return False


def _are_first_and_last(rows: list[_Row], columns: list[int]) -> bool:
    """Whether two columns are the parts of a name, and not a whole name beside a group or a remark."""
    if len(columns) != 2 or len(rows) < 2:
        return False
    for cells in ([row.cell(column) for row in rows] for column in columns):
        words = [cell for cell in cells if len(cell) > 1 and " " not in cell]
        if any(map(_NO_NAME.search, cells)) or 2 * len(set(words)) <= len(rows):
            return False
    return True


def _on_one_line(row: _Row, columns: list[int]) -> _Row:
    if any("\n" in row.cells[column].strip() for column in columns if column < len(row.cells)):
        raise _Unclear(f"the name {row} runs over several lines, up to line {row.line}. Close its quote, or join them")
    return row


def _checked(named: list[tuple[_Row, str]]) -> list[str]:
    lines: dict[str, int] = {}
    for row, name in named:
        if not any(map(str.isalnum, name)) or _SUMMARY.fullmatch(name):
            raise _Unclear(f"line {row.line}, {row}, has no name. Fill it in, or remove the line")
        try:
            parse_name(name)
        except ValueError as error:
            raise _Unclear(f"the name in line {row.line}, '{one_line(name, 40)}', {error} Change it") from None
        if (first := lines.setdefault(comparable_name(name), row.line)) != row.line:
            raise _Unclear(f"'{name}' is in lines {first} and {row.line}. Remove one, or add an initial to one")
    if not named:
        raise _Unclear("it has no names. Write one name a line")
    return [name for _, name in named]
