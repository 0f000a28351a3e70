"""A bargainer that remembers its results in a LangGraph store, and so learns how much to ask for.

glee-agent play --local --policy examples/learning_graph.py:graph --family bargaining --games 200
glee-agent eval examples/learning_graph.py:graph --family bargaining --games 200
"""

from typing import Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

import glee_mcp

SHARES = 0.5, 0.6, 0.7, 0.9
TRIES = 8
"""Games with each share, after which it asks for the one that has paid best."""


class State(TypedDict):
    game: glee_mcp.PendingGame
    share: float
    move: glee_mcp.Action


def gains_with(store: BaseStore, share: float) -> list[float]:
    found = store.get(("results",), str(share))
    return list(found.value["gains"]) if found else []


def recall(state: State, runtime: Runtime[None]) -> dict[str, float]:
    """The share for this game, which is chosen at its first turn."""
    assert runtime.store
    game_id = state["game"]["game_id"]
    if chosen := runtime.store.get(("games",), game_id):
        return chosen.value
    gains = {share: gains_with(runtime.store, share) for share in SHARES}
    share = min(SHARES, key=lambda share: len(gains[share]))
    if len(gains[share]) >= TRIES:
        share = max(SHARES, key=lambda share: sum(gains[share]) / len(gains[share]))
    runtime.store.put(("games",), game_id, {"share": share})
    return {"share": share}


def choose(state: State) -> dict[str, Any]:
    """Open with that share. The advisor takes every other turn."""
    game, view = state["game"], state["game"]["game_state"]
    if game["game_family"] != "bargaining" or game["phase"] != "offer" or view["round"] > 2:
        return {"move": glee_mcp.strategy(game)}
    mine = "alice_gain" if game["your_player"] == "player_1" else "bob_gain"
    return {"move": {mine: state["share"] * view["money_to_divide"]}}


def on_game_end(game: dict[str, Any]) -> None:
    chosen = store.get(("games",), game["game_id"])
    if chosen and game["game_family"] == "bargaining":
        share, gain = chosen.value["share"], game["your_payoff"] / game["game_state"]["money_to_divide"]
        store.put(("results",), str(share), {"gains": [*gains_with(store, share), gain]})


store = InMemoryStore()
graph = StateGraph(State).add_sequence([recall, choose]).add_edge(START, "recall").compile(store=store)
