"""What the tests do to stored data, through the commands alone."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from glee_mcp import strategy
from tests.hosts.hosting import PATIENCE, eventually, on_stdio, started

FAKE_KEY = "glee_not_a_real_key"
EXPORTS = {
    "games.jsonl": "export",
    "games.csv": "export --format csv",
    "moves.csv": "export --format csv --moves",
    "arena.jsonl": "arena export --format jsonl",
    "arena.csv": "arena export --format csv",
}


@dataclass
class Installed:
    """The commands. They run in `folder`, and their home is `folder`/home."""

    folder: Path

    @property
    def home(self):
        return self.folder / "home"

    @property
    def env(self):
        return os.environ | {"GLEE_HOME": str(self.home), "GLEE_AGENT_NAME": "ada"}

    def command(self, package, arguments):
        return [sys.executable, "-P", "-m", package, *arguments.split()]

    def run(self, command):
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, timeout=2 * PATIENCE)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode(), done.stderr.decode()

    def glee_mcp(self, arguments):
        return self.run(self.command("glee_mcp", arguments))[0]

    def glee_agent(self, arguments):
        """What it printed, and what it said on stderr."""
        return self.run(self.command("graph_agent", arguments))

    def summary(self, arguments):
        return json.loads(self.glee_agent(f"{arguments} --json")[0])

    def games_seen(self):
        """The ids of the games in which a stored policy file has been asked for a move."""
        return set((self.folder / "played.txt").read_text("utf-8").split())

    def tools(self):
        return on_stdio(self.env, self.command("glee_mcp", "serve"))

    @contextmanager
    def arena(self, options="--house-after 0"):
        """A client of the served arena, with FAKE_KEY."""
        command = self.command("glee_mcp", f"arena serve --port 0 --rate-limit off --seed 3 {options}")
        with started(command, self.env) as child:
            address = re.compile(r"http://127\.0\.0\.1:\d+(?=\s)")
            eventually(lambda: address.search(child.log) or child.process.poll() is not None)
            url = address.search(child.log)
            assert url, child.log
            headers = {"Authorization": f"Bearer {FAKE_KEY}"}
            with httpx.Client(base_url=url[0], headers=headers, timeout=PATIENCE, trust_env=False) as client:
                yield client


def next_turn(client):
    return eventually(lambda: client.get("/api/agent/games/pending").json())[0]


def play_turn(client, turn):
    assert client.post(f"/api/agent/games/{turn['game_id']}/move", json={"action": strategy(turn)}).json()["valid"]


def finish_served_game(client):
    game = f"/api/agent/games/{next_turn(client)['game_id']}"
    while client.get(game).json()["status"] == "active":
        for turn in client.get("/api/agent/games/pending").json():
            play_turn(client, turn)
