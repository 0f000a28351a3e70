"""How both commands start, write and end. An error that a person can act on is one line and an exit status."""

import errno
import io
import sys
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partialmethod
from typing import Annotated, Any, TextIO

import typer
from typer.core import TyperCommand, TyperOption

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.text import one_line, redact


class _Command(TyperCommand):
    """What every command of ours does otherwise than typer's."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse an option that is given twice, of which typer would drop the first in silence."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if not isinstance(option, TyperOption) or option.multiple or (option.is_flag and not option.secondary_opts):
                continue
            if times > 1:
                raise UsageError(
                    f"{option.opts[0]} is given {times} times, and has one value for the whole command. Give it once."
                )
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """In their groups, which typer shows only in its boxed help."""
        groups = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                title = (parameter.rich_help_panel or "Options") if isinstance(parameter, TyperOption) else "Arguments"
                groups[title].append(record)
        for title in sorted(groups, key=lambda title: title == "Options"):
            with formatter.section(title):
                formatter.write_dl(groups[title])


class _App(typer.Typer):
    command = partialmethod(typer.Typer.command, cls=_Command)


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
            say(f"{name}: {_cut_short(error)}")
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
        raise _cut_short(error) from None


def _cut_short(error: OSError) -> UsageError:
    if sys.stdout is not sys.stderr:  # as it is where a command keeps the real one for its result
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again, and report it again, as it exits
    return UsageError(f"The output was cut short: {error.strerror}. Send it somewhere with room.")
