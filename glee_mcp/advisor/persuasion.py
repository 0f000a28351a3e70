"""Persuasion: sell honestly where trust is needed, and buy while recommendations pay."""

from glee_mcp.advisor.analysis import Analysis
from glee_mcp.advisor.rules import Rule
from glee_mcp.games import Action, Json, Player


def analyse(view: Json, me: Player) -> Analysis:
    price, p = view["product_price"], view.get("p", 0.5)
    if me == "player_1":
        yes = view["current_quality"] == "high" or p * view.get("v", 2 * price) > price
        move: Action = {"decision": "yes" if yes else "no"}
        if view["seller_message_type"] == "text":
            move = {"message": "I recommend this one." if yes else "I do not recommend this one."}
        return Rule(view, me, move, "Recommend what the buyer's trust can bear.")
    said = str(view["seller_message"]).lower()
    warned = bool({"no", "not", "skip", "low", "pass"} & set(said.replace(".", " ").split()))
    bought = [row["quality"] == "high" for row in view["history"] if row["bought"]]
    good = (3 * (p + 0.4 * (1 - p)) + sum(bought)) / (3 + len(bought))
    buy = not warned and good * view["v"] + (1 - good) * view["u"] > price
    return Rule(view, me, {"decision": "yes" if buy else "no"}, "Buy when a recommendation is worth the price.")
