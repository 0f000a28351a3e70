"""The checkpoints and run folders that f5684ea's `eval` and `import` wrote open, and go on where they stopped."""

import json
from pathlib import Path

import pytest

from tests.models.serving import scripted_model
from tests.stored_data.running import Installed
from tests.stored_data.stored import (
    SECOND,
    assert_as_released,
    assert_holds,
    facts,
    local_values,
    records_in,
    restore,
    stored,
)

BOTH = "players.py:steady players.py:erratic"
FIVE = "--family bargaining --family negotiation --family persuasion --family ultimatum --family first-price-auction"
MODEL = "model.toml --family bargaining --family persuasion --set total_rounds=2 --concurrency 1"
CHECKPOINTS = {
    "plain": f"players.py:erratic {FIVE} --games 3 --seed 7",
    "conditions": f"{BOTH} --family bargaining --set max_rounds=2,open --set delta_1=0.8 --games 4 --field holdout",
    "round_robin": f"{BOTH} --round-robin --family negotiation --family ultimatum --games 4",
    "rival": "players.py:erratic --opponent players.py:steady --role seller --family negotiation --games 6",
    "model": f"{MODEL} --games 3 --no-adjust",
}
FOLDERS = {
    "finished": f"{BOTH} {FIVE} --set total_rounds=4 --games 2 --seed 7 --by role",
    "round_robin": f"{BOTH} --round-robin --family bargaining --games 4",
    "calls": f"{MODEL} --games 2 --no-adjust",
    "interrupted": f"{BOTH} --family negotiation --set messages_allowed=true,false --games 5 --adjust --seed 7",
    "interrupted_calls": f"{MODEL} --games 2 --no-adjust",
}
"""What followed `glee-agent eval`. The folder `imported` is from `glee-agent import`."""
RESULT_COLUMNS = ("policy", "match_id", "game_id", "role", "opponent", "condition", "outcome", "rounds", "payoff")
RESULT_COLUMNS += ("opponent_payoff", "percentile", "forfeited", "illegal_moves", "exceptions", "replies", "moves")
CALL_KEYS = ("match_id", "cut_off_from", "round", "move", "attempt", "reply", "kind", "input_tokens", "cost")
slow = pytest.mark.slow


@pytest.fixture
def ours(tmp_path):
    for name in ("players.py", "model.toml"):
        restore(SECOND / name, tmp_path / name)
    return Installed(tmp_path)


def model_reply(request):
    if request.system == "Say yes.":
        return {"decision": "yes", "message": "Yes, this one."}
    return {"decision": "accept", "alice_gain": "50%"}


@pytest.fixture
def model(monkeypatch):
    with scripted_model(model_reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        yield server


def paid_requests(model):
    return sum(not request.is_probe for request in model.requests)


def results(path):
    return [[row[column] for column in RESULT_COLUMNS] for row in records_in(Path(path))]


def restore_folder(ours, name, model_url=""):
    restore(SECOND / "folders" / name, ours.folder / name, local_values(ours.folder, model_url))
    return ours.folder / name


def assert_files_begin_as_stored(folder):
    for name in ("games.csv", "moves.csv"):
        kept = records_in(SECOND / "folders" / folder.name / name)
        assert kept
        assert_holds(records_in(folder / name)[: len(kept)], facts(kept), name)


@pytest.mark.parametrize(
    "name", ["plain", *(pytest.param(name, marks=slow) for name in ("conditions", "round_robin", "rival"))]
)
def test_a_checkpoint_resumes_and_only_the_rest_is_played(name, ours):
    restore(SECOND / "checkpoints" / name, ours.home / "eval", local_values(ours.folder))
    [checkpoint] = (ours.home / "eval").iterdir()
    summary = ours.summary(f"eval {CHECKPOINTS[name]} --resume --csv games.csv")
    assert {row["game_id"] for row in records_in(Path("games.csv"))} - ours.games_seen()
    assert not checkpoint.exists()
    seen = {"printed": summary, "games": results("games.csv"), "played": sorted(ours.games_seen())}
    assert_as_released(seen, f"checkpoint_{name}")


@pytest.mark.extras
def test_a_models_checkpoint_resumes_unasked_and_its_games_are_not_paid_for_again(ours, model):
    restore(SECOND / "checkpoints/model", ours.home / "eval", local_values(ours.folder, model.base_url))
    summary = ours.summary(f"eval {CHECKPOINTS['model']} --csv games.csv")
    assert 0 < paid_requests(model) < summary["policies"][0]["replies"]["total"]
    seen = {"printed": summary, "games": results("games.csv"), "requests": paid_requests(model)}
    assert_as_released(seen, "checkpoint_model")


@pytest.mark.parametrize("name", ["finished", *(pytest.param(name, marks=slow) for name in ("round_robin", "calls"))])
def test_report_gives_the_figures_that_a_finished_run_printed(name, ours):
    folder = restore_folder(ours, name)
    printed = json.loads(stored(folder / "run.json"))["summary"]
    assert_holds(facts(ours.summary(f"report {name}")), facts(printed))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("imported", "imported --by set,is_myopic"),
        pytest.param("interrupted", "interrupted", marks=slow),
        pytest.param("interrupted_calls", "interrupted_calls", marks=slow),
        pytest.param("several", "finished imported calls --family bargaining", marks=slow),
    ],
)
def test_report_gives_what_the_releases_report_gave(name, arguments, ours):
    restore(SECOND / "folders", ours.folder, local_values(ours.folder))
    summary = ours.summary(f"report {arguments}")
    assert_as_released(summary, f"report_{name}")


@slow
def test_an_interrupted_folder_resumes_and_only_the_rest_is_played(ours):
    folder = restore_folder(ours, "interrupted")
    kept = {row["game_id"] for row in records_in(folder / "games.csv")}
    summary = ours.summary(f"eval {FOLDERS['interrupted']} --out interrupted --resume")
    assert ours.games_seen() == {row["game_id"] for row in records_in(folder / "games.csv")} - kept
    assert_files_begin_as_stored(folder)
    assert all(policy["adjusted"] for policy in summary["policies"])
    assert not any(policy["edited"] for policy in json.loads(stored(folder / "run.json"))["policies"])
    assert_holds(facts(ours.summary("report interrupted")), facts(summary))
    assert_as_released({"printed": summary, "games": results(folder / "games.csv")}, "resumed_folder")


@pytest.mark.extras
def test_a_models_interrupted_folder_resumes_unasked_and_keeps_every_call(ours, model):
    folder = restore_folder(ours, "interrupted_calls", model.base_url)
    kept = records_in(folder / "calls.jsonl")
    summary = ours.summary(f"eval {FOLDERS['interrupted_calls']} --out interrupted_calls")
    calls = records_in(folder / "calls.jsonl")
    assert len(calls) == len(kept) + paid_requests(model)
    assert [call["messages"] for call in calls[: len(kept)]] == [call["messages"] for call in kept]
    assert_files_begin_as_stored(folder)
    calls = [[call.get(key) for key in CALL_KEYS] for call in calls]
    assert not any(request.is_probe for request in model.requests)
    check = {"calls": 1, "input_tokens": 100, "output_tokens": 20, "cost": 0.0002}  # which the release paid for again
    for part in (summary, summary["policies"][0]):
        part["usage"] = {key: used + check[key] for key, used in part["usage"].items()}
    assert_as_released({"printed": summary, "games": results(folder / "games.csv"), "calls": calls}, "resumed_calls")


@slow
@pytest.mark.parametrize("name", ["finished", "calls", "interrupted", "imported"])
def test_replay_shows_a_matchs_messages(name, ours):
    moves = records_in(restore_folder(ours, name) / "moves.csv")
    plain = [move for move in moves if move["message"] and move["message"].isascii() and not move["message_json"]]
    match_id = plain[-1]["match_id"]
    shown = " ".join(ours.glee_agent(f"replay {name} {match_id}")[0].split())
    assert all(move["message"] in shown for move in plain if move["match_id"] == match_id)


@slow
@pytest.mark.parametrize(
    ("name", "options"), [("finished", ""), ("round_robin", "--role alice --opponent players.py:erratic")]
)
def test_replay_deals_a_stored_match_again_with_its_game_ids(name, options, ours):
    rows = records_in(restore_folder(ours, name) / "games.csv")
    match_id = rows[0]["match_id"]
    ours.glee_agent(f"replay {name} {match_id} --policy players.py:steady {options}")
    assert ours.games_seen() == {row["game_id"] for row in rows if row["match_id"] == match_id}
