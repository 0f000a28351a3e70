"""The opponents `easy` and `hard`, who play only practice games, and how strong every opponent is measured to be."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from glee_mcp.arena.house import FIELDS, Opponent
from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.games import OTHER, Action, Json, Player, Scenario

FIELD = FIELDS["house"]
EASY, HARD = LEVELS = "easy", "hard"
STRENGTHS = Path(__file__).with_name("strengths.json")
"""Written by scripts/measure_opponents.py."""

Strategy = Callable[[Json], Action]
"""Gives the move for a dict with a turn's `game_family`, `your_player` and `game_state`."""

_HARD_CHARACTER = "Plays as the advisor does, and learns from your moves."


class StrategyOpponent(NamedTuple):
    """A strategy in one seat. Like a house opponent, it is given only that seat's view."""

    strategy: Strategy
    family: str
    player: Player
    name: str = HARD
    character: str = _HARD_CHARACTER

    def move(self, view: Json) -> Action:
        return self.strategy({"game_family": self.family, "your_player": self.player, "game_state": view})

    def readings(self, state: Json) -> str:
        return ""


class OpponentChoice(NamedTuple):
    """An opponent that a practice game can name: a `level`, or a `kind` of the house. With neither, the seed draws."""

    kind: str | None = None
    level: str | None = None

    def seated(self, family: str, player: Player, seed: int, hard: Strategy | None) -> Opponent | StrategyOpponent:
        """The opponent of one game. `hard` is the strategy of that level, if the arena was given one."""
        if self.level == HARD and hard:
            return StrategyOpponent(hard, family, player)
        if self.level == EASY and (easy := FIELD.mix(family).easy):
            kind = easy[player == "player_2"]
            return kind.build(kind, player, HashRandom(seed, player))
        # A stored game can name a kind that a later field no longer has, or one of the other seat.
        is_known = any(kind.name == self.kind for kind in FIELD.kinds(family, player))
        return FIELD.opponent(family, player, {}, seed, self.kind if is_known else None)


def opponent_in(scenario: Scenario, hard: Strategy | None) -> Opponent | StrategyOpponent:
    """The simulated opponent across from the scenario's player."""
    choice = OpponentChoice(scenario.opponent_kind, scenario.level)
    return choice.seated(scenario.family, OTHER[scenario.player], scenario.opponent_seed or 0, hard)


def listed_name(kind: str) -> str:
    """The name by which a kind of the house is asked for: `house-NAME` if it is named like a level."""
    return f"house-{kind}" if kind in LEVELS else kind


def opponent_choices(family: str, player: Player, hard: Strategy | None) -> dict[str, OpponentChoice]:
    """Who can sit as `player`, by name."""
    house = {listed_name(kind.name): OpponentChoice(kind=kind.name) for kind in FIELD.kinds(family, player)}
    levels = {EASY: FIELD.mix(family).easy, HARD: hard and HARD in _strengths().get(family, {}).get(player, ())}
    return house | {level: OpponentChoice(level=level) for level, exists in levels.items() if exists}


def describe_opponents(family: str, player: Player, hard: Strategy | None) -> list[Json]:
    """The name, character and measured strength of each opponent who can sit as `player`."""
    measured = _strengths().get(family, {}).get(player, {})
    return [
        {"name": name, "character": choice.seated(family, player, 0, hard).character, **measured.get(name, {})}
        for name, choice in opponent_choices(family, player, hard).items()
    ]


@cache
def _strengths() -> Json:
    strengths: Json = json.loads(STRENGTHS.read_bytes())["opponents"]
    return strengths
