"""`glee-agent eval`."""

import json
import signal
import sys
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, NoReturn

import typer

from glee_mcp.errors import GleeError
from glee_mcp.processes import on_stop_signals
from graph_agent.cli import options
from graph_agent.cli.stdout import reserved_stdout
from graph_agent.studies.options import OPTIONS

GATE_FAILED = 3
"""The exit status of `--fail-if`."""


def evaluate(
    policies: Annotated[
        list[str],
        typer.Argument(
            metavar="POLICY...",
            help="advisor, random, file.py, file.py:function, module:function, llm:PROVIDER/MODEL, "
            "hybrid:PROVIDER/MODEL or a .toml file; or a run folder, as the baseline.",
        ),
    ],
    as_json: options.AsJson = False,
    replays: Annotated[bool, typer.Option("--replays", help="Print each policy's worst games, move by move.")] = False,
    **given: Any,
) -> None:
    """Give policies a house rating, and tell which is better on the same games.

    For example: glee-agent eval my_agent.py advisor --report report.html
    """
    from graph_agent.policies.loading import CommandLineName
    from graph_agent.report.phrases import first_few, gate_lines, no_move_warnings
    from graph_agent.studies.evaluating import MOST_ALIKE, evaluate

    with on_stop_signals(_interrupt), reserved_stdout() as stdout:
        given["opponent"] = None if given["opponent"] is None else CommandLineName(given["opponent"])
        summary = evaluate([CommandLineName(name) for name in policies], **given)
        if as_json:
            for warning in first_few(no_move_warnings(summary), MOST_ALIKE):
                print(warning, file=sys.stderr)
            print(json.dumps(summary, allow_nan=False), file=stdout)
        else:
            from graph_agent.report.terminal import show

            show(summary, stdout, replays=replays)
    out = given["out"]
    for path in filter(None, (given["csv"], given["report"], out)):
        print(f"Wrote {path}", file=sys.stderr)
    if gate := summary["gate"]:
        print(*gate_lines(gate), sep="\n", file=sys.stderr)
        if not gate["passed"]:
            raise typer.Exit(GATE_FAILED)
    if not any(policy["games"] for policy in summary["policies"]):
        why = f"{summary['stopped']}. Raise the limit" if summary["stopped"] else "all were void. The result says why"
        raise GleeError(f"No game was rated: {why}.")
    if out and (worst := min(summary["policies"][0]["worst_games"], key=lambda game: game["percentile"], default=None)):
        command = f'glee-agent replay "{out}" {worst["match_id"]}'
        print(f"To see one of the worst games: {command} (--policy POLICY plays it again)", file=sys.stderr)


def _with_options(own: Signature) -> Signature:
    """With a flag for each keyword of `graph_agent.evaluate` in the place of `**given`, which is what typer reads."""
    flags = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[option.typed_as | None, options.option(name, grouped=True)],
        )
        for name, option in OPTIONS.items()
        if option.typed_as
    ]
    return own.replace(parameters=[*list(own.parameters.values())[:-1], *flags])


evaluate.__signature__ = _with_options(signature(evaluate))  # type: ignore[attr-defined]


def _interrupt(signal_number: int) -> NoReturn:
    """Stop as at Ctrl+C: the finished games are stored, and the workers end."""
    if signal_number != signal.SIGINT:  # a supervisor or a closing shell can deliver its one signal twice
        signal.signal(signal_number, signal.SIG_IGN)
    raise KeyboardInterrupt
