"""Plays games through the tools as a careless person would, and finds the faults in what that person is told."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field

from glee_mcp.games import FAMILIES, menu_of, money, random_move

CODE = re.compile(r"[{}\[\]]|\w_\w|[a-z][A-Z]|\b(?:None|null|nan|inf|walkaway|True|False)\b|\$-|-\$0\b|  |\.\.(?!\.)")
TWO_WAYS = re.compile(
    r"no deal (?:pays|would|could)|nothing to inflation;|house (?:field|opp)|temper|round 95\b.*cut|cut.*round 95\b",
    re.IGNORECASE,
)
AMOUNT = r"\$([\d,]+(?:\.\d+)?)"
EXCUSES = re.compile(r"instead, .*, but |all the same: ")
IDLE = "Never buying again would leave you"
PLANS = re.compile(r"the plan is to|An offer with a better chance|expect no deal")


def off_grid_settings(family, rng):
    rounds, amount = rng.choice((1, 2, 3, 6, 15, 31)), rng.choice((1, 7, 350, 8000, 123_456.78))
    if family == "bargaining":
        return f"max_rounds={rounds}, money_to_divide={amount}, delta_1={rng.choice((0.5, 0.87, 0.99, 1))}"
    if family == "negotiation":
        buyer = round(amount * rng.choice((1, 1.05, 1.4, 3)), 2)
        return f"max_rounds={rounds}, player_1_value={amount}, player_2_value={buyer}"
    if family == "persuasion":
        low, high = rng.choice(((0, 0.9), (0.3, 1.5), (0.8, 6), (1, 2), (1.2, 2)))
        worth = f"product_price={10 * amount:.2f}, u={10 * amount * low:.2f}, v={10 * amount * high:.2f}"
        chance = f"p={rng.choice((0, 0.1, 0.6, 0.95, 1))}, is_buyer_know_p={rng.random() < 0.7}"
        return f"total_rounds={rounds}, {worth}, {chance}"
    return f"max_rounds={rounds}"


def amounts(pattern, text):
    found = re.search(pattern.replace("$", AMOUNT), text)
    return found and [float(each.replace(",", "")) for each in found.groups()]


def advice_faults(advice, view):
    why, move, verdict = advice["why"], advice["move"], advice["verdict"]
    if any(other["expected_payoff"] > advice["expected_payoff"] for other in advice["alternatives"]):
        if not EXCUSES.search(why):
            yield "an alternative brings more, with no word why"
    elif " instead, " in why:
        yield "it excuses a move that brings the most"
    if (pair := amounts("Accepting pays you $, and playing on should bring about $", why)) and pair[0] > pair[1]:
        yield from ["it rejects more than it expects, with no word why"] * (not EXCUSES.search(why))
    if (pair := amounts("pays you $ for certain. Playing on should bring only about $", why)) and pair[0] < pair[1]:
        yield "it accepts less than it expects, with no word why"
    if view["phase"] == "buyer_decision":
        buys = move["decision"] == "yes"
        if advice["expected_payoff"] < view["buyer_total_payoff"] - 0.011:
            told = [why, *[verdict] * ("The advisor would" in verdict)]
            yield from ["its plan pays less than doing nothing, with no word why" for text in told if IDLE not in text]
        if not re.search("Buy" if buys else "Pass", why) or (buys != ("gains you" in why) and not EXCUSES.search(why)):
            yield "the buyer's odds speak against its move"
    elif "current_quality" in view:
        recommends = move.get("decision", "") == "yes" or move.get("message", "").startswith("Yes")
        if ("That is a lie" in why) != (recommends and view["current_quality"] == "low"):
            yield "a lie is not called one"
    elif "bid" not in move and advice.get("chance", 1) < 0.095 and not PLANS.search(why):
        yield "a stall comes with no plan"
    if advice["expected_payoff"] < 0 and view["phase"] != "buyer_decision":
        yield "its plan pays less than walking away"
    if (price := amounts("accept a price of about $", advice["beliefs"])) and view["phase"] == "decision":
        is_selling = view["current_player"] == "player_1"
        if (view["last_offer"]["price"] - price[0]) * (1 if is_selling else -1) > 0.011:
            yield "the opponent would accept only less than it has offered"
    if "worth the risk" in why and " instead, " in why:
        yield "a lie is worth its risk, and also costs money"
    if "expect no deal" in why and "would probably accept" in advice["beliefs"]:
        yield "it expects both no deal and an acceptance"
    if any(money(move[key]) not in why for key in ("alice_gain", "product_price", "my_share", "bid") if key in move):
        yield "the reason does not name the move"
    gap = advice["proposed"]["expected_payoff"] - advice["expected_payoff"]
    if ("worse than" in verdict and gap >= 0) or ("brings more" in verdict and gap <= 0):
        yield "the verdict contradicts its figures"


def review_faults(game):
    summary = game["summary"]
    if money(abs(game["your_payoff"])) not in summary or f"percentile {game['percentile'] * 100:.0f}" not in summary:
        yield from ["the review and its figures differ"] * (abs(game["percentile"] * 100 % 1 - 0.5) > 0.01)
    if ("rewind_round" in game) != ("rewind to round" in summary):
        yield "the round to rewind to is not both in words and data"
    if "the advisor" not in summary:
        yield "the review has no yardstick"
    better = amounts(r"the advisor gets $ \(", summary)
    if game["game_family"] == "first-price-auction" and re.search("later rounds|whole game", summary):
        yield "it counts later rounds for a single bid"
    if "bad luck held" in summary and "gets only" in summary:
        yield "it blames luck for a game that beat the advisor"
    if "most possible" in summary and better and better[0] > game["your_payoff"]:
        yield "the advisor gets more than the most possible"


@dataclass
class Reading:
    """What was read in some games, and each fault with its text."""

    counts: Counter = field(default_factory=Counter)
    texts: list = field(default_factory=list)
    faults: list = field(default_factory=list)

    def read(self, kind, text, faults=()):
        self.counts[kind] += 1
        self.texts.append((kind, text))
        found = [f"it has {match[0]!r}" for pattern in (CODE, TWO_WAYS) if (match := pattern.search(text))]
        self.faults += [(fault, text) for fault in (*found, *faults)]

    async def play(self, host, family, role, settings, rng):
        game = await host.start(family, role=role, settings=settings)
        careless = rng.choice((0.0, 0.2, 0.6))
        while game["status"] != "finished":
            view = game["raw"]["game_state"]
            own = random_move(menu_of(game["raw"]), view, rng)
            advice = await host.advise(game_id=game["game_id"], **own)
            self.read("turn", " ".join([game["summary"], *game.get("notes", ())]))
            self.read("advice", f"{advice['why']} {advice['beliefs']} {advice['verdict']}", advice_faults(advice, view))
            move = {"game_id": game["game_id"], "round": game["round"], **own}
            game = await host.move(**move if rng.random() < careless else advice["move"], allow_loss=True, full=True)
        self.read("review", game["summary"], review_faults(game))


async def read_games(host, seed, laps):
    """In each lap, a game in each seat of each family. Half are off the grid."""
    rng, reading = random.Random(seed), Reading()
    for lap in range(laps):
        for name, family in FAMILIES.items():
            for seat, role in enumerate(family.roles):
                settings = off_grid_settings(name, rng) if (lap + seat) % 2 else None
                await reading.play(host, name, role, settings, rng)
    return reading
