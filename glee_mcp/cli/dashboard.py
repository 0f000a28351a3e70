"""`glee-mcp dashboard` and `glee-mcp export`: the journal, to look at and to take away."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from glee_mcp.cli.running import export_stream, say
from glee_mcp.errors import UsageError
from glee_mcp.links import open_in_browser
from glee_mcp.settings import Sources

PORT = 8765


def dashboard(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help=f"0 takes any free port. [default: {PORT}, or a free one]"),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Show the journal live in a browser, by a private link on this machine, until Ctrl+C."""
    with suppress(KeyboardInterrupt), dashboard_beside(Sources().home, port, opens=not no_browser):
        wait_for_stop()


def export(
    format: Annotated[
        Literal["jsonl", "csv"], typer.Option(case_sensitive=False, help="jsonl has everything; csv has a row a game.")
    ] = "jsonl",
    moves: Annotated[bool, typer.Option("--moves", help="With csv: a row a move, the opponent's too.")] = False,
) -> None:
    """Write every game in the journal to stdout as UTF-8, oldest first."""
    from glee_mcp.journal.export import write_jsonl, write_table
    from glee_mcp.journal.reader import JournalReader

    if moves and format != "csv":
        raise UsageError("--moves goes with --format csv. A line of jsonl has its game's moves already.")
    records = JournalReader(Sources().home).records()
    first = list(islice(records, 1))  # a journal that cannot be read fails here, before any header is written
    with export_stream() as out:
        if format == "csv":
            write_table(chain(first, records), out, moves=moves)
        else:
            write_jsonl(chain(first, records), out)
    if not first:
        say("The journal in this GLEE_HOME has no game yet.")


@contextmanager
def dashboard_beside(home: Path, port: int | None = None, *, opens: bool) -> Iterator[None]:
    """Serve the dashboard on a thread for as long as the block runs, and give its link, if it `opens` to a browser."""
    from glee_mcp.journal.dashboard import serving, stored_key
    from glee_mcp.journal.reader import JournalReader
    from glee_mcp.listening import listen_on_loopback

    reader = JournalReader(home)
    reader.check()
    with listen_on_loopback(port, usual=PORT) as listener, serving(reader, listener, stored_key(home)) as link:
        say(f"The dashboard, whose link is a secret: {link}")
        if opens:
            open_in_browser(link)
        yield


def wait_for_stop() -> None:
    """Return at Ctrl+C or SIGTERM."""
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        while True:
            time.sleep(3600)
