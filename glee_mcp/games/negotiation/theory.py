"""What theory says of negotiation."""

from collections.abc import Iterator, Sequence

from glee_mcp.games.measures import Measures, fairness
from glee_mcp.games.negotiation.state import NegotiationState, profit, scale_of, surplus
from glee_mcp.games.own_values import value
from glee_mcp.games.theory import Chart, Dot, Prediction, Theory, level
from glee_mcp.games.types import OTHER, Json, Player
from glee_mcp.games.wording import money


class NegotiationTheory(Theory[NegotiationState]):
    empty_chart = Chart("The price, in each offer", unit="money")

    def predict(self, config: NegotiationState) -> Prediction:
        """The price."""
        seller, buyer, last = value(config, "player_1"), value(config, "player_2"), config.get("max_rounds")
        if seller >= buyer:
            return Prediction("The product is worth no more to the buyer than to the seller, so no deal can pay both.")
        if not config["complete_information"]:
            return Prediction(
                "Each side's value is hidden from the other, and then theory names no single price. Any price between "
                "the two values pays both."
            )
        if last is None:
            return Prediction(
                "With no last round and no cost of waiting, any price between the values is an equilibrium."
            )
        who, price, whose = ("seller", buyer, "buyer") if last % 2 else ("buyer", seller, "seller")
        words = (
            f"The {who} has the last offer and waiting costs nothing, so the {who} takes the whole surplus: the deal "
            f"is at {money(price)}, the {whose}'s value, or just inside it."
        )
        return Prediction(words, (level("Theory", price),))

    def measures(self, config: NegotiationState, player: Player) -> Measures:
        if surplus(config) < 0:
            return Measures(deal_rate=0, efficiency=1, fairness=1, own_gain=0)
        if not (lines := self.predict(config).lines):
            return Measures()
        (_, price), scale = lines[0][1][0], scale_of(value(config, "player_2"))
        gain, off_centre = profit(config, player, price) / scale, surplus(config) / 2 / scale
        ask = gain if config["max_rounds"] == 1 else None
        return Measures(deal_rate=1, efficiency=1, fairness=fairness(off_centre), own_gain=gain, opening_ask=ask)

    def dots(self, state: NegotiationState) -> Iterator[Dot]:
        for row in state["history"]:
            yield Dot(row["round"], row["offer"]["price"], row["decision"] == "AcceptOffer", OTHER[row["decided_by"]])

    def chart(self, games: Sequence[tuple[NegotiationState, Sequence[Dot]]], fixed: Json) -> Chart:
        if "player_1_value" in fixed and "player_2_value" in fixed:
            guides = ("Seller's value", fixed["player_1_value"]), ("Buyer's value", fixed["player_2_value"])
            return super().chart(games, fixed)._replace(guides=guides)
        dots = [dot._replace(y=dot.y / value(config, "player_1")) for config, own in games for dot in own]
        return Chart(
            "The price as a part of the seller's value", dots, guides=[("Seller's value", 1)], fits_lines=False
        )
