"""`glee-mcp arena`, as a person runs it."""

import csv
import errno
import io
import json
import os
import signal
import sys

import pytest

from glee_mcp.listening import listen
from tests.arena.driving import arena_process, client, command, until


def test_add_agent_prints_one_key_a_line_in_order(run, store):
    status, out, err = run("add-agent", "ann", " Zo\N{LATIN SMALL LETTER E WITH DIAERESIS} B ")
    names = [store.agents.with_key(key).name for key in out.splitlines()]
    assert (status, err, names) == (0, "", ["ann", "Zo\N{LATIN SMALL LETTER E WITH DIAERESIS} B"])
    assert out.startswith("glee_")


@pytest.mark.parametrize("name", ["ann", "ANN", "ben", "House", "", "x" * 129, "a\x1b[2Jb", "\udcff"], ids=ascii)
def test_one_bad_or_taken_name_adds_nobody(run, store, name):
    run("add-agent", "ann")
    status, out, err = run("add-agent", "ben", name)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("glee-mcp: The name") and err.strip().isprintable()
    assert [row["name"] for row in store.db.execute("SELECT name FROM agents")] == ["ann"]


def test_deactivating_is_all_or_nothing(run, store):
    key = run("add-agent", "ann")[1].strip()
    assert run("deactivate-agent", "ann", "nobody")[0] == 2
    assert store.agents.with_key(key).active
    assert run("deactivate-agent", "ann")[0] == 0
    assert not store.agents.with_key(key).active


@pytest.mark.parametrize(
    "flags",
    [
        "--rate-limit 60",
        "--turn-seconds 0",
        "--turn-seconds nan",
        "--house-after -1",
        "--house-thinks 4-1",
        "--opens soon",
        "--closes 2027-01-01 --opens 2027-01-02",
    ],
)
def test_a_wrong_flag_is_named_in_one_line(run, flags):
    status, _, err = run("serve", *flags.split())
    assert (status, err.count("\n"), err.split()[1]) == (2, 1, flags.split()[0])


def test_a_port_in_use_is_one_line(run):
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        status, _, err = run("serve", "--port", str(port))
    assert (status, err) == (
        2,
        f"glee-mcp: Port {port} is in use. Stop what listens there, or choose another --port.\n",
    )


def test_a_home_that_is_a_file_is_one_line(run, home):
    home.write_text("", encoding="utf-8")
    status, _, err = run("add-agent", "ann")
    assert (status, err.count("\n")) == (2, 1)
    assert "Set GLEE_HOME" in err


def test_an_export_to_a_full_disk_is_one_line(run, monkeypatch):
    class Full(io.StringIO):
        def write(self, text):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Full())
        status, _, err = run("export", "--format", "csv")
    assert (status, err.count("\n")) == (2, 1)
    assert "cut short: No space left" in err


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
def test_a_served_arena_takes_new_keys_exports_and_stops_cleanly(stop):
    name, narrow = "\N{SNOWMAN}", {**os.environ, "PYTHONIOENCODING": "cp1252"}
    with arena_process("--house-after", "0.1", "--turn-seconds", "0.2", "--rate-limit", "off") as (process, url):
        key = command("add-agent", name, env=narrow).stdout.strip()
        with client(url, key) as http:
            http.post("/queue", json={"game_family": "persuasion"}).raise_for_status()
            until(lambda: http.get(f"{url}/api/arena/finished").json()["games"])
            [row] = csv.DictReader(io.StringIO(command("export", "--format", "csv", env=narrow).stdout))
            assert name in row.values()
            assert json.loads(command("export").stdout)["outcome"] == "timeout"
            process.send_signal(stop)
            assert process.wait(60) == 0
        said = process.stderr.read()
    assert "Traceback" not in said
    assert key not in said
