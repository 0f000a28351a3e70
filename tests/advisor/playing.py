"""Games set up for the advisor's tests."""

import math

from glee_mcp.advisor import strategy
from glee_mcp.games import Match
from glee_mcp.games.negotiation.state import profit
from glee_mcp.games.state import horizon_fields


def bargaining(alice=0.9, bob=0.9, rounds=12, visible=True, pot=10_000):
    config = {"money_to_divide": pot, "delta_1": alice, "delta_2": bob, "complete_information": visible}
    return Match.start("bargaining", {**horizon_fields(rounds), **config, "messages_allowed": True}, 0)


def negotiation(seller=80.0, buyer=150.0, rounds=10, visible=True):
    config = {"player_1_value": seller, "player_2_value": buyer, "complete_information": visible}
    return Match.start("negotiation", {**horizon_fields(rounds), **config, "messages_allowed": True}, 0)


def persuasion(p=0.5, markup=2.0, seed=0, **changes):
    config = {"total_rounds": 20, "product_price": 100, "p": p, "v": 100 * markup, "u": 0.0}
    return Match.start(
        "persuasion", {**config, "is_seller_know_cv": True, "seller_message_type": "text", **changes}, seed
    )


def turn(match, *moves):
    """The pending game after these moves."""
    for move in moves:
        match.play(move)
    return match.pending("game")


def played(match, player_1=strategy, player_2=strategy):
    while not match.over:
        match.play((player_1 if match.on_turn == "player_1" else player_2)(match.pending("game")))
    return match.state


def stonewall(share, crumb=0.0):
    """A bargainer who always keeps `share` and accepts nothing less, except `crumb` in the last round."""

    def move(game):
        view, me = game["game_state"], game["your_player"]
        pot = view["money_to_divide"]
        if view["phase"] == "decision":
            least = crumb if view["round"] == view.get("max_rounds") else share
            return {"decision": "accept" if view["last_offer"][f"{me}_gain"] >= least * pot else "reject"}
        alice = round(pot * (share if me == "player_1" else 1 - share))
        return {"alice_gain": alice, "bob_gain": pot - alice}

    return move


def holder(share, until=math.inf):
    """A negotiator who insists on `share` of a visible surplus, and takes any gain from the round `until`."""

    def move(game):
        view, me = game["game_state"], game["your_player"]
        claim = share * (view["player_2_value"] - view["player_1_value"])
        price = round(view[f"{me}_value"] + (claim if me == "player_1" else -claim), 2)
        if view["phase"] == "offer":
            return {"product_price": price}
        if profit(view, me, view["last_offer"]["price"]) >= (0.01 if view["round"] >= until else claim):
            return {"decision": "AcceptOffer"}
        return {"decision": "RejectOffer", "product_price": price}

    return move


def stalled(match, rounds, **players):
    """`match` after so many rounds between two other players, which is far quicker than asking the advisor."""
    while match.state["round"] <= rounds:
        match.play(players[match.on_turn](match.pending("game")))
    return match
