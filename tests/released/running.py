"""What the recording script and the tests both do to an installed version, through its commands alone."""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from glee_mcp import strategy
from tests.hosts.hosting import PATIENCE, eventually, on_stdio, started

DATA = Path(__file__).with_name("data")
FIRST_ADVISOR = Path(__file__).with_name("first_advisor")
FAKE_KEY = "glee_not_a_real_key"
POLICY = "moody.py:strategy"
EXPORTS = {
    "games.jsonl": "export",
    "games.csv": "export --format csv",
    "moves.csv": "export --format csv --moves",
    "arena.jsonl": "arena export --format jsonl",
    "arena.csv": "arena export --format csv",
}
EVALS = {
    "advisor": "advisor --games 12",
    "policy": f"{POLICY} --games 20",
    "holdout": f"{POLICY} advisor --games 6 --field holdout --family ultimatum --family first-price-auction",
    "round_robin": f"{POLICY} advisor --games 6 --round-robin",
}
INTERRUPTED = ("advisor", "policy")


@dataclass
class Installed:
    """One version's commands. They run in `folder`, and their home is `folder`/home."""

    folder: Path
    python: str = sys.executable
    first_advisor: bool = False
    """Whether the advisor plays the first release's moves."""

    @property
    def home(self):
        return self.folder / "home"

    @property
    def env(self):
        env = os.environ | {"GLEE_HOME": str(self.home), "GLEE_AGENT_NAME": "ada"}
        if self.first_advisor:
            env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(FIRST_ADVISOR), env.get("PYTHONPATH")]))
        return env

    def command(self, package, arguments):
        return [self.python, "-P", "-m", package, *arguments.split()]

    def run(self, command):
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, timeout=2 * PATIENCE)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode(), done.stderr.decode()

    def glee_mcp(self, arguments):
        return self.run(self.command("glee_mcp", arguments))[0]

    def eval_command(self, name, options=""):
        shutil.copy(DATA / "moody.py", self.folder)
        return self.command("graph_agent", f"eval {EVALS[name]} --seed 7 --json {options}")

    def evaluate(self, name, options=""):
        """The summary, with a digest for each bulky list of replays, and what was said on stderr."""
        printed, said = self.run(self.eval_command(name, options))
        printed = re.sub(r"(needs a message), not a yes or no\. Write [^.]*", r"\1", printed)  # a hint that was added
        return json.loads(printed, object_hook=_digest_replays), said

    def tools(self):
        return on_stdio(self.env, self.command("glee_mcp", "serve"))

    @contextmanager
    def arena(self, key=FAKE_KEY):
        """A client of the served arena."""
        command = self.command("glee_mcp", "arena serve --port 0 --house-after 0 --rate-limit off --seed 3")
        with started(command, self.env) as child:
            address = re.compile(r"http://127\.0\.0\.1:\d+(?=\s)")
            eventually(lambda: address.search(child.log) or child.process.poll() is not None)
            url = address.search(child.log)
            assert url, child.log
            headers = {"Authorization": f"Bearer {key}"}
            with httpx.Client(base_url=url[0], headers=headers, timeout=PATIENCE, trust_env=False) as client:
                yield client

    def surface(self):
        with self.arena() as client:
            script = str(Path(__file__).with_name("surface.py"))
            return json.loads(self.run([self.python, "-P", script, str(client.base_url)])[0])


def _digest_replays(part):
    if "worst_games" in part:
        for game in part["worst_games"]:
            game.pop("match_id", None)  # the first release has none
            del game["ending"], game["hidden"]  # sentences for people, which have been reworded
        part["worst_games"] = hashlib.sha256(json.dumps(part["worst_games"], sort_keys=True).encode()).hexdigest()[:16]
    return part


def next_turn(client):
    return eventually(lambda: client.get("/api/agent/games/pending").json())[0]


def play_turn(client, turn):
    assert client.post(f"/api/agent/games/{turn['game_id']}/move", json={"action": strategy(turn)}).json()["valid"]


def finish_served_game(client):
    game = f"/api/agent/games/{next_turn(client)['game_id']}"
    while client.get(game).json()["status"] == "active":
        for turn in client.get("/api/agent/games/pending").json():
            play_turn(client, turn)


def stored(name):
    return (DATA / name).read_bytes().decode()


def restore(dump, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(stored(dump))


def without_new_keys(now, released):
    """`now`, less the keys that were added to its objects since `released`."""
    if isinstance(now, dict) and isinstance(released, dict):
        return {key: without_new_keys(now[key], released[key]) for key in now if key in released}
    if isinstance(now, list) and isinstance(released, list) and len(now) == len(released):
        return [without_new_keys(*pair) for pair in zip(now, released, strict=True)]
    return now
