"""`evaluate`: from a caller's arguments to a summary."""

import math
import os
from collections.abc import Iterable, Sequence
from functools import partial

from glee_mcp.arena.house import FIELDS
from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.settings import load_settings
from glee_mcp.text import one_line
from graph_agent.evaluation.checkpoint import Checkpoint
from graph_agent.evaluation.entrants import Entrant, PolicySpec, load_entrants
from graph_agent.evaluation.event_loop import wait_for
from graph_agent.evaluation.exports import checked_output, write_csv, writing
from graph_agent.evaluation.fingerprint import fingerprint
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.progress import Meter
from graph_agent.evaluation.run import Run
from graph_agent.evaluation.sources import Sources
from graph_agent.evaluation.summary import summarise
from graph_agent.evaluation.tally import Tally
from graph_agent.families import chosen_families
from graph_agent.policies import FunctionPolicy, ModelOptions
from graph_agent.usage import Spending

GAMES, MODEL_GAMES = 1000, 50
"""For each family. 1,000 give a rating to about 130 points; with a model, 50 are some 1,500 calls."""
CONCURRENCY, MODEL_CONCURRENCY = 32, 8
"""Deals at once. More than 8 model calls meet a small account's rate limit, or queue at a local server."""
MAX_GAMES, MAX_JOBS, MAX_CONCURRENCY, MAX_SEED = 100_000_000, 1024, 1024, 10**18 - 1


def evaluate(
    *policies: PolicySpec | Sequence[PolicySpec],
    games: int | None = None,
    families: Iterable[str] | str | None = None,
    field: str = "house",
    round_robin: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    concurrency: int | None = None,
    csv: str | os.PathLike[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    base_url: str | None = None,
    temperature: float | None = None,
    system_prompt: str | None = None,
    max_cost: float | None = None,
    token_budget: int | None = None,
    progress: bool = True,
) -> Json:
    """Rate policies against the house field, or against each other, and compare them on the same games.

    A policy is a name as on the command line, a function of the pending game (sync or async), or a
    `LangChainNegotiationAgent`; give several, or one list. The arguments are the options of `glee-agent eval`,
    and the result is the object that its `--json` prints. `games` counts for each family. With `jobs` unset,
    `joblib.parallel_config` decides, so a Dask cluster can do the work.
    """
    settings = load_settings(local=True)
    chosen = tuple(chosen_families(families))
    _check_numbers(games, seed, jobs, concurrency, token_budget, max_cost, temperature)
    if field not in FIELDS:
        raise UsageError(f"There is no field '{one_line(field, 40)}'. Choose from: {', '.join(FIELDS)}.")
    csv_path, report_path = checked_output("--csv", csv), checked_output("--report", report)
    if csv_path and csv_path == report_path:
        raise UsageError("--csv and --report name the same file. Give each its own.")
    specs = [
        spec
        for given in policies
        for spec in (given if isinstance(given, Sequence) and not isinstance(given, str) else [given])
    ]
    if round_robin and len(specs) < 2:
        raise UsageError("--round-robin plays policies against each other. Name at least two.")
    model, spending = ModelOptions(base_url, temperature, system_prompt), Spending(max_cost, token_budget)

    with Sources() as sources:
        entrants = load_entrants(specs, model)
        sources.packages.update(_package_of(entrant) for entrant in entrants)
        sources.stamps()
        digest = fingerprint(entrants)
        for entrant in entrants:
            wait_for(partial(entrant.policy.check, spending), math.inf)
        with_model = any(entrant.is_model for entrant in entrants)
        plan = Plan(
            names=tuple(entrant.name for entrant in entrants),
            families=chosen,
            games=games or (MODEL_GAMES if with_model else GAMES),
            field=field,
            field_version=FIELDS[field].version,
            round_robin=bool(round_robin),
            seed=(settings.seed or 0) if seed is None else seed,
            turn_seconds=settings.turn_seconds,
        )
        checkpoint, unfinished = Checkpoint(settings.home, plan), True
        try:
            with Meter(plan.deals * len(plan.lineups), shown=progress) as meter:
                if not with_model and (model != ModelOptions() or spending != Spending()):
                    meter.say("No policy here is a model player, so the model's options and limits do nothing.")
                run = Run(plan, entrants, spending, checkpoint, sources, meter)
                run.resume(digest)
                stopped = run.play(jobs, concurrency or (MODEL_CONCURRENCY if with_model else CONCURRENCY))
            tally = Tally(plan)
            for outcome in checkpoint.outcomes():
                tally.add(outcome)
            summary = summarise(tally, run.usage(), stopped)
            if csv_path:
                write_csv(csv_path, plan, checkpoint.outcomes())
            if report_path:
                from graph_agent.evaluation.report import render

                page = render(summary)
                with writing(report_path) as file:
                    file.write(page)
            unfinished = stopped is not None
        finally:
            checkpoint.close(keep=unfinished)
    return summary


def _check_numbers(
    games: object,
    seed: object,
    jobs: object,
    concurrency: object,
    token_budget: object,
    max_cost: object,
    temperature: object,
) -> None:
    for option, value, least, most in (
        ("--games", games, 1, MAX_GAMES),
        ("--seed", seed, -MAX_SEED, MAX_SEED),
        ("--jobs", jobs, -MAX_JOBS, MAX_JOBS),
        ("--concurrency", concurrency, 1, MAX_CONCURRENCY),
        ("--token-budget", token_budget, 0, MAX_SEED),
    ):
        if value is not None and not (type(value) is int and least <= value <= most):
            raise UsageError(f"{option} must be a whole number from {least:,} to {most:,}, not {one_line(value, 30)}.")
    if jobs == 0:
        raise UsageError("--jobs cannot be 0. Give the number of processes, or -1 for one on each core.")
    for option, value in (("--max-cost", max_cost), ("--temperature", temperature)):
        if value is not None and not (isinstance(value, int | float) and 0 <= value < math.inf):
            raise UsageError(f"{option} must be a number of 0 or more, not {one_line(value, 30)}.")


def _package_of(entrant: Entrant) -> str:
    """Where the policy's code lives, which counts as a source even if it is installed like a library."""
    code = entrant.policy.function if isinstance(entrant.policy, FunctionPolicy) else entrant.policy
    return str(getattr(code, "__module__", "")).partition(".")[0]
