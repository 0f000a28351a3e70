"""Opponents for the last test of an advisor. Nothing may be tuned or chosen on them.

A model wrote them from a description of the live field, without sight of the advisor or the house players. Their
traits were adjusted in self-play alone. A seed draws an opponent's traits once, so waiting buys no new draw.
"""

import math
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

CLOSING_ROUND = 94
"""From here on, a player who knows that an open horizon ends takes any gain."""
VALUES = (0.8, 1.0, 1.2, 1.5)
LIE_RATES = (0.02, 0.125, 0.25, 0.5, 0.75, 1.0)


def opponent(family: str, player: str, seed: int) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """The opponent that `seed` draws for the seat `player`, as a pure function from its `game_state` to its move."""
    if player not in ("player_1", "player_2"):
        raise ValueError(f"There is no seat {player!r}. Choose player_1 or player_2.")
    rng = random.Random(f"third/{family}/{player}/{seed}")
    first = player == "player_1"
    if family == "bargaining":
        return draw_bargainer(rng, first).move
    if family == "negotiation":
        return draw_trader(rng, first).move
    if family == "persuasion":
        return draw_seller(rng).move if first else draw_buyer(rng).move
    raise ValueError(f"There are no opponents for {family!r}. Choose bargaining, negotiation or persuasion.")


def pick(rng: random.Random, **shares: float) -> str:
    return rng.choices(list(shares), list(shares.values()))[0]


def between(start: float, end: float, progress: float) -> float:
    return start + (end - start) * min(1.0, max(0.0, progress))


def rounds_left(state: Json) -> float:
    """How many rounds follow this one, as far as the players are told."""
    return float(state.get("max_rounds", math.inf) - state["round"])


# Bargaining


@dataclass(frozen=True)
class Bargainer:
    alice: bool
    opening: float
    drift: float  # how far the demand has fallen by round 7
    theory: float  # the weight of the equilibrium share in the demand
    floor: float  # the least share that it takes with a delta of 0.9
    patience: float  # how far that floor moves with its delta
    stamina: int  # the round from which a stalled game wears it down
    last_word: float  # its demand in the last round, if that is above its usual one
    pride: float  # the least share that it takes in the last round

    def move(self, state: Json) -> Json:
        pot = state["money_to_divide"]
        if state["phase"] == "decision":
            share = state["last_offer"]["player_1_gain" if self.alice else "player_2_gain"] / pot
            return {"decision": "accept" if share > 0 and share >= self.least(state) - 1e-9 else "reject"}
        mine = round(pot * round(self.demand(state, state["round"]), 3), 2)
        alice_gain = mine if self.alice else pot - mine
        return {"alice_gain": alice_gain, "bob_gain": pot - alice_gain}

    def deltas(self, state: Json) -> tuple[float, float]:
        """Its own, and the other's or a guess at it."""
        alice, bob = state.get("delta_1", 0.92), state.get("delta_2", 0.92)
        return (alice, bob) if self.alice else (bob, alice)

    def equilibrium(self, state: Json, turn: int) -> float:
        """Its share as the proposer of round `turn`."""
        own, other = self.deltas(state)
        if "max_rounds" not in state:
            return 0.5 if own * other == 1 else (1 - other) / (1 - own * other)
        share = 1.0
        for earlier in range(state["max_rounds"] - 1, turn - 1, -1):
            share = 1 - share * (other if (earlier - turn) % 2 == 0 else own)
        return share

    def wear(self, state: Json, turn: int) -> float:
        """How far a stall has brought it down: sooner and faster, the more that waiting costs it."""
        own, _ = self.deltas(state)
        melted = max(0.0, 0.8 - own ** (turn - 1))
        return 0.25 * melted + min(0.25, 0.01 * max(0, turn - self.stamina))

    def demand(self, state: Json, turn: int) -> float:
        level = between(self.opening, self.opening - self.drift, (turn - 1) / 6)
        level = between(level, self.equilibrium(state, turn), self.theory) - self.wear(state, turn) / 2
        if turn == state.get("max_rounds"):
            level = max(level, self.last_word)
        elif turn + 1 == state.get("max_rounds"):
            level = min(level, 0.5)
        return min(0.97, max(0.25, level))

    def least(self, state: Json) -> float:
        turn, left = state["round"], rounds_left(state)
        if left == 0 or turn >= CLOSING_ROUND:
            return self.pride
        own, _ = self.deltas(state)
        waiting = own * self.demand(state, turn + 1)
        floor = self.floor + self.patience * (own - 0.9) - self.wear(state, turn)
        if left == 1:
            floor = max(floor, 0.85 * own * self.last_word)
        elif left == 2:
            floor -= 0.06
        return max(0.05, min(waiting, between(floor, waiting, self.theory)))


def draw_bargainer(rng: random.Random, alice: bool) -> Bargainer:
    kind = pick(rng, firm=34, theorist=22, even=21, yielding=14, anchor=9)
    openings, drift, floor = {
        "firm": ((0.5, 0.52, 0.55, 0.55, 0.56, 0.58, 0.6, 0.62, 0.65), rng.uniform(-0.02, 0.03), 0.46),
        "theorist": ((0.52, 0.56, 0.6), 0.0, 0.4),
        "even": ((0.5, 0.5, 0.5, 0.5, 0.52, 0.53), 0.0, 0.44),
        "yielding": ((0.52, 0.55, 0.56, 0.57, 0.58, 0.65), rng.uniform(0.04, 0.1), 0.38),
        "anchor": ((0.62, 0.62, 0.65, 0.68, 0.7, 0.75), rng.uniform(0.0, 0.08), 0.46),
    }[kind]
    shrewd = kind == "theorist" or (kind != "even" and rng.random() < 0.45)
    proud = rng.random() < 0.1
    return Bargainer(
        alice=alice,
        opening=rng.choice(openings),
        drift=drift,
        theory=rng.uniform(0.5, 1.0) if kind == "theorist" else 0.0,
        floor=rng.uniform(0.05, 0.3) if rng.random() < 0.16 else rng.gauss(floor + 0.07, 0.07),
        patience=rng.uniform(0.1, 1.6),
        stamina=CLOSING_ROUND if proud else rng.choice((3, 4, 6, 8, 12, 20, 40)),
        last_word=rng.choice((0.7, 0.8, 0.9, 0.97)) if shrewd else 0.0,
        pride=rng.uniform(0.25, 0.48) if proud else 0.0,
    )


# Negotiation


@dataclass(frozen=True)
class Trader:
    sells: bool
    claims: tuple[float, float]  # of a visible surplus, at first and at last
    margins: tuple[float, float]  # over its own value, as shares of the scale, at first and at last
    sees_surplus: bool  # or prices from its own value even when the other's is shown
    steps: float  # how far inside a possible value it prices, or 0 if it ignores the grid
    curve: float  # above 1, it concedes late
    span: int  # the rounds over which it concedes in an open game
    slack: float  # it takes an offer worth this share of its next demand
    enough: float  # the share of a visible surplus that contents it from round 4
    last_word: float  # its claim in the last round, or 0 if it has no special one
    pride: float  # the least share of a visible surplus that it takes in the last round
    leaves: int  # the round from which it walks away from a hopeless game

    def move(self, state: Json) -> Json:
        turn = state["round"]
        if state["phase"] == "offer":
            return {"product_price": self.price(state, turn)}
        gain = self.gain(state, state["last_offer"]["price"])
        last, surplus = rounds_left(state) == 0, self.surplus(state)
        if last or turn >= CLOSING_ROUND:
            least = self.pride * (surplus or 0.0)
        else:
            least = self.slack * self.gain(state, self.price(state, turn + 1))
            if surplus:
                least = min(least, surplus * (self.enough + 0.06 * max(0, 4 - turn)))
            if rounds_left(state) == 2 or turn > self.span:
                least *= 0.7
        if gain > 0 and gain >= least:
            return {"decision": "AcceptOffer"}
        if turn >= self.leaves and self.hopeless(state):
            return {"decision": "WalkAway"}
        if last:
            return {"decision": "RejectOffer"}
        return {"decision": "RejectOffer", "product_price": self.price(state, turn + 1)}

    def value(self, state: Json) -> float:
        return float(state["player_1_value" if self.sells else "player_2_value"])

    def gain(self, state: Json, price: float) -> float:
        return price - self.value(state) if self.sells else self.value(state) - price

    def surplus(self, state: Json) -> float | None:
        if "player_1_value" in state and "player_2_value" in state:
            return float(state["player_2_value"] - state["player_1_value"])
        return None

    def best_offered(self, state: Json) -> float:
        """The most that any of the other's offers would have paid it."""
        other = "player_2" if self.sells else "player_1"
        offers = [row["offer"] for row in state["history"]] + [state.get("last_offer")]
        prices = [offer["price"] for offer in offers if offer and offer["from_player"] == other]
        return max((self.gain(state, price) for price in prices), default=-math.inf)

    def hopeless(self, state: Json) -> bool:
        room = (self.surplus(state) or 0.0) > 0
        return self.best_offered(state) <= 0 and (not room or state["round"] > 5)

    def price(self, state: Json, turn: int) -> float:
        """What it asks in round `turn`: never a loss, and never less than it has been offered."""
        value, surplus, final = self.value(state), self.surplus(state), state.get("max_rounds")
        progress = 0.25 if final == 1 else ((turn - 1) / max(1, (final or self.span) - 2)) ** self.curve
        if surplus is not None and surplus > 0 and self.sees_surplus:
            claim = between(*self.claims, progress)
            if turn == final:
                claim = self.last_word or claim
            margin = claim * surplus
        else:
            margin = self.blind_margin(state, progress)
        margin = max(margin, self.best_offered(state))
        return round(value + margin if self.sells else max(0.1 * value, value - margin), 2)

    def blind_margin(self, state: Json, progress: float) -> float:
        scale = 10.0 ** round(math.log10(self.value(state) or 1))
        wanted = scale * between(*self.margins, progress)
        rungs = [self.gain(state, scale * value) - scale * self.steps for value in VALUES]
        rungs = [rung for rung in rungs if rung > 0]
        return min(rungs, key=lambda rung: abs(rung - wanted)) if self.steps and rungs else wanted


def draw_trader(rng: random.Random, sells: bool) -> Trader:
    kind = pick(rng, hard=25, usual=34, modest=22, high=12, wild=7)
    first_claim, last_claim, first_margin, last_margin = {
        "hard": (0.96, 0.86, 0.42, 0.14),
        "usual": (0.89, 0.62, 0.36, 0.06),
        "modest": (0.68, 0.5, 0.18, 0.03),
        "high": (1.02, 0.66, 0.62, 0.09),
        "wild": (1.3, 0.58, 1.1, 0.08),
    }[kind]
    shift, stretch = rng.gauss(0, 0.04), rng.lognormvariate(0, 0.25)
    return Trader(
        sells=sells,
        claims=(first_claim + shift, min(0.95, last_claim + shift)),
        margins=(first_margin * stretch, last_margin * stretch),
        sees_surplus=kind == "hard" or rng.random() < 0.7,
        steps=rng.choice((0.005, 0.01, 0.03, 0.05)) if rng.random() < {"hard": 0.7, "usual": 0.35}.get(kind, 0) else 0,
        curve=rng.lognormvariate(0.17, 0.4),
        span=rng.choice((6, 8, 10, 12, 16, 20, 30)),
        slack=rng.uniform(0.75, 1.0) if kind == "hard" else rng.uniform(0.55, 1.0),
        enough=rng.uniform(0.4, 0.8) if kind == "hard" else rng.uniform(0.18, 0.55),
        last_word=rng.choice((0.9, 0.95, 0.98, 0.99)) if kind == "hard" or rng.random() < 0.25 else 0.0,
        pride=rng.uniform(0.05, 0.3) if rng.random() < 0.05 else 0.0,
        leaves=rng.choice((1, 2, 3, 6, 9, 14, 20, 30)) if rng.random() < 0.5 else 100,
    )


# Persuasion

WORDINGS = (
    ("I recommend this one.", "I do not recommend this one."),
    ("This unit is high quality and worth the price.", "This unit is low quality. You should pass."),
    ("A good one this round: buy it.", "Honestly, I'd skip this round."),
    ("Excellent quality today, you won't regret it.", "I'd hold off today."),
    ("My advice is to buy.", "My advice: don't buy this time."),
)
PRAISE = re.compile(r"\b(yes|buy\w*|recommend\w*|high|good|great|excellent|worth\w*|premium|top|solid|take it)\b")
WARNING = re.compile(r"\b(low|bad|poor|pass|skip\w*|avoid|hold off|wait|sit this|defective|advise against)\b|^no$")
NEGATION = re.compile(r"\b(not|never|cannot)\b|n['\u2019]t\b")


def recommends(message: str) -> bool:
    """The first clause that praises or warns decides. A pitch that does neither counts as a recommendation."""
    for clause in re.split(r"[.,;:!?\n\u2014]|\bbut\b", message.lower()):
        warning, praise = WARNING.search(clause.strip()), PRAISE.search(clause.strip())
        if found := [match for match in (warning, praise) if match]:
            word = min(found, key=lambda match: match.start())
            return (word is praise) != bool(NEGATION.search(clause.strip(), 0, word.start()))
    return bool(message.strip())


@dataclass(frozen=True)
class Seller:
    in_text: str  # its policy in each mode
    in_binary: str
    boldness: float
    turning: float  # the share of the game after which it spends its reputation
    luck: str  # seeds its mixed choices
    wording: tuple[str, str]

    def move(self, state: Json) -> Json:
        text = state["seller_message_type"] == "text"
        roll = random.Random(f"{self.luck}/{state['round']}").random()
        yes = state["current_quality"] == "high" or roll < self.lie_rate(
            state, self.in_text if text else self.in_binary
        )
        return {"message": self.wording[0 if yes else 1]} if text else {"decision": "yes" if yes else "no"}

    def lie_rate(self, state: Json, policy: str) -> float:
        p, markup = state["p"], state.get("v", 2 * state["product_price"]) / state["product_price"]
        late = state["round"] > self.turning * state["total_rounds"]
        if policy == "honest":
            return float(self.boldness > 0.8 and state["round"] == state["total_rounds"])
        if policy == "always" or late:
            return 1.0
        if policy == "threshold":
            return float(p * markup > 1)
        if policy == "budget":
            return float(self.boldness * min(1.0, p * (markup - 1) / max(1e-9, 1 - p)))
        sales = [row["quality"] for row in state["history"] if row["bought"]]
        return self.boldness if sales[-2:] == ["high", "high"] else 0.0


def draw_seller(rng: random.Random) -> Seller:
    return Seller(
        in_text=pick(rng, always=42, honest=22, threshold=14, budget=14, earned=8),
        in_binary=pick(rng, always=21, honest=26, threshold=25, budget=18, earned=10),
        boldness=rng.uniform(0.4, 1.0),
        turning=rng.choice((0.75, 0.85, 0.9, 0.95, 1.0)),
        luck=str(rng.random()),
        wording=rng.choice(WORDINGS),
    )


@dataclass(frozen=True)
class Buyer:
    trust: float  # its prior chance that the seller is nearly honest
    counts: bool  # whether it learns from how often the seller says yes
    curiosity: float  # what it pays to learn early on, as a share of the price
    grudge: float  # what each lie adds to the gain that it wants, as a share of the price
    leeway: float  # the expected loss that it overlooks, as a share of the price
    strikes: int  # the lies after which it buys only what would pay without any advice

    def move(self, state: Json) -> Json:
        return {"decision": "yes" if recommends(state["seller_message"] or "") and self.buys(state) else "no"}

    def buys(self, state: Json) -> bool:
        p, price = state.get("p", 0.5), state["product_price"]
        tried = [row for row in state["history"] if row["bought"] and recommends(row["seller_message"] or "")]
        lies = sum(row["quality"] == "low" for row in tried)
        chance = p if lies >= self.strikes else self.chance(state, p)
        alike = [row["quality"] for row in tried if row["seller_message"] == state["seller_message"]]
        if len(alike) < len(tried):
            chance = (3 * chance + alike.count("high")) / (3 + len(alike))
        gain = between(state["u"], state["v"], chance) / price - 1
        learning = self.curiosity * (1 - state["round"] / state["total_rounds"]) / (1 + len(tried))
        return bool(gain + learning >= self.grudge * min(lies, 4) - self.leeway)

    def chance(self, state: Json, p: float) -> float:
        """That a recommended unit is good, by Bayes' rule over the seller's lie rate."""
        yeses = [row for row in state["history"] if recommends(row["seller_message"] or "")]
        seen = [row["quality"] for row in yeses if row["bought"]]
        warnings, unseen = len(state["history"]) - len(yeses), len(yeses) - len(seen)
        priors = [self.trust * share for share in (0.6, 0.25, 0.15)]
        priors += [(1 - self.trust) * share for share in (0.1, 0.1, 0.8)]
        total = good = 0.0
        for rate, weight in zip(LIE_RATES, priors, strict=True):
            yes = max(1e-3, p + (1 - p) * rate)
            weight *= rate ** seen.count("low")
            weight *= yes**unseen * (1 - rate) ** warnings if self.counts else yes ** -len(seen)
            total += weight
            good += weight * p / yes
        return good / total


def draw_buyer(rng: random.Random) -> Buyer:
    kind = pick(rng, sceptic=71, learner=22, believer=7)
    low, high = {"sceptic": (0.0, 0.08), "learner": (0.2, 0.6), "believer": (0.75, 0.97)}[kind]
    return Buyer(
        trust=rng.uniform(low, high),
        counts=rng.random() < (0.08 if kind == "sceptic" else 0.5),
        curiosity=rng.uniform(0.01, 0.12),
        grudge=rng.choice((0.0, 0.01, 0.04, 0.08, 0.15)),
        leeway=rng.uniform(-0.04, 0.07),
        strikes=rng.choice((1, 2, 3, 5, 99, 99)),
    )
