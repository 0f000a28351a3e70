"""`evaluate`: from a caller's arguments to a summary."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from typing import Unpack

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.settings import load_settings
from glee_mcp.statistics import FEWEST_FOR_VERDICT
from graph_agent.analysis.adjustment.adjuster import adjust_summary, obstacle
from graph_agent.analysis.tally import Tally
from graph_agent.analysis.types import EvalSummary
from graph_agent.analysis.until_clear import VerdictTally, summary_from, with_chosen_draws
from graph_agent.evaluation.entrants import Entries
from graph_agent.evaluation.plan import Plan
from graph_agent.models.recorder import Recorder
from graph_agent.plumbing.progress import Progress, to_stderr
from graph_agent.plumbing.threads import run_blocking
from graph_agent.policies.base import ModelOptions, check_policy
from graph_agent.report.gate import judge
from graph_agent.report.page import render, write_report
from graph_agent.report.phrases import first_few
from graph_agent.runs.extending import check_extension, reopen
from graph_agent.runs.games_file import write_csv
from graph_agent.runs.manifest import Manifest, PolicyRecord
from graph_agent.runs.merging import MergedRuns, Run
from graph_agent.runs.resuming import check_folder, folder_in_home, open_checkpoint, tell_of_other_run
from graph_agent.studies.baselines import Baseline, JustPlayed, check_rival
from graph_agent.studies.options import EvalOptions
from graph_agent.studies.playing import CheckpointedRun, usage_in_errors
from graph_agent.studies.reporting import summary_of
from graph_agent.studies.request import Entered, Request, command_of

GAMES, MODEL_GAMES = 1000, 50
"""For each family. 1,000 give a rating to about 130 points; with a model, 50 are some 1,500 calls."""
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
    environment = load_settings(local=True)
    request = Request.checked(policies, options, environment)
    news = Progress(to_stderr if options.get("progress", True) else None, most_alike=MOST_ALIKE)
    resume, spending, unassisted = options.get("resume", False), request.spending, request.plan.unassisted
    recorder = Recorder(spending)
    entries = Entries(
        request.policies,
        request.rivals,
        request.model,
        recorder,
        lambda policy, account: run_blocking(check_policy(policy, account, spending, unassisted)),
        skip_broken=options.get("skip_broken", False),
        fewest=2 if request.plan.round_robin else 1,
        seconds=environment.turn_seconds,
    )
    with ExitStack() as held:
        folder = request.folder and held.enter_context(request.folder)
        entrants = held.enter_context(entries).entrants()
        held.enter_context(usage_in_errors(recorder))
        loaded = [entrant.policy for entrant in entrants]
        with_model = any(policy.kind == "model" for policy in loaded)
        plan = replace(
            request.plan,
            names=tuple(entrant.name for entrant in entrants),
            learners=tuple(entrant.name for entrant in entrants if entrant.policy.learns),
            games=request.plan.games or (MODEL_GAMES if with_model else GAMES),
            keeps_moves=bool(folder) or with_model,
        )
        records = [PolicyRecord.of(entrant.policy, entrant.spec) for entrant in entrants]
        check_rival(request.baselines, plan, records)
        if options.get("until_clear"):
            if plan.learners:
                raise UsageError(f"{plan.learners[0]} learns, so its games cannot be chosen. Leave out --until-clear.")
            plan = with_chosen_draws(plan)
        if folder and folder.extends:
            check_extension(folder, plan, records)
        elif folder:
            check_folder(folder, plan, loaded, resume)
        if unassisted and (helped := next((each for each in entrants if each.policy.assistance), None)):
            raise UsageError(f"With --unassisted: {helped.name} {helped.policy.assistance}")
        folder = folder or held.enter_context(folder_in_home(environment.home, plan, loaded, resume, request.by, news))
        if not folder.interrupted or folder.extends:  # or else its first start has paid for the check
            entries.check()
        if skipped := [name for _, (name, _) in sorted(entries.skipped.items())]:
            news.say(f"Skipped as broken: {', '.join(first_few(skipped, MOST_ALIKE))}.")
        _announce(plan, with_model, request.model != ModelOptions(), news)
        adjust = with_model and not plan.chosen if options.get("adjust") is None else options["adjust"]
        if adjust and (why := obstacle(plan.games, plan.round_robin, plan.has_rival)):
            news.say(f"The ratings are not adjusted: {why}.")
            adjust = False
        given = [each.spec or each.name for each in entrants[: len(plan.tested)]]
        folder.command = command_of([*given, *(str(run.path) for run in request.baselines)], plan, options)
        if folder.extends:
            reopen(folder, plan, records)
        checkpoint, unfinished = open_checkpoint(folder, plan, entrants, news), True
        try:
            if with_model and checkpoint.resumes_unasked and not checkpoint.count():
                tell_of_other_run(environment.home, plan, loaded, news)
            tally = VerdictTally(plan) if plan.chosen else Tally(plan, request.by)
            run = CheckpointedRun(plan, entrants, recorder, checkpoint, news, tally, folder)
            with news:
                stopped = run.play(options.get("jobs"), options.get("concurrency"))
            usage = [entrant.account.usage for entrant in entrants]
            summary = own = summary_from(tally, usage, stopped)
            runs: list[Run] = [JustPlayed(Manifest(plan, records, finished=not stopped), checkpoint, usage)]
            if request.baselines:
                runs += [Baseline(each, plan) for each in request.baselines]
                summary = summary_of(runs, request.by, None, bool(adjust), news, own)
            elif adjust:
                with news:
                    adjust_summary(own, plan, checkpoint.results(), news)
            unseen = [each.name for each in entrants if each.policy.kind != "built_in" and not each.account.usage.calls]
            if spending.has_limit and unseen:
                summary["no_calls_seen"] = own["no_calls_seen"] = unseen
            broken = sorted(entries.skipped.items())
            summary["skipped"] = own["skipped"] = [{"name": name, "cause": why} for _, (name, why) in broken]
            if request.conditions:
                played = {each.name: each.policy.identity() for each in entrants}
                gate = judge(summary, request.conditions, first_skipped=0 in entries.skipped, played=played)
                summary["gate"] = own["gate"] = gate
            _write(request, MergedRuns(runs) if runs[1:] else runs[0], summary, tally.next_position)
            if plan.keeps_moves or stopped:
                folder.add(
                    islice(checkpoint.results(folder.next_position), max(tally.next_position - folder.next_position, 0))
                )
                folder.finish(own, render(summary))
                if not request.folder:
                    news.say(f"The run is kept in {folder.path}")
            unfinished = stopped is not None
        except BaseException:
            with suppress(GleeError):  # so that `report` reads what was played
                folder.add_in_order(checkpoint.results(folder.next_position))
            raise
        finally:
            checkpoint.close(keep=unfinished)
    return summary


def _write(request: Request, run: Run | MergedRuns, summary: EvalSummary, draws: int) -> None:
    if request.csv:
        write_csv(request.csv, run.plan, islice(run.results(), draws))
    if request.report:
        write_report(request.report, summary)


def _announce(plan: Plan, with_model: bool, has_model_options: bool, news: Progress) -> None:
    """Say how the options were understood, where that could surprise."""
    if any(values[1:] for values in plan.settings.values.values()):
        news.say(f"Playing {plan.games_in(plan.draws):,} games, with {plan.settings.in_words()}.")
    if plan.round_robin and plan.draws < FEWEST_FOR_VERDICT <= plan.games * len(plan.families):
        news.say(
            f"Each deal is played in both seats, so these are {plan.draws} deals, and a verdict takes "
            f"{FEWEST_FOR_VERDICT}. Double --games for one."
        )
    if has_model_options and not with_model:
        news.say("No policy here is a model player, so the model's options do nothing.")
    if plan.unassisted and not with_model:
        news.say("No policy here is a model player, so --unassisted only changes the turns that your code is given.")
