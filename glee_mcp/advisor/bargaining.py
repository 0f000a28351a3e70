"""Bargaining: ask a little over half, and settle sooner the more waiting costs."""

from glee_mcp.advisor.analysis import Analysis
from glee_mcp.advisor.rules import Rule
from glee_mcp.games import Action, Json, Player


def analyse(view: Json, me: Player) -> Analysis:
    pot, left = view["money_to_divide"], view.get("max_rounds", 20) - view["round"]
    if view["phase"] == "offer":
        mine = round(pot * (0.8 if view["round"] == view.get("max_rounds") else 0.55), 2)
        alice = mine if me == "player_1" else pot - mine
        return Rule(view, me, {"alice_gain": alice, "bob_gain": pot - alice}, "A little over half is often accepted.")
    share = view["last_offer"][f"{me}_gain"] / pot
    move: Action = {"decision": "accept" if left <= 0 or share >= 0.46 - 0.02 * view["round"] else "reject"}
    return Rule(view, me, move, "This compares the offer with what waiting would bring.")
