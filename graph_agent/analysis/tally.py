"""Running sums over a run's games. Their size does not grow with the number of games."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from glee_mcp.games import FAMILIES
from glee_mcp.statistics import PairedMeans, RunningMean
from graph_agent.analysis.groups import GivenKeys, GroupTally
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import MYOPIC, PROVIDER_REFUSAL, PlayedDraw, Score, WorstGames
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.policies.move_counts import MoveCounts, summed

MEASURES = ("deal_rate", "efficiency", "fairness", "own_gain")
SITUATION = "situation"
"""The breakdown by role and kind of configuration together, or by role and opponent."""
MAX_CAUSES = 50
"""For each policy and family. Faults with yet other causes are only counted."""

_NUMBER = re.compile(r"(?<!line )\b\d[\d,.]*")


@dataclass(slots=True)
class FaultCount:
    """How often one cause of a fault came up."""

    kind: str
    example: str
    first_game: int
    count: int = 0


@dataclass
class FamilyTally:
    """One policy in one family."""

    percentile: RunningMean = field(default_factory=RunningMean)
    breakdown: dict[tuple[str, str], RunningMean] = field(default_factory=lambda: defaultdict(RunningMean))
    counts: Counter[str] = field(default_factory=Counter)
    sums: dict[str, float] = field(default_factory=lambda: dict.fromkeys(MEASURES, 0.0))
    undefined: Counter[str] = field(default_factory=Counter)
    replies: Counter[ReplyOutcome] = field(default_factory=Counter)
    moves: MoveCounts | None = None
    causes: dict[tuple[str, str], FaultCount] = field(default_factory=dict)
    worst: WorstGames[tuple[Draw, Score]] = field(default_factory=WorstGames)

    def add(self, result: PlayedDraw, rows: list[Score], situations: list[dict[str, str]]) -> None:
        """Count the policy's games of one scenario."""
        total, rated = 0.0, 0
        scores: dict[tuple[str, str], list[float]] = defaultdict(list)
        for row in rows:
            self._count(result.draw, row)
            if row.percentile is None:
                continue
            total, rated = total + row.percentile, rated + 1
            role = FAMILIES[result.draw.family].role(row.player)
            scenario = result.draw.conditions[row.condition]
            labels = situations[row.condition] | FAMILIES[scenario.family].own_labels(scenario.config, row.player)
            for cell in (
                ("role", role),
                *labels.items(),
                ("opponent", row.opponent),
                (SITUATION, ", ".join([f"as {role}", *labels.values()])),
                (SITUATION, f"as {role} against {row.opponent}"),
            ):
                scores[cell].append(row.percentile)
            if row.record:
                self.worst.offer(row.percentile, result.position, row.game_id, (result.draw, row))
        for cell, values in scores.items():
            self.breakdown[cell].add(sum(values), len(values))
        if rated:
            self.percentile.add(total, rated)

    def _count(self, draw: Draw, row: Score) -> None:
        void = row.percentile is None
        self.counts["void" if void else "played"] += 1
        self.counts["void_by_refusal"] += row.outcome == PROVIDER_REFUSAL
        self.counts["forfeits"] += row.forfeited
        if row.move_counts:
            self.moves = summed([self.moves, row.move_counts])
        for outcome in row.replies:
            self.replies[outcome] += 1
        measures = zip(MEASURES, (row.deal_rate, row.efficiency, row.fairness, row.own_gain), strict=True)
        for name, value in () if void else measures:
            if value is None:
                self.undefined[name] += 1
            else:
                self.sums[name] += value
        for kind, _, cause in row.faults:
            self.counts[kind] += 1
            alike = kind, _NUMBER.sub("#", cause)
            if alike not in self.causes and len(self.causes) < MAX_CAUSES:
                self.causes[alike] = FaultCount(kind, cause, draw.number)
            if alike in self.causes:
                self.causes[alike].count += 1


class _Side(NamedTuple):
    """Some of one policy's games in one scenario."""

    rows: list[Score]
    places: frozenset[Hashable]
    """Where it sat in them. Two policies have played the same game if they sat in the same place."""
    score: tuple[float, int]
    """The sum and the number of the percentiles."""


@dataclass
class PairTally:
    """Two policies in one family, over the draws in which both have games."""

    deals: int = 0
    """The draws in which they played a same game."""
    shared: PairedMeans = field(default_factory=PairedMeans)
    apart: PairedMeans = field(default_factory=PairedMeans)
    """Over the other scenarios, such as single matches between the two."""


PairTallies = dict[tuple[int, int, str], PairTally]
"""By the two policies' places and the family."""


class Tally:
    """The running sums of a whole run. A result may have rows for only some policies, seats and conditions.

    `by` names the keys to group by. A key that no game turns out to have is refused by `summarise`.
    """

    def __init__(self, plan: Plan, by: GivenKeys = None) -> None:
        self.plan = plan
        self.records = [{family: FamilyTally() for family in plan.families} for _ in plan.names]
        self.pairs: PairTallies = defaultdict(PairTally)
        self.head_to_head: PairTallies = defaultdict(PairTally)
        """In a round robin, over only the games that the two played against each other."""
        self.groups = GroupTally(plan, by)
        self.myopic_games = 0
        """Imported ones, which count only in groups that tell them apart."""
        self.next_position = 0

    def add_if_next(self, results: Iterable[PlayedDraw]) -> None:
        """Count those that come in the plan's order, so that every sum is the same however the work was spread."""
        for result in results:
            if result.position == self.next_position:
                self.add(result)

    def add(self, result: PlayedDraw) -> None:
        self.next_position = result.position + 1
        if result.draw.scenario.config.get(MYOPIC):
            self.myopic_games += 1
            if MYOPIC in self.groups.keys:
                self.groups.add(result)
            return
        family = result.draw.family
        configs = [each.config for each in result.draw.conditions]
        situations = [FAMILIES[family].labels(config) for config in configs]
        rows: dict[int, list[Score]] = defaultdict(list)
        for row in result.scores:
            rows[row.policy].append(row)
        for policy, own in rows.items():
            self.records[policy][family].add(result, own, situations)
        self.groups.add(result)
        if len(rows) > 1:
            self._compare(family, {policy: rows[policy] for policy in sorted(rows) if policy in self.plan.tested})

    def _compare(self, family: str, rows: dict[int, list[Score]]) -> None:
        sides = {policy: self._side(own) for policy, own in rows.items()}
        against: dict[tuple[int, str], list[Score]] = defaultdict(list)
        for row in (row for own in rows.values() for row in own) if self.plan.round_robin else ():
            against[row.policy, row.opponent].append(row)
        for first, second in combinations(sides, 2):
            self._add_pair(self.pairs[first, second, family], sides[first], sides[second])
            if met := against.get((first, self.plan.names[second])):
                answered = against[second, self.plan.names[first]]
                self._add_pair(self.head_to_head[first, second, family], self._side(met), self._side(answered))

    def _add_pair(self, pair: PairTally, first: _Side, second: _Side) -> None:
        if first.places != second.places:
            shared = first.places & second.places
            if not shared:
                pair.apart.add(first.score, second.score)
                return
            first, second = (self._side([r for r in side.rows if self._place(r) in shared]) for side in (first, second))
        pair.deals += 1
        pair.shared.add(first.score, second.score)

    def _side(self, rows: list[Score]) -> _Side:
        percentiles = [row.percentile for row in rows if row.percentile is not None]
        return _Side(rows, frozenset(map(self._place, rows)), (sum(percentiles), len(percentiles)))

    def _place(self, row: Score) -> Hashable:
        """In a round robin, two policies cannot have the same rivals: each has the other."""
        return row.condition, row.player, self.plan.round_robin or row.opponent
