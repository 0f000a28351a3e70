"""What `install` and `doctor` say of a host that would not start the server."""

import codecs
import json
import sys
from pathlib import Path

import pytest

from glee_mcp.cli.install.hosts import HOSTS

OLD = {"command": "/gone/python", "args": ["--key", "glee_secret"]}
OFF = {"glee": {"enabled": False}}


def write(path, content):
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def hosts_of(glee_mcp):
    status, out, _ = glee_mcp("doctor")
    return status, out.partition("\nHosts\n")[2].splitlines()


def test_doctor_lists_the_hosts_that_have_an_entry_and_no_others(glee_mcp):
    write("~/.cursor/mcp.json", '{"broken, and not ours"')
    write("~/.gemini/settings.json", {"mcp": {"allowed": [], "excluded": ["other"]}})
    assert hosts_of(glee_mcp) == (0, ["  ok   No host has an entry. To add one, run: glee-mcp install HOST"])
    hosts = [host for host in HOSTS.values() if host.name != "cursor"]
    for host in hosts:
        assert glee_mcp("install", host.name)[::2] == (0, "")
    assert hosts_of(glee_mcp) == (0, [f"  ok   {host.title}: {sys.executable}, in {host.config()}" for host in hosts])


@pytest.mark.parametrize(
    ("host", "file", "content", "words"),
    [
        ("gemini", "~/.gemini/settings.json", {"mcp": {"allowed": ["docs"]}}, ("mcp.allowed", 'Add "glee"')),
        ("gemini", "~/.gemini/settings.json", {"mcp": {"allowed": ["GLEE"]}}, ("mcp.allowed",)),
        ("gemini", ".gemini/settings.json", {"mcp": {"excluded": ["glee"]}}, ("mcp.excluded", 'Take "glee" out')),
        ("gemini", "~/.gemini/mcp-server-enablement.json", OFF, ("gemini mcp enable glee",)),
        ("gemini", ".gemini/settings.json", {"mcpServers": {"glee": OLD}}, ("shadowed", "/gone/python", "--config")),
        ("gemini", ".gemini/settings.json", '{"a": 1,}', ("comma",)),
        ("gemini", ".gemini/settings.json", '{"a"', ("line 1, column 5",)),
        (
            "claude-code",
            "~/.claude.json",
            {"projects": {"/my/game": {"mcpServers": {"glee": OLD}}}},
            ("shadowed", "/gone/python", "/my/game", "claude mcp remove glee --scope local"),
        ),
        ("claude-code", "~/.claude.json", {"projects": {"/my": {"disabledMcpServers": ["glee"]}}}, ("/my ", "/mcp")),
        ("claude-code", ".mcp.json", {"mcpServers": {"glee": {"url": "http://127.0.0.1/glee_secret"}}}, ("a URL",)),
        ("claude-code", "~/.claude/settings.json", {"allowedMcpServers": []}, ("allowedMcpServers", "serverName")),
        ("claude-code", ".claude/settings.json", {"deniedMcpServers": [{"serverName": "glee"}]}, ("deniedMcp",)),
        ("claude-code", ".claude/settings.local.json", {"permissions": {"deny": ["mcp__glee"]}}, ("permissions.deny",)),
        ("codex", ".codex/config.toml", "[mcp_servers.glee]\nenabled = false", ("switched off", 'delete "enabled"')),
        ("opencode", "opencode.jsonc", {"mcp": OFF}, ("switched off",)),
        ("opencode", ".opencode/opencode.json", {"mcp": {"glee": {"command": ["old"]}}}, ("shadowed", "with old,")),
        ("opencode", "~/.config/opencode/opencode.json", {"tools": {"glee*": False}}, ('"glee_*": true',)),
        ("opencode", "opencode.json", {"permission": {"*": "deny", "bash": "ask"}}, ('"glee_*": "ask"',)),
        ("cursor", ".cursor/mcp.json", {"mcpServers": {"glee": {"command": sys.executable}}}, ("other arguments",)),
        ("vscode", ".vscode/mcp.json", {"servers": {"glee": OLD}}, ("shadowed",)),
        ("windsurf", "~/.codeium/windsurf/mcp_config.json", {"mcpServers": {"glee": {"disabled": True}}}, ("off",)),
    ],
)
def test_install_and_doctor_name_the_same_obstacle_its_file_and_its_fix(glee_mcp, host, file, content, words):
    path = write(file, content)
    planned = glee_mcp("install", host, "--dry-run")[2]
    status, _, noted = glee_mcp("install", host)
    [obstacle] = noted.removeprefix("Note: ").splitlines()
    assert status == 0 and planned == noted == glee_mcp("install", host)[2]
    assert all(word in obstacle for word in (*words, str(path.absolute()))) and "glee_secret" not in obstacle
    assert hosts_of(glee_mcp) == (2, [f"  FAIL {HOSTS[host].title}: {obstacle}"])


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (json.dumps({"mcpServers": {"glee": OLD}}).encode(), "is missing. Run: glee-mcp install claude-desktop"),
        (b'{"mcpServers": {"glee": {"env": {}}}}', "is missing"),
        (codecs.BOM_UTF8 + b'{"mcpServers": {"glee": {"command": "${python}"}}}', "no BOM"),
        ('{"mcpServers": {"glee": {"command": "${python}"}}}'.encode("utf-16"), "UTF-8"),
        (b'{"mcpServers": {"glee": {"command": "${python}"},}}', "comma"),
    ],
)
def test_what_doctor_finds_in_an_old_config_install_mends(glee_mcp, raw, words):
    write(HOSTS["claude-desktop"].config(), "").write_bytes(raw)
    status, [line] = hosts_of(glee_mcp)
    assert status == 2 and words in line
    assert glee_mcp("install", "claude-desktop")[::2] == (0, "") and hosts_of(glee_mcp)[0] == 0


def test_doctor_names_the_place_in_a_config_that_cannot_be_read(glee_mcp):
    write("~/.codex/config.toml", '[mcp_servers.glee]\ncommand = "C:\\Users"')
    status, [line] = hosts_of(glee_mcp)
    assert status == 2 and "Codex: " in line and "line 2" in line


def test_a_projects_entry_is_found_from_a_folder_below_and_shadows_no_equal_one(glee_mcp, monkeypatch, tmp_path):
    glee_mcp("install", "claude-code", "--config", ".mcp.json")
    (tmp_path / "below").mkdir()
    monkeypatch.chdir("below")
    assert hosts_of(glee_mcp) == (0, [f"  ok   Claude Code: {sys.executable}, in {tmp_path / '.mcp.json'}"])
    assert glee_mcp("install", "claude-code")[::2] == (0, "") and len(hosts_of(glee_mcp)[1]) == 2


@pytest.mark.parametrize("odd", [None, 1, "glee", ["glee", None, {}], {"glee": 1, "allowed": 1, "deny": {}}])
def test_settings_of_the_wrong_type_are_no_obstacle(glee_mcp, odd):
    keys = ("mcp", "mcpServers", "projects", "permissions", "deniedMcpServers", "tools", "permission", "glee")
    for host, file in (
        ("claude-code", ".mcp.json"),
        ("gemini", ".gemini/settings.json"),
        ("opencode", "opencode.json"),
    ):
        write(file, dict.fromkeys(keys, odd))
        assert glee_mcp("install", host)[::2] == (0, "")
