"""The one record of a game: what was drawn, the moves, and the result."""

from collections.abc import Sequence
from typing import NamedTuple

from glee_mcp.games.match import Match
from glee_mcp.games.types import Json, Move, Player


class Scenario(NamedTuple):
    """What was drawn for one game."""

    family: str
    config: Json
    player: Player
    """The seat of the player for whom it was drawn."""
    chance_seed: int | None = None
    """None, like the opponent's, in a game that was played elsewhere."""
    opponent_seed: int | None = None
    opponent_kind: str | None = None
    """The kind of the simulated opponent, where that is not left to its seed."""
    level: str | None = None
    """`easy` or `hard`, where one of those takes the house's place."""

    def start(self) -> Match:
        return Match.start(self.family, self.config, self.chance_seed or 0)


class GameRecord(NamedTuple):
    """A game that can be played again to any move."""

    scenario: Scenario
    moves: Sequence[Move]
    """With the failed attempts, where those were kept."""
    result: Json | None
    """None while the game is open."""

    @classmethod
    def of(cls, scenario: Scenario, match: Match) -> "GameRecord":
        """A match as it stands."""
        return cls(scenario, match.moves(), match.state.get("result"))

    @property
    def played(self) -> list[Move]:
        """The moves without the failed attempts."""
        return [move for move in self.moves if not move.fault]

    def match_after(self, moves: int | None = None) -> Match:
        """A new match after so many of the played moves, or all. A forfeit is no move, so it has not happened yet."""
        match = self.scenario.start()
        for move in self.played[:moves]:
            match.play(move.action)
        return match

    def final_match(self) -> Match:
        match = self.match_after()
        if self.result and not match.over:
            match.end(self.result)
        return match
