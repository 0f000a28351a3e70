"""Which keys of a payload each family reads, so that one of another shape is recognised before it is read.

The platform may change its JSON, and people write games by hand.
"""

from collections.abc import Callable, Mapping
from numbers import Real
from types import EllipsisType, NoneType
from typing import Any, Literal

from glee_mcp.games.types import OTHER, PLAYERS, Json, Player

Part = Literal["menu", "payoff", "words", "moves", "result"]
"""What is to be read. `words` also reads the keys of `menu` and `payoff`; `result` is checked against a result."""
Check = Callable[[Any], bool]
Fields = Mapping[str, tuple[type, ...] | Check]
"""Each key's types, or a check of its value. A missing key has the value `...`."""

_ABSENT, _NULL = (EllipsisType,), (NoneType, EllipsisType)
_NUMBER, _TEXT = (int, float, Real), (str,)
_CLOCK: Fields = {"round": _NUMBER, "max_rounds": _NUMBER + _ABSENT}
_ON_TURN: Fields = {"current_player": PLAYERS.__contains__, "result": (dict, *_NULL)}


def _object(fields: Fields, rule: Check | None = None) -> Check:
    """The check that a value is a dict with these fields, and then that it keeps `rule`."""
    typed = [(key, kind) for key, kind in fields.items() if isinstance(kind, tuple)]
    nested = [(key, check) for key, check in fields.items() if not isinstance(check, tuple)]

    def fits(value: object) -> bool:  # plain loops, since every move of an evaluation passes here
        if not isinstance(value, dict):
            return False
        for key, kind in typed:
            if not isinstance(value.get(key, ...), kind):
                return False
        for key, check in nested:
            if not check(value.get(key, ...)):
                return False
        return rule is None or rule(value)

    return fits


def _rows(fields: Fields, rule: Check | None = None) -> Check:
    fits = _object(fields, rule)
    return lambda value: isinstance(value, list) and all(map(fits, value))


def _optional(fields: Fields) -> Check:
    fits = _object(fields)
    return lambda value: value is None or value is ... or fits(value)


def _with_offer(fields: Fields, offer: Fields) -> Check:
    """The check of a view that has an offer on the table whenever a decision is due."""
    fits = _object(offer)
    return _object(
        fields, lambda view: fits(view["last_offer"]) if view.get("last_offer") else view.get("phase") != "decision"
    )


def _bargaining(me: Player) -> dict[Part, Check]:
    gains: Fields = {"player_1_gain": _NUMBER, "player_2_gain": _NUMBER}
    offer = {**gains, "round": _NUMBER, "proposer": _TEXT}
    row: Fields = {"round": _NUMBER, "offer": _object(offer), "proposer": PLAYERS.__contains__, "decision": _TEXT}
    past: Fields = {"history": _rows({"offer": _object(gains)})}
    return {
        "menu": _object({"phase": _TEXT, "money_to_divide": _NUMBER}),
        "payoff": _with_offer({"round": _NUMBER, f"delta_{me[-1]}": _NUMBER}, gains),
        "words": _object({**_CLOCK, **_ON_TURN, **past, f"delta_{OTHER[me][-1]}": _NUMBER + _NULL}),
        "moves": _object({"history": _rows(row), "last_offer": _optional(offer), "proposer": _TEXT}),
    }


def _negotiation(me: Player) -> dict[Part, Check]:
    price: Fields = {"price": _NUMBER}
    row: Fields = {"round": _NUMBER, "offer": _object(price), "decided_by": _TEXT, "decision": _TEXT}
    past: Fields = {"history": _rows({"offer": _object(price)})}
    return {
        "menu": _object({"phase": _TEXT, **_CLOCK}),
        "payoff": _with_offer({f"{me}_value": _NUMBER}, price),
        "words": _object({**_ON_TURN, **past, f"{OTHER[me]}_value": _NUMBER + _NULL}),
        "moves": _object({"history": _rows(row), "last_offer": _optional({**price, "round": _NUMBER})}),
        "result": _object({"outcome": _TEXT, "agreed_round": _NUMBER, "agreed_price": _NUMBER}),
    }


def _persuasion(me: Player) -> dict[Part, Check]:
    seller, mode = me == "player_1", {"seller_message_type": _TEXT}
    worth = dict.fromkeys(("v", "u"), _NUMBER + _ABSENT if seller else _NUMBER)
    known = dict.fromkeys(("p", "seller_total_payoff" if seller else "buyer_total_payoff"), _NUMBER + _ABSENT)
    seen: Fields = {"current_quality": _TEXT} if seller else {"seller_message": (str, NoneType)}
    past: Fields = {"history": _rows({"bought": (bool, int)})}
    row: Fields = {"round": _NUMBER, "seller_message": (str, NoneType), "buyer_decision": _TEXT}
    return {
        "menu": _object({"phase": _TEXT, **mode}),
        "payoff": _object({"product_price": _NUMBER, **worth}),
        "words": _object({"round": _NUMBER, "total_rounds": _NUMBER, **_ON_TURN, **past, **known, **seen}),
        "moves": _object({"round": _NUMBER, "history": _rows(row), **mode}),
    }


def _ultimatum(me: Player) -> dict[Part, Check]:
    shares: Fields = {"player_1_share": _NUMBER, "player_2_share": _NUMBER}
    offer: Fields = {**shares, "round": (int,), "proposer": PLAYERS.__contains__, "message": _TEXT}
    row: Fields = {"round": _NUMBER, "offer": _object(offer), "decided_by": _TEXT, "decision": _TEXT}
    rows = _rows({**row, "message": _TEXT + _NULL})
    past = {"history": rows, "last_offer": lambda value: value is not ... and _optional(offer)(value)}

    def offer_follows_history(view: Json) -> bool:
        return not view["last_offer"] or view["last_offer"]["round"] <= len(view["history"]) + 1

    return {
        "menu": _object({"phase": _TEXT, **_CLOCK}),
        "payoff": _with_offer({f"{me}_value": _NUMBER}, shares),
        "words": _object({**_ON_TURN, **past, "max_rounds": _NUMBER}, offer_follows_history),
        "moves": _object(past),
        "result": _object({"agreed_round": _NUMBER, f"agreed_{me}_share": _NUMBER}),
    }


def _auction(me: Player) -> dict[Part, Check]:
    row = {"round": _NUMBER, "player": _TEXT, "message": _TEXT, "sealed_bid": (bool,), "bid": _NUMBER + _ABSENT}
    past = {"history": _rows(row, lambda move: "bid" in move or not move["sealed_bid"] or move["player"] != me)}
    return {
        "menu": _object({"phase": _TEXT, **_CLOCK}),
        "payoff": _object({f"{me}_value": _NUMBER}),
        "words": _object({**_ON_TURN, **past}),
        "moves": _object(past),
        "result": _object({"winner": _TEXT, "tie": (bool,), "player_1_bid": _NUMBER, "player_2_bid": _NUMBER}),
    }


_BUILDERS = {
    "bargaining": _bargaining,
    "negotiation": _negotiation,
    "persuasion": _persuasion,
    "ultimatum": _ultimatum,
    "first-price-auction": _auction,
}
_SHAPES = {(name, me): build(me) for name, build in _BUILDERS.items() for me in PLAYERS}


def has_shape(family: str, me: Player, payload: object, parts: tuple[Part, ...]) -> bool:
    """Whether `me`'s view, or a result, has every key that these parts read, each of the right type."""
    shape = _SHAPES.get((family, me), {})
    for part in parts:  # noqa: SIM110 (a generator would double the time)
        if part in shape and not shape[part](payload):
            return False
    return True
