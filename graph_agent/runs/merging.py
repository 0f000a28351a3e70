"""Several kept runs as one, in which the games that different runs played on one deal make one result."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count, groupby
from pathlib import Path
from typing import TypeVar

from glee_mcp.errors import UsageError
from glee_mcp.games import GameSettings, Json
from glee_mcp.text import one_line
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw, Score
from graph_agent.models.usage import Usage
from graph_agent.runs.manifest import Manifest
from graph_agent.runs.reader import KeptRun

T = TypeVar("T")
_Part = tuple[int, PlayedDraw]
"""A run's place, and one of its results."""


@dataclass
class RunView:
    """Games that are read as a `KeptRun`'s are: those in a checkpoint, or a part of a kept run."""

    path: Path
    manifest: Manifest
    draws: int
    results: Callable[[], Iterator[PlayedDraw]]
    usage: Sequence[Usage]

    @property
    def plan(self) -> Plan:
        return self.manifest.plan


Run = KeptRun | RunView


class MergedRuns:
    """The policies under test of all the runs. A policy that was only their opponent has no rows here."""

    def __init__(self, runs: Sequence[Run]) -> None:
        _refuse_mismatch(runs)
        self.runs, self.labels = runs, _labels(runs)
        self.shared_deals = 0
        """Among the results so far, those in which two runs had the same configuration, seat, opponent and seeds."""
        plans, pools = [run.plan for run in runs], _pools(runs)
        self._places = {entry: place for place, pool in enumerate(pools) for entry in pool}
        """A policy's place here, by its run's place and its place in that run."""
        given = [plans[pool[0][0]].names[pool[0][1]] for pool in pools]
        names = [
            f"{name} ({', '.join(self.labels[run] for run, _ in pool)})" if given.count(name) > 1 else name
            for name, pool in zip(given, pools, strict=True)
        ]
        self.names = [[names[self._places[run, policy]] for policy in plan.tested] for run, plan in enumerate(plans)]
        """For each run, what its policies are called here."""
        self._opponents = self._opponent_names()
        values: dict[str, dict[bool | int | float | str, None]] = defaultdict(dict)
        settings = [item for plan in plans for item in plan.settings.values.items()]
        for key, chosen in sorted(settings, key=lambda item: len(item[1]) == 1):  # an effect keeps its baseline
            values[key] |= dict.fromkeys(chosen)
        self.plan = Plan(
            names=tuple(names),
            families=tuple(dict.fromkeys(family for plan in plans for family in plan.families)),
            games=max(plan.games for plan in plans),
            field=plans[0].field,
            field_version=plans[0].field_version,
            round_robin=False,
            seed=plans[0].seed,
            turn_seconds=plans[0].turn_seconds,
            settings=GameSettings({key: list(given) for key, given in values.items()}),
            learners=tuple(
                name
                for plan, names in zip(plans, self.names, strict=True)
                for own, name in zip(plan.names, names, strict=False)
                if own in plan.learners
            ),
            unassisted=all(plan.unassisted for plan in plans),
            role=_common([plan.role for plan in plans]),
            opponent_kind=_common([plan.opponent_kind for plan in plans]),
        )
        self.usage = [sum((runs[run].usage[policy] for run, policy in pool), Usage()) for pool in pools]

    def results(self) -> Iterator[PlayedDraw]:
        positions, self.shared_deals = count(), 0
        dealt = [_parts(place, run) for place, run in enumerate(self.runs) if not run.plan.dataset]
        for _, same_number in groupby(heapq.merge(*dealt, key=_order), _order):
            deals: dict[tuple[str, int | None, int | None], list[_Part]] = defaultdict(list)
            for place, result in same_number:
                scenario = result.draw.scenario
                deals[scenario.family, scenario.opponent_seed, scenario.chance_seed].append((place, result))
            for parts in deals.values():
                yield self._joined(next(positions), parts)
        for place, run in enumerate(self.runs):
            for part in _parts(place, run) if run.plan.dataset else ():
                yield self._joined(next(positions), [part])

    def _joined(self, position: int, parts: Sequence[_Part]) -> PlayedDraw:
        """Each configuration that any of the runs played is one condition."""
        configs: list[Json] = []
        rows: list[Score] = []
        runs_by_game: dict[tuple[int, str, str], set[int]] = defaultdict(set)
        for place, (_, draw, own_rows) in parts:
            for row in (row for row in own_rows if (place, row.policy) in self._places):
                if (config := draw.conditions[row.condition].config) not in configs:
                    configs.append(config)
                condition, opponent = configs.index(config), self._opponents[place].get(row.opponent, row.opponent)
                rows.append(
                    row._replace(policy=self._places[place, row.policy], condition=condition, opponent=opponent)
                )
                runs_by_game[condition, row.player, opponent].add(place)
        self.shared_deals += any(len(places) > 1 for places in runs_by_game.values())
        draw = parts[0][1].draw
        conditions = [draw.scenario._replace(config=config) for config in configs]
        return PlayedDraw(position, draw._replace(conditions=conditions), rows)

    def _opponent_names(self) -> list[dict[str, str]]:
        """For each run, new names for the policies that were opponents. Namesakes keep one name only if unchanged."""
        versions: dict[str, dict[object, str]] = defaultdict(dict)
        met: list[dict[str, object]] = []
        for run, label in zip(self.runs, self.labels, strict=True):
            plan, records = run.plan, run.manifest.policies
            places = range(len(records)) if plan.round_robin else range(len(plan.tested), len(records))
            met.append({plan.names[place]: (records[place].fingerprint or label) for place in places})
            for name, version in met[-1].items():
                versions[name].setdefault(version, f"{name} ({label})")
        return [{name: versions[name][each[name]] for name in each if len(versions[name]) > 1} for each in met]


def _pools(runs: Sequence[Run]) -> list[list[tuple[int, int]]]:
    """Each policy of the merged run, as the places of runs and of their policies.

    One program that played the same kind of games under different seeds is one policy.
    """
    pools: list[list[tuple[int, int]]] = []

    def fits(entry: tuple[int, int], other: tuple[int, int]) -> bool:
        one, two = runs[entry[0]].manifest, runs[other[0]].manifest
        if one.plan.seed == two.plan.seed or not (one.plan.meets_house and two.plan.meets_house):
            return False
        kinds = {(str(plan.settings), plan.role, plan.opponent_kind, plan.unassisted) for plan in (one.plan, two.plan)}
        return len(kinds) == 1 and not one.policies[entry[1]].why_not(two.policies[other[1]])

    for entry in ((place, policy) for place, run in enumerate(runs) for policy in run.plan.tested):
        if pool := next((pool for pool in pools if all(fits(entry, other) for other in pool)), None):
            pool.append(entry)
        else:
            pools.append([entry])
    return pools


def _refuse_mismatch(runs: Sequence[Run]) -> None:
    if chosen := next((run for run in runs if run.plan.chosen), None):
        raise UsageError(f"--until-clear chose the games of {chosen.path}, so they join no others. Report on it alone.")
    for one, other in combinations(runs, 2):
        if one.path.resolve() == other.path.resolve():
            raise UsageError(f"{one.path} is given twice. Name each run once.")
        if one.plan.field_version != other.plan.field_version:
            raise UsageError(
                f"{one.path} is rated in the field {one.plan.field_version} and {other.path} in "
                f"{other.plan.field_version}, so their ratings do not compare. Report on each by itself."
            )


def _labels(runs: Sequence[Run]) -> list[str]:
    """The folders' names, with as many of their parents as tell them apart."""
    paths = [run.path.resolve().parts for run in runs]
    depth = next(depth for depth in count(1) if len({parts[-depth:] for parts in paths}) == len(paths))
    return [one_line("/".join(parts[-depth:]), 1000) for parts in paths]


def _parts(place: int, run: Run) -> Iterator[_Part]:
    return ((place, result) for result in run.results())


def _order(part: _Part) -> tuple[int, int]:
    return part[1].draw.seed, part[1].draw.number


def _common(values: Sequence[T]) -> T | None:
    return values[0] if len(set(values)) == 1 else None
