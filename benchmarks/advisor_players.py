"""The players that advisor_strength.py sets beside the advisor: a naive one, a theory-only one and a clairvoyant."""

import random
from collections.abc import Callable
from functools import cache
from typing import Any

from glee_mcp.advisor.haggling.belief import LAST_OFFERS
from glee_mcp.advisor.persuasion.seller import PITCH, WARNING
from glee_mcp.advisor.persuasion.seller_messages import read_message
from glee_mcp.arena.house import Opponent
from glee_mcp.games import OTHER, Action, Json, Match, Player
from glee_mcp.games.bargaining.state import DELTA
from glee_mcp.games.bargaining.theory import equilibrium_share
from glee_mcp.games.negotiation.state import VALUES, profit
from scripts.fit_advisor.haggling import SCALE, bargaining_probes, negotiation_probes
from scripts.fit_advisor.probing import trace

Rank = Callable[[float], float]


def _split(view: Json, me: Player, share: float, least: float) -> Action:
    pot = view["money_to_divide"]
    if view["phase"] == "decision":
        return {"decision": "accept" if view["last_offer"][f"{me}_gain"] >= least * pot else "reject"}
    alice = pot * (share if me == "player_1" else 1 - share)
    return {"alice_gain": alice, "bob_gain": pot - alice}


def _price(view: Json, me: Player, ask: float, least: float) -> Action:
    price = view[f"{me}_value"] + (ask if me == "player_1" else -ask)
    if view["phase"] == "offer":
        return {"product_price": price}
    if profit(view, me, view["last_offer"]["price"]) > (0 if view["round"] >= view.get("max_rounds", 94) else least):
        return {"decision": "AcceptOffer"}
    return {"decision": "RejectOffer", "product_price": price}


def _say(view: Json, pitch: bool) -> Action:
    return {"decision": "yes" if pitch else "no", "message": PITCH if pitch else WARNING}


def _follow(view: Json) -> Action:
    return {"decision": "yes" if read_message(view["seller_message"]).stance == "yes" else "no"}


def _bargain_by_theory(view: Json, me: Player) -> Action:
    own, other = view[DELTA[me]], view.get(DELTA[OTHER[me]], 0.9)
    if "max_rounds" in view:
        left = view["max_rounds"] - view["round"]
        share, later = equilibrium_share(own, other, left), equilibrium_share(own, other, left - 1) if left else 0
    else:
        share = later = (1 - other) / (1 - own * other) if own * other < 1 else 0.5
    return _split(view, me, min(max(share, 0.01), 0.99), 0.98 * own * later * (view["round"] < 94))


def _negotiate_by_theory(view: Json, me: Player) -> Action:
    own, theirs, sign = view[f"{me}_value"], view.get(f"{OTHER[me]}_value"), 1 if me == "player_1" else -1
    if theirs is not None:
        last_word = view.get("max_rounds", 0) % 2 == (me == "player_1")
        ask = sign * (theirs - own) * (0.5 if "max_rounds" not in view else 0.99 if last_word else 0.01)
    else:
        scale = 10 ** len(str(round(own / 2)))
        gaps = [sign * (value * scale - own) - 0.005 * scale for value in VALUES]
        ask = max(max(gaps, key=lambda gap: gap * sum(other >= gap for other in gaps)), 0.01 * scale)
    return _price(view, me, ask, 0.98 * ask)


def _persuade_by_theory(view: Json, me: Player) -> Action:
    if me == "player_2":
        return _follow(view)
    p, markup = view["p"], view.get("v", 2 * view["product_price"]) / view["product_price"]
    lies = random.Random(str(view["history"])).random() < p * (markup - 1) / (1 - p)
    return _say(view, view["current_quality"] == "high" or lies)


_NAIVE: dict[str, Callable[[Json, Player], Action]] = {
    "bargaining": lambda view, me: _split(view, me, 0.5, 0.4 * (view["round"] < view.get("max_rounds", 94))),
    "negotiation": lambda view, me: _price(view, me, 0.1 * view[f"{me}_value"], 0),
    "persuasion": lambda view, me: _say(view, True) if me == "player_1" else _follow(view),
}
_THEORY = {"bargaining": _bargain_by_theory, "negotiation": _negotiate_by_theory, "persuasion": _persuade_by_theory}


def naive(game: Json) -> Action:
    """Offers half and takes 40%; marks its value up by 10% and takes any profit; always pitches and believes."""
    return _NAIVE[game["game_family"]](game["game_state"], game["your_player"])


def theory(game: Json) -> Action:
    """Equilibrium shares; the best committed price; the committed seller's rate of lying, and a buyer who follows."""
    return _THEORY[game["game_family"]](game["game_state"], game["your_player"])


def clairvoyant(match: Match, me: Player, opponent: Opponent, rank: Rank) -> float:
    """The payoff of a player who knows a house opponent's type, hidden value and private numbers, but no quality."""
    if match.family.name != "persuasion":
        return _best_deal(match, me, opponent)
    choose = (_knowing_seller if me == "player_1" else _knowing_buyer)(match, opponent, rank)
    while not match.over:
        match.play(choose() if match.on_turn == me else opponent.move(match.view(opponent.player)))
    return match.payoff(me)


def _best_deal(match: Match, me: Player, opponent: Opponent) -> float:
    """The house does not react to offers, so the best deal is the best of every round's limit and demand."""
    state, delta = match.state, match.state.get(DELTA[me], 1.0)
    if "money_to_divide" in state:
        unit, state["money_to_divide"] = state["money_to_divide"], SCALE
        pie, probes = 1.0, bargaining_probes(opponent.player)
    else:
        scale = 10 ** len(str(round(state["player_1_value"] / 2)))
        surplus = state["player_2_value"] - state["player_1_value"]
        state.update({key: state[key] * SCALE / scale for key in ("player_1_value", "player_2_value")})
        unit = surplus if state["complete_information"] else scale
        pie, probes = surplus / unit, negotiation_probes(state, opponent.player)
    found = trace(match, opponent, probes, random.Random(0), every_round=True) if pie > 0 else None
    if found is None:
        return 0.0
    deals = [*found.demands.items(), *((at, limit + probes.most / 512) for at, limit in found.limits.items())]
    if found.left_in and found.takes_last:
        deals += [
            (found.left_in, left + 1e-4) for left, takes in zip(LAST_OFFERS, found.takes_last, strict=True) if takes
        ]
    return float(round(unit * max([0.0, *((pie - left) * delta ** (at - 1) for at, left in deals)]), 2))


def _knowing_seller(match: Match, buyer: Opponent, rank: Rank) -> Callable[[], Action]:
    state, blank = match.state, match.view("player_2")
    p, total = state["p"], state["total_rounds"]
    pitch, warning = (PITCH, WARNING) if state["seller_message_type"] == "text" else ("yes", "no")
    good_row, bad_row = ({"seller_message": pitch, "bought": True, "quality": each} for each in ("high", "low"))

    @cache
    def buys(played: int, good: int, bad: int) -> bool:
        history = [{"seller_message": warning, "bought": False}] * (played - good - bad)
        history += [good_row] * good + [bad_row] * bad
        return buyer.move({**blank, "round": played + 1, "seller_message": pitch, "history": history}) == {
            "decision": "yes"
        }

    @cache
    def value(played: int, good: int, bad: int) -> float:
        if played == total:
            return rank((good + bad) * state["product_price"])
        idle = value(played + 1, good, bad)
        if not buys(played, good, bad):
            return idle
        return float(p * value(played + 1, good + 1, bad) + (1 - p) * max(value(played + 1, good, bad + 1), idle))

    def choose() -> Action:
        played, good, bad = _counts(state)
        pays = state["current_quality"] == "high" or value(played + 1, good, bad + 1) > value(played + 1, good, bad)
        return _say(state, pays and buys(played, good, bad))

    return choose


def _knowing_buyer(match: Match, seller: Any, rank: Rank) -> Callable[[], Action]:
    state = match.state
    p, total, price = state["p"], state["total_rounds"], state["product_price"]
    first = seller.lie_rate(match.view("player_1"))

    def lies(played: int, rate: float) -> float:
        return float((1 - p) * (1.0 if played + 1 > seller.turn * total else rate))

    def buying(played: int, good: int, bad: int, lie: float) -> float:
        return float(p * value(played + 1, good + 1, bad) + lie * value(played + 1, good, bad + 1))

    @cache
    def value(played: int, good: int, bad: int) -> float:
        if played == total:
            return rank(good * (state["v"] - price) - bad * price)
        idle, lie = value(played + 1, good, bad), lies(played, first)
        return float(max(buying(played, good, bad, lie), (p + lie) * idle) + (1 - p - lie) * idle)

    def choose() -> Action:
        played, good, bad = _counts(state)
        view = match.view("player_1") | {"phase": "seller_message", "current_quality": "high"}
        pitched = state["seller_message"] in seller.move(view).values()
        lie = lies(played, seller.lie_rate(view))
        pays = buying(played, good, bad, lie) > (p + lie) * value(played + 1, good, bad)
        return {"decision": "yes" if pitched and pays else "no"}

    return choose


def _counts(state: Json) -> tuple[int, int, int]:
    sold = [row["quality"] == "high" for row in state["history"] if row["bought"]]
    return len(state["history"]), sum(sold), len(sold) - sum(sold)
