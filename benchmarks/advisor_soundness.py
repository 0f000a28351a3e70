"""The advisor against itself, in random states, and on the clock: `python -m benchmarks.advisor_soundness`."""

import argparse
import time
from collections import defaultdict
from statistics import median, quantiles

from glee_mcp.advisor import strategy
from glee_mcp.arena.house import FIELDS
from glee_mcp.games import FAMILIES, OTHER, PLATFORM_FAMILIES, Action, Json, Match
from graph_agent.evaluation.draws import draw_game
from tests.advisor.states import fault, random_turns

Times = dict[str, list[float]]


def timed(match: Match, times: Times) -> Action:
    game: Json = {
        "game_family": match.family.name,
        "your_player": match.on_turn,
        "game_state": match.view(match.on_turn),
    }
    start = time.process_time()
    move = strategy(game)
    times[match.family.name].append(1000 * (time.process_time() - start))
    return move


def print_times(times: Times) -> None:
    everything = [each for spent in times.values() for each in spent]
    for family, spent in [*sorted(times.items()), ("all", everything)]:
        print(
            f"  {family}: median {median(spent):.2f} ms, p99 {quantiles(spent, n=100)[-1]:.1f} ms, {len(spent)} moves"
        )


def clock(games: int) -> None:
    times: Times = defaultdict(list)
    for dealt in (draw_game(1, family, number).scenario for family in PLATFORM_FAMILIES for number in range(games)):
        match = Match.start(dealt.family, dealt.config, dealt.chance_seed)
        opponent = FIELDS["house"].opponent(dealt.family, OTHER[dealt.player], dealt.config, dealt.opponent_seed)
        while not match.over:
            ours = match.on_turn == dealt.player
            match.play(timed(match, times) if ours else opponent.move(match.view(match.on_turn)))
    print("CPU time of a move against the house, from cold caches:")
    print_times(times)


def self_play() -> None:
    """Messages change no move, so the half of the grid without them stands for all of it."""
    for family in ("bargaining", "negotiation"):
        closed, rounds = [], []
        for config in (each for each in FAMILIES[family].grid() if not each["messages_allowed"]):
            match = Match.start(family, config, 0)
            while not match.over:
                match.play(timed(match, defaultdict(list)))
            if family == "bargaining" or config["complete_information"]:
                closed.append(match.state["result"]["outcome"] == "agreement")
            if "max_rounds" not in config:
                rounds.append(match.state["round"])
        print(
            f"{family} against itself: closes {sum(closed)} of {len(closed)} games where both see that a deal pays; "
            f"open games end in round {median(rounds):g} at the median, {max(rounds)} at the latest"
        )


def random_states(count: int) -> int:
    times: Times = defaultdict(list)
    faults = 0
    for match in random_turns(1, count):
        if found := fault(match, timed(match, times)):
            faults += 1
            print(f"  {found}: {match.state}")
    print(f"{count} random states, on and off the grid: {faults} faults")
    print_times(times)
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, default=100_000)
    states = parser.parse_args().states
    clock(300)
    self_play()
    raise SystemExit(states > 0 and random_states(states) > 0)
