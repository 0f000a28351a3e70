"""What a run plays, and what is kept of each game."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from glee_mcp.arena.house import FIELDS
from glee_mcp.games import Action, GameSettings, Player
from graph_agent.analysis.worst_games import Replay
from graph_agent.evaluation.scenarios import Scenario, draw_scenario
from graph_agent.evaluation.seating import seats_for
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.policies.move_counts import MoveCounts


class Lineup(NamedTuple):
    """One game of a scenario: who plays, by their places in the plan, and under which of its conditions."""

    policies: tuple[int, ...]
    """One policy against the field; a policy and the run's rival; or in a round robin, player_1 and player_2."""
    condition: int = 0


@dataclass(frozen=True)
class Plan:
    """Which games a run plays."""

    names: tuple[str, ...]
    """One for each policy, all different. Everything else knows a policy by its place here."""
    families: tuple[str, ...]
    games: int
    field: str
    field_version: str
    round_robin: bool
    seed: int
    turn_seconds: float
    settings: GameSettings = dataclasses.field(default_factory=GameSettings)
    role: str | None = None
    opponent_kind: str | None = None
    has_rival: bool = False
    """Whether the last of `names` is not under test, but is the opponent of all the others."""
    unassisted: bool = False
    """Whether the policies' turns are `as_unassisted`."""
    keeps_moves: bool = False
    """Whether the rows carry their matches' moves, for a run folder."""
    dataset: str | None = None
    """Names the source of games that were imported. Each is a scenario of its own, with no seeds and no pairing."""

    def identity(self) -> list[object]:
        """What a checkpoint is named by. A plan that the first release could make has the name that it had there."""
        first = [self.names, self.families, self.games, self.field, self.field_version, self.round_robin, self.seed]
        later = [str(self.settings), self.role, self.opponent_kind, self.has_rival]
        return [*first, self.turn_seconds, *(later if any(later) else ()), *["unassisted"] * self.unassisted]

    def options(self) -> dict[str, str]:
        """Each part of `identity`, in the words of a command."""
        values = {
            "the policies": " ".join(self.names[: len(self.tested)]),
            "--family": " ".join(self.families),
            "--games": str(self.games),
            "--field": f"{self.field} (version {self.field_version})",
            "--round-robin": self.round_robin,
            "--seed": str(self.seed),
            "GLEE_TURN_SECONDS": f"{self.turn_seconds:g}",
            "--set": str(self.settings),
            "--role": self.role,
            "--opponent": self.names[-1] if self.has_rival else self.opponent_kind,
            "--unassisted": self.unassisted,
        }
        return {
            name: name if value is True else f"{name} {value}" if value else f"no {name}"
            for name, value in values.items()
        }

    @property
    def tested(self) -> range:
        """The places of the policies that are under test."""
        return range(len(self.names) - self.has_rival)

    @cached_property
    def lineups(self) -> Mapping[str, Sequence[Lineup]]:
        """By family, the games of one scenario."""
        if self.round_robin:
            players: list[tuple[int, ...]] = [seated for pair in self.pairs() for seated in (pair, pair[::-1])]
        else:
            players = [(policy, len(self.tested)) if self.has_rival else (policy,) for policy in self.tested]
        conditions = {family: range(len(self.settings.conditions(family))) for family in self.families}
        return {
            family: [Lineup(policies, condition) for condition in conditions[family] for policies in players]
            for family in self.families
        }

    @cached_property
    def _seats(self) -> Mapping[str, Sequence[Player]]:
        house = FIELDS[self.field]
        return {family: seats_for(family, house, self.role, self.opponent_kind) for family in self.families}

    @property
    def scenarios(self) -> int:
        """In a round robin each pair plays a scenario twice, with the seats swapped."""
        return len(self.families) * ((self.games + 1) // 2 if self.round_robin else self.games)

    def family_at(self, position: int) -> str:
        """The families take turns, so that a run that stops early has played them all."""
        return self.families[position % len(self.families)]

    def position_of(self, family: str, number: int) -> int:
        return number * len(self.families) + self.families.index(family)

    def scenario(self, position: int) -> Scenario:
        family, number = self.family_at(position), position // len(self.families)
        return draw_scenario(self.seed, family, number, self.settings, self._seats[family], self.opponent_kind)

    def games_in(self, scenarios: int) -> int:
        """In the first so many."""
        rounds, more = divmod(scenarios, len(self.families))
        return sum(len(games) * (rounds + (place < more)) for place, games in enumerate(self.lineups.values()))

    def pairs(self) -> Iterator[tuple[int, int]]:
        return combinations(self.tested, 2)


MYOPIC = "is_myopic"
"""The key of an imported persuasion whose buyer forgets each round. That is another game, and is kept apart."""
PROVIDER_REFUSAL = "provider_refusal"
"""The outcome of a game that could not go on because a model's provider kept refusing. It is void for both sides."""


class GameFault(NamedTuple):
    """A failed attempt at a move. `kind` is `illegal`, `exception`, `timeout`, or the provider's `refusal`."""

    kind: str
    round: int
    cause: str


class Move(NamedTuple):
    """A move of either side, or a failed attempt at one. It is carried as a plain tuple, which pickles fastest."""

    round: int
    player: Player
    chosen_by: str
    """`house`, or a policy's `Decision.chosen_by`."""
    action: Action
    """Empty for a failed attempt."""
    quality: str | None = None
    """In persuasion, that of the round's unit: `high` or `low`."""
    fault: str | None = None
    """For a failed attempt, its `GameFault.kind`."""
    cause: str | None = None


MoveTuple = tuple[int, Player, str, Action, str | None, str | None, str | None]


class GameRow(NamedTuple):
    """One policy's side of one game. Checkpoints store these fields in this order."""

    policy: int
    game_id: str
    player: Player
    opponent: str
    outcome: str
    rounds: int
    payoff: float
    opponent_payoff: float
    percentile: float | None
    """None where the opponent's forfeit or a provider's refusal made the game void."""
    forfeited: bool
    faults: Sequence[tuple[str, int, str]]
    deal_rate: float
    efficiency: float | None
    fairness: float | None
    own_gain: float
    replay: Replay | None
    """Only for a game that may be among the policy's worst."""
    replies: Sequence[ReplyOutcome] = ()
    """What came of each of a model's replies. A checkpoint before format 3 did not keep it."""
    condition: int = 0
    match_id: str = ""
    """Shared by both sides of a game. A checkpoint before format 4 did not keep it."""
    moves: Sequence[MoveTuple] = ()
    """Both sides' `Move`s, on the first row of a match, if the plan `keeps_moves`."""
    move_counts: MoveCounts | None = None
    """Only for a model player."""


class ScenarioResult(NamedTuple):
    """All the games of one scenario. A scenario counts whole or not at all, which keeps every comparison paired."""

    position: int
    scenario: Scenario
    rows: list[GameRow]
