"""Persuasion: a seller who sees each unit's quality talks a buyer who does not into buying it."""

import random
from functools import lru_cache
from itertools import product

from glee_mcp.games.family import Family, finish
from glee_mcp.games.menu import Menu
from glee_mcp.games.types import Action, Json, Player
from glee_mcp.games.wording import counted, money, percent

PRICES = (100, 10_000, 1_000_000)
CHANCES = (1 / 3, 0.5, 0.8)
MARKUPS = (1.2, 1.25, 2.0, 3.0, 4.0)
"""What a high-quality unit can be worth to the buyer, as multiples of the price."""

RULES = """\
Persuasion. Each round a seller (player_1) offers one unit to a buyer (player_2) at a fixed price. A unit is of \
high quality with probability p, drawn anew each round, and is then worth v to the buyer; otherwise it is worth \
u. The seller always sees the unit's quality, though it may not be told v and u. The seller speaks first: a \
free message in text mode, or the decision yes (recommend) or no in binary mode. It may lie. The buyer then \
decides yes (buy) or no (pass), and learns the quality only of the units that it buys. A sale pays the seller \
the price, and the buyer the unit's worth minus the price, which can be a loss. A pass pays both nothing. \
Payoffs add up over all rounds."""

PITCH = Menu("seller_message", {"message": "string (your message to the buyer)"}, message="required")
RECOMMENDATION = Menu(
    "seller_recommendation",
    {"decision": "'yes' (recommend) or 'no' (don't recommend)"},
    decisions=("yes", "no"),
    synonyms={"recommend": "yes", "dontrecommend": "no"},
)
PURCHASE = Menu(
    "buyer_decision",
    {"decision": "'yes' (buy) or 'no' (don't buy)"},
    decisions=("yes", "no"),
    synonyms={"buy": "yes", "accept": "yes", "pass": "no", "dontbuy": "no", "reject": "no"},
)


GRID = [
    {
        "total_rounds": 20,
        "product_price": price,
        "p": p,
        "v": markup * price,
        "u": 0.0,
        "is_seller_know_cv": knows,
        "seller_message_type": mode,
    }
    for p, markup, price, knows, mode in product(CHANCES, MARKUPS, PRICES, (True, False), ("text", "binary"))
]


def _high_and_low(history: list[Json], *, bought: bool) -> tuple[int, int]:
    """How many units of each quality were bought, or passed on."""
    qualities = [row.get("quality") for row in history if row["bought"] == bought]
    return qualities.count("high"), qualities.count("low")


@lru_cache(maxsize=256)
def _stakes(me: Player, price: float, p: float | None, v: float | None, u: float | None) -> str:
    """The part of a turn's words that is the same in every round. What is hidden is None."""
    chance = "The share of high quality is hidden" if p is None else f"{percent(p)} of units are high quality"
    words = f"one unit a round at {money(price)}. {chance}. "
    if v is None or u is None:
        return words + "You see each unit's quality; what it is worth to the buyer is hidden."
    if me == "player_2":
        return words + f"After the price, a high one nets you {money(v - price)}, a low one {money(u - price)}."
    return words + f"To the buyer a high one is worth {money(v)}, a low one {money(u)}."


class Persuasion(Family):
    name = "persuasion"
    roles = ("seller", "buyer")
    rules = RULES
    configs = GRID

    def start(self, config: Json, seed: int) -> Json:
        rng = random.Random(seed)
        qualities = ["high" if rng.random() < config["p"] else "low" for _ in range(config["total_rounds"])]
        return self.first_turn("seller_message") | {
            "player_1_role": "seller",
            "player_2_role": "buyer",
            **config,
            "current_quality": qualities[0],
            "seller_message": None,
            "history": [],
            "seller_total_payoff": 0.0,
            "buyer_total_payoff": 0.0,
            "_qualities": qualities,
        }

    def apply(self, state: Json, move: Action, response_time_ms: int) -> None:
        if state["phase"] == "seller_message":
            said = move["message"] if state["seller_message_type"] == "text" else move["decision"]
            state.update(seller_message=said, phase="buyer_decision", current_player="player_2")
            return
        bought, price, history = move["decision"] == "yes", state["product_price"], state["history"]
        worth = state["v"] if state["current_quality"] == "high" else state["u"]
        row = {
            "round": state["round"],
            "quality": state["current_quality"],
            "seller_message": state["seller_message"],
            "buyer_decision": move["decision"],
            "bought": bought,
            "seller_payoff": price if bought else 0,
            "buyer_payoff": worth - price if bought else 0,
            "response_time_ms": response_time_ms,
        }
        history.append(row)
        state["seller_total_payoff"] += row["seller_payoff"]
        state["buyer_total_payoff"] += row["buyer_payoff"]
        state["seller_message"] = None
        if state["round"] < state["total_rounds"]:
            state["current_quality"] = state["_qualities"][state["round"]]
            state.update(round=state["round"] + 1, phase="seller_message", current_player="player_1")
            return
        result = {
            "outcome": "completed",
            "player_1_payoff": round(state["seller_total_payoff"], 2),
            "player_2_payoff": round(state["buyer_total_payoff"], 2),
            "rounds_played": len(history),
            "rounds_bought": sum(each["bought"] for each in history),
            "rounds_total": state["total_rounds"],
        }
        result["bought_high"], result["bought_low"] = _high_and_low(history, bought=True)
        result["passed_high"], result["passed_low"] = _high_and_low(history, bought=False)
        finish(state, result)

    def view(self, state: Json, player: Player) -> Json:
        view = state.copy()
        del view["_qualities"]
        history = view["history"] = [row.copy() for row in state["history"]]
        if "result" in view:
            view["result"] = view["result"].copy()
        if player == "player_2":
            del view["current_quality"]
            if not state.get("is_buyer_know_p", True):
                del view["p"]
            for row in history:
                if not row["bought"]:
                    del row["quality"]
            for key in ("passed_high", "passed_low"):
                view.get("result", {}).pop(key, None)
        elif not state["is_seller_know_cv"]:
            del view["v"], view["u"], view["buyer_total_payoff"]
            for row in history:
                del row["buyer_payoff"]
        return view

    def reveal(self, state: Json, player: Player) -> str:
        if player == "player_1":
            worth = f"A high-quality unit was worth {money(state['v'])} to the buyer, a low one {money(state['u'])}."
            return "" if state["is_seller_know_cv"] else worth
        high, low = _high_and_low(state["history"], bought=False)
        return f"You passed on {counted(high, 'unit')} of high quality and {low} of low." if high + low else ""

    def menu(self, view: Json) -> Menu | None:
        if view["phase"] == "seller_message":
            return PITCH if view["seller_message_type"] == "text" else RECOMMENDATION
        return PURCHASE if view["phase"] == "buyer_decision" else None

    def situation(self, view: Json, me: Player) -> str:
        history, setting = view["history"], (view["product_price"], view.get("p"), view.get("v"), view.get("u"))
        words = f"You are the {self.role(me)}. Round {view['round']} of {view['total_rounds']}, {_stakes(me, *setting)}"
        if history:
            high, low = _high_and_low(history, bought=True)
            last = f"{history[-1].get('quality')} quality, bought" if history[-1]["bought"] else "not bought"
            total = view.get(f"{self.role(me)}_total_payoff", 0)
            words += f" Bought so far: {high} high, {low} low; your total is {money(total)}. Last unit: {last}."
        else:
            words += " A pass pays both $0, and the buyer learns a unit's quality only by buying it."
        if view["current_player"] != me or view["phase"] == "completed":
            return words
        binary = view["seller_message_type"] == "binary"
        if me == "player_1":
            ask = "Recommend it (yes) or not (no)?" if binary else "Write your message."
            return f"{words} This unit is {view['current_quality'].upper()} quality, unseen by the buyer. {ask}"
        said = "sent a message"
        if binary:
            said = "recommends it" if view["seller_message"] == "yes" else "does not recommend it"
        return f"{words} The seller sees this unit's quality, may lie, and {said}. Buy (yes) or pass (no)?"

    def opponent_message(self, view: Json, me: Player) -> str | None:
        spoken_to = me == "player_2" and view["seller_message_type"] == "text"
        return (view.get("seller_message") or None) if spoken_to else None

    def moves(self, view: Json) -> list[tuple[int, Player, Action]]:
        def pitch(said: str) -> Action:
            return {"message": said} if view["seller_message_type"] == "text" else {"decision": said}

        moves: list[tuple[int, Player, Action]] = []
        for row in view["history"]:
            moves.append((row["round"], "player_1", pitch(row["seller_message"])))
            moves.append((row["round"], "player_2", {"decision": row["buyer_decision"]}))
        if view.get("seller_message") is not None and view["round"] > len(view["history"]):
            moves.append((view["round"], "player_1", pitch(view["seller_message"])))
        return moves

    def payoff_if_closed(self, view: Json, me: Player, move: Action) -> float | None:
        if me == "player_2" and move.get("decision") == "yes":
            return float(max(view["v"], view["u"]) - view["product_price"])
        return None

    def ending(self, me: Player, result: Json) -> str | None:
        return "The last round is over." if result.get("outcome") == "completed" else None

    def reply_can_end(self, view: Json, me: Player) -> bool:
        return me == "player_1" and bool(view["round"] >= view["total_rounds"])
