"""Other people's checkers and clients, each run from the root folder."""

import json
import sys

import pytest

from glee_mcp.games import FAMILIES
from tests.hosts.hosting import COMMAND, HERE, bare, node_tool, output, program

MCP_1X = "mcp==1.30.0"
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
"""The suite's other scenarios call the tools of its own example server."""


@pytest.fixture(params=["stdio", "http"])
def target(request):
    return COMMAND if request.param == "stdio" else [request.getfixturevalue("http_server").url]


@pytest.fixture(scope="module")
def python_1x(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcp-1x")
    output(program("uv"), "venv", "--python", sys.executable, folder)
    output(program("uv"), "pip", "install", "--python", folder, MCP_1X)
    return folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"


def assert_played_everything(printed):
    seen = json.loads(printed)
    assert [game["game_family"] for game in seen["played"] if game["result"]["outcome"]] == list(FAMILIES)
    assert {game["game_id"] for game in seen["past"]} == {game["game_id"] for game in seen["played"]}
    assert seen["refusal"]["isError"] and "bargaining" in seen["refusal"]["content"][0]["text"]
    assert seen["rules"]["contents"][0]["text"] == FAMILIES["bargaining"].rules
    assert "queue" in seen["prompt"]["messages"][0]["content"]["text"]


@pytest.mark.node
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_conformance_scenario_passes(http_server, tmp_path, scenario):
    conformance = node_tool("@modelcontextprotocol/conformance", "conformance")
    output(*conformance, "server", "--url", http_server.url, "--scenario", scenario, "-o", tmp_path, env=bare())
    (report,) = tmp_path.glob("*/checks.json")
    assert {check["status"] for check in json.loads(report.read_bytes())} - {"INFO"} == {"SUCCESS"}


@pytest.mark.node
@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_plays_from_an_installed_config_and_finds_the_schemas_portable(
    glee_mcp, http_server, tmp_path, era
):
    def inspect(*arguments):
        inspector = [*node_tool("@modelcontextprotocol/inspector", "mcp-inspector"), "--cli"]
        patient = ["--protocol-era", era, "--connect-timeout", "0"]
        return json.loads(output(*inspector, *arguments, *patient, env=bare(HOME=tmp_path, USERPROFILE=tmp_path)))

    def call(tool, *pairs):
        server = ["--config", tmp_path / "mcp.json", "--server", "glee"]
        return inspect(*server, "--method", "tools/call", "--tool-name", tool, "--tool-arg", *pairs)[
            "structuredContent"
        ]

    glee_mcp("install", "claude-desktop", "--config", "mcp.json")
    game = call("queue", "game_family=bargaining", "role=alice")["games"][0]
    after = call("move", f"game_id={game['game_id']}", "round=1", "alice_gain=1", "full=true")
    assert after["raw"]["game_state"]["history"][0]["offer"]["player_1_gain"] == 1
    assert "move" in [tool["name"] for tool in inspect(http_server.url, "--method", "tools/list", "--strict")["tools"]]


@pytest.mark.node
def test_the_typescript_client_plays_every_family(target, home):
    assert_played_everything(output(program("node"), HERE / "typescript_client.js", *target, env=bare(GLEE_HOME=home)))


@pytest.mark.slow
def test_a_python_1x_client_plays_every_family(python_1x, target, home):
    assert_played_everything(output(python_1x, "-P", HERE / "python_1x_client.py", *target, env=bare(GLEE_HOME=home)))
