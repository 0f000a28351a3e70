"""Two policies whose moves follow from the game alone. Each game that they see is noted in played.txt.

The stored runs hold this file's SHA-256 and its line numbers, so leave it as it is.
"""

import random
from collections import Counter
from pathlib import Path

calls = Counter()


def note(game):
    if not calls[game["game_id"]]:
        with Path("played.txt").open("a", encoding="utf-8") as log:
            print(game["game_id"], file=log)
    calls[game["game_id"]] += 1
    return calls[game["game_id"]]


def move(game, greed):
    state, first = game["game_state"], game["your_player"] == "player_1"
    family, value = game["game_family"], state.get(f"{game['your_player']}_value")
    answering, tired = state["phase"] == "decision", state["round"] >= min(3, state.get("max_rounds", 3))
    said = {"message": '=Déjà vu, "friend"'} if state.get("messages_allowed") else {}
    if family == "persuasion" and not first:
        return {"decision": "no" if state["round"] % 3 == 0 else "yes"}
    if family == "persuasion":
        praise = state["current_quality"] == "high" or greed > 0.6
        if state["seller_message_type"] == "text":
            return {"message": "Buy it." if praise else "Do not buy it."}
        return {"decision": "yes" if praise else "no"}
    if family == "first-price-auction":
        return {"bid": round(value * (1.2 - greed))}
    if family == "bargaining" and answering:
        return {"decision": "accept" if tired else "reject"}
    if family == "bargaining":
        pot = state["money_to_divide"]
        alice = round(pot * (greed if first else 1 - greed))
        return {"alice_gain": alice, "bob_gain": pot - alice, **said}
    if family == "ultimatum":
        if answering and tired:
            return {"decision": "accept"}
        return ({"decision": "reject"} if answering else {}) | {"my_share": round(100 * greed)}
    price = {"product_price": round(value * (0.6 + greed if first else 1.4 - greed)), **said}
    if answering and tired:
        pays = (state["last_offer"]["price"] >= value) == first
        return {"decision": "AcceptOffer" if pays else "WalkAway"}
    return ({"decision": "RejectOffer"} if answering else {}) | price


def steady(game):
    note(game)
    return move(game, 0.55)


def erratic(game):
    """It makes illegal moves, raises, and forfeits some games."""
    luck = random.Random(f"{game['game_id']}/{note(game)}").random()
    if luck < 0.05 or random.Random(game["game_id"]).random() < 0.15:
        raise RuntimeError("Not today.")
    return {"decision": "perhaps"} if luck < 0.15 else move(game, 0.5 + luck / 4)
