"""A policy that draws from the global `random`, keeps memory by game, and makes mistakes.

The stored checkpoint names this file and its lines, so leave it as it is.
"""

import random

import glee_mcp

turns = {}


def strategy(game):
    game_id, state = game["game_id"], game["game_state"]
    if game_id not in turns:
        with open("played.txt", "a", encoding="utf-8") as log:  # noqa: PTH123
            print(game_id, file=log)
    turns[game_id] = turns.get(game_id, 0) + 1
    mood = random.random()
    if mood < 0.04 or (turns[game_id] > 4 and state["round"] < 3):
        raise RuntimeError("Not in the mood.")
    if mood < 0.2:
        return {"decision": "perhaps"}
    if game["game_family"] == "persuasion":
        return {"decision": "yes" if mood > 0.4 else "no", "message": f"This is my turn {turns[game_id]}."}
    if game["game_family"] == "bargaining" and state["phase"] == "offer":
        return {"alice_gain": round(state["money_to_divide"] * mood)}
    if game["game_family"] == "bargaining":
        return {"decision": "accept" if mood * turns[game_id] > 1 else "reject"}
    return glee_mcp.strategy(game)
