"""Turns and players for the tests."""

import json

from glee_mcp.games import Match
from graph_agent import LangChainNegotiationAgent

HAGGLE = {
    "horizon_known": False,
    "player_1_value": 80,
    "player_2_value": 120,
    "complete_information": False,
    "messages_allowed": True,
}
SPLIT = {
    "horizon_known": False,
    "money_to_divide": 100,
    "delta_1": 1.0,
    "delta_2": 1.0,
    "complete_information": True,
    "messages_allowed": True,
}
SALES = {
    "total_rounds": 20,
    "product_price": 100,
    "p": 0.5,
    "v": 200,
    "u": 0,
    "is_seller_know_cv": True,
    "seller_message_type": "text",
}


def buyer_offered(price, message="", **config):
    """The turn of a buyer to whom the product is worth 120."""
    match = Match.start("negotiation", HAGGLE | config, 1)
    match.play({"product_price": price, "message": message})
    return match.pending("g")


def first_turn(family, config):
    return Match.start(family, config, 1).pending("g")


def player(*replies, **parameters):
    """An agent whose model gives `replies` in turn, and the last one from then on; and what the model was asked."""
    asked = []

    def model(given):
        asked.append(given)
        reply = replies[min(len(asked), len(replies)) - 1]
        if isinstance(reply, Exception):
            raise reply
        reply = reply(given) if callable(reply) else reply
        return reply if isinstance(reply, str) else json.dumps(reply)

    return LangChainNegotiationAgent(runnable=model, **parameters), asked
