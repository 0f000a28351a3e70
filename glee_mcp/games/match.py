"""The referee of one game, and the one loop that plays it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import cast

from glee_mcp.games.family import AnyFamily
from glee_mcp.games.measures import Measures
from glee_mcp.games.registry import FAMILIES
from glee_mcp.games.state import State, finish, zero_payoffs
from glee_mcp.games.turn import RefereedView, pending_game
from glee_mcp.games.types import Action, Drawing, GameView, IllegalMove, Json, Move, OpponentInfo, PendingGame, Player

MAX_ATTEMPTS = 5
"""The invalid attempts at one move that end a game."""
FORFEITS = ("timeout", "invalid_moves_exceeded")


@dataclass(slots=True)
class Match:
    """One game of `family`. `state` is plain JSON and holds everything, so `Match(family, state)` resumes a game."""

    family: AnyFamily
    state: Json
    attempts: int = 0
    """How many attempts at the present move were refused."""
    log: list[Move] | None = None
    """Set it to a list to have every move added, with who chose it."""

    @classmethod
    def start(cls, family: str, config: Json, seed: int) -> "Match":
        """A new game of the family named `family`, in the configuration `config`. `seed` decides all its chance."""
        return cls(FAMILIES[family], FAMILIES[family].start(config, seed))

    @property
    def over(self) -> bool:
        return "result" in self.state

    @property
    def on_turn(self) -> Player:
        player: Player = self.state["current_player"]
        return player

    def play(self, action: object, response_time_ms: int = 0, chosen_by: str = "") -> Action:
        """Play for the player on turn and return the move as taken, or raise `IllegalMove` and change nothing.

        Args:
            action: The move, as a dict with the keys that the turn's `valid_actions` lists. Other keys are ignored.
            response_time_ms: How long the player took, for the game's history.
            chosen_by: Who chose it, for the `log`.
        """
        menu = self.family.menu(self.state)
        if menu is None:
            raise IllegalMove("Game is not active")
        move = menu.check(action)
        self.play_checked(move, response_time_ms, chosen_by)
        return move

    def play_checked(self, move: Action, response_time_ms: int = 0, chosen_by: str = "") -> None:
        """Play a move that the turn's menu has passed already."""
        state = self.state
        if self.log is not None:
            self.log.append(Move(state["round"], state["current_player"], move, chosen_by))
        self.family.apply(state, move, response_time_ms)
        self.attempts = 0

    @property
    def attempts_left(self) -> int:
        return MAX_ATTEMPTS - self.attempts

    def refuse(self, outcome: str = "invalid_moves_exceeded") -> None:
        """Count a refused attempt at the present move. The last one that is allowed forfeits with `outcome`."""
        self.attempts += 1
        if not self.attempts_left:
            self.forfeit(outcome)

    def forfeit(self, outcome: str) -> None:
        """End the game with `outcome`, one of `FORFEITS`, by the fault of the player on turn."""
        self.end(zero_payoffs(outcome))

    def end(self, result: Json) -> None:
        """End the game for a reason that is outside its rules."""
        finish(cast(State, self.state), result)

    def view(self, player: Player) -> Json:
        """A copy of the `game_state` that `player` may see."""
        view: Json = self.family.view(self.state, player)
        return view

    def moves(self) -> list[Move]:
        """Every move so far, with what chance drew for its round. Only a `log` says who chose them."""
        moves = self.family.moves(self.state) if self.log is None else self.log
        if drawn := self.family.qualities(self.state):
            return [Move(*move[:4], drawn.get(move.round), *move[5:]) for move in moves]
        return moves

    def payoff(self, player: Player) -> float:
        """What the finished game paid `player`."""
        return float(self.state["result"][f"{player}_payoff"])

    def measures(self, player: Player) -> Measures:
        """Of the finished game. A forfeit has none: it shows that a player failed, and not how it plays."""
        return Measures() if self.state["result"]["outcome"] in FORFEITS else self.family.measures(self.state, player)

    def pending(self, game_id: str, opponent: OpponentInfo | None = None, drawn: Drawing | None = None) -> PendingGame:
        """What a policy is given for the player on turn: the game `game_id`, against `opponent` (hidden if None)."""
        return pending_game(game_id, self.family, self.on_turn, self.view(self.on_turn), opponent, drawn)

    def to_judge(self, game_id: str, player: Player) -> GameView:
        """What `player`'s moves are mended against. It follows the game, and is not to be shown to the player."""
        game = RefereedView(game_id=game_id, game_family=self.family.name, your_player=player, game_state=self.state)
        return cast(GameView, game)


def play(match: Match, players: Mapping[Player, Callable[[Json], object]], chosen_by: str = "house") -> Match:
    """Play to the end, or to a seat that has no player here. A player takes its view, and gives a legal move."""
    state = match.state
    while "result" not in state and (player := players.get(seat := state["current_player"])):
        match.play(player(match.view(seat)), 0, chosen_by)
    return match
