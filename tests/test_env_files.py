"""A `.env` is read as written, and an arena's key never goes to the live platform."""

import json
import socket
import sys
from pathlib import Path

import httpx
import pytest

from glee_mcp import AsyncGleeClient
from glee_mcp.arena.agents import new_key
from glee_mcp.errors import UsageError
from glee_mcp.settings import LIVE_URL, Sources, load_settings
from glee_mcp.text import redact
from tests.hosts.conftest import glee_mcp as glee_mcp

OLD_KEY, URL = "glee_not_a_real_key", "http://127.0.0.1:9"
INSTALL = ("install", "cursor", "--config", "host.json")
KEY_LINE = f"# mine\n\nGLEE_API_KEY={OLD_KEY}\n".encode()
URL_LINE = f"GLEE_API_URL={URL}\r\n"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a request was made"))
    monkeypatch.setattr(httpx.AsyncClient, "send", lambda *_, **__: pytest.fail("a request was made"))


@pytest.mark.parametrize(
    ("rest", "line"),
    [
        (URL_LINE.lower().encode(), 4),
        (f"\nGLEE_BASE_URL={URL}".encode(), 5),
        (f"GLEE_URL={URL}\nGLEE_API_URL=".encode(), 4),
        (f'NOTE="open\n{URL_LINE}OTHER=closed"'.encode(), 5),
        (f'NOTE="open\n\nGLEE_API_URL="{URL}"'.encode(), 6),
        (f"NOTE='open\nexport {URL_LINE}OTHER='x'".encode(), 5),
        (f"NOTE=no line end{URL_LINE}".encode(), 4),
        (URL_LINE.encode("utf-8-sig"), 4),
        (f"GLEE_API_URL=\n\ufeff{URL_LINE}".encode(), 5),
        (URL_LINE.encode("utf-16"), 4),
        (URL_LINE.encode("utf-16-le"), 4),
        (b"\n" + URL_LINE.encode("utf-16-le"), 5),
        (f'$Env:GLEE_API_URL = "{URL}"'.encode(), 4),
        (f"setx GLEE_API_URL {URL}".encode(), 4),
        (f'"GLEE_API_URL"="{URL}"'.encode(), 4),
    ],
)
def test_a_lost_url_line_is_an_error_that_names_it(rest, line):
    Path(".env").write_bytes(KEY_LINE + rest)
    with pytest.raises(UsageError, match=rf"\.env, line {line}\b") as raised:
        load_settings()
    assert OLD_KEY not in str(raised.value)


@pytest.mark.parametrize("first", ["A=1\n", "AB=1\n", "OPENAI_API_KEY=not-a-real-key\r\n"])
@pytest.mark.parametrize(("saved", "appended"), [("utf-8", "utf-16"), ("utf-8", "utf-16-le"), ("utf-16", "utf-8")])
def test_a_url_appended_in_another_encoding_is_not_lost_when_the_key_is_elsewhere(first, saved, appended):
    Path(".env").write_bytes(first.encode(saved) + URL_LINE.encode(appended))
    with pytest.raises(UsageError, match=r"\.env"):
        load_settings(flags={"GLEE_API_KEY": OLD_KEY})


@pytest.mark.parametrize(("name", "encoding"), [("ÅÄÖ", "cp1252"), ("Иван", "cp1251"), ("さくら", "cp932")])
@pytest.mark.parametrize("padding", ["", " "])
def test_no_setting_vanishes_from_a_short_file_whose_encoding_is_mistaken(name, encoding, padding):
    Path(".env").write_bytes(f"GLEE_SEED=7\n#{padding}{name}\n".encode(encoding))
    try:
        assert load_settings().seed == 7
    except UsageError as error:
        assert "UTF-8" in str(error)


def test_a_misnamed_url_in_the_environment_is_an_error_only_where_the_key_would_go_astray(monkeypatch):
    monkeypatch.setenv("GLEE_BASE_URL", URL)
    assert load_settings().local
    monkeypatch.setenv("GLEE_API_KEY", OLD_KEY)
    with pytest.raises(UsageError, match=r"GLEE_BASE_URL \(from the environment\)"):
        load_settings()
    assert load_settings(local=True).local
    assert load_settings(flags={"GLEE_API_URL": LIVE_URL}).api_url == LIVE_URL


@pytest.mark.parametrize(
    "name",
    ["GLEE_API_ULR", "GLEE_AP_URL", "GLE_API_URL", "GLEE_APII_URL", "GLEE_API_YRL", "GLEE__API_URL", "GLEE_API_HOST"],
)
def test_a_near_miss_of_the_url_setting_does_not_select_the_live_platform(name):
    Path(".env").write_bytes(KEY_LINE + f"{name}={URL}".encode())
    with pytest.raises(UsageError, match=f"{name} .* Rename it"):
        load_settings()


def test_the_names_of_a_users_own_agent_stay_allowed():
    own = [
        *(f"GLEE_{name}={URL}" for name in ("LLM_URL", "UI_URL", "LLM_API_URL", "API_URL_OLD", "API_URL_2", "API_LOG")),
        *(f"GLEE_MODEL_URL={URL}", f"MY_GLEE_API_URL={URL}", f"GLEE_BASE_URL={LIVE_URL}/", f"# {URL_LINE}"),
        *('GLEE_PROMPT="Say \\"no\\".\nGLEE_STYLE=firm"', "GLEE_SEED=1 # or GLEE_SEED=2", "glee_seed=3", "my notes"),
    ]
    Path(".env").write_bytes(KEY_LINE + "\n".join(own).encode())
    settings = load_settings()
    assert (settings.api_key, settings.api_url, settings.seed) == (OLD_KEY, LIVE_URL, 1)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (r'"C:\Users\ada\temp\new"', r"C:\Users\ada\temp\new"),
        (r"C:\Users\ada\temp\new", r"C:\Users\ada\temp\new"),
        (r'"C:\temp\" # mine', "C:\\temp\\"),
        (r"'\\server\share\'", "\\\\server\\share\\"),
        (r'"C:\\Users\\ada"', r"C:\Users\ada"),
        (r'"the \"best\""', 'the "best"'),
        (r'"C:\Users\Zoë\new"', r"C:\Users\Zoë\new"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_windows_path_is_read_as_written(written, read, encoding):
    Path(".env").write_bytes(f'GLEE_AGENT_NAME={written}\r\nGLEE_SEED="7"\r\n'.encode(encoding))
    assert (load_settings().agent_name, load_settings().seed) == (read, 7)


@pytest.mark.parametrize("url", [None, LIVE_URL, "http://WWW.glee-competition.com.:443/api/agent"])
def test_an_arenas_key_is_refused_for_the_live_platform_before_any_request(glee_mcp, url):
    key = new_key()
    Path(".env").write_text(f"\nGLEE_API_KEY={key}\nGLEE_API_URL={url or ''}", encoding="utf-8")
    with pytest.raises(UsageError, match="api_key is an arena's key"):
        AsyncGleeClient(key, *filter(None, [url]))
    with pytest.raises(UsageError, match=r"\.env, line 2\) is an arena's key"):
        load_settings()
    for status, _, said in (glee_mcp("doctor"), glee_mcp(*INSTALL)):
        assert status == 2 and "is an arena's key" in said and key not in said
    assert not Path("host.json").exists()
    assert load_settings(flags={"GLEE_API_URL": URL}).api_key == key
    assert load_settings(local=True).local


def test_install_checks_the_key_in_the_hosts_own_entry(glee_mcp):
    entry = {"command": "python", "env": {"GLEE_API_KEY": new_key()}}
    Path("host.json").write_text(json.dumps({"mcpServers": {"glee": entry}}), encoding="utf-8")
    assert "is an arena's key" in glee_mcp(*INSTALL)[2]
    assert not glee_mcp(*INSTALL, "--local")[0]


def test_an_arenas_key_is_redacted_by_its_shape():
    assert redact(f"sent {new_key()}, twice") == "sent [key], twice"


@pytest.mark.parametrize("existing", [None, "glee-mcp", "Packages/Claude_abc/LocalCache/Local/glee-mcp"])
def test_a_new_windows_home_is_outside_app_data_and_an_existing_one_stays_in_use(tmp_path, monkeypatch, existing):
    app_data = tmp_path / "AppData" / "Local"
    (app_data / (existing or "")).mkdir(parents=True)
    with monkeypatch.context() as windows:
        windows.delenv("GLEE_HOME")
        windows.setattr("glee_mcp.settings.home.user_data_path", lambda name, appauthor: app_data / name)
        windows.setattr(Path, "home", lambda: tmp_path)
        windows.setattr(sys, "platform", "win32")
        chosen = Sources().home
    assert chosen == (app_data / existing if existing else tmp_path / ".glee-mcp")
