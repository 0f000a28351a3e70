"""A game's `config.json`, as our configuration and the two players' names."""

import json
import random
from functools import lru_cache
from typing import Any, NamedTuple

from glee_mcp.errors import UsageError
from glee_mcp.games import PLATFORM_FAMILIES, GameSettings, Json
from glee_mcp.text import one_line
from graph_agent.evaluation.entrants import MAX_NAME_LENGTH
from graph_agent.evaluation.scores import MYOPIC
from graph_agent.paper.folders import CONFIG, HUMAN_SET, LLM_SET, BadGame

EXTRA_KEYS = ("set", MYOPIC)
"""What an imported configuration has beyond our game settings."""
LONGEST_KNOWN_HORIZON = 20
"""A higher `max_rounds` was not told to the players: it is the paper's infinite horizon."""
_STUDY_PLAYERS = {"otree": "human", "otree_LLM": "gemini-1.5-flash"}
"""By their types, the two sides of the study with people."""


class PaperConfig(NamedTuple):
    """What a game's `config.json` says."""

    family: str
    config: Json
    """With the `EXTRA_KEYS` that apply."""
    rounds: int
    """The most that are played, also under an open horizon."""
    policies: tuple[str, ...]
    """For each seat, the model's name or `human`."""
    public_names: tuple[str, ...]
    """What `game.csv` calls each seat."""


def parse_config(text: str) -> PaperConfig:
    try:
        file = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise BadGame(f"{CONFIG} is no JSON ({error})") from None
    family, args = _get(file, "game_type", str), _get(file, "game_args", dict)
    if family not in PLATFORM_FAMILIES:
        raise BadGame(f"{CONFIG} has the unknown game_type '{one_line(family, 40)}'")
    types = [_get(file, f"player_{seat}_type", str) for seat in (1, 2)]
    players = [_get(file, f"player_{seat}_args", dict) for seat in (1, 2)]
    extras: Json = {"set": HUMAN_SET if _STUDY_PLAYERS.keys() & types else LLM_SET}
    if family == "persuasion":
        settings, rounds = _persuasion(args), _number(args, "total_rounds")
        extras[MYOPIC] = _get(args, MYOPIC, bool)
    else:
        settings = _bargaining(args, players) if family == "bargaining" else _negotiation(args)
        if (rounds := _number(args, "max_rounds")) % 1:
            raise BadGame(f"{CONFIG} has a max_rounds that is no whole number")
        settings["max_rounds"] = "open" if rounds > LONGEST_KNOWN_HORIZON else rounds
        settings |= {key: _get(args, key, bool) for key in ("complete_information", "messages_allowed")}
    return PaperConfig(
        family,
        _checked(family, tuple(settings.items())) | extras,
        int(rounds),
        tuple(map(_policy_name, types, players)),
        tuple(_get(player, "public_name", str) for player in players),
    )


def _bargaining(args: Json, players: list[Json]) -> Json:
    settings = {"money_to_divide": _number(args, "money_to_divide")}
    for key, player in zip(("delta_1", "delta_2"), players, strict=True):
        settings[key] = _number(args if key in args else {key: player.get("delta")}, key)  # older files: in the player
        if player.get("delta") not in (None, settings[key]):
            raise BadGame(f"{CONFIG} has two values for {key}")
    return settings


def _negotiation(args: Json) -> Json:
    return {
        "player_1_value": _in_money(args, "seller_value", "product_price_order"),
        "player_2_value": _in_money(args, "buyer_value", "product_price_order"),
    }


def _persuasion(args: Json) -> Json:
    if args.get("allow_buyer_message"):
        raise BadGame("its buyer could send messages, which our persuasion has no place for")
    p = _number(args, "p")
    return {
        "p": 1 / 3 if abs(p - 1 / 3) < 1e-8 else p,  # the games with people have nine digits of it
        "v": _in_money(args, "v", "product_price"),
        "u": _in_money(args, "c", "product_price"),
        "product_price": _number(args, "product_price"),
        "total_rounds": _number(args, "total_rounds"),
        "is_seller_know_cv": _get(args, "is_seller_know_cv", bool),
        "seller_message_type": _get(args, "seller_message_type", str),
        **({"is_buyer_know_p": False} if not _get({"is_buyer_know_p": True} | args, "is_buyer_know_p", bool) else {}),
    }


@lru_cache(maxsize=4096)  # the dataset has some 1,300 configurations, and a check costs more than a game
def _checked(family: str, settings: tuple[tuple[str, object], ...]) -> Json:
    """The configuration of `settings`, which leave nothing to be drawn."""
    try:
        return GameSettings.checked(dict(settings), [family]).draw(family, random.Random(0))[0]
    except UsageError as error:
        raise BadGame(f"{CONFIG} is outside our settings: {error}") from None


def _policy_name(player_type: str, player: Json) -> str:
    if name := _STUDY_PLAYERS.get(player_type) or one_line(_get(player, "model_name", str), MAX_NAME_LENGTH):
        return name
    raise BadGame(f"{CONFIG} has an empty model_name")


def _in_money(args: Json, key: str, unit: str) -> float:
    return round(_number(args, key) * _number(args, unit), 6)


def _number(found: Json, key: str) -> float:
    value: float = _get(found, key, int, float)
    if not abs(value) < 1e15:
        raise BadGame(f"{CONFIG} has {one_line(value, 40)} as its {key}")
    return value


def _get(found: object, key: str, *kinds: type) -> Any:
    if not isinstance(found, dict) or found.get(key) is None:
        raise BadGame(f"{CONFIG} has no {key}")
    if type(found[key]) not in kinds:
        raise BadGame(f"{CONFIG} has {one_line(repr(found[key]), 40)} as its {key}")
    return found[key]
