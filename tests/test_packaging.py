"""The project as it is installed and opened from outside the checkout."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.agent.test_command import policy_file, until
from tests.player.faults import left_open

ROOT = Path(__file__).parent.parent

pytestmark = pytest.mark.slow


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def install(folder, *requirements):
    """A new environment with the project, built as a wheel. Gives the folder of its commands."""
    uv = (sys.executable, "-m", "uv")
    assert run(*uv, "venv", "--python", sys.executable, folder / "venv").returncode == 0
    installed = run(
        *uv, "pip", "install", "--python", folder / "venv", "--refresh-package=glee-mcp", ROOT, *requirements
    )
    assert installed.returncode == 0, installed.stderr
    return folder / "venv" / ("Scripts" if os.name == "nt" else "bin")


def test_a_wheel_plays_and_evaluates_outside_the_checkout_with_no_extra(tmp_path):
    scripts = install(tmp_path, "--constraint", ROOT / "constraints.txt")
    played = run(scripts / "glee-agent", "play", "--games", "3", "--json")
    assert len(json.loads(played.stdout)["results"]) == 3, played.stderr
    evaluated = run(scripts / "glee-agent", "eval", "random", "--games", "20", "--report", "report.html")
    assert evaluated.returncode == 0, evaluated.stderr
    model = run(scripts / "glee-agent", "play", "--policy", "llm:openai/none", "--base-url", "http://127.0.0.1:9")
    assert (model.returncode, 'pip install ".[langchain]"' in model.stderr) == (2, True), model.stderr


@pytest.fixture(scope="module")
def langgraph_command(tmp_path_factory):
    # LangGraph's server pins packages that the project's own tools need newer, so it gets its own environment.
    folder = tmp_path_factory.mktemp("langgraph")
    return install(folder, "langgraph-cli[inmem]==0.4.40", "langgraph-api==0.16.7") / "langgraph"


@contextmanager
def langgraph_dev(command):
    """A client of LangGraph's own server, with the graph's id as `.assistant`."""
    Path("langgraph.json").write_bytes((ROOT / "langgraph.json").read_bytes())
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    arguments = [command, "dev", "--no-browser", "--no-reload", "--port", str(port)]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
    with (
        subprocess.Popen(arguments, env=os.environ | quiet) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as http,
    ):
        try:
            while not hasattr(http, "assistant"):
                assert server.poll() is None
                try:
                    http.assistant = http.post("/assistants/search", json={}).json()[0]["assistant_id"]
                except (httpx.TransportError, LookupError):
                    time.sleep(0.2)
            yield http
        finally:
            server.terminate()


def test_langgraphs_own_server_plays_pauses_cancels_and_fails_with_the_graph(langgraph_command, home):
    def wait_for(path="", **body):
        return http.post(f"{path}/runs/wait", json={"assistant_id": http.assistant, "input": {}, **body}).json()

    def new_thread():
        return f"/threads/{http.post('/threads', json={}).json()['thread_id']}"

    stuck = policy_file("def strategy(game):\n    open('asked', 'w').close()\n    time.sleep(1e6)")
    with langgraph_dev(langgraph_command) as http:
        nodes = {node["id"] for node in http.get(f"/assistants/{http.assistant}/graph").json()["nodes"]}
        assert {"connect", "start_games", "join", "close"} <= nodes
        schemas = http.get(f"/assistants/{http.assistant}/schemas").json()
        assert all(field["description"] for field in schemas["context_schema"]["properties"].values())
        assert all("summary" in schemas[f"{name}_schema"]["properties"] for name in ("input", "output", "state"))
        assert len(wait_for(context={"games": 2})["summary"]["results"]) == 2

        paused = new_thread()
        assert "summary" not in wait_for(paused, context={"games": 4}, interrupt_after=["join"])
        assert left_open(home) == (0, 0)
        assert len(wait_for(context={"games": 1})["summary"]["results"]) == 1  # the key is free meanwhile
        assert len(wait_for(paused, input=None)["summary"]["results"]) == 4

        cancelled, context = new_thread(), {"policy": stuck, "games": 1}
        body = {"assistant_id": http.assistant, "input": {}, "context": context}
        run_id = http.post(f"{cancelled}/runs", json=body).json()["run_id"]
        until(Path("asked").exists)
        assert http.post(f"{cancelled}/runs/{run_id}/cancel", params={"wait": True}).is_success
        policy_file("strategy = plain")
        assert len(wait_for(cancelled, context=context)["summary"]["results"]) == 2  # with the one left open

        assert "no family 'chess'" in str(wait_for(context={"families": ["chess"]})["__error__"])
        (home / "arena.db").write_bytes(b"not a database" * 100)
        assert wait_for()["__error__"]["error"] == "StoreError"
