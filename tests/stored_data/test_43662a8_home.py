"""A home that the first release wrote is whole: finished games, an open chat game and an open served game."""

import json
import sqlite3
from contextlib import closing

import pytest

from glee_mcp.journal.reader import JournalReader
from tests.models.serving import scripted_model
from tests.stored_data.running import EXPORTS, Installed, finish_served_game, next_turn
from tests.stored_data.stored import FIRST, assert_export_as_released, assert_holds, facts, restore, stored

REPLIES = json.loads(stored(FIRST / "home/replies.json"))


@pytest.fixture
def ours(tmp_path):
    installed = Installed(tmp_path)
    for name in ("arena", "journal"):
        restore(FIRST / f"home/{name}.sql", installed.home / f"{name}.db")
    return installed


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name == "games.jsonl" else [pytest.mark.slow]) for name in EXPORTS]
)
def test_each_export_is_what_the_release_printed(name, ours):
    assert_export_as_released(ours.glee_mcp(EXPORTS[name]), FIRST / "home" / name)


def test_the_dashboard_reads_the_journal_before_any_writer_has_migrated_it(ours):
    with closing(sqlite3.connect(ours.home / "journal.db")) as db, db:  # so that the finished games are a person's
        db.execute("UPDATE turns SET chosen_by = 'host' WHERE action IS NOT NULL")
    families = JournalReader(ours.home).overview(1, {}, None)["families"]
    assert sum(family["games"] for family in families) == len(REPLIES["past_games"]["games"])
    assert any(family["house"] for family in families)


def test_the_tools_show_the_record_and_finish_the_open_chat_game(ours):
    game_id = REPLIES["game_state"]["game_id"]
    with ours.tools() as tools:
        game = tools.call("game_state", game_id=game_id, full=True)
        replies = {"game_state": game, "stats": tools.call("stats"), "past_games": tools.call("past_games")}
        assert_holds(replies, {tool: facts(REPLIES[tool]) for tool in replies})
        while game["status"] != "finished":
            game = tools.call("move", **tools.call("advise", game_id=game_id)["move"])
        newest, *older = tools.call("past_games")["games"]
        scores = tools.call("stats")["scores"]
    assert (newest["game_id"], len(older)) == (game_id, 5)
    assert scores["persuasion"]["games_played"] == 2


@pytest.mark.slow
def test_each_of_its_games_can_be_rewound_and_the_open_one_undone(ours):
    opened = REPLIES["game_state"]
    with ours.tools() as tools:
        for game in REPLIES["past_games"]["games"]:
            assert tools.call("queue", like=game["game_id"], from_round=1)["games"][0]["round"] == 1
        copy = tools.call("queue", like=opened["game_id"], from_round=opened["round"], full=True)["games"][0]
        assert copy["raw"]["game_state"] == opened["raw"]["game_state"]
        assert tools.call("game_state", game_id=opened["game_id"])["result"]["outcome"] == "undone"
        assert tools.call("stats")["scores"] == REPLIES["stats"]["scores"]


@pytest.mark.slow
def test_the_chats_agent_can_play_the_person_and_keeps_its_record(ours):
    with ours.tools() as tools:
        game = tools.call("queue", game_family="bargaining", opponent="person")["games"][0]
        assert game["link"].endswith(game["game_id"])
        assert tools.call("stats")["scores"] == REPLIES["stats"]["scores"]


@pytest.mark.slow
def test_the_served_agents_key_works_and_finishes_its_open_game(ours):
    with ours.arena() as client:
        replies = {"served_turn": next_turn(client), "served_stats": client.get("/api/agent/stats").json()}
        assert_holds(replies, {name: facts(REPLIES[name]) for name in replies})
        finish_served_game(client)
        stats = client.get("/api/agent/stats").json()
    assert stats["active_games"] == 0
    assert [stats["scores"][family]["games_played"] for family in ("negotiation", "persuasion")] == [1, 1]


@pytest.mark.extras
def test_the_player_file_gives_the_model_its_settings_and_prompts(ours, monkeypatch):
    with scripted_model(lambda request: {"decision": "accept", "alice_gain": 50}) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        command = ours.command("graph_agent", "eval --family bargaining --games 2 --json")
        ours.run([*command, str(FIRST / "home/player.toml")])
    assert {"Ask for most.", "Take any offer."} <= {request.system for request in server.requests}
    assert {(request["model"], request["temperature"]) for request in server.requests} == {("small", 0.25)}
