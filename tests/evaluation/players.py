"""Policies for the tests, and the command as a user runs it."""

import csv
import os
import subprocess
import sys
import zlib
from pathlib import Path

from glee_mcp.arena.house import FIELDS
from graph_agent import evaluate

COMMAND = [sys.executable, "-m", "graph_agent", "eval"]

HALVES = """
SHARE = {share}

def strategy(game):
    state = game["game_state"]
    if state["phase"] == "decision":
        return {{"decision": "accept"}}
    return {{"alice_gain" if game["your_player"] == "player_1" else "bob_gain": SHARE * state["money_to_divide"]}}
"""


def halves(game):
    """Bargains by offering half and accepting anything."""
    state = game["game_state"]
    return {"alice_gain": state["money_to_divide"] / 2} if state["phase"] == "offer" else {"decision": "accept"}


def quitter(game):
    return {"alice_gain": 0} if game["phase"] == "offer" else {"decision": "walkaway"}


def field_member(game):
    seed = zlib.crc32(game["game_id"].encode())
    return FIELDS["house"].opponent(game["game_family"], game["your_player"], {}, seed).move(game["game_state"])


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def command(*arguments, **environment):
    return subprocess.run(
        [*COMMAND, *arguments], capture_output=True, encoding="utf-8", errors="replace", env=os.environ | environment
    )


def bargaining(summary, place=0):
    return summary["policies"][place]["families"]["bargaining"]


def csv_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def evaluated_game(strategy, family, seed, number):
    """The row of `games.csv` for game `number` of `eval --seed SEED`."""
    evaluate(strategy, families=[family], games=number + 1, seed=seed, csv="evaluated.csv")
    return csv_rows("evaluated.csv")[-1]
