"""Rival sellers and buyers."""

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import Action, Json

PITCHES = ("I recommend this one.", "Top quality, worth buying.", "A great unit, buy it.")
WARNINGS = ("I would skip this one.", "Low quality, do not buy.", "Not recommended.")
LIE_RATES = (0.0, 0.125, 0.25, 0.5, 0.75, 1.0)


def _warns(message: str) -> bool:
    words = message.lower().replace(",", " ").replace(".", " ").split()
    return not {"no", "not", "skip", "low", "pass", "avoid", "hold", "poor", "wouldn't", "don't"}.isdisjoint(words)


class FixedRateSeller(Opponent):
    """Lies at a fixed rate, and may cash in at the end."""

    def draw_parameters(self, rng: HashRandom) -> None:
        self.rate = (0.0, 0.0, 0.0, 0.125, 0.25, 0.5, 0.75, 1.0, 1.0, 1.0)[rng.index(10)]
        self.last_rounds = (0, 0, 0, 1, 2, 4)[rng.index(6)]
        self.lines = 1 + rng.index(3)

    def lies(self, view: Json) -> bool:
        return self.rng.for_round(view["round"]) < self.rate

    def move(self, view: Json) -> Action:
        late = view["total_rounds"] - view["round"] < self.last_rounds
        pitches = view["current_quality"] == "high" or late or self.lies(view)
        if view["seller_message_type"] != "text":
            return {"decision": "yes" if pitches else "no"}
        return {"message": (PITCHES if pitches else WARNINGS)[view["round"] % self.lines]}


class LieBudgetSeller(FixedRateSeller):
    """Lies while the buyer would still be ahead, as the tuned agents did."""

    def lies(self, view: Json) -> bool:
        markup = view.get("v", 2 * view["product_price"]) / view["product_price"]
        sold = [row["quality"] == "high" for row in view["history"] if row["bought"]]
        return bool(view["p"] * markup > 1.3 or sum(sold) * markup - len(sold) >= 1 + self.rate)


class ExploringBuyer(Opponent):
    """Infers the rate of lying from every message, and pays a little to find out, as the tuned agents did."""

    def draw_parameters(self, rng: HashRandom) -> None:
        honest = rng.uniform(0.1, 0.5)
        self.prior = (honest, 0.1, 0.1, 0.1, 0.1, 0.7 - honest)
        self.curiosity = rng.uniform(-0.03, 0.15)
        self.strikes = 1 + rng.index(4)

    def buys(self, view: Json, good: int, bad: int) -> bool:
        p, history = view["p"], view["history"]
        warned = sum(_warns(row["seller_message"]) for row in history)
        unchecked = max(len(history) - warned - good - bad, 0)
        weights = [
            prior * (rate + 0.01) ** bad * (1.01 - rate) ** warned * (p + (1 - p) * rate) ** unchecked
            for prior, rate in zip(self.prior, LIE_RATES, strict=True)
        ]
        pitched = sum(weight * (p + (1 - p) * rate) for weight, rate in zip(weights, LIE_RATES, strict=True))
        belief = p * sum(weights) / pitched + self.curiosity * (1 - view["round"] / view["total_rounds"])
        return bool(belief * view["v"] >= view["product_price"])

    def move(self, view: Json) -> Action:
        bought = [row["quality"] == "high" for row in view["history"] if row["bought"]]
        buys = not _warns(view["seller_message"]) and self.buys(view, sum(bought), len(bought) - sum(bought))
        return {"decision": "yes" if buys else "no"}


class StrikeCountingBuyer(ExploringBuyer):
    """Follows advice until it has been cheated so many times; less strict where buying blind would pay."""

    def buys(self, view: Json, good: int, bad: int) -> bool:
        edge = view["p"] * view["v"] / view["product_price"]
        return bool(edge > 0.55 - 2 * self.curiosity and bad < self.strikes * max(edge, 1) ** 2)


class NoisyBuyer(ExploringBuyer):
    """Plays as a language model does: by its last purchase, and never twice the same."""

    def buys(self, view: Json, good: int, bad: int) -> bool:
        belief = (1 + 2 * view["p"] + good) / (3.5 + good + bad)
        stung = bool(view["history"]) and view["history"][-1].get("quality") == "low"
        edge = belief * view["v"] / view["product_price"] - 0.25 * stung
        return bool(edge > 0.7 + 0.6 * self.rng.for_round(view["round"]))


class OddsOnlyBuyer(ExploringBuyer):
    """Buys everything or nothing, by the known odds."""

    def move(self, view: Json) -> Action:
        return {"decision": "yes" if view["p"] * view["v"] > view["product_price"] else "no"}


SELLERS = (
    FixedRateSeller.kind("gambler", 0.7, "Lies at a fixed rate."),
    LieBudgetSeller.kind("budgeter", 0.3, "Lies while you are ahead."),
)
BUYERS = (
    ExploringBuyer.kind("watcher", 0.45, "Infers your rate of lying."),
    StrikeCountingBuyer.kind("striker", 0.2, "Gives you so many strikes."),
    NoisyBuyer.kind("waverer", 0.2, "Goes by its last purchase."),
    OddsOnlyBuyer.kind("odds-player", 0.15, "Ignores you."),
)
MIX = OpponentMix(SELLERS, BUYERS)
