"""What hosts do to servers, one habit a test. Those of config files are in test_install.py and test_bundle.py."""

import asyncio
import json
import re
import sys
import threading
from pathlib import Path

import pytest
from mcp import Client

from glee_mcp import create_server
from glee_mcp.games import FAMILIES
from tests.arena.serving import served_arena
from tests.hosts.hosting import CHECKOUT, COMMAND, PATIENCE, bare, on_stdio, posix, run

PLAIN_TYPES = ("string", "number", "integer", "boolean", "array", "object")
PLAIN_KEYWORDS = {"type", "description", "properties", "required", "items", "enum", "minimum", "maximum"}


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def first_offer(client):
    """The arguments of Alice's first offer in a new game, which Bob will not take."""
    game = (await call(client, "queue", game_family="bargaining", role="alice", full=True))["games"][0]
    pot = game["raw"]["game_state"]["money_to_divide"]
    return {"game_id": game["game_id"], "round": 1}, {"alice_gain": pot, "bob_gain": 0}


def schemas_in(schema):
    yield schema
    for inner in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        yield from schemas_in(inner)


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setenv("GLEE_SEED", "1")


@pytest.fixture(params=["local", "with a key"])
async def tools(request, monkeypatch):
    if request.param == "with a key":
        monkeypatch.setenv("GLEE_API_KEY", "glee_unused")
        monkeypatch.setenv("GLEE_API_URL", "http://127.0.0.1:1")  # listing sends nothing
    return await create_server().list_tools()


def test_every_schema_is_inline_with_one_plain_type_a_property(tools):
    for tool in tools:
        for schema in [*schemas_in(tool.input_schema), *schemas_in(tool.output_schema)]:
            assert schema.keys() <= PLAIN_KEYWORDS and schema["type"] in PLAIN_TYPES, (tool.name, schema)
            assert schema["type"] != "array" or "items" in schema, (tool.name, schema)


def test_names_descriptions_and_input_schemas_stay_under_6000_characters(tools):
    assert len(tools) == 10
    assert sum(len(tool.name + tool.description + json.dumps(tool.input_schema)) for tool in tools) < 6000


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_an_object_as_a_json_string_and_a_number_as_text_are_read_as_meant(mode):
    async with Client(create_server(), mode=mode) as client:
        turn, offer = await first_offer(client)
        game = await call(client, "move", game_id=turn["game_id"], round="1", action=json.dumps(offer), full="true")
    assert game["raw"]["game_state"]["history"][0]["offer"]["player_1_gain"] == offer["alice_gain"]


@pytest.mark.parametrize("unset", ["", None])
async def test_an_unset_option_may_arrive_empty_or_null(unset):
    async with Client(create_server(), mode="legacy") as client:
        listed = (await client.list_tools()).tools
        blank = {tool.name: dict.fromkeys(tool.input_schema["properties"], unset) for tool in listed}
        game = (await call(client, "queue", **blank["queue"] | {"game_family": "negotiation"}))["games"][0]
        named = {"game_id": game["game_id"]}
        advice = await call(client, "advise", **blank["advise"] | named)
        after = await call(client, "move", **blank["move"] | advice["move"])
        assert after["status"] == "finished" or after["round"] > game["round"]
        assert await call(client, "game_state", **blank["game_state"] | named)
        for tool in ("pending_games", "past_games", "leave_queue"):
            assert await call(client, tool, **blank[tool])


async def test_a_switch_that_a_host_adds_is_ignored_and_any_other_unknown_argument_is_refused():
    async with Client(create_server(), mode="legacy") as client:
        for added in (True, False, None):
            assert (await call(client, "queue", wait_for_previous=added))["games"]
            assert await call(client, "stats", wait_for_previous=added)
        for added in (1, 0, "true", "bob", ["a"]):
            result = await client.call_tool("queue", {"rol": added})
            assert result.is_error and "no argument 'rol'. Did you mean role?" in result.content[0].text


def test_a_tool_is_destructive_only_on_a_platform_and_no_number_offers_text(tools):
    destructive = {tool.name for tool in tools if tool.annotations.destructive_hint}
    on_a_platform = tools[0].annotations.open_world_hint
    assert destructive == ({"move", "autoplay", "leave_queue"} if on_a_platform else set())
    numbers = [each for tool in tools for each in schemas_in(tool.input_schema) if each["type"] == "number"]
    assert numbers and not any(re.search('[%"]', each.get("description", "")) for each in numbers)
    assert len(create_server().instructions) <= 600


@pytest.mark.parametrize(
    ("given", "family"),
    [
        ({"opponent": "person", "role": "Alice"}, "bargaining"),
        ({"role": "responder"}, "ultimatum"),
        ({"role": "seller", "settings": "total_rounds=2"}, "persuasion"),
        ({"settings": "max_rounds=2"}, "bargaining"),
    ],
)
async def test_a_role_or_a_setting_names_the_family_that_alone_has_it(given, family):
    async with Client(create_server()) as client:
        assert (await call(client, "queue", **given))["games"][0]["game_family"] == family
        refused = await client.call_tool("queue", {"role": "seller"})
    assert refused.content[0].text == "queue needs game_family: one of negotiation, persuasion."


@pytest.mark.parametrize("prompt", ["coach_me", "play_for_me"])
async def test_a_prompt_whose_argument_the_host_dropped_asks_for_the_game(prompt):
    async with Client(create_server()) as client:
        asked, named = [await client.get_prompt(prompt, given) for given in ({}, {"game_family": "Negotiation"})]
    assert "ask me which game" in asked.messages[0].content.text
    assert "The game is negotiation" in named.messages[0].content.text


async def test_an_id_as_a_number_is_looked_up_as_that_id():
    async with Client(create_server()) as client:
        as_number, as_text = [await client.call_tool("game_state", {"game_id": each}) for each in (4711, "4711")]
    assert as_number.meta["glee/error"]["code"] == "unknown_game" and as_number.content == as_text.content


async def test_no_tool_can_be_asked_to_wait_over_25_seconds(tools):
    waits = [tool.input_schema["properties"].get("wait_seconds") for tool in tools]
    assert {wait["maximum"] for wait in waits if wait} == {25}
    async with Client(create_server(local=True)) as client:
        result = await client.call_tool("pending_games", {"wait_seconds": 60})
    assert result.is_error and "25" in result.content[0].text


async def test_a_move_whose_call_was_dropped_is_played_once_when_it_is_repeated(tmp_path, monkeypatch):
    moves, arrived, go_on = [], threading.Event(), threading.Event()

    def holding_moves(app):
        async def held(scope, receive, send):
            if scope["path"].endswith("/move"):
                moves.append(scope["path"])
                arrived.set()
                await asyncio.to_thread(go_on.wait, PATIENCE)
            await app(scope, receive, send)

        return held

    with served_arena(tmp_path / "arena", wrap=holding_moves) as arena:
        monkeypatch.setenv("GLEE_API_URL", arena.url)
        monkeypatch.setenv("GLEE_API_KEY", arena.add_agent("chat"))
        async with Client(create_server(), mode="legacy") as client:
            turn, offer = await first_offer(client)
            dropped = asyncio.create_task(call(client, "move", **turn, **offer))
            assert await asyncio.to_thread(arrived.wait, PATIENCE)
            dropped.cancel()
            await asyncio.wait([dropped])
            go_on.set()
            game = await call(client, "move", **turn, **offer, wait_seconds=0)
            raw = (await call(client, "game_state", game_id=turn["game_id"], wait_seconds=20, full=True))["raw"]
    assert len(moves) == 1 and "nothing was sent" in " ".join(game["notes"])
    assert raw["game_state"]["history"][0]["offer"]["player_1_gain"] == offer["alice_gain"]


async def test_text_and_structure_are_each_complete_and_an_error_is_text_alone():
    async with Client(create_server(), mode="legacy") as client:
        turn, offer = await first_offer(client)
        named = {"game_id": turn["game_id"]}
        refused = await client.call_tool("move", turn | offer | {"bob_gain": 1})
        calls = {"advise": named, "game_state": named, "move": turn | offer, "autoplay": named}
        calls |= {"queue": {"game_family": "persuasion"}}
        for tool in [*calls, "pending_games", "stats", "past_games", "leave_queue"]:
            result = await client.call_tool(tool, calls.get(tool, {}))
            (block,) = result.content
            assert json.loads(block.text) == result.structured_content and len(block.text) < 2000, tool
    assert refused.is_error and refused.structured_content is None
    assert "alice_gain" in refused.content[0].text and len(refused.content[0].text) < 500


@posix
def test_claude_config_works_with_only_the_path_filled_in(tmp_path):
    entry = json.loads((CHECKOUT / "claude_config.json").read_bytes().decode("utf-8"))["mcpServers"]["glee"]
    command = entry["command"].replace("/ABSOLUTE/PATH/TO/.venv/bin", str(Path(sys.executable).parent))
    with on_stdio(bare(HOME=tmp_path / "user", **entry["env"]), [command, *entry["args"]]) as server:
        assert server.call("stats")["platform"] == "local"
        assert server.play("bargaining")["result"]
        assert server.log == ""
    assert list((tmp_path / "user").rglob("glee-mcp/*.db"))


@pytest.mark.slow
def test_a_server_that_is_started_and_listed_touches_nothing(tmp_path, home):
    requests = []

    def counting(app):
        return lambda scope, *channels: requests.append(scope) or app(scope, *channels)

    with served_arena(tmp_path / "arena", wrap=counting) as arena:
        env = bare(GLEE_HOME=home, GLEE_API_URL=arena.url, GLEE_API_KEY=arena.add_agent("chat"))
        with on_stdio(env) as server:
            for kind in ("tools", "prompts", "resources"):
                assert server.ask(f"{kind}/list")[kind]
            server.process.stdin.close()
            assert server.process.wait(PATIENCE) == 0
    assert not requests and not home.exists()


@pytest.mark.slow
def test_two_copies_share_one_local_game(home):
    with on_stdio(bare(GLEE_HOME=home)) as first, on_stdio(bare(GLEE_HOME=home)) as second:
        game_id = first.call("queue", game_family="persuasion")["games"][0]["game_id"]
        for server, round_number in [(second, 2), (first, 3), (second, 4)]:
            assert server.call("move", **server.call("advise", game_id=game_id)["move"])["round"] == round_number


@pytest.mark.slow
def test_a_stray_print_and_a_cp1252_console_leave_the_protocol_whole(home):
    noisy = (
        "from glee_mcp.cli import main; from glee_mcp.player.player import PlatformPlayer as P; stats = P.stats\n"
        "P.stats = lambda *given: print('stray \\u2713', flush=True) or stats(*given)\n"
        "main()"
    )
    env = bare(GLEE_HOME=home, GLEE_AGENT_NAME="名前 ✓", PYTHONIOENCODING="cp1252")
    with on_stdio(env, [sys.executable, "-c", noisy]) as server:
        assert server.call("stats")["agent_name"] == "名前 ✓"
        server.process.stdin.close()
        assert server.process.stdout.read() == b"" and "stray" in server.log


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "status"),
    [("--help", 0), ("doctor", 0), ("install cursor", 0), ("install vscode --dry-run", 0), ("install ✓", 2)],
)
def test_the_commands_work_on_a_cp1252_console(tmp_path, command, status):
    user = tmp_path / "名前 ✓"
    done = run(*COMMAND, *command.split(), env=bare(HOME=user, USERPROFILE=user, PYTHONIOENCODING="cp1252"))
    assert done.returncode == status and "Traceback" not in done.stderr and done.stdout + done.stderr


@pytest.mark.slow
def test_the_list_needs_no_heavy_import_and_no_tool_imports_numpy(home):
    def imported():
        return set(re.findall(r"^import time:.*\| +(\S+)$", server.log, re.MULTILINE))

    with on_stdio(bare(GLEE_HOME=home, PYTHONPROFILEIMPORTTIME=1)) as server:
        server.ask("tools/list")
        assert not imported() & {"fastapi", "httpx", "glee_mcp.arena", "glee_mcp.advisor", "glee_mcp.player"}
        for family in FAMILIES:
            server.play(family)
        for tool in ("stats", "past_games", "pending_games", "leave_queue"):
            server.call(tool)
        assert "glee_mcp.arena" in imported() and not imported() & {"numpy", "scipy", "langgraph"}
