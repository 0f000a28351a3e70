"""A chat's lobby stays short however many games are open, and a program's stays whole."""

import json

import pytest
from mcp import Client

from glee_mcp.games import FAMILIES
from glee_mcp.server.app import GleeServer
from glee_mcp.settings import Settings
from tests.player.simulated import BOARD, Host


def ids_in(lobby):
    return [game["game_id"] for game in lobby["games"]] + lobby["waiting"]


@pytest.mark.parametrize("count", [12, pytest.param(200, marks=pytest.mark.slow)])
async def test_every_open_game_is_reached_in_replies_of_at_most_4000_characters(home, count):
    server, started, seen = GleeServer(Settings(home=home, seed=1)), [], []
    async with Client(server, **BOARD) as client:
        host = Host(client)
        for number in range(count):
            lobby = await host.queue(game_family=list(FAMILIES)[number % len(FAMILIES)])
            assert len(json.dumps(lobby)) <= 4000 and len(ids_in(lobby)) + lobby.get("more", 0) == number + 1
            started.append(lobby["games"][0]["game_id"])
        server.player().tracker.games[started[-1]].notes.append("Kept until it is shown.")
        assert len(json.dumps(await host.leave_queue())) <= 4000
        while "more" in lobby:
            lobby = await host.pending_games(offset=len(seen))
            seen += ids_in(lobby)
            assert len(json.dumps(lobby)) <= 4000
            assert "more" not in lobby or f"offset={len(seen)}." in lobby["notes"][-1]
        assert seen == started and lobby["games"][-1]["notes"] == ["Kept until it is shown."]
        assert ids_in(await host.pending_games(full=True)) == started
        assert ids_in(await host.board_games()) == started
    async with Client(GleeServer(Settings(home=home), unattended=True)) as client:
        assert sorted(ids_in(await Host(client).pending_games())) == sorted(started)
