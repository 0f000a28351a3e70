"""How high the best of a broad family of simple strategies rates against the advisor.

    python -m benchmarks.advisor_best_response [--family NAME] [--tries 100] [--checkout FOLDER]

It searches each situation at one scale, and rates what it found on the whole grid at the other two. With --checkout it
plays the advisor of that copy of the project. Both players are deterministic, so the only noise is the search's own.
"""

import argparse
import importlib
import random
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from glee_mcp.advisor import strategy
from glee_mcp.games import Action, Json
from glee_mcp.games.negotiation.state import SCALES
from scripts.fit_advisor.best_response import SEARCH_SCALE, ResponseSearch

FAMILIES = ("bargaining", "negotiation")


def advisor_in(checkout: Path) -> Callable[[Json], Action]:
    """The `strategy` of another copy of the project, imported beside this one."""
    others = {name: module for name, module in sys.modules.items() if not name.startswith("glee_mcp")}
    with patch.dict(sys.modules, others, clear=True), patch.object(sys, "path", [str(checkout), *sys.path]):
        theirs: Callable[[Json], Action] = importlib.import_module("glee_mcp.advisor").strategy
    return theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--family", action="append", choices=FAMILIES)
    parser.add_argument("--tries", type=int, default=100, help="strategies for each situation")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--checkout", type=Path)
    options = parser.parse_args()
    if options.tries < 1 or (options.checkout and not (options.checkout / "glee_mcp" / "advisor").is_dir()):
        parser.error("--tries must be at least 1, and --checkout a folder that holds glee_mcp/advisor")
    policy = advisor_in(options.checkout) if options.checkout else strategy
    for family in options.family or FAMILIES:
        search = ResponseSearch(family, policy)
        response = search.best(options.tries, random.Random(options.seed))
        checks = (ResponseSearch(family, policy, scale) for scale in SCALES if scale != SEARCH_SCALE)
        games = [game for check in checks for game in check.games(response)]
        print(
            f"{family}: the response rates {fmean(game[1] for game in games):.0f} "
            f"({search.rating(response):.0f} where it was searched), the advisor {fmean(game[2] for game in games):.0f}"
        )
        by_setting = defaultdict(list)
        for (config, me), rating, _ in games:
            information = "visible" if config["complete_information"] else "hidden"
            by_setting[f"horizon {config.get('max_rounds', 'open')}, {information}, {me}"].append(rating)
        for setting, ratings in sorted(by_setting.items()):
            print(f"  {setting}: {fmean(ratings):.0f}", flush=True)


if __name__ == "__main__":
    main()
