import json
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from glee_mcp.errors import StoreError
from graph_agent import evaluate
from tests.evaluation.players import COMMAND, bargaining, command, halves, write

RUN = {"games": 20, "families": "bargaining", "concurrency": 1}

AGENT = """
import json, os, pathlib
import helper

GAMES = set()

def strategy(game):
    GAMES.add(game["game_id"])
    with open("calls.log", "a", encoding="utf-8") as log:
        print(game["game_id"], file=log)
    if len(GAMES) > 10 and os.path.exists("interrupt"):
        raise KeyboardInterrupt
    import lazy
    weights = json.loads(pathlib.Path("weights.json").read_text(encoding="utf-8"))
    share = helper.SHARE + lazy.SHARE + weights["share"] + float(os.environ.get("AGENT_SHARE", 0))
    return {"alice_gain": share * game["game_state"]["money_to_divide"], "decision": "accept"}
"""


def games_played():
    log = Path("calls.log")
    count = len(set(log.read_text(encoding="utf-8").split()))
    log.unlink()
    return count


@pytest.fixture
def interrupted():
    write("agent.py", AGENT)
    write("helper.py", "SHARE = 0.2")
    write("lazy.py", "SHARE = 0.2")
    write("weights.json", '{"share": 0.1}')
    flag = write("interrupt", "")
    with pytest.raises(KeyboardInterrupt):
        evaluate("agent.py:strategy", **RUN)
    flag.unlink()
    assert games_played() == 11


def test_an_interrupted_run_plays_only_the_rest_and_ends_as_an_unbroken_one(interrupted, home, capsys):
    resumed = evaluate("agent.py:strategy", **RUN)
    assert "Resuming: 10 of 20 games" in capsys.readouterr().err
    assert games_played() == 10
    assert not list((home / "eval").iterdir())
    assert evaluate("agent.py:strategy", **RUN) == resumed
    assert games_played() == 20


@pytest.mark.parametrize("changed", ["agent.py", "helper.py", "lazy.py", "weights.json", "AGENT_SHARE"])
def test_a_change_to_code_data_or_settings_starts_the_run_over(interrupted, changed, monkeypatch, capsys):
    if changed == "AGENT_SHARE":
        monkeypatch.setenv(changed, "0.1")
    else:
        write(changed, Path(changed).read_text(encoding="utf-8").replace("0.", "0.0").replace("> 10", "> 1000"))
    evaluate("agent.py:strategy", **RUN)
    assert "Starting over" in capsys.readouterr().err
    assert games_played() == 20


@pytest.mark.parametrize("other", [{"seed": 1}, {"field": "holdout"}, {"games": 21}])
def test_another_run_neither_uses_nor_spoils_the_checkpoint(interrupted, other, capsys):
    evaluate("agent.py:strategy", **RUN | other)
    assert games_played() >= 20


class Tuned:
    def __init__(self, share, stop_after):
        self.settings, self.games, self.stop_after = {"share": share}, set(), stop_after

    def __call__(self, game):
        self.games.add(game["game_id"])
        if len(self.games) == self.stop_after:
            self.stop_after = None
            raise KeyboardInterrupt
        return {"alice_gain": self.settings["share"] * game["game_state"]["money_to_divide"], "decision": "accept"}


@pytest.mark.parametrize(("share", "words"), [(0.5, "Resuming"), (0.7, "Starting over")])
def test_an_object_in_a_notebook_resumes_only_with_its_settings_unchanged(share, words, capsys):
    policy = Tuned(0.5, stop_after=8)
    with pytest.raises(KeyboardInterrupt):
        evaluate(policy, **RUN)
    policy.settings["share"] = share
    summary = evaluate(policy, **RUN)
    assert words in capsys.readouterr().err
    assert summary == evaluate(Tuned(share, None), **RUN)


def test_a_checkpoint_of_a_newer_format_is_refused_and_kept(interrupted, home):
    (path,) = (home / "eval").glob("*.sqlite")
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="format 99"):
        evaluate("agent.py:strategy", **RUN)
    assert path.exists()


def test_the_same_run_twice_at_once_gives_both_the_whole_result():
    inner = []

    def nested(game):
        if not inner:
            inner.append(None)
            inner.append(evaluate(nested, **RUN))
        return halves(game)

    assert bargaining(evaluate(nested, **RUN)) == bargaining(inner[1]) == bargaining(evaluate(halves, **RUN))


SLOW = """
import time

def strategy(game):
    time.sleep(0.01)
    with open("calls.log", "a", encoding="utf-8") as log:
        print(game["game_id"], file=log)
    return {"alice_gain": 50, "decision": "accept"}
"""


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "jobs"), [("kill", "2"), ("terminate", "1")])
def test_a_command_that_is_stopped_resumes_at_any_number_of_jobs(stop, jobs):
    write("slow.py", SLOW)
    arguments = ["slow.py:strategy", "--games", "400", "--family", "bargaining", "--json"]
    log = write("calls.log", "")
    with subprocess.Popen([*COMMAND, *arguments, "--concurrency", "1", "--jobs", jobs], stderr=subprocess.PIPE) as run:
        while log.stat().st_size < 100 * 37 and run.poll() is None:
            time.sleep(0.01)
        getattr(run, stop)()
        assert b"Traceback" not in run.communicate(timeout=120)[1]  # which also waits for every worker
    log.unlink()
    resumed = command(*arguments)
    assert "Resuming" in resumed.stderr
    assert 0 < games_played() < 400
    assert json.loads(resumed.stdout) == json.loads(command(*arguments).stdout)
