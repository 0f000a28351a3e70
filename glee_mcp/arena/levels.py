"""The opponents `easy` and `hard`, who play only practice games, and how strong every opponent is measured to be."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from glee_mcp.arena.house import FIELDS, Opponent, OpponentKind
from glee_mcp.arena.house.calibrated.auction import ShadingBidder
from glee_mcp.arena.house.calibrated.bargaining import ScheduledBargainer
from glee_mcp.arena.house.calibrated.negotiation import ScheduledNegotiator
from glee_mcp.arena.house.calibrated.persuasion import LieRateSeller, TallyingBuyer
from glee_mcp.arena.house.calibrated.ultimatum import ScheduledUltimatumPlayer
from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.games import Action, Json, Player

FIELD = FIELDS["house"]
EASY, HARD = LEVELS = "easy", "hard"
STRENGTHS = Path(__file__).with_name("strengths.json")
"""Written by scripts/measure_opponents.py."""

Strategy = Callable[[Json], Action]
"""Gives the move for a dict with a turn's `game_family`, `your_player` and `game_state`."""

_HARD_CHARACTER = "Plays as the advisor does, and learns from your moves."
_EASY_PERSUADER = "Tells the truth as a seller, and forgives many bad units as a buyer."
_EASY = {  # name, share, character, then the class's traits
    "bargaining": ScheduledBargainer.kind(EASY, 0, "Offers you over half, and takes little.", 0.42, 0.3, 0.1, 0.4),
    "negotiation": ScheduledNegotiator.kind(
        EASY, 0, "Asks for a small profit, and gives way quickly.", 0.4, 0.15, 0.1, 0.02, 0.25, 0.08, 0.01
    ),
    "persuasion": TallyingBuyer.kind(EASY, 0, _EASY_PERSUADER, 0.97, 0.02, 60),
    "ultimatum": ScheduledUltimatumPlayer.kind(EASY, 0, "Asks for little over what it needs.", 0.12, 0.03, 0.6, 0.3),
    "first-price-auction": ShadingBidder.kind(EASY, 0, "Bids a fifth of its value.", 0.2, "candid", 1),
}
_EASY_SELLER = LieRateSeller.kind(EASY, 0, _EASY_PERSUADER, 0, 0)


class StrategyOpponent(NamedTuple):
    """A strategy in one seat. Like a house opponent, it is given only that seat's view."""

    strategy: Strategy
    family: str
    player: Player
    name: str = HARD
    character: str = _HARD_CHARACTER

    def move(self, view: Json) -> Action:
        return self.strategy({"game_family": self.family, "your_player": self.player, "game_state": view})


class OpponentChoice(NamedTuple):
    """An opponent that a practice game can name: a `level`, or a `kind` of the house. With neither, the seed draws."""

    kind: str | None = None
    level: str | None = None

    def seated(self, family: str, player: Player, seed: int, hard: Strategy | None) -> Opponent | StrategyOpponent:
        """The opponent of one game. `hard` is the strategy of that level, if the arena was given one."""
        if self.level == HARD and hard:
            return StrategyOpponent(hard, family, player)
        if self.level == EASY:
            kind = _easy_kind(family, player)
            return kind.build(kind, player, HashRandom(seed, player))
        # A stored game can name a kind that a later field no longer has, or one of the other seat.
        is_known = any(kind.name == self.kind for kind in FIELD.kinds(family, player))
        return FIELD.opponent(family, player, {}, seed, self.kind if is_known else None)


def listed_name(kind: str) -> str:
    """The name by which a kind of the house is asked for: `house-NAME` if it is named like a level."""
    return f"house-{kind}" if kind in LEVELS else kind


def opponent_choices(family: str, player: Player, hard: Strategy | None) -> dict[str, OpponentChoice]:
    """Who can sit as `player`, by name."""
    house = {listed_name(kind.name): OpponentChoice(kind=kind.name) for kind in FIELD.kinds(family, player)}
    return house | {level: OpponentChoice(level=level) for level in LEVELS if hard or level != HARD}


def describe_opponents(family: str, player: Player, hard: Strategy | None) -> list[Json]:
    """The name, character and measured strength of each opponent who can sit as `player`."""
    measured = _strengths()[family][player]
    return [
        {"name": name, "character": choice.seated(family, player, 0, hard).character, **measured[name]}
        for name, choice in opponent_choices(family, player, hard).items()
    ]


def _easy_kind(family: str, player: Player) -> OpponentKind:
    return _EASY_SELLER if (family, player) == ("persuasion", "player_1") else _EASY[family]


@cache
def _strengths() -> Json:
    strengths: Json = json.loads(STRENGTHS.read_bytes())["opponents"]
    return strengths
