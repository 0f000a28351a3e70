"""The time and memory of `import` and `report`, on games of our own in the layout of the GLEE paper's dataset.

The games are the house's, a third of each family, with messages as long as a model's and not all ASCII. As in the
dataset, some negotiations are off our grid and half the persuasions are myopic. It needs 2 GB of disk. POSIX only.

    python -m benchmarks.import_speed [GAMES]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from glee_mcp.arena.house import FIELDS
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES
from tests.evaluation.paper_games import config_file, paper_args, paper_moves, write_game

DISTINCT_GAMES = 3000
MODELS = [f"model-{number}" for number in range(13)]
PADDING = " I think that this is fair to us both \N{EM DASH} don't you?" * 5


def played(family, rng):
    """A game's `game_args` and its `game.csv`."""
    while True:
        config = FAMILIES[family].draw(rng)
        if family == "negotiation":
            config["complete_information"] = rng.random() < 0.5
        match = FIELDS["house"].self_play(family, config, rng.getrandbits(48))
        if family != "bargaining" or match.state["result"]["outcome"] != "walked_away":  # the paper has no such move
            myopic = {"is_myopic": rng.random() < 0.5} if family == "persuasion" else {}
            return family, paper_args(family, config) | myopic, paper_moves(match, PADDING)


def measure(*arguments):
    started = time.monotonic()
    with subprocess.Popen([sys.executable, "-m", "graph_agent", *arguments], stdout=subprocess.PIPE, text=True) as run:
        said = run.stdout.read()
        _, status, usage = os.wait4(run.pid, 0)
    assert status == 0, said
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    print(f"{arguments[0]}: {cpu:.0f} CPU seconds, {wall:.0f} s by the clock, {peak:.0f} MB", flush=True)
    return said


def main(games):
    rng = random.Random(0)
    distinct = [played(PLATFORM_FAMILIES[number % 3], rng) for number in range(DISTINCT_GAMES)]
    with tempfile.TemporaryDirectory() as folder:
        for number in range(games):
            family, args, moves = distinct[number % DISTINCT_GAMES]
            config = config_file(family, args, rng.choices(MODELS, k=2))
            write_game(Path(folder, "Data"), f"{rng.getrandbits(64):016X}", config, moves)
        print(measure("import", folder, "--out", f"{folder}/run"), end="")
        print(f"The run folder has {sum(file.stat().st_size for file in Path(folder, 'run').iterdir()) / 1e6:.0f} MB.")
        measure("report", f"{folder}/run", "--by", "role")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 80_000)
