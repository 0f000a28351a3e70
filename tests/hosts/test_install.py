import codecs
import errno
import json
import os
import re
import sys
import tomllib
from pathlib import Path

import pytest

from glee_mcp.cli.install import jsonc
from glee_mcp.cli.install.config_file import ConfigFile
from glee_mcp.cli.install.hosts import HOSTS
from glee_mcp.errors import GleeError
from tests.hosts.hosting import bare, on_stdio, posix

OTHER = {"command": "npx", "args": ["-y", "https://example.com/*x*/", "a,]"], "env": {"TOKEN": "sécret 鍵"}}
CONFIG = json.dumps({"theme": "dark", "mcpServers": {"other": OTHER}}, indent=2, ensure_ascii=False) + "\n"
ARGS = ["-P", "-m", "glee_mcp", "serve"]
GRACE = {"mcp_optional_startup_grace_ms": 15_000}


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "host" / "config.json"
    path.parent.mkdir()
    path.write_bytes(CONFIG.encode())
    return path


@pytest.fixture
def install(glee_mcp, config):
    return lambda host="claude-desktop", *options: glee_mcp("install", host, "--config", config, *options)


def read(path):
    return json.loads(path.read_bytes().decode("utf-8"))


def files_beside(path):
    return {each.name: each.read_bytes() for each in path.parent.iterdir()}


@pytest.mark.parametrize(
    ("host", "section", "kind"),
    [
        ("claude-desktop", "mcpServers", None),
        ("claude-code", "mcpServers", "stdio"),
        ("cursor", "mcpServers", "stdio"),
        ("vscode", "servers", "stdio"),
        ("gemini", "mcpServers", None),
        ("windsurf", "mcpServers", None),
    ],
)
def test_each_host_gets_an_absolute_command_in_its_own_file_and_shape(glee_mcp, tmp_path, home, host, section, kind):
    status, out, _ = glee_mcp("install", host)
    path = HOSTS[host].config()
    entry = read(path)[section]["glee"]
    assert status == 0 and str(path) in out and path.is_relative_to(tmp_path / "user")
    assert Path(entry["command"]).is_absolute() and entry.get("type") == kind
    assert entry["env"] == {"GLEE_HOME": str(home)}


@pytest.mark.parametrize(
    ("system", "host", "variables", "expected"),
    [
        ("linux", "claude-desktop", {}, "user/.config/Claude/claude_desktop_config.json"),
        ("darwin", "claude-desktop", {}, "user/Library/Application Support/Claude/claude_desktop_config.json"),
        ("win32", "claude-desktop", {"APPDATA": "roam"}, "roam/Claude/claude_desktop_config.json"),
        ("linux", "vscode", {"XDG_CONFIG_HOME": "xdg"}, "xdg/Code/User/mcp.json"),
        ("darwin", "vscode", {"XDG_CONFIG_HOME": "xdg"}, "user/Library/Application Support/Code/User/mcp.json"),
        ("win32", "vscode", {}, "user/AppData/Roaming/Code/User/mcp.json"),
        ("win32", "cursor", {}, "user/.cursor/mcp.json"),
        ("darwin", "claude-code", {}, "user/.claude.json"),
        ("linux", "claude-code", {"CLAUDE_CONFIG_DIR": "work"}, "work/.claude.json"),
        ("win32", "codex", {}, "user/.codex/config.toml"),
        ("darwin", "codex", {"CODEX_HOME": "work"}, "work/config.toml"),
        ("darwin", "gemini", {}, "user/.gemini/settings.json"),
        ("win32", "gemini", {"GEMINI_CLI_HOME": "work"}, "work/.gemini/settings.json"),
        ("win32", "opencode", {}, "user/.config/opencode/opencode.json"),
        ("darwin", "opencode", {"XDG_CONFIG_HOME": "xdg"}, "xdg/opencode/opencode.json"),
        ("win32", "windsurf", {}, "user/.codeium/windsurf/mcp_config.json"),
    ],
)
def test_the_usual_file_is_known_on_each_system(glee_mcp, monkeypatch, tmp_path, system, host, variables, expected):
    for name, folder in variables.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        found = HOSTS[host].config()
    assert found == tmp_path / expected


def test_the_windows_store_build_is_looked_for_first(glee_mcp, monkeypatch, tmp_path):
    store = tmp_path / "user/AppData/Local/Packages/Claude_abc123/LocalCache/Roaming/Claude/claude_desktop_config.json"
    usual = tmp_path / "user/AppData/Roaming/Claude/claude_desktop_config.json"
    for path in (store, usual):
        path.parent.mkdir(parents=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        found = [HOSTS["claude-desktop"].config()]
        for path in (usual, store):
            path.touch()
            found.append(HOSTS["claude-desktop"].config())
    assert found == [store, usual, store]


@pytest.mark.parametrize(("system", "folder"), [("darwin", ".config"), ("win32", "AppData/Roaming")])
def test_windsurfs_newer_folder_is_used_unless_only_the_older_has_a_file(
    glee_mcp, monkeypatch, tmp_path, system, folder
):
    newer, older = (tmp_path / "user" / each / "mcp_config.json" for each in (f"{folder}/devin", ".codeium/windsurf"))
    for path in (newer, older):
        path.parent.mkdir(parents=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        found = [HOSTS["windsurf"].config()]
        for path in (older, newer):
            path.touch()
            found.append(HOSTS["windsurf"].config())
    assert found == [newer, older, newer]


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x"  # mine',
        '# mine\n[mcp_servers.other]\ncommand = "npx"  # why\n\n# ok\n[projects."C:\\\\a b"]\nx = 1\n',
        '[mcp_servers.a]\nurl = "u"\n[tui]\n[mcp_servers.b]\ncommand = \'C:\\b\'\n[mcp_servers.b.env]\nA = "é"\n',
        'mcp_servers.other.command = "npx"  # dotted\nmodel = "x"\n\n[tui]\nx = 1\n',
        'mcp_servers = { other = { command = "npx" } }  # inline\n',
        '[mcp_servers]\nother = { command = "npx" }\n',
    ],
)
def test_codexs_toml_keeps_its_comments_and_values_in_any_layout(install, config, home, text):
    config.write_bytes(text.encode())
    assert install("codex")[::2] == (0, "")
    written, before = config.read_text(encoding="utf-8"), {"mcp_servers": {}} | tomllib.loads(text)
    after = tomllib.loads(written)
    assert after["mcp_servers"].pop("glee") == {
        "command": sys.executable,
        "args": ARGS,
        "env": {"GLEE_HOME": str(home)},
    }
    assert after == before | GRACE and re.findall("# .*", written) == re.findall("# .*", text)
    assert "already set up" in install("codex")[1]


def test_an_old_codex_entry_keeps_its_other_keys_and_a_dry_run_shows_toml(install, config):
    config.write_bytes(
        b'[mcp_servers.glee]\r\ncommand = "old"  # moved\r\nenabled = false\r\n[mcp_servers.glee.env]\r\nA = "1"\r\n'
    )
    ours = {"command": sys.executable, "args": ARGS}
    assert tomllib.loads(install("codex", "--dry-run")[1].partition("\n")[2]) == GRACE | {"mcp_servers": {"glee": ours}}
    assert "switched off" in install("codex")[2]
    written = config.read_bytes().decode()
    assert tomllib.loads(written)["mcp_servers"]["glee"] == ours | {"enabled": False, "env": {"A": "1"}}
    assert "# moved\r\n" in written


def test_codex_is_told_to_wait_for_its_servers_unless_the_user_has_chosen_how_long(install, config):
    config.write_bytes(b"")
    assert "mcp_optional_startup_grace_ms = 15000" in install("codex")[1]
    config.write_bytes(b"mcp_optional_startup_grace_ms = 200\n")
    assert "grace" not in install("codex")[1]
    assert tomllib.loads(config.read_text(encoding="utf-8"))["mcp_optional_startup_grace_ms"] == 200


def test_opencode_gets_its_own_shape_in_the_file_that_it_has(glee_mcp, tmp_path, home):
    (folder := tmp_path / "user/.config/opencode").mkdir(parents=True)
    (folder / "opencode.jsonc").write_bytes(b'{"theme": "dark", // mine\n}')
    assert glee_mcp("install", "opencode")[::2] == (0, "") and not (folder / "opencode.json").exists()
    entry = {"type": "local", "command": [sys.executable, *ARGS], "environment": {"GLEE_HOME": str(home)}}
    assert jsonc.parse((folder / "opencode.jsonc").read_bytes().decode()) == {"theme": "dark", "mcp": {"glee": entry}}


def test_opencodes_old_entry_is_updated_where_it_is_and_stays_local(glee_mcp, tmp_path):
    (folder := tmp_path / "user/.config/opencode").mkdir(parents=True)
    (folder / "opencode.jsonc").write_bytes(b"{}")
    (folder / "opencode.json").write_bytes(b'{"mcp": {"glee": {"type": "local", "command": ["old", "--local"]}}}')
    assert glee_mcp("install", "opencode")[::2] == (0, "") and read(folder / "opencode.jsonc") == {}
    assert read(folder / "opencode.json")["mcp"]["glee"]["command"] == [sys.executable, *ARGS, "--local"]


@pytest.mark.parametrize(
    ("host", "raw", "cause"),
    [
        ("codex", b'a = 1\nb = "C:\\Users"', "line 2"),
        ("codex", b"[[mcp_servers]]\nname = 1", "not a table"),
        ("codex", b'[mcp_servers.glee]\nurl = "u"', "Rename or remove"),
        ("gemini-cli", b'{"mcpServers": {"glee": {"httpUrl": "u"}}}', "Rename or remove"),
        ("windsurf", b'{"mcpServers": {"glee": {"serverUrl": "u"}}}', "Rename or remove"),
    ],
)
def test_each_hosts_own_form_of_a_broken_file_or_a_url_is_left_untouched(install, config, host, raw, cause):
    config.write_bytes(raw)
    status, _, err = install(host)
    assert status == 2 and cause in err and files_beside(config) == {config.name: raw}


def test_gemini_keeps_comments_without_a_warning_and_loses_trailing_commas(install, config):
    config.write_text('{"a": 1, // why\n}', encoding="utf-8")
    assert install("gemini")[::2] == (0, "")
    assert json.loads(config.read_text(encoding="utf-8").replace("// why", "", 1))["a"] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_config_is_written_without_a_bom_and_its_backup_is_exact(install, config, encoding, line_end):
    config.write_bytes(before := CONFIG.replace("\n", line_end).encode(encoding))
    assert install()[0] == 0
    after, raw = read(config), config.read_bytes()
    assert after["mcpServers"].pop("glee")["args"] == ARGS and after == json.loads(CONFIG)
    assert raw.count(b"\r\n") == (raw.count(b"\n") if line_end == "\r\n" else 0)
    assert config.with_name("config.json.bak").read_bytes() == before


def test_a_bom_that_an_editor_added_later_is_taken_off(install, config):
    install()
    config.write_bytes(codecs.BOM_UTF8 + (good := config.read_bytes()))
    install()
    assert config.read_bytes() == good


@pytest.mark.parametrize("text", ["", " \n", "\ufeff", "{}", '{"mcpServers": null}', '{"mcpServers": {"glee": null},}'])
def test_an_empty_config_is_filled(install, config, text):
    config.write_text(text, encoding="utf-8")
    assert install()[0] == 0
    assert read(config)["mcpServers"]["glee"]["command"] == sys.executable


def test_comments_and_layout_stay_to_the_character(install, config):
    head = '// mine\n{\n\t"servers": { /* "glee": {} */\n\t\t"a": {"url": "http://x//y",}, // first'
    tail = '\n\t},\n\t"inputs": [1.50, 1e400],\n}\n'
    config.write_text(head + tail, encoding="utf-8")
    assert install("vscode")[::2] == (0, "")
    text = config.read_text(encoding="utf-8")
    assert text.startswith(head + '\n\t\t"glee": {\n\t\t\t"type": "stdio",') and text.endswith("\n\t\t}," + tail)


def test_a_host_of_plain_json_loses_trailing_commas_and_is_warned_of_comments(install, config):
    config.write_text('{"a": [1, ",]",], // why\n}', encoding="utf-8")
    status, _, err = install()
    text = config.read_text(encoding="utf-8")
    assert status == 0 and "reads only plain JSON" in err
    assert "// why" in text and json.loads(text.replace("// why", ""))["a"] == [1, ",]"]


def test_an_old_entry_keeps_its_env_its_other_keys_and_its_local_flag(install, config):
    config.write_text(
        '{"mcpServers": {"glee": {"command": "old", "args": ["--local"], "timeout": 5,\n'
        '"env": {"GLEE_API_KEY": "mine" /* from May */}}}}',
        encoding="utf-8",
    )
    assert install("cursor")[0] == 0
    text = config.read_text(encoding="utf-8")
    ours = {"type": "stdio", "command": sys.executable, "args": [*ARGS, "--local"]}
    assert jsonc.parse(text)["mcpServers"]["glee"] == ours | {"timeout": 5, "env": {"GLEE_API_KEY": "mine"}}
    assert "/* from May */" in text


def test_local_is_passed_on_to_the_server(install, config):
    install("cursor", "--local")
    assert read(config)["mcpServers"]["glee"]["args"] == [*ARGS, "--local"]


def test_a_read_only_config_is_not_replaced(install, config, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # no mode holds root back
    status, _, err = install()
    assert status == 2 and "read-only" in err and files_beside(config) == {config.name: CONFIG.encode()}


@pytest.mark.parametrize(("tagged", "refused"), [("cache", True), ("cache/archive/env", False)])
def test_an_environment_in_a_cache_is_refused_but_not_one_that_tags_itself(
    install, config, monkeypatch, tmp_path, tagged, refused
):
    (prefix := tmp_path / "cache/archive/env").mkdir(parents=True)
    (tmp_path / tagged / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(prefix))
    status, _, err = install()
    assert (status == 2 and "uv tool install" in err) == refused
    assert (files_beside(config) == {config.name: CONFIG.encode()}) == refused


def test_a_repeat_changes_nothing(install, config):
    install()
    before = files_beside(config)
    assert "already set up" in install()[1]
    assert files_beside(config) == before


def test_no_backup_is_ever_overwritten_or_made_twice(install, config):
    for text in (CONFIG, "{}", CONFIG):
        config.write_bytes(text.encode())
        install()
    backups = {name: raw for name, raw in files_beside(config).items() if name != config.name}
    assert backups == {"config.json.bak": CONFIG.encode(), "config.json.1.bak": b"{}"}


def test_a_dry_run_shows_our_entry_alone_and_writes_nothing(install, glee_mcp, config, tmp_path):
    status, out, _ = install("cursor", "--dry-run")
    assert status == 0 and json.dumps(sys.executable) in out and "cret" not in out
    assert files_beside(config) == {config.name: CONFIG.encode()}
    assert glee_mcp("install", "cursor", "--dry-run")[0] == 0 and not (tmp_path / "user").exists()


def test_the_key_is_never_written_or_shown(install, config, monkeypatch, home):
    monkeypatch.setenv("GLEE_API_KEY", "glee_do_not_copy")
    status, out, err = install()
    assert status == 0 and "do_not_copy" not in out + err + str(files_beside(config))
    assert str(home / ".env") in err


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b'{\n  /* a\n b */ "a": 1\n  "b": 2}', "line 4, column 3"),
        (b'{"a": 1', "not valid JSON"),
        (b'{"a": 1} /* open', "not valid JSON"),
        (b"{,}", "not valid JSON"),
        (b'{"a": "C:\\Users"}', "escape"),
        (b"[]", "JSON object"),
        pytest.param(b"[" * 100_000, "not JSON that can be read", id="deep"),
        (b'{"a": "\x81\x8d"}', "not UTF-8"),
        (b'{"mcpServers": ["a"]}', "not an object"),
        (b'{"mcpServers": {"glee": {"url": "http://127.0.0.1:8010/mcp"}}}', "Rename or remove"),
    ],
)
def test_a_file_that_is_not_understood_is_left_untouched(install, config, raw, cause):
    config.write_bytes(raw)
    status, out, err = install()
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
    assert files_beside(config) == {config.name: raw}


@posix
def test_a_link_stays_a_link_and_the_mode_is_kept(glee_mcp, config, tmp_path):
    config.chmod(0o640)
    (link := tmp_path / "link.json").symlink_to(config)
    assert glee_mcp("install", "cursor", "--config", link)[0] == 0
    assert link.is_symlink() and "glee" in read(config)["mcpServers"] and list(files_beside(config)) == [config.name]
    assert config.stat().st_mode & 0o777 == (tmp_path / "link.json.bak").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("good_writes", [0, 1])
def test_a_full_disk_leaves_the_config_whole_and_nothing_beside_it(install, config, monkeypatch, good_writes):
    writes = []

    def fsync(handle):
        writes.append(handle)
        if len(writes) > good_writes:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    status, _, err = install()
    assert status == 2 and "No space left" in err
    assert files_beside(config) == {config.name: CONFIG.encode()}


def test_what_the_host_wrote_meanwhile_is_not_lost(config):
    file = ConfigFile(config)
    config.write_bytes(b'{"new": 1}')
    with pytest.raises(GleeError, match="Try again"):
        file.replace("{}")
    assert read(config) == {"new": 1}


def test_a_wrong_call_names_the_fix(glee_mcp, config):
    for arguments, fix in [
        ([], "claude-desktop, claude-code, cursor, vscode"),
        (["emacs"], "Unknown host 'emacs'"),
        (["cursor", "--config", config.parent], "is not a file"),
        (["cursor", "--config", config / "below.json"], "Cannot"),
    ]:
        status, _, err = glee_mcp("install", *arguments)
        assert (status, err.count("\n")) == (2, 1) and fix in err


def test_a_file_that_vscode_shares_with_other_tools_gets_their_shape(glee_mcp, tmp_path):
    glee_mcp("install", "vscode", "--config", ".mcp.json")
    assert list(read(tmp_path / ".mcp.json")) == ["mcpServers"]


@pytest.mark.slow
def test_the_entry_starts_a_server_that_plays_from_the_root_folder_with_an_empty_path(install, config, home):
    install()
    entry = read(config)["mcpServers"]["glee"]
    with on_stdio(bare(PATH="", **entry["env"]), [entry["command"], *entry["args"]]) as server:
        assert server.play("negotiation")["result"]
    assert list(home.glob("*.db"))
