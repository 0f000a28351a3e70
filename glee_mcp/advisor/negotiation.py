"""Negotiation: open high, concede by the round, and never take a loss."""

from glee_mcp.advisor.analysis import Analysis
from glee_mcp.advisor.rules import Rule
from glee_mcp.games import OTHER, Json, Player


def analyse(view: Json, me: Player) -> Analysis:
    sign, value, end = 1 if me == "player_1" else -1, view[f"{me}_value"], view.get("max_rounds", 12)
    theirs = view.get(f"{OTHER[me]}_value")
    room = 0.3 * value if theirs is None else max(sign * (theirs - value), 0)
    ask = room * (0.9 - 0.5 * min(view["round"] / end, 1))
    price = max(round(value + sign * (ask + 0.01), 2), 0)
    if view["phase"] == "offer":
        return Rule(view, me, {"product_price": price}, "Open high, to leave room for concessions.")
    gain = sign * (view["last_offer"]["price"] - value)
    if gain > 0 and (gain >= 0.85 * ask or view["round"] >= end - 1):
        return Rule(view, me, {"decision": "AcceptOffer"}, "The offer pays about as much as waiting would.")
    if view["round"] >= end:
        return Rule(view, me, {"decision": "WalkAway"}, "No price on offer pays you.")
    return Rule(view, me, {"decision": "RejectOffer", "product_price": price}, "There is time to get more.")
