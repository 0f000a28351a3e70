"""The tables of persuasion: the sellers' types, when buyers follow a pitch, and both seats' rank curves."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from typing import cast

from glee_mcp.advisor.persuasion import seller
from glee_mcp.advisor.persuasion.buyer import GAINS, LOSSES
from glee_mcp.advisor.persuasion.planning import odds_of, setting_of
from glee_mcp.advisor.persuasion.seller_belief import SELLER_TYPES
from glee_mcp.advisor.persuasion.seller_messages import is_pitch
from glee_mcp.arena.house import Field
from glee_mcp.games import FAMILIES, Json, Match
from glee_mcp.games.persuasion.state import PersuasionState
from scripts.fit_advisor.ranks import mid_ranks, self_play

POOL_GAMES = 250
"""Games in each configuration, for its rank curves and its sellers' types."""
TRIALS = 450
"""Games in each configuration in which we sell, lying at random, to see what buyers put up with."""
EVEN_SHARE = 0.15
"""The part of the prior on types that is spread evenly, for sellers whom no fitted field has."""
SMOOTHING = 6
"""How many sightings the chance in a broader mood counts for, in a narrower one."""

MOODS = (
    "content",
    *(f"new|{warnings}" for warnings in range(4)),
    *(f"out|{refusals}|{amends}" for refusals, amends in product((1, 2, 3), range(3))),
    *(
        f"stung|{novelty}|{level}|{tone}"
        for novelty, level, tone in product(
            ("first", "worse", "known"), range(seller.WORST, seller.BEST + 1), ("frank", "glib")
        )
    ),
)


def fit(fields: Sequence[Field], rng: random.Random, effort: float) -> Json:
    games: dict[str, list[Match]] = defaultdict(list)
    sightings: dict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for config in FAMILIES["persuasion"].grid():
        if config["product_price"] == 100:
            setting, mode = (
                setting_of(config["p"], odds_of(cast(PersuasionState, config))),
                config["seller_message_type"],
            )
            games[f"{mode}|{setting}"] += self_play(fields, "persuasion", config, POOL_GAMES * effort, rng)
            for _ in range(round(TRIALS * effort) * (mode == "binary")):
                sightings[setting].update(_sell(rng.choice(fields), config, rng))
    return {
        "habits": {setting: _habits(matches) for setting, matches in games.items()},
        "follows": {setting: _follows(seen) for setting, seen in sightings.items()},
        "seller_ranks": {
            setting: mid_ranks((_per_price(match, 1) / match.state["total_rounds"] for match in matches), seller.SALES)
            for setting, matches in games.items()
        },
        "buyer_ranks": {setting: _buyer_ranks(matches) for setting, matches in games.items()},
    }


def _per_price(match: Match, player: int) -> float:
    return float(match.state["result"][f"player_{player}_payoff"] / match.state["product_price"])


def _buyer_ranks(matches: Sequence[Match]) -> Json:
    state, payoffs = matches[0].state, [_per_price(match, 2) for match in matches]
    ideal = state["p"] * odds_of(cast(PersuasionState, state)) * state["total_rounds"]
    return {"losses": mid_ranks(payoffs, LOSSES), "gains": mid_ranks((payoff / ideal for payoff in payoffs), GAINS)}


def _habits(matches: Sequence[Match]) -> list[float]:
    """The mixture of `SELLER_TYPES` that best explains what sellers said, by expectation-maximisation."""
    likelihoods = []
    for match in matches:
        total = match.state["total_rounds"]
        said = [
            (row["round"] / total, row["quality"] == "high", is_pitch(row["seller_message"]))
            for row in match.state["history"]
        ]
        chances = [[kind.pitches if good else kind.lie_rate(at) for at, good, _ in said] for kind in SELLER_TYPES]
        likelihoods.append(
            [math.prod(c if pitch else 1 - c for c, (_, _, pitch) in zip(each, said, strict=True)) for each in chances]
        )
    shares = [1 / len(SELLER_TYPES)] * len(SELLER_TYPES)
    for _ in range(20):
        joint = [[share * each for share, each in zip(shares, row, strict=True)] for row in likelihoods]
        totals = [sum(row) for row in joint]
        shares = [
            sum(each / total for each, total in zip(column, totals, strict=True)) / len(joint)
            for column in zip(*joint, strict=True)
        ]
    return [round((1 - EVEN_SHARE) * share + EVEN_SHARE / len(SELLER_TYPES), 3) for share in shares]


def _sell(field: Field, config: Json, rng: random.Random) -> list[tuple[str, bool]]:
    """The buyer's mood at each pitch of one game, and whether it bought."""
    match = Match.start("persuasion", config, rng.getrandbits(48))
    buyer = field.opponent("persuasion", "player_2", config, rng.getrandbits(48))
    record, seen = seller.SellerRecord(odds_of(cast(PersuasionState, config))), []
    rate, start = rng.choice((0.2, 0.5, 1.0)), rng.choice((0, 0, 3, 8, 14))
    while not match.over:
        good = match.state["current_quality"] == "high"
        pitched = good or (match.state["round"] > start and not record.refusals and rng.random() < rate)
        match.play({"decision": "yes" if pitched else "no"})
        bought = match.play(buyer.move(match.view("player_2")))["decision"] == "yes"
        if pitched:
            seen.append((record.mood(), bought))
        record.note(pitched, bought, good)
    return seen


def _follows(seen: Counter[tuple[str, bool]]) -> dict[str, float]:
    """For each mood, the chance of a sale; a rare mood borrows from those whose names begin as its does."""
    follows = {}
    for mood in MOODS:
        chance, parts = 0.5, mood.split("|")
        for depth in range(1, len(parts) + 1):
            alike = [(bought, n) for (other, bought), n in seen.items() if other.split("|")[:depth] == parts[:depth]]
            sales = sum(n for bought, n in alike if bought)
            chance = (sales + SMOOTHING * chance) / (sum(n for _, n in alike) + SMOOTHING)
        follows[mood] = round(min(max(chance, 0.005), 0.995), 3)
    return follows
