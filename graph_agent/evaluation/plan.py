"""What a run plays, and what is kept of each game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from glee_mcp.games import Json, Player
from graph_agent.evaluation.deals import Deal, deal


@dataclass(frozen=True)
class Plan:
    names: tuple[str, ...]
    """One for each policy, all different. Everything else knows a policy by its place here."""
    families: tuple[str, ...]
    games: int
    field: str
    field_version: str
    round_robin: bool
    seed: int
    turn_seconds: float

    @cached_property
    def lineups(self) -> Sequence[tuple[int, ...]]:
        """Who plays in each game of a deal: one policy against the field, or player_1 and player_2."""
        policies = range(len(self.names))
        if self.round_robin:
            return [lineup for pair in combinations(policies, 2) for lineup in (pair, pair[::-1])]
        return [(policy,) for policy in policies]

    @property
    def deals(self) -> int:
        """In a round robin each pair plays a deal twice, with the seats swapped."""
        return len(self.families) * ((self.games + 1) // 2 if self.round_robin else self.games)

    def deal(self, position: int) -> Deal:
        """The families take turns, so that a run that stops early has played them all."""
        number, family = divmod(position, len(self.families))
        return deal(self.seed, self.families[family], number)

    def pairs(self) -> Iterator[tuple[int, int]]:
        return combinations(range(len(self.names)), 2)


class Row(NamedTuple):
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
    """None where the opponent's forfeit made the game void."""
    forfeited: bool
    faults: Sequence[tuple[str, int, str]]
    deal_rate: float
    efficiency: float | None
    fairness: float | None
    own_gain: float
    replay: Json | None
    """Only for a game that may be among the policy's worst."""


class Outcome(NamedTuple):
    """All the games of one deal. A deal counts whole or not at all, which keeps every comparison paired."""

    position: int
    deal: Deal
    rows: list[Row]
