"""`eval` gives the first release's numbers, also from a checkpoint that the release left.

The advisor has changed on purpose, so here it plays the moves that the release's advisor was recorded to play.
"""

import csv
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from glee_mcp.games import PLATFORM_FAMILIES
from graph_agent.evaluation.checkpoint import Checkpoint
from graph_agent.evaluation.plan import Plan
from tests.released.running import DATA, EVALS, INTERRUPTED, Installed, restore, stored, without_new_keys

MARK = 999
"""A number of rounds that no game has. It shows which games came from a checkpoint."""


@pytest.fixture
def ours(tmp_path):
    return Installed(tmp_path, first_advisor=True)


def assert_as_released(summary, name):
    released = json.loads(stored(f"eval/{name}.json"))
    assert without_new_keys(summary, released) == released


def restore_checkpoint(ours, name):
    """Returns its path and the ids of its games, each of which is marked."""
    [dump] = (DATA / "eval" / name).iterdir()
    path = ours.home / "eval" / dump.stem
    restore(dump, path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE deals SET outcome = json_set(outcome, '$[1][0][5]', ?)", [MARK])
    return path, games_in(path)


def games_in(checkpoint):
    with closing(sqlite3.connect(checkpoint)) as db:
        return {game_id for (game_id,) in db.execute("SELECT json_extract(outcome, '$[1][0][1]') FROM deals")}


def evaluate(ours, name, options=""):
    """Checks the numbers, and returns the ids of the games taken from a checkpoint, and what stderr said."""
    summary, said = ours.evaluate(name, f"--csv games.csv {options}")
    assert_as_released(summary, name)
    rows = list(csv.DictReader(Path("games.csv").read_text("utf-8").splitlines()))
    taken = {row["game_id"] for row in rows if row["rounds"] == str(MARK)}
    if name == "policy":
        assert set(Path("played.txt").read_text("utf-8").split()) == {row["game_id"] for row in rows} - taken
    return taken, said


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name == "policy" else [pytest.mark.slow]) for name in EVALS]
)
def test_one_seed_gives_the_releases_numbers(name, ours):
    assert_as_released(ours.evaluate(name)[0], name)


@pytest.mark.slow
@pytest.mark.parametrize("name", INTERRUPTED)
def test_resume_plays_only_the_games_that_a_checkpoint_lacks(name, ours):
    path, finished = restore_checkpoint(ours, name)
    taken, said = evaluate(ours, name, "--resume")
    assert taken == finished != set()
    assert ("mixes two versions" in said) == (name == "advisor")
    assert not path.exists()


def test_a_negative_fairness_in_the_releases_checkpoint_is_read_as_zero(ours):
    path, _ = restore_checkpoint(ours, "advisor")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE deals SET outcome = json_set(outcome, '$[1][0][13]', -4.28) WHERE position = 4")
    plan = Plan(("advisor",), PLATFORM_FAMILIES, 12, "house", "house-1", False, 7, 120)
    checkpoint = Checkpoint(path, plan)
    fairness = {result.position: result.rows[0].fairness for result in checkpoint.results()}
    checkpoint.close(keep=False)
    assert (fairness[4], fairness[7]) == (0, 0.963136)


@pytest.mark.slow
@pytest.mark.parametrize("name", INTERRUPTED)
def test_without_resume_a_checkpoint_is_mentioned_and_left_alone(name, ours):
    path, finished = restore_checkpoint(ours, name)
    taken, said = evaluate(ours, name)
    assert not taken
    assert "--resume" in said and re.search(rf"\b{len(finished)}\b", said)
    assert games_in(path) == finished
