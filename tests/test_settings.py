from pathlib import Path

import pytest

from glee_mcp.errors import StoreError, UsageError
from glee_mcp.settings import LIVE_URL, load_settings
from glee_mcp.storage import open_store
from glee_mcp.text import csv_cell, one_line, read_text

KEY = "glee_not_a_real_key"


def save(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")


def test_with_nothing_set_we_play_locally_at_the_live_limits():
    settings = load_settings()
    assert (settings.platform, str(settings.rate_limit), settings.turn_seconds) == ("local", "60/60", 120)


def test_flags_beat_the_environment_which_beats_the_folder_which_beats_home(home, monkeypatch):
    save(home / ".env", "GLEE_SEED=4\nGLEE_AGENT_NAME=home\nGLEE_GUARD=off\nGLEE_TURN_SECONDS=4")
    save(Path(".env"), "GLEE_SEED=3\nGLEE_AGENT_NAME=folder\nGLEE_GUARD=\nGLEE_TURN_SECONDS=3")
    monkeypatch.setenv("GLEE_SEED", "2")
    monkeypatch.setenv("GLEE_TURN_SECONDS", "2")
    monkeypatch.setenv("GLEE_AGENT_NAME", " ")
    settings = load_settings(flags={"GLEE_SEED": 0})
    assert (settings.seed, settings.turn_seconds, settings.agent_name, settings.guard) == (0, 2, "folder", False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line", ["GLEE_API_KEY={}", 'export GLEE_API_KEY="{}"', "  GLEE_API_KEY = '{}'  # mine"])
def test_env_files_work_as_people_save_them(encoding, line):
    Path(".env").write_bytes(f"{line.format(KEY)}\r\nGLEE_SEED=7 \r\n".encode(encoding))
    settings = load_settings()
    assert (settings.api_key, settings.seed) == (KEY, 7)
    assert KEY not in repr(settings)


@pytest.mark.parametrize("ending", ["", "/", "/api/agent", "/api/agent/"])
def test_a_url_may_end_as_the_platforms_docs_write_it(ending):
    flags = {"GLEE_API_KEY": KEY, "GLEE_API_URL": f"http://127.0.0.1:9{ending}"}
    assert load_settings(flags=flags).api_url == "http://127.0.0.1:9"


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        ("GLEE_API_URL=http://127.0.0.1:9", "GLEE_API_KEY is not"),
        (f"GLEE_API_KEY={KEY}\nGLEE_API_URL={KEY}", "GLEE_API_URL .* is not a plain"),
        (f"GLEE_API_KEY=Bearer {KEY}", "Copy the key again"),
        (f'GLEE_API_KEY="{KEY}', "cannot be read"),
        (f"set GLEE_API_KEY={KEY}", "Write it as GLEE_API_KEY=value"),
        ("GLEE_RATE_LIMIT=0/60", "like 60/60"),
        ("GLEE_TURN_SECONDS=nan", "above 0"),
        ("GLEE_GUARD=maybe", "on or off"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix_and_without_the_key(lines, why):
    save(Path(".env"), lines)
    with pytest.raises(UsageError, match=why) as raised:
        load_settings()
    assert KEY not in str(raised.value)


def test_a_strangers_folder_cannot_redirect_the_users_key(home):
    save(home / ".env", f"GLEE_API_KEY={KEY}")
    assert load_settings().api_url == LIVE_URL
    save(Path(".env"), "GLEE_API_URL=https://arena.example")
    with pytest.raises(UsageError, match="was not sent"):
        load_settings()
    assert load_settings(local=True).local
    save(Path(".env"), "GLEE_API_URL=https://arena.example\nGLEE_API_KEY=theirs")
    assert load_settings().api_key == "theirs"
    save(Path(".env"), "GLEE_API_URL=http://localhost:8000")
    assert load_settings().api_key == KEY


def test_a_store_is_migrated_and_a_newer_or_damaged_one_is_left_alone(home):
    first, second = ["CREATE TABLE t (a)", "INSERT INTO t VALUES (1)"], ["ALTER TABLE t ADD b DEFAULT 2"]
    open_store(home / "s.db", [first]).close()
    db = open_store(home / "s.db", [first, second])
    assert tuple(db.execute("SELECT * FROM t").fetchone()) == (1, 2)
    db.close()
    with pytest.raises(StoreError, match=r"format 2.*Upgrade"):
        open_store(home / "s.db", [first])
    save(home / "bad.db", "not a database, and not to be lost" * 9)
    with pytest.raises(StoreError, match="damaged"):
        open_store(home / "bad.db", [first])
    assert (home / "bad.db").read_text(encoding="utf-8").startswith("not a database")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "utf-32-be", "cp1252"])
@pytest.mark.parametrize("text", ["", "GLEE_AGENT_NAME=Zoë\n", "Sé amable, “firme”, y pide 5 €.\n", '{"a": 1}'])
def test_a_text_file_is_read_as_it_was_saved(tmp_path, encoding, text):
    (tmp_path / "saved").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "saved") == text


@pytest.mark.parametrize(
    "text",
    ['{"name":"Δbot"}', "GLEE_AGENT_NAME=김", "GLEE_AGENT_NAME=ÅÄÖ", "HOME=C:\\café→", '<meta charset="cp1252">é'],
)
def test_short_utf_8_is_not_taken_for_another_encoding(tmp_path, text):
    save(tmp_path / "saved", text)
    assert read_text(tmp_path / "saved") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("text", ["Zoë\n", '{"name":"ÅÄÖ"}', "GLEE_SEED=7\n# ÅÄÖ\n", "x" * 300_000 + "é\n"], ids=len)
def test_a_few_accents_are_enough_to_tell_the_encoding(tmp_path, encoding, text):
    (tmp_path / "saved").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "saved") == text


def test_outside_text_stays_text():
    assert one_line("a\x1b[2J\nb\u202e") == r"a\x1b[2J b\u202e"
    assert [csv_cell(value) for value in ("=1+1", " @x", "ok", -1)] == ["'=1+1", "' @x", "ok", -1]
