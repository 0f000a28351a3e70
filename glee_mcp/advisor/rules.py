"""A move chosen by a plain rule."""

from collections.abc import Sequence
from dataclasses import dataclass

from glee_mcp.advisor.analysis import Analysis, Outlook
from glee_mcp.games import FAMILIES, Action, Json, Player


@dataclass
class Rule(Analysis):
    view: Json
    me: Player
    move: Action
    reason: str

    def outlook(self, move: Action) -> Outlook:
        closed = FAMILIES[self.view["game_family"]].payoff_if_closed(self.view, self.me, move) or 0.0
        return Outlook(closed / 2, 0.5) if move.keys() & {"alice_gain", "product_price"} else Outlook(closed)

    def alternatives(self) -> Sequence[Action]:
        return []

    def why(self) -> str:
        return self.reason

    def beliefs(self) -> str:
        return "The opponent is taken to be a typical player."
