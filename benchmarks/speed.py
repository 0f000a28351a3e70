"""Time and memory of every feature through each interface, at a usual size and at ten times that. POSIX only.

    python -m benchmarks.speed [CASE ...] [--seed N]

Each figure is one run of a new process, with its start. The seed is new unless it is given, and the opponents are the
holdout field wherever it can be chosen. Wall time needs an idle machine. Memory is the peak of the
largest process. Over HTTP and the tools, client and server share one process, but for `duel`.
A model is a script on loopback.
"""

import argparse
import csv
import inspect
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed_cases import GRAPH
from tests.agent.strategies import plain

AGENT, SERVER, FUNCTION = "graph_agent", "glee_mcp", "benchmarks.speed_cases"
EVAL = f"{AGENT} eval --field holdout --games {{size}}"


class Case(NamedTuple):
    interface: str
    size: int
    """Games; in `eval` and its run folder, for each family."""
    command: str
    """What follows `python -m`."""
    needs: str | None = None
    """The case, or else the command, that makes its input."""


CASES = {
    "eval": Case("command", 500, f"{EVAL} mine.py"),
    "eval-advisor": Case("command", 100, f"{EVAL} mine.py advisor"),
    "eval-out": Case("command", 200, f"{EVAL} mine.py random --by role --out run"),
    "eval-baseline": Case("command", 200, f"{AGENT} eval other.py run", "eval-out"),
    "eval-adjust": Case("command", 50, f"{EVAL} mine.py --adjust --family bargaining"),
    "eval-graph": Case("command", 10, f"{EVAL} my_graph.py:graph"),
    "eval-round-robin": Case("command", 100, f"{EVAL} mine.py other.py --round-robin"),
    "eval-until-clear": Case("command", 50, f"{EVAL} mine.py other.py --until-clear"),
    "report": Case("command", 200, f"{AGENT} report run --by opponent", "eval-out"),
    "replay": Case("command", 200, f"{AGENT} replay run {{last_match}} --policy other.py", "eval-out"),
    "import": Case("command", 500, f"{AGENT} import Data --out paper", f"{FUNCTION} write_dataset {{size}}"),
    "play": Case("command", 20, f"{AGENT} play --local --policy mine.py --games {{size}}"),
    "export": Case("command", 20, f"{SERVER} export --format csv --moves", "play"),
    "dashboard": Case("HTTP", 20, f"{FUNCTION} dashboard {{size}}", "play"),
    "arena": Case("HTTP", 20, f"{FUNCTION} arena {{size}}"),
    "standings": Case("command", 20, f"{SERVER} arena standings", "arena"),
    "seats": Case("HTTP", 30, f"{FUNCTION} seats {{size}}"),
    "teacher": Case("HTTP", 30, f"{FUNCTION} teacher {{size}}"),
    "duel": Case("HTTP", 5, f"{FUNCTION} duel {{size}}"),
    "chat": Case("tools", 10, f"{FUNCTION} chat {{size}}"),
    "evaluate": Case("Python", 300, f"{FUNCTION} evaluate {{size}}"),
    "round-robin": Case("Python", 100, f"{FUNCTION} round_robin {{size}}"),
    "model": Case("Python", 30, f"{FUNCTION} model {{size}}"),
    "load-run": Case("Python", 200, f"{FUNCTION} load_run {{size}}", "eval-out"),
    "run": Case("Python", 10, f"{FUNCTION} run {{size}}"),
    "pettingzoo": Case("Python", 300, f"{FUNCTION} pettingzoo {{size}}"),
    "train": Case("Python", 10, f"{FUNCTION} train {{size}}"),
}


def measured(command, size, folder, seed):
    """The wall seconds, the CPU seconds and the megabytes of one run."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("GLEE_", "PYTHON"))}
    env |= {"GLEE_HOME": str(folder / "home"), "GLEE_SEED": str(seed), "PYTHONPATH": str(Path(__file__).parents[1])}
    words = command.format(size=size, last_match=last_match(folder) if "last_match" in command else "").split()
    with tempfile.TemporaryFile("w+", encoding="utf-8") as errors:
        started = time.perf_counter()
        streams = {"stdout": subprocess.DEVNULL, "stderr": errors}
        process = subprocess.Popen([sys.executable, "-m", *words], cwd=folder, env=env, **streams)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"`{' '.join(words)}` failed:\n{errors.read()}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def last_match(folder):
    with (folder / "run/games.csv").open(encoding="utf-8", newline="") as file:
        return max(row["match_id"] for row in csv.DictReader(file))


def run_case(name, size, root, seed):
    """In a new folder, or in that of the case that it needs."""
    case = CASES[name]
    folder = root / f"{case.needs if case.needs in CASES else name}-{size}"
    if not folder.exists():
        folder.mkdir()
        source = f"{inspect.getsource(plain)}\nstrategy = plain\n"
        for file, text in {"mine.py": source, "other.py": source, "my_graph.py": GRAPH}.items():
            (folder / file).write_text(text, encoding="utf-8")
        if case.needs:
            measured(CASES[case.needs].command if case.needs in CASES else case.needs, size, folder, seed)
    return measured(case.command, size, folder, seed)


def main():
    parser = argparse.ArgumentParser(description="Time every feature at a usual size, and at ten times that.")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of: {', '.join(CASES)}. Default: all")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6, 10**7))
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.cases if name not in CASES]:
        parser.error(f"There is no case '{unknown[0]}'. Choose from: {', '.join(CASES)}.")
    print(f"Seed {options.seed}\n")
    print("| Case | Through | Size | Wall time, s | CPU time, s | Memory, MB |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as root:
        for name, case in CASES.items():
            if name in (options.cases or CASES):
                runs = [run_case(name, size, Path(root), options.seed) for size in (case.size, 10 * case.size)]
                cells = [
                    f"{usual:.1f} to {large:.1f} (x{large / usual:.1f})" for usual, large in zip(*runs, strict=True)
                ]
                print(f"| {name} | {case.interface} | {case.size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
