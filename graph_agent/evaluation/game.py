"""One game of policies against the field or each other, refereed and scored as the platform would."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from glee_mcp.arena.house import FIELDS, Field, Opponent
from glee_mcp.games import MAX_ATTEMPTS, OTHER, IllegalMove, Json, Match, Player, mend
from glee_mcp.text import one_line
from graph_agent.evaluation.deals import Deal, deal
from graph_agent.policies import Decision, PolicyError, ProviderError, Strategy
from graph_agent.policies.base import without_loss_hint
from graph_agent.policies.functions import failure

FORFEIT_PERCENTILE = 0.05
"""Where the platform ranks a player who timed out or made too many invalid moves."""


class OutOfTime(Exception):
    """The turn's clock ran out."""


class Fault(NamedTuple):
    kind: str
    """`illegal`, `exception` or `timeout`."""
    round: int
    cause: str


Refusal = tuple[Decision, str]
Ask = Callable[[Json, Refusal | None], Decision]
"""Gets a decision, given the pending game and the last attempt's refusal."""


@dataclass(slots=True)
class Seat:
    player: Player
    game_id: str
    ask: Ask
    may_lose: bool
    faults: list[Fault] = field(default_factory=list)
    forfeited: bool = False


class Game:
    """`seats` holds one policy, which then meets the deal's house opponent, or two."""

    def __init__(self, dealt: Deal, house: Field, *seats: Seat) -> None:
        self.deal, self.field = dealt, house
        self.seats = {seat.player: seat for seat in seats}
        self.match = Match.start(dealt.family, dealt.config, dealt.chance_seed)
        self.opponent: Opponent | None = None
        if len(seats) == 1:
            self.opponent = house.opponent(dealt.family, OTHER[seats[0].player], dealt.config, dealt.opponent_seed)

    def play(self) -> None:
        """Play to the end. Only a `ProviderError`, which is nobody's bad play, leaves the game unfinished."""
        match, state = self.match, self.match.state
        while "result" not in state:
            player = state["current_player"]
            if player in self.seats:
                self._take_turn(self.seats[player])
            elif self.opponent:
                match.play(self.opponent.move(match.view(player)))

    def time_out(self) -> None:
        seat = self.seats[self.match.on_turn]
        self._note(seat, "timeout", "took longer than GLEE_TURN_SECONDS for one move")
        self._forfeit(seat, "timeout")

    def percentile(self, player: Player) -> float | None:
        """The payoff's rank within its configuration and role; None if the other side's forfeit voids the game."""
        for seat in self.seats.values():
            if seat.forfeited:
                return FORFEIT_PERCENTILE if seat.player == player else None
        return self.field.percentile(self.deal.family, self.deal.config, player, self.match.payoff(player))

    def _take_turn(self, seat: Seat) -> None:
        match = self.match
        # The policy may change the dict that it gets, so its move is judged by the referee's own state.
        truth = {"game_family": self.deal.family, "your_player": seat.player, "game_state": match.state}
        refusal = None
        for _ in range(MAX_ATTEMPTS):
            try:
                decision = seat.ask(match.pending(seat.game_id), refusal)
            except OutOfTime:
                self.time_out()
                return
            except ProviderError:
                raise
            except PolicyError as error:
                refusal = None
                self._note(seat, "exception", str(error))
                continue
            try:
                match.play(mend(truth, decision.action, allow_loss=seat.may_lose, drop_extras=True).action)
                return
            except Exception as error:  # a function can return an object that fails to be read in any way
                reason = str(error) if isinstance(error, IllegalMove) else f"The move is unreadable: {error}"
                refusal = decision, reason
                # Where a model's reply holds no move, the policy has said why.
                said = decision.reason if not isinstance(decision.action, dict) else None
                self._note(seat, "illegal", said or without_loss_hint(reason))
        # On the platform a strategy that keeps raising sends nothing, and its clock runs out.
        self._forfeit(seat, "invalid_moves_exceeded" if seat.faults[-1].kind == "illegal" else "timeout")

    def _note(self, seat: Seat, kind: str, cause: str) -> None:
        seat.faults.append(Fault(kind, self.match.state["round"], one_line(cause)))

    def _forfeit(self, seat: Seat, outcome: str) -> None:
        seat.forfeited = True
        self.match.forfeit(outcome)


class Played(NamedTuple):
    percentile: float
    payoff: float
    player: Player
    opponent: str
    config: Json
    match: Match
    faults: list[Fault]


def play_game(
    strategy: Strategy, family: str, seed: int, number: int = 0, *, field: str = "house", name: str = "policy"
) -> Played:
    """Game `number` of `glee-agent eval --seed SEED`, for a plain function, on this thread and with no clock."""

    def ask(game: Json, refusal: Refusal | None) -> Decision:
        try:
            return Decision(strategy(game), "policy")
        except Exception as error:
            raise failure(error) from error

    dealt = deal(seed, family, number)
    seat = Seat(dealt.player, dealt.game_id(name), ask, may_lose=True)
    game = Game(dealt, FIELDS[field], seat)
    game.play()
    percentile = game.percentile(seat.player)
    assert percentile is not None and game.opponent  # the house never forfeits
    payoff = game.match.payoff(seat.player)
    return Played(percentile, payoff, seat.player, game.opponent.name, dealt.config, game.match, seat.faults)
