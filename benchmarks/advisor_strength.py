"""Rate the advisor: `python -m benchmarks.advisor_strength --games 3000`.

The deals are those of `glee-agent eval` with the same seed. Beside each rating it prints the weakest role, horizon or
information setting, and with --chances how far the advisor's stated chances were from what happened.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev

from glee_mcp.advisor import advise, strategy
from glee_mcp.arena.house import FIELDS, Field, game_rating
from glee_mcp.games import FAMILIES, OTHER, PLATFORM_FAMILIES, Json, Match, Scenario
from graph_agent.evaluation.draws import draw_game
from scripts.fit_advisor.rivals import randomised_field

UNFITTED_SEED = 999
Calls = list[tuple[float, bool]]
"""Stated chances, each with whether the answer was yes."""


def play(field: Field, dealt: Scenario, calls: Calls | None) -> float:
    family, me = dealt.family, dealt.player
    match = Match.start(family, dealt.config, dealt.chance_seed)
    opponent = field.opponent(family, OTHER[me], dealt.config, dealt.opponent_seed)
    chance = None
    while not match.over:
        view = match.view(match.on_turn)
        game: Json = {"game_family": family, "your_player": me, "game_state": view}
        if match.on_turn != me:
            answer = match.play(opponent.move(view))
            if calls is not None and chance is not None:
                calls.append((chance, answer["decision"] in ("accept", "AcceptOffer", "yes")))
            chance = None
        elif calls is None:
            match.play(strategy(game))
        else:
            advice = advise(game)
            chance = advice.get("chance")
            match.play(advice["move"])
    return game_rating(field.percentile(family, dealt.config, me, match.payoff(me)))


def settings_of(dealt: Scenario) -> list[str]:
    config, role = dealt.config, FAMILIES[dealt.family].role(dealt.player)
    horizon = config.get("seller_message_type") or f"horizon {config.get('max_rounds', 'open')}"
    information = "visible" if config.get("complete_information", config.get("is_seller_know_cv")) else "hidden"
    return [role, horizon, information, f"{role}, {horizon}, {information}"]


def interval(ratings: Sequence[float]) -> str:
    return f"{fmean(ratings):.0f} +/- {1.96 * stdev(ratings) / len(ratings) ** 0.5:.0f}"


def miss(bins: Sequence[Calls]) -> float:
    return 100 * fmean(abs(fmean(c for c, _ in each) - fmean(yes for _, yes in each)) for each in bins if each)


def print_calibration(name: str, calls: Calls) -> None:
    calls = sorted(calls, key=lambda call: call[0])
    deciles = [calls[tenth * len(calls) // 10 : (tenth + 1) * len(calls) // 10] for tenth in range(10)]
    bands = [[call for call in calls if min(int(call[0] * 10), 9) == tenth] for tenth in range(10)]
    happened = " ".join(f"{fmean(yes for _, yes in band):.2f}({len(band)})" if band else "-" for band in bands)
    print(f"  {name}: chances miss by {miss(deciles):.1f} points over the deciles, {miss(bands):.1f} over ten bands")
    print(f"  what happened in each band, from 0-10% up: {happened}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--field", choices=[*FIELDS, "rivals"], default="house")
    parser.add_argument("--family", action="append", choices=PLATFORM_FAMILIES)
    parser.add_argument("--games", type=int, default=1000, help="for each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--chances", action="store_true", help="check the advisor's stated chances")
    arguments = parser.parse_args()
    if arguments.games < 100:
        parser.error("play at least 100 games")
    field = FIELDS.get(arguments.field) or randomised_field(UNFITTED_SEED, rival_share=1.0)
    print(
        f"{arguments.field} ({field.version}), {arguments.games} games a family, seed {arguments.seed}, 95% intervals"
    )
    everything: Calls = []
    for family in arguments.family or PLATFORM_FAMILIES:
        calls: Calls | None = [] if arguments.chances else None
        ratings, by_setting = [], defaultdict(list)
        for number in range(arguments.games):
            dealt = draw_game(arguments.seed, family, number).scenario
            ratings.append(play(field, dealt, calls))
            for setting in settings_of(dealt):
                by_setting[setting].append(ratings[-1])
        worst = min((each for each in by_setting if len(by_setting[each]) > 1), key=lambda s: fmean(by_setting[s]))
        print(f"{family}: {interval(ratings)}; weakest {worst}: {interval(by_setting[worst])}", flush=True)
        if calls:
            print_calibration(family, calls)
            everything += calls
    if everything:
        print_calibration("all", everything)


if __name__ == "__main__":
    main()
