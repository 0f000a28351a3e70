"""Print a field's play beside the live competition's: `python benchmarks/field_calibration.py FOLDER`.

FOLDER holds field-facts.json and live-payoffs.json, the aggregates of the logs that competitors published.
Acceptance is measured with probe offers, and everything else in self-play. Exits with 1 if a mean error is too large.
"""

import argparse
import json
import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from glee_mcp.arena.house import FIELDS, Field
from glee_mcp.arena.house.calibrated.seller_messages import PRAISE, classify_message
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Action, Json, Match, Player
from glee_mcp.games.negotiation.state import scale_of

RATE_TARGET, CELL_TARGET = 0.08, 0.06
LEVELS = (5, 10, 25, 50, 75, 90, 95)
PROBE_ROUNDS = 12
"""Probes stop here, so that the few who never accept do not outweigh everyone else."""
LEAST_SAMPLE = 30
"""Live rates from fewer offers than this are left out."""


class Row(NamedTuple):
    label: str
    live: Sequence[float]
    ours: Sequence[float]
    group: str = ""
    """'rate' and 'cell' rows count toward the mean error of that name."""

    def errors(self) -> list[float]:
        return [abs(live - ours) for live, ours in zip(self.live, self.ours, strict=True)]


def quantiles(values: Sequence[float]) -> list[float]:
    ordered = sorted(values)
    return [ordered[len(ordered) * level // 100] for level in LEVELS]


def self_play(field: Field, family: str, games: int) -> list[Json]:
    rng, grid = random.Random(f"calibration {family}"), FAMILIES[family].grid()
    return [field.self_play(family, grid[game % len(grid)], rng.getrandbits(63)).state for game in range(games)]


def probe_move(state: Json, player: Player, amount: float) -> Action:
    """Refuse everything, and offer the other side `amount` of the pot, or claim `amount` of the surplus."""
    if state["game_family"] == "negotiation":
        low, high = state["player_1_value"], state["player_2_value"]
        price = low + (high - low) * (amount if player == "player_1" else 1 - amount)
        return {"decision": "RejectOffer", "product_price": price}
    alice = state["money_to_divide"] * (amount if player == "player_2" else 1 - amount)
    return {"decision": "reject", "alice_gain": alice, "bob_gain": state["money_to_divide"] - alice}


def probe(field: Field, family: str, band: str, games: int) -> Iterator[tuple[int, bool, bool]]:
    """Each answer to a probe that repeats one offer from the band, as (round, whether the last, whether accepted)."""
    rng = random.Random(f"probe {family} {band}")
    low, high = map(float, band.split("-"))
    grid = [config for config in FAMILIES[family].grid() if family == "bargaining" or config["complete_information"]]
    for game in range(games):
        config, seed, seat, amount = rng.choice(grid), rng.getrandbits(63), PLAYERS[game % 2], rng.uniform(low, high)
        match, opponent = Match.start(family, config, seed), field.opponent(family, seat, config, seed)
        while not match.over and (now := match.state["round"]) <= PROBE_ROUNDS:
            if match.on_turn != seat:
                match.play(probe_move(match.state, OTHER[seat], amount))
            elif decision := match.play(opponent.move(match.view(seat))).get("decision"):
                yield now, now == config.get("max_rounds"), decision.lower().startswith("accept")


def bargaining(field: Field, facts: Json, states: list[Json], probes: int) -> Iterator[Row]:
    openings = [state["history"][0]["offer"]["player_1_gain"] / state["money_to_divide"] for state in states]
    yield Row("Opening demand, quantiles", facts["keep_share_by_round"]["1"]["q"], quantiles(openings))
    live = facts["accept_by_share_offered"]
    answers = {band: list(probe(field, "bargaining", band, probes)) for band in live["1"]}
    for name, rounds in {"1": (1,), "2-3": (2, 3), "4+": range(4, PROBE_ROUNDS + 1)}.items():
        ours = [fmean([taken for now, _, taken in answers[band] if now in rounds] or [0]) for band in answers]
        yield Row(f"Accepted by share, round {name}", [live[name][band]["p"] for band in answers], ours, "rate")
    shares = [state["result"][f"{player}_payoff"] / state["money_to_divide"] for state in states for player in PLAYERS]
    live = facts["payoff_share"]
    yield Row("Payoff, quantiles", live["q"], quantiles(shares))
    yield Row("Payoff, mean", [live["mean"]], [fmean(shares)])
    atoms = [shares.count(atom) / len(shares) for atom in (0, 0.5)]
    yield Row("Payoff exactly 0, exactly half", [live["zero"], live["at_half"]], atoms, "rate")


def negotiation(field: Field, facts: Json, states: list[Json], probes: int) -> Iterator[Row]:
    visible = [state for state in states if state["complete_information"]]
    hidden = [state for state in states if not state["complete_information"]]
    claims = []
    for state in visible:
        low, high = state["player_1_value"], state["player_2_value"]
        prices = [row["offer"]["price"] for row in state["history"]]
        both = [(p - low) / (high - low) for p in prices[::2]], [(high - p) / (high - low) for p in prices[1::2]]
        claims += [(own[0], own[-1]) for own in both if len(own) > 2]
    reported = facts["reported"]
    ours = [median(column) for column in zip(*claims, strict=True)]
    yield Row("Visible: median first and last claim", reported["visible_claim_median_open_end"], ours)
    live = facts["accept_visible_by_proposer_claim"]
    bands = [band for band in live["last_round"] if band != "1.02-3"]
    answers = {band: list(probe(field, "negotiation", band, probes)) for band in bands}
    for name, label in {"rounds_1_3": "round 1-3", "rounds_4plus": "round 4+", "last_round": "last round"}.items():
        known = [band for band in bands if live[name][band]["n"] >= LEAST_SAMPLE]
        ours = [fmean(taken for now, last, taken in answers[band] if _stage(now, last) == name) for band in known]
        yield Row(f"Visible: accepted by claim, {label}", [live[name][band]["p"] for band in known], ours, "rate")
    for index, (role, key) in enumerate({"seller": "seller|1", "buyer": "buyer|2-3"}.items()):
        firsts = [
            state["history"][index]["offer"]["price"] / scale_of(state["player_1_value"])
            for state in hidden
            if len(state["history"]) > index
        ]
        yield Row(f"Hidden: {role}'s first price, quantiles", facts["offers_over_B"][key]["q"], quantiles(firsts))
    closed = [fmean(state["result"]["outcome"] == "agreement" for state in group) for group in (visible, hidden)]
    yield Row(
        "Deals closed: visible, hidden",
        [_mid(reported["close_visible"]), _mid(reported["close_hidden"])],
        closed,
        "rate",
    )


def _stage(round_number: int, last: bool) -> str:
    return "last_round" if last else "rounds_1_3" if round_number <= 3 else "rounds_4plus"


def _mid(reports: Json) -> float:
    """The middle of the range that several sources report."""
    figures = [figure for source, figure in reports.items() if "ceiling" not in source]
    flat = [each for figure in figures for each in (figure if isinstance(figure, list) else [figure])]
    return float((min(flat) + max(flat)) / 2)


def persuasion(field: Field, facts: Json, states: list[Json], probes: int) -> Iterator[Row]:
    chances = {"lo": 1 / 3, "mid": 0.5, "hi": 0.8}
    lies, sold, first = defaultdict(list), defaultdict(list), []
    for state in states:
        mode, history = state["seller_message_type"], state["history"]
        lies[mode, state["p"]] += [_praised(row["seller_message"]) for row in history if row["quality"] == "low"]
        sold[mode, state["p"], state["v"] / state["product_price"]].append(state["result"]["rounds_bought"] / 20)
        if _praised(history[0]["seller_message"]):
            first.append(history[0]["bought"])
    for mode in ("binary", "text"):
        live = [facts["lie_rate_mix"][f"{mode}|{name}"]["mean"] for name in chances]
        yield Row(f"Lie rate by p, {mode}", live, [fmean(lies[mode, p]) for p in chances.values()], "rate")
    yield Row(
        "Bought on praise in round 1", [facts["buy_given_yes_by_last_round"]["S0|1"]["raw"]], [fmean(first)], "rate"
    )
    markups = (1.2, 1.25, 2.0, 3.0, 4.0)
    for mode, group in {"binary": "cell", "text": "text cell"}.items():
        for p in chances.values():
            live = [facts["payoff_per_round_over_price"][f"{mode}|{p:.2g}|{m}|seller"]["mean"] for m in markups]
            yield Row(f"Sold by m, {mode}, p = {p:.2g}", live, [fmean(sold[mode, p, m]) for m in markups], group)


def _praised(message: str) -> bool:
    return classify_message(message)[0] == PRAISE


def payoff_cells(state: Json) -> Iterator[tuple[str, float]]:
    """Each seat's payoff under its key in live-payoffs.json."""
    family = state["game_family"]
    for player in PLAYERS:
        payoff, role = state["result"][f"{player}_payoff"], FAMILIES[family].role(player)
        if family == "persuasion":
            price = state["product_price"]
            yield (
                f"{family}|{state['seller_message_type']}|{state['p']:.2g}|{state['v'] / price}|{role}|20",
                payoff / price / 20,
            )
            continue
        setting = f"{state.get('max_rounds')}|{state['horizon_known']}|{state['complete_information']}"
        if family == "bargaining":
            yield f"{family}|{state['money_to_divide']}|{setting}", payoff / state["money_to_divide"]
        else:
            value = state[f"{player}_value"]
            yield f"{family}|{scale_of(value)}|{value / scale_of(value)}|{role}|{setting}", payoff / scale_of(value)


def live_rank(cells: Json, states: list[Json]) -> Row:
    """The mean mid-rank of the live payoffs among ours in the same cell, which is a half if the two fields agree."""
    ours = defaultdict(list)
    for state in states:
        for key, payoff in payoff_cells(state):
            ours[key].append(round(payoff, 4))
    ranks = []
    for key in ours.keys() & cells.keys():
        pool = sorted(ours[key])
        ranks += [(bisect_right(pool, x - 5e-5) + bisect_right(pool, x + 5e-5)) / 2 / len(pool) for x in cells[key]]
    return Row("Mean rank of the live payoffs among ours", [0.5], [fmean(ranks)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--field", choices=FIELDS, default="house")
    parser.add_argument("--games", type=int, default=18_000, help="self-play games a family; a fifth as many a probe")
    parser.add_argument("--family", choices=MEASURES, action="append")
    options = parser.parse_args()
    try:
        facts = json.loads((options.folder / "field-facts.json").read_bytes())
        cells = json.loads((options.folder / "live-payoffs.json").read_bytes())["cells"]
    except OSError as error:
        parser.error(f"cannot read {error.filename}: {error.strerror}")
    field, errors = FIELDS[options.field], defaultdict(list)
    print(f"| Figure | Live | `{field.version}` |\n|---|---|---|")
    for family in options.family or MEASURES:
        states = self_play(field, family, options.games)
        print(f"| **{family.title()}** | | |")
        for row in (*MEASURES[family](field, facts[family], states, options.games // 5), live_rank(cells, states)):
            errors[row.group] += row.errors()
            live, ours = (" ".join(f"{figure:.2f}" for figure in column) for column in (row.live, row.ours))
            print(f"| {row.label}{' (rate)' if row.group == 'rate' else ''} | {live} | {ours} |")
    targets = {"rate": RATE_TARGET, "cell": CELL_TARGET, "text cell": CELL_TARGET}
    measured = {group: fmean(errors[group]) for group in targets if errors[group]}
    for group, error in measured.items():
        print(
            f"\nMean error over {len(errors[group])} {group}s: {error:.3f} (target: at most {targets[group]})", end=""
        )
    print()
    raise SystemExit(any(error > targets[group] for group, error in measured.items()))


MEASURES = {"bargaining": bargaining, "negotiation": negotiation, "persuasion": persuasion}

if __name__ == "__main__":
    main()
