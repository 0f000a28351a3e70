"""`eval` takes up the checkpoints that the first release left."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.stored_data.running import Installed
from tests.stored_data.stored import FIRST, records_in, restore

RUNS = {"advisor": "advisor --games 12", "policy": "moody.py:strategy --games 20"}
PLACES = {"rounds": 5, "payoff": 6, "opponent_payoff": 7, "percentile": 8, "fairness": 13}
"""Where a stored game has each of these columns."""


@pytest.fixture
def ours(tmp_path):
    shutil.copy(FIRST / "moody.py", tmp_path)
    return Installed(tmp_path)


def restore_checkpoint(ours, name):
    [dump] = (FIRST / "eval" / name).iterdir()
    path = ours.home / "eval" / dump.stem
    restore(dump, path)
    return path


def games_in(checkpoint):
    """By family and number."""
    with closing(sqlite3.connect(checkpoint)) as db:
        deals = [json.loads(outcome) for (outcome,) in db.execute("SELECT outcome FROM deals")]
    return {(scenario[1], scenario[2]): game for scenario, [game] in deals}


def evaluate(ours, name, options=""):
    """The rows of the games by id, and what stderr said."""
    _, said = ours.glee_agent(f"eval {RUNS[name]} --seed 7 --json --csv games.csv {options}")
    return {row["game_id"]: row for row in records_in(Path("games.csv"))}, said


@pytest.mark.parametrize(("name", "games"), [("policy", 60), pytest.param("advisor", 36, marks=pytest.mark.slow)])
def test_resume_keeps_a_checkpoints_games_and_plays_the_rest(name, games, ours):
    path = restore_checkpoint(ours, name)
    kept = {game[1]: game for game in games_in(path).values()}
    rows, _ = evaluate(ours, name, "--resume")
    assert len(rows) == games > len(kept) > 0
    for game_id, game in kept.items():
        for column, place in PLACES.items():
            cell = rows[game_id][column]
            assert (float(cell) if cell else None) == pytest.approx(game[place], abs=1e-4)
    if name == "policy":
        assert ours.games_seen() == rows.keys() - kept.keys()
    assert not path.exists()


@pytest.mark.slow
def test_a_negative_fairness_is_read_as_zero(ours):
    path = restore_checkpoint(ours, "advisor")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE deals SET outcome = json_set(outcome, '$[1][0][13]', -4.28) WHERE position = 4")
    game_id = games_in(path)["negotiation", 1][1]
    rows, _ = evaluate(ours, "advisor", "--resume")
    assert float(rows[game_id]["fairness"]) == 0


@pytest.mark.slow
def test_without_resume_a_checkpoint_is_mentioned_and_left_alone(ours):
    path = restore_checkpoint(ours, "policy")
    kept = games_in(path)
    rows, said = evaluate(ours, "policy")
    assert ours.games_seen() == rows.keys()
    assert "--resume" in said and re.search(rf"\b{len(kept)}\b", said)
    assert games_in(path) == kept
