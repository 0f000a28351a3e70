"""What `--until-clear` saves and risks, beside the default of 50 games a family.

    python -m benchmarks.until_clear [--pool 1500] [--runs 2000]

Noisy coded players stand in for models. Each plays one pool of draws, and each simulated run resamples that pool, with
the product's own chances and stopping rule. A pair of equals is one player under two names, with their own noise.
"""

import argparse
import csv
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from glee_mcp.games import PLATFORM_FAMILIES, menu_of, random_move
from glee_mcp.statistics import Mean, average
from graph_agent import evaluate
from graph_agent.analysis.until_clear import CANDIDATES, SequentialTest, chance_to_play
from graph_agent.runs.reader import KeptRun

GAMES = 50


def noisy(name, greed, slips, noise=0.06, forfeits=0.0):
    """Concedes from `greed`, with `noise` in each demand, a random move in `slips` of its turns, and rare forfeits."""

    def strategy(game):
        state, me = game["game_state"], game["your_player"]
        rng = random.Random(f"{name}/{game['game_id']}/{state['round']}/{state['phase']}")
        if random.Random(f"{name}/{game['game_id']}").random() < forfeits:
            return {}
        if rng.random() < slips:
            return random_move(menu_of(game), state, rng)
        want = min(max(greed - 0.025 * state["round"] + rng.gauss(0, noise), 0.05), 0.95)
        is_last = state["round"] >= state.get("max_rounds", 12)
        if game["game_family"] == "bargaining":
            pot = state["money_to_divide"]
            if state["phase"] == "offer":
                return {"alice_gain" if me == "player_1" else "bob_gain": want * pot}
            return {
                "decision": "accept" if is_last or state["last_offer"][f"{me}_gain"] >= (want - 0.1) * pot else "reject"
            }
        if game["game_family"] == "negotiation":
            own, side = state[f"{me}_value"], 1 if me == "player_1" else -1
            price = own * (1 + side * 0.5 * want)
            if state["phase"] == "offer":
                return {"product_price": price}
            gain = side * (state["last_offer"]["price"] - own)
            if gain > 0 and (is_last or gain >= 0.3 * want * own):
                return {"decision": "AcceptOffer"}
            return {"decision": "WalkAway"} if is_last else {"decision": "RejectOffer", "product_price": price}
        if me == "player_1":
            praises = state["current_quality"] == "high" or rng.random() < greed - 0.3
            if menu_of(game).decisions:
                return {"decision": "yes" if praises else "no"}
            return {"message": "I recommend it." if praises else "I do not recommend it."}
        said = str(state.get("seller_message")).lower()
        worth = (state["p"] + (1 - state["p"]) * 0.4) * state["v"]
        return {"decision": "yes" if said != "no" and "not" not in said and worth > state["product_price"] else "no"}

    strategy.__name__ = name
    return strategy


PLAYERS = [
    noisy("careful", 0.68, 0.01),
    noisy("careful twin", 0.68, 0.01),
    noisy("modest", 0.6, 0.03),
    noisy("meek", 0.5, 0.05),
    noisy("sloppy", 0.66, 0.15, noise=0.12),
    noisy("careless", 0.55, 0.35, noise=0.15),
    noisy("wild", 0.45, 0.7, noise=0.2),
    noisy("flaky", 0.68, 0.01, forfeits=0.04),
]
PAIRS = [(0, 1), (0, 2), (0, 3), (0, 4), (2, 4), (0, 5), (0, 6), (0, 7)]


def pool_of(draws):
    """By family: each draw's chance, and each player's rating and number of moves in it."""
    with tempfile.TemporaryDirectory() as folder:
        evaluate(PLAYERS, games=draws, seed=11, out=folder, progress=False)
        with Path(folder, "moves.csv").open(encoding="utf-8", newline="") as file:
            moves = Counter(row["match_id"] for row in csv.DictReader(file) if row["chosen_by"] != "house")
        run, pool = KeptRun(folder), defaultdict(list)
        for _, draw, scores in run.results():
            sides = [(8000 * score.percentile, moves[score.match_id]) for score in scores]
            pool[draw.family].append((chance_to_play(draw, run.plan), sides))
    return [pool[family] for family in PLATFORM_FAMILIES]


def fixed_run(pool, rng):
    samples = [rng.choices(family, k=GAMES) for family in pool]
    estimate = average([Mean.of([difference for _, difference, _ in each]) for each in samples])
    return estimate.mean, estimate.margin, sum(moves for each in samples for *_, moves in each)


def run_until_clear(pool, rng):
    drawn = ((place, rng.choice(pool[place % len(pool)])) for place in range(len(pool) * CANDIDATES * GAMES))
    chosen = [(place, *draw) for place, draw in drawn if rng.random() < draw[0]]
    test, paid = SequentialTest(len(pool), GAMES), 0
    for place, chance, difference, moves in chosen:
        test.add(place, 1 / chance, difference, is_last=place == chosen[-1][0])
        paid += moves
        if test.settled:
            break
    return test.estimate.mean, test.margin, paid


def compare(label, pool, runs):
    truth, rng = fmean(fmean(each[1] for each in family) for family in pool), random.Random(label)
    results = {run: [run(pool, rng) for _ in range(runs)] for run in (fixed_run, run_until_clear)}
    paid = [fmean(moves for *_, moves in each) for each in results.values()]
    wins = [
        "/".join(f"{fmean(side * mean > margin for mean, margin, _ in each):.1%}" for side in (1, -1))
        for each in results.values()
    ]
    covered = fmean(abs(mean - truth) <= margin for mean, margin, _ in results[run_until_clear])
    print(f"{label:34} {truth:+6.0f} {paid[0] / paid[1]:6.2f} {wins[0]:>13} {wins[1]:>13} {covered:7.1%}", flush=True)
    return paid[0] / paid[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pool", type=int, default=1500)
    parser.add_argument("--runs", type=int, default=2000)
    arguments = parser.parse_args()
    played, savings = pool_of(arguments.pool), []
    print(f"{'pair':34} {'gap':>6} {'saves':>6} {'fixed wins':>13} {'until clear':>13} {'covers':>7}")
    for first, second in PAIRS:
        pool = [
            [
                (chance, sides[first][0] - sides[second][0], sides[first][1] + sides[second][1])
                for chance, sides in family
            ]
            for family in played
        ]
        savings.append(compare(f"{PLAYERS[first].__name__}, {PLAYERS[second].__name__}", pool, arguments.runs))
    gaps = [fmean(each[1] for each in family) for family in pool]
    level = [
        [(chance, difference - gap, moves) for chance, difference, moves in family]
        for family, gap in zip(pool, gaps, strict=True)
    ]
    compare("the last pair, with its gap removed", level, arguments.runs)
    print(f"On average {fmean(savings):.2f} times fewer paid moves, and at least {min(savings):.2f}.")


if __name__ == "__main__":
    main()
