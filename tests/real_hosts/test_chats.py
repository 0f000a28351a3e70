"""Whole games in real hosts, each set up by `glee-mcp install`, and what their models are really sent."""

import asyncio
import json
import re
import tomllib

import pytest
from mcp import Client

from glee_mcp import create_server
from glee_mcp.cli.install import toml
from tests.real_hosts.chatting import User
from tests.real_hosts.hosts import HOSTS

pytestmark = pytest.mark.host


@pytest.fixture
def user(tmp_path):
    return lambda host: User(host, tmp_path / "user")


async def instructions_and_tools():
    async with Client(create_server(local=True)) as client:
        return client.instructions, (await client.list_tools()).tools


def holds(sent, text):
    return json.dumps(text)[1:-1] in json.dumps(sent)


@pytest.mark.parametrize("host", HOSTS)
def test_the_model_is_told_of_every_tool_and_plays_a_whole_game(user, host):
    """Gemini's model adds `wait_for_previous` to each call, and Codex is given no leave to call any tool."""
    instructions, tools = asyncio.run(instructions_and_tools())
    with user(host).says("Play a game of persuasion by yourself.") as model:
        # On a busy machine Claude Code does not wait for a server. It tells the model so, and the look-up waits.
        assert holds(model.requests[0], instructions[:200]) or holds(model.requests[0], "appear shortly:\nglee")
        found = model.look_up(*(tool.name for tool in tools))
        told = model.requests[-1]
        if host == "codex":  # which gives the definitions as a result, with the instructions in each
            assert len(found) < 16_000
            told = json.loads(found[found.index("{") :])
        assert holds(told, instructions)
        assert [tool.name for tool in tools if not holds(told, tool.description)] == []

        [game] = model.call("queue", game_family="persuasion", player="model", settings="total_rounds=5")["games"]
        while game["status"] != "finished":
            game = model.call("move", **model.call("advise", game_id=game["game_id"])["move"])
        assert game["result"]["outcome"] == "completed"
        assert [kept["game_id"] for kept in model.call("past_games")["games"]] == [game["game_id"]]


@pytest.mark.parametrize(("start", "is_offered"), [("sleep 3", True), ("exit 1", False)])
def test_codex_waits_for_a_slow_server_and_still_works_without_a_broken_one(user, start, is_offered):
    person = user("codex")
    config = person.home / ".codex" / "config.toml"
    text = config.read_text(encoding="utf-8")
    entry = tomllib.loads(text)["mcp_servers"]["glee"]
    late = {"command": "sh", "args": ["-c", f'{start}; exec "$@"', "sh", entry["command"], *entry["args"]]}
    config.write_text(toml.put(text, ("mcp_servers", "glee"), late), encoding="utf-8")
    with person.says("Let's play.") as model:
        assert holds(model.requests[0], "mcp__glee") == is_offered


def test_geminis_coach_me_with_a_bare_family_does_not_coach_another(user):
    """Gemini CLI drops an optional argument that is typed without its name."""
    with user("gemini").says("/coach_me negotiation") as model:
        words = model.requests[0]["contents"][-1]["parts"][-1]["text"]
        assert "Coach me" in words and "negotiation" in words
        assert "bargaining" not in words or "ask me which game" in words


def test_waiting_for_the_person_trips_no_loop_check_in_gemini(user):
    with user("gemini").says("Play against me. I am Alice.") as model:
        [game] = model.call("queue", opponent="person", role="bob")["games"]
        for _ in range(10):  # the model never gives up, and waits a hundredth of what it is told to
            seconds = int(re.search(r"wait_seconds=(\d+)", game["summary"])[1])
            game = model.call("game_state", game_id=game["game_id"], wait_seconds=seconds / 100)
            assert game["status"] == "waiting"


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_host_with_forms_and_nobody_to_fill_them_keeps_the_game_and_gives_its_link(user, host):
    with user(host).says("Play against me. I am Alice.") as model:
        model.look_up("queue", "game_state", "pending_games")
        [game] = model.call("queue", opponent="person", role="bob")["games"]
        waited = model.call("game_state", game_id=game["game_id"], wait_seconds=20)
        assert "Give them the link" in waited["summary"]
        [still] = model.call("pending_games", wait_seconds=0)["games"]
        assert (still["status"], still["round"], still["link"]) == ("waiting", 1, game["link"])
