"""Running sums over a run's games. Their size does not grow with the number of games."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, repeat
from typing import NamedTuple

from glee_mcp.games import FAMILIES, Scenario
from glee_mcp.statistics import PairedMeans, RunningMean
from graph_agent.analysis.groups import GivenKeys, GroupTally
from graph_agent.analysis.sums import Figures, Means, MeasureSums, change, figures_of, mean_of
from graph_agent.analysis.types import FaultTotal
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import MYOPIC, PROVIDER_REFUSAL, PlayedDraw, Score, WorstGames
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.policies.move_counts import MoveCounts, summed

SITUATION = "situation"
"""The breakdown by role and kind of configuration together, or by role and opponent."""
WHOLE = "family", ""
"""The cell of all games."""
MAX_CAUSES = 50
"""For each policy and family. Faults with yet other causes are only counted."""

_NUMBER = re.compile(r"(?<!line )\b\d[\d,.]*")

Cell = tuple[str, str]
"""A dimension and a label, such as `role` and `alice`."""


class _Game(NamedTuple):
    row: Score
    scenario: Scenario
    figures: Figures
    cells: list[Cell]


@dataclass
class FamilyTally:
    """One policy in one family."""

    sums: MeasureSums = field(default_factory=MeasureSums)
    """Of the games that are not void."""
    breakdown: Means[Cell] = field(default_factory=Means)
    winnable: Means[Cell] = field(default_factory=Means)
    """Without the games in which nobody can gain. It is needed, and kept up, only while there are no `pairs`."""
    pairs: dict[int, "PairTally"] = field(default_factory=dict)
    """By the place of each other policy that has played a same game."""
    counts: Counter[str] = field(default_factory=Counter)
    replies: Counter[ReplyOutcome] = field(default_factory=Counter)
    moves: MoveCounts | None = None
    causes: dict[tuple[str, str], FaultTotal] = field(default_factory=dict)
    worst: WorstGames[tuple[Draw, Score]] = field(default_factory=WorstGames)

    @property
    def percentile(self) -> RunningMean:
        return self.sums.means["rating"]

    def add(self, result: PlayedDraw, games: list[_Game]) -> None:
        """Count the policy's games of one scenario."""
        family, rated = FAMILIES[result.draw.family], []
        for game in games:
            row = game.row
            self._count(result.draw, row)
            if row.percentile is not None:
                rated.append(game)
                self.sums.add_theory(game.figures, family, game.scenario.config, row.player)
            if row.record:
                self.worst.offer(row.percentile, result.position, row.game_id, (result.draw, row))
        self.sums.add([game.figures for game in rated])
        self.breakdown.add([zip(game.cells, repeat(game.row.percentile)) for game in rated])
        winnable = [game for game in rated if family.allows_deal(game.scenario.config)]
        if not self.pairs:
            self.winnable.add([zip(game.cells, repeat(game.row.percentile)) for game in winnable])
        self.counts["hopeless"] += len(rated) - len(winnable)

    def _count(self, draw: Draw, row: Score) -> None:
        self.counts["void" if row.percentile is None else "played"] += 1
        self.counts["void_by_refusal"] += row.outcome == PROVIDER_REFUSAL
        self.counts["forfeits"] += row.forfeited
        if row.move_counts:
            self.moves = summed([self.moves, row.move_counts])
        if row.replies:
            self.replies.update(row.replies)
        for kind, _, cause in row.faults:
            self.counts[kind] += 1
            causes, alike = self.causes, (kind, _NUMBER.sub("#", cause))
            if alike not in causes and len(causes) < MAX_CAUSES:
                causes[alike] = FaultTotal(
                    family=draw.family, kind=kind, example=cause, first_game=draw.number, count=0
                )
            if alike in causes:
                causes[alike]["count"] += 1


class _Seat(NamedTuple):
    """One policy's games in one place of a scenario. Only in a round robin are they several."""

    total: float
    rated: int
    """The sum and the number of the percentiles."""
    figures: Figures
    cells: list[Cell]


_Side = dict[Hashable, _Seat]
"""Two policies have played the same game if they sat in the same place."""


@dataclass
class PairTally:
    """Two policies in one family, over the draws in which both have games."""

    deals: int = 0
    """The draws in which they played a same game."""
    shared: PairedMeans = field(default_factory=PairedMeans)
    apart: PairedMeans = field(default_factory=PairedMeans)
    """Over the other scenarios, such as single matches between the two."""
    changes: MeasureSums = field(default_factory=MeasureSums)
    """The first's figures minus the second's in the same game."""
    gaps: Means[Cell] = field(default_factory=Means)
    """The same for the percentiles in each cell."""

    def add(self, first: _Side, second: _Side) -> None:
        if not (same := [(seat, second[place]) for place, seat in first.items() if place in second]):
            self.apart.add(_score(first.values()), _score(second.values()))
            return
        self.deals += 1
        self.shared.add(_score([one for one, _ in same]), _score([two for _, two in same]))
        changes = [change(one.figures, two.figures) for one, two in same]
        self.changes.add(changes)
        self.gaps.add([zip(seat.cells, repeat(each[0])) for (seat, _), each in zip(same, changes, strict=True)])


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

    @property
    def is_settled(self) -> bool:
        """Whether further results would not count."""
        return False

    def add(self, result: PlayedDraw) -> None:
        self.next_position = result.position + 1
        if result.draw.scenario.config.get(MYOPIC):
            self.myopic_games += 1
            if MYOPIC in self.groups.keys:
                self.groups.add(result)
            return
        games: dict[int, list[_Game]] = defaultdict(list)
        for game in _games(result):
            games[game.row.policy].append(game)
        for policy, own in games.items():
            self.records[policy][result.draw.family].add(result, own)
        self.groups.add(result)
        if len(games) > 1:
            self._compare(result.draw.family, {each: games[each] for each in sorted(games) if each in self.plan.tested})

    def _compare(self, family: str, games: dict[int, list[_Game]]) -> None:
        sides = {policy: self._side(own) for policy, own in games.items()}
        against: dict[tuple[int, str], list[_Game]] = defaultdict(list)
        for game in (game for own in games.values() for game in own) if self.plan.round_robin else ():
            against[game.row.policy, game.row.opponent].append(game._replace(cells=[]))
        for first, second in combinations(sides, 2):
            (pair := self.pairs[first, second, family]).add(sides[first], sides[second])
            if pair.deals == 1:
                self.records[first][family].pairs[second] = self.records[second][family].pairs[first] = pair
            if met := against.get((first, self.plan.names[second])):
                answered = against[second, self.plan.names[first]]
                self.head_to_head[first, second, family].add(self._side(met), self._side(answered))

    def _side(self, games: list[_Game]) -> _Side:
        """In a round robin, two policies cannot have the same rivals: each has the other."""
        round_robin = self.plan.round_robin
        places: dict[Hashable, list[_Game]] = defaultdict(list)
        for game in games:
            places[game.row.condition, game.row.player, round_robin or game.row.opponent].append(game)
        side = {}
        for place, own in places.items():
            rated = [game.row.percentile for game in own if game.row.percentile is not None]
            cells = own[0].cells[:-2] if round_robin else own[0].cells  # the last two name the opponent
            side[place] = _Seat(sum(rated), len(rated), mean_of([game.figures for game in own]), cells)
        return side


def _games(result: PlayedDraw) -> Iterator[_Game]:
    family = FAMILIES[result.draw.family]
    situations = [family.labels(each.config) for each in result.draw.conditions]
    for row in result.scores:
        scenario, role = result.draw.conditions[row.condition], family.role(row.player)
        labels = situations[row.condition] | family.own_labels(scenario.config, row.player)
        cells = [
            WHOLE,
            ("role", role),
            *labels.items(),
            (SITUATION, ", ".join([f"as {role}", *labels.values()])),
            ("opponent", row.opponent),
            (SITUATION, f"as {role} against {row.opponent}"),
        ]
        yield _Game(row, scenario, figures_of(row), cells)


def _score(seats: Collection[_Seat]) -> tuple[float, int]:
    return sum(seat.total for seat in seats), sum(seat.rated for seat in seats)
