"""A finished game of our arena, played again to see what the advisor makes of the same opponent and the same luck."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from glee_mcp.advisor import strategy
from glee_mcp.advisor.registry import ADVISORS
from glee_mcp.arena.house import Opponent
from glee_mcp.arena.levels import FIELD, StrategyOpponent, opponent_in
from glee_mcp.games import OTHER, Drawing, GameRead, GameRecord, IllegalMove, Scenario, moves_so_far, play


def record_of(game: GameRead, review: Mapping[str, Any]) -> GameRecord | None:
    """None unless the review gives the seeds of a game that this version draws and ranks as the arena did."""
    if not (drawn := review.get("deal")) or review.get("field") != FIELD.version:
        return None
    me, seeds = game["your_player"], (drawn["seed"], drawn["house_seed"])
    scenario = Scenario(game["game_family"], review["config"], me, *seeds, drawn["house_kind"], drawn["level"])
    record = GameRecord(scenario, moves_so_far(game), game.get("result"))
    try:
        played = record.match_after()
    except IllegalMove:
        return None
    return record if played.over and played.view(me)["result"] == record.result else None


@dataclass(frozen=True)
class WhatIf:
    """A game against a simulated opponent, which the advisor can take over at any of the player's turns."""

    record: GameRecord
    opponent: Opponent | StrategyOpponent
    drawn: Drawing | None

    @classmethod
    def of(cls, record: GameRecord, review: Mapping[str, Any], drawn: Drawing | None) -> "WhatIf | None":
        """None against another agent, who cannot be played again, and in a family that has no advisor."""
        if review["opponent"]["type"] != "house" or record.scenario.family not in ADVISORS:
            return None
        return cls(record, opponent_in(record.scenario, strategy), drawn)

    def advisors_payoff(self, from_round: int = 1) -> float:
        """What the advisor gets by taking over at the player's turn in that round, or its next one."""
        scenario, moves = self.record.scenario, self.record.played
        me = scenario.player
        before = next((at for at, move in enumerate(moves) if move.player == me and move.round >= from_round), None)
        advisor = StrategyOpponent(lambda game: strategy(game | {"drawn": self.drawn}), scenario.family, me)
        players = {me: advisor.move, OTHER[me]: self.opponent.move}
        return play(self.record.match_after(before), players).payoff(me)

    def percentile(self, payoff: float) -> float:
        scenario = self.record.scenario
        return FIELD.percentile(scenario.family, scenario.config, scenario.player, payoff)
