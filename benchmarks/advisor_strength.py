"""Rate the advisor against a set of opponents: `python -m benchmarks.advisor_strength selection --checkout FOLDER`.

The scenarios are those of `glee-agent eval` with the same seed. The sets in benchmarks/unseen/ are ranked as the house
is. With --checkout, the advisor of that copy of the project plays the same games, for a paired difference.
"""

import argparse
import importlib
import sys
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from glee_mcp.advisor import strategy
from glee_mcp.arena.house import FIELDS, game_rating
from glee_mcp.arena.levels import Strategy, StrategyOpponent
from glee_mcp.games import OTHER, PLATFORM_FAMILIES, Json, Match, Player, Scenario, play
from glee_mcp.statistics import Mean
from graph_agent.evaluation.draws import draw_game

UNSEEN = [path.stem for path in Path(__file__).with_name("unseen").glob("[!_]*.py")]


def advisor_in(checkout: Path) -> Strategy:
    """The `strategy` of another copy of the project, imported beside this one."""
    others = {name: module for name, module in sys.modules.items() if not name.startswith("glee_mcp")}
    with patch.dict(sys.modules, others, clear=True), patch.object(sys, "path", [str(checkout), *sys.path]):
        theirs: Strategy = importlib.import_module("glee_mcp.advisor").strategy
    return theirs


def played(scenario: Scenario, policy: Strategy, opponents: str) -> Match:
    family, me, seed = scenario.family, scenario.player, scenario.opponent_seed or 0
    opponent: Callable[[Json], object]
    if opponents in FIELDS:
        opponent = FIELDS[opponents].opponent(family, OTHER[me], scenario.config, seed).move
    else:
        opponent = importlib.import_module(f"benchmarks.unseen.{opponents}").opponent(family, OTHER[me], seed)
    return play(scenario.start(), {me: StrategyOpponent(policy, family, me).move, OTHER[me]: opponent})


def ask_rises(match: Match, me: Player) -> bool:
    """Whether an offer of `me` asks for more than the one before, other than in the announced last round."""
    key, sign = ("player_1_gain" if match.family.name == "bargaining" else "price"), 1 if me == "player_1" else -1
    rows = match.state["history"][me == "player_2" :: 2]
    asks = [
        sign * row["offer"][key] for row in rows if "offer" in row and row["round"] != match.state.get("max_rounds")
    ]
    return any(later > earlier for earlier, later in pairwise(asks))


def rate(scenarios: Sequence[Scenario], policy: Strategy, opponents: str) -> tuple[list[float], int]:
    """Each game's rating, and in how many games an ask rose."""
    field, ratings, rises = FIELDS.get(opponents, FIELDS["house"]), [], 0
    for each in scenarios:
        match = played(each, policy, opponents)
        ratings.append(game_rating(field.percentile(each.family, each.config, each.player, match.payoff(each.player))))
        rises += ask_rises(match, each.player)
    return ratings, rises


def with_margin(numbers: Sequence[float]) -> str:
    mean = Mean.of(numbers)
    return f"{mean.mean:.0f} +/-{mean.margin:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opponents", nargs="?", choices=[*FIELDS, *UNSEEN], default="house")
    parser.add_argument("--family", action="append", choices=PLATFORM_FAMILIES)
    parser.add_argument("--games", type=int, default=2000, help="for each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--checkout", type=Path)
    options = parser.parse_args()
    if options.games < 2 or (options.checkout and not (options.checkout / "glee_mcp" / "advisor").is_dir()):
        parser.error("--games must be at least 2, and --checkout a folder that holds glee_mcp/advisor")
    other = options.checkout and advisor_in(options.checkout)
    for family in options.family or PLATFORM_FAMILIES:
        scenarios = [draw_game(options.seed, family, number).conditions[0] for number in range(options.games)]
        ours, rises = rate(scenarios, strategy, options.opponents)
        line = f"{options.opponents}, {family}, {options.games} games: {with_margin(ours)}; an ask rose in {rises}"
        if other:
            theirs, rises = rate(scenarios, other, options.opponents)
            gains = [new - old for new, old in zip(ours, theirs, strict=True)]
            line += f". The other: {with_margin(theirs)}; an ask rose in {rises}. Difference: {with_margin(gains)}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
