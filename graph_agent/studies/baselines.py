"""A run folder in the place of a policy. The others play its draws, and it is not played again."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from glee_mcp.errors import UsageError
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.models.usage import Usage
from graph_agent.runs.merging import RunView
from graph_agent.runs.reader import KeptRun
from graph_agent.studies.options import EvalOptions, flag_of

_SHARED = ("field", "seed", "settings", "role", "unassisted")
"""The options that a run takes from its baseline."""


def is_run_folder(given: object) -> bool:
    return isinstance(given, str | os.PathLike) and given not in ("", "advisor", "random") and os.path.isdir(given)  # noqa: PTH112 (Path's raises on a long name)


def baseline_at(folder: str | os.PathLike[str]) -> KeptRun:
    run = KeptRun(folder)
    plan = run.plan
    for cannot, why, fix in (
        (plan.dataset, "its games were imported", "Compare with it in `glee-agent report`"),
        (plan.chosen, "--until-clear chose its games", "Keep a run without that option"),
        (plan.round_robin, "it is a round robin", "Keep a run against the field"),
        (not run.manifest.finished, "it is unfinished", "Finish it with the command that began it"),
        (plan.house is None, f"this glee-mcp lacks its field, {plan.field_version}", "Keep a new run"),
    ):
        if cannot:
            raise UsageError(f"{run.path} cannot be a baseline, since {why}. {fix}.")
    return run


def plan_beside(baselines: Sequence[KeptRun], asked: Plan, options: EvalOptions) -> Plan:
    """The baselines' games, or those of them that `--family` and `--games` leave. Other options must agree."""
    first = baselines[0].plan
    games = asked.games or min(run.plan.games for run in baselines)
    plan = replace(first, names=asked.names, families=asked.families, games=games, turn_seconds=asked.turn_seconds)
    if asked.round_robin or options.get("until_clear"):
        option = "--round-robin" if asked.round_robin else "--until-clear"
        raise UsageError(f"{option} plays every policy, so it takes no run folder. Name the policy itself.")
    given = {name for name, value in options.items() if value is not None and value is not False}
    wanted = {flag_of(name): (asked if name in given else plan).options()[flag_of(name)] for name in _SHARED}
    opponent = asked.has_rival, asked.opponent_kind or first.opponent_kind
    for run in baselines:
        theirs = run.plan.options()
        differing = [flag for flag, words in wanted.items() if theirs[flag] != words]
        if (run.plan.has_rival, run.plan.opponent_kind) != opponent:
            differing.append("--opponent")
        if differing:
            fix = (
                "Give that too" if differing[0] == "--opponent" and run.plan.has_rival else f"Leave out {differing[0]}"
            )
            raise UsageError(f"The baseline {run.path} had {theirs[differing[0]]}. {fix}, or keep a new baseline.")
        if missing := [family for family in plan.families if family not in run.plan.families]:
            raise UsageError(f"The baseline {run.path} has no {missing[0]}. Leave out --family, or keep a new one.")
        if games > run.plan.games:
            raise UsageError(
                f"The baseline {run.path} has {run.plan.games:,} games a family. Leave out --games, or extend it "
                f"first: repeat its command with --games {games}."
            )
    return plan


def cut_down(run: KeptRun, beside: Plan) -> RunView:
    """A baseline with only the draws of the run that it stands beside. It costs that run nothing."""
    plan = replace(run.plan, families=beside.families, games=beside.games)

    def results() -> Iterator[PlayedDraw]:
        return (each for each in run.results() if each.draw.family in plan.families and each.draw.number < plan.games)

    manifest = replace(run.manifest, plan=plan, summary=None)
    return RunView(run.path, manifest, plan.draws, results, [Usage()] * len(plan.names))
