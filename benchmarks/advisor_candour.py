"""Whether the advisor's beliefs and chances come true, and how it fares against players who never move.

python -m benchmarks.advisor_candour
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean

from glee_mcp.advisor import advise, strategy
from glee_mcp.arena.levels import Strategy, StrategyOpponent, opponent_in
from glee_mcp.arena.practice import PracticeRequest, game_to_order
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Action, GameSettings, Json, Match, Player, play
from glee_mcp.games.bargaining.words import inflation

Calls = list[tuple[float, bool]]
"""Stated chances, each with whether it came true."""


@dataclass
class Statements:
    beliefs: Calls = field(default_factory=list)
    chances: Calls = field(default_factory=list)


def order(rng: random.Random) -> PracticeRequest:
    """What a person might ask for: half of the chosen values are off the grid."""
    rounds, seat, on_grid = rng.choice((1, 4, 6, 10, 12, "open")), rng.choice((1, 2)), rng.random() < 0.5
    settings = f"max_rounds={rounds}, complete_information={rng.random() < 0.2}"
    if rng.random() < 1 / 3:
        delta = rng.choice((0.8, 0.9, 0.95, 1) if on_grid else (0.7, 0.85, 0.99))
        return PracticeRequest(game_family="bargaining", settings=f"{settings}, delta_{seat}={delta}", person=True)
    value = rng.choice((80, 10_000, 12_000, 1_500_000) if on_grid else (60, 350, 9000, 85_000))
    return PracticeRequest(game_family="negotiation", settings=f"{settings}, player_{seat}_value={value}", person=True)


def beliefs_in(words: str, config: Json, them: Player) -> Iterator[tuple[float, bool]]:
    for dollars, chance in re.findall(r"\$([\d,.]+) \((?:over )?(\d+)% likely\)", words):
        yield int(chance) / 100, abs(float(dollars.replace(",", "")) - config[f"{them}_value"]) < 0.011
    for rate, chance in re.findall(r"(\d+%|nothing) \((?:over )?(\d+)% likely\)", words):
        yield int(chance) / 100, rate == inflation(config[f"delta_{them[-1]}"])
    if "Some price pays you both" in words:
        yield 1.0, config["player_2_value"] > config["player_1_value"]


def play_to_order(seed: int, said: Statements) -> None:
    """Follow the advice against the house in one game to order, and note what it said."""
    rng = random.Random(seed)
    request = order(rng)
    new = game_to_order(FAMILIES[request.game_family or ""], request, GameSettings(), rng)
    scenario, chances = new.scenario, dict[int, float]()
    me, match = scenario.player, scenario.start()

    def advised(view: Json) -> Action:
        advice = advise(
            {"game_family": scenario.family, "your_player": me, "game_state": view}, drawn=new.terms.get("drawn")
        )
        if view["round"] <= 12:  # a long wait would fill the lowest band alone
            said.beliefs += beliefs_in(advice["beliefs"], scenario.config, OTHER[me])
            if "chance" in advice:
                chances[view["round"] + (view["phase"] == "decision")] = advice["chance"]
        return advice["move"]

    play(match, {me: advised, OTHER[me]: opponent_in(scenario, None).move})
    said.chances += [(chance, match.state["result"].get("agreed_round") == at) for at, chance in chances.items()]


def wall(me: Player, keeps: float, *, takes_last: bool) -> Strategy:
    """A bargainer who keeps one share and takes nothing less, unless `takes_last` and no round is left."""

    def move(view: Json) -> Action:
        pot = view["money_to_divide"]
        if view["phase"] == "offer":
            alice = round(pot * (keeps if me == "player_1" else 1 - keeps))
            return {"alice_gain": alice, "bob_gain": pot - alice}
        least = 0 if takes_last and view["round"] == view.get("max_rounds") else round(pot * keeps)
        return {"decision": "accept" if view["last_offer"][f"{me}_gain"] >= least else "reject"}

    return move


def melted(policy: Strategy, *, takes_last: bool) -> float:
    """The part of the games against walls, with an own delta under 1, that pay under half of giving in at once."""
    configs = [each for each in FAMILIES["bargaining"].grid() if each["money_to_divide"] == 100]
    results = []
    for config, me, keeps in product(configs, PLAYERS, (0.6, 0.65, 0.7)):
        if config[f"delta_{me[-1]}"] < 1 and not config["messages_allowed"]:
            players = {me: StrategyOpponent(policy, "bargaining", me).move}
            players[OTHER[me]] = wall(OTHER[me], keeps, takes_last=takes_last)
            results.append(play(Match.start("bargaining", config, 0), players).payoff(me) < 100 * (1 - keeps) / 2)
    return fmean(results)


def main() -> None:
    for takes_last in (True, False):
        share = melted(strategy, takes_last=takes_last)
        print(f"Walls that {'take' if takes_last else 'refuse'} a last offer: under half in {share:.1%} of the games")
    said = Statements()
    for seed in range(1000):
        play_to_order(seed, said)
    sure = [right for chance, right in said.beliefs if 0.9 <= chance < 1]
    promised = [right for chance, right in said.beliefs if chance == 1]
    print(f"Beliefs of 90% or more: {sum(sure)} of {len(sure)} right. Promised deals: {fmean(promised):.0%} possible")
    for fifth in range(5):
        band = [call for call in said.chances if min(int(call[0] * 5), 4) == fifth]
        stated, happened = (fmean(column) for column in zip(*band, strict=True))
        print(f"Chances from {fifth * 20}%: {len(band)} offers, stated {stated:.0%}, accepted {happened:.0%}")


if __name__ == "__main__":
    main()
