from contextlib import AsyncExitStack

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from glee_mcp.listening import listen
from tests.hosts.hosting import HELLO, PATIENCE, bare, over_http

TOKEN = "a-token-that-only-this-test-knows"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def greet():
    with httpx.Client(
        timeout=PATIENCE, trust_env=False, headers={"Accept": "application/json, text/event-stream"}
    ) as http:
        hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        yield lambda url, **headers: http.post(url, json=hello, headers=headers)


def test_the_default_address_is_loopback(http_server):
    assert f"served at {http_server.url} for this machine only" in http_server.log


@pytest.mark.slow
async def test_sessions_of_both_eras_share_one_player(http_server):
    async with Client(http_server.url, mode="legacy") as first:
        game = (await first.call_tool("queue", {"game_family": "persuasion"})).structured_content["games"][0]
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(Client(http_server.url, mode=mode)) for mode in ("auto", "legacy")]
        while game["status"] != "finished":
            clients.reverse()
            advice = await clients[0].call_tool("advise", {"game_id": game["game_id"]})
            game = (await clients[1].call_tool("move", advice.structured_content["move"])).structured_content
        past = (await clients[0].call_tool("past_games", {"limit": 1})).structured_content["games"]
    assert [each["game_id"] for each in past] == [game["game_id"]]


@pytest.mark.parametrize("era", [{}, {"MCP-Protocol-Version": "2026-07-28"}])
def test_a_foreign_host_or_origin_is_refused(http_server, greet, era):
    for host in ("rebound.example", "localhost.rebound.example:80"):
        assert greet(http_server.url, Host=host, **era).status_code == 421
    for origin in ("http://page.example", "http://127.0.0.1.page.example", "null"):
        assert greet(http_server.url, Origin=origin, **era).status_code == 403


def test_this_machines_own_names_are_let_in(http_server, greet):
    for name in ("localhost", "LOCALHOST:8010", "127.0.0.1:9", "[::1]:8010"):
        assert greet(http_server.url, Host=name, Origin=f"http://{name}").status_code == 200


@pytest.mark.slow
async def test_on_every_address_only_the_token_lets_a_client_in_and_it_is_never_shown(home, greet):
    with over_http(bare(GLEE_HOME=home, GLEE_MCP_TOKEN=TOKEN), "--host", "0.0.0.0") as server:
        wrong = ["Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", TOKEN, b"Bearer \xe9"]
        refusals = [greet(server.url, Authorization=each) for each in wrong]
        refusals += [greet(server.url), greet(f"{server.url}?access_token={TOKEN}")]
        refusals += [httpx.request(method, server.url) for method in ("GET", "DELETE")]
        for refusal in refusals:
            assert (refusal.status_code, refusal.headers["WWW-Authenticate"]) == (401, "Bearer")
            assert "GLEE_MCP_TOKEN" in refusal.text and TOKEN not in refusal.text
        assert not home.exists()

        assert greet(server.url, Host="lab-machine:8010", Authorization=f"bearer {TOKEN}").status_code == 200
        assert greet(server.url, Origin="http://page.example", **BEARER).status_code == 403
        async with (
            httpx2.AsyncClient(headers=BEARER, timeout=PATIENCE) as http,
            Client(streamable_http_client(server.url, http_client=http)) as client,
        ):
            assert (await client.call_tool("queue", {"game_family": "bargaining"})).structured_content["games"]
        assert TOKEN not in server.log
    assert not any(TOKEN.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.slow
def test_a_token_from_an_env_file_is_enforced_on_loopback_too_and_a_short_one_is_pointed_out(home, greet):
    home.mkdir()
    (home / ".env").write_text("GLEE_MCP_TOKEN=hunter2\n", encoding="utf-8")
    with over_http(bare(GLEE_HOME=home)) as server:
        assert greet(server.url).status_code == 401
        assert greet(server.url, Authorization="Bearer hunter2").status_code == 200
        assert greet(server.url, Authorization="Bearer hunter2", Host="rebound.example").status_code == 421
        assert "short enough to guess" in server.log and "hunter2" not in server.log


@pytest.mark.parametrize(
    ("command", "token", "fix"),
    [
        ("--http --host 0.0.0.0", "", "Set GLEE_MCP_TOKEN"),
        ("--http --host 0.0.0.0 serve", " ", "Set GLEE_MCP_TOKEN"),
        ("serve --http --host=", "", "Set GLEE_MCP_TOKEN"),
        ("--http", "two words", "GLEE_MCP_TOKEN (from the environment) has a space"),
        ("--port 8010", "", "need --http"),
        ("--http doctor", "", "after its name"),
    ],
)
def test_a_wrong_call_is_one_line_with_the_fix(glee_mcp, monkeypatch, command, token, fix):
    monkeypatch.setenv("GLEE_MCP_TOKEN", token)
    status, out, err = glee_mcp(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and fix in err and "two words" not in err


def test_a_port_in_use_is_one_clear_line(glee_mcp):
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        status, _, err = glee_mcp("--http", "--port", port)
    assert (status, err.count("\n")) == (2, 1) and f"Port {port} is in use" in err
