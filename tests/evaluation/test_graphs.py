"""Compiled graphs as policies, and policies that learn."""

import asyncio
import json
import operator
import os
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import get_runtime
from pydantic import BaseModel

from glee_mcp.errors import UsageError
from graph_agent import LangChainNegotiationAgent, arun, evaluate, run
from graph_agent.policies.base import ModelOptions
from graph_agent.studies.replaying import play_match
from graph_agent.studies.reporting import report
from tests.evaluation.players import HALVES, bargaining, csv_rows, halves, write
from tests.models.serving import Http, completion, scripted_model

RUN = {"games": 6, "families": "bargaining"}
HALF = '{"decision": "accept", "alice_gain": "50%"}'
EXAMPLE = Path(__file__).parents[2] / "examples/learning_graph.py"


class State(TypedDict):
    game: dict
    move: dict


class Texts(TypedDict):
    system: str
    user: str
    reply: str


@dataclass
class Style:
    name: str = "firm"


class SyncOnlySaver(InMemorySaver):
    async def aget_tuple(self, config):
        raise NotImplementedError


def graph_of(node, state=State, context=None, **parts):
    return StateGraph(state, context).add_node("node", node).add_edge(START, "node").compile(**parts)


def rating(policy, **options):
    return bargaining(evaluate(policy, **RUN, adjust=False, **options))["rating"]


@pytest.mark.parametrize("saver", [InMemorySaver, SyncOnlySaver])
def test_a_graph_plays_with_its_own_context_and_a_thread_for_each_game(saver):
    seen = set()

    def node(state):
        seen.add((get_runtime().context.name, get_config()["configurable"]["thread_id"] == state["game"]["game_id"]))
        return {"move": halves(state["game"])}

    graph = graph_of(node, context=Style, checkpointer=saver())
    assert rating(graph, csv="games.csv") == rating(halves) and seen == {("firm", True)}
    assert graph.get_state({"configurable": {"thread_id": csv_rows("games.csv")[0]["game_id"]}}).values["move"]


@pytest.mark.parametrize("saver", [InMemorySaver, SyncOnlySaver])
def test_a_second_run_remembers_each_games_turns_and_none_of_the_first_runs(saver):
    class Counting(State):
        turns: int

    seen = []

    def node(state):
        seen.append((state["game"]["game_id"], state.get("turns", 0)))
        stalls = state["game"]["phase"] == "decision" and state["game"]["game_state"]["round"] < 4
        return {"move": {"decision": "reject"} if stalls else halves(state["game"]), "turns": seen[-1][1] + 1}

    graph = graph_of(node, Counting, checkpointer=saver())
    rating(graph)
    first, stored = sorted(seen), len(list(graph.checkpointer.list(None)))
    seen.clear()
    rating(graph)
    assert sorted(seen) == first and max(turns for _, turns in first) > 2
    assert len(list(graph.checkpointer.list(None))) >= 2 * stored


def test_a_graph_of_messages_gets_the_prompt_and_is_told_of_a_refusal():
    asked = []

    async def node(state):
        [message] = state["messages"]
        asked.append(message.text)
        return {"messages": [AIMessage(f"So: {HALF}" if "was refused" in message.text else "Hm.")]}

    summary = evaluate(graph_of(node, MessagesState), **RUN, adjust=False)
    assert bargaining(summary)["rating"] == rating(halves)
    assert summary["policies"][0]["replies"]["without_move"] == len(asked) / 2
    assert all("Answer with a JSON object" in prompt for prompt in asked)


@pytest.mark.parametrize(
    ("state", "update"), [(MessagesState, {"messages": [("ai", HALF)]}), (Texts, {"reply": f"Then {HALF}"})]
)
def test_a_graph_plays_as_a_runnable(state, update):
    graph = graph_of(lambda state: update, state, checkpointer=InMemorySaver())
    assert rating(LangChainNegotiationAgent(runnable=graph)) == rating(halves)


def test_a_graph_of_another_form_is_refused_with_both_forms():
    with pytest.raises(UsageError, match=r"neither `game` nor `messages`.*`move: dict`.*MessagesState"):
        evaluate(graph_of(lambda state: {}, Texts))
    with pytest.raises(UsageError, match=r"Call its compile\(\)"):
        evaluate(StateGraph(State))


class Moody(BaseModel):
    game: dict
    mood: str
    move: dict | None = None
    notes: Annotated[list, operator.add]


class Calm(Moody):
    mood: str = "calm"


@dataclass
class Unmoved:
    game: dict
    move: dict


class MoodyChat(BaseModel):
    messages: list
    mood: str


@pytest.mark.parametrize(
    ("state", "given", "field"),
    [(Moody, Moody, "mood"), (Moody, State, "mood"), (Unmoved, Unmoved, "move"), (MoodyChat, MoodyChat, "mood")],
)
def test_a_graph_whose_state_requires_another_field_is_refused(state, given, field):
    graph = StateGraph(state, input_schema=given).add_node("node", lambda state: {}).add_edge(START, "node").compile()
    with pytest.raises(UsageError, match=f"{state.__name__} requires `{field}`, but .* a default"):
        evaluate(graph)


def test_such_a_graph_is_refused_as_a_runnable_and_plays_once_the_field_has_a_default():
    with pytest.raises(UsageError, match="requires `mood`, but a turn gives it only `messages`"):
        LangChainNegotiationAgent(runnable=graph_of(lambda state: {}, MoodyChat))
    assert rating(graph_of(lambda state: {"move": halves(state.game)}, Calm)) == rating(halves)


@pytest.mark.extras
@pytest.mark.parametrize("structured", [False, True])
def test_the_graph_of_create_agent_plays_and_a_resumed_run_pays_for_nothing_twice(structured):
    from langchain.agents import create_agent
    from langchain.agents.structured_output import ProviderStrategy
    from langchain_openai import ChatOpenAI

    class Move(BaseModel):
        decision: str
        alice_gain: str

    def think(thought: str):
        """Think aloud."""
        return "Go on."

    def reply(request):
        if request["messages"][-1]["role"] == "tool":
            return HALF
        body, call = completion(request, "", "tool_calls"), {"name": "think", "arguments": '{"thought": "Hm."}'}
        body["choices"][0]["message"]["tool_calls"] = [{"id": "1", "type": "function", "function": call}]
        return Http(200, body)

    with scripted_model(reply) as server:
        model = ChatOpenAI(model="gpt-4o-mini", base_url=server.base_url, api_key="unused", openai_proxy=None)
        graph = create_agent(model, [think], response_format=ProviderStrategy(Move) if structured else None)
        whole, calls = evaluate(graph, **RUN, adjust=False), len(server.requests)
        assert bargaining(whole)["rating"] == rating(halves) and whole["usage"]["calls"] == calls
        assert evaluate(graph, **RUN, adjust=False, token_budget=500, out="run")["stopped"]
        assert rating(graph, out="run", resume=True) == rating(halves) and len(server.requests) == 2 * calls


@pytest.mark.slow
@pytest.mark.parametrize("way", ["run", "arun"])
def test_nothing_of_the_playing_graphs_leaks_into_a_users(way):
    seen = set()

    async def node(state):
        seen.add((get_runtime().context, get_config().get("recursion_limit")))
        return {"move": halves(state["game"])}

    async def strategy(game):
        return (await graph.ainvoke({"game": game}))["move"]

    graph, options = graph_of(node), {"max_games": 2, "local": True}
    rating(strategy)
    played = (
        run(strategy, ["bargaining"], **options)
        if way == "run"
        else asyncio.run(arun(strategy, ["bargaining"], **options))
    )
    assert played["fallbacks"] == 0 and len(seen) == 1


LEARNER = """
import json, os, time

def strategy(game):
    with open("log", "a", encoding="utf-8") as log:
        print(json.dumps([os.getpid(), game["game_id"], None]), file=log)
    if game["your_player"] == "player_2":
        return None
    return {"alice_gain": "50%", "decision": "accept"}

def on_game_end(game):
    with open("log", "a", encoding="utf-8") as log:
        print(json.dumps([os.getpid(), game["game_id"], game]), file=log)
"""


def logged():
    return [json.loads(line) for line in Path("log").read_text(encoding="utf-8").splitlines()]


def test_on_game_end_gets_each_game_once_in_one_process_and_the_interval_is_approximate(capsys):
    write("learner.py", LEARNER)
    summary = evaluate("learner.py", "random", **RUN, jobs=2, out="run")
    ends = [(game_id, game["your_payoff"], game["result"]["outcome"]) for _, game_id, game in logged() if game]
    rows = [row for row in csv_rows("run/games.csv") if row["policy"] != "random"]
    assert ends == [(row["game_id"], float(row["payoff"]), row["outcome"]) for row in rows]
    assert "invalid_moves_exceeded" in {row["outcome"] for row in rows}
    assert len({pid for pid, _, _ in logged()} - {os.getpid()}) == 1 and "learns" in capsys.readouterr().err
    assert summary["learners"] == report(["run"])["learners"] == ["learner:strategy"]
    assert "approximate" in Path("run/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_play_calls_on_game_end_with_the_same_keys():
    write("learner.py", LEARNER)
    results = run("learner.py", ["bargaining"], max_games=3, local=True)["results"]
    evaluate("learner.py", games=1, families="bargaining")
    *played, evaluated = [game for _, _, game in logged() if game]
    assert [(game["game_id"], game["your_payoff"]) for game in played] == [
        (each["game_id"], each["payoff"]) for each in results
    ]
    assert all(game.keys() == evaluated.keys() for game in played)


@pytest.mark.parametrize(("hangs", "words"), [(False, "raised ZeroDivisionError"), (True, "did not return in time")])
def test_an_on_game_end_that_fails_is_reported_and_costs_no_game(hangs, words, monkeypatch, capsys):
    ended, over = [], threading.Event()

    def strategy(game):
        return halves(game)

    expected = rating(strategy)
    strategy.on_game_end = lambda game: (ended.append(game), over.wait() if hangs else 1 / 0)
    monkeypatch.setenv("GLEE_TURN_SECONDS", "1")
    try:
        assert rating(strategy) == expected
    finally:
        over.set()
    assert len(ended) == 6 and capsys.readouterr().err.count(f"on_game_end {words}") == 1


def test_an_on_game_end_that_takes_no_game_is_refused():
    write("learner.py", HALVES.format(share=0.5) + "def on_game_end(): pass")
    with pytest.raises(UsageError, match="on_game_end of learner:strategy must take one argument"):
        evaluate("learner:strategy")


def test_the_example_learns_in_eval_and_is_replayed():
    shutil.copy(EXAMPLE, "example.py")
    summary = evaluate("example:graph", games=40, families="bargaining", out="run")
    import example

    tried = [len(example.gains_with(example.store, share)) for share in example.SHARES]
    assert sum(tried) == 40 and min(tried) == example.TRIES < max(tried) and summary["policies"][0]["faults"] == []
    match_id = csv_rows("run/games.csv")[0]["match_id"]
    assert "No move differs" in list(play_match("run", match_id, None, "example:graph", ModelOptions()))[-1]


@pytest.mark.slow
def test_the_example_plays_in_play():
    played = run(f"{EXAMPLE}:graph", ["bargaining"], max_games=40, local=True, concurrency=4)
    assert (len(played["results"]), played["fallbacks"]) == (40, 0)
