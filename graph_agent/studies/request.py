"""What a caller asks of `evaluate`: from its arguments to the manifest of a run."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from glee_mcp.errors import UsageError
from glee_mcp.games import GameSettings, chosen_families
from glee_mcp.settings import Settings, load_settings
from glee_mcp.statistics import FEWEST_FOR_INTERVAL
from glee_mcp.text import redact
from graph_agent.analysis.adjustment.adjuster import obstacle
from graph_agent.analysis.groups import check_keys, split_keys
from graph_agent.analysis.until_clear import with_chosen_draws
from graph_agent.evaluation.entrants import Entries
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.seating import chosen_field, is_opponent_kind, playable_families
from graph_agent.models.usage import Spending
from graph_agent.policies.base import ModelOptions
from graph_agent.policies.loading import PolicySpec
from graph_agent.report.gate import checked_conditions
from graph_agent.runs.files import checked_output
from graph_agent.runs.manifest import Manifest, PolicyRecord
from graph_agent.runs.writer import RunWriter
from graph_agent.studies.baselines import baseline_at, is_run_folder, plan_beside
from graph_agent.studies.options import OPTIONS, EvalOptions, check_options, flag_of

Entered = PolicySpec | os.PathLike[str]
"""A policy, or a run folder as the baseline."""
GAMES, MODEL_GAMES = 1000, 50
"""For each family. 1,000 give a rating to about 130 points; with a model, 50 are some 1,500 calls."""


class Request:
    """Making one checks all that can be checked before any policy is loaded."""

    def __init__(self, given: Sequence[Entered | Sequence[Entered]], options: EvalOptions) -> None:
        environment = load_settings(local=True)
        check_options(options)
        specs = [
            spec
            for each in given
            for spec in (each if isinstance(each, Sequence) and not isinstance(each, str) else [each])
        ]
        self.baselines = [baseline_at(cast(str, spec)) for spec in specs if is_run_folder(spec)]
        policies = [cast(PolicySpec, spec) for spec in specs if not is_run_folder(spec)]
        if self.baselines and not options.get("families"):
            options = options | {"families": self.baselines[0].plan.families}
        plan, rivals = _plan(options, environment)
        self._plan = plan = plan_beside(self.baselines, plan, options) if self.baselines else plan
        """It lacks what depends on the loaded policies: its names, and its games if none were given."""
        self.options, self.home, self._by = options, environment.home, split_keys(options.get("by"))
        check_keys(self._by, plan.families)
        self.folder = None if (out := options.get("out")) is None else RunWriter(out, games=plan.games)
        self.csv, self.report = _files(options, self.folder.path if self.folder else None)
        if not policies:
            reading = " To read a run folder, use `glee-agent report`." * bool(self.baselines)
            raise UsageError(f"Name at least one policy, such as advisor or my_agent.py.{reading}")
        if plan.round_robin and len(policies) < 2:
            raise UsageError("--round-robin plays policies against each other. Name at least two.")
        why = obstacle(plan.games or FEWEST_FOR_INTERVAL, plan.round_robin, plan.has_rival)
        if why and options.get("adjust"):
            raise UsageError(f"--adjust cannot apply: {why}. Change that, or leave out --adjust.")
        self.conditions = checked_conditions(options.get("fail_if"), len(specs))
        if options.get("until_clear"):
            _check_until_clear(plan, len(policies), options)
        self.model = ModelOptions(options.get("base_url"), options.get("temperature"), options.get("system_prompt"))
        spending = Spending(options.get("max_cost"), options.get("token_budget"))
        self.entries = Entries([*policies, *rivals], plan, self.model, spending, options.get("skip_broken", False))

    def manifest(self) -> Manifest:
        """The run that is asked for, once its `entries` are loaded."""
        policies = dict(zip(self.entries.names, self.entries.policies, strict=True))
        with_model = any(policy.kind == "model" for policy in policies.values())
        plan = replace(
            self._plan,
            names=tuple(policies),
            learners=tuple(name for name, policy in policies.items() if policy.learns),
            games=self._plan.games or (MODEL_GAMES if with_model else GAMES),
            keeps_moves=bool(self.folder) or with_model,
        )
        for name, policy in policies.items():
            if plan.unassisted and policy.assistance:
                raise UsageError(f"With --unassisted: {name} {policy.assistance}")
        if self.options.get("until_clear"):
            if plan.learners:
                raise UsageError(f"{plan.learners[0]} learns, so its games cannot be chosen. Leave out --until-clear.")
            plan = with_chosen_draws(plan)
        records = list(map(PolicyRecord.of, policies.values(), self.entries.specs))
        for kept in self.baselines if plan.has_rival else ():
            if why := records[-1].why_not(kept.manifest.policies[-1]):
                raise UsageError(
                    f"{plan.names[-1]} is not the opponent of {kept.path}, since {why}. Keep a new baseline."
                )
        return Manifest(plan, records, self._by, command=self._command(plan))

    def _command(self, plan: Plan) -> str:
        """The command that plays the same run, also where its options came from Python or the environment."""
        words = ["glee-agent", "eval", *(self.entries.specs[place] or plan.names[place] for place in plan.tested)]
        words += [str(run.path) for run in self.baselines]
        settled = {"families": plan.families, "games": plan.games, "seed": plan.seed}
        left_out = dict.fromkeys(["out", "resume", "jobs", "progress"])  # they change no result
        joined = {"settings": str(plan.settings) or None, "by": ",".join(self._by) or None}
        for name, value in {**self.options, **settled, **joined, **left_out}.items():
            if value is None:
                continue
            flags = flag_of(name).split("/")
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
    csv = checked_output("--csv", options.get("csv"), out)
    report = checked_output("--report", options.get("report"), out)
    if csv and csv == report:
        raise UsageError("--csv and --report name the same file. Give each its own.")
    return csv, report
