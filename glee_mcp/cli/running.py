"""How both commands start and end: one line for an error that a person can act on, and its exit status."""

import io
import sys

import typer

from glee_mcp.errors import GleeError
from glee_mcp.text import one_line, redact


def new_app(help: str) -> typer.Typer:
    return typer.Typer(help=help, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def run_app(app: typer.Typer, name: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a cp1252 console cannot print every name
    try:
        app(prog_name=name)
    except GleeError as error:
        print(f"{name}: {one_line(redact(str(error)), 1000)}", file=sys.stderr)
        sys.exit(error.exit_status)
