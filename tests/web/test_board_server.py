"""The server's side of the board: what it lists, and that the board's reads take nothing from the model."""

import pytest
from mcp import Client

from glee_mcp import create_server
from glee_mcp.server.toolbox import BOARD_URI as URI
from glee_mcp.web.pages import page
from tests.arena.serving import served_arena
from tests.player.simulated import BOARD


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def test_the_page_is_read_only_when_asked_for_and_no_schema_mentions_the_board():
    page.cache_clear()
    async with Client(create_server(), mode="legacy") as client:
        tools = (await client.list_tools()).tools
        listed = {str(each.uri): each.mime_type for each in (await client.list_resources()).resources}
        assert page.cache_info().currsize == 0
        (content,) = (await client.read_resource(URI)).contents
    opening = {tool.name for tool in tools if (tool.meta or {}).get("ui") == {"resourceUri": URI}}
    assert opening == {"queue", "pending_games", "game_state"}
    assert not any('"board"' in tool.model_dump_json(exclude={"meta"}) for tool in tools)
    assert listed[URI] == content.mime_type == "text/html;profile=mcp-app"
    assert content.text.startswith("<!doctype html>") and " src=" not in content.text


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_the_boards_tools_are_listed_and_answered_only_for_a_host_with_mcp_apps(mode):
    server = create_server()
    async with Client(server, mode=mode) as plain, Client(server, mode=mode, **BOARD) as with_apps:
        usual, all_tools = [(await client.list_tools()).tools for client in (plain, with_apps)]
        (game,) = (await call(plain, "queue", opponent="person"))["games"]
        refused = await plain.call_tool("board_game", {"game_id": game["game_id"]})
        old_way = await plain.call_tool("game_state", {"game_id": game["game_id"], "board": True})
        answered = await with_apps.call_tool("board_game", {"game_id": game["game_id"]})
    boards = {tool.name: tool.meta["ui"]["visibility"] for tool in all_tools if tool not in usual}
    assert boards == {name: ["app"] for name in ("board_game", "board_games", "board_move")}
    assert refused.is_error and "Unknown tool" in refused.content[0].text
    assert ["glee/seat" in (each.meta or {}) for each in (refused, old_way, answered)] == [False, False, True]


async def test_only_the_boards_own_read_has_the_story():
    async with Client(create_server(), **BOARD) as client:
        (game,) = (await call(client, "queue", game_family="negotiation", role="seller"))["games"]
        plain = await client.call_tool("game_state", {"game_id": game["game_id"], "full": True})
        board = (await call(client, "board_game", game_id=game["game_id"]))["board"]
        unknown = await client.call_tool("board_game", {"game_id": "nothing"})
        nameless = await client.call_tool("board_game", {})
    assert "board" not in plain.structured_content and "board" not in game
    assert board["may_move"] and board["controls"]["amounts"][0]["name"] == "product_price"
    assert unknown.is_error and "needs game_id" in nameless.content[0].text


async def test_on_a_platform_the_board_spends_no_request_takes_no_note_and_may_not_move(tmp_path, monkeypatch):
    paths = []

    def counted(app):
        async def counting(scope, receive, send):
            paths.append(scope["path"])
            await app(scope, receive, send)

        return counting

    with served_arena(tmp_path / "arena", turn_seconds=120, wrap=counted) as arena:
        monkeypatch.setenv("GLEE_API_URL", arena.url)
        monkeypatch.setenv("GLEE_API_KEY", arena.add_agent("ann"))
        server = create_server()
        async with Client(server, **BOARD) as client:
            (game,) = (await call(client, "queue", game_family="bargaining", role="alice"))["games"]
            server.player().tracker.find(game["game_id"]).notes.append("For the model.")
            paths.clear()
            for _ in range(5):
                board = (await call(client, "board_game", game_id=game["game_id"]))["board"]
                assert len((await call(client, "board_games"))["games"]) == 1
            assert f"/api/agent/games/{game['game_id']}" not in paths and len(paths) < 5
            assert not board["may_move"] and board["seconds_left"] > 0
            assert (await call(client, "game_state", game_id=game["game_id"]))["notes"] == ["For the model."]
