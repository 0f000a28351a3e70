"""The house's sellers and buyers, fitted to live play."""

from abc import abstractmethod
from typing import NamedTuple

from glee_mcp.arena.house.calibrated import phrases
from glee_mcp.arena.house.calibrated.seller_messages import PRAISE, WARNING, classify_message, readings_in_words
from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import Action
from glee_mcp.games.persuasion.state import PersuasionState, said

ASSUMED_CHANCE = 0.5
"""What a buyer takes `p` to be if it is hidden."""
SAME_WORDING = 4
"""How many purchases made on other words weigh as much as one made on the present words."""
CAUTION = 0.03
"""What a Bayesian buyer takes off its belief, so that it passes on a unit that would only break even."""
LIE_RATES = (0.02, 0.3, 0.65, 0.99)
"""The rates of lying about bad units that a Bayesian buyer thinks possible."""


class SellerTraits(NamedTuple):
    binary: float
    """How often it lies about a bad unit in binary mode, when nothing else decides it."""
    text: float
    turn: float = 0.0
    """The part of the game after which it always lies; 0 if it never turns."""


class LieRateSeller(Opponent):
    """Recommends every good unit, and bad ones at its own rate."""

    traits: SellerTraits

    def draw_parameters(self, rng: HashRandom) -> None:
        self.turn = self.traits.turn + rng.uniform(-0.12, 0.12) if self.traits.turn else 1.0
        self.first_line = rng.index(len(phrases.PRAISE))
        self.lines = 1 + rng.index(3)

    def lie_rate(self, view: PersuasionState) -> float:
        return self.traits.text if view["seller_message_type"] == "text" else self.traits.binary

    def move(self, view: PersuasionState) -> Action:
        now = view["round"]
        praises = (
            view["current_quality"] == "high"
            or now > self.turn * view["total_rounds"]
            or self.rng.for_round(now) < self.lie_rate(view)
        )
        if view["seller_message_type"] != "text":
            return {"decision": "yes" if praises else "no"}
        lines = phrases.PRAISE if praises else phrases.WARNINGS
        return {"message": lines[(self.first_line + now % self.lines) % len(lines)]}


def _break_even(view: PersuasionState) -> float:
    """The chance of high quality at which a purchase pays nothing; above 1 if none can pay."""
    price, high, low = view["product_price"], view["v"], view["u"]
    return round((price - low) / (high - low), 9) if high > max(low, price) else 2.0


class CalculatingSeller(LieRateSeller):
    """Lies as often as a committed seller could, while a recommendation is still worth following."""

    def lie_rate(self, view: PersuasionState) -> float:
        p = view["p"]
        if "v" not in view:
            return 1.0 if p > 0.75 else super().lie_rate(view)
        needed = _break_even(view)
        return 1.0 if p >= needed else p * (1 - needed) / (needed * (1 - p)) if p < 1 else 0.0


class OpportunistSeller(LieRateSeller):
    """Lies freely to a buyer who should buy blind. If it cannot tell, it lies until the buyer passes on its word."""

    def lie_rate(self, view: PersuasionState) -> float:
        if "v" in view:
            return 1.0 if view["p"] > _break_even(view) + 1e-6 else super().lie_rate(view)
        history = view["history"]
        heeded = [row["bought"] for row in history if row["quality"] == "high"]
        return 1.0 if heeded and all(heeded) else super().lie_rate(view)


class PenitentSeller(LieRateSeller):
    """Lies only while its last two sales were good ones."""

    def lie_rate(self, view: PersuasionState) -> float:
        sold = [row["quality"] for row in view["history"] if row["bought"]][-2:]
        return super().lie_rate(view) if sold == ["high", "high"] else 0.0


class BuyerTraits(NamedTuple):
    trust: float
    """How far praise moves its first belief from `p` toward certainty; for a Bayesian, the chance of honesty."""
    scatter: float
    strength: float
    """How many purchases its first belief is worth."""
    grudge: float = 1.0
    """How many good purchases one bad one cancels."""


class BeliefBuyer(Opponent):
    """Never buys on a warning. Otherwise it buys if it believes that the unit is worth the price."""

    traits: BuyerTraits

    def draw_parameters(self, rng: HashRandom) -> None:
        traits = self.traits
        self.trust = min(max(traits.trust + rng.uniform(-traits.scatter, traits.scatter), 0.01), 0.99)
        self.strength = traits.strength * 2 ** rng.uniform(-1, 1)

    @abstractmethod
    def belief(self, view: PersuasionState, p: float, stance: int, good: float, bad: float) -> float:
        """The chance that this unit is good, after so many good and bad purchases."""

    def readings(self, state: PersuasionState) -> str:
        return readings_in_words(state["history"]) if state["seller_message_type"] == "text" else ""

    def move(self, view: PersuasionState) -> Action:
        stance, wording = classify_message(said(view))
        if stance == WARNING:
            return {"decision": "no"}
        bought = weight = good = 0
        for row in view["history"]:
            if row["bought"]:
                relevance = SAME_WORDING if classify_message(said(row))[1] == wording else 1
                bought += 1
                weight += relevance
                if row["quality"] == "high":
                    good += relevance
        goods = bought * good / weight if bought else 0.0
        belief = self.belief(view, view.get("p", ASSUMED_CHANCE), stance, goods, bought - goods)
        return {"decision": "yes" if belief + 1e-9 >= _break_even(view) else "no"}


class TallyingBuyer(BeliefBuyer):
    """Estimates the chance of a good unit from how its purchases turned out."""

    def belief(self, view: PersuasionState, p: float, stance: int, good: float, bad: float) -> float:
        first = p + self.trust * (1 - p) if stance == PRAISE else p
        return (self.strength * first + good) / (self.strength + good + self.traits.grudge * bad)


class BayesianBuyer(TallyingBuyer):
    """Infers the seller's rate of lying from every message, so an unbroken run of praise costs the seller."""

    def belief(self, view: PersuasionState, p: float, stance: int, good: float, bad: float) -> float:
        if stance != PRAISE:
            return super().belief(view, p, stance, good, bad)
        passed = [classify_message(said(row))[0] for row in view["history"] if not row["bought"]]
        warnings, unchecked = passed.count(WARNING), passed.count(PRAISE)
        praised = total = 0.0
        for rate in LIE_RATES:
            prior = self.trust if rate == LIE_RATES[0] else (1 - self.trust) * rate / sum(LIE_RATES[1:])
            praise = p + (1 - p) * rate
            likelihood = prior * rate**bad * (1 - rate) ** warnings * praise**unchecked
            total += likelihood
            praised += likelihood * praise
        return (p * total / praised if praised else p) - CAUTION


SELLERS = (  # name, share, character, then the fields of SellerTraits
    LieRateSeller.kind("liar", 0.2, "Recommends everything.", 1, 1),
    LieRateSeller.kind("smooth-talker", 0.1, "Will not say a flat yes to a dud, but talks anything up.", 0.03, 1),
    OpportunistSeller.kind("opportunist", 0.3, "Lies whenever you would buy anyway.", 0.03, 0.45),
    LieRateSeller.kind("honest", 0.14, "Tells the truth, with hardly a slip.", 0.02, 0.02),
    CalculatingSeller.kind("calculator", 0.14, "Lies just as often as you can afford to believe it.", 0.3, 0.3),
    LieRateSeller.kind("turncoat", 0.07, "Earns your trust, then spends it at the end.", 0, 0, 0.7),
    PenitentSeller.kind("penitent", 0.05, "Slips in a dud after good sales, then behaves for a while.", 0.8, 0.9),
)

BUYERS = (  # name, share, character, then the fields of BuyerTraits
    TallyingBuyer.kind("sceptic", 0.32, "Gives praise little weight, and leaves if it loses money.", 0.19, 0.04, 2),
    TallyingBuyer.kind("actuary", 0.16, "Plays the known odds, and shrugs off a bad unit.", 0.17, 0.05, 12),
    TallyingBuyer.kind("wary", 0.12, "Gives you a chance, and keeps count.", 0.4, 0.15, 3),
    TallyingBuyer.kind("trusting", 0.12, "Believes you, until it is let down.", 0.8, 0.15, 2),
    TallyingBuyer.kind("grudging", 0.08, "Takes every dud personally.", 0.3, 0.15, 3, 2.5),
    BayesianBuyer.kind("bayesian", 0.2, "Learns how often you lie from everything you say.", 0.22, 0.12, 4),
)

SPREADS = {"binary": 0.05, "text": 0.05, "turn": 0.1, "trust": 0.08, "strength": 1.0, "grudge": 0.2}
_EASY = "Tells the truth as a seller, and forgives many bad units as a buyer."
EASY = LieRateSeller.kind("easy", 0, _EASY, 0, 0), TallyingBuyer.kind("easy", 0, _EASY, 0.97, 0.02, 60)

MIX = OpponentMix(SELLERS, BUYERS, SPREADS, easy=EASY)
