"""Ctrl+C, Ctrl+Break and a closing console, which reach every process of that console, and a parent that is killed."""

import json
import subprocess
import sys
import threading
import venv
from pathlib import Path

import pytest

from tests.agent.test_command import PLAY, log, policy_file, until
from tests.agent.test_processes import faulty_policy, is_running
from tests.evaluation.players import COMMAND as EVAL
from tests.evaluation.players import bargaining
from tests.hosts.hosting import COMMAND as SERVER
from tests.hosts.hosting import PATIENCE
from tests.models.serving import scripted_model
from tests.player.faults import left_open
from tests.training.scripts import over_http, password_settings, team
from tests.windows.console import in_console, send

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "win32", reason="needs Windows, or .ci/wine.sh")]

WAITING = """
def strategy(game):
    open(f"{os.getpid()}.pid", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.02)
    return plain(game)
"""


def pids():
    return [mark.stem for mark in Path().glob("*.pid")]


@pytest.mark.parametrize("how", ["Ctrl+C", "Ctrl+Break", "close"])
def test_play_drains(how, home, monkeypatch):
    with in_console([*PLAY, "--policy", policy_file(WAITING), "--json", "--concurrency", "1"], monkeypatch) as agent:
        until(pids)
        send(how)
        until(lambda: "Finishing 1 open game" in log())
        Path("go").touch()
        summary = json.loads(agent.communicate(timeout=PATIENCE)[0])
    assert (agent.returncode, len(summary["results"]), left_open(home)) == (0, 1, (0, 0))
    assert summary["fallbacks"] == (how == "close")  # only that ends the policy's process, which is replaced


@pytest.mark.parametrize(("how", "jobs"), [("Ctrl+Break", 2), ("close", 1)])
def test_eval_ends_as_at_ctrl_c(how, jobs, monkeypatch):
    with in_console([*EVAL, policy_file(WAITING), "--jobs", str(jobs)], monkeypatch) as run:
        until(lambda: len(pids()) == jobs)
        send(how)
        assert run.wait(PATIENCE) == 130
    assert "Interrupted after 0 games" in log() and "KeyboardInterrupt" not in log()
    until(lambda: not any(map(is_running, pids())))


@pytest.mark.extras
def test_train_hears_ctrl_break_while_calls_are_in_flight_and_stores_them(monkeypatch):
    reached, released = threading.Event(), threading.Event()

    def reply(request):
        if request["model"] == "actor":
            reached.set()
            released.wait(2 * PATIENCE)
        return over_http(team())(request)

    command = [sys.executable, "-m", "graph_agent", "train", "--config", "config.json", "--json"]
    with scripted_model(reply) as server:
        Path("config.json").write_text(json.dumps(password_settings(server.base_url)), encoding="utf-8")
        with in_console(command, monkeypatch) as run:
            assert reached.wait(PATIENCE)
            send("Ctrl+Break")
            until(lambda: "Ctrl+C again" in log())
            released.set()
            result = json.loads(run.communicate(timeout=PATIENCE)[0])
    assert (result["status"], result["usage"]["total"]["calls"]) == ("interrupted", len(server.requests))


def test_an_http_server_ends_cleanly_when_its_console_closes(monkeypatch):
    with in_console([*SERVER, "serve", "--http", "--port", "0"], monkeypatch) as server:
        until(lambda: "/mcp" in log())
        send("close")
        assert server.wait(PATIENCE) == 0


def test_jobs_policies_and_what_they_started_end_with_a_command_that_is_killed(monkeypatch):
    policy = policy_file(
        "import re, subprocess, sys\n"
        "def strategy(game):\n"
        "    helper = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])\n"
        "    for pid in (helper.pid, os.getpid()):\n"
        "        open(f'{pid}.pid', 'w').close()\n"
        "    re.match('(a+)+$', 'a' * 99 + 'b')"
    )
    with in_console([*EVAL, policy, "--jobs", "2"], monkeypatch) as run:
        until(lambda: len(pids()) == 4)
        assert all(map(is_running, pids()))
        run.kill()
        run.communicate(timeout=PATIENCE)
    until(lambda: not any(map(is_running, pids())))


def test_a_policy_that_crashes_is_replaced_behind_a_virtual_environments_launcher(monkeypatch):
    venv.create("venv", system_site_packages=True)
    command = [r"venv\Scripts\python.exe", *EVAL[1:], str(Path(faulty_policy("exit", monkeypatch)).absolute())]
    done = subprocess.run([*command, "--games", "2", "--family", "bargaining", "--json"], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert [bargaining(json.loads(done.stdout))[key] for key in ("games", "exceptions", "forfeits")] == [2, 1, 0]
