"""The advisor against players who wait or are spiteful: `python -m benchmarks.advisor_waiting [--checkout FOLDER]`.

Each line is over every fitting configuration of the grid. Messages change no move, so those with them are left out.
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmarks.advisor_best_response import advisor_in
from glee_mcp.advisor import strategy
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Match
from tests.advisor.playing import holder, played, stonewall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkout", type=Path, help="another copy of the project, whose advisor plays")
    checkout = parser.parse_args().checkout
    advisor = advisor_in(checkout) if checkout else strategy
    grids = {
        name: [each for each in FAMILIES[name].grid() if not each["messages_allowed"]]
        for name in ("bargaining", "negotiation")
    }
    open_games = [each for each in grids["negotiation"] if each["complete_information"] and "max_rounds" not in each]
    for share, until in ((0.65, 90), (0.65, 100), (0.9, 100)):
        shares, rounds = [], Counter[int]()
        for config, me in ((config, me) for config in open_games for me in PLAYERS):
            state = played(Match.start("negotiation", config, 0), **{me: advisor, OTHER[me]: holder(share, until)})
            shares.append(state["result"][f"{me}_payoff"] / (config["player_2_value"] - config["player_1_value"]))
            rounds[state["round"]] += 1
        print(
            f"Against {share:.0%} held until round {until}: {fmean(shares):.1%} of the surplus, no deal in "
            f"{shares.count(0)} of {len(shares)} games; games by their last round: {dict(sorted(rounds.items()))}"
        )
    for delta in (1.0, 0.95):
        payoffs = [
            played(Match.start("bargaining", config, 0), stonewall(share, crumb=0.05), advisor)["result"]
            for config in grids["bargaining"]
            if config["delta_2"] == delta and "max_rounds" in config
            for share in (0.5, 0.55, 0.6, 0.7)
        ]
        lost = sum(result["outcome"] != "agreement" for result in payoffs)
        print(f"As Bob with delta {delta:g}, against players who refuse under 5%: no deal in {lost} of {len(payoffs)}")


if __name__ == "__main__":
    main()
