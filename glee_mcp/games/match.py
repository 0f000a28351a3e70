"""The referee of one game."""

from dataclasses import dataclass

from glee_mcp.games.family import Family, finish, zero_payoffs
from glee_mcp.games.registry import FAMILIES
from glee_mcp.games.turn import pending_game
from glee_mcp.games.types import Action, IllegalMove, Json, OpponentInfo, PendingGame, Player

MAX_ATTEMPTS = 5
"""The invalid attempts at one move that end a game."""
FORFEITS = ("timeout", "invalid_moves_exceeded")


@dataclass(slots=True)
class Match:
    """One game of `family`. `state` is plain JSON and holds everything, so `Match(family, state)` resumes a game."""

    family: Family
    state: Json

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

    def play(self, action: object, response_time_ms: int = 0) -> Action:
        """Play for the player on turn and return the move as taken, or raise `IllegalMove` and change nothing.

        Args:
            action: The move, as a dict with the keys that the turn's `valid_actions` lists. Other keys are ignored.
            response_time_ms: How long the player took, for the game's history.
        """
        menu = self.family.menu(self.state)
        if menu is None:
            raise IllegalMove("Game is not active")
        move = menu.check(action)
        self.family.apply(self.state, move, response_time_ms)
        return move

    def forfeit(self, outcome: str) -> None:
        """End the game with `outcome`, one of `FORFEITS`, by the fault of the player on turn."""
        finish(self.state, zero_payoffs(outcome))

    def view(self, player: Player) -> Json:
        """A copy of the `game_state` that `player` may see."""
        return self.family.view(self.state, player)

    def payoff(self, player: Player) -> float:
        """What the finished game paid `player`."""
        return float(self.state["result"][f"{player}_payoff"])

    def pending(self, game_id: str, opponent: OpponentInfo | None = None) -> PendingGame:
        """What a policy is given for the player on turn: the game `game_id`, against `opponent` (hidden if None)."""
        return pending_game(game_id, self.family, self.on_turn, self.view(self.on_turn), opponent)
