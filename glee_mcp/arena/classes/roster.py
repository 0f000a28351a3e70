"""Reads the names in a class list, as a course platform exports it or a teacher types it."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from glee_mcp.arena.agents import comparable_name
from glee_mcp.errors import UsageError
from glee_mcp.settings import parse_name
from glee_mcp.text import letters, one_line, read_text

MOST_TITLE_ROWS = 6

_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_DOUBTFUL = re.compile(
    r"""(?!
        [áâäçéëíîóôöúüß€\xa0\u2019] | \B\u2013  # the same in the Central European and Turkish code pages
        # There these would be ń, ă, č, ĺ, ć, ř and ň, in places where those do not stand:
        | ñ[aeiouáéíóú] | ão | è[^\Waeiou]r?e | (?<=[^\Waeiou]) ([åæø][^\Waeiouyáéíý] | ò\b)
    ) [^\0-\x7f]""",
    re.IGNORECASE | re.VERBOSE,
)
"""A character of Windows-1252 that may have been saved as another: Kamiński reads as Kamiñski."""
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\ufeff]")
_HEADINGS = {
    "first": r"(student|legal)?(first|given|fore)(names?)?|vorname|prenom|voornaam|fornamn|fornavn|imie",
    "last": r"(student|legal)?(last|family|sur)(names?)?|(nach|familien)name|nomdefamille|apellidos?|cognome|sobrenome"
    r"|achternaam|efternamn|etternavn|nazwisko",
    "name": r"(students?|participant|player|agent|team|display)?(full)?names?|nom(complet)?|nombre(completo)?|nome|naam"
    r"|namn|navn|(last|sur)(name)?first(name)?",
    "person": r"(student|pupil|participant|player|agent|team|member|etudiant|eleve|estudiante|alumno)s?|teilnehmer",
}
"""What a column of each kind is called, in plain lower-case letters. A `person` column is used if there is no other."""
_PARTS = (("first", "last"), ("first", "name"), ("name", "last"), ("name",), ("person",), ("first",), ("last",))
"""The kinds of column that make a name, best first. Beside a first name, "Name" is the family name, as in French."""
_NO_STUDENT = re.compile(
    r"pointspossible|manualposting|muted|studenttest|teststudent"  # Canvas
    r"|dat[aeo]|datum|fecha|points|punkt[ey]|p[ou]ntos|punti|punten|poang|poeng"  # Google Classroom
    r"|(class|overall|group)?average|((grand)?totals?|count)\d*|\d+students"
)
"""What stands in place of a name in the rows that an export or a teacher adds."""
_OPTIONS = (
    "Give --name-column for each part of the name, by heading or number, as in --name-column 2 --name-column 1. "
    "If the list begins with a student, give --no-heading"
)


class Roster(NamedTuple):
    names: list[str]
    left_out: list[str]
    """The rows that hold no student, apart from a table's heading."""


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return " ".join(self.cells[column].split()) if column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [column for column in range(len(self.cells)) if self.cell(column)]

    def __str__(self) -> str:
        return f"line {self.line}, '{one_line(', '.join(map(self.cell, self.filled)), 60)}'"


class _Unclear(Exception):
    """The cause and the fix, in words that follow the file's name."""


def read_roster(path: Path, name_columns: Sequence[str] = (), *, has_heading: bool = True) -> Roster:
    """The names in the file's order, or a `UsageError` if it could mean other names, or has one twice.

    `name_columns` are the headings, or the numbers from 1, of the columns whose cells make a name.
    """
    if path.suffix.lower() in _WORKBOOKS:
        raise UsageError(f"{path} is a workbook. Save its class list as CSV UTF-8, and give that file.")
    text = _INVISIBLE.sub("", unicodedata.normalize("NFC", read_text(path, _DOUBTFUL)))
    lines = [row for at, line in enumerate(text.split("\n"), 1) if (row := _Row(at, [line.strip()])).filled]
    try:
        if path.suffix.lower() == ".txt" and not (name_columns or _is_table(lines)):
            skipped = lines[:1] if has_heading and lines and _kinds(lines[0]) else []
            return Roster(_checked(lines[len(skipped) :], [0], 1), list(map(str, skipped)))
        return _read_table(_rows(text), name_columns, has_heading)
    except _Unclear as unclear:
        raise UsageError(f"{path}: {unclear}. Nothing was changed.") from None


def _is_table(lines: list[_Row]) -> bool:
    """Whether a text file is a spreadsheet's: it has tabs, or begins with several headings."""
    first = re.split("[;,]", lines[0].cells[0]) if lines else []
    return any("\t" in row.cells[0] for row in lines) or (len(first) > 1 and bool(_kinds(_Row(1, first))))


def _rows(text: str) -> list[_Row]:
    """The rows that are not blank, split at the delimiter of a `sep=` line, or at the one that splits most rows."""
    delimiters = "\t;,"
    if stated := re.match(r'"?sep=(.)"?[\t;, ]*\n', text, re.I):
        delimiters, text = stated[1], "\n" + text[stated.end() :]
    tables = []
    for delimiter in delimiters:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            tables.append([row for cells in reader if (row := _Row(reader.line_num, cells)).filled])
        except csv.Error as error:
            raise _Unclear(f"line {reader.line_num} is not CSV ({error}). Save the list as CSV again") from None
    return max(tables, key=lambda rows: sum(len(row.cells) > 1 for row in rows))


def _read_table(rows: list[_Row], name_columns: Sequence[str], has_heading: bool) -> Roster:
    if not rows:
        raise _Unclear("it has no names")
    titles, heading = [], None
    if has_heading:
        heading = _heading(rows, name_columns)
        titles, rows = rows[: rows.index(heading)], rows[rows.index(heading) + 1 :]
        rows = [row for row in rows if row.cells != heading.cells]
    if name_columns:
        columns = [_column(given, heading) for given in name_columns]
    elif heading:
        columns = _known_columns(heading, rows)
    elif len(columns := sorted({column for row in rows for column in row.filled})) > 1:
        raise _Unclear(f"it has several columns, as in {rows[0]}. Give --name-column NUMBER for each part of the name")
    width = len(heading.cells) if heading else max(len(row.cells) for row in rows)
    names = _checked([row for row in rows if _is_student(row, columns)], columns, width)
    return Roster(names, list(map(str, titles + [row for row in rows if not _is_student(row, columns)])))


def _plain(cell: str) -> str:
    return letters(unicodedata.normalize("NFKD", cell))


def _kinds(row: _Row) -> dict[str, list[int]]:
    """By kind, the columns that this row would head."""
    columns: dict[str, list[int]] = {}
    for column in row.filled:
        plain = _plain(row.cell(column))
        if kind := next((kind for kind, words in _HEADINGS.items() if re.fullmatch(words, plain)), None):
            columns.setdefault(kind, []).append(column)
    return columns


def _heading(rows: list[_Row], name_columns: Sequence[str]) -> _Row:
    top = rows[: MOST_TITLE_ROWS + 1]
    if words := {_plain(given) for given in name_columns if not given.isdecimal()}:
        return next((row for row in top if words <= set(map(_plain, row.cells))), rows[0])
    found = [row for row in rows if set(_kinds(row)) - {"person"}]
    if name_columns:
        return found[0] if found and found[0] in top else rows[0]
    if not found:  # Below a row of several cells, "Student" is a value in a column of roles.
        found = [row for row in rows if _kinds(row)]
        top = top[: next((at + 1 for at, row in enumerate(top) if len(row.filled) > 1), None)]
    if not found or found[0] not in top:
        raise _Unclear(f"{rows[0]}, is no known heading, such as 'Name'. {_OPTIONS}")
    if other := next((row for row in found if row.cells != found[0].cells), None):
        raise _Unclear(f"{found[0]}, and {other}, both look like a heading. Keep one table in the file. {_OPTIONS}")
    return found[0]


def _column(given: str, heading: _Row | None) -> int:
    if given.isdecimal() and int(given) > 0:
        return int(given) - 1
    found = [at for at, cell in enumerate(heading.cells) if _plain(cell) == _plain(given)] if heading else []
    if len(found) != 1:
        where = f"in {heading}" if heading else "with --no-heading"
        raise _Unclear(f"'{one_line(given, 40)}' is not the heading of one column {where}. Give its number, from 1")
    return found[0]


def _known_columns(heading: _Row, rows: list[_Row]) -> list[int]:
    kinds = _kinds(heading)
    used = next(parts for parts in _PARTS if set(parts) <= set(kinds))
    columns = [column for kind in used for column in kinds[kind]]
    # "Ann Lee" beside "Ann" may be a whole name, or a family name that repeats the first.
    repeats = (
        len(used) > 1
        and "name" in used
        and any(set(row.cell(columns[0]).split()) & set(row.cell(columns[1]).split()) for row in rows)
    )
    if len(columns) > len(used) or repeats:
        raise _Unclear(f"several columns of {heading}, could hold the names. {_OPTIONS}")
    return columns


def _name(row: _Row, columns: list[int]) -> str:
    return " ".join(filter(None, map(row.cell, columns)))


def _is_student(row: _Row, columns: list[int]) -> bool:
    return not _NO_STUDENT.fullmatch(_plain(_name(row, columns) or row.cell(row.filled[0])))


def _checked(rows: list[_Row], columns: list[int], width: int) -> list[str]:
    """Each row's name, or every fault at once."""
    names, lines, faults = [_name(row, columns) for row in rows], dict[str, int](), []
    for row, name in zip(rows, names, strict=True):
        first = lines.setdefault(comparable_name(name), row.line)
        try:
            if row.filled[-1] >= width:
                raise ValueError("has more cells than the heading. Put a name with a comma in quotes.")
            if not letters(name):
                raise ValueError("has no name. Fill it in, or remove the line.")
            if any("\n" in cell.strip() for column, cell in enumerate(row.cells) if column in columns):
                raise ValueError("ends a name of several lines. Close its quote, or join them.")
            if first != row.line:
                raise ValueError(f"has the name of line {first}. Remove one, or add an initial to one.")
            parse_name(name)
        except ValueError as fault:
            faults.append(f"{row}, {fault}")
    if faults or not names:
        raise _Unclear("\n".join(faults).removesuffix(".") or "it has no names")
    return names
