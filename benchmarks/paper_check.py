"""Whether games of the GLEE paper's dataset import with the figures that the paper's own code gives them.

    python benchmarks/paper_check.py FOLDER

FOLDER has games in the dataset's layout, and `expected.csv` with the columns id, outcome, rounds, alice_payoff,
bob_payoff, efficiency, fairness_clipped, alice_self_gain and bob_true_gain. Those two measures follow the departures
of docs/paper.md; the paper's own are in fairness and bob_self_gain, and each game in which they differ is counted.
"""

import csv
import math
import subprocess
import sys
import tempfile
from pathlib import Path


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def is_same(ours, expected):
    try:
        return math.isclose(float(ours), float(expected), abs_tol=1e-4)  # we pay whole cents, also of a pot of 100
    except ValueError:
        return ours == expected


def main(folder):
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([sys.executable, "-m", "graph_agent", "import", folder, "--out", out], check=True)
        rows = {(row["match_id"], row["player"]): row for row in table(Path(out, "games.csv"))}
    games, wrong = table(Path(folder, "expected.csv")), []
    for game in games:
        for player, name, gain in (("player_1", "alice", "alice_self_gain"), ("player_2", "bob", "bob_true_gain")):
            columns = {each: each for each in ("family", "outcome", "rounds", "efficiency")}
            columns |= {"payoff": f"{name}_payoff", "fairness": "fairness_clipped", "own_gain": gain}
            row = rows.get((game["id"], player), dict.fromkeys(columns, "missing"))
            wrong += [
                f"{game['id']} {name} {ours}: {row[ours]}, not {game[theirs]}"
                for ours, theirs in columns.items()
                if not is_same(row[ours], game[theirs])
            ]
    for ours, theirs in (("fairness_clipped", "fairness"), ("bob_true_gain", "bob_self_gain")):
        print(f"{theirs} departs from metrics.py in {sum(not is_same(g[ours], g[theirs]) for g in games)} games.")
    print(*wrong, f"{len(games)} games, {len(wrong)} wrong figures.", sep="\n")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main(sys.argv[1])
