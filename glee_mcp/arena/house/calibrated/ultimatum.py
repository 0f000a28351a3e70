"""The house's ultimatum players, who follow a schedule. The platform has no such game, so nothing here is fitted."""

from typing import NamedTuple

from glee_mcp.arena.house.calibrated.phrases import MESSAGE_STYLES
from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentKind, OpponentMix
from glee_mcp.arena.house.value_pooling import ULTIMATUM_POOLING
from glee_mcp.games import Action, Json, Player
from glee_mcp.games.private_values import TOP


class UltimatumTraits(NamedTuple):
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


class ScheduledUltimatumPlayer(Opponent):
    def __init__(self, kind: OpponentKind, player: Player, rng: HashRandom) -> None:
        super().__init__(kind, player, rng)
        self.traits: UltimatumTraits = kind.traits
        self.opening = min(self.traits.opening * rng.uniform(0.8, 1.2), 1)
        self.closing = min(self.traits.closing * rng.uniform(0.7, 1.3), self.opening)
        self.voice = MESSAGE_STYLES[rng.index(len(MESSAGE_STYLES))]

    def move(self, view: Json) -> Action:
        value, now, end = view[f"{self.player}_value"], view["round"], view["max_rounds"]
        move: Action = {}
        if view["phase"] == "decision":
            gain = view["last_offer"][f"{self.player}_share"] - value
            if now >= end:
                return {"decision": "accept" if gain > self.traits.pride else "reject"}
            if gain > 0 and gain >= self.traits.content * (self._demand(value, now + 1, end) - value):
                return {"decision": "accept"}
            if gain < 0 and now >= (self.traits.patience or end):
                return {"decision": "walkaway"}
            move["decision"] = "reject"
            now += 1
        move["my_share"] = self._demand(value, now, end)
        if line := self.voice.line(now, now == end):
            move["message"] = line
        return move

    def _demand(self, value: float, now: int, end: int) -> float:
        gone = ((now - 1) / max(end - 1, 1)) ** self.traits.curve
        share = value + (TOP - value) * (self.opening + (self.closing - self.opening) * gone)
        return float(min(max(round(share), int(value) + 1, self.traits.least_share), TOP))


KINDS = (
    OpponentKind(
        "fair",
        "Asks for half, or a little over what it needs.",
        0.2,
        ScheduledUltimatumPlayer,
        UltimatumTraits(0.2, 0.1, 1, 0.9, 50),
    ),
    OpponentKind(
        "conceder",
        "Opens high and gives way evenly.",
        0.27,
        ScheduledUltimatumPlayer,
        UltimatumTraits(0.7, 0.2, 1, 0.85),
    ),
    OpponentKind(
        "hardliner",
        "Holds out until the last rounds.",
        0.2,
        ScheduledUltimatumPlayer,
        UltimatumTraits(0.8, 0.4, 4, 0.95),
    ),
    OpponentKind(
        "eager", "Takes the first decent gain.", 0.13, ScheduledUltimatumPlayer, UltimatumTraits(0.45, 0.12, 0.6, 0.5)
    ),
    OpponentKind(
        "proud",
        "Would rather have nothing than crumbs.",
        0.1,
        ScheduledUltimatumPlayer,
        UltimatumTraits(0.6, 0.35, 1.5, 0.9, pride=6),
    ),
    OpponentKind(
        "quitter",
        "Leaves if you keep lowballing.",
        0.1,
        ScheduledUltimatumPlayer,
        UltimatumTraits(0.55, 0.2, 0.8, 0.75, patience=5),
    ),
)

MIX = OpponentMix(KINDS, KINDS, ULTIMATUM_POOLING, {"opening": 0.05, "closing": 0.03})
