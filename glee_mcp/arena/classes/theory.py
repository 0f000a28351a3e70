"""What game theory predicts for one configuration, for selfish players who do not mind risk."""

from collections.abc import Callable
from typing import NamedTuple

from glee_mcp.arena.house.calibrated.bargaining import equilibrium_share
from glee_mcp.games import ROUND_CAP, Json, money
from glee_mcp.games.private_values import TOP

Line = tuple[str, tuple[tuple[float, float], ...]]
"""A name and the points, on the axes of the family's picture."""


class Prediction(NamedTuple):
    """The prediction in words, and as lines. Where theory names no single outcome there is no line."""

    words: str
    lines: tuple[Line, ...] = ()


def predict(family: str, config: Json) -> Prediction:
    return _PREDICTIONS[family](config)


def _bargaining(config: Json) -> Prediction:
    """Alice's part of the pot in each round's offer."""
    alice, bob, last = config["delta_1"], config["delta_2"], config.get("max_rounds")
    if last == 1:
        words = "With one round Bob takes anything rather than nothing, so Alice keeps the whole pot, or nearly."
        return Prediction(words, (_level("Theory", 1.0),))
    if not config["complete_information"]:
        return Prediction("Each side's inflation is hidden from the other, and then theory names no single split.")
    if last is None and alice == bob == 1:
        return Prediction("With no inflation and no last round, every split is an equilibrium, so theory names none.")
    shares = []
    for at in range(1, (last or ROUND_CAP) + 1):
        left = None if last is None else last - at
        share = equilibrium_share(alice, bob, left) if at % 2 else 1 - equilibrium_share(bob, alice, left)
        shares.append((at, round(share, 4)))
    words = (
        f"Alice asks for {shares[0][1]:.1%} of the pot in round 1, and Bob accepts. That is the subgame-perfect "
        "equilibrium, in which each offer leaves the other side just what waiting would bring it. The line is that "
        "offer in each round."
    )
    return Prediction(words, (("Theory", tuple(shares)),))


def _negotiation(config: Json) -> Prediction:
    """The price."""
    seller, buyer, last = config["player_1_value"], config["player_2_value"], config.get("max_rounds")
    if seller >= buyer:
        return Prediction("The product is worth no more to the buyer than to the seller, so no deal can pay both.")
    if not config["complete_information"]:
        return Prediction(
            "Each side's value is hidden from the other, and then theory names no single price. Any price between "
            "the two values pays both."
        )
    if last is None:
        return Prediction("With no last round and no cost of waiting, any price between the values is an equilibrium.")
    who, price, whose = ("seller", buyer, "buyer") if last % 2 else ("buyer", seller, "seller")
    words = (
        f"The {who} has the last offer and waiting costs nothing, so the {who} takes the whole surplus: the deal "
        f"is at {money(price)}, the {whose}'s value, or just inside it."
    )
    return Prediction(words, (_level("Theory", price),))


def _persuasion(config: Json) -> Prediction:
    """The part of the good units that is bought, and that of the bad ones."""
    p, good, bad, price = (config[key] for key in ("p", "v", "u", "product_price"))
    blind = round(p * good + (1 - p) * bad - price, 6)
    if price > good:
        words, bought = "Even a good unit is worth less than its price, so nothing is bought.", (0.0, 0.0)
    elif price <= bad:
        words, bought = "Even a bad unit is worth its price, so every unit is bought.", (1.0, 1.0)
    elif not config.get("is_buyer_know_p", True):
        return Prediction("The buyer is not told how many units are good, and then theory names no single outcome.")
    elif blind >= 0:
        words = "A unit is worth its price on average, so a seller can recommend every unit and sell them all."
        bought = 1.0, 1.0
    elif config["total_rounds"] == 1:
        words = "With one round the seller's word proves nothing, and buying blind loses, so nothing is bought."
        bought = 0.0, 0.0
    elif not config["is_seller_know_cv"]:
        return Prediction(
            "Buying blind loses, and the seller is not told by how much, so theory names no single rate of lying."
        )
    else:
        lies = round(p * (good - price) / ((1 - p) * (price - bad)), 4)
        words = (
            f"Buying blind loses. A seller who could commit to a rule would recommend every good unit and {lies:.0%} "
            "of the bad ones, which leaves following the advice just worth it (Bayesian persuasion). Here only "
            "reputation binds a seller, so that is the most that one can expect to sell."
        )
        bought = 1.0, lies
    return Prediction(words, (_level("Theory, good units", bought[0]), _level("Theory, bad units", bought[1])))


def _ultimatum(config: Json) -> Prediction:
    """The share that the proposer asks for, by the proposer's value."""
    if config.get("max_rounds") != 1:
        return Prediction(
            "With private values and several rounds, theory names no single split. It does for one round."
        )
    words = (
        f"A proposer who takes the other's value to be drawn evenly from 0 to {TOP} asks for halfway between its own "
        f"value and {TOP}. The responder accepts any share above its own value."
    )
    return Prediction(words, (("Theory", ((0, TOP / 2), (TOP, TOP))),))


def _auction(config: Json) -> Prediction:
    """The bid, by the bidder's value."""
    words = f"Two bidders who take each other's value to be drawn evenly from 0 to {TOP} each bid half of their own."
    return Prediction(words, (("Theory", ((0, 0), (TOP, TOP / 2))),))


def _level(name: str, height: float) -> Line:
    return name, ((1, height), (ROUND_CAP, height))


_PREDICTIONS: dict[str, Callable[[Json], Prediction]] = {
    "bargaining": _bargaining,
    "negotiation": _negotiation,
    "persuasion": _persuasion,
    "ultimatum": _ultimatum,
    "first-price-auction": _auction,
}
