"""`glee-agent duel`, without a browser."""

import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from glee_mcp.errors import UsageError
from glee_mcp.listening import listen
from graph_agent.runtime.duel import duel_order
from tests.agent.dueling import duel
from tests.models.serving import scripted_model


@pytest.mark.parametrize(
    ("given", "family", "policys_seat"),
    [
        ((None, None, None), "bargaining", None),
        ((None, "Seller", None), "negotiation", "player_2"),
        ((None, "buyer", ["p=0.5"]), "persuasion", "player_1"),
        (("ultimatum", "player_2", ["max_rounds=4"]), "ultimatum", "player_1"),
    ],
)
def test_the_role_is_the_persons_and_the_family_fits_it_and_the_settings(given, family, policys_seat):
    order = duel_order(*given)
    assert (order["game_family"], order.get("role")) == (family, policys_seat)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (("bargaining", "seller", None), "no role 'seller' in bargaining"),
        ((None, None, ["p=2"]), "from 0 to 1"),
        ((None, "alice", ["p=0.5"]), "no setting 'p' in bargaining"),
    ],
)
def test_options_that_fit_no_family_are_refused(given, words):
    with pytest.raises(UsageError, match=words):
        duel_order(*given)


@pytest.mark.slow
def test_a_port_in_use_is_refused_in_one_line():
    with listen("127.0.0.1", 0) as taken:
        command = [sys.executable, "-m", "graph_agent", "duel", "advisor", "--no-browser", "--port"]
        done = subprocess.run([*command, str(taken.getsockname()[1])], capture_output=True, text=True, timeout=100)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and "--port" in done.stderr


def answer_to_an_offer(link):
    """Offer half as the person, and return who answered and why."""
    url, _, fragment = link.partition("/play#")
    key, game_id = fragment.split("/")
    with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=60) as page:
        move = {"game_id": game_id, "round": 1, "move": {"alice_gain": "50%", "message": "Pretty please."}}
        state = page.post("/api/seat/move", json=move).json()
        state = page.get("/api/seat", params={"game": game_id, "after": state["version"]}).json()
    return state["game"]["board"]["story"]["moves"][-1]["credit"]


GRAPH = """
from typing import TypedDict
from langgraph.graph import START, StateGraph

def agree(state, config):
    is_its_thread = config["configurable"]["thread_id"] == state["game"]["game_id"]
    return {"move": {"decision": "accept", "reason": f"In its thread: {is_its_thread}."}}

graph = StateGraph(TypedDict("State", {"game": dict, "move": dict})).add_node(agree).add_edge(START, "agree").compile()
"""


@pytest.mark.slow
def test_a_graph_answers_the_person_and_the_ending_is_told_from_the_persons_seat():
    Path("mine.py").write_text(GRAPH, encoding="utf-8")
    with duel("mine.py:graph", "--role", "alice", "--set", "messages_allowed=true", ending="as alice: Deal") as link:
        credit = answer_to_an_offer(link)
    assert (credit["by"], credit["reason"]) == ("policy", "In its thread: True.")


@pytest.mark.extras
def test_a_model_reads_the_persons_message_and_its_reason_is_shown_afterwards(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    options = "--role", "alice", "--set", "messages_allowed=true"
    with (
        scripted_model(lambda request: {"decision": "accept", "reason": "They asked nicely."}) as model,
        duel("llm:openai/any", "--base-url", model.base_url, *options) as link,
    ):
        credit = answer_to_an_offer(link)
    assert "Pretty please." in str(model.requests[-1])
    assert (credit["by"], credit["reason"]) == ("model", "They asked nicely.")
