"""The house's ultimatum players, who follow a schedule. The platform has no such game, so nothing here is fitted."""

from typing import NamedTuple

from glee_mcp.arena.house.calibrated.phrases import MESSAGE_STYLES
from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import Action, own_values
from glee_mcp.games.own_values import TOP
from glee_mcp.games.ultimatum.state import UltimatumState, on_table, share


class UltimatumTraits(NamedTuple):
    """A schedule of demands, as parts of the gap between the reservation value and the whole pot."""

    opening: float
    closing: float
    curve: float
    """The exponent of time in its concessions: above 1 they come late."""
    accepted_part: float
    """The part of its next demand that it accepts instead."""
    least_share: float = 0
    """The share of the pot that it holds to be its due, until the last answer."""
    pride: float = 0
    """The gain below which it refuses even the last offer."""
    patience: int | None = None
    """The round from which it walks away from an offer that would lose it money."""


class ScheduledUltimatumPlayer(Opponent):
    traits: UltimatumTraits

    def draw_parameters(self, rng: HashRandom) -> None:
        self.opening = min(self.traits.opening * rng.uniform(0.8, 1.2), 1)
        self.closing = min(self.traits.closing * rng.uniform(0.7, 1.3), self.opening)
        self.style = MESSAGE_STYLES[rng.index(len(MESSAGE_STYLES))]

    def move(self, view: UltimatumState) -> Action:
        value, now, end = own_values.value(view, self.player), view["round"], view["max_rounds"]
        move: Action = {}
        if view["phase"] == "decision":
            gain = share(on_table(view), self.player) - value
            if now >= end:
                return {"decision": "accept" if gain > self.traits.pride else "reject"}
            if gain > 0 and gain >= self.traits.accepted_part * (self._demand(value, now + 1, end) - value):
                return {"decision": "accept"}
            if gain < 0 and now >= (self.traits.patience or end):
                return {"decision": "walkaway"}
            move["decision"] = "reject"
            now += 1
        move["my_share"] = self._demand(value, now, end)
        if line := self.style.line(now, now == end):
            move["message"] = line
        return move

    def _demand(self, value: float, now: int, end: int) -> float:
        gone = ((now - 1) / max(end - 1, 1)) ** self.traits.curve
        asked = value + (TOP - value) * (self.opening + (self.closing - self.opening) * gone)
        return float(min(max(round(asked), int(value) + 1, self.traits.least_share), TOP))


KINDS = (  # name, share, character, then the fields of UltimatumTraits
    ScheduledUltimatumPlayer.kind("fair", 0.2, "Asks for half, or a little over what it needs.", 0.2, 0.1, 1, 0.9, 50),
    ScheduledUltimatumPlayer.kind("conceder", 0.27, "Opens high and gives way evenly.", 0.7, 0.2, 1, 0.85),
    ScheduledUltimatumPlayer.kind("hardliner", 0.2, "Holds out until the last rounds.", 0.8, 0.4, 4, 0.95),
    ScheduledUltimatumPlayer.kind("eager", 0.13, "Takes the first decent gain.", 0.45, 0.12, 0.6, 0.5),
    ScheduledUltimatumPlayer.kind("proud", 0.1, "Would rather have nothing than crumbs.", 0.6, 0.35, 1.5, 0.9, pride=6),
    ScheduledUltimatumPlayer.kind("quitter", 0.1, "Leaves if you keep lowballing.", 0.55, 0.2, 0.8, 0.75, patience=5),
)
EASY = ScheduledUltimatumPlayer.kind("easy", 0, "Asks for little over what it needs.", 0.12, 0.03, 0.6, 0.3)

MIX = OpponentMix(KINDS, KINDS, {"opening": 0.05, "closing": 0.03}, easy=(EASY, EASY))
