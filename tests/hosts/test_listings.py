"""What tells people of the server: its own info, the registry's `server.json`, and the Claude Code plugin."""

import base64
import json
import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from mcp import Client

from glee_mcp import create_server
from graph_agent.cli import main
from tests.hosts.hosting import CHECKOUT, bare, on_stdio, program

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
[LISTED] = json.loads((CHECKOUT / ".claude-plugin" / "marketplace.json").read_bytes())["plugins"]
PLUGIN = CHECKOUT / LISTED["source"]


async def test_the_servers_info_has_a_png_and_agrees_with_server_json_and_the_plugin():
    async with Client(create_server(), mode="legacy") as client:
        info = client.server_info
    kind, _, png = info.icons[0].src.partition(",")
    assert kind == "data:image/png;base64" and base64.b64decode(png).startswith(b"\x89PNG") and len(png) < 1000
    entry = json.loads((CHECKOUT / "server.json").read_bytes())
    plugin = json.loads((PLUGIN / ".claude-plugin" / "plugin.json").read_bytes())
    [package] = entry["packages"]
    assert (entry["title"], entry["description"]) == (info.title, info.description) and len(info.description) <= 100
    assert {entry["version"], package["version"], plugin["version"]} == {PROJECT["version"]}
    assert (package["identifier"], plugin["name"]) == (PROJECT["name"], LISTED["name"])


def test_the_registry_finds_its_name_in_the_packages_readme_and_the_plugins_readme_installs_it():
    name = json.loads((CHECKOUT / "server.json").read_bytes())["name"]
    assert f"mcp-name: {name} " in (CHECKOUT / PROJECT["readme"]).read_text(encoding="utf-8")
    assert f"plugin install {LISTED['name']}@{PROJECT['name']}" in (PLUGIN / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_plugins_command_starts_the_server(home):
    entry = json.loads((PLUGIN / ".mcp.json").read_bytes())["mcpServers"]["glee"]
    with on_stdio(bare(GLEE_HOME=home), [program(entry["command"]), *entry["args"]]) as server:
        assert server.call("stats")["platform"] == "local"


@pytest.mark.slow
def test_the_skills_commands_run_its_strategy_with_no_forfeit(monkeypatch, capsys):
    skill = (PLUGIN / "skills" / "write-strategy" / "SKILL.md").read_text(encoding="utf-8")
    [strategy], commands = re.findall(r"```python\n(.*?)```", skill, re.DOTALL), re.findall(r"```sh\n *(.*)", skill)
    for name in ("strategy.py", "before.py"):
        Path(name).write_text(strategy, encoding="utf-8")
    assert len(commands) == 4
    for command in commands:
        monkeypatch.setattr(sys, "argv", [*shlex.split(re.sub(r"--games \d+", "--games 20", command)), "--json"])
        with pytest.raises(SystemExit, match="0"):
            main()
        policies = json.loads(capsys.readouterr().out)["policies"]
        assert {family["forfeits"] for policy in policies for family in policy["families"].values()} == {0}
