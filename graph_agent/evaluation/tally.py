"""Running sums over a run's games. Their size does not grow with the number of games."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from glee_mcp.games import FAMILIES
from glee_mcp.games.measures import measures_for
from graph_agent.evaluation.deals import Deal
from graph_agent.evaluation.plan import Outcome, Plan, Row
from graph_agent.evaluation.replays import Worst
from graph_agent.evaluation.statistics import Mean, Pairing

MEASURES = ("deal_rate", "efficiency", "fairness", "own_gain")
SITUATION = "situation"
"""The breakdown by role and kind of configuration together, or by role and opponent."""
MAX_CAUSES = 50
"""For each policy and family. Faults with yet other causes are only counted."""

_NUMBER = re.compile(r"(?<!line )\b\d[\d,.]*")


@dataclass(slots=True)
class Cause:
    kind: str
    example: str
    first_game: int
    count: int = 0


@dataclass
class Record:
    """One policy in one family."""

    percentile: Mean = field(default_factory=Mean)
    breakdown: dict[tuple[str, str], Mean] = field(default_factory=lambda: defaultdict(Mean))
    counts: Counter[str] = field(default_factory=Counter)
    sums: dict[str, float] = field(default_factory=lambda: dict.fromkeys(MEASURES, 0.0))
    undefined: Counter[str] = field(default_factory=Counter)
    causes: dict[tuple[str, str], Cause] = field(default_factory=dict)
    worst: Worst[tuple[Deal, Row]] = field(default_factory=Worst)

    def add(self, outcome: Outcome, rows: list[Row], situation: dict[str, str]) -> tuple[float, int]:
        """Count the policy's games of one deal. Returns the sum and the number of their percentiles."""
        total, rated = 0.0, 0
        scores: dict[tuple[str, str], list[float]] = defaultdict(list)
        for row in rows:
            self._count(outcome.deal, row)
            if row.percentile is None:
                self.counts["void"] += 1
                continue
            total, rated = total + row.percentile, rated + 1
            role = FAMILIES[outcome.deal.family].role(row.player)
            labels = situation | measures_for(outcome.deal.family).own_situation(outcome.deal.config, row.player)
            for cell in (
                ("role", role),
                *labels.items(),
                ("opponent", row.opponent),
                (SITUATION, ", ".join([f"as {role}", *labels.values()])),
                (SITUATION, f"as {role} against {row.opponent}"),
            ):
                scores[cell].append(row.percentile)
            if row.replay:
                self.worst.offer(row.percentile, outcome.position, row.game_id, (outcome.deal, row))
        for cell, values in scores.items():
            self.breakdown[cell].add(sum(values), len(values))
        if rated:
            self.percentile.add(total, rated)
        return total, rated

    def _count(self, dealt: Deal, row: Row) -> None:
        self.counts["played"] += 1
        self.counts["forfeits"] += row.forfeited
        for name, value in zip(MEASURES, (row.deal_rate, row.efficiency, row.fairness, row.own_gain), strict=True):
            if value is None:
                self.undefined[name] += 1
            else:
                self.sums[name] += value
        for kind, _, cause in row.faults:
            self.counts[kind] += 1
            alike = kind, _NUMBER.sub("#", cause)
            if alike not in self.causes and len(self.causes) < MAX_CAUSES:
                self.causes[alike] = Cause(kind, cause, dealt.number)
            if alike in self.causes:
                self.causes[alike].count += 1


@dataclass
class Duel:
    """Two means over the same deals."""

    first: Mean = field(default_factory=Mean)
    second: Mean = field(default_factory=Mean)
    pairing: Pairing = field(default_factory=Pairing)

    def add(self, first: tuple[float, int], second: tuple[float, int]) -> None:
        for mean, (total, games) in ((self.first, first), (self.second, second)):
            if games:
                mean.add(total, games)
        self.pairing.add(*first, *second)


class Tally:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.records = [{family: Record() for family in plan.families} for _ in plan.names]
        self.duels = {pair: {family: Duel() for family in plan.families} for pair in plan.pairs()}
        self.head_to_head = {pair: {family: Duel() for family in plan.families} for pair in plan.pairs()}
        """In a round robin, over only the games that the two played against each other."""

    def add(self, outcome: Outcome) -> None:
        family = outcome.deal.family
        situation = measures_for(family).situation(outcome.deal.config)
        rows: list[list[Row]] = [[] for _ in self.records]
        for row in outcome.rows:
            rows[row.policy].append(row)
        scores = [records[family].add(outcome, own, situation) for records, own in zip(self.records, rows, strict=True)]
        for (first, second), duels in self.duels.items():
            duels[family].add(scores[first], scores[second])
            if self.plan.round_robin:
                met = _against(rows[first], self.plan.names[second]), _against(rows[second], self.plan.names[first])
                self.head_to_head[first, second][family].add(*met)


def _against(rows: list[Row], opponent: str) -> tuple[float, int]:
    percentiles = [row.percentile for row in rows if row.opponent == opponent and row.percentile is not None]
    return sum(percentiles), len(percentiles)
