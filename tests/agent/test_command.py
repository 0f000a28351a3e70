"""`glee-agent play` and `run` as users start them: real processes, a real stdio server, real HTTP."""

import asyncio
import json
import operator
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import pytest

import graph_agent
from glee_mcp.arena.store import ArenaStore
from glee_mcp.errors import UsageError
from graph_agent.policies.loading import load_policy
from tests.agent import strategies
from tests.arena.serving import served_arena
from tests.player.faults import Network, assert_journal_matches_arena, journal_rows, left_open

slow = pytest.mark.slow
posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
PLAY = [sys.executable, "-m", "graph_agent", "play"]


def play(*arguments):
    return subprocess.run([*PLAY, *arguments], capture_output=True, text=True, errors="replace")


def policy_file(body):
    source = Path(strategies.__file__).read_text(encoding="utf-8")
    Path("mine.py").write_text(f"import os, time\n{source}\n{body}\n", encoding="utf-8")
    return "mine.py:strategy"


def until(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


@contextmanager
def platform(home, monkeypatch, **terms):
    network = Network()
    with served_arena(home.parent / "arena", wrap=network, **terms) as arena:
        arena.key, arena.network = arena.add_agent("ours"), network
        for name, value in {"API_KEY": arena.key, "API_URL": arena.url, "RATE_LIMIT": "off"}.items():
            monkeypatch.setenv(f"GLEE_{name}", value)
        yield arena


@contextmanager
def held_in_mid_run(*arguments):
    """An agent with open games, whose policy waits for the file `go`."""
    policy = policy_file(
        "def strategy(game):\n"
        "    open(game['game_id'] + '.turn', 'w').close()\n"
        "    while not os.path.exists('go'):\n"
        "        time.sleep(0.02)\n"
        "    return plain(game)"
    )
    command = [*PLAY, "--policy", policy, "--json", "--concurrency", "3", *arguments]
    with (
        Path("log").open("w", encoding="utf-8") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, start_new_session=True) as agent,
    ):
        try:
            until(lambda: len(list(Path().glob("*.turn"))) == 3)
            yield agent
        finally:
            agent.kill()


def log():
    return Path("log").read_text(encoding="utf-8")


def server_pid(home):
    holder = next((home / "locks").glob("*.txt")).read_text(encoding="utf-8")
    return int(holder.split("process ")[1].split(",")[0])


@pytest.mark.slow
def test_with_no_settings_30_games_are_played_and_nothing_is_left(home, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = play("--json")
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    assert (len(summary["results"]), summary["fallbacks"]) == (30, 0)
    assert set(summary["results"][0]) == {"game_id", "game_family", "your_player", "outcome", "payoff", "percentile"}
    assert [score["games_played"] for score in summary["scores"].values()] == [10, 10, 10]
    assert (assert_journal_matches_arena(home, home), left_open(home)) == (30, (0, 0))
    assert "House rating: " in done.stderr and "* Provisional" in done.stderr
    with closing(ArenaStore(home)) as store:
        spans = store.db.execute("SELECT started_at, finished_at FROM finished").fetchall()
    assert max(sum(begin <= at < end for begin, end in spans) for at, _ in spans) <= 4


async def test_run_works_inside_a_running_loop_and_a_blocking_function_stalls_no_other_game(home):
    first, others_done = [], threading.Event()

    def strategy(game):
        first[:] = first or [game["game_id"]]
        while game["game_id"] in first and not others_done.wait(0.05):
            if journal_rows(home, "SELECT count(*) FROM games WHERE outcome NOT NULL") == [(3,)]:
                others_done.set()
        return strategies.plain(game) | {"thought": object()}

    summary = graph_agent.run(strategy, ["bargaining"], max_games=4, concurrency=2)
    assert (summary["results"][-1]["game_id"], summary["fallbacks"]) == (first[0], 0)


@slow
def test_a_strategy_that_is_a_graph_keeps_its_own_checkpoints():
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, StateGraph

    builder = StateGraph(Annotated[int, operator.add]).add_node("count", lambda turns: 1).add_edge(START, "count")
    counter = builder.compile(checkpointer=InMemorySaver())

    def strategy(game):
        assert counter.invoke(0, {"configurable": {"thread_id": game["game_id"]}}) == game["game_state"]["round"]
        return strategies.plain(game)

    assert graph_agent.run(strategy, ["persuasion"], max_games=1)["fallbacks"] == 0


@slow
async def test_cancelling_arun_finishes_the_open_games_first(home):
    asked = asyncio.Event()

    async def strategy(game):
        asked.set()
        return strategies.plain(game)

    running = asyncio.create_task(graph_agent.arun(strategy, concurrency=3))
    await asked.wait()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert assert_journal_matches_arena(home, home)
    assert left_open(home) == (0, 0)


@slow
def test_a_seed_repeats_a_run_and_a_policys_prints_stay_off_stdout():
    policy = policy_file("def strategy(game):\n    print('hm')\n    os.system('echo hm')\n    return plain(game)")
    runs = [json.loads(play("--policy", policy, "--games", "3", "--seed", "5", "--json").stdout) for _ in range(2)]
    first, second = (sorted((game["game_family"], game["payoff"]) for game in run["results"]) for run in runs)
    assert first == second


@slow
def test_an_async_function_that_blocks_for_ever_does_not_hang_the_run(monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "0.1")
    done = play(
        "--policy",
        policy_file("async def strategy(game):\n    time.sleep(1e6)"),
        "--games",
        "2",
        "--family",
        "ultimatum",
    )
    assert done.returncode == 0
    assert "did not answer in time (a turn has " in done.stderr


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=slow)])
def test_a_signal_in_mid_run_abandons_nothing(home, monkeypatch, number):
    with platform(home, monkeypatch) as arena, held_in_mid_run() as agent:
        os.killpg(agent.pid, number)
        until(lambda: "Finishing 3 open games" in log())
        Path("go").touch()
        summary = json.loads(agent.communicate()[0])
    assert (agent.returncode, len(summary["results"])) == (0, 3)
    assert (assert_journal_matches_arena(home, arena.home), left_open(arena.home)) == (3, (0, 0))
    assert arena.key not in log()
    assert not [path for path in home.rglob("*.*") if arena.key.encode() in path.read_bytes()]


@slow
@posix
def test_a_second_ctrl_c_lists_the_unfinished_games_and_exits(home, monkeypatch):
    with platform(home, monkeypatch) as arena, held_in_mid_run() as agent:
        agent.send_signal(signal.SIGINT)
        until(lambda: "Finishing" in log())
        agent.send_signal(signal.SIGINT)
        assert agent.wait() == 130
    assert all(turn.stem in log() for turn in Path().glob("*.turn"))
    assert left_open(arena.home) == (0, 3)


@slow
@posix
def test_if_the_server_dies_the_agent_starts_another_and_goes_on(home, monkeypatch):
    with platform(home, monkeypatch) as arena, held_in_mid_run("--games", "6") as agent:
        os.kill(server_pid(home), signal.SIGKILL)
        Path("go").touch()
        summary = json.loads(agent.communicate()[0])
    assert (agent.returncode, len(summary["results"]), summary["fallbacks"]) == (0, 6, 0)
    assert (assert_journal_matches_arena(home, arena.home), left_open(arena.home)) == (6, (0, 0))
    assert "Starting another" in log()


@slow
@posix
def test_after_kill_9_the_next_run_finishes_the_games_and_completes_the_journal(home, monkeypatch):
    with platform(home, monkeypatch, house_thinks=(0.05, 0.1)) as arena:
        with held_in_mid_run("--games", "3") as agent:
            second = play("--games", "1")
            Path("go").touch()
            until(lambda: arena.network.count("move") >= 3)
            os.kill(server_pid(home), signal.SIGKILL)
            agent.kill()
        done = play("--games", "1", "--json")
    assert second.returncode == 1
    assert "Another process is playing this key (glee-agent" in second.stderr
    assert done.returncode == 0, done.stderr
    assert (assert_journal_matches_arena(home, arena.home), left_open(arena.home)) == (4, (0, 0))


@slow
@posix
def test_the_games_go_on_when_nobody_reads_the_output_any_more(home):
    policy = policy_file("def strategy(game):\n    print('hm')\n    return plain(game)")
    with subprocess.Popen([*PLAY, "--policy", policy, "--games", "8"], stderr=subprocess.PIPE) as agent:
        agent.stderr.readline()
        agent.stderr.close()
        assert agent.wait() == 0
    assert (assert_journal_matches_arena(home, home), left_open(home)) == (8, (0, 0))


@slow
@posix
def test_a_run_that_is_stopped_for_long_during_its_last_games_goes_on(home, monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "3")
    with held_in_mid_run("--games", "3") as agent:
        until(lambda: "Finishing" in log())
        os.kill(agent.pid, signal.SIGSTOP)
        Path("go").touch()
        time.sleep(11)  # longer than a drain waits for nothing to happen
        os.kill(agent.pid, signal.SIGCONT)
        summary = json.loads(agent.communicate()[0])
    assert (agent.returncode, len(summary["results"]), left_open(home)) == (0, 3, (0, 0))


@slow
@posix
def test_a_timeout_of_our_own_ends_in_status_1(home, monkeypatch):
    monkeypatch.setenv("GLEE_GUARD", "off")
    arguments = "--games", "1", "--family", "persuasion", "--json"
    freezes_the_agent = policy_file(
        "import signal\n"
        "def strategy(game):\n"
        "    os.kill(os.getppid(), signal.SIGSTOP)\n"
        "    time.sleep(5)\n"
        "    os.kill(os.getppid(), signal.SIGCONT)"
    )
    with platform(home, monkeypatch, turn_seconds=3):
        ours = play(*arguments, "--policy", freezes_the_agent)
    assert (ours.returncode, len(json.loads(ours.stdout)["lost"])) == (1, 1), ours.stderr
    assert "Lost 1 game to a timeout" in ours.stderr


def assert_one_line(done, status, *words):
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (status, "", 1), done.stderr
    assert all(word in done.stderr for word in words), done.stderr


@slow
def test_a_platform_that_refuses_gets_one_line_with_the_cause_and_the_fix(home, monkeypatch):
    with platform(home, monkeypatch, closes_at=1788091199):
        assert_one_line(play(), 1, "closed at 2026-08-30T11:59:59", "--local")
        monkeypatch.setenv("GLEE_API_KEY", "glee_wrong_key")
        wrong = play()
        assert_one_line(wrong, 1, "GLEE_API_KEY")
        assert "glee_wrong_key" not in wrong.stderr
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("GLEE_API_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert_one_line(play(), 1, "Cannot reach", "GLEE_API_URL")


@slow
def test_an_unwritable_home_gets_one_line(home):
    home.write_text("a file", encoding="utf-8")
    assert_one_line(play(), 2, "Cannot write", "GLEE_HOME")


def test_an_unknown_family_gets_one_line():
    assert_one_line(play("--family", "poker"), 2, "poker", "bargaining")


@pytest.mark.parametrize(
    ("spec", "source", "words"),
    [
        ("advisr", "", "is no policy"),
        ("a.py", "def f(game): ...", "no 'strategy'. It defines: f. Name one, as in a.py:f"),
        ("a.py:f(floor=low)", "", "must be literals"),
        ("a.py:f(1)(2)", "", "must be literals"),
        ("a.py:f(flor=1)", "def f(floor): ...", "unexpected keyword argument 'flor'"),
        ("a.py", "import os; os._exit(7)", "failed to load: its process exited with status 7"),
        ("nowhere.py:f", "", "no file"),
        ("nowhere:f", "", "no module 'nowhere'"),
        ("a.py:g", "def f(game): ...", "defines: f"),
        ("a.py:f", "import not_installed", "not_installed.*a.py, line 1"),
        ("a.py:f", "def f(", "SyntaxError"),
        ("a.py:f", "def f(game, more): ...", "must take one argument"),
        ("a.py:F", "class F: ...", "is a class"),
        ("a.py:f", "f = 3", "Give a function"),
    ],
)
def test_a_policy_that_does_not_load_names_the_cause(spec, source, words, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("a.py").write_text(source, encoding="utf-8")
    with pytest.raises(UsageError, match=words):
        load_policy(spec)


def test_a_file_that_starts_the_sdks_loop_is_stopped_before_it_sends(home, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with platform(home, monkeypatch) as arena:
        policy = policy_file(
            f"from glee_sdk import GleeClient\nGleeClient('{arena.key}', base_url='{arena.url}').run(plain)"
        )
        with pytest.raises(UsageError, match="__main__"):
            load_policy(policy)
    assert arena.network.count() == 0


@slow
def test_the_official_sdk_plays_all_three_families_against_our_agent(home, monkeypatch):
    from glee_sdk import GleeClient

    with platform(home, monkeypatch, house_after=None) as arena:
        sdk = GleeClient(arena.add_agent("theirs"), base_url=arena.url)
        for family in ("bargaining", "negotiation", "persuasion"):
            sdk.queue(family)
        with subprocess.Popen([*PLAY, "--games", "3", "--json"], stdout=subprocess.PIPE) as agent:
            while agent.poll() is None:
                for game in sdk.pending_games():
                    assert sdk.move(game["game_id"], strategies.plain(game))["valid"]
                time.sleep(0.02)
            assert len(json.load(agent.stdout)["results"]) == 3
        assert [score["games_played"] for score in sdk.stats()["scores"].values()] == [1, 1, 1]
        sdk.session.close()


@pytest.mark.slow
def test_doctor_names_each_source_and_checks_the_key_the_season_and_the_stores(home, monkeypatch):
    Path(".env").write_text("GLEE_SEED=7", encoding="utf-8")
    with platform(home, monkeypatch, closes_at=1788091199) as arena:
        (home / "locks").mkdir(parents=True)
        (home / "journal.db").write_text("not a database" * 20, encoding="utf-8")
        done = subprocess.run([sys.executable, "-m", "glee_mcp", "doctor"], capture_output=True, text=True)
    assert done.returncode == 2
    for words in (".env)", "set  (the environment)", "agent 'ours'", "closed at 2026-08-30", "is damaged"):
        assert words in done.stdout
    assert arena.key not in done.stdout + done.stderr
    assert left_open(arena.home) == (0, 0)
