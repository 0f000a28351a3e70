import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.evaluation.players import HALVES, command, write
from tests.test_docs import example

pytestmark = pytest.mark.slow

NOISY = """
import os, threading
from glee_mcp.games import random_move
from glee_mcp.games.turn import menu_of
import random

print("loading")

class Agent:
    def __init__(self, dice=lambda game: random.Random(game["game_id"])):
        self.lock, self.dice = threading.Lock(), dice

    def __call__(self, game):
        print("thinking")
        os.write(1, b"from C\\n")
        if game["game_state"]["round"] == 1:
            open(f"{os.getppid()}.pid", "w", encoding="utf-8").close()
        return random_move(menu_of(game), game["game_state"], self.dice(game))

with_global_dice = Agent(lambda game: random)
"""


def script(text):
    """In a process of its own, so that no worker outlives the test."""
    write("noisy.py", NOISY)
    body = textwrap.indent(textwrap.dedent(text), "    ")
    write("script.py", f"import os\nfrom graph_agent import evaluate\nif __name__ == '__main__':\n{body}")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, encoding="utf-8", env=os.environ)
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def test_any_number_of_jobs_prints_the_same_json_and_nothing_else():
    write("noisy.py", NOISY)
    arguments = "noisy.py:with_global_dice", "random", "--games", "40", "--json", "--csv"
    one, two = command(*arguments, "one.csv"), command(*arguments, "two.csv", "--jobs", "2")
    assert one.stdout == two.stdout and one.stdout.startswith("{") and one.stdout.count("\n") == 1
    assert Path("one.csv").read_bytes() == Path("two.csv").read_bytes()
    assert all(words in two.stderr for words in ("loading", "thinking", "from C"))
    assert "alone" not in two.stderr


def test_a_lambda_goes_to_the_workers_and_what_cannot_stays_here():
    done = script("""
        import noisy
        run = {"games": 20, "families": "bargaining"}
        parent = os.getpid()
        policy = lambda game: {"alice_gain": 50, "decision": "accept"} if os.getpid() != parent else None
        assert evaluate(policy, jobs=2, **run)["policies"][0]["faults"] == []
        assert evaluate(noisy.Agent(), jobs=2, **run) == evaluate(noisy.Agent(), **run)
    """)
    assert done.stderr.count("Playing in this process alone: Agent cannot be sent") == 1


def test_a_job_that_dies_ends_the_run_with_one_error():
    script("""
        import pytest
        from glee_mcp.errors import GleeError

        with pytest.raises(GleeError, match="A job's process died"):
            evaluate(lambda game: os._exit(9), jobs=2)
    """)


def test_a_file_that_crashes_or_raises_in_a_job_is_treated_as_without_jobs():
    write("fatal.py", "import os\ndef strategy(game):\n    os._exit(9) if game['phase'] == 'offer' else 1 / 0")
    arguments = "fatal.py", "--games", "2", "--family", "bargaining", "--json"
    one, two = command(*arguments), command(*arguments, "--jobs", "2")
    assert (two.returncode, two.stdout) == (0, one.stdout) and "exited with status 9" in two.stdout
    assert two.stderr.count("Traceback") == 1


def test_the_manuals_example_plays_on_a_dask_cluster():
    write("my_agent.py", example("agent.md"))
    code = example("compare.md", "dask").replace('"tcp://scheduler:8786"', "cluster").replace("100_000", "10")
    done = script(f"""
        from dask.distributed import LocalCluster

        with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
            exec({code!r})
        assert result["policies"][0]["games"] == 30
    """)
    assert "alone" not in done.stderr


def test_a_dask_cluster_gives_the_same_numbers_through_joblibs_own_setting():
    done = script("""
        import glob, joblib
        from dask.distributed import Client, LocalCluster

        cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
            spread = evaluate("noisy.py:Agent()", "random", games=30)
            workers = {f"{pid}.pid" for pid in client.run(os.getpid).values()}
        assert set(glob.glob("*.pid")) and set(glob.glob("*.pid")) <= workers
        assert spread == evaluate("noisy.py:Agent()", "random", games=30)
    """)
    assert "alone" not in done.stderr


def test_a_dask_worker_with_another_version_or_no_glee_mcp_is_named():
    write("mine.py", HALVES.format(share=0.5))
    write("stale/mine.py", HALVES.format(share=0.9))
    script("""
        import sys, joblib, pytest, mine
        from dask.distributed import Client, LocalCluster
        from glee_mcp.errors import GleeError

        def be_stale():
            sys.path.insert(0, os.path.abspath("stale"))
            sys.modules.pop("mine", None)
            os.chdir("stale")
            os.chdir = lambda folder: None  # as on another machine

        cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
        with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
            client.run(be_stale)
            for policy in ("mine.py", lambda game: mine.strategy(game)):
                with pytest.raises(GleeError, match="worker tcp://127.0.0.1:.* another version of .*mine"):
                    evaluate(policy, games=30)
            client.run(lambda: sys.modules.update({"graph_agent.evaluation.jobs": None}))
            with pytest.raises(GleeError, match="worker tcp://127.0.0.1:.* Install this glee-mcp"):
                evaluate("random", games=30)
    """)
