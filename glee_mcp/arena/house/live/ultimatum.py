"""The house's ultimatum players, who follow a schedule. The platform has no such game, so nothing here is fitted."""

from typing import NamedTuple

from glee_mcp.arena.house.cast import Cast, Kind, Opponent
from glee_mcp.arena.house.dice import Dice
from glee_mcp.arena.house.live.talk import VOICES
from glee_mcp.arena.house.value_pools import ULTIMATUM_POOLS
from glee_mcp.games import Action, Json, Player
from glee_mcp.games.private_values import TOP


class Schedule(NamedTuple):
    """Demands are parts of the stake: what lies between the player's reservation value and the whole pot."""

    opening: float
    closing: float
    curve: float
    """The exponent of time in its concessions: above 1 they come late."""
    content: float
    """The part of its next demand that it accepts instead."""
    least_share: float = 0
    """The share of the pot that it holds to be its due, until the last answer."""
    pride: float = 0
    """The gain below which it refuses even the last offer."""
    patience: int | None = None
    """The round from which it walks away from an offer that would lose it money."""


class Splitter(Opponent):
    def __init__(self, kind: Kind, player: Player, dice: Dice) -> None:
        super().__init__(kind, player, dice)
        self.schedule: Schedule = kind.traits
        self.opening = min(self.schedule.opening * dice.uniform(0.8, 1.2), 1)
        self.closing = min(self.schedule.closing * dice.uniform(0.7, 1.3), self.opening)
        self.voice = VOICES[dice.index(len(VOICES))]

    def move(self, view: Json) -> Action:
        value, now, end = view[f"{self.player}_value"], view["round"], view["max_rounds"]
        move: Action = {}
        if view["phase"] == "decision":
            gain = view["last_offer"][f"{self.player}_share"] - value
            if now >= end:
                return {"decision": "accept" if gain > self.schedule.pride else "reject"}
            if gain > 0 and gain >= self.schedule.content * (self._demand(value, now + 1, end) - value):
                return {"decision": "accept"}
            if gain < 0 and now >= (self.schedule.patience or end):
                return {"decision": "walkaway"}
            move["decision"] = "reject"
            now += 1
        move["my_share"] = self._demand(value, now, end)
        if line := self.voice.line(now, now == end):
            move["message"] = line
        return move

    def _demand(self, value: float, now: int, end: int) -> float:
        gone = ((now - 1) / max(end - 1, 1)) ** self.schedule.curve
        share = value + (TOP - value) * (self.opening + (self.closing - self.opening) * gone)
        return float(min(max(round(share), int(value) + 1, self.schedule.least_share), TOP))


KINDS = (
    Kind("fair", "Asks for half, or a little over what it needs.", 0.2, Splitter, Schedule(0.2, 0.1, 1, 0.9, 50)),
    Kind("conceder", "Opens high and gives way evenly.", 0.27, Splitter, Schedule(0.7, 0.2, 1, 0.85)),
    Kind("hardliner", "Holds out until the last rounds.", 0.2, Splitter, Schedule(0.8, 0.4, 4, 0.95)),
    Kind("eager", "Takes the first decent gain.", 0.13, Splitter, Schedule(0.45, 0.12, 0.6, 0.5)),
    Kind("proud", "Would rather have nothing than crumbs.", 0.1, Splitter, Schedule(0.6, 0.35, 1.5, 0.9, pride=6)),
    Kind("quitter", "Leaves if you keep lowballing.", 0.1, Splitter, Schedule(0.55, 0.2, 0.8, 0.75, patience=5)),
)

CAST = Cast(KINDS, KINDS, ULTIMATUM_POOLS, {"opening": 0.05, "closing": 0.03})
