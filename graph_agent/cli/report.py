"""`glee-agent report`."""

import json
import sys
from typing import Annotated

import typer

from graph_agent.cli import options


def report(
    folders: Annotated[list[str], typer.Argument(metavar="DIR...", help="Folders that eval --out or import wrote.")],
    by: options.By = None,
    families: Annotated[
        list[str] | None, typer.Option("--family", help="Count only this family; repeatable. Default: all.")
    ] = None,
    as_json: options.AsJson = False,
    report: options.Report = None,
) -> None:
    """Show the results of kept runs, and compare them game by game where their deals are the same."""
    from graph_agent.report.terminal import show
    from graph_agent.studies import reporting

    summary = reporting.report(folders, by, report, families)
    if as_json:
        if summary["stopped"]:
            print(f"Warning: {summary['stopped']}.", file=sys.stderr)
        print(json.dumps(summary, allow_nan=False), flush=True)
    else:
        show(summary, sys.stdout)
    if report:
        print(f"Wrote {report}", file=sys.stderr)
