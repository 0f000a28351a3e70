"""Games set up for the advisor's tests."""

from glee_mcp.advisor import strategy
from glee_mcp.games import Match
from glee_mcp.games.family import horizon_fields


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
