"""The rules, settings and measures of negotiation."""

from functools import cache

from glee_mcp.games.family import Family
from glee_mcp.games.measures import Measures, fairness
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.negotiation import words
from glee_mcp.games.negotiation.state import GRID, NegotiationState, Round, on_table, profit, scale_of, surplus
from glee_mcp.games.negotiation.theory import NegotiationTheory
from glee_mcp.games.offers import SETTINGS, offers_view, refusal_result
from glee_mcp.games.own_values import seen_value, value, value_settings
from glee_mcp.games.rules import AmountName, with_message
from glee_mcp.games.setting import MAX_AMOUNT
from glee_mcp.games.state import finish, is_final_round, is_last_round, result_of
from glee_mcp.games.types import OTHER, Action, Json, Move, Player
from glee_mcp.games.wording import horizon, money

DECISIONS = ("AcceptOffer", "RejectOffer", "WalkAway")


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


class Negotiation(Family[NegotiationState]):
    name = "negotiation"
    roles = ("seller", "buyer")
    view_type = NegotiationState
    rules, plain_rules, neutral_rules = words.RULES, words.PLAIN_RULES, words.NEUTRAL_RULES
    briefing, story, theory = words.NegotiationBriefing, words.NegotiationStory, NegotiationTheory()
    configs = GRID
    amounts = {"product_price": AmountName("the price", "Negotiation: your offer or counteroffer.")}
    settings = value_settings(("the seller", "the buyer"), 1, MAX_AMOUNT) | SETTINGS
    linked_settings = ("player_1_value", "player_2_value")

    def allows_deal(self, config: NegotiationState) -> bool:
        return surplus(config) > 0

    def must_redraw(self, config: NegotiationState, chosen: Json) -> bool:
        """The grid shows the values only if a deal can pay."""
        are_chosen = chosen.keys() >= set(self.linked_settings)
        return bool(config["complete_information"]) and not self.allows_deal(config) and not are_chosen

    def only_draws(self, chosen: Json) -> str | None:
        are_shown = True in chosen.get("complete_information", ()) and not chosen.keys() >= set(self.linked_settings)
        return "games in which a deal can pay" if are_shown else None

    def start(self, config: Json, seed: int) -> NegotiationState:
        roles = {"player_1_role": "seller", "player_2_role": "buyer"}
        return self.first_state("offer", {**roles, **config, "last_offer": None, "history": []})

    def apply(self, state: NegotiationState, move: Action, response_time_ms: int) -> None:
        player = state["current_player"]
        if state["phase"] == "decision":
            offer, decision = on_table(state), move["decision"]
            row: Round = {"round": state["round"], "offer": offer, "decision": decision, "decided_by": player}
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
        state["phase"], state["current_player"] = "decision", OTHER[player]

    def view(self, state: NegotiationState, player: Player) -> NegotiationState:
        return offers_view(state, None if state["complete_information"] else f"{OTHER[player]}_value")

    def reveal(self, state: NegotiationState, player: Player) -> str:
        if state["complete_information"]:
            return ""
        other = OTHER[player]
        to_share = surplus(state)
        room = f"there was {money(to_share)} to share" if to_share > 0 else "there was no price that paid you both"
        return f"The product was worth {money(value(state, other))} to the {self.role(other)}, so {room}."

    def is_whole(self, view: NegotiationState, me: Player) -> bool:
        return seen_value(view, me) is not None and (view["phase"] != "decision" or bool(view.get("last_offer")))

    def menu(self, view: NegotiationState) -> Menu | None:
        if view["phase"] not in ("offer", "decision"):
            return None
        return _menu(view["phase"], is_last_round(view), bool(view.get("messages_allowed")))

    def situation(self, view: NegotiationState, me: Player, *, deal_possible: bool = False) -> str:
        other = self.role(OTHER[me])
        theirs = seen_value(view, OTHER[me])
        told = (
            f"You are the {self.role(me)}. {horizon(view)} The product is worth {money(value(view, me))} to "
            f"you, so you gain at any price {'above' if me == 'player_1' else 'below'} that. Its worth to the "
            f"{other} is {'hidden' if theirs is None else money(theirs)}."
        )
        if not view["history"]:
            told += " Without a deal you get $0."
            if theirs is None:
                told += " Some price suits both." if deal_possible else " There may be no price that suits both."
        if view["current_player"] != me or view["phase"] == "completed":
            return told
        last = is_final_round(view)
        if view["phase"] == "offer":
            return told + " Name your price." + (" It is the only offer of the game." if last else "")
        if view["history"]:
            told += f" Your offer of {money(view['history'][-1]['offer']['price'])} was rejected."
        price = on_table(view)["price"]
        gain = profit(view, me, price)
        told += f" The {other} {'offers to pay' if me == 'player_1' else 'asks'} {money(price)}. Accepting "
        told += f"pays you {money(gain)}." if gain >= 0 else f"LOSES you {money(-gain)}."
        if last:
            return told + " If you reject, both get $0."
        if view["round"] + 1 == view.get("max_rounds"):
            return told + " A counteroffer would be the last offer of the game."
        return told + " Accept, name another price, or walk away."

    def opponent_message(self, view: NegotiationState, me: Player) -> str | None:
        offer = view.get("last_offer")
        return str(offer["message"]) if offer and offer.get("message") and offer.get("from_player") != me else None

    def moves(self, view: NegotiationState) -> list[Move]:
        offers = {row["round"]: row["offer"] for row in view["history"]}
        if last := view.get("last_offer"):
            offers[last.get("round", view["round"])] = last
        moves: list[Move] = []
        if 1 in offers:
            opening = with_message({"product_price": offers[1]["price"]}, offers[1].get("message"))
            moves.append(Move(1, "player_1", opening))
        for row in view["history"]:
            move: Action = {"decision": row["decision"]}
            if counter := offers.get(row["round"] + 1):
                move = with_message({**move, "product_price": counter["price"]}, counter.get("message"))
            moves.append(Move(row["round"], row["decided_by"], move))
        return moves

    def ending(self, me: Player, result: Json) -> str | None:
        if result["outcome"] != "agreement":
            return None
        return f"Deal in round {result['agreed_round']}, at a price of {money(result['agreed_price'])}."

    def payoff_if_closed(self, view: NegotiationState, me: Player, move: Action) -> float | None:
        if move.get("decision") == "AcceptOffer":
            return profit(view, me, on_table(view)["price"])
        return profit(view, me, move["product_price"]) if "product_price" in move else None

    def scale(self, config: NegotiationState) -> float:
        return scale_of(value(config, "player_2"))

    def asks(self, state: NegotiationState, player: Player) -> list[float]:
        return [profit(state, player, row["offer"]["price"]) for row in state["history"] if row["decided_by"] != player]

    def measures(self, state: NegotiationState, player: Player) -> Measures:
        measures = super().measures(state, player)
        seller, buyer, traded = value(state, "player_1"), value(state, "player_2"), bool(measures.deal_rate)
        off_centre = (result_of(state)["agreed_price"] - (seller + buyer) / 2) / self.scale(state) if traded else 0.0
        efficiency = float(seller == buyer or traded == (buyer > seller))
        return measures._replace(efficiency=efficiency, fairness=fairness(off_centre))
