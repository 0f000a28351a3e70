"""Our model agent inside a user's code, and what a policy's process is given."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from graph_agent import LangChainNegotiationAgent, evaluate, run
from graph_agent.report import phrases
from graph_agent.studies.reporting import report
from tests.evaluation.players import bargaining, csv_rows, write

RUN = {"games": 4, "families": "bargaining", "adjust": False}
HALF = '{"decision": "accept", "alice_gain": "50%"}'


def buried(agent):
    """A policy that calls the agent on a thread of its own, with a copy of the game."""

    def strategy(game):
        with ThreadPoolExecutor() as pool:
            return pool.submit(agent, json.loads(json.dumps(game))).result()

    return strategy


@pytest.mark.parametrize(
    "model", [lambda asked: "No idea.", lambda asked: HALF if "was refused" in asked["user"] else "Hm."]
)
def test_a_model_has_one_rating_however_it_is_called(model):
    agent = LangChainNegotiationAgent(runnable=model)
    direct, inside = evaluate(agent, **RUN), evaluate(buried(agent), **RUN)
    assert bargaining(inside) == bargaining(direct) and agent.fallbacks == 0
    assert inside["policies"][0]["replies"] == direct["policies"][0]["replies"]


@pytest.mark.slow
def test_play_counts_the_fallbacks_of_a_model_inside_a_function():
    policy = buried(LangChainNegotiationAgent(runnable=lambda asked: "No."))
    # In a longer game the deadlock script would make some of the moves.
    played = run(policy, ["bargaining"], max_games=2, local=True, settings={"max_rounds": 2})
    assert played["fallbacks"] == played["moves"]["fallback"] == played["moves"]["total"] > 0


def test_a_scripted_deadlock_inside_a_function_is_credited_and_said():
    stubborn = '{"decision": "reject", "alice_gain": "99%"}'
    agent = LangChainNegotiationAgent(runnable=lambda asked: stubborn)

    def rival(game):
        return {"decision": "reject", "bob_gain": "99%"}

    options = {"games": 1, "families": "bargaining", "settings": "max_rounds=20", "role": "alice"}
    summary = evaluate(buried(agent), **options, opponent=rival, out="run")
    chosen = [move["chosen_by"] for move in csv_rows("run/moves.csv") if move["role"] == "alice"]
    assert set(chosen) == {"model", "deadlock"}
    assert summary["policies"][0]["moves"]["deadlock"] == chosen.count("deadlock")
    assert "rating includes our help" in phrases.model_moves(summary)[0]


def test_a_hybrid_inside_a_function_is_said_to_have_help():
    agent = LangChainNegotiationAgent(runnable=lambda asked: '{"choice": 1}', hybrid=True)
    summary = evaluate(buried(agent), **RUN, out="run")
    assert "chosen among the advisor's" in phrases.model_moves(summary)[0] and report(["run"]) == summary


def test_a_move_that_the_users_code_changes_is_its_own():
    agent = LangChainNegotiationAgent(runnable=lambda asked: HALF)

    def strategy(game):
        move = agent(game)
        return {"alice_gain": "60%"} if "alice_gain" in move else move

    evaluate(strategy, **RUN, out="run")
    own = [move for move in csv_rows("run/moves.csv") if move["chosen_by"] != "house"]
    assert {(move["chosen_by"], bool(move["decision"])) for move in own} == {("policy", False), ("model", True)}


CURIOUS = """
import sys

def strategy(game):
    frame, found = sys._getframe(), set()
    while frame:
        for value in list(frame.f_locals.values()):
            if isinstance(value, dict) and isinstance(value.get("game_state"), dict):
                found |= value["game_state"].keys() - game["game_state"].keys()
        frame = frame.f_back
    with open("found", "a", encoding="utf-8") as log:
        print(sorted(found), file=log)
    decision = "yes" if game["game_family"] == "persuasion" else "AcceptOffer"
    return {"product_price": 100, "message": "Hi.", "decision": decision}
"""


def test_in_a_round_robin_a_process_gets_only_its_seats_view():
    write("curious.py", CURIOUS)
    hidden = {"families": ["negotiation", "persuasion"], "settings": "complete_information=false, total_rounds=2"}
    evaluate("curious.py", "random", round_robin=True, games=2, **hidden)
    assert set(Path("found").read_text(encoding="utf-8").splitlines()) == {"[]"}
