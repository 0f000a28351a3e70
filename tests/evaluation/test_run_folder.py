import csv
import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from unittest.mock import patch

import pytest

from glee_mcp.errors import GleeError, UsageError
from graph_agent import LangChainNegotiationAgent, evaluate
from graph_agent.runs.calls_file import read_calls
from graph_agent.runs.reader import KeptRun
from graph_agent.runs.writer import RunWriter
from graph_agent.studies.playing import CheckpointedRun
from graph_agent.studies.replaying import show_match
from graph_agent.studies.reporting import report
from tests.evaluation.players import COMMAND, command, csv_rows, halves, quitter, write
from tests.models.serving import Http, scripted_model
from tests.test_docs import example

RUN = {"games": 12, "families": "bargaining"}
MESSAGES = ["=1+1", "'=1+1", "None", 'two\r\n"lines", é\n', "nul\0here", "42"]


def talker(game):
    if game["your_player"] == "player_2" and game["game_state"]["money_to_divide"] == 100:
        raise ValueError("=oops \ud800")
    return halves(game) | {"message": MESSAGES[int(game["game_id"][:4], 16) % len(MESSAGES)]}


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def interrupt(policy, after=5, **options):
    save = CheckpointedRun._save

    def failing(run, results):
        save(run, [result for result in results if result.position < after])
        if run._done == after:
            raise GleeError("The disk is gone.")

    with patch.object(CheckpointedRun, "_save", failing), pytest.raises(GleeError, match="games are kept"):
        evaluate(policy, **RUN, **options)


def save_again(path, change, **dialect):
    rows = csv_rows(path)
    with Path(path).open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(change(rows))


@pytest.mark.parametrize(
    "options",
    [
        {"settings": {"delta_1": [0.8, 0.9]}, "by": "delta_1,role"},
        pytest.param({"round_robin": True}, marks=pytest.mark.slow),
        pytest.param({"opponent": "random"}, marks=pytest.mark.slow),
        pytest.param(
            {"families": ["negotiation", "persuasion", "ultimatum", "first-price-auction"]}, marks=pytest.mark.slow
        ),
    ],
)
def test_report_gives_what_the_run_gave(options):
    summary = evaluate(talker, "random", **RUN | options, out="run", csv="run/copy.csv")
    assert report(["run"]) == summary == json.loads(Path("run/run.json").read_bytes())["summary"]
    assert files("run").keys() == {"run.json", "games.csv", "moves.csv", "report.html", "copy.csv"}
    assert [row | {"row": str(at)} for at, row in enumerate(csv_rows("run/copy.csv"), 1)] == csv_rows("run/games.csv")


def test_any_message_comes_back_exactly_and_no_cell_is_a_formula():
    evaluate(talker, games=40, families="bargaining", settings={"messages_allowed": True}, role="alice", out="run")
    moves = KeptRun("run").moves({row["match_id"] for row in csv_rows("run/games.csv")})
    assert {match[0].action["message"] for match in moves.values()} == set(MESSAGES)
    assert not [cell for row in csv_rows("run/moves.csv") for cell in row.values() if cell.startswith("=")]


def test_no_file_holds_a_key(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", key := "a-very-private-value")

    def leaky(game):
        if game["your_player"] == "player_2":
            raise ValueError(key)
        return halves(game) | {"message": f"mine is {key}"}

    interrupt(leaky, settings={"messages_allowed": True}, out="run")
    assert b"mine is [key]" in files("run")["moves.csv"]
    assert not [name for name, content in files("run").items() if key.encode() in content]


def test_an_interrupted_run_is_read_whole_deals_only_and_resumes_after_a_move():
    interrupt(halves, out="run")
    with Path("run/games.csv").open("ab") as games:
        games.write(b'halves,bargaining,5,0,"{""half a row \xc3')
    partial = report(["run"])
    assert partial["policies"][0]["games"] == 5 and "unfinished, with 5 of 12 games" in partial["stopped"]
    shutil.move("run", "moved")
    before = files("moved")["games.csv"]
    other = {"seed": 1, "unassisted": True, "resume": True}
    for options, words in (({}, "add --resume"), (other, "other options .* it had --seed 0, no --unassisted[.]")):
        with pytest.raises(UsageError, match=words):
            evaluate(halves, **RUN, **options, out="moved")
    assert files("moved")["games.csv"] == before
    assert evaluate(halves, **RUN, out="moved", resume=True) == evaluate(halves, **RUN, out="unbroken")
    assert files("moved") == files("unbroken")


@pytest.mark.slow
def test_a_run_that_has_lost_its_checkpoint_is_not_written_over():
    interrupt(halves, out="run")
    Path("run/checkpoint.sqlite").unlink()
    with pytest.raises(UsageError, match="has lost"):
        evaluate(halves, **RUN, out="run", resume=True)
    assert len(csv_rows("run/games.csv")) == 5


def test_nothing_is_written_over_and_no_policy_is_loaded_first():
    evaluate(halves, **RUN, out="run")
    write("notes/mine.txt", "mine")
    before = files("run"), files("notes")
    for options, words in (
        ({"out": "run"}, "finished run"),
        ({"out": "notes"}, "not empty"),
        ({"out": "notes/mine.txt"}, "is a file"),
        ({"out": "busy"}, "going on"),
        ({"csv": "run/games.csv"}, "belongs to a run folder"),
        ({"out": "new", "csv": "new/moves.csv"}, "belongs to a run folder"),
        ({"out": "new"}, "no policy"),
    ):
        with RunWriter("busy"), pytest.raises(UsageError, match=words):
            evaluate("nobody", **options)
    assert (files("run"), files("notes")) == before and not Path("new").exists()


def as_excel_saves(rows):
    shown = ("percentile", "efficiency", "fairness", "own_gain")
    rows = [row | {key: f"{float(row[key]):.9f}" for key in shown if row[key]} for row in rows]
    return sorted((row | {"chance_seed": "1.23E+14"} for row in rows), key=lambda row: row["percentile"])


def test_a_file_that_was_saved_again_gives_the_same_result_or_a_refusal():
    summary = evaluate(talker, quitter, **RUN, out="run")
    good = files("run")["games.csv"]
    save_again("run/games.csv", as_excel_saves)
    save_again("run/moves.csv", reversed)
    assert report(["run"]) == summary
    for change, dialect, words in (
        (lambda rows: [row for row in rows if row["row"] != "3"], {}, "row 3 is missing"),
        (lambda rows: [row for row in rows if int(row["row"]) < 23], {}, "it has 22 rows"),
        (lambda rows: rows + rows[:1], {}, "twice"),
        (lambda rows: [row | {"percentile": row["percentile"][:4]} for row in rows], {}, "cells differ"),
        (lambda rows: [row | {"payoff": "1,5"} for row in rows], {}, "line 2 cannot be read"),
        (list, {"delimiter": ";"}, "with commas"),
    ):
        Path("run/games.csv").write_bytes(good)
        save_again("run/games.csv", change, **dialect)
        with pytest.raises(UsageError, match=words):
            report(["run"])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "no run.json"),
        ("{", "damaged"),
        ("[]", "no format"),
        ('{"format": 1}', "plan"),
        ('{"format": 3}', "Upgrade"),
    ],
)
def test_a_folder_that_is_no_run_of_this_format_is_refused(content, words):
    write("run/other.txt" if content is None else "run/run.json", content or "")
    with pytest.raises(UsageError, match=words):
        report(["run"])


@pytest.mark.slow
def test_two_runs_compare_on_their_shared_games_as_one_run_would():
    games = {"families": "bargaining", "settings": {"delta_1": 0.8}}
    together = evaluate(halves, quitter, games=20, **games)["comparisons"]
    evaluate(halves, games=20, families="bargaining", settings={"delta_1": [0.9, 0.8]}, out="a")
    evaluate(quitter, games=25, **games, out="b")
    merged = report(["a", "b"])
    assert merged["comparisons"] == together and merged["shared_deals"] == 20
    assert [policy["games"] for policy in merged["policies"]] == [40, 25]


@pytest.mark.slow
@pytest.mark.parametrize("other", [{"seed": 1, "role": "bob"}, {"opponent": "random"}, {"settings": {"delta_1": 0.33}}])
def test_unshared_games_are_not_paired_and_namesakes_are_told_apart(other):
    evaluate(halves, **RUN, out="a/run")
    evaluate(halves, **RUN, **other, out="b/run")
    merged = report(["a/run", "b/run"], page="both.html")
    assert [policy["name"] for policy in merged["policies"]] == ["halves (a/run)", "halves (b/run)"]
    assert (merged["shared_deals"], merged["comparisons"][0]["paired"]) == (0, False)
    assert "share 0 deals" in Path("both.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_same_folder_twice_and_two_fields_are_refused():
    evaluate(halves, games=1, families="bargaining", out="a")
    evaluate(halves, games=1, families="bargaining", out="b", field="holdout")
    for folders, words in ((["a", "b/../a"], "twice"), (["a", "b"], "do not compare")):
        with pytest.raises(UsageError, match=words):
            report(folders)


SLOW = """
import time

def strategy(game):
    time.sleep(0.01)
    return {"alice_gain": 50, "decision": "accept"}
"""


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_files():
    write("slow.py", SLOW)
    arguments = ["slow.py", "--games", "80", "--family", "bargaining"]
    games = Path("run/games.csv")
    with subprocess.Popen([*COMMAND, *arguments, "--out", "run"], stderr=subprocess.PIPE) as run:
        while not (games.exists() and games.stat().st_size > 5000) and run.poll() is None:
            time.sleep(0.01)
        run.kill()
        run.communicate(timeout=60)
    assert "unfinished" in report(["run"])["stopped"]
    resumed = command(*arguments, "--out", "run", "--resume", "--jobs", "2" if os.name == "posix" else "1")
    assert "Resuming" in resumed.stderr and 'glee-agent replay "run" bargaining-' in resumed.stderr
    evaluate("slow.py", games=80, families="bargaining", out="unbroken")
    assert files("run") == files("unbroken")


@pytest.mark.extras
def test_a_models_calls_survive_an_outage_and_the_manuals_example_finds_its_prompts(monkeypatch, capsys):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "3")
    down = [True]

    def reply(request):
        if down and len(server.requests) > 6:
            return Http(500)
        return 'Hm \ud800. {"decision": "yes", "message": "None"}'

    options = {"games": 2, "families": "persuasion", "settings": "total_rounds=4, seller_message_type=text"}
    with scripted_model(reply) as server:
        with pytest.raises(GleeError, match="keeps failing"):
            evaluate(LangChainNegotiationAgent(base_url=server.base_url), **options, concurrency=1, out="runs/v1")
        assert report(["runs/v1"])["usage"]["input_tokens"] == 500
        down.clear()
        summary = evaluate(LangChainNegotiationAgent(base_url=server.base_url), **options, out="runs/v1")
    calls = list(read_calls(Path("runs/v1")))
    assert len(calls) == len([request for request in server.requests if not request.is_probe])
    assert [call["kind"] for call in calls if call["cut_off_from"]][:2] == ["failure", "failure"]
    assert report(["runs/v1"]) == summary
    names = {}
    exec(example("compare.md", "load_run").replace("runs/messages", "runs/v1"), names)
    run = names["run"]
    assert list(run.calls.groupby("match_id").size()) == [4, 4]
    assert run.calls.reply[0].startswith(r"Hm \ud800.")
    assert list(run.moves.message).count("None") == 4
    assert len(run.moves.merge(run.games, on=["match_id", "player"])) == 8
    prompt = next(call for call in calls if call["match_id"] == names["worst"])["messages"][-1]["content"]
    assert prompt in capsys.readouterr().out and prompt in [request.user for request in server.requests]
    assert sum("model (100 tokens in" in line for line in show_match("runs/v1", names["worst"], None)) == 4


def test_report_can_count_one_family_alone():
    summary = evaluate("random", games=6, settings={"delta_1": [0.8, 0.9]}, out="run")
    [policy] = report(["run"], families=["persuasion"])["policies"]
    assert policy["families"] == {"persuasion": summary["policies"][0]["families"]["persuasion"]}
    assert (policy["deals"], summary["policies"][0]["deals"]) == (6, 18)
    with pytest.raises(GleeError, match="No game of ultimatum was played there"):
        report(["run"], families=["ultimatum"])
