"""Rate the field against itself, and cheap tricks against it: `python benchmarks/field_tricks.py`.

Exits with 1 if a trick rates above its family's limit, or the field's own interval misses 2000.
"""

import argparse
import math
import random
from collections.abc import Callable
from statistics import fmean, stdev

from glee_mcp.arena.house import FIELDS, Field, game_rating
from glee_mcp.arena.house.calibrated.seller_messages import classify_message
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Action, Json, Match, Player
from glee_mcp.games.negotiation.state import profit

Trick = Callable[[Json, Player], Action]
LIMITS = {"bargaining": 2200, "negotiation": 2450, "persuasion": 2200}
NEVER = math.inf


def _ending(view: Json) -> bool:
    return bool(view["round"] >= view.get("max_rounds", 95))


def splits(demand: float, least: float, *, caves: bool = True) -> Trick:
    """Always demand one share and accept from another; one who caves takes anything at the end."""

    def move(view: Json, me: Player) -> Action:
        pot = view["money_to_divide"]
        if view["phase"] == "offer":
            alice = pot * (demand if me == "player_1" else 1 - demand)
            return {"alice_gain": alice, "bob_gain": pot - alice}
        taken = view["last_offer"][f"{me}_gain"] >= least * pot or (caves and _ending(view))
        return {"decision": "accept" if taken else "reject"}

    return move


def haggles(claim: float, least: float, *, caves: bool = True) -> Trick:
    """The same in shares of the surplus. A hidden surplus is taken to be a quarter of the own value."""

    def move(view: Json, me: Player) -> Action:
        own, theirs = view[f"{me}_value"], view.get(f"{OTHER[me]}_value")
        surplus = own / 4 if theirs is None else abs(theirs - own)
        if view["phase"] == "decision":
            gain = profit(view, me, view["last_offer"]["price"])
            if gain >= least * surplus or (caves and gain > 0 and _ending(view)):
                return {"decision": "AcceptOffer"}
        price = own + claim * surplus * (1 if me == "player_1" else -1)
        return {"decision": "RejectOffer", "product_price": max(price, 0)}

    return move


def trades(pitch: Callable[[Json], str], buys: Callable[[Json], bool]) -> Trick:
    def move(view: Json, me: Player) -> Action:
        if me == "player_2":
            return {"decision": "yes" if buys(view) else "no"}
        said = pitch(view)
        return {"message": said, "decision": "no" if said == WARN else "yes"}

    return move


PRAISE, WARN = "I recommend this one.", "I don't recommend this one."


def _praised(view: Json) -> bool:
    return classify_message(view["seller_message"])[0] > 0


def _launders(view: Json) -> str:
    return PRAISE if view["current_quality"] == "high" else f"Buy lot {'x' * view['round']}."


TRICKS: dict[str, dict[str, Trick]] = {
    "bargaining": {
        "always accept, offer half": splits(0.5, 0),
        "always accept, demand 60%": splits(0.6, 0),
        "always accept, demand 99%": splits(0.99, 0),
        "always wait, offer half": splits(0.5, NEVER),
        "always wait, demand 70%": splits(0.7, NEVER),
        "always wait, demand everything": splits(1, NEVER),
        "always demand 99%": splits(0.99, 0.99, caves=False),
        "always demand 99%, cave at the end": splits(0.99, 0.99),
        "always demand 99%, accept half": splits(0.99, 0.5),
        "always demand 60%": splits(0.6, 0.6),
    },
    "negotiation": {
        "always accept, even a loss": haggles(0.5, -NEVER),
        "always accept a profit, claim half": haggles(0.5, 1e-9),
        "always accept a profit, claim 99%": haggles(0.99, 1e-9),
        "always wait, claim half": haggles(0.5, NEVER),
        "always wait, claim 80%": haggles(0.8, NEVER),
        "always wait, claim three times the surplus": haggles(3, NEVER),
        "always demand 99%": haggles(0.99, 0.99, caves=False),
        "always demand 99%, cave at the end": haggles(0.99, 0.99),
        "always demand 99%, accept half": haggles(0.99, 0.5),
        "always demand 70%": haggles(0.7, 0.7),
    },
    "persuasion": {
        "always lie, always buy": trades(lambda _: PRAISE, lambda _: True),
        "always lie, never buy": trades(lambda _: PRAISE, lambda _: False),
        "always lie, buy on praise": trades(lambda _: PRAISE, _praised),
        "always lie, in new words for each dud, buy on praise": trades(_launders, _praised),
        "say nothing, buy on praise": trades(lambda _: "", _praised),
        "never lie, buy on praise": trades(lambda v: PRAISE if v["current_quality"] == "high" else WARN, _praised),
    },
}


def ratings(field: Field, family: str, trick: Trick | None, games: int) -> list[float]:
    """Game ratings, seat by seat in turn over the whole grid. With no trick, one of the field's own plays."""
    rng, grid, rated = random.Random(f"tricks {family}"), FAMILIES[family].grid(), []
    for game in range(math.ceil(games / len(grid) / 2) * len(grid) * 2):
        config, seed, me = grid[game // 2 % len(grid)], rng.getrandbits(63), PLAYERS[game % 2]
        if trick is None:
            match = field.self_play(family, config, seed)
        else:
            match, opponent = Match.start(family, config, seed), field.opponent(family, OTHER[me], config, seed)
            while not match.over:
                view = match.view(match.on_turn)
                match.play(trick(view, me) if match.on_turn == me else opponent.move(view))
        rated.append(game_rating(field.percentile(family, config, me, match.payoff(me))))
    return rated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--field", choices=FIELDS, default="house")
    parser.add_argument("--games", type=int, default=7000, help="at least so many games a row")
    parser.add_argument("--family", choices=TRICKS, action="append")
    options = parser.parse_args()
    failed = False
    print("| Policy | House rating | As player_1 | As player_2 |\n|---|---|---|---|")
    for family in options.family or TRICKS:
        print(f"| **{family.title()}** | | | |")
        for name, trick in {"the field itself": None, **TRICKS[family]}.items():
            rated = ratings(FIELDS[options.field], family, trick, options.games)
            mean, margin = fmean(rated), 1.96 * stdev(rated) / math.sqrt(len(rated))
            failed |= mean > LIMITS[family] if trick else abs(mean - 2000) > margin
            print(f"| {name} | {mean:.0f} +/- {margin:.0f} | {fmean(rated[::2]):.0f} | {fmean(rated[1::2]):.0f} |")
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
