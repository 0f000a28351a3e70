import subprocess
from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from graph_agent import evaluate, load_run
from graph_agent.policies.base import ModelOptions
from graph_agent.studies.replaying import play_match, show_match
from tests.evaluation.players import COMMAND, HALVES, csv_rows, halves, write

DRAWING = """
import random

{prefix}def strategy(game):
    if random.random() < 0.3:
        raise ValueError("unlucky")
    if game["phase"] == "offer":
        return {{"alice_gain": random.random() * game["game_state"]["money_to_divide"]}}
    return {{"decision": "accept" if random.random() < 0.3 else "reject"}}
"""
SAME = "No move differs"


def ids():
    return list(dict.fromkeys(row["match_id"] for row in csv_rows("run/games.csv")))


def again(match_id, spec, role=None, opponent=None):
    return "\n".join(play_match("run", match_id, role, spec, ModelOptions(), opponent))


def test_a_match_is_shown_with_its_faults_and_what_was_hidden():
    def rude(game):
        return halves(game) | {"message": "\x1b[2J hello"} if game["phase"] == "offer" else {"decision": "maybe"}

    settings = "complete_information=no, messages_allowed=yes"
    evaluate(rude, games=12, families="bargaining", settings=settings, out="run")
    first, second = ("\n".join(show_match("run", f"bargaining-{game}", None)) for game in (0, 1))
    assert "rude as alice against" in first and "hello" in first and "\x1b" not in first
    assert second.count("Bob, illegal move") == 5 and "house rating -1600" in second and "Alice's money" in second
    for wrong, words in (("bargaining", "fits several"), (ids()[7][:-1] + "z", f"such as {ids()[7]}")):
        with pytest.raises(UsageError, match=words):
            list(show_match("run", wrong, None))


def test_the_first_move_that_differs_is_marked():
    evaluate(halves, games=1, families="bargaining", out="run")
    write("same.py", HALVES.format(share=0.5)), write("greedy.py", HALVES.format(share=0.9))
    assert SAME in again(ids()[0], "same.py")
    marked = [line for line in again(ids()[0], "greedy.py").splitlines() if line.startswith(">>")]
    assert len(marked) == 2 and "$90 for Alice" in marked[0] and "It was: 1. Alice proposes $50" in marked[1]


@pytest.mark.slow
def test_a_policy_that_draws_repeats_itself_against_a_loaded_or_a_recorded_rival(capsys):
    for name in ("one.py", "two.py"):
        write(name, DRAWING.format(prefix=""))
    evaluate("one.py", "two.py", games=4, families="bargaining", round_robin=True, out="run")
    assert all(SAME in again(match_id, "two.py", opponent="one.py") for match_id in ids()[:2])
    assert "one:strategy, loaded again" in capsys.readouterr().err
    write("one.py", "raise SystemExit")
    assert all(SAME in again(match_id, "two.py") for match_id in ids())
    assert "recorded moves of one:strategy" in capsys.readouterr().err
    with pytest.raises(UsageError, match="--role alice"):
        again(ids()[0], "advisor")
    assert "recorded moves answered another move" in again(ids()[1], "advisor", "alice")


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["", "async "])
def test_pdb_stops_in_the_policy_for_longer_than_a_turn_and_quits(prefix, monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "1")
    evaluate(halves, games=1, families="bargaining", out="run")
    write(
        "stops.py",
        HALVES.format(share=0.5).replace("def ", f"{prefix}def ").replace("    if", "    breakpoint()\n    if"),
    )
    replay = [*COMMAND[:-1], "replay", "run", ids()[0], "--policy", "stops.py"]
    typed = "import time, threading; time.sleep(1.2)\np game['game_id'], threading.current_thread().name\n" + "c\n" * 99
    done = subprocess.run(replay, input=typed, capture_output=True, text=True, timeout=60)
    assert f"('{csv_rows('run/games.csv')[0]['game_id']}', 'MainThread')" in done.stdout and SAME in done.stdout
    left = subprocess.run(replay, input="q\ny\n", capture_output=True, text=True, timeout=60)
    assert left.returncode != 0 and left.stdout.count("stops.py") == 1 and "Traceback" not in left.stderr


def test_a_match_whose_moves_were_removed_is_refused():
    evaluate(halves, games=1, families="bargaining", out="run")
    Path("run/moves.csv").write_bytes(b"".join(Path("run/moves.csv").read_bytes().splitlines(keepends=True)[:-1]))
    with pytest.raises(UsageError, match="do not lead to its result"):
        list(show_match("run", ids()[0], None))


@pytest.mark.slow
def test_a_change_in_the_other_sides_helper_is_not_credited_to_the_policy(capsys):
    write("theirs.py", HALVES.format(share=0.5))
    write("rival.py", "from theirs import strategy")
    evaluate("advisor", games=1, families="bargaining", role="bob", opponent="rival.py", out="run")
    write("theirs.py", HALVES.format(share=0.625))
    assert SAME in again(ids()[0], "advisor", opponent="rival.py")
    assert "recorded moves of rival:strategy while they apply, since theirs.py has" in capsys.readouterr().err


def test_a_folder_runs_no_code_that_the_user_has_not_named(capsys):
    write("rival.py", HALVES.format(share=0.5) + "open('ran', 'w').close()")
    evaluate("random", games=1, families="bargaining", opponent="rival.py", out="run")
    Path("ran").unlink()
    assert SAME in again(ids()[0], "random") and "add --opponent rival.py" in capsys.readouterr().err
    load_run("run")
    with pytest.raises(UsageError, match=r"had --opponent rival:strategy\. Give that too"):
        evaluate("random", "run")
    with pytest.raises(UsageError, match="change only --games"):
        evaluate("random", games=2, families="bargaining", out="run")
    assert not Path("ran").exists()
    assert SAME in again(ids()[0], "random", opponent="rival.py") and Path("ran").exists()


def test_a_folders_odd_name_for_a_policy_is_not_offered_for_the_shell(capsys):
    evaluate(halves, games=1, families="bargaining", opponent="random", out="run")
    kept = Path("run/run.json").read_text(encoding="utf-8")
    write("run/run.json", kept.replace('"spec": "random"', """"spec": "os:mkdir('made')\""""))
    assert SAME in again(ids()[0], "tests.evaluation.players:halves") and not Path("made").exists()
    assert "add --opponent FILE.py:NAME" in capsys.readouterr().err


def test_a_learner_is_not_told_of_a_replay():
    write("learner.py", HALVES.format(share=0.5) + "def on_game_end(game): open('told', 'w').close()")
    evaluate("learner:strategy", games=1, families="bargaining", out="run")
    Path("told").unlink()
    assert SAME in again(ids()[0], "learner.py") and not Path("told").exists()
