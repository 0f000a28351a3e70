"""How many processes a run has, and what it makes of their being stopped."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path
from unittest.mock import patch

import pytest

from graph_agent import evaluate
from tests.evaluation.players import COMMAND, HALVES, bargaining, halves, write

pytestmark = pytest.mark.slow

COUNTED = """
import atexit, os, pathlib

alive = pathlib.Path(f"{os.getpid()}.alive")
alive.touch()
atexit.register(alive.unlink)

def counted(game):
    pathlib.Path(f"{len(list(pathlib.Path().glob('*.alive')))}.count").touch()
    return strategy(game)
"""


@pytest.mark.parametrize("options", [{"round_robin": True}, {"round_robin": True, "concurrency": 4}, {}])
def test_many_files_take_turns_at_a_few_processes_with_the_same_results(options, monkeypatch):
    files = [
        f"{write(f'p{number}.py', HALVES.format(share=0.4 + number / 10) + COUNTED)}:counted" for number in range(5)
    ]
    all_at_once = evaluate(files, games=4, families="bargaining", **options)
    Path("5.count").unlink()
    for module in ("entrants", "local_runner"):
        monkeypatch.setattr(f"graph_agent.evaluation.{module}.MOST_PROCESSES", 3)
    assert evaluate(files, games=4, families="bargaining", **options) == all_at_once
    assert max(int(path.stem) for path in Path().glob("*.count")) <= 3


STOPPED = """
import os, pathlib, signal

def stopped(game):
    if not os.path.exists("pid"):
        pathlib.Path("pid").write_text(str(os.getpid()), encoding="utf-8")
        os.kill(os.getppid(), signal.SIGSTOP)
        os.kill(os.getpid(), signal.SIGSTOP)
    return strategy(game)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGSTOP")
@pytest.mark.parametrize("options", [[], ["--concurrency", "2"]])
def test_stopping_all_processes_for_two_turns_forfeits_no_game(options):
    write("mine.py", HALVES.format(share=0.5) + STOPPED)
    arguments = [*COMMAND, "mine.py:stopped", "--games", "1", "--family", "bargaining", "--json", *options]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=os.environ | {"GLEE_TURN_SECONDS": "1"}) as run:
        while not Path("pid").exists() and run.poll() is None:
            time.sleep(0.05)
        time.sleep(2)
        for pid in (int(Path("pid").read_text(encoding="utf-8")), run.pid):
            os.kill(pid, signal.SIGCONT)
        assert bargaining(json.loads(run.communicate(timeout=60)[0]))["timeouts"] == 0


@pytest.mark.parametrize("options", [{}, {"round_robin": True}])
def test_our_players_use_spare_cores_with_the_same_results_and_a_file_keeps_one_process(options, monkeypatch):
    monkeypatch.setattr("graph_agent.studies.playing._cores", lambda: 3)
    mine = f"{write('mine.py', HALVES.format(share=0.5) + COUNTED)}:counted"
    policies, run = [mine, halves, "advisor", "random"], {"games": 60, "families": "bargaining", **options}

    def played(csv, **more):
        with patch("subprocess.Popen", wraps=subprocess.Popen) as started:
            summary = evaluate(policies, csv=csv, **run, **more)
        return started.call_count, summary, Path(csv).read_bytes()

    processes, *small = played("small.csv")
    assert processes == 1
    monkeypatch.setattr("graph_agent.evaluation.local_runner.GAMES_PER_SPARE", 20)
    assert played("spread.csv") == (3, *small)
    assert played("alone.csv", jobs=1) == (1, *small)
    assert [path.name for path in Path().glob("*.count")] == ["1.count"]
