"""`glee-mcp export`, `glee-mcp dashboard` and `glee-agent play --dashboard`, as a person runs them."""

import csv
import io
import json
import os
import queue
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from glee_mcp.cli import main
from glee_mcp.journal import reader as reading
from glee_mcp.listening import listen
from tests.web.journals import FORMULA, HOSTILE, MARKUP, journal_of, record

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals or terminals")


@pytest.fixture
def glee(monkeypatch, capsys):
    def glee(*arguments):
        monkeypatch.setattr(sys, "argv", ["glee-mcp", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return glee


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def games_at(printed):
    url, key = re.search(r"(http://127\.0\.0\.1:\d+)/#(\w+)", printed).groups()
    return httpx.get(f"{url}/api/overview", headers={"Authorization": f"Bearer {key}"}, timeout=60).json()["games"]


def test_the_browser_is_led_to_the_link_once_and_its_command_line_has_no_key(glee, monkeypatch):
    opened, replies = queue.Queue(), []

    def browse():
        address = opened.get(timeout=60)
        replies.extend(httpx.get(each, timeout=60) for each in (address[:-1], address, address))

    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr(sys.modules["glee_mcp.cli.dashboard"], "wait_for_stop", browse)
    link = glee("dashboard", "--port", "0")[2].split()[-1]
    assert [reply.headers.get("location") for reply in replies] == [None, link, None]
    assert link.partition("#")[2] not in str(replies[1].url)


def test_jsonl_has_every_game_in_order_with_its_text_unchanged(home, glee, monkeypatch):
    monkeypatch.setattr(reading, "EXPORT_BATCH", 2)
    with journal_of(home) as journal:
        for seed in range(4):
            record(journal, f"g{seed}", seed=seed, text=HOSTILE)
        record(journal, "open", "persuasion", turns=1)
    status, out, err = glee("export")
    games = [json.loads(line) for line in out.splitlines()]
    assert (status, err, [game["game_id"] for game in games]) == (0, "", ["g0", "g1", "g2", "g3", "open"])
    assert out.isascii() and "\x1b" not in out
    first = games[0]
    assert (first["version"], first["opponent"]["name"], first["turns"][0]["reason"]) == (1, HOSTILE, HOSTILE)
    assert (games[-1]["finished_at"], games[-1]["turns"][-1]["action"]) == (None, None)


def test_csv_has_a_row_a_game_or_a_row_a_move(home, glee):
    with journal_of(home) as journal:
        played = record(journal, "g", "persuasion", "player_2", percentile=0.25)
    (game,) = rows_of(glee("export", "--format", "CSV")[1])
    assert (game["role"], game["percentile"], game["rounds"], game["input_tokens"]) == ("buyer", "0.25", "20", "200")
    assert json.loads(game["chosen_by"]) == {"policy": 20}
    moves = rows_of(glee("export", "--format", "csv", "--moves")[1])
    assert [(int(move["round"]), move["player"]) for move in moves] == [move[:2] for move in played]
    assert [move["chosen_by"] for move in moves[:2]] == ["", "policy"]


@pytest.mark.parametrize("start", [FORMULA, "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r\n=1", " =1"], ids=ascii)
def test_no_csv_cell_is_a_formula_or_holds_an_escape(home, glee, start):
    with journal_of(home) as journal:
        record(journal, "g", text=start + HOSTILE)
    (game,) = rows_of(glee("export", "--format", "csv")[1])
    move = rows_of(glee("export", "--format", "csv", "--moves")[1])[0]
    for cell in (game["opponent"], move["message"], move["reason"]):
        assert cell.startswith("'") and cell.isprintable() and MARKUP in cell


def test_with_no_journal_the_export_is_empty_and_says_so(home, glee):
    assert glee("export") == (0, "", "The journal in this GLEE_HOME has no game yet.\n")
    assert glee("export", "--format", "csv")[1].startswith("game_id,game_family,")
    assert not home.exists()


@pytest.mark.parametrize("command", [("export", "--format", "csv"), ("dashboard", "--port", "0")])
def test_a_damaged_or_newer_journal_is_one_line(home, glee, command):
    home.mkdir()
    with closing(sqlite3.connect(home / "journal.db")) as db:
        db.execute("PRAGMA user_version = 99")
    newer = glee(*command)
    (home / "journal.db").write_bytes(b"not a database" * 100)
    for (status, out, err), cause in ((newer, "Upgrade glee-mcp"), (glee(*command), "is damaged")):
        assert (status, out, err.count("\n")) == (2, "", 1) and cause in err


def test_a_port_in_use_is_one_line(glee):
    with listen("127.0.0.1", 0) as taken:
        status, _, err = glee("dashboard", "--port", str(taken.getsockname()[1]))
    assert (status, err.count("\n")) == (2, 1) and "is in use" in err


@pytest.mark.slow
def test_the_export_is_utf_8_on_a_cp1252_console(home):
    with journal_of(home) as journal:
        record(journal, "g", text="\N{SNOWMAN}")
    command = [sys.executable, "-m", "glee_mcp", "export", "--format", "csv"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True)
    assert rows_of(done.stdout.decode())[0]["opponent"] == "\N{SNOWMAN}"


@posix
@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_dashboard_serves_on_loopback_until_it_is_stopped(stop):
    command = [sys.executable, "-m", "glee_mcp", "dashboard", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert games_at(process.stderr.readline()) == []
            process.send_signal(stop)
            assert (process.wait(60), process.stderr.read()) == (0, "")
        finally:
            process.kill()


@posix
@pytest.mark.slow
def test_on_a_terminal_the_dashboard_outlasts_the_run():
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "graph_agent", "play", "--games", "1", "--family", "bargaining", "--dashboard"]
    with (
        subprocess.Popen(command, stderr=terminal, env=os.environ | {"BROWSER": "true"}) as process,
        os.fdopen(screen, "rb", buffering=0) as shown,
    ):
        try:
            os.close(terminal)
            text = b""
            while b"until Ctrl+C" not in text:
                text += shown.read(4096)
            assert len(games_at(text.decode())) == 1
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()
