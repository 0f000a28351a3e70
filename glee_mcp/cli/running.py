"""How both commands start, write and end. An error that a person can act on is one line and an exit status."""

import errno
import io
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partialmethod
from typing import Annotated, TextIO

import typer

from glee_mcp.cli.command import Command
from glee_mcp.errors import GleeError, UsageError
from glee_mcp.text import one_line, redact


class _App(typer.Typer):
    command = partialmethod(typer.Typer.command, cls=Command)


def new_app(help: str) -> typer.Typer:
    return _App(help=help, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"glee-mcp {version('glee-mcp')}")
        raise typer.Exit


Version = Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")]


def run_app(app: typer.Typer, name: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a cp1252 console cannot print every name
    try:
        app(prog_name=name)
    except GleeError as error:
        say(f"{name}: {one_line(redact(str(error)), 1000)}")
        sys.exit(error.exit_status)
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            say(f"{name}: The output was cut short: {error.strerror}. Send it somewhere with room.")
            with suppress(OSError):
                sys.stdout.close()  # or Python would try again, and report it again, as it exits
            sys.exit(UsageError.exit_status)
        print(redact(traceback.format_exc()), end="", file=sys.stderr)
        sys.exit(1)


def say(line: str) -> None:
    """Tell the person something on stderr, since stdout is for data."""
    print(line, file=sys.stderr, flush=True)


@contextmanager
def export_stream() -> Iterator[TextIO]:
    """Stdout as UTF-8 with untranslated line ends, on every system."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except BrokenPipeError:
        raise  # typer ends quietly, as `| head` expects
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again, and report it again, as it exits
        raise UsageError(f"The export was cut short: {error.strerror}. Send it somewhere with room.") from None
