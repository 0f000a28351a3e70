"""`glee-mcp arena`: serve an arena, manage its agents, mark them, and export its games."""

import gc
import math
import re
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from glee_mcp.cli.arena_output import DEFAULT_URL, OFF, print_keys, print_standings, tell_of_arena, tell_teacher_link
from glee_mcp.cli.running import export_stream, new_app, say
from glee_mcp.errors import UsageError
from glee_mcp.settings import Sources, parse_name, parse_rate_limit, parse_setting, parse_url
from glee_mcp.text import one_line

if TYPE_CHECKING:
    from glee_mcp.arena.agents import KeyDelivery
    from glee_mcp.arena.store import ArenaStore

T = TypeVar("T")

_SECONDS = r"(\d{1,9}(?:\.\d*)?|\.\d+)\s*s?"

app = new_app("Serve an arena of your own, manage its agents, mark them, and export its games.")


def _option(metavar: str, help: str, hidden: bool = False) -> object:
    return typer.Option(metavar=metavar, help=help, hidden=hidden, show_default=False)


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    rate_limit: Annotated[str | None, _option("N/SECONDS", "Requests for each key, or off. [default: 60/60]")] = None,
    turn_seconds: Annotated[str | None, _option("SECONDS", "The turn clock, or off. [default: 120]")] = None,
    house_after: Annotated[
        str | None, _option("SECONDS", "The wait for another agent before the house plays, or off. [default: 3]")
    ] = None,
    seed: Annotated[int | None, _option("N", "Draw the same games in every run.")] = None,
    opens: Annotated[str | None, _option("TIME", "Start no rated game before this ISO time.")] = None,
    closes: Annotated[str | None, _option("TIME", "Start no rated game after this ISO time.")] = None,
    family: Annotated[
        list[str] | None,
        _option("NAME", "Serve only this family; repeatable. Default: all, or with --set the usual three."),
    ] = None,
    set: Annotated[list[str] | None, _option("KEY=VALUE", "Fix a setting of every game; repeatable.")] = None,
    label: Annotated[
        str | None, _option("NAME", "Make the rated games one exercise, to mark and discuss. It keeps its settings.")
    ] = None,
    house_thinks: Annotated[str, _option("LOW-HIGH", "The seconds that the house takes a move.", hidden=True)] = "0",
) -> None:
    """Serve the platform's API, with the live limits, until Ctrl+C."""
    from glee_mcp.advisor import strategy
    from glee_mcp.arena.options import ArenaOptions
    from glee_mcp.games import GameSettings, chosen_families

    home, live = Sources().home, ArenaOptions()
    families = chosen_families(family) if family or set else []
    options = ArenaOptions(
        rate_limit=_parse_flag("--rate-limit", rate_limit, parse_rate_limit, live.rate_limit),
        turn_seconds=_parse_flag("--turn-seconds", turn_seconds, _parse_turn_seconds, live.turn_seconds),
        house_after=_parse_flag("--house-after", house_after, _parse_seconds, live.house_after),
        house_thinks=_parse_flag("--house-thinks", house_thinks, _parse_range, live.house_thinks),
        opens_at=_parse_flag("--opens", opens, _parse_time, None),
        closes_at=_parse_flag("--closes", closes, _parse_time, None),
        seed=seed,
        hard=strategy,
        families=tuple(families),
        label=_parse_flag("--label", label, parse_name, None),
        settings=GameSettings.checked(set, families),
    )
    if options.opens_at is not None and options.closes_at is not None and options.closes_at <= options.opens_at:
        raise UsageError("--closes must be later than --opens.")

    from glee_mcp.arena.agents import teacher_key
    from glee_mcp.arena.classes.exercises import open_exercise
    from glee_mcp.arena.platform import Arena
    from glee_mcp.arena.served import ArenaServer, allow_many_connections, only_server_of
    from glee_mcp.listening import listen, url_of

    allow_many_connections()
    # uvicorn stops on either signal, and then raises it again.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), listen(host, port) as listener, only_server_of(home), _opened_store() as store:
        earlier = store.exercises.labels()
        options = open_exercise(store, options) if options.label else options
        server = ArenaServer(Arena(store, options))
        say(f"The arena is listening on {url_of(listener)}")
        tell_of_arena(options, home, earlier, any(agent.person for agent in store.agents.served()))
        if options.label:
            tell_teacher_link(url_of(listener), teacher_key(store))
        gc.freeze()  # or each full collection would walk every module, while no request is served
        server.run([listener])
        store.require_file()


_Names = Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", show_default=False)]
_Roster = Annotated[Path | None, _option("FILE", "Take the names from a class list, and print CSV.")]
_NameColumns = Annotated[
    list[str] | None, _option("COLUMN", "The heading or number of the list's names; repeat it for a name in parts.")
]
_NoHeading = Annotated[bool, typer.Option("--no-heading", help="The list's first row is a student.")]
_Url = Annotated[str | None, _option("ADDRESS", "The arena's address in people's links. It is kept for later ones.")]
_Out = Annotated[Path | None, _option("FILE", "Save the keys in this new CSV file. It never overwrites one.")]


@app.command()
def add_agent(
    names: _Names = None,
    roster: _Roster = None,
    name_column: _NameColumns = None,
    no_heading: _NoHeading = False,
    people: Annotated[bool, typer.Option("--people", help="People play in a browser: give each a link too.")] = False,
    url: _Url = None,
    out: _Out = None,
) -> None:
    """Add agents, all or none, and print their keys, one a line. A key is shown only this once, and works at once."""
    from glee_mcp.arena.agents import add_agents

    names = _names(names, roster, name_column, no_heading)
    with _opened_store() as store, _key_printer(store, url, roster, out) as deliver:
        add_agents(store, names, people, deliver)
    if roster or out or people:
        span = f", from '{names[0]}' to '{names[-1]}'" * (len(names) > 1)
        say(f"Added {len(names)}{span}. The keys are {f'only in {out}' if out else 'shown only this once'}.")


@app.command()
def reset_key(
    names: _Names = None,
    roster: _Roster = None,
    name_column: _NameColumns = None,
    no_heading: _NoHeading = False,
    people: Annotated[bool, typer.Option("--people", help="Make agents people, who get a link too.")] = False,
    url: _Url = None,
    out: _Out = None,
    teacher: Annotated[bool, typer.Option("--teacher", help="Replace the teacher's link instead.")] = False,
) -> None:
    """Replace a key, and a person's link, at once. The games and marks are kept, and whoever was shut out is back."""
    from glee_mcp.arena.agents import reset_keys, teacher_key

    if teacher:
        if names or roster or people or out:
            raise UsageError("--teacher replaces only the teacher's link. Give it alone, or with --url.")
        with _opened_store() as store:
            address = _parse_flag("--url", url, parse_url, store.people.note("url") or DEFAULT_URL)
            tell_teacher_link(address, teacher_key(store, renew=True))
        return
    names = _names(names, roster, name_column, no_heading)
    with _opened_store() as store, _key_printer(store, url, roster, out) as deliver:
        before = reset_keys(store, names, deliver, people)
    say(f"Replaced {len(before)}. The old keys and links no longer work.")
    if back := [agent.name for agent in before if not agent.active]:
        say(f"No longer deactivated: {one_line(', '.join(back))}")


@app.command()
def standings(
    label: Annotated[str | None, _option("NAME", "Count only this exercise. Default: every rated game.")] = None,
    format: Annotated[Literal["table", "csv", "json"], typer.Option(case_sensitive=False)] = "table",
) -> None:
    """Give everyone on the served arena a mark from 0 to 100, with its 95% interval."""
    from glee_mcp.arena.classes.standings import standings

    with _opened_store() as store:
        label, labels = _stored_label(store, label), store.exercises.labels()
        rows = standings(store, label)
    print_standings(rows, format)
    if labels and not label:
        say(f"These marks pool every rated game. For one exercise, add --label: {one_line(', '.join(labels))}")
    if not rows:
        say("The served arena in this GLEE_HOME has no agent yet.")
    if playing := sum(row.unfinished > 0 for row in rows):
        say(f"Still in a game: {playing} of {len(rows)}. A game is in no mark until it ends.")


@app.command()
def deactivate_agent(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Refuse these agents' keys from now on, and take them off the leaderboard. Their games are kept."""
    from glee_mcp.arena.agents import deactivate_agents

    with _opened_store() as store:
        deactivate_agents(store, names)


@app.command()
def export(
    format: Annotated[
        Literal["jsonl", "csv"], typer.Option(case_sensitive=False, help="jsonl has every move; csv has a row a game.")
    ] = "jsonl",
    label: Annotated[str | None, _option("NAME", "Write only this exercise's games.")] = None,
) -> None:
    """Write every finished game to stdout as UTF-8, oldest first."""
    from glee_mcp.arena.archive import write_jsonl, write_table

    with _opened_store() as store, export_stream() as out:
        label = _stored_label(store, label)
        (write_table if format == "csv" else write_jsonl)(store, out, label)
        if not any(store.finished.oldest_first(label)):
            say(f"{'That exercise' if label else 'The arena in this GLEE_HOME'} has no finished game yet.")


def _opened_store() -> "ArenaStore":
    from glee_mcp.arena.store import ArenaStore

    return ArenaStore(Sources().home)


def _stored_label(store: "ArenaStore", given: str | None) -> str | None:
    from glee_mcp.arena.classes.exercises import known_label

    return None if given is None else known_label(store, parse_setting("--label", parse_name, given))


def _names(given: list[str] | None, roster: Path | None, columns: list[str] | None, no_heading: bool) -> list[str]:
    from glee_mcp.arena.classes.roster import read_roster

    if given and not (roster or columns or no_heading):
        return given
    if given or not roster:
        raise UsageError("Give either names or --roster FILE. --name-column and --no-heading go with --roster.")
    names, left_out = read_roster(roster, columns or (), has_heading=not no_heading)
    for row in left_out:
        say(f"Left out, as no student: {row}")
    return names


@contextmanager
def _key_printer(
    store: "ArenaStore", url: str | None, roster: Path | None, out: Path | None
) -> Iterator["KeyDelivery"]:
    """Once the keys are stored, `url` is kept as the address of later links."""
    given = _parse_flag("--url", url, parse_url, None)
    yield partial(print_keys, url=given, kept_url=store.people.note("url"), as_csv=roster is not None, file=out)
    if given:
        store.people.save_note("url", given)


def _parse_flag(name: str, text: str | None, parse: Callable[[str], T], default: T) -> T:
    return default if text is None else parse_setting(name, parse, text)


def _parse_seconds(text: str) -> float | None:
    if text.lower() == OFF:
        return None
    if not (match := re.fullmatch(_SECONDS, text)):
        raise ValueError("must be a number of seconds, like 30, or off.")
    return float(match[1])


def _parse_turn_seconds(text: str) -> float | None:
    if (seconds := _parse_seconds(text)) == 0:
        raise ValueError("must be above 0. For no clock, set it to off.")
    return seconds


def _parse_range(text: str) -> tuple[float, float]:
    match = re.fullmatch(f"{_SECONDS}(?:-{_SECONDS})?", text)
    if not match or float(match[1]) > float(match[2] or math.inf):
        raise ValueError("must be the least and the most seconds, like 0.5-4.")
    return float(match[1]), float(match[2] or match[1])


def _parse_time(text: str) -> float:
    try:
        return float(math.floor(datetime.fromisoformat(text).astimezone().timestamp()))
    except (ValueError, OverflowError, OSError):
        raise ValueError("must be an ISO time, like 2027-03-01T09:00 (local) or 2027-03-01T09:00Z.") from None
