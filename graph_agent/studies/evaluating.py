"""`evaluate`: from a caller's arguments to a summary."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Unpack

from glee_mcp.statistics import FEWEST_FOR_VERDICT
from graph_agent.analysis.types import EvalSummary
from graph_agent.analysis.until_clear import summary_from
from graph_agent.plumbing.progress import Progress, to_stderr
from graph_agent.policies.base import ModelOptions
from graph_agent.report.gate import judge
from graph_agent.report.page import render, write_report
from graph_agent.report.phrases import first_few
from graph_agent.runs.games_file import write_csv
from graph_agent.runs.manifest import Manifest
from graph_agent.runs.merging import RunView
from graph_agent.runs.resuming import check_folder, folder_in_home, take_up, tell_of_other_run
from graph_agent.studies.baselines import cut_down
from graph_agent.studies.options import EvalOptions
from graph_agent.studies.playing import CheckpointedRun, usage_in_errors
from graph_agent.studies.reporting import Reading, asks_for_adjusting
from graph_agent.studies.request import Entered, Request

MOST_ALIKE = 3
"""Notices of one kind on stderr, such as tracebacks, however many policies there are."""


def evaluate(*policies: Entered | Sequence[Entered], **options: Unpack[EvalOptions]) -> EvalSummary:
    """Rate policies against the house field, or against each other, and return what `eval --json` prints.

    Args:
        policies: Several, or one list. Each is a name as on the command line, a function of the pending game (sync or
            async), or a `LangChainNegotiationAgent`. A file runs in a process of its own; all else runs in this one.
            A run folder among them is the baseline.
        options: The command's, with `families` for `--family` and `settings` for `--set`. `fail_if` raises nothing:
            the result's `gate` says if the first policy passed. With no `jobs`, `joblib.parallel_config` decides.
    """
    request, resume = Request(policies, options), options.get("resume", False)
    news = Progress(to_stderr if options.get("progress", True) else None, most_alike=MOST_ALIKE)
    with ExitStack() as held:
        out = request.folder and held.enter_context(request.folder)
        entries = held.enter_context(request.entries)
        held.enter_context(usage_in_errors(entries.recorder))
        manifest = request.manifest()
        folder = out or held.enter_context(folder_in_home(request.home, manifest, entries.policies, resume, news))
        checkpoint = held.enter_context(folder.checkpoint(manifest.plan))
        if out:
            check_folder(out, checkpoint, manifest, entries.policies, resume)
        if not folder.earlier or folder.earlier.finished:  # or else its first start has paid for the check
            entries.check()
        _announce(request, manifest, news)
        take_up(folder, checkpoint, manifest, entries.policies, news)
        if manifest.has_model and checkpoint.resumes_unasked and not checkpoint.count():
            tell_of_other_run(request.home, manifest.plan, entries.policies, news)
        run = CheckpointedRun(manifest, entries, folder, checkpoint, news)
        with news:
            stopped = run.play(options.get("jobs"), options.get("concurrency"))
        return _conclude(request, run, stopped, news)


def _conclude(request: Request, run: CheckpointedRun, stopped: str | None, news: Progress) -> EvalSummary:
    """Sum up, judge and write. The folder keeps the summary of its own games, without the baselines."""
    entries, manifest, draws = request.entries, replace(run.manifest, finished=not stopped), run.tally.next_position
    usage = [account.usage for account in entries.accounts]
    played = RunView(Path("this run"), manifest, draws, run.checkpoint.results, usage)
    reading = Reading([played, *(cut_down(each, run.plan) for each in request.baselines)])
    own = summary_from(run.tally, usage, stopped)
    summary = reading.summary(manifest.by) if request.baselines else own
    adjust = request.options.get("adjust")
    if adjust or (adjust is None and asks_for_adjusting(manifest)):
        reading.adjust(news, summary, own)
    policies = dict(zip(entries.names, entries.policies, strict=True))
    unseen = [
        name for name, used in zip(policies, usage, strict=True) if policies[name].kind != "built_in" and not used.calls
    ]
    if entries.recorder.spending.has_limit and unseen:
        summary["no_calls_seen"] = own["no_calls_seen"] = unseen
    summary["skipped"] = own["skipped"] = [{"name": name, "cause": why} for name, why in entries.skipped.values()]
    if request.conditions:
        identities = {name: policy.identity() for name, policy in policies.items()}
        gate = judge(summary, request.conditions, first_skipped=0 in entries.skipped, played=identities)
        summary["gate"] = own["gate"] = gate
    if request.csv:
        write_csv(request.csv, reading.plan, islice(reading.results(), draws))
    if request.report:
        write_report(request.report, summary)
    if stopped:
        run.folder.catch_up(run.checkpoint)
    if run.plan.keeps_moves or stopped:
        run.folder.finish(own, render(summary))
        if not request.folder:
            news.say(f"The run is kept in {run.folder.path}")
    run.checkpoint.is_spent = not stopped
    return summary


def _announce(request: Request, run: Manifest, news: Progress) -> None:
    """Say how the options were understood, where that could surprise."""
    plan, with_model = run.plan, run.has_model
    if skipped := [name for name, _ in request.entries.skipped.values()]:
        news.say(f"Skipped as broken: {', '.join(first_few(skipped, MOST_ALIKE))}.")
    if any(values[1:] for values in plan.settings.values.values()):
        news.say(f"Playing {plan.games_in(plan.draws):,} games, with {plan.settings.in_words()}.")
    if plan.round_robin and plan.draws < FEWEST_FOR_VERDICT <= plan.games * len(plan.families):
        news.say(
            f"Each deal is played in both seats, so these are {plan.draws} deals, and a verdict takes "
            f"{FEWEST_FOR_VERDICT}. Double --games for one."
        )
    if request.model != ModelOptions() and not with_model:
        news.say("No policy here is a model player, so the model's options do nothing.")
    if plan.unassisted and not with_model:
        news.say("No policy here is a model player, so --unassisted only changes the turns that your code is given.")
