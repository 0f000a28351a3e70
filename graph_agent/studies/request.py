"""What a caller asks of `evaluate`, checked as far as that goes before any policy is loaded."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, cast

from glee_mcp.errors import UsageError
from glee_mcp.games import GameSettings, chosen_families
from glee_mcp.settings import Settings
from glee_mcp.statistics import FEWEST_FOR_INTERVAL
from glee_mcp.text import redact
from graph_agent.analysis.adjustment.adjuster import obstacle
from graph_agent.analysis.groups import check_keys, split_keys
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.seating import chosen_field, is_opponent_kind, playable_families
from graph_agent.models.usage import Spending
from graph_agent.policies.base import ModelOptions
from graph_agent.policies.loading import PolicySpec
from graph_agent.report.gate import checked_conditions
from graph_agent.runs.files import checked_output
from graph_agent.runs.manifest import refuse_run_file
from graph_agent.runs.reader import KeptRun
from graph_agent.runs.writer import RunWriter
from graph_agent.studies.baselines import baseline_at, is_run_folder, plan_beside
from graph_agent.studies.options import OPTIONS, EvalOptions, check_options, flag_of

Entered = PolicySpec | os.PathLike[str]
"""A policy, or a run folder as the baseline."""


@dataclass(frozen=True)
class Request:
    """`plan` still lacks what depends on the loaded policies: its names, and its games if none were given."""

    plan: Plan
    policies: Sequence[PolicySpec]
    rivals: Sequence[PolicySpec]
    baselines: Sequence[KeptRun]
    model: ModelOptions
    spending: Spending
    by: Sequence[str]
    conditions: Sequence[str]
    """Those of `--fail-if`."""
    folder: RunWriter | None
    csv: Path | None
    report: Path | None

    @classmethod
    def checked(cls, given: Sequence[Entered | Sequence[Entered]], options: EvalOptions, environment: Settings) -> Self:
        check_options(options)
        specs = [
            spec
            for each in given
            for spec in (each if isinstance(each, Sequence) and not isinstance(each, str) else [each])
        ]
        baselines = [baseline_at(cast(str, spec)) for spec in specs if is_run_folder(spec)]
        policies = [cast(PolicySpec, spec) for spec in specs if not is_run_folder(spec)]
        if baselines and not options.get("families"):
            options = options | {"families": baselines[0].plan.families}
        plan, rivals = _plan(options, environment)
        plan = plan_beside(baselines, plan, options) if baselines else plan
        check_keys(by := split_keys(options.get("by")), plan.families)
        folder = None if (out := options.get("out")) is None else RunWriter(out, by, games=plan.games)
        csv, report = _files(options, folder.path if folder else None)
        if not policies:
            reading = " To read a run folder, use `glee-agent report`." * bool(baselines)
            raise UsageError(f"Name at least one policy, such as advisor or my_agent.py.{reading}")
        if plan.round_robin and len(policies) < 2:
            raise UsageError("--round-robin plays policies against each other. Name at least two.")
        why = obstacle(plan.games or FEWEST_FOR_INTERVAL, plan.round_robin, plan.has_rival)
        if why and options.get("adjust"):
            raise UsageError(f"--adjust cannot apply: {why}. Change that, or leave out --adjust.")
        model = ModelOptions(options.get("base_url"), options.get("temperature"), options.get("system_prompt"))
        spending = Spending(options.get("max_cost"), options.get("token_budget"))
        conditions = checked_conditions(options.get("fail_if"), len(specs))
        if options.get("until_clear"):
            _check_until_clear(plan, len(policies), options)
        return cls(plan, policies, rivals, baselines, model, spending, by, conditions, folder, csv, report)


def command_of(policies: Sequence[str], plan: Plan, options: EvalOptions) -> str:
    """The command that plays the same run, also where its options came from Python or the environment."""
    words = ["glee-agent", "eval", *policies]
    settled = {"families": plan.families, "games": plan.games, "seed": plan.seed}
    left_out = dict.fromkeys(["out", "resume", "jobs"])  # they change no result
    joined = {"settings": str(plan.settings) or None, "by": ",".join(split_keys(options.get("by"))) or None}
    for name, value in {**options, **settled, **joined, **left_out}.items():
        flags = flag_of(name).split("/")
        if value is None or not OPTIONS[name].typed_as:
            continue
        if OPTIONS[name].typed_as is bool:
            words += flags[:1] if value else flags[1:]
        else:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [flags[0], getattr(each, "__name__", str(each))]
    return redact(shlex.join(words))


def _plan(options: EvalOptions, environment: Settings) -> tuple[Plan, list[PolicySpec]]:
    """And the policy that is the opponent, if one is."""
    house, role, seed = chosen_field(options.get("field") or "house"), options.get("role"), options.get("seed")
    opponent = None if options.get("opponent") == house.name else options.get("opponent")
    if options.get("round_robin") and (role is not None or opponent is not None):
        raise UsageError("--round-robin plays both seats against every rival. Leave out --role and --opponent.")
    role = None if role is None else str(role).strip().lower()
    kind = str(opponent).strip().lower() if is_opponent_kind(opponent) else None
    rivals = [cast(PolicySpec, opponent)] if opponent is not None and kind is None else []
    named = options.get("families")
    families = tuple(playable_families(chosen_families(named), bool(named), house, role, kind))
    plan = Plan(
        names=(),
        families=families,
        games=options.get("games") or 0,
        field=house.name,
        field_version=house.version,
        round_robin=bool(options.get("round_robin")),
        seed=(environment.seed or 0) if seed is None else seed,
        turn_seconds=environment.turn_seconds,
        settings=GameSettings.checked(options.get("settings"), families, several=True),
        role=role,
        opponent_kind=kind,
        has_rival=bool(rivals),
        unassisted=bool(options.get("unassisted")),
    )
    return plan, rivals


def _check_until_clear(plan: Plan, policies: int, options: EvalOptions) -> None:
    if policies != 2:
        raise UsageError(f"--until-clear tells which of two policies is better, and this run has {policies}. Name two.")
    if any(plan.settings.conditions(family)[1:] for family in plan.families):
        raise UsageError("--until-clear settles one question. Give each --set one value, or leave out --until-clear.")
    for name in ("round_robin", "by", "adjust", "skip_broken"):
        if options.get(name):
            raise UsageError(f"--until-clear gives only a verdict. Leave out {flag_of(name).partition('/')[0]}, or it.")


def _files(options: EvalOptions, out: Path | None) -> tuple[Path | None, Path | None]:
    csv, report = (
        checked_output("--csv", options.get("csv"), out),
        checked_output("--report", options.get("report"), out),
    )
    refuse_run_file("--csv", csv, out)
    refuse_run_file("--report", report, out)
    if csv and csv == report:
        raise UsageError("--csv and --report name the same file. Give each its own.")
    return csv, report
