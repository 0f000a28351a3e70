"""What `glee-mcp arena` prints for a host or a class: what is served, keys and standings."""

import json
import os
import time
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from glee_mcp.cli.running import export_stream, say
from glee_mcp.errors import UsageError
from glee_mcp.links import SEAT_PAGE, TEACHER_PAGE, link_to
from glee_mcp.text import write_csv

if TYPE_CHECKING:
    from glee_mcp.arena.agents import NewKey
    from glee_mcp.arena.classes.standings import StandingsRow
    from glee_mcp.arena.options import ArenaOptions

DEFAULT_URL = "http://127.0.0.1:8000"
OFF = "off"


def tell_of_arena(options: "ArenaOptions", home: Path, earlier_labels: Sequence[str], has_people: bool) -> None:
    """Say what is served: its limits, its season and its games."""
    clocks = _clocks(options.turn_seconds, options.house_after)
    say(f"Rate limit {options.rate_limit or OFF}, {clocks}, home {home}")
    if has_people:
        say(f"For people: {_clocks(options.person_turn_seconds, options.person_house_after)}")
    if options.opens_at is not None:
        say(f"Rated games start from {_local_time(options.opens_at)}")
    if options.closes_at is not None:
        has_passed = options.closes_at <= time.time()
        say(f"No rated game starts after {_local_time(options.closes_at)}" + ", which has passed!" * has_passed)
    if options.families:
        is_new = options.label not in earlier_labels
        what = f"The {'new ' * is_new}exercise '{options.label}'" if options.label else "It"
        say(f"{what} serves {', '.join(options.families)}" + f", with {options.settings}" * bool(options.settings))
    if earlier_labels and not options.label:
        say(f"Warning: these games count in no exercise. To go on with '{earlier_labels[0]}', give it as --label.")
    for family in options.families:
        if options.label and (drawn := options.settings.drawn_keys(family)):
            say(f"Still drawn for each {family} game: {', '.join(drawn)}. Use --set to make them alike for all.")
    if not has_people:
        say("Make a key with: glee-mcp arena add-agent NAME")


def tell_teacher_link(url: str, key: str) -> None:
    # An arena that listens on every address is opened on this machine's own.
    url = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    say(f"The teacher's page, whose link is a secret: {link_to(url, TEACHER_PAGE, key)}")


def _clocks(*seconds: float | None) -> str:
    turn, wait = (OFF if each is None else f"{each:g} s" for each in seconds)
    return f"turn clock {turn}, house after {wait}"


def _local_time(at: float) -> str:
    return datetime.fromtimestamp(at).astimezone().isoformat(" ", "minutes")


def print_keys(
    keys: Sequence["NewKey"], url: str | None, kept_url: str | None, as_csv: bool, file: Path | None
) -> None:
    """Print each key, with a person's link beside it in CSV or else on the next line. A `file` gets the CSV instead."""
    if url and not any(key.person for key in keys):
        raise UsageError("--url is the address in people's links. Add --people, or leave it out.")
    url = url or kept_url
    link = partial(link_to, url or DEFAULT_URL, SEAT_PAGE)
    rows = [[name, key, link(key)] if person else [name, key] for name, key, person in keys]
    header = ["name", "key", "link"][: max(map(len, rows))]
    if file:
        _save_keys(file, header, rows)
    else:
        _print_keys(header if as_csv else None, rows)
    if not url and any(key.person for key in keys):
        say(f"Links to {DEFAULT_URL} open only on this machine. For others, put its address in their place (--url).")


def _save_keys(file: Path, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Write a new file that only its owner can read. An old one may hold the only copy of other keys."""
    # Excel garbles accents in a file without a byte order mark, and people's links are sent from a spreadsheet.
    has_accents = "link" in header and not all(row[0].isascii() for row in rows)
    encoding = "utf-8-sig" if has_accents else "utf-8"
    try:
        with open(file, "x", encoding=encoding, newline="", opener=partial(os.open, mode=0o600)) as out:
            write_csv(out, header, rows)
    except OSError as error:
        raise UsageError(
            f"Cannot make the new file {file} ({error.strerror}), so nothing was changed. Give --out another name."
        ) from None


def _print_keys(header: Sequence[str] | None, rows: Sequence[Sequence[str]]) -> None:
    try:
        with export_stream() as out:
            if header:
                write_csv(out, header, rows)
            else:
                out.writelines(f"{cell}\n" for row in rows for cell in row[1:])
    except (BrokenPipeError, UsageError):
        raise UsageError(
            "The keys could not be printed, so nothing was changed. Run it again, and send them to a file with room."
        ) from None


def print_standings(rows: Sequence["StandingsRow"], format: str) -> None:
    from glee_mcp.arena.classes.standings import StandingsRow

    with export_stream() as out:
        if format == "csv":
            write_csv(out, StandingsRow._fields, rows)
        elif format == "json":
            print(json.dumps([row._asdict() for row in rows], indent=2, ensure_ascii=False), file=out)
        else:
            _write_table(out, rows)


def _write_table(out: TextIO, rows: Sequence["StandingsRow"]) -> None:
    from glee_mcp.terminal import Rows, console_for

    header = ["Rank", "Name", "Mark", "95% interval", "Games", ""]
    console_for(out).print(Rows(header, [_cells(row) for row in rows], words=(1, 5)))


def _cells(row: "StandingsRow") -> list[str]:
    mark, interval = ("-", "") if row.mark is None else (str(row.mark), f"{row.mark_low} to {row.mark_high}")
    counts = {"forfeited": row.forfeits, "left open": row.left_open, "void": row.void, "unfinished": row.unfinished}
    notes = [f"{count} {what}" for what, count in counts.items() if count]
    fewer, more = sorted((row.player_1_games, row.player_2_games))
    if fewer < more:
        notes.append(f"seats {row.player_1_games} and {row.player_2_games}" if fewer else "one seat only")
    notes += [f"{row.by_program} by a program"] * bool(row.by_program)
    notes += ["too few games for a rank"] * (row.mark is not None and row.rank is None)
    notes += ["deactivated"] * (not row.active)
    return [str(row.rank or "-"), row.name, mark, interval, str(row.games), ", ".join(notes)]
