"""This version's time over a release's, for start-up, `play` and `eval`, from one interleaved run.

    python -m benchmarks.against_release VENV [CASE ...] [--runs 5]

VENV is a virtual environment with the release installed. Every run is a new process with a new GLEE_HOME. The two
versions take turns, after one run each that fills the caches. A ratio is the median of the pairs' ratios, so below 1
this version is faster. CPU time, which other load disturbs less, is shown beside wall time (not on Windows).
"""

import argparse
import inspect
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.server_startup import first_list

AGENT = ["-P", "-m", "graph_agent"]
FROM_PYTHON = "import one, other; from graph_agent import evaluate; evaluate({}, seed=1, progress=False)"
CASES = {
    "startup": ["-P", "-m", "glee_mcp", "serve"],
    "play-advisor": [*AGENT, "play", "--games", "30", "--seed", "1"],
    "play-file": [*AGENT, "play", "--games", "30", "--seed", "1", "--policy", "one.py:trivial"],
    "eval-advisor": [*AGENT, "eval", "advisor", "--games", "200"],
    "eval-file": [*AGENT, "eval", "one.py:trivial"],
    "eval-file-advisor": [*AGENT, "eval", "one.py:trivial", "advisor"],
    "eval-out": [*AGENT, "eval", "one.py:trivial", "--out", "run"],
    "eval-function": ["-c", FROM_PYTHON.format("one.trivial")],
    "round-robin-files": [*AGENT, "eval", "one.py:trivial", "other.py:trivial", "--round-robin", "--games", "200"],
    "round-robin-functions": ["-c", FROM_PYTHON.format("one.trivial, other.trivial, round_robin=True")],
}


def trivial(game):
    """Offer half or a small margin, take any offer that is no loss, and always say yes."""
    state, me = game["game_state"], game["your_player"]
    if game["game_family"] == "persuasion":
        return {"decision": "yes", "message": "I recommend it."}
    if game["game_family"] == "bargaining":
        half = state["money_to_divide"] / 2
        return {"alice_gain": half, "bob_gain": half} if state["phase"] == "offer" else {"decision": "accept"}
    value, side = state[f"{me}_value"], 1 if me == "player_1" else -1
    if state["phase"] == "offer":
        return {"product_price": value * 1.1}
    return {"decision": "AcceptOffer" if side * (state["last_offer"]["price"] - value) >= 0 else "WalkAway"}


def cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def seconds(case: str, python: str, import_path: str) -> tuple[float, float]:
    """The wall and the CPU time of one run."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("one.py", "other.py"):
            Path(folder, name).write_text(inspect.getsource(trivial), encoding="utf-8")
        env = {name: value for name, value in os.environ.items() if not name.startswith(("GLEE_", "PYTHON"))}
        env |= {"GLEE_HOME": str(Path(folder, "home")), "PYTHONPATH": import_path}
        command = [python, *CASES[case]]
        if case == "startup":
            return first_list(command, env)
        started, cpu_before = time.perf_counter(), cpu_of_children()
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{case} failed with {python}:\n{done.stderr}")
        return time.perf_counter() - started, cpu_of_children() - cpu_before


def ratio(pairs: list[tuple[float, float]]) -> str:
    """Of the second time to the first: the median, and the range."""
    ratios = sorted(ours / theirs for theirs, ours in pairs if theirs)
    return f"{median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})" if ratios else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time this version against another installed one.")
    parser.add_argument("venv", type=Path, help="the release's virtual environment")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of: {', '.join(CASES)}. Default: all")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_intermixed_args()
    commands = options.venv.absolute() / ("Scripts" if sys.platform == "win32" else "bin")
    other = shutil.which("python", path=commands)
    if other is None:
        parser.error(f"{commands} has no python. Give the folder of a virtual environment.")
    if unknown := [case for case in options.cases if case not in CASES]:
        parser.error(f"There is no case '{unknown[0]}'. Choose from: {', '.join(CASES)}.")
    if options.runs < 1:
        parser.error("--runs must be at least 1.")
    theirs, ours = (other, ""), (sys.executable, str(Path(__file__).resolve().parents[1]))
    print("| Case | The release, s | This version, s | Wall ratio | CPU ratio |\n|---|---|---|---|---|")
    for case in options.cases or CASES:
        wall, cpu = [], []
        for run in range(options.runs + 1):
            times = {each: seconds(case, *each) for each in ((theirs, ours) if run % 2 else (ours, theirs))}
            if run:
                wall.append((times[theirs][0], times[ours][0]))
                cpu.append((times[theirs][1], times[ours][1]))
        before, after = map(median, zip(*wall, strict=True))
        print(f"| {case} | {before:.2f} | {after:.2f} | {ratio(wall)} | {ratio(cpu)} |", flush=True)


if __name__ == "__main__":
    main()
