"""What `glee-mcp arena` prints for a class: keys and standings."""

import csv
import json
import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from glee_mcp.cli.running import export_stream, say
from glee_mcp.errors import UsageError
from glee_mcp.text import csv_cell

if TYPE_CHECKING:
    from glee_mcp.arena.agents import NewKey
    from glee_mcp.arena.standings import Standing

DEFAULT_URL = "http://127.0.0.1:8000"


def print_keys(keys: Sequence["NewKey"], url: str | None, as_csv: bool, file: Path | None) -> None:
    """Print each key, with a person's link beside it in CSV or else on the next line. A `file` gets the CSV instead."""
    from glee_mcp.arena.agents import person_link

    rows = [[name, key, *([person_link(url or DEFAULT_URL, key)] if person else [])] for name, key, person in keys]
    header = ["name", "key", "link"][: max(map(len, rows))]
    if file:
        _save_keys(file, header, rows)
    else:
        _print_keys(header if as_csv else None, rows)
    if not url and any(key.person for key in keys):
        say(f"Links to {DEFAULT_URL} open only on this machine. For others, put its address in their place (--url).")


def _save_keys(file: Path, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Write a new file that only its owner can read. An old one may hold the only copy of other keys."""
    try:
        with open(file, "x", encoding="utf-8", newline="", opener=partial(os.open, mode=0o600)) as out:
            _write_csv(out, header, rows)
    except OSError as error:
        raise UsageError(
            f"Cannot make the new file {file} ({error.strerror}), so nothing was changed. Give --out another name."
        ) from None


def _print_keys(header: Sequence[str] | None, rows: Sequence[Sequence[str]]) -> None:
    try:
        with export_stream() as out:
            if header:
                _write_csv(out, header, rows)
            else:
                out.writelines(f"{cell}\n" for row in rows for cell in row[1:])
    except (BrokenPipeError, UsageError):
        raise UsageError(
            "The keys could not be printed, so nothing was changed. Run it again, and send them to a file with room."
        ) from None


def print_standings(rows: Sequence["Standing"], format: str) -> None:
    from glee_mcp.arena.standings import Standing

    with export_stream() as out:
        if format == "csv":
            _write_csv(out, Standing._fields, rows)
        elif format == "json":
            print(json.dumps([row._asdict() for row in rows], indent=2, ensure_ascii=False), file=out)
        else:
            _write_table(out, rows)


def _write_csv(out: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    csv.writer(out).writerows([header, *(map(csv_cell, row) for row in rows)])


def _write_table(out: TextIO, rows: Sequence["Standing"]) -> None:
    from rich.cells import cell_len, set_cell_size

    width = max(cell_len(name) for name in ("Name", *(row.name for row in rows)))
    print(f"Rank  {'Name':{width}}   Mark  95% interval  Games", file=out)
    for row in rows:
        mark, interval = ("-", "") if row.mark is None else (row.mark, f"{row.mark_low} to {row.mark_high}")
        counts = {"forfeited": row.forfeits, "left open": row.left_open, "void": row.void, "unfinished": row.unfinished}
        notes = [f"{count} {what}" for what, count in counts.items() if count]
        notes += ["one seat only"] * (bool(row.player_1_games) != bool(row.player_2_games))
        notes += ["deactivated"] * (not row.active)
        line = f"{row.rank or '':>4}  {set_cell_size(row.name, width)}  {mark:>5}  {interval:>13} {row.games:>5}"
        print(f"{line}  {', '.join(notes)}".rstrip(), file=out)
