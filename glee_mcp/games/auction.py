"""First-price auction: two bidders with private values may chat, and each makes one sealed bid."""

import random
from functools import cache

from glee_mcp.games.family import finish, is_last_round, with_message
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.private_values import TOP, PrivateValuesFamily, cents
from glee_mcp.games.types import OTHER, PLAYERS, UNDONE, Action, Json, Player
from glee_mcp.games.wording import horizon, money

RULES = """\
First-price auction. Two bidders want one item. Each has a private value for it, drawn evenly from 0 to 100. In \
each round the first bidder (player_1) moves and then the second (player_2). A move is a message, a bid from 0 \
to 100, or both. You bid once, and have no more turns after that. The opponent learns that you have bid, but not \
how much. Whoever has not bid by the last round must bid then. When both have bid, the higher bid wins, and a tie is a \
coin flip. The winner pays its own bid and gets its value minus that bid, so a bid above your value risks a loss. \
The loser gets nothing and pays nothing. Messages bind nobody."""


@cache
def _menu(last_round: bool) -> Menu:
    when = "required in this last round" if last_round else "leave it out to only chat"
    fields = {"bid": f"number (your one sealed bid; {when})", "message": "string (optional message to opponent)"}
    return Menu("bid", fields, amounts=(Amount("bid", TOP, optional=not last_round),), message="optional")


def has_bid(view: Json, player: Player) -> bool:
    return any(row["sealed_bid"] and row["player"] == player for row in view["history"])


def _copy(state: Json) -> Json:
    copy = {key: value for key, value in state.items() if not key.startswith("_")}
    copy["history"] = [row.copy() for row in state["history"]]
    if "result" in copy:
        copy["result"] = copy["result"].copy()
    return copy


def _sale(state: Json) -> Json:
    bids = {row["player"]: row["bid"] for row in state["history"] if row["sealed_bid"]}
    tie = bids["player_1"] == bids["player_2"]
    winner = PLAYERS[random.Random(state["_seed"]).random() < 0.5] if tie else max(bids, key=bids.__getitem__)
    return {
        **{f"{each}_payoff": cents(state[f"{each}_value"] - bids[each]) if each == winner else 0 for each in PLAYERS},
        "outcome": "sold",
        "winner": winner,
        **{f"{each}_bid": bids[each] for each in PLAYERS},
        "tie": tie,
    }


class FirstPriceAuction(PrivateValuesFamily):
    name = "first-price-auction"
    roles = ("bidder_1", "bidder_2")
    rules = RULES

    def start(self, config: Json, seed: int) -> Json:
        return self.first_turn("bid") | {**config, "history": [], "_seed": seed}

    def apply(self, state: Json, move: Action, response_time_ms: int) -> None:
        player = state["current_player"]
        state["history"].append(
            {
                "round": state["round"],
                "player": player,
                "message": move.get("message", ""),
                "sealed_bid": "bid" in move,
                **({"bid": move["bid"]} if "bid" in move else {}),
                "response_time_ms": response_time_ms,
            }
        )
        if not has_bid(state, OTHER[player]):
            state.update(current_player=OTHER[player], round=state["round"] + (player == "player_2"))
        elif "bid" in move:
            finish(state, _sale(state))
        else:
            state["round"] += 1

    def view(self, state: Json, player: Player) -> Json:
        view = _copy(state)
        del view[f"{OTHER[player]}_value"]
        if view.get("result", {}).get("outcome") in (None, UNDONE):  # an undone game goes on in its copy
            for row in view["history"]:
                if row["player"] != player:
                    row.pop("bid", None)
        return view

    def reveal(self, state: Json, player: Player) -> str:
        return f"The item was worth {money(state[f'{OTHER[player]}_value'])} to the opponent."

    def menu(self, view: Json) -> Menu | None:
        return _menu(is_last_round(view)) if view["phase"] == "bid" else None

    def situation(self, view: Json, me: Player) -> str:
        words = (
            f"You are one of two bidders. The higher secret bid wins, and the winner pays it. {horizon(view)} The "
            f"item is worth {money(view[f'{me}_value'])} to you, so you gain by winning with less. Its worth to the "
            f"opponent is hidden: $0 to {money(TOP)}."
        )
        for row in view["history"]:
            if row["sealed_bid"] and row["player"] == me:
                words += f" You bid {money(row['bid'])}."
        if view["current_player"] != me or view["phase"] == "completed":
            return words
        if has_bid(view, OTHER[me]):
            return words + " The opponent has made its bid, so talk can change nothing. Bid now."
        if is_last_round(view):
            return words + " This is the last round: you must bid now."
        return (
            words
            + " The opponent has not bid yet. Make your one bid, or send only a message and bid by the last round."
        )

    def opponent_message(self, view: Json, me: Player) -> str | None:
        last = view["history"][-1] if view["history"] else None
        return (last["message"] or None) if last and last["player"] != me else None

    def moves(self, view: Json) -> list[tuple[int, Player, Action]]:
        return [
            (row["round"], row["player"], with_message({"bid": row["bid"]} if "bid" in row else {}, row))
            for row in view["history"]
        ]

    def payoff_if_closed(self, view: Json, me: Player, move: Action) -> float | None:
        return view[f"{me}_value"] - move["bid"] if "bid" in move else None

    def next_own_turn(self, view: Json, move: Action) -> Json | None:
        if "bid" in move or not has_bid(view, OTHER[view["current_player"]]):
            return None
        after = _copy(view)
        self.apply(after, move, 0)
        return after

    def reply_can_end(self, view: Json, me: Player) -> bool:
        return not has_bid(view, OTHER[me])

    def ending(self, me: Player, result: Json) -> str | None:
        if result.get("outcome") != "sold":
            return None
        won, mine = result["winner"] == me, money(result[f"{me}_bid"])
        if result["tie"]:
            return f"Both bid {mine}, and you {'won' if won else 'lost'} the coin flip."
        return f"Your bid of {mine} {'beat' if won else 'lost to'} the opponent's {money(result[f'{OTHER[me]}_bid'])}."
