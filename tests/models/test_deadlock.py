import random

import pytest

from glee_mcp.games import Match
from tests.models.games import HAGGLE, SALES, SPLIT, player


async def play(match, agent, opponent):
    """Play the agent as player_2, and return its moves."""
    moves = []
    while not match.over:
        if match.on_turn == "player_2":
            moves.append(match.play((await agent.decide(match.pending("g"))).action))
        else:
            match.play(opponent(match.state["round"]))
    return moves


def counter(price):
    return {"decision": "RejectOffer", "product_price": price}


@pytest.mark.parametrize("wobble", [0, 1.5])
async def test_a_deadlock_repeats_the_models_own_move_for_free(wobble):
    rng, match = random.Random(1), Match.start("negotiation", HAGGLE, 1)
    agent, asked = player(lambda given: counter(90 + rng.uniform(0, wobble)))
    moves = await play(match, agent, lambda round_number: counter(150 - rng.uniform(0, wobble)))
    assert (len(moves), len(asked)) == (50, 8)
    assert all(90 <= move["product_price"] <= 90 + wobble for move in moves)


async def test_a_bargaining_deadlock_repeats_both_the_rejection_and_the_offer():
    match = Match.start("bargaining", SPLIT, 1)
    agent, asked = player({"decision": "reject", "alice_gain": 10, "bob_gain": 90})
    moves = await play(match, agent, lambda _: {"decision": "reject", "alice_gain": 90, "bob_gain": 10})
    assert (len(moves), len(asked)) == (99, 16)
    assert moves[60:62] == [{"decision": "reject"}, {"alice_gain": 10, "bob_gain": 90}]


async def test_a_concession_wakes_the_model_even_in_small_steps():
    match = Match.start("negotiation", HAGGLE, 1)
    agent, asked = player(lambda _: {"decision": "AcceptOffer"} if match.state["round"] > 50 else counter(90))
    await play(match, agent, lambda round_number: counter(110 - 0.1 * round_number))
    assert 50 < match.state["result"]["agreed_round"] < 75 and len(asked) < 12


async def test_a_model_that_keeps_conceding_is_always_asked():
    match = Match.start("negotiation", HAGGLE, 1)
    agent, asked = player(lambda _: counter(match.state["round"]))
    assert len(await play(match, agent, lambda _: counter(150))) == len(asked) == 50


async def test_buying_every_round_is_no_deadlock():
    agent, asked = player({"decision": "yes"})
    await play(Match.start("persuasion", SALES, 1), agent, lambda _: {"message": "Buy."})
    assert len(asked) == 20
