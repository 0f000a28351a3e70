"""A user's code in a process of its own, through the real commands."""

import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

from graph_agent import evaluate
from tests.agent.test_command import PLAY, play, policy_file, posix, until
from tests.evaluation.players import COMMAND, HALVES, bargaining, command, halves, write
from tests.player.faults import journal_rows, left_open

slow = pytest.mark.slow
FEW = {"games": 6, "families": "bargaining"}

FAULTY = """
import asyncio, ctypes, multiprocessing, re

def pool():
    with multiprocessing.Pool(1) as workers:
        workers.apply_async(time.sleep, [1e6]).get(0.1)

def spin():
    while True:
        pass

def throw(kind):
    raise kind

def first_time():
    try:
        open("once", "x").close()
    except FileExistsError:
        return False
    open(f"{os.getpid()}.pid", "w").close()
    return True

ASYNC def strategy(game):
    if first_time():
        FAULT
    return plain(game)
"""
FAULTS = {
    "exit": ("os._exit(0)", "exited with status 0"),
    "segfault": ("ctypes.string_at(0)", "SIGSEGV" if os.name == "posix" else "access violation"),
    "loop": ("spin()", "did not answer in time"),
    "regex": ("re.match('(a+)+$', 'a' * 99 + 'b')", "did not answer in time"),
    "pool": ("pool()", "raised TimeoutError"),
    "async interrupt": ("throw(KeyboardInterrupt)", "raised KeyboardInterrupt"),
    "async cancel": ("throw(asyncio.CancelledError)", "raised CancelledError"),
    "async executor": ("await asyncio.to_thread(time.sleep, 1e6)", "did not answer in time"),
    "async blocking": ("time.sleep(1e6)", "did not answer in time"),
}


def faults(*quick):
    return pytest.mark.parametrize(
        "fault", [pytest.param(name, marks=() if name in quick else slow) for name in FAULTS]
    )


def faulty_policy(fault, monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "1.5" if "in time" in FAULTS[fault][1] else "60")
    body = FAULTY.replace("ASYNC ", "async " if fault.startswith("async") else "")
    return policy_file(body.replace("FAULT", FAULTS[fault][0]))


def is_running(pid):
    """On Linux and Windows. A zombie has ended, whoever is yet to reap it."""
    if sys.platform == "win32":
        import win32process

        return int(pid) in win32process.EnumProcesses()
    try:
        return Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def assert_ended():
    [mark] = Path().glob("*.pid")
    until(lambda: not is_running(mark.stem))


@faults("exit")
def test_in_play_a_fault_costs_one_move_and_has_its_cause_named(fault, home, monkeypatch):
    done = play("--policy", faulty_policy(fault, monkeypatch), "--games", "2", "--concurrency", "1", "--json")
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    assert (len(summary["results"]), summary["fallbacks"], left_open(home)) == (2, 1, (0, 0))
    assert FAULTS[fault][1] in done.stderr
    assert FAULTS[fault][1] in journal_rows(home, "SELECT reason FROM turns WHERE chosen_by = 'fallback'")[0][0]
    assert_ended()


@faults("exit", "loop")
@pytest.mark.parametrize("rival", [[], pytest.param(["random"], marks=slow)])
def test_in_eval_it_costs_one_attempt_or_if_it_hangs_one_game(fault, rival, monkeypatch):
    summary = evaluate(faulty_policy(fault, monkeypatch), *rival, **FEW, concurrency=1, round_robin=bool(rival))
    hangs = "in time" in FAULTS[fault][1]
    assert [bargaining(summary)[key] for key in ("games", "exceptions", "forfeits")] == [6, not hangs, hangs]
    assert FAULTS[fault][1] in summary["policies"][0]["faults"][0]["example"]
    assert_ended()


def test_a_crash_in_mid_game_keeps_the_moves_so_far_and_changes_no_number():
    body = "def strategy(game):\n    if game['game_state']['round'] == 7 and not os.path.exists('once'):\n"
    policy = policy_file(body + "        open('once', 'w').close()\n        os._exit(1)\n    return plain(game)")
    crashed, clean = (evaluate(policy, games=2, families="persuasion")["policies"][0] for _ in range(2))
    assert crashed["families"]["persuasion"] == clean["families"]["persuasion"] | {"exceptions": 1}
    assert [game["moves"] for game in crashed["worst_games"]] == [game["moves"] for game in clean["worst_games"]]


@slow
@pytest.mark.parametrize("fault", ["os._exit(1)", "re.match('(a+)+$', 'a' * 99 + 'b')"])
def test_of_several_games_at_once_only_the_one_that_takes_the_process_down_is_charged(fault, monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "1.5")
    policy = policy_file(
        "import re\n"
        "def strategy(game):\n"
        "    if not os.path.exists('culprit'):\n"
        "        open('culprit', 'a').write(game['game_id'])\n"
        "    time.sleep(0.1)\n"
        "    if open('culprit').read().startswith(game['game_id']):\n"
        f"        {fault}\n"
        "    return plain(game)"
    )
    figures = bargaining(evaluate(policy, **FEW, concurrency=6))
    assert (figures["forfeits"], figures["exceptions"] + 5 * figures["timeouts"]) == (1, 5)


@slow
def test_other_games_keep_their_memory_when_one_call_hangs(monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "1")
    policy = policy_file(
        "TURNS = {}\n"
        "def strategy(game):\n"
        "    turns = TURNS[game['game_id']] = TURNS.get(game['game_id'], 0) + 1\n"
        "    assert turns == game['game_state']['round']\n"
        "    first = next(iter(TURNS)) == game['game_id'] and not os.path.exists('once')\n"
        "    time.sleep(1e6 if first and open('once', 'w') else 0.1)\n"
        "    return plain(game)"
    )
    figures = evaluate(policy, games=4, families="persuasion", concurrency=3)["policies"][0]["families"]["persuasion"]
    assert (figures["timeouts"], figures["exceptions"]) == (1, 0)


def test_two_agents_with_helpers_of_the_same_name_each_rate_as_alone():
    for folder, share in (("a", 0.4), ("b", 0.7)):
        write(f"{folder}/helpers.py", f"SHARE = {share}")
        write(f"{folder}/agent.py", "import helpers" + HALVES.format(share="helpers.SHARE"))
    both = evaluate("a/agent.py", "b/agent.py", **FEW)
    for place, share in enumerate((0.4, 0.7)):
        alone = evaluate(str(write("alone.py", HALVES.format(share=share))), **FEW)
        assert bargaining(both, place) == bargaining(alone)
    assert bargaining(both, 0) != bargaining(both, 1) and "helpers" not in sys.modules


@pytest.mark.slow
def test_two_agents_in_a_round_robin_draw_from_generators_of_their_own():
    draws = "import random\ndef strategy(game):\n    [random.random() for _ in range({})]\n    return {{{}}}"
    write("erratic.py", draws.format(0, "'alice_gain': random.uniform(0, 100), 'decision': 'reject'"))
    ratings = []
    for wasted in (0, 5):
        write("steady.py", draws.format(wasted, "'alice_gain': 50, 'decision': 'accept'"))
        ratings.append(bargaining(evaluate("erratic.py", "steady.py", **FEW, round_robin=True)))
    assert ratings[0] == ratings[1] and ratings[0]["own_gain"] > 0


@pytest.mark.slow
def test_a_module_gets_a_process_on_the_command_line_and_none_from_python():
    write("where.py", "import os\nopen(f'{os.getpid()}.{os.getppid()}.pid', 'w').close()" + HALVES.format(share=0.5))
    evaluate("where:strategy", **FEW)
    Path(f"{os.getpid()}.{os.getppid()}.pid").unlink()
    with subprocess.Popen([*COMMAND, "where:strategy", "--games", "1", "--json"], stdout=subprocess.DEVNULL) as run:
        assert run.wait() == 0
    assert [mark.name.split(".")[1] for mark in Path().glob("*.pid")] == [str(run.pid)]
    del sys.modules["where"]


def test_a_factory_takes_literal_arguments():
    write(
        "made.py",
        "class Text(str): ...\n"
        "def make(share, *, words):\n"
        "    return lambda game: {'alice_gain': share * game['game_state']['money_to_divide'], 'decision': 'accept',\n"
        "                         'message': Text(words['hello'])}",
    )
    summary = evaluate("made.py:make(0.5, words={'hello': 'a:b.py'})", halves, **FEW)
    assert summary["policies"][0]["name"] == "made:make(0.5, words={'hello': 'a:b.py'})"
    assert bargaining(summary) == bargaining(summary, 1)


@pytest.mark.slow
def test_a_model_player_in_a_file_is_repaired_and_billed():
    write(
        "mine.py",
        "from graph_agent import LangChainNegotiationAgent\n"
        "def model(given):\n"
        "    return {'decision': 'accept', 'alice_gain': 50} if 'was refused' in given['user'] else 'Hmm.'\n"
        "agent = LangChainNegotiationAgent('wordy', runnable=model)",
    )
    [policy] = evaluate("mine.py:agent", **FEW)["policies"]
    illegal = policy["families"]["bargaining"]["illegal_moves"]
    assert (policy["name"], policy["usage"]["calls"]) == ("wordy", 2 * illegal) and illegal >= 6


@pytest.mark.skipif(sys.platform == "darwin", reason="reads /proc")
@pytest.mark.parametrize("start", [pytest.param([*PLAY, "--policy"], marks=slow), COMMAND])
@pytest.mark.parametrize("fault", ["regex", pytest.param("async executor", marks=slow)])
def test_the_process_does_not_outlive_a_parent_that_is_killed(start, fault, monkeypatch):
    policy = faulty_policy(fault, monkeypatch)
    monkeypatch.setenv("GLEE_TURN_SECONDS", "1000")
    with subprocess.Popen([*start, policy]) as run:
        until(lambda: list(Path().glob("*.pid")))
        run.kill()
    assert_ended()


@slow
@posix
def test_a_policy_can_print_and_prompt_on_the_terminal_without_the_bar_over_it():
    import pty

    write("asks.py", "def strategy(game):\n    return {'alice_gain': input('Your offer? '), 'decision': 'accept'}")
    ours, theirs = pty.openpty()
    arguments = [*COMMAND, "asks.py", "--games", "1", "--family", "bargaining"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(arguments, env=os.environ | {"TERM": "xterm"}, **streams) as run:
        shown = b""
        while b"Your offer? " not in shown:
            shown += os.read(ours, 4096)
        redrawn = select.select([ours], [], [], 0.6)[0]
        run.kill()
    os.close(ours)
    os.close(theirs)
    assert shown.endswith(b"Your offer? ") and not redrawn


@slow
def test_a_key_that_a_policy_quotes_is_in_no_output(home, monkeypatch):
    keys = {"OPENAI_API_KEY": "plain-secret-one", "AZURE_OPENAI_KEY": "0123456789abcdef" * 4}
    for name, key in keys.items():
        monkeypatch.setenv(name, key)
    write(".env", "GROQ_API_KEY=only-in-the-file")
    policy = policy_file(
        "WORDS = os.environ['OPENAI_API_KEY'] + ' only-in-the-file ' + os.environ['AZURE_OPENAI_KEY']\n"
        "def strategy(game):\n"
        "    if game['game_family'] == 'bargaining':\n"
        "        raise ValueError('x' * 230 + WORDS)\n"
        "    if game['game_family'] == 'negotiation':\n"
        "        return os.environ['AZURE_OPENAI_KEY']\n"
        "    return plain(game) | {'message': WORDS}"
    )
    runs = [
        play("--policy", policy, "--games", "6", "--seed", "1"),
        command(policy, "--games", "6", "--replays", "--report", "report.html", "--csv", "games.csv"),
        subprocess.run([sys.executable, "-m", "glee_mcp", "export"], capture_output=True, text=True),
    ]
    assert all(done.returncode == 0 and "[key]" in done.stdout + done.stderr for done in runs)
    files = [Path("report.html"), Path("games.csv"), *home.glob("*.db*")]
    outputs = [(done.stdout + done.stderr).encode() for done in runs] + [path.read_bytes() for path in files]
    for secret in (b"plain-secret", b"0123456789abc", b"only-in-the"):
        assert not any(secret in output for output in outputs)


@slow
def test_the_closing_table_names_the_agent_and_says_when_its_record_is_another_files():
    said = []
    for folder in ("v1", "v1", "v2"):
        write(f"{folder}/agent.py", HALVES.format(share=0.5))
        said.append(play("--policy", f"{folder}/agent.py", "--games", "1", "--family", "bargaining").stderr)
    assert all("Agent 'agent:strategy', in the local arena" in each for each in said)
    assert ["continued from" in each for each in said] == [False, False, True]
    assert str(Path("v1/agent.py").resolve()) in said[2] and "GLEE_AGENT_NAME" in said[2]
