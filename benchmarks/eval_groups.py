"""How often the 95% intervals of `--by` hold the truth.

A long run of real games stands for the population. Short runs are drawn from its deals, with a fixed seed.
"""

import argparse
import random
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from glee_mcp.arena.house import FIELDS
from graph_agent import evaluate
from graph_agent.analysis.groups import GROUP_MEASURES, GroupTally
from graph_agent.runs.reader import KeptRun

STUDIES = {
    "bargaining": {"delta_1": [0.8, 0.95], "messages_allowed": [True, False]},
    "negotiation": {"max_rounds": [1, 10]},
    "persuasion": {"p": [0.5, 0.8]},
}


def field_member(game):
    """Plays as a house opponent that is drawn afresh for each game."""
    seed = zlib.crc32(game["game_id"].encode())
    return FIELDS["house"].opponent(game["game_family"], game["your_player"], {}, seed).move(game["game_state"])


def records(plan, results):
    tally = GroupTally(plan)
    for result in results:
        tally.add(result)
    return {"groups": tally.group_records(), "effects": tally.effect_records()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--population", type=int, default=1500)
    parser.add_argument("--deals", type=int, default=50)
    parser.add_argument("--runs", type=int, default=400)
    options = parser.parse_args()
    print("| Family | Of | " + " | ".join(GROUP_MEASURES) + " |")
    for family, settings in STUDIES.items():
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "run")
            evaluate(
                field_member, families=family, settings=settings, games=options.population, out=out, progress=False
            )
            kept = KeptRun(str(out))
            population = list(kept.results())
        truth, rng = records(kept.plan, population), random.Random(0)
        held, given = Counter(), Counter()
        for _ in range(options.runs):
            for part, found in records(kept.plan, rng.choices(population, k=options.deals)).items():
                for record, true in zip(found, truth[part], strict=True):
                    for name in (name for name in GROUP_MEASURES if record[f"{name}_low"] is not None):
                        given[part, name] += 1
                        held[part, name] += record[f"{name}_low"] <= true[name] <= record[f"{name}_high"]
        for part in truth:
            shares = (f"{held[part, name] / given[part, name]:.1%}" for name in GROUP_MEASURES)
            print(f"| {family} | {part} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
