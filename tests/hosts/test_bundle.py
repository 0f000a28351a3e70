import json
import os
import sys
import zipfile

import pytest

from tests.hosts.hosting import CHECKOUT, HERE, bare, node_tool, on_stdio, output, program

BUILD = [sys.executable, CHECKOUT / "scripts" / "build_mcpb.py", "--output"]


@pytest.mark.node
def test_the_bundle_is_valid_and_plays_once_unpacked(tmp_path):
    mcpb, bundle, folder = node_tool("@anthropic-ai/mcpb", "mcpb"), tmp_path / "glee.mcpb", tmp_path / "My Extensions"
    output(*BUILD, bundle)
    with zipfile.ZipFile(bundle) as archive:
        names = archive.namelist()
    assert {name.split("/")[0] for name in names} == {
        "glee_mcp",
        "icon.png",
        "LICENSE",
        "manifest.json",
        "pyproject.toml",
        "server.py",
    }
    assert not [name for name in names if "__pycache__" in name]
    output(*mcpb, "unpack", bundle, folder)
    output(*mcpb, "validate", folder / "manifest.json")

    config = json.loads(output(program("node"), HERE / "bundle_config.js", folder))
    assert set(config["env"].values()) == {""}
    # uv keeps the environment, which tells it where packages come from.
    env = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")}
    env |= config["env"] | {"UV_PYTHON": sys.executable, "UV_PYTHON_DOWNLOADS": "never"}
    with on_stdio(env, [program(config["command"]), *config["args"]]) as server:
        listed = {tool["name"] for tool in server.ask("tools/list")["tools"]}
        assert listed == {tool["name"] for tool in json.loads((folder / "manifest.json").read_bytes())["tools"]}
        assert server.call("stats")["platform"] == "local"
        assert server.play("bargaining")["result"]
        for resource in server.ask("resources/list")["resources"]:
            assert server.ask("resources/read", {"uri": resource["uri"]})["contents"][0]["text"]
    assert list(folder.glob(".venv/**/mcp")) and not list(folder.glob(".venv/**/site-packages/langgraph"))


@pytest.mark.slow
def test_an_option_that_arrives_as_its_placeholder_counts_as_unset(home):
    env = bare(GLEE_HOME=home, GLEE_API_KEY="${user_config.api_key}", GLEE_API_URL="${user_config.api_url}")
    with on_stdio(env, [sys.executable, CHECKOUT / "scripts" / "mcpb_entry.py"]) as server:
        assert server.call("stats")["platform"] == "local"
