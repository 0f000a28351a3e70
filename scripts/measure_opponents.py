"""Write glee_mcp/arena/strengths.json, and print it as a table. The same code gives the same file.

Every opponent of a seat plays the same deals against the same typical players, who are drawn from the house field.
"""

import json
import random
import re
from statistics import fmean

from glee_mcp import advisor
from glee_mcp.arena.levels import FIELD, HARD, STRENGTHS, OpponentChoice, opponent_choices
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Json, Match, Player, play

GAMES = 1000
"""A mean percentile then has a standard error under 1."""


def measure(family: str, player: Player, choice: OpponentChoice, games: int = GAMES) -> Json:
    """The mean percentiles, from 0 to 100, of the opponent in the seat `player` and of the typical player opposite."""
    rng, percentiles = random.Random(f"{family}/{player}"), []
    for _ in range(games):
        config, seed = FAMILIES[family].draw(rng), rng.getrandbits(52)
        seats = {
            player: choice.seated(family, player, seed, advisor.strategy),
            OTHER[player]: FIELD.opponent(family, OTHER[player], config, seed),
        }
        match = play(Match.start(family, config, seed), {seat: each.move for seat, each in seats.items()})
        percentiles.append([FIELD.percentile(family, config, seat, match.payoff(seat)) for seat in seats])
    own, typical = (round(100 * fmean(column)) for column in zip(*percentiles, strict=True))
    return {"strength": own, "typical_player_percentile": typical}


def main() -> None:
    opponents: Json = {family: {} for family in FAMILIES}
    for family, seats in opponents.items():
        for player in PLAYERS:
            choices = opponent_choices(family, player, None) | {HARD: OpponentChoice(level=HARD)}
            seats[player] = {name: measure(family, player, choice) for name, choice in choices.items()}
            cells = (f"{name} {'/'.join(map(str, each.values()))}" for name, each in seats[player].items())
            print(family, FAMILIES[family].role(player), *cells, sep=" | ", flush=True)
    stored = {"format": 1, "field": FIELD.version, "advisor": advisor.VERSION, "games": GAMES, "opponents": opponents}
    one_a_line = re.sub(r"\{[^{}]*\}", lambda inner: json.dumps(json.loads(inner[0])), json.dumps(stored, indent=1))
    STRENGTHS.write_text(one_a_line + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
