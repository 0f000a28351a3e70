"""A finished game of our arena, dealt again, to see what the advisor makes of the same opponent and the same luck."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from glee_mcp.advisor import strategy
from glee_mcp.arena.house import FIELDS
from glee_mcp.games import OTHER, Action, GameRead, IllegalMove, Json, Match, Player, moves_so_far

FIELD = FIELDS["house"]


@dataclass(frozen=True)
class Replay:
    """What it takes to play a finished game again, from any of the player's turns."""

    family: str
    me: Player
    config: Json
    seed: int
    moves: list[Action]
    opponent: Callable[[Json], Action] | None
    """The opponent's move in its own view. None unless it is the house, since nobody else can be played again."""

    @classmethod
    def of(cls, game: GameRead, review: Mapping[str, Any]) -> "Replay | None":
        """None unless the review gives the seeds of a game that this version deals and ranks as the arena did."""
        seeds, family, me = review.get("seeds"), game["game_family"], game["your_player"]
        if not seeds or review.get("field") != FIELD.version:
            return None
        config, met, opponent = review["config"], review.get("opponent") or {}, None
        if met.get("type") == "house" and any(kind.name == met["name"] for kind in FIELD.kinds(family, OTHER[me])):
            opponent = FIELD.opponent(family, OTHER[me], config, seeds["house"], met["name"]).move
        replay = cls(family, me, config, seeds["game"], [move for _, _, move in moves_so_far(game)], opponent)
        try:
            played = replay.as_played()
        except IllegalMove:
            return None
        return replay if played.over and played.view(me)["result"] == game.get("result") else None

    def as_played(self, until_round: int | None = None) -> Match:
        """The referee's match after the game's own moves: all, or those before the player's turn in `until_round`."""
        match = Match.start(self.family, self.config, self.seed)
        for move in self.moves:
            if match.on_turn == self.me and until_round is not None and match.state["round"] >= until_round:
                break
            match.play(move)
        return match

    def advisors_payoff(self, from_round: int = 1) -> float | None:
        """What the advisor gets by taking over at the player's turn in that round; None without the opponent."""
        if self.opponent is None:
            return None
        match = self.as_played(from_round)
        while not match.over:
            view = match.view(match.on_turn)
            turn = {"game_family": self.family, "your_player": self.me, "game_state": view}
            match.play(strategy(turn) if match.on_turn == self.me else self.opponent(view))
        return match.payoff(self.me)

    def percentile(self, payoff: float) -> float:
        return FIELD.percentile(self.family, self.config, self.me, payoff)
