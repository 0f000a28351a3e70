"""Whether eval's figures can be trusted: the field against itself, and false alarms between equal policies.

python benchmarks/eval_trust.py [SEEDS]
"""

import os
import sys
import tempfile
import zlib
from functools import lru_cache

from glee_mcp.arena.house import FIELDS
from glee_mcp.games import PLATFORM_FAMILIES
from graph_agent import evaluate
from graph_agent.report.findings import findings

SELF_GAMES, PAIR_GAMES, ROUND_ROBIN_GAMES = 4000, 50, 40


def field_player(field):
    """A policy that plays each game as a member of the field, drawn by the game's id."""

    @lru_cache(maxsize=64)
    def member(game_id, family, player):
        return FIELDS[field].opponent(family, player, {}, zlib.crc32(game_id.encode()))

    return lambda game: member(game["game_id"], game["game_family"], game["your_player"]).move(game["game_state"])


def against_itself():
    print(f"Each field against itself, {SELF_GAMES:,} games a family:")
    for field in FIELDS:
        policy = evaluate(field_player(field), games=SELF_GAMES, field=field, progress=False)["policies"][0]
        for name, figures in {**policy["families"], "overall": policy}.items():
            print(f"  {field} {name}: {figures['rating']:.0f}, interval {figures['interval']}", flush=True)


def false_alarms(seeds):
    twin = field_player("house")
    runs = [evaluate(twin, twin, games=PAIR_GAMES, seed=seed, progress=False) for seed in range(seeds)]
    print(f"Two equally strong policies, called different over {seeds} seeds of {PAIR_GAMES} games a family:")
    for family in PLATFORM_FAMILIES:
        print(f"  {family}: {share(run['comparisons'][0]['families'][family]['better'] for run in runs)}")
    print(f"  overall: {share(run['comparisons'][0]['better'] for run in runs)}")
    print(f"  with any other finding: {share(findings(run)[1:] for run in runs)}")
    intervals = [policy["interval"] for run in runs for policy in run["policies"]]
    print(f"  Their intervals hold 2000: {share(low <= 2000 <= high for low, high in intervals)}", flush=True)


def round_robin_alarms(seeds):
    settings = {"games": ROUND_ROBIN_GAMES, "families": "bargaining", "round_robin": True, "progress": False}
    runs = [evaluate(["random"] * 4, seed=seed, **settings) for seed in range(seeds)]
    alarms = share(any(pair["better"] for pair in run["comparisons"]) for run in runs)
    print(f"Four copies of `random` in a round robin of bargaining, any pair called different: {alarms}")


def share(flags):
    flags = [bool(flag) for flag in flags]
    return f"{sum(flags) / len(flags):.1%}"


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as os.environ["GLEE_HOME"]:
        against_itself()
        false_alarms(seeds)
        round_robin_alarms(seeds)
