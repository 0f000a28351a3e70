"""What `eval --adjust` gains and costs, and whether its intervals hold: `python -m benchmarks.adjust_gain [SEEDS]`.

The true rating is taken to be the mean of the plain ratings of all the seeds.
"""

import contextlib
import io
import math
import os
import sys
import tempfile
import time
from statistics import fmean, stdev, variance

from benchmarks.adjust_players import flaky, moody, reciprocator
from glee_mcp.games import PLATFORM_FAMILIES
from graph_agent import evaluate

GAMES, FIRST_SEED, PLAIN_SEEDS = 50, 1000, 10


def play(seeds, adjust):
    """The summaries, and the CPU milliseconds for each deal."""
    start = time.process_time()
    with contextlib.redirect_stderr(io.StringIO()):  # every run tells of flaky's forfeits
        runs = [
            evaluate(reciprocator, moody, flaky, games=GAMES, seed=FIRST_SEED + seed, adjust=adjust, progress=False)
            for seed in range(seeds)
        ]
    return runs, (time.process_time() - start) * 1000 / (seeds * GAMES * len(PLATFORM_FAMILIES))


def gain(figures):
    return variance(each["rating"] for each in figures) / variance(each["adjusted"]["rating"] for each in figures)


def holds(figures, truth):
    return figures["interval"][0] <= truth <= figures["interval"][1]


def row(name, figures):
    truth = fmean(each["rating"] for each in figures)
    shifts = [each["adjusted"]["rating"] - each["rating"] for each in figures]
    cells = [
        name,
        f"{truth:.0f}",
        *(f"{gain([each['families'][family] for each in figures]):.1f}" for family in PLATFORM_FAMILIES),
        f"{gain(figures):.2f}",
        f"{fmean(holds(each, truth) for each in figures):.1%}",
        f"{fmean(holds(each['adjusted'], truth) for each in figures):.1%}",
        f"{fmean(shifts):+.0f} +/-{1.96 * stdev(shifts) / math.sqrt(len(shifts)):.0f}",
    ]
    print(f"| {' | '.join(cells)} |")


def main(seeds):
    runs, adjusted_ms = play(seeds, True)
    print("| | True | Bargaining | Negotiation | Persuasion | Overall | Plain holds | Adjusted holds | Shift |")
    for policy in zip(*(run["policies"] for run in runs), strict=True):
        row(policy[0]["name"], policy)
    families = [figures for run in runs for figures in run["policies"][-1]["families"].values()]
    print(f"flaky forfeited {fmean(figures['forfeits'] / figures['games'] for figures in families):.1%} of its games.")
    print(f"CPU for a deal, with its three games: {adjusted_ms:.1f} ms, and {play(PLAIN_SEEDS, False)[1]:.1f} without.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["GLEE_HOME"]:
        main(int(sys.argv[1]) if sys.argv[1:] else 200)
