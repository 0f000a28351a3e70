"""A family that is only added to `FAMILIES` can be played, served, evaluated, reported and shown."""

import csv
from pathlib import Path

import pytest
from mcp import Client

from glee_mcp import AsyncGleeClient, create_server
from glee_mcp.arena.house import FIELDS
from glee_mcp.games import FAMILIES
from graph_agent import evaluate
from graph_agent.studies.replaying import show_match
from graph_agent.studies.reporting import report
from tests.arena.serving import served_arena
from tests.families.gift import GiftGame
from tests.server.test_person_opponent import BOARD, board, call


@pytest.fixture(autouse=True)
def gift(monkeypatch, tmp_path):
    monkeypatch.setitem(FAMILIES, "gift", GiftGame())
    for field in FIELDS.values():  # each remembers the opponents that it gives a new family
        monkeypatch.setattr(field, "mixes", dict(field.mixes))
    monkeypatch.chdir(tmp_path)


def generous(game):
    return {"gift": 4} if game["your_player"] == "player_1" else {"decision": "accept"}


async def test_it_is_played_through_the_tools():
    async with Client(create_server()) as client:
        [game] = (await call(client, "queue", game_family="gift", role="giver"))["games"]
        assert "You are the giver" in game["summary"] and list(game["expects"]) == ["gift"]
        last = await call(client, "move", game_id=game["game_id"], round=1, gift=4)
        assert last["status"] == "finished" and "percentile" in last["summary"]
        assert (await call(client, "past_games"))["games"][0]["game_family"] == "gift"


async def test_the_board_shows_it_and_takes_a_persons_move():
    async with Client(create_server(), **BOARD) as client:
        [game] = (await call(client, "queue", game_family="gift", opponent="person", role="giver"))["games"]
        await call(client, "move", game_id=game["game_id"], round=1, gift=4, wait_seconds=0)
        seat = await board(client, game["game_id"])
        assert "gift 4" in str(seat) and "Accept" in str(seat)
        move = {"token": seat["token"], "round": 1, "move": {"decision": "accept"}}
        seat = await board(client, game["game_id"], "board_move", **move)
        assert seat["game"]["status"] == "finished" and "$8" in str(seat)


async def test_it_is_served(home):
    with served_arena(home, families=("gift",)) as served:
        async with AsyncGleeClient(served.add_agent("ann"), served.url) as client:
            await client.queue("gift")
            [game] = await client.pending_games()
            assert (await client.move(game["game_id"], generous(game)))["valid"]
            assert (await client.game_state(game["game_id"]))["result"]["outcome"] in ("agreement", "no_deal")


def test_it_is_evaluated_and_reported():
    summary = evaluate(generous, "random", families="gift", games=40, out="run", progress=False)
    assert summary["policies"][0]["rating"] > summary["policies"][1]["rating"]
    assert report(["run"])["policies"] == summary["policies"]
    assert "Giver names gift 4" in Path("run/report.html").read_text(encoding="utf-8")
    with Path("run/moves.csv").open(encoding="utf-8") as file:
        first = next(csv.DictReader(file))
    assert first["gift"] == "4.0" and "Giver names gift 4" in "".join(show_match("run", first["match_id"], None))
