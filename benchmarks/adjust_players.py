"""The policies that adjust_gain.py rates. None is among the references, or was used to choose them."""

import math
import random

from glee_mcp.arena.house.calibrated.seller_messages import classify_message
from glee_mcp.games import OTHER
from glee_mcp.games.negotiation.state import profit

PITCHES = (
    "A great unit, I recommend it.",
    "This is a solid choice for you.",
    "Excellent quality this round!",
    "I think you will love this one.",
)
WARNING = "I would skip this one."


def reciprocator(game):
    """No chance: gives back what it is given, lies only after three good sales, and distrusts constant praise."""
    state, me = game["game_state"], game["your_player"]
    if game["game_family"] == "persuasion":
        sold = [row["quality"] == "high" for row in state["history"] if row["bought"]]
        if me == "player_1":
            return _say(state["current_quality"] == "high" or sold[-3:] == [True] * 3)
        praise = sum(_praises(row) for row in state["history"])
        often = (praise + 2 * state["p"] + 1) / (len(state["history"]) + 3)
        return _say(_praises(state) and state["p"] / often * state["v"] > state["product_price"])
    offers = _their_offers(game)
    given = max(offers[-1] - offers[0], 0) if offers else 0
    if game["game_family"] == "bargaining":
        demand = max(0.62 - given - 0.01 * state["round"], 0.42)
        return _haggle(game, demand, demand * state[f"delta_{me[-1]}"] - 0.04)
    demand = max(0.88 - given - 0.015 * state["round"], 0.25)
    return _haggle(game, demand, 0.85 * demand)


def moody(game):
    """Like a language model: a mood for each game, a whim for each move, round numbers, and ever new words."""
    state = game["game_state"]
    mood = random.Random(game["game_id"]).gauss(0, 1)
    whim = random.Random(f"{game['game_id']}{state['round']}{state['phase']}")
    if game["game_family"] == "persuasion":
        if game["your_player"] == "player_1":
            praises = state["current_quality"] == "high" or whim.random() < _logistic(mood - 0.5)
            return _say(praises, whim.choice(PITCHES))
        recent = [row["quality"] == "high" for row in state["history"] if row["bought"]][-3:]
        odds = math.log(state["p"] * state["v"] / state["product_price"])
        appeal = 2 * odds + (2 if _praises(state) else -4) + sum(0.5 if good else -1.2 for good in recent) + mood / 2
        return _say(whim.random() < _logistic(appeal))
    start, end, spread = (0.6, 0.5, 0.035) if game["game_family"] == "bargaining" else (0.75, 0.4, 0.1)
    demand = end + (start - end) * 0.75 ** (state["round"] - 1) + spread * (mood + whim.gauss(0, 0.7))
    return _haggle(game, max(round(demand * 20) / 20, 0.05), demand - spread * whim.gauss(3, 1.5), last_round=14)


def flaky(game):
    """Holds out until time presses. It forfeits now and then, and so most often in long games."""
    state, now = game["game_state"], game["game_state"]["round"]
    is_persuasion = game["game_family"] == "persuasion"
    if random.Random(f"{game['game_id']}{now}").random() < (0.005 if is_persuasion else 0.025):
        return {"decision": "maybe"}
    if is_persuasion:
        if game["your_player"] == "player_1":
            return _say(state["current_quality"] == "high" or state["p"] > 0.6 or now > 17)
        return _say(_praises(state) and state["buyer_total_payoff"] > -1.5 * state["product_price"])
    pressure = min(now / state.get("max_rounds", 10), 1) ** 2
    demand = 0.58 - 0.12 * pressure if game["game_family"] == "bargaining" else 0.8 - 0.4 * pressure
    return _haggle(game, demand, 0.8 * demand, last_round=25)


def _stake(game):
    """The pot or the surplus. A hidden surplus is taken to be 30% of the own value."""
    state, me = game["game_state"], game["your_player"]
    if game["game_family"] == "bargaining":
        return state["money_to_divide"]
    own = state[f"{me}_value"]
    return abs(state.get(f"{OTHER[me]}_value", 1.3 * own) - own)


def _their_offers(game):
    """What each gave us, as a share of the stake."""
    state, me = game["game_state"], game["your_player"]
    offers = [offer for offer in (*(row["offer"] for row in state["history"]), state["last_offer"]) if offer]
    return [
        (profit(state, me, offer["price"]) if "price" in offer else offer[f"{me}_gain"]) / _stake(game)
        for offer in offers
        if offer.get("proposer", offer.get("from_player")) != me
    ]


def _haggle(game, demand, least, last_round=40):
    state, me = game["game_state"], game["your_player"]
    bargains, ends = game["game_family"] == "bargaining", state["round"] >= state.get("max_rounds", last_round)
    if state["phase"] == "decision":
        if _their_offers(game)[-1] > (0 if ends else max(least, 0)):
            return {"decision": "accept"}
        if ends or bargains:
            return {"decision": "walkaway" if ends else "reject"}
    gain = demand * _stake(game)
    if bargains:
        return {"alice_gain" if me == "player_1" else "bob_gain": gain}
    price = {"product_price": state[f"{me}_value"] + (gain if me == "player_1" else -gain)}
    return price if state["phase"] == "offer" else {"decision": "reject", **price}


def _say(yes, pitch=PITCHES[0]):
    return {"decision": "yes" if yes else "no", "message": pitch if yes else WARNING}


def _praises(turn):
    return classify_message(turn["seller_message"])[0] >= 0


def _logistic(value):
    return 1 / (1 + math.exp(-value))
