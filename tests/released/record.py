"""Writes data/ by running the first release, which must be installed with the extra `train`.

python -m tests.released.record FOLDER    # the folder of that installation's commands, such as venv/bin
"""

import hashlib
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from tests.hosts.hosting import eventually
from tests.released.running import (
    DATA,
    EVALS,
    EXPORTS,
    FAKE_KEY,
    INTERRUPTED,
    Installed,
    finish_served_game,
    next_turn,
    play_turn,
)

FAMILIES = ("bargaining", "negotiation", "persuasion", "ultimatum", "first-price-auction")
WRITE_PLAYER_FILE = """
from graph_agent.training import make_env
env = make_env("glee", {"families": "bargaining", "llm": {"model": "small", "temperature": 0.25, "max_tokens": 99}})
print(env.export({"bargaining_alice": "Ask for most.", "bargaining_bob": "Take any offer."})["policy.toml"], end="")
"""


def save(name, value):
    text = value if isinstance(value, str) else json.dumps(value, indent=1, sort_keys=True) + "\n"
    assert not re.search(rf"{re.escape(tempfile.gettempdir())}|{re.escape(str(Path.home()))}/|glee_\w{{20}}", text), (
        name
    )
    (DATA / name).parent.mkdir(exist_ok=True)
    (DATA / name).write_bytes(text.encode())


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        [version] = db.execute("PRAGMA user_version").fetchone()
        return "\n".join([*db.iterdump(), f"PRAGMA user_version = {version};\n"])


def record_home(release):
    families = " ".join(f"--family {family}" for family in FAMILIES)
    release.run(release.command("graph_agent", f"play --games 5 --seed 1 {families}"))
    with release.tools() as tools:
        game = tools.call("queue", game_family="persuasion")["games"][0]
        for _ in range(3):
            game = tools.call("move", **tools.call("advise", game_id=game["game_id"])["move"])
        replies = {"game_state": tools.call("game_state", game_id=game["game_id"], full=True)}
        replies |= {tool: tools.call(tool) for tool in ("stats", "past_games")}
    key = release.glee_mcp("arena add-agent ben").strip()
    with release.arena(key) as client:
        client.post("/api/agent/queue", json={"game_family": "negotiation"})
        finish_served_game(client)
        client.post("/api/agent/queue", json={"game_family": "persuasion"})
        for _ in range(2):
            play_turn(client, next_turn(client))
        replies |= {"served_turn": next_turn(client), "served_stats": client.get("/api/agent/stats").json()}
    save("home/replies.json", replies)
    for name, command in EXPORTS.items():
        save(f"home/{name}", release.glee_mcp(command))
    real, fake = (hashlib.sha256(each.encode()).hexdigest() for each in (key, FAKE_KEY))
    save("home/arena.sql", re.sub(real, fake, dump(release.home / "arena.db"), flags=re.IGNORECASE))
    save("home/journal.sql", dump(release.home / "journal.db"))
    save("home/player.toml", release.run([release.python, "-P", "-c", WRITE_PLAYER_FILE])[0])


def record_eval(release, name):
    summary, _ = release.evaluate(name)
    # On a busy machine the release lets games overlap, and they then share the global `random`.
    assert summary == release.evaluate(name, "--concurrency 1")[0], "The machine is too busy. Record again."
    save(f"eval/{name}.json", summary)


def record_moves(release):
    """The advisor's move in each turn of the runs, by the turn's digest."""
    log = release.folder / "moves.jsonl"
    with patch.dict(os.environ, RECORD_MOVES_IN=str(log)):
        for name in EVALS:
            replace(release, first_advisor=True).evaluate(name, "--concurrency 1")
    moves = sorted({json.dumps(dict([json.loads(line)]))[1:-1] for line in log.read_text("utf-8").splitlines()})
    save("eval/moves.json", "{\n" + ",\n".join(moves) + "\n}\n")


def record_checkpoint(release, name):
    """Press Ctrl+C later and later, until it leaves some of the games finished."""
    for attempt in range(1, 100):
        shutil.rmtree(release.home, ignore_errors=True)
        command = release.eval_command(name, "--concurrency 1")
        with subprocess.Popen(command, cwd=release.folder, env=release.env, stdout=subprocess.DEVNULL) as process:
            eventually(lambda: any(release.home.glob("eval/*.sqlite")) or process.poll() is not None)
            time.sleep(0.015 * attempt)
            process.send_signal(signal.SIGINT)
        for path in release.home.glob("eval/*.sqlite"):
            text = dump(path)
            if 8 <= text.count('INSERT INTO "deals"') <= 30:
                package = release.run([release.python, "-P", "-c", "import glee_mcp; print(glee_mcp.__file__)"])[0]
                for folder in (Path(package.strip()).parents[1], release.folder):
                    text = text.replace(f"{folder}{os.sep}", "")
                return save(f"eval/{name}/{path.name}.sql", text)
    raise SystemExit(f"No interruption of '{name}' left it partly played.")


def main(commands):
    for name in [name for name in os.environ if name.startswith(("GLEE_", "PYTHON"))]:
        del os.environ[name]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's children would ignore it
    for folder in ("home", "eval"):
        shutil.rmtree(DATA / folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        release = Installed(Path(folder).resolve(), shutil.which("python", path=Path(commands).absolute()))
        record_home(release)
        save("surface.json", release.surface())
        for name in EVALS:
            record_eval(release, name)
        record_moves(release)
        for name in INTERRUPTED:
            record_checkpoint(release, name)


if __name__ == "__main__":
    main(sys.argv[1])
