"""Moves a minute at the live limits: our agent beside glee-sdk, with the same strategy.

Each contestant has a served arena of its own, whose opponents think 0.5 to 4 s. All run at once, since they
spend their time waiting. From the checkout: python -m benchmarks.throughput [--minutes 15]
"""

import argparse
import io
import logging
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from pathlib import Path

from glee_sdk import GleeClient

from glee_mcp.settings import Settings
from graph_agent.context import Context
from graph_agent.policies.loading import load_policy
from graph_agent.runtime.playing import play_blocking
from graph_agent.runtime.session import Session
from tests.agent.strategies import plain
from tests.arena.serving import served_arena
from tests.player.faults import Network, assert_journal_matches_arena

WARM_UP_MINUTES = 2
SCENES = [("instant", 20), ("instant", 8), ("thinking", 8)]


def thinking(seed):
    rng = random.Random(seed)

    def strategy(game):
        time.sleep(4 * rng.lognormvariate(0, 1))
        return plain(game)

    return strategy


def race(client, kind, concurrency, minutes, seed):
    strategy, seconds = plain if kind == "instant" else thinking(seed), (WARM_UP_MINUTES + minutes) * 60
    network, recorded = Network(), ""
    with tempfile.TemporaryDirectory() as folder:
        home, arena_home = Path(folder, "home"), Path(folder, "arena")
        terms = {"rate_limit": "60/60", "turn_seconds": 120, "house_after": 3, "house_thinks": (0.5, 4)}
        with served_arena(arena_home, seed=seed, wrap=network, **terms) as arena:
            key = arena.add_agent("racer")
            if client == "glee-sdk":
                GleeClient(key, base_url=arena.url).run(strategy, max_time=seconds, concurrency=concurrency)
            else:
                plan = Context(games=None, max_time=seconds, concurrency=concurrency)
                session = Session(plan, Settings(home, key, arena.url), load_policy(strategy))
                results = play_blocking(session)["results"]
                recorded = f"{len(results)} of {assert_journal_matches_arena(home, arena_home)}"
    begin = network.log[0].at + WARM_UP_MINUTES * 60
    timed = [request for request in network.log if begin <= request.at < begin + minutes * 60]
    moves = sum(request.kind == "move" and request.status == 200 and request.valid for request in timed)
    polls = sum(request.kind == "poll" and request.status == 200 for request in timed)
    refused = f"{network.count(status=429)} of {network.count()}"
    rates = f"{moves / minutes:.1f} | {polls / minutes:.1f}"
    return f"| {kind} | {concurrency} | {client} | {rates} | {refused} | {recorded} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=15, help="measured, after a warm-up of 2")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    logging.getLogger("glee_sdk").setLevel(logging.ERROR)
    entries = [(client, *scene, options.minutes, options.seed) for scene in SCENES for client in ("ours", "glee-sdk")]
    with redirect_stderr(io.StringIO()), ThreadPoolExecutor(len(entries)) as pool:
        rows = list(pool.map(lambda entry: race(*entry), entries))
    print("| Strategy | Concurrency | Client | Moves a minute | Polls a minute | 429s | Results recorded |")
    print("|---" * 7 + "|")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
