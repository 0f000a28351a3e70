"""The server's side of the board: what it lists, and that the board's reads take nothing from the model."""

from mcp import Client

from glee_mcp import create_server
from glee_mcp.server.board import URI
from glee_mcp.web.pages import page
from tests.arena.serving import served_arena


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


async def test_only_the_boards_own_read_has_the_story():
    async with Client(create_server()) as client:
        (game,) = (await call(client, "queue", game_family="negotiation", role="seller"))["games"]
        plain = await client.call_tool("game_state", {"game_id": game["game_id"], "full": True})
        board = (await call(client, "game_state", game_id=game["game_id"], board=True))["board"]
        unknown = await client.call_tool("game_state", {"game_id": "nothing", "board": True})
        nameless = await client.call_tool("game_state", {"board": True})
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
        async with Client(server) as client:
            (game,) = (await call(client, "queue", game_family="bargaining", role="alice"))["games"]
            server.player().tracker.find(game["game_id"]).notes.append("For the model.")
            paths.clear()
            for _ in range(5):
                board = (await call(client, "game_state", game_id=game["game_id"], board=True))["board"]
                assert len((await call(client, "pending_games", board=True))["games"]) == 1
            assert f"/api/agent/games/{game['game_id']}" not in paths and len(paths) < 5
            assert not board["may_move"] and board["seconds_left"] > 0
            assert (await call(client, "game_state", game_id=game["game_id"]))["notes"] == ["For the model."]
