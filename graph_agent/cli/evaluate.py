"""`glee-agent eval`."""

import json
import signal
import sys
from typing import Annotated, NoReturn

import typer

from glee_mcp.errors import GleeError
from glee_mcp.processes import on_stop_signals
from graph_agent.cli import options
from graph_agent.cli.stdout import reserved_stdout

GATE_FAILED = 3
"""The exit status of `--fail-if`."""


def evaluate(
    policies: Annotated[
        list[str],
        typer.Argument(
            metavar="POLICY...",
            help="advisor, random, file.py, file.py:function, module:function, llm:PROVIDER/MODEL, "
            "hybrid:PROVIDER/MODEL or a .toml file.",
        ),
    ],
    games: Annotated[int | None, typer.Option(help="Games for each family. Default: 1000; with a model, 50.")] = None,
    families: options.Families = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Fix a game setting; repeatable. KEY=A,B plays each deal under both."
        ),
    ] = None,
    role: Annotated[str | None, typer.Option(help="The policies' seat, such as seller. Default: both.")] = None,
    opponent: Annotated[
        str | None, typer.Option(help="One of the field's types, or a policy. Default: drawn from the field.")
    ] = None,
    by: options.By = None,
    adjust: Annotated[
        bool | None,
        typer.Option(help="Also rate with the luck of the deal taken out. Default: on with a model."),
    ] = None,
    field: Annotated[str, typer.Option(help="house, or holdout: opponents that nothing is tuned on.")] = "house",
    round_robin: Annotated[
        bool, typer.Option("--round-robin", help="Play the policies against each other, --games for each pair.")
    ] = False,
    seed: Annotated[int | None, typer.Option(help="Which games are dealt. Default: GLEE_SEED, or 0.")] = None,
    jobs: Annotated[int, typer.Option(help="Processes; -1 for one on each core. The numbers stay the same.")] = 1,
    concurrency: Annotated[
        int | None,
        typer.Option(help="Games at once in each job. Default: 1 for a plain function, 32 if async, 8 with a model."),
    ] = None,
    as_json: options.AsJson = False,
    csv: Annotated[str | None, typer.Option(metavar="FILE", help="Write a row for each game.")] = None,
    report: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write an HTML page with charts and replays.")
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="Keep every match, move and model call in this new folder.")
    ] = None,
    replays: Annotated[bool, typer.Option("--replays", help="Print each policy's worst games, move by move.")] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Take an interrupted run's games, if your code and its data are unchanged.")
    ] = False,
    unassisted: Annotated[
        bool, typer.Option("--unassisted", help="With a model: allow losses, script no deadlock, and give no advice.")
    ] = False,
    skip_broken: Annotated[
        bool, typer.Option("--skip-broken", help="List a policy that does not load or start, and go on without it.")
    ] = False,
    fail_if: Annotated[
        list[str] | None,
        typer.Option(
            metavar="worse,forfeit",
            help="Exit with status 3 if the first policy is clearly worse than another, or forfeits a game.",
        ),
    ] = None,
    base_url: options.BaseUrl = None,
    temperature: options.Temperature = None,
    system_prompt: options.SystemPrompt = None,
    max_cost: options.MaxCost = None,
    token_budget: options.TokenBudget = None,
) -> None:
    """Give policies a house rating, and tell which is better on the same games."""
    from graph_agent.policies.loading import CommandLineName
    from graph_agent.report.phrases import first_few, gate_lines, no_move_warnings
    from graph_agent.studies.evaluating import MOST_ALIKE, evaluate

    with on_stop_signals(_interrupt), reserved_stdout() as stdout:
        summary = evaluate(
            [CommandLineName(name) for name in policies],
            games=games,
            families=families,
            field=field,
            round_robin=round_robin,
            seed=seed,
            jobs=jobs,
            concurrency=concurrency,
            csv=csv,
            report=report,
            base_url=base_url,
            temperature=temperature,
            system_prompt=system_prompt,
            max_cost=max_cost,
            token_budget=token_budget,
            resume=resume,
            out=out,
            settings=settings,
            role=role,
            unassisted=unassisted,
            by=by,
            skip_broken=skip_broken,
            fail_if=fail_if,
            adjust=adjust,
            opponent=None if opponent is None else CommandLineName(opponent),
        )
        if as_json:
            for warning in first_few(no_move_warnings(summary), MOST_ALIKE):
                print(warning, file=sys.stderr)
            print(json.dumps(summary, allow_nan=False), file=stdout)
        else:
            from graph_agent.report.terminal import show

            show(summary, stdout, replays=replays)
    for path in filter(None, (csv, report, out)):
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


def _interrupt(signal_number: int) -> NoReturn:
    """Stop as at Ctrl+C: the finished games are stored, and the workers end."""
    if signal_number != signal.SIGINT:  # a supervisor or a closing shell can deliver its one signal twice
        signal.signal(signal_number, signal.SIG_IGN)
    raise KeyboardInterrupt
