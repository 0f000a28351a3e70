"""What a run plays, and what is kept of each game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from glee_mcp.games import Player
from graph_agent.evaluation.replays import Replay
from graph_agent.evaluation.scenarios import Scenario, draw_scenario
from graph_agent.replies import ReplyOutcome

Lineup = tuple[int, ...]
"""Who plays a game, by their places in the plan: one policy against the field, or player_1 and player_2."""


@dataclass(frozen=True)
class Plan:
    """Which games a run plays. A checkpoint is named by a digest of these fields, in this order."""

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
    def lineups(self) -> Sequence[Lineup]:
        """Who plays in each game of a scenario."""
        policies = range(len(self.names))
        if self.round_robin:
            return [lineup for pair in combinations(policies, 2) for lineup in (pair, pair[::-1])]
        return [(policy,) for policy in policies]

    @property
    def scenarios(self) -> int:
        """In a round robin each pair plays a scenario twice, with the seats swapped."""
        return len(self.families) * ((self.games + 1) // 2 if self.round_robin else self.games)

    def scenario(self, position: int) -> Scenario:
        """The families take turns, so that a run that stops early has played them all."""
        number, family = divmod(position, len(self.families))
        return draw_scenario(self.seed, self.families[family], number)

    def games_in(self, scenarios: int) -> int:
        return scenarios * len(self.lineups)

    def pairs(self) -> Iterator[tuple[int, int]]:
        return combinations(range(len(self.names)), 2)


PROVIDER_REFUSAL = "provider_refusal"
"""The outcome of a game that could not go on because a model's provider kept refusing. It is void for both sides."""


class GameFault(NamedTuple):
    """A failed attempt at a move. `kind` is `illegal`, `exception`, `timeout`, or the provider's `refusal`."""

    kind: str
    round: int
    cause: str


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


class ScenarioResult(NamedTuple):
    """All the games of one scenario. A scenario counts whole or not at all, which keeps every comparison paired."""

    position: int
    scenario: Scenario
    rows: list[GameRow]
