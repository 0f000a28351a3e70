"""What the opponents and the ranking cost, in CPU time: `python benchmarks/field_speed.py`."""

import gc
import random
import time
from collections.abc import Callable, Sequence
from typing import Any

from glee_mcp.arena.house import FIELDS, Field
from glee_mcp.games import FAMILIES, PLAYERS, Match

GAMES, REPEATS = 500, 5


def microseconds(work: Callable[..., object], calls: Sequence[Sequence[Any]], repeats: int = REPEATS) -> float:
    """The mean cost of a call, in the fastest of several passes."""
    passes = []
    for _ in range(repeats):
        start = time.process_time()
        for arguments in calls:
            work(*arguments)
        passes.append(time.process_time() - start)
    return min(passes) / len(calls) * 1e6


def measure(field: Field, family: str) -> str:
    rng = random.Random(1)
    games = [(FAMILIES[family].draw(rng), seed) for seed in range(GAMES)]
    turns, ranks = [], []
    for config, seed in games:
        match = Match.start(family, config, seed)
        seats = {player: field.opponent(family, player, config, seed) for player in PLAYERS}
        while not match.over:
            turns.append((seats[match.on_turn], match.view(match.on_turn)))
            match.play(seats[match.on_turn].move(turns[-1][1]))
        ranks.append((family, config, "player_1", match.payoff("player_1")))
    gc.freeze()
    first = microseconds(field.percentile, ranks[:1], 1) / 1000
    create = microseconds(field.opponent, [(family, player, *game) for game in games for player in PLAYERS])
    move = microseconds(lambda opponent, view: opponent.move(view), turns)
    return f"{create:.1f} | {move:.1f} | {microseconds(field.percentile, ranks):.1f} | {first:.0f}"


if __name__ == "__main__":
    print("| Field | Family | Create, us | Move, us | Rank, us | First rank, ms |\n|---|---|---|---|---|---|")
    for name, field in FIELDS.items():
        for family in field.mixes:
            print(f"| {name} | {family} | {measure(field, family)} |")
