"""This version's wall time against another installed version's, from one interleaved run.

    python -m benchmarks.against_release FOLDER [CASE ...] [--runs 5]

FOLDER holds the other installation's commands, such as venv/bin. Every run is a new process with a new GLEE_HOME. The
two versions take turns, after one run each that fills the caches. The ratio is the median of the pairs' ratios, so
below 1 this version is faster.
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

from benchmarks.eval_speed import trivial
from benchmarks.server_startup import first_list

AGENT = ["-P", "-m", "graph_agent"]
FROM_PYTHON = "import one, other; from graph_agent import evaluate; evaluate({}, seed=1, progress=False)"
CASES = {
    "play-advisor": [*AGENT, "play", "--games", "30", "--seed", "1"],
    "play-file": [*AGENT, "play", "--games", "30", "--seed", "1", "--policy", "one.py:trivial"],
    "startup": ["-P", "-m", "glee_mcp", "serve"],
    "eval-advisor": [*AGENT, "eval", "advisor", "--games", "200"],
    "eval-file": [*AGENT, "eval", "one.py:trivial"],
    "eval-function": ["-c", FROM_PYTHON.format("one.trivial")],
    "round-robin-files": [*AGENT, "eval", "one.py:trivial", "other.py:trivial", "--round-robin"],
    "round-robin-built-in": [*AGENT, "eval", "advisor", "random", "--round-robin", "--games", "200"],
    "round-robin-functions": ["-c", FROM_PYTHON.format("one.trivial, other.trivial, round_robin=True")],
}


def wall_seconds(case: str, python: str, import_path: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("one.py", "other.py"):
            Path(folder, name).write_text(inspect.getsource(trivial), encoding="utf-8")
        env = {name: value for name, value in os.environ.items() if not name.startswith(("GLEE_", "PYTHON"))}
        env |= {"GLEE_HOME": str(Path(folder, "home")), "PYTHONPATH": import_path}
        command = [python, *CASES[case]]
        if case == "startup":
            return first_list(command, env)[0]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{case} failed with {python}:\n{done.stderr}")
        return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description="Time this version against another installed one.")
    parser.add_argument("folder", type=Path, help="the folder of the other installation's commands")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of: {', '.join(CASES)}. Default: all")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_intermixed_args()
    other = shutil.which("python", path=options.folder.absolute())
    if other is None:
        parser.error(f"{options.folder} has no python. Give the bin folder of a virtual environment.")
    if unknown := [case for case in options.cases if case not in CASES]:
        parser.error(f"There is no case '{unknown[0]}'. Choose from: {', '.join(CASES)}.")
    if options.runs < 1:
        parser.error("--runs must be at least 1.")
    theirs, ours = (other, ""), (sys.executable, str(Path(__file__).resolve().parents[1]))
    print("| Case | Other version, s | This version, s | Ratio | Range of the pairs |\n|---|---|---|---|---|")
    for case in options.cases or CASES:
        pairs = []
        for run in range(options.runs + 1):
            times = {each: wall_seconds(case, *each) for each in ((theirs, ours) if run % 2 else (ours, theirs))}
            pairs.append((times[theirs], times[ours]))
        before, after = zip(*pairs[1:], strict=True)
        ratios = sorted(new / old for old, new in pairs[1:])
        cells = f"{median(before):.2f} | {median(after):.2f} | {median(ratios):.2f}"
        print(f"| {case} | {cells} | {ratios[0]:.2f} to {ratios[-1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
