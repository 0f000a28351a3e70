"""The rules and measures of the auction."""

import random
from functools import cache

from glee_mcp.games.auction import words
from glee_mcp.games.auction.state import AuctionState, Turn, has_bid
from glee_mcp.games.auction.theory import AuctionTheory
from glee_mcp.games.measures import Measures
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.own_values import TOP, PrivateValuesFamily, cents, seen_value, value
from glee_mcp.games.rules import AmountName, with_message
from glee_mcp.games.state import finish, is_last_round, result_of
from glee_mcp.games.types import OTHER, PLAYERS, UNDONE, Action, Json, Move, Player
from glee_mcp.games.wording import horizon, money


@cache
def _menu(last_round: bool) -> Menu:
    when = "required in this last round" if last_round else "leave it out to only chat"
    fields = {"bid": f"number (your one sealed bid; {when})", "message": "string (optional message to opponent)"}
    return Menu("bid", fields, amounts=(Amount("bid", TOP, optional=not last_round),), message="optional")


def _copy(state: AuctionState) -> AuctionState:
    copy = state.copy()
    copy.pop("_seed", None)
    copy["history"] = [row.copy() for row in state["history"]]
    if result := copy.get("result"):
        copy["result"] = result.copy()
    return copy


def _sale(state: AuctionState) -> Json:
    bids = {row["player"]: row["bid"] for row in state["history"] if row["sealed_bid"]}
    tie = bids["player_1"] == bids["player_2"]
    winner = PLAYERS[random.Random(state["_seed"]).random() < 0.5] if tie else max(bids, key=bids.__getitem__)
    return {
        **{f"{each}_payoff": cents(value(state, each) - bids[each]) if each == winner else 0 for each in PLAYERS},
        "outcome": "sold",
        "winner": winner,
        **{f"{each}_bid": bids[each] for each in PLAYERS},
        "tie": tie,
    }


class FirstPriceAuction(PrivateValuesFamily[AuctionState]):
    name = "first-price-auction"
    roles = ("bidder_1", "bidder_2")
    view_type = AuctionState
    rules, plain_rules, neutral_rules = words.RULES, words.PLAIN_RULES, words.NEUTRAL_RULES
    briefing, story, theory = words.AuctionBriefing, words.AuctionStory, AuctionTheory()
    amounts = {"bid": AmountName("the bid", "Auction: your sealed bid.")}

    def start(self, config: Json, seed: int) -> AuctionState:
        return self.first_state("bid", {**config, "history": [], "_seed": seed})

    def apply(self, state: AuctionState, move: Action, response_time_ms: int) -> None:
        player = state["current_player"]
        turn = Turn(round=state["round"], player=player, message=move.get("message", ""), sealed_bid="bid" in move)
        if "bid" in move:
            turn["bid"] = move["bid"]
        state["history"].append(turn | {"response_time_ms": response_time_ms})
        if not has_bid(state, OTHER[player]):
            state.update({"current_player": OTHER[player], "round": state["round"] + (player == "player_2")})
        elif "bid" in move:
            finish(state, _sale(state))
        else:
            state["round"] += 1

    def view(self, state: AuctionState, player: Player) -> AuctionState:
        view = _copy(state)
        if player == "player_1":
            del view["player_2_value"]
        else:
            del view["player_1_value"]
        if (view.get("result") or {}).get("outcome") in (None, UNDONE):  # an undone game goes on in its copy
            for row in view["history"]:
                if row["player"] != player:
                    row.pop("bid", None)
        return view

    def reveal(self, state: AuctionState, player: Player) -> str:
        return f"The item was worth {money(value(state, OTHER[player]))} to the opponent."

    def is_whole(self, view: AuctionState, me: Player) -> bool:
        shows_own_bid = all("bid" in row for row in view["history"] if row["sealed_bid"] and row["player"] == me)
        return shows_own_bid and seen_value(view, me) is not None

    def menu(self, view: AuctionState) -> Menu | None:
        return _menu(is_last_round(view)) if view["phase"] == "bid" else None

    def situation(self, view: AuctionState, me: Player, *, deal_possible: bool = False) -> str:
        told = (
            f"You are one of two bidders. The higher secret bid wins, and the winner pays it. {horizon(view)} The "
            f"item is worth {money(value(view, me))} to you, so you gain by winning with less. Its worth to the "
            f"opponent is hidden: $0 to {money(TOP)}."
        )
        for row in view["history"]:
            if row["sealed_bid"] and row["player"] == me:
                told += f" You bid {money(row['bid'])}."
        if view["current_player"] != me or view["phase"] == "completed":
            return told
        if has_bid(view, OTHER[me]):
            return told + " The opponent has made its bid, so talk can change nothing. Bid now."
        if is_last_round(view):
            return told + " This is the last round: you must bid now."
        return (
            told + " The opponent has not bid yet. Make your one bid, or send only a message and bid by the last round."
        )

    def moves(self, view: AuctionState) -> list[Move]:
        return [
            Move(row["round"], row["player"], with_message({"bid": row["bid"]} if "bid" in row else {}, row["message"]))
            for row in view["history"]
        ]

    def payoff_if_closed(self, view: AuctionState, me: Player, move: Action) -> float | None:
        return value(view, me) - move["bid"] if "bid" in move else None

    def next_own_turn(self, view: AuctionState, move: Action) -> AuctionState | None:
        if "bid" in move or not has_bid(view, OTHER[view["current_player"]]):
            return None
        after = _copy(view)
        self.apply(after, move, 0)
        return after

    def reply_can_end(self, view: AuctionState, me: Player) -> bool:
        return not has_bid(view, OTHER[me])

    def ending(self, me: Player, result: Json) -> str | None:
        if result.get("outcome") != "sold":
            return None
        won, mine = result["winner"] == me, money(result[f"{me}_bid"])
        if result["tie"]:
            return f"Both bid {mine}, and you {'won' if won else 'lost'} the coin flip."
        return f"Your bid of {mine} {'beat' if won else 'lost to'} the opponent's {money(result[f'{OTHER[me]}_bid'])}."

    def loss_in_words(self, loss: float) -> str:
        return f"That bid is above your value: winning would lose you {money(loss)}."

    def asks(self, state: AuctionState, player: Player) -> list[float]:
        return [value(state, player) - result_of(state)[f"{player}_bid"]]

    def measures(self, state: AuctionState, player: Player) -> Measures:
        winner = result_of(state)["winner"]
        efficiency = float(value(state, winner) >= value(state, OTHER[winner]))
        return super().measures(state, player)._replace(deal_rate=1.0, efficiency=efficiency)
