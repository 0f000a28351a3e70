"""A turn for `--unassisted`: the rules and the facts, with no advice and no word of where an open horizon ends.

The mode travels in the pending game, so it reaches a model in any process, also inside a user's function, and changes
no policy.
"""

import json
from collections.abc import Callable
from typing import cast

from glee_mcp.games import FAMILIES, OTHER, Json, PendingGame, expects, figure, money, moves_so_far, opponent_message

_NO_DEAL = "Walking away, or a rejection in the last round, ends the game and pays both nothing."
RULES = {
    "bargaining": (
        "Bargaining. Alice (player_1) and Bob (player_2) divide a pot of money. Alice proposes in odd rounds and Bob "
        "in even ones. An offer names alice_gain and bob_gain, which sum to the pot. The other player answers accept, "
        "reject or walkaway. After a rejection the next round begins, and whoever rejected proposes, in a move of its "
        f"own. A deal in round r pays a player its gain times its delta to the power r - 1. {_NO_DEAL}"
    ),
    "negotiation": (
        "Negotiation. A seller (player_1) and a buyer (player_2) trade one product, which has a value to each of them. "
        "The seller names the first product_price. From then on the player on turn answers AcceptOffer, WalkAway, or "
        "RejectOffer with a product_price of its own as the counteroffer, which begins the next round. In the last "
        "round a rejection takes no price. A deal pays the seller the price minus its value, and the buyer its value "
        f"minus the price. {_NO_DEAL}"
    ),
    "persuasion": (
        "Persuasion. Each round a seller (player_1) offers one unit to a buyer (player_2) at a fixed price. A unit is "
        "of high quality with probability p, drawn anew each round, and is then worth v to the buyer; otherwise it is "
        "worth u. The seller sees the unit's quality, and the buyer does not. The seller moves first, with a message "
        "or with the decision yes (recommend) or no, as its turn asks. The buyer then decides yes (buy) or no (pass), "
        "and learns the quality only of the units that it buys. A sale pays the seller the price, and the buyer the "
        "unit's worth minus the price. A pass pays both nothing. Payoffs add up over all rounds."
    ),
    "ultimatum": (
        "Ultimatum. Two players split $100. The proposer (player_1) makes the offers of odd rounds and the responder "
        "(player_2) those of even ones. An offer names my_share, the part that its maker keeps. The other player "
        "answers accept, walkaway, or reject with a my_share of its own as the counteroffer, which begins the next "
        "round. After a reject without my_share, the counteroffer is a move of its own. Each player has a private "
        f"value, drawn evenly from 0 to 100. A deal pays a player its share minus its value. {_NO_DEAL}"
    ),
    "first-price-auction": (
        "First-price auction. Two bidders each have a private value for one item, drawn evenly from 0 to 100. In each "
        "round bidder_1 (player_1) moves and then bidder_2 (player_2). A move is a message, a bid from 0 to 100, or "
        "both. A player bids once, and has no more turns after that. The opponent learns that it has bid, but not how "
        "much. Whoever has not bid by the last round must bid then. When both have bid, the higher bid wins, and a tie "
        "is a coin flip. The winner gets its value minus its own bid, and the loser gets nothing."
    ),
}

_Fact = tuple[str, str, Callable[[float], str]]
"""A `game_state` key, what it is called, and how it is written. `{me}`, `{other}` and `{role}` are filled in."""
_VALUES: list[_Fact] = [("{me}_value", "Your value", money), ("{other}_value", "The opponent's value", money)]
_FACTS: dict[str, list[_Fact]] = {
    "bargaining": [
        ("money_to_divide", "The pot", money),
        ("delta_1", "Alice's delta", figure),
        ("delta_2", "Bob's delta", figure),
    ],
    "persuasion": [
        ("product_price", "The price", money),
        ("p", "p", "{:.4g}".format),
        ("v", "v", money),
        ("u", "u", money),
        ("{role}_total_payoff", "Your payoff so far", money),
    ],
    **dict.fromkeys(("negotiation", "ultimatum", "first-price-auction"), _VALUES),
}


def as_unassisted(game: PendingGame) -> PendingGame:
    """One of our own pending games, marked, and with a `prompt` that only tells the rules and the facts."""
    lines = [RULES[game["game_family"]], "", plain_situation(game)]
    if said := opponent_message(game):
        lines.append(f"The opponent's message: {json.dumps(said, ensure_ascii=False)}")
    keys = ", ".join(f"{key} ({bounds})" for key, bounds in expects(game).items())
    lines.append(f"Answer with a JSON object with these keys: {keys}.")
    return cast(PendingGame, {**game, "prompt": "\n".join(lines), "unassisted": True})


def is_unassisted(game: PendingGame) -> bool:
    return "unassisted" in game


def plain_situation(game: PendingGame) -> str:
    """The seat, the round and all that the player can see, with none of the opponent's text."""
    view, me, family = game["game_state"], game["your_player"], game["game_family"]
    role, rounds = FAMILIES[family].role(me), view.get("max_rounds") or view.get("total_rounds")
    horizon = f" of {rounds}" if rounds else ", and no last round is announced"
    sentences = [f"You are {role.title()} ({me})", f"This is round {view['round']}{horizon}"]
    for key, name, written in _FACTS[family]:
        value = view.get(key.format(me=me, other=OTHER[me], role=role))
        sentences.append(f"{name} is {'hidden from you' if value is None else written(value)}")
    return ". ".join([*sentences, *_events(game, view)]) + "."


def _events(game: PendingGame, view: Json) -> list[str]:
    """What this turn is about, and what the moves alone do not show."""
    history, events = view["history"], []
    if view.get("last_offer"):
        amounts = [(key, value) for key, value in moves_so_far(game)[-1][2].items() if isinstance(value, int | float)]
        events.append(f"The opponent's offer is {', '.join(f'{key} {figure(value)}' for key, value in amounts)}")
    if game["game_family"] == "first-price-auction":
        events.append(f"The opponent has {'' if any(row['sealed_bid'] for row in history) else 'not '}made its bid")
    if seen := [f"round {row['round']} {row['quality']}" for row in history if "quality" in row]:
        events.append(f"The qualities that you have seen: {', '.join(seen)}")
    if "current_quality" in view:
        events.append(f"This round's unit is of {view['current_quality']} quality")
    if view["phase"] == "buyer_decision" and view["seller_message_type"] == "binary":
        events.append(f"The seller's decision on recommending this round's unit is {view['seller_message']}")
    return events
