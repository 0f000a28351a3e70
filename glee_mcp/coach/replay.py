"""A finished game of our arena, dealt again, to see what the advisor makes of the same opponent and the same luck."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from glee_mcp.advisor import strategy
from glee_mcp.arena.house import Opponent
from glee_mcp.arena.levels import FIELD, OpponentChoice, StrategyOpponent
from glee_mcp.games import OTHER, Action, GameRead, IllegalMove, Json, Match, Player, moves_so_far


@dataclass(frozen=True)
class Replay:
    """What it takes to play a finished game again, from any of the player's turns."""

    family: str
    me: Player
    config: Json
    seed: int
    moves: list[Action]
    opponent: Opponent | StrategyOpponent | None
    """None for another agent, who cannot be played again."""

    @classmethod
    def of(cls, game: GameRead, review: Mapping[str, Any]) -> "Replay | None":
        """None unless the review gives the deal of a game that this version deals and ranks as the arena did."""
        deal, family, me = review.get("deal"), game["game_family"], game["your_player"]
        if not deal or review.get("field") != FIELD.version:
            return None
        opponent = None
        if review["opponent"]["type"] == "house":
            choice = OpponentChoice(deal["house_kind"], deal["level"])
            opponent = choice.seated(family, OTHER[me], deal["house_seed"], strategy)
        replay = cls(family, me, review["config"], deal["seed"], [move for _, _, move in moves_so_far(game)], opponent)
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
        match, advisor = self.as_played(from_round), StrategyOpponent(strategy, self.family, self.me)
        while not match.over:
            match.play((advisor if match.on_turn == self.me else self.opponent).move(match.view(match.on_turn)))
        return match.payoff(self.me)

    def percentile(self, payoff: float) -> float:
        return FIELD.percentile(self.family, self.config, self.me, payoff)
