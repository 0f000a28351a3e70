"""What a game brought each of its policies. The analysis sums these, and `games.csv` has a row for each."""

from bisect import insort
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from glee_mcp.games import FORFEITS, OTHER, GameRecord, Match, Measures, Move, Player, Scenario
from graph_agent.evaluation.draws import Draw
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.policies.move_counts import MoveCounts

MYOPIC = "is_myopic"
"""The key of an imported persuasion whose buyer forgets each round. That is another game, and is kept apart."""
PROVIDER_REFUSAL = "provider_refusal"
"""The outcome of a game that could not go on because a model's provider kept refusing. It is void for both sides."""
UNFINISHED = (*FORFEITS, PROVIDER_REFUSAL)
"""The outcomes of games that have no measures, although the files of earlier releases give them some."""
WORST_GAMES = 3
"""How many are kept for each policy and family."""

T = TypeVar("T")


class GameFault(NamedTuple):
    """A failed attempt at a move. `kind` is `illegal`, `exception`, `timeout`, or the provider's `refusal`."""

    kind: str
    round: int
    cause: str


class Score(NamedTuple):
    """One policy's side of one game. Checkpoints store these fields in this order, so a new one goes last."""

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
    measures: Measures
    record: GameRecord | None = None
    """For a game that may be among the policy's worst, and if the plan `keeps_moves`, for each game's first side."""
    match_id: str = ""
    """Shared by both sides of a game. A checkpoint before format 4 did not keep it."""
    condition: int = 0
    forfeited: bool = False
    faults: Sequence[tuple[str, int, str]] = ()
    replies: Sequence[ReplyOutcome] = ()
    """What came of each of a model's replies. A checkpoint before format 3 did not keep it."""
    move_counts: MoveCounts | None = None
    """Only for a model player."""

    @classmethod
    def of(
        cls,
        match: Match,
        policy: int,
        game_id: str,
        player: Player,
        opponent: str,
        percentile: float | None,
        **rest: Any,
    ) -> "Score":
        """All that a finished match tells. The `rest` are the fields after `measures`."""
        state = match.state
        result = state["result"]["outcome"], state["round"], match.payoff(player), match.payoff(OTHER[player])
        return cls(policy, game_id, player, opponent, *result, percentile, match.measures(player), **rest)

    def with_moves(self, scenario: Scenario, moves: Sequence[Move]) -> "Score":
        """With the `record` of its game, whose result it knows."""
        result = {
            "outcome": "timeout" if self.outcome == PROVIDER_REFUSAL else self.outcome,
            "agreed_round": self.rounds,
            f"{self.player}_payoff": self.payoff,
            f"{OTHER[self.player]}_payoff": self.opponent_payoff,
        }
        return self._replace(record=GameRecord(scenario, moves, result))


class PlayedDraw(NamedTuple):
    """All the games of one draw. A draw counts whole or not at all, which keeps every comparison paired."""

    position: int
    draw: Draw
    scores: list[Score]


class WorstGames(Generic[T]):
    """The lowest-ranked games so far. Ties go to the earlier draw, so the order of arrival does not matter."""

    def __init__(self) -> None:
        self._kept: list[tuple[tuple[float, int, str], T]] = []

    def offer(self, percentile: float | None, position: int, game_id: str, item: T) -> bool:
        """Whether the game is among them now. A void one never is."""
        if percentile is None:
            return False
        rank = percentile, position, game_id
        if len(self._kept) == WORST_GAMES and rank >= self._kept[-1][0]:
            return False
        insort(self._kept, (rank, item), key=lambda kept: kept[0])
        del self._kept[WORST_GAMES:]
        return True

    def items(self) -> list[T]:
        return [item for _, item in self._kept]
