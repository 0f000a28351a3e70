"""A home that f5684ea wrote is whole: a chat's and an agent's games, and a class in mid-game."""

import json

import pytest

from tests.models.serving import free_port
from tests.stored_data.f5684ea.players import move
from tests.stored_data.running import EXPORTS, FAKE_KEY, Installed
from tests.stored_data.stored import (
    SECOND,
    assert_as_released,
    assert_export_as_released,
    assert_holds,
    facts,
    local_values,
    restore,
    stored,
)

ALL_EXPORTS = EXPORTS | {"week3.csv": "arena export --format csv --label week3"}
KEYS = {name: f"glee_arena_person_not_real_{name}" for name in ("ann", "bo", "cy", "di", "ed")} | {"bot": FAKE_KEY}
"""Ann and Bo are in mid-game, Cy is queued, Di is deactivated, Ed has no game, and the bot is no person."""


@pytest.fixture
def ours(tmp_path):
    installed = Installed(tmp_path)
    restore(SECOND / "home", installed.home, local_values(tmp_path) | {"<port>": str(free_port())})
    return installed


def finish(tools, game_id):
    game = tools.call("game_state", game_id=game_id, full=True)
    while game["status"] != "finished":
        action = move(game["raw"], 0.55)
        game = tools.call("move", game_id=game_id, round=game["round"], full=True, allow_loss=True, **action)
    return {key: game[key] for key in ("result", "your_payoff", "percentile")}


def open_games(tools):
    """The chat's turns, by family."""
    return {game["game_family"]: game for game in tools.call("pending_games", full=True)["games"]}


def record(tools):
    return {"scores": tools.call("stats")["scores"], "past_games": tools.call("past_games", limit=100)["games"]}


def as_key_of(name):
    return {"Authorization": f"Bearer {KEYS[name]}"}


def turns_of(client, name):
    return client.get("/api/agent/games/pending", headers=as_key_of(name)).json()


def standings(ours, options=""):
    return json.loads(ours.glee_mcp(f"arena standings --format json {options}"))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name == "arena.jsonl" else [pytest.mark.slow]) for name in ALL_EXPORTS]
)
def test_each_export_is_what_the_release_printed(name, ours):
    assert_export_as_released(ours.glee_mcp(ALL_EXPORTS[name]), SECOND / "gave" / name)


def test_the_tools_show_the_record_and_finish_the_open_chat_game(ours):
    with ours.tools() as tools:
        before, turn = record(tools), open_games(tools)["persuasion"]["raw"]
        ending = finish(tools, turn["game_id"])
        after = record(tools)
    assert [game["game_id"] for game in after["past_games"] if game not in before["past_games"]] == [turn["game_id"]]
    assert_as_released({"before": before, "turn": turn, "ending": ending, "scores": after["scores"]}, "chat")


@pytest.mark.slow
def test_each_finished_game_can_be_rewound_and_played_again(ours):
    with ours.tools() as tools:
        games = [game for game in record(tools)["past_games"] if game["outcome"] != "undone"]
        endings = []
        for game in games:
            copy = tools.call("queue", like=game["game_id"], from_round=1)["games"][0]
            endings.append(finish(tools, copy["game_id"]))
    assert_as_released(endings, "rewound")


@pytest.mark.slow
def test_the_open_game_against_the_person_keeps_its_link(ours):
    with ours.tools() as tools:
        game = open_games(tools)["bargaining"]
    assert "glee_arena_person_not_real_local" in game["link"]
    assert_as_released(game["raw"], "against_the_person")


@pytest.mark.slow
def test_play_knows_which_file_played_under_the_name_before(tmp_path):
    ours = Installed(tmp_path)
    restore(SECOND / "home/policies.db.sql", ours.home / "policies.db", local_values(tmp_path))
    _, said = ours.glee_agent("play --policy random --family first-price-auction --games 1")
    assert str(ours.folder.resolve() / "players.py") in said


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), [("all", ""), ("week2", "--label week2"), ("week3", "--label week3")])
def test_the_marks_are_the_releases(name, options, ours):
    assert_as_released(standings(ours, options), f"marks_{name}")


@pytest.mark.slow
def test_the_class_goes_on_with_its_links_its_open_game_and_its_settings(ours):
    with ours.arena("--label week3 --house-after off") as client:
        stats = {name: client.get("/api/agent/stats", headers=as_key_of(name)) for name in KEYS}
        assert stats.pop("di").json()["code"] == "agent_deactivated"
        seen = {"stats": {name: reply.json() for name, reply in stats.items()}, "turns": []}
        [bot] = client.get("/api/leaderboard", params={"family": "bargaining"}).json()
        assert client.get("/api/arena/finished").json()["games"] == [], "a person played in each"

        while turns := [(name, turn) for name in ("ann", "bo") for turn in turns_of(client, name)]:
            [(name, turn)] = turns
            seen["turns"].append(turn["game_state"] | {"history": len(turn["game_state"]["history"])})
            address, action = f"/api/agent/games/{turn['game_id']}/move", move(turn, 0.55)
            seen["result"] = client.post(address, json={"action": action}, headers=as_key_of(name)).json()["result"]
        seen["marks"] = standings(ours, "--label week3")

        for name in ("cy", "ed"):
            client.post("/api/agent/queue", json={"game_family": "bargaining"}, headers=as_key_of(name))
        [turn] = turns_of(client, "cy") + turns_of(client, "ed")
    assert (turn["game_state"]["money_to_divide"], turn["game_state"]["max_rounds"]) == (100, 6)
    released = json.loads(stored(SECOND / "gave" / "class.json"))
    assert_holds(bot, released.pop("leaderboard")[-1] | {"rank": 1})
    # Di has one game where the class now has three, which is too few for a rank.
    cy, ann, di, bo, its, ed = released["marks"]
    released["marks"] = [cy, ann, bo | {"rank": 3}, its | {"rank": 4}, di | {"rank": None}, ed]
    assert_holds(facts(seen), released)
