"""No game is paid for twice: a finished run is extended, stands as a baseline, or pools with another."""

import io
import json
import os
import runpy
import shutil
import subprocess
from pathlib import Path
from unittest.mock import patch

import pytest

from glee_mcp.errors import StoreError, UsageError
from graph_agent import evaluate, load_run
from graph_agent.analysis.adjustment import adjuster
from graph_agent.report.findings import findings
from graph_agent.report.page import render
from graph_agent.report.terminal import show
from graph_agent.studies.reporting import report
from tests.evaluation.players import COMMAND, HALVES, bargaining, command, halves, write

RUN = {"families": "bargaining", "games": 24}
LOGGING = """
_move = strategy

def strategy(game):
    with open("calls.log", "a", encoding="utf-8") as log:
        print(game["game_id"], file=log)
    return _move(game)
"""


@pytest.fixture
def agent():
    write("agent.py", HALVES.format(share=0.6) + LOGGING)
    evaluate("agent.py", **RUN, out="first")
    games_played()


def games_played():
    log = Path("calls.log")
    played = len(set(log.read_text(encoding="utf-8").split())) if log.exists() else 0
    log.unlink(missing_ok=True)
    return played


def test_an_extended_run_plays_only_the_new_games_and_ends_as_a_whole_one(agent):
    extended = evaluate("agent.py", **RUN | {"games": 40}, out="first")
    assert games_played() == 16
    assert extended == evaluate("agent.py", **RUN | {"games": 40}, out="whole") == report(["first"])
    for name in ("games.csv", "moves.csv"):
        first, whole = (
            Path(folder, name).read_text(encoding="utf-8").replace(".0,", ",") for folder in ("first", "whole")
        )
        assert first == whole


def test_an_extension_that_changes_more_than_the_games_is_refused_and_loses_nothing(agent):
    before = {path.name: path.read_bytes() for path in Path("first").iterdir()}
    with pytest.raises(UsageError, match="extend it with --games over 24"):
        evaluate("agent.py", **RUN, out="first")
    with pytest.raises(UsageError, match=r"had --seed 0\. To extend it, change only --games"):
        evaluate("agent.py", **RUN | {"games": 40}, seed=1, out="first")
    write("agent.py", HALVES.format(share=0.55) + LOGGING)
    with pytest.raises(UsageError, match=r"agent\.py has changed"):
        evaluate("agent.py", **RUN | {"games": 40}, out="first")
    assert not games_played() and before == {path.name: path.read_bytes() for path in Path("first").iterdir()}


def test_a_folder_is_the_baseline_of_a_gate_and_is_not_played_again(agent):
    shutil.copy("agent.py", "old.py")
    write("agent.py", HALVES.format(share=0.1) + LOGGING)
    summary = evaluate("first", "agent.py", fail_if="worse", csv="both.csv", out="second")
    assert games_played() == 24 and not summary["gate"]["passed"]
    assert [each["name"] for each in summary["policies"]] == [
        "agent:strategy (this run)",
        "agent:strategy (first)",
    ]
    [pair], [played] = summary["comparisons"], evaluate("agent.py", "old.py", **RUN)["comparisons"]
    assert (pair["paired"], pair["difference"], pair["interval"]) == (True, played["difference"], played["interval"])
    assert len(Path("both.csv").read_text(encoding="utf-8").splitlines()) == 49
    assert report(["second"])["policies"][0]["rating"] == summary["policies"][0]["rating"]
    assert bargaining(evaluate(halves, Path("first"), games=10), 1)["games"] == 10


def test_an_edit_is_judged_against_its_kept_version_although_the_advisor_leads():
    write("mine.py", HALVES.format(share=0.1))
    evaluate("mine.py", "advisor", **RUN, out="kept")
    write("mine.py", HALVES.format(share=0.5))
    versions = findings(evaluate("mine.py", "kept"))[1]
    assert versions.startswith("Between mine:strategy (this run) and mine:strategy (kept): ")
    assert "(this run) is better, by" in versions


def test_a_baseline_that_met_a_policy_takes_the_same_opponent():
    evaluate(halves, **RUN, opponent="random", out="first")
    [pair] = evaluate(halves, "first", opponent="random")["comparisons"]
    assert (pair["paired"], pair["difference"]) == (True, 0)
    with pytest.raises(UsageError, match="advisor is not the opponent of"):
        evaluate(halves, "first", opponent="advisor")


def test_beside_a_baseline_a_run_is_adjusted_once_and_its_folder_has_the_gate():
    run = {"families": "first-price-auction", "games": 6}
    evaluate("advisor", **run, out="first")
    with patch.object(adjuster, "FamilyAdjuster", wraps=adjuster.FamilyAdjuster) as adjusting:
        summary = evaluate("random", "first", adjust=True, fail_if="worse", out="second")
    kept = json.loads(Path("second/run.json").read_bytes())["summary"]
    assert adjusting.call_count == 1 and kept["policies"][0]["adjusted"] == summary["policies"][0]["adjusted"]
    assert kept == report(["second"]) and kept["gate"] == summary["gate"] and not kept["gate"]["passed"]


@pytest.mark.skipif(os.name != "posix", reason="a link needs rights on Windows")
def test_a_run_never_writes_through_a_link_in_its_folder():
    evaluate("random", **RUN, out="first")
    Path("first/draft.tmp").symlink_to(write("mine.txt", "mine").absolute())
    with pytest.raises(UsageError, match="a link, draft"):
        evaluate("random", **RUN | {"games": 30}, out="first")
    assert Path("mine.txt").read_bytes() == b"mine"


def test_the_footer_tells_each_setting_once(agent):
    house = "Against the house field (version house-1)"
    show(evaluate(halves, "first"), text := io.StringIO())
    footer = f"The runs share 24 deals, and only those are paired. {house}, seed 0: this run and first.\n"
    assert footer in text.getvalue() and text.getvalue().count(house) == 1
    evaluate(halves, **RUN | {"games": 5}, seed=1, out="second")
    assert f"seed 0: first (24 deals). {house}, seed 1: second (5 deals)." in render(report(["first", "second"]))


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"field": "holdout"}, r"had --field house .*Leave out --field"),
        ({"seed": 3}, "had --seed 0. Leave out --seed"),
        ({"games": 30}, "extend it first"),
        ({"families": "negotiation"}, "has no negotiation"),
        ({"opponent": "random"}, "had no --opponent"),
        ({"until_clear": True}, "takes no run folder"),
    ],
)
def test_a_baseline_of_other_games_is_refused(options, why):
    evaluate("random", **RUN, out="first")
    with pytest.raises(UsageError, match=why):
        evaluate(halves, "first", **options)


def test_runs_of_one_program_pool_if_their_seeds_differ(agent):
    evaluate("agent.py", **RUN, seed=1, out="second")
    [pooled] = report(["first", "second"])["policies"]
    apart = [report([folder])["policies"][0]["rating"] for folder in ("first", "second")]
    assert (pooled["name"], pooled["games"]) == ("agent:strategy", 48)
    assert pooled["rating"] == pytest.approx(sum(apart) / 2, abs=0.1)
    shutil.copytree("first", "copy")
    write("agent.py", HALVES.format(share=0.55))
    evaluate("agent.py", **RUN, seed=2, out="edited")
    assert [each["games"] for each in report(["first", "second", "copy", "edited"])["policies"]] == [48, 24, 24]


@pytest.mark.parametrize("gone", ["run/moves.csv", "run/games.csv"])
def test_a_file_that_is_deleted_in_mid_run_is_named(gone):
    def deleting(game):
        Path(gone).unlink(missing_ok=True)
        return halves(game)

    with pytest.raises(StoreError, match=f"{Path(gone).name} was deleted"):
        evaluate(deleting, **RUN, out="run")


def test_an_option_that_is_given_twice_is_refused():
    done = command("random", "--system-prompt", "a.txt", "--system-prompt=b.txt")
    assert done.returncode == 2 and "--system-prompt is given 2 times" in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.slow
def test_a_full_disk_is_named():
    with Path("/dev/full").open("w", encoding="utf-8") as full:
        done = subprocess.run([*COMMAND, "random", "--games", "2", "--json"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode and b"No space left" in done.stderr and b"Traceback" not in done.stderr


@pytest.mark.extras
def test_load_run_gives_frames_with_their_types():
    said = ["None", "=1+1", "007", "a\0b"]

    def talker(game):
        return halves(game) | {"message": said[int(game["game_id"][:2], 16) % 4]}

    summary = evaluate(talker, **RUN, settings={"messages_allowed": True}, role="alice", out="run", by="delta_1")
    run = load_run("run")
    assert run.summary == json.loads(json.dumps(summary))
    assert set(run.moves[run.moves.chosen_by == "policy"].message.dropna()) == set(said)
    assert (run.games.forfeited.dtype, run.games.percentile.dtype, run.moves.bid.dtype) == (bool, float, float)
    assert set(run.games.max_rounds.dropna()) == {12} and run.games.max_rounds.isna().any()
    assert len(run.games.merge(run.moves, on=["run", "match_id"])) == len(run.moves) and run.calls.reply.empty


@pytest.mark.extras
def test_the_example_tunes_a_policy_that_beats_an_even_split_on_a_fresh_seed():
    pair = runpy.run_path(str(Path(__file__).parents[2] / "examples/tune.py"))["pair"]
    assert pair["better"] == pair["first"]


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_a_home_that_eval_makes_is_its_owners_alone(monkeypatch, tmp_path):
    monkeypatch.setenv("GLEE_HOME", str(tmp_path / "new"))
    evaluate(halves, **RUN)
    assert (tmp_path / "new").stat().st_mode & 0o777 == 0o700
