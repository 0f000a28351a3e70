"""The server as hosts run it: a child process in the root folder, with next to no environment."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CHECKOUT = HERE.parent.parent
ROOT = HERE.anchor
COMMAND = [sys.executable, "-m", "glee_mcp"]
PATIENCE = 120
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a host", "version": "1"}}

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, links or file modes")


def bare(**variables):
    system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    return {"PATH": os.defpath, **system, **{name: str(value) for name, value in variables.items()}}


def eventually(condition, seconds=PATIENCE):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, f"still not true after {seconds} s"
        time.sleep(0.01)
    return value


def run(*command, env=None):
    return subprocess.run(
        list(map(str, command)),
        cwd=ROOT,
        env=env,
        input="",
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=2 * PATIENCE,
    )


def output(*command, env=None):
    done = run(*command, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def program(name):
    found = shutil.which(name, path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    assert found, f"These tests need {name} on PATH."
    return found


def node_tool(package, name):
    folder = HERE / "node_modules" / package
    assert folder.is_dir(), "With Node 22 or later, run in tests/hosts: npm install --no-package-lock"
    scripts = json.loads((folder / "package.json").read_bytes())["bin"]
    return [program("node"), folder / (scripts if isinstance(scripts, str) else scripts[name])]


@dataclass
class Child:
    process: subprocess.Popen
    log_file: Path

    @property
    def log(self):
        return self.log_file.read_text(encoding="utf-8", errors="replace")


@contextmanager
def started(command, env):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        tempfile.TemporaryDirectory() as folder,
        (Path(folder) / "stderr").open("wb") as log,
        subprocess.Popen(command, cwd=ROOT, env=env, stderr=log, **pipes) as process,
    ):
        try:
            yield Child(process, Path(log.name))
        finally:
            with suppress(OSError):
                process.stdin.close()  # a launcher such as uv would leave its child behind if it were killed
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


class Wire(Child):
    """Bare JSON-RPC, so that a line on stdout that is not protocol fails the test."""

    sent = 0

    def send(self, method, params=None, **envelope):
        message = {"jsonrpc": "2.0", "method": method, "params": params or {}, **envelope}
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def begin(self, method, params=None):
        self.sent += 1
        self.send(method, params, id=self.sent)

    def ask(self, method, params=None):
        self.begin(method, params)
        while line := self.process.stdout.readline():
            message = json.loads(line)
            assert message["jsonrpc"] == "2.0"
            if message.get("id") == self.sent:
                return message["result"]
        pytest.fail(f"The server ended: {self.log}")

    def call(self, tool, **arguments):
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        assert not result.get("isError"), result
        return result["structuredContent"]

    def play(self, family):
        game = self.call("queue", game_family=family)["games"][0]
        while game["status"] != "finished":
            game = self.call("move", **self.call("advise", game_id=game["game_id"])["move"])
        return game


@contextmanager
def on_stdio(env, command=COMMAND):
    with started(command, env) as child:
        wire = Wire(child.process, child.log_file)
        wire.ask("initialize", HELLO)
        wire.send("notifications/initialized")
        yield wire


@contextmanager
def over_http(env, *options):
    with started([*COMMAND, "serve", "--http", "--port", "0", *options], env) as child:
        pattern = re.compile(r"http://\S+:(\d+)/mcp")
        eventually(lambda: pattern.search(child.log) or child.process.poll() is not None)
        assert pattern.search(child.log), child.log
        child.url = f"http://127.0.0.1:{pattern.search(child.log)[1]}/mcp"
        yield child
