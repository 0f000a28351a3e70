"""Whether the turns, advice and reviews that a person reads are plain, and agree with their figures.

    python -m benchmarks.coach_wording [--laps 100] [--seed 1] [--show 20]

A lap is a game in each seat of each family, half of them off the grid, played through the tools in the embedded arena.
Each turn asks for advice with a random move to weigh, and plays that move or the advisor's.
"""

import argparse
import asyncio
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

from mcp import Client

from glee_mcp.server.app import GleeServer
from glee_mcp.settings import Settings
from tests.coach.reading import read_games
from tests.player.simulated import Host


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--laps", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", type=int, default=0, help="Print this many texts of each kind, drawn at random.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        async with Client(GleeServer(Settings(Path(home), seed=options.seed))) as client:
            reading = await read_games(Host(client), options.seed, options.laps)
    for kind, count in reading.counts.items():
        texts = [text for each, text in reading.texts if each == kind]
        for text in random.Random(options.seed).sample(texts, min(options.show, count)):
            print(f"  {text}")
        print(f"{kind}: {count} read; {median(map(len, texts)):.0f} characters, {max(map(len, texts))} at most")
    for fault, text in reading.faults[:20]:
        print(f"FAULT: {fault}: {text}")
    print(f"{len(reading.faults)} faults")
    return bool(reading.faults)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
