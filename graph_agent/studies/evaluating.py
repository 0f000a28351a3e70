"""`evaluate`: from a caller's arguments to a summary."""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext

from glee_mcp.errors import UsageError
from glee_mcp.games import GameSettings, GivenSettings, chosen_families
from glee_mcp.settings import load_settings
from glee_mcp.statistics import FEWEST_FOR_VERDICT
from glee_mcp.text import one_line
from graph_agent.analysis.adjustment.adjuster import adjust_summary, obstacle
from graph_agent.analysis.groups import GivenKeys, check_keys, split_keys
from graph_agent.analysis.summary import summarise
from graph_agent.analysis.tally import Tally
from graph_agent.analysis.types import EvalSummary, SkippedEntrant
from graph_agent.evaluation.entrants import Entries
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.seating import chosen_field, is_opponent_kind, playable_families
from graph_agent.models.usage import Spending
from graph_agent.plumbing.progress import Progress
from graph_agent.plumbing.threads import run_blocking
from graph_agent.policies.base import ModelOptions, Policy
from graph_agent.policies.loading import PolicySpec
from graph_agent.report.gate import checked_conditions, judge
from graph_agent.report.phrases import first_few
from graph_agent.runs.files import checked_output, write_report
from graph_agent.runs.games_file import write_csv
from graph_agent.runs.manifest import refuse_run_file
from graph_agent.runs.resuming import check_folder, open_checkpoint, open_in_folder, tell_of_other_run
from graph_agent.runs.writer import RunWriter
from graph_agent.studies.playing import CheckpointedRun, usage_in_errors

GAMES, MODEL_GAMES = 1000, 50
"""For each family. 1,000 give a rating to about 130 points; with a model, 50 are some 1,500 calls."""
MAX_GAMES, MAX_JOBS, MAX_CONCURRENCY, MAX_SEED = 100_000_000, 1024, 1024, 10**18 - 1
MOST_ALIKE = 3
"""Notices of one kind on stderr, such as tracebacks, however many policies there are."""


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
    resume: bool = False,
    settings: GivenSettings = None,
    role: str | None = None,
    opponent: PolicySpec | None = None,
    by: GivenKeys = None,
    skip_broken: bool = False,
    fail_if: Iterable[str] | str | None = None,
    adjust: bool | None = None,
    out: str | os.PathLike[str] | None = None,
    unassisted: bool = False,
) -> EvalSummary:
    """Rate policies against the house field, or against each other, and return what `eval --json` prints.

    Args:
        policies: Several, or one list. Each is a name as on the command line, a function of the pending game (sync or
            async), or a `LangChainNegotiationAgent`. A file runs in a process of its own; all else runs in this one.
        games: For each family and policy; in a round robin, for each pair. Default: 1,000; with a model, 50.
        families: The families to play. Default: the platform's three.
        field: The opponents, and whom payoffs are ranked among: `house` or `holdout`.
        round_robin: Play the policies against each other.
        seed: Which games are played. Default: `GLEE_SEED`, or 0.
        jobs: Processes; -1 for one on each core. Unset, `joblib.parallel_config` decides, as for a Dask cluster.
        concurrency: Games at once in each job. Default: 1 for a plain function, 32 for an async one, 8 with a model.
        csv: A file to write, with a row for each game.
        report: A file to write, with charts and replays as one HTML page.
        base_url: The server's address, for every model that is given by name.
        temperature: The sampling temperature of those models.
        system_prompt: Their prompt: a built-in one's name, or a file.
        max_cost: Start no game after the models have cost this many US dollars.
        token_budget: Start no game after the models have used this many tokens.
        progress: Show a bar, or a line now and then, on stderr.
        resume: Take the games of the latest interrupted run, on your word that your code and its data are unchanged.
        settings: What is not to be drawn, such as `{"delta_1": 0.8}`. A list plays each deal under each value.
        role: The policies' seat, such as `seller` or `player_1`. Default: both in turn.
        opponent: The name of one of the field's types, or a policy. Default: drawn from the field.
        by: Settings, `role`, `opponent` or `family`, to split every measure by. Default: settings with several values.
        skip_broken: Go on without a policy that does not load or fails its start-up check, and list it in `skipped`.
        fail_if: `worse`, `forfeit` or both. Nothing is raised: the result's `gate` says if the first policy passed.
        adjust: Also give each rating with the luck of the deal taken out, as `adjusted`. Default: with a model.
        out: A new or empty folder, to keep every match, move and model call in. An interrupted run resumes there.
        unassisted: Measure a model without our help: it may take a loss, is asked for every move, and gets no advice.
    """
    environment = load_settings(local=True)
    _check_numbers(games, seed, jobs, concurrency, token_budget, max_cost, temperature)
    house, opponent = chosen_field(field), None if opponent == field else opponent
    if round_robin and (role is not None or opponent is not None):
        raise UsageError("--round-robin plays both seats against every rival. Leave out --role and --opponent.")
    role = None if role is None else str(role).strip().lower()
    kind = str(opponent).strip().lower() if is_opponent_kind(opponent) else None
    rival = [opponent] if opponent is not None and kind is None else []
    chosen = tuple(playable_families(chosen_families(families), bool(families), house, role, kind))
    game_settings = GameSettings.checked(settings, chosen, several=True)
    check_keys(by := split_keys(by), chosen)
    folder = None if out is None else RunWriter(out, by)
    out_path = folder.path if folder else None
    csv_path, report_path = checked_output("--csv", csv, out_path), checked_output("--report", report, out_path)
    refuse_run_file("--csv", csv_path, out_path)
    refuse_run_file("--report", report_path, out_path)
    if csv_path and csv_path == report_path:
        raise UsageError("--csv and --report name the same file. Give each its own.")
    specs = [
        spec
        for given in policies
        for spec in (given if isinstance(given, Sequence) and not isinstance(given, str) else [given])
    ]
    if not specs:
        raise UsageError("Name at least one policy, such as advisor or my_agent.py.")
    if round_robin and len(specs) < 2:
        raise UsageError("--round-robin plays policies against each other. Name at least two.")
    cannot_adjust = obstacle(games or MODEL_GAMES, round_robin, bool(rival))
    if adjust and cannot_adjust:
        raise UsageError(f"--adjust cannot apply: {cannot_adjust}. Change that, or leave out --adjust.")
    model, spending = ModelOptions(base_url, temperature, system_prompt), Spending(max_cost, token_budget)
    conditions = checked_conditions(fail_if, len(specs))
    fewest, seconds = 2 if round_robin else 1, environment.turn_seconds

    def check(policy: Policy) -> None:
        run_blocking(policy.check(spending, unassisted))

    entries = Entries(specs, rival, model, check, skip_broken=skip_broken, fewest=fewest, seconds=seconds)

    with folder or nullcontext(), entries, usage_in_errors(entrants := entries.entrants()):
        loaded = [entrant.policy for entrant in entrants]
        with_model = any(policy.kind == "model" for policy in loaded)
        plan = Plan(
            names=tuple(entrant.name for entrant in entrants),
            families=chosen,
            games=games or (MODEL_GAMES if with_model else GAMES),
            field=field,
            field_version=house.version,
            round_robin=bool(round_robin),
            seed=(environment.seed or 0) if seed is None else seed,
            turn_seconds=environment.turn_seconds,
            settings=game_settings,
            role=role,
            opponent_kind=kind,
            has_rival=bool(rival),
            unassisted=bool(unassisted),
            keeps_moves=folder is not None,
        )
        if folder:
            check_folder(folder, plan, loaded, resume)
        if unassisted and (helped := next((each for each in entrants if each.policy.assistance), None)):
            raise UsageError(f"With --unassisted: {helped.name} {helped.policy.assistance}")
        entries.check()
        news = Progress(with_status=progress, most_alike=MOST_ALIKE)
        skipped = [SkippedEntrant(name=name, cause=cause) for _, (name, cause) in sorted(entries.skipped.items())]
        if skipped:
            news.say(f"Skipped as broken: {', '.join(first_few([each['name'] for each in skipped], MOST_ALIKE))}.")
        _announce(plan, with_model, model != ModelOptions() or spending != Spending(), news)
        adjust = with_model if adjust is None else adjust
        if adjust and cannot_adjust:
            news.say(f"The ratings are not adjusted: {cannot_adjust}.")
        if folder:
            checkpoint = open_in_folder(folder, plan, entrants, news)
        else:
            checkpoint = open_checkpoint(environment.home, plan, loaded, resume, news)
        unfinished = True
        try:
            if with_model and checkpoint.resumes_unasked and not checkpoint.count():
                tell_of_other_run(environment.home, plan, loaded, news)
            tally = Tally(plan, by)
            run = CheckpointedRun(plan, entrants, spending, checkpoint, news, tally.add_if_next, folder)
            with news:
                stopped = run.play(jobs, concurrency)
            for result in checkpoint.results(tally.next_position):
                tally.add(result)
            summary = summarise(tally, run.usage(), stopped)
            if adjust and not cannot_adjust:
                with news:
                    adjust_summary(summary, plan, checkpoint.results(), news)
            summary["skipped"] = skipped
            if folder and folder.edited:
                summary["edited"] = folder.edited
            summary["gate"] = judge(summary, conditions, first_skipped=0 in entries.skipped) if conditions else None
            if csv_path:
                write_csv(csv_path, plan, checkpoint.results())
            if report_path:
                write_report(report_path, summary)
            if folder:
                folder.add(checkpoint.results(folder.next_position))
                folder.finish(summary)
            unfinished = stopped is not None
        finally:
            checkpoint.close(keep=unfinished)
    return summary


def _announce(plan: Plan, with_model: bool, has_model_options: bool, news: Progress) -> None:
    """Say how the options were understood, where that could surprise."""
    if any(values[1:] for values in plan.settings.values.values()):
        news.say(f"Playing {plan.games_in(plan.scenarios):,} games, with {plan.settings.in_words()}.")
    if plan.round_robin and plan.scenarios < FEWEST_FOR_VERDICT <= plan.games * len(plan.families):
        news.say(
            f"Each deal is played in both seats, so these are {plan.scenarios} deals, and a verdict takes "
            f"{FEWEST_FOR_VERDICT}. Double --games for one."
        )
    if has_model_options and not with_model:
        news.say("No policy here is a model player, so the model's options and limits do nothing.")
    if plan.unassisted and not with_model:
        news.say("No policy here is a model player, so --unassisted only changes the turns that your code is given.")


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
