"""Negotiation: a seller and a buyer, each with a value for one product, take turns naming a price."""

import math
from functools import cache
from itertools import product

from glee_mcp.games.family import Family, finish, horizon_fields, is_last_round, with_message
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.offers import offers_view, refusal_result
from glee_mcp.games.types import OTHER, Action, Json, Player
from glee_mcp.games.wording import horizon, is_final_round, money

SCALES = (100, 10_000, 1_000_000)
VALUES = (0.8, 1.0, 1.2, 1.5)
"""What the product can be worth to a player, as multiples of the game's scale."""
DECISIONS = ("AcceptOffer", "RejectOffer", "WalkAway")

RULES = """\
Negotiation. A seller (player_1) and a buyer (player_2) haggle over one product, which has a value to each of \
them. The opponent's value may be hidden, and then there may be no price that suits both. The seller names \
the first product_price. From then on the player on turn answers AcceptOffer, WalkAway, or RejectOffer with a \
product_price of its own as the counteroffer, which begins the next round. An offer may carry a message where \
messages are allowed. A deal pays the seller the price minus its value, and the buyer its value minus the \
price, so a bad price is a loss. Waiting costs nothing. In the last round a rejection takes no price. That \
rejection, or walking away, pays both nothing. A game with no announced limit ends that way after round 99 at \
the latest. Messages bind nobody."""


@cache
def _menu(phase: str, last_round: bool, messages: bool) -> Menu:
    if phase == "offer":
        fields = {"product_price": "number (your proposed price)"}
        if messages:
            fields["message"] = "string (optional message)"
        return Menu("offer", fields, amounts=(Amount("product_price"),), message="optional" if messages else "off")
    fields = {"decision": "'AcceptOffer', 'RejectOffer', or 'WalkAway'"}
    synonyms = {"accept": "AcceptOffer", "reject": "RejectOffer", "walk": "WalkAway"}
    if last_round:
        fields["decision"] += " (no counteroffer possible — rejecting ends the negotiation)"
    else:
        fields["product_price"] = "number (required if RejectOffer - your counteroffer)"
        synonyms |= {"counter": "RejectOffer", "counteroffer": "RejectOffer"}
    return Menu(
        "decision",
        {**fields, "message": "string (optional)"},  # the platform lists it even with messages off
        decisions=DECISIONS,
        amounts=() if last_round else (Amount("product_price", only_with="RejectOffer"),),
        message="optional" if messages else "off",
        synonyms=synonyms,
    )


GRID = [
    {
        **horizon_fields(rounds),
        "player_1_value": seller * scale,
        "player_2_value": buyer * scale,
        "complete_information": complete,
        "messages_allowed": messages,
    }
    for seller, buyer, scale, rounds, complete, messages in product(
        VALUES, VALUES, SCALES, (1, 10, None), (True, False), (True, False)
    )
    if seller < buyer or not complete
]


def scale_of(value: float) -> float:
    """The scale of a negotiation: the power of ten nearest to a value. On the grid, both values give the same."""
    return float(10 ** round(math.log10(value))) if value > 0 else 1.0


def profit(view: Json, player: Player, price: float) -> float:
    value: float = view[f"{player}_value"]
    return price - value if player == "player_1" else value - price


class Negotiation(Family):
    name = "negotiation"
    roles = ("seller", "buyer")
    rules = RULES
    configs = GRID

    def allows_deal(self, config: Json) -> bool:
        return bool(config["player_1_value"] < config["player_2_value"])

    def start(self, config: Json, seed: int) -> Json:
        return self.first_turn("offer") | {
            "player_1_role": "seller",
            "player_2_role": "buyer",
            **config,
            "last_offer": None,
            "history": [],
        }

    def apply(self, state: Json, move: Action, response_time_ms: int) -> None:
        player = state["current_player"]
        if state["phase"] == "decision":
            offer, decision = state["last_offer"], move["decision"]
            row = {"round": state["round"], "offer": offer, "decision": decision, "decided_by": player}
            row["response_time_ms"] = response_time_ms
            state["history"].append(row)
            if decision == "AcceptOffer":
                deal = {
                    "player_1_payoff": round(profit(state, "player_1", offer["price"]), 2),
                    "player_2_payoff": round(profit(state, "player_2", offer["price"]), 2),
                    "outcome": "agreement",
                    "agreed_price": offer["price"],
                    "agreed_round": state["round"],
                }
                finish(state, deal)
                return
            if ending := refusal_result(state, walks_away=decision == "WalkAway"):
                finish(state, ending)
                return
            row["counteroffer"] = move["product_price"]
            state["round"] += 1
        state["last_offer"] = {
            "price": move["product_price"],
            "message": move.get("message", ""),
            "from_player": player,
            "round": state["round"],
        }
        state.update(phase="decision", current_player=OTHER[player])

    def view(self, state: Json, player: Player) -> Json:
        return offers_view(state, None if state["complete_information"] else f"{OTHER[player]}_value")

    def reveal(self, state: Json, player: Player) -> str:
        if state["complete_information"]:
            return ""
        other = OTHER[player]
        surplus = state["player_2_value"] - state["player_1_value"]
        room = f"there was {money(surplus)} to share" if surplus > 0 else "there was no price that paid you both"
        return f"The product was worth {money(state[f'{other}_value'])} to the {self.role(other)}, so {room}."

    def menu(self, view: Json) -> Menu | None:
        if view["phase"] not in ("offer", "decision"):
            return None
        return _menu(view["phase"], is_last_round(view), bool(view.get("messages_allowed")))

    def situation(self, view: Json, me: Player) -> str:
        other = self.role(OTHER[me])
        theirs = view.get(f"{OTHER[me]}_value")
        words = (
            f"You are the {self.role(me)}. {horizon(view)} The product is worth {money(view[f'{me}_value'])} to "
            f"you, so you gain at any price {'above' if me == 'player_1' else 'below'} that. Its worth to the "
            f"{other} is {'hidden' if theirs is None else money(theirs)}."
        )
        if not view["history"]:
            words += " Without a deal you get $0."
            words += " There may be no price that suits both." if theirs is None else ""
        if view["current_player"] != me or view["phase"] == "completed":
            return words
        last = is_final_round(view)
        if view["phase"] == "offer":
            return words + " Name your price." + (" It is the only offer of the game." if last else "")
        if view["history"]:
            words += f" Your offer of {money(view['history'][-1]['offer']['price'])} was rejected."
        price = view["last_offer"]["price"]
        gain = profit(view, me, price)
        words += f" The {other} {'offers to pay' if me == 'player_1' else 'asks'} {money(price)}. Accepting "
        words += f"pays you {money(gain)}." if gain >= 0 else f"LOSES you {money(-gain)}."
        if last:
            return words + " If you reject, both get $0."
        if view["round"] + 1 == view.get("max_rounds"):
            return words + " A counteroffer would be the last offer of the game."
        return words + " Accept, name another price, or walk away."

    def opponent_message(self, view: Json, me: Player) -> str | None:
        offer = view.get("last_offer")
        return (offer.get("message") or None) if offer and offer.get("from_player") != me else None

    def moves(self, view: Json) -> list[tuple[int, Player, Action]]:
        offers = {row["round"]: row["offer"] for row in view["history"]}
        if view.get("last_offer"):
            offers[view["last_offer"]["round"]] = view["last_offer"]
        moves: list[tuple[int, Player, Action]] = []
        if 1 in offers:
            moves.append((1, "player_1", with_message({"product_price": offers[1]["price"]}, offers[1])))
        for row in view["history"]:
            move: Action = {"decision": row["decision"]}
            if counter := offers.get(row["round"] + 1):
                move = with_message({**move, "product_price": counter["price"]}, counter)
            moves.append((row["round"], row["decided_by"], move))
        return moves

    def ending(self, me: Player, result: Json) -> str | None:
        if result["outcome"] != "agreement":
            return None
        return f"Deal in round {result['agreed_round']}, at a price of {money(result['agreed_price'])}."

    def payoff_if_closed(self, view: Json, me: Player, move: Action) -> float | None:
        if move.get("decision") == "AcceptOffer":
            return profit(view, me, view["last_offer"]["price"])
        return profit(view, me, move["product_price"]) if "product_price" in move else None
