"""A long run over a bad network: nothing may be lost, and time and memory must not grow with the games.

The agent plays through a real stdio server on a served arena over loopback, with every interval shortened by a
shorter turn clock. From the checkout, on Linux: python -m benchmarks.soak [--games 2000] [--faults 0.1]
"""

import argparse
import logging
import os
import resource
import tempfile
import time
from pathlib import Path

from glee_mcp.settings import Settings
from graph_agent.context import Context
from graph_agent.plumbing.progress import Progress
from graph_agent.policies.loading import load_policy
from graph_agent.runtime.playing import play_blocking
from graph_agent.runtime.session import Session
from tests.agent.strategies import plain
from tests.arena.serving import served_arena
from tests.player.faults import Network, assert_journal_matches_arena, assert_results_match_arena, left_open


class Tally(list):
    """The network's log, without the memory that a log takes."""

    requests = invalid = 0

    def append(self, request):
        self.requests += 1
        self.invalid += not request.valid or (request.kind == "move" and request.status == 400)


class Milestones(Progress):
    def __init__(self, marks):
        super().__init__()
        self.marks, self.games, self.began = marks, 0, time.monotonic()

    def say(self, news, **how):
        pass

    def advance(self, steps=1):
        self.games += 1
        if self.games in self.marks:
            children = (path.read_text(encoding="utf-8") for path in Path("/proc/self/task").glob("*/children"))
            processes = [os.getpid(), *" ".join(children).split()]
            stats = [Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").split() for pid in processes]
            cpu = sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")
            memory = " + ".join(f"{int(stat[23]) * resource.getpagesize() / 1e6:.0f}" for stat in stats)
            wall = time.monotonic() - self.began
            print(
                f"{self.games} games: {wall / self.games * 1000:.0f} ms a game ({cpu / self.games * 1000:.0f} ms of "
                f"CPU), {memory} MB (agent and arena + server)",
                flush=True,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--faults", type=float, default=0.1)
    parser.add_argument("--long-faults", type=float, default=0.01, help="their share of the faults")
    parser.add_argument("--turn-seconds", type=float, default=10)
    parser.add_argument("--family", action="append")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    logging.getLogger("uvicorn.error").disabled = True  # it reports each dropped connection
    network = Network(delay=options.turn_seconds / 40).at_random(options.faults, options.seed, options.long_faults)
    network.log = Tally()

    async def strategy(game):
        return plain(game)

    with tempfile.TemporaryDirectory() as folder:
        home, arena_home = Path(folder, "home"), Path(folder, "arena")
        with served_arena(arena_home, turn_seconds=options.turn_seconds, seed=options.seed, wrap=network) as arena:
            settings = Settings(home, arena.add_agent("soaked"), arena.url)
            plan = Context(families=options.family or [], games=options.games, concurrency=16)
            milestones = Milestones({500, 1000, 1500, 2000, options.games})
            session = Session(plan, settings, load_policy(strategy), progress=milestones)
            summary = play_blocking(session)
        games = assert_journal_matches_arena(home, arena_home)
        assert_results_match_arena(summary["results"], arena_home)
        print(f"Faults: {', '.join(f'{count} {fault}' for fault, count in network.met.most_common())}")
        print(
            f"{len(summary['results'])} results of {games} games, none forfeited, each move in the journal once; "
            f"{network.log.requests} requests, {network.log.invalid} invalid or repeated moves, "
            f"{summary['fallbacks']} fallbacks; queued and running at the end: {left_open(arena_home)}; "
            f"journal {(home / 'journal.db').stat().st_size / games / 1000:.1f} KB a game"
        )


if __name__ == "__main__":
    main()
