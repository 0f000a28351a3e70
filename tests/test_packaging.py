"""The project as it is installed and opened from outside the checkout."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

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


def test_langgraphs_own_server_opens_the_graph_and_plays_with_it(tmp_path):
    config = json.loads((ROOT / "langgraph.json").read_text(encoding="utf-8"))
    (tmp_path / "langgraph.json").write_text(json.dumps(config), encoding="utf-8")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    # LangGraph's server pins packages that the project's own tools need newer, so it gets its own environment.
    scripts = install(tmp_path, "langgraph-cli[inmem]==0.4.40", "langgraph-api==0.16.7")
    command = [scripts / "langgraph", "dev", "--no-browser", "--no-reload", "--port", str(port)]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}
    with (
        subprocess.Popen(command, env=os.environ | quiet) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as http,
    ):
        try:
            while True:
                assert server.poll() is None
                try:
                    assistant = http.post("/assistants/search", json={}).json()[0]["assistant_id"]
                    break
                except (httpx.TransportError, LookupError):
                    time.sleep(0.2)
            nodes = {node["id"] for node in http.get(f"/assistants/{assistant}/graph").json()["nodes"]}
            assert {"connect", "start_games", "join", "close"} <= nodes
            assert "games" in http.get(f"/assistants/{assistant}/schemas").json()["context_schema"]["properties"]
            state = http.post(
                "/runs/wait", json={"assistant_id": assistant, "input": {}, "context": {"games": 2}}
            ).json()
            assert len(state["summary"]["results"]) == 2, state
        finally:
            server.terminate()
