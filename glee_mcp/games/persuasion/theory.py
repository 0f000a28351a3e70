"""What theory says of persuasion."""

from collections.abc import Iterator

from glee_mcp.games.measures import Measures
from glee_mcp.games.persuasion.state import PersuasionState, unit_payoff
from glee_mcp.games.theory import Chart, Dot, Prediction, Theory, level
from glee_mcp.games.types import Player


class PersuasionTheory(Theory[PersuasionState]):
    empty_chart = Chart(
        "The part of the units that was bought",
        series=("Good units", "Bad units"),
        counted=("unit", "bought"),
        shows_rates=True,
    )

    def predict(self, config: PersuasionState) -> Prediction:
        """The part of the good units that is bought, and that of the bad ones."""
        p, good, bad, price = config["p"], config["v"], config["u"], config["product_price"]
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
                "Buying blind loses. A seller who could commit to a rule would recommend every good unit and "
                f"{lies:.0%} of the bad ones, which leaves following the advice just worth it (Bayesian persuasion). "
                "Here only reputation binds a seller, so that is the most that one can expect to sell."
            )
            bought = 1.0, lies
        return Prediction(words, (level("Theory, good units", bought[0]), level("Theory, bad units", bought[1])))

    def measures(self, config: PersuasionState, player: Player) -> Measures:
        """Where the seller's word changes nothing, any lie rate is as good as another."""
        if not (lines := self.predict(config).lines):
            return Measures()
        good, bad = (points[0][1] for _, points in lines)
        sold = {"high": config["p"] * good, "low": (1 - config["p"]) * bad}
        gain = sum(part * unit_payoff(config, quality) for quality, part in sold.items()) / config["product_price"]
        return Measures(
            deal_rate=sum(sold.values()),
            efficiency=good,
            fairness=1 - bad,
            own_gain=sum(sold.values()) if player == "player_1" else gain,
            lie_rate=bad if good and unit_payoff(config, "low") < 0 else None,
            trust=good,
        )

    def dots(self, state: PersuasionState) -> Iterator[Dot]:
        for row in state["history"]:
            yield Dot(row["round"], row["quality"] == "high", bool(row["bought"]), "player_2")
