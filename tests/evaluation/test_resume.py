import json
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest

from glee_mcp.errors import GleeError, StoreError
from graph_agent import evaluate
from graph_agent.studies.playing import CheckpointedRun
from tests.evaluation.players import COMMAND, bargaining, command, halves, write

RUN = {"games": 20, "families": "bargaining"}

AGENT = """
import os

def strategy(game):
    with open("calls.log", "a", encoding="utf-8") as log:
        print(game["game_id"], file=log)
    share = float(os.environ.get("SHARE_" + game["game_family"], 0.5))
    return {"alice_gain": share * game["game_state"]["money_to_divide"], "decision": "accept"}
"""


def games_played():
    log = Path("calls.log")
    count = len(set(log.read_text(encoding="utf-8").split()))
    log.unlink()
    return count


def interrupt(policy, after=10, **options):
    """Leave a run whose disk failed once `after` games were stored."""
    save = CheckpointedRun._save

    def failing(run, results):
        save(run, [result for result in results if result.position < after])
        if run._done == after:
            raise GleeError("The disk is gone.")

    with patch.object(CheckpointedRun, "_save", failing), pytest.raises(GleeError, match="games are kept"):
        evaluate(policy, **RUN, **options)
    Path("calls.log").unlink(missing_ok=True)


@pytest.fixture
def interrupted():
    write("agent.py", AGENT)
    interrupt("agent.py")


def test_resume_plays_only_the_rest_and_ends_as_an_unbroken_run(interrupted, home, capsys):
    resumed = evaluate("agent.py:strategy", **RUN, resume=True)
    assert "Resuming: 10 of 20 games" in capsys.readouterr().err
    assert games_played() == 10
    assert not list((home / "runs").iterdir())
    assert evaluate("agent.py", **RUN, resume=True) == resumed
    assert games_played() == 20 and "nothing to resume" in capsys.readouterr().err


def test_a_users_code_is_never_mixed_unasked_and_the_waiting_games_survive(interrupted, monkeypatch, capsys):
    with monkeypatch.context() as changed:
        changed.setenv("SHARE_bargaining", "0.9")
        repeated = evaluate("agent.py", **RUN)
        said = capsys.readouterr().err
        assert "10 finished games of an interrupted run wait" in said and "--resume" in said
        assert games_played() == 20
        changed.setenv("GLEE_HOME", "clean")
        assert evaluate("agent.py", **RUN) == repeated
    games_played()
    assert bargaining(evaluate("agent.py", **RUN, resume=True)) != bargaining(repeated)
    assert games_played() == 10


@pytest.mark.slow
def test_resume_takes_the_latest_interrupted_run_and_says_how_to_get_the_one_before(interrupted, monkeypatch, capsys):
    monkeypatch.setenv("SHARE_bargaining", "0.9")
    interrupt("agent.py", after=4)
    resumed = evaluate("agent.py", **RUN, resume=True)
    assert games_played() == 16
    assert "To take the 10 games of the one before, first delete" in capsys.readouterr().err
    assert resumed == evaluate("agent.py", **RUN)


def test_resume_does_not_take_the_games_of_another_file_of_the_same_name(interrupted, capsys):
    evaluate(str(write("v2/agent.py", AGENT)), **RUN, resume=True)
    assert games_played() == 20 and "other settings or files" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("other", [{"seed": 1}, {"field": "holdout"}, {"games": 21}])
def test_another_run_neither_uses_nor_spoils_the_checkpoint(interrupted, other):
    evaluate("agent.py", **RUN | other, resume=True)
    assert games_played() >= 20
    evaluate("agent.py", **RUN, resume=True)
    assert games_played() == 10


def test_the_advisor_resumes_by_itself_unless_it_has_changed(monkeypatch, capsys):
    interrupt("advisor")
    with monkeypatch.context() as upgraded:
        upgraded.setattr("glee_mcp.advisor.VERSION", "another")
        unbroken = evaluate("advisor", **RUN)
        assert "Starting over" in capsys.readouterr().err
    assert evaluate("advisor", **RUN) == unbroken
    assert "Resuming: 10 of 20 games" in capsys.readouterr().err


def test_a_checkpoint_of_a_newer_format_is_refused_and_kept(interrupted, home):
    (path,) = (home / "runs").glob("*/checkpoint.sqlite")
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (5,)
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
@pytest.mark.parametrize(
    ("stop", "jobs"),
    [(signal.SIGKILL, "2"), (signal.SIGTERM, "1"), (signal.SIGINT, "1"), (signal.SIGHUP, "2")]
    if os.name == "posix"
    else [(signal.SIGTERM, "2")],  # which kills there
)
def test_a_command_that_is_stopped_resumes_at_any_number_of_jobs(stop, jobs):
    write("slow.py", SLOW)
    arguments = ["slow.py:strategy", "--games", "400", "--family", "bargaining", "--json"]
    log = write("calls.log", "")
    with subprocess.Popen([*COMMAND, *arguments, "--concurrency", "1", "--jobs", jobs], stderr=subprocess.PIPE) as run:
        while log.stat().st_size < 100 * 37 and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(stop)
        assert b"Traceback" not in run.communicate(timeout=120)[1]  # which also waits for every worker
    log.unlink()
    resumed = command(*arguments, "--resume")
    assert "Resuming" in resumed.stderr
    assert 0 < games_played() < 400
    assert json.loads(resumed.stdout) == json.loads(command(*arguments).stdout)
