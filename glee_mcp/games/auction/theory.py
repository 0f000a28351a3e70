"""What theory says of the auction."""

from collections.abc import Iterator

from glee_mcp.games.auction.state import AuctionState
from glee_mcp.games.measures import Measures
from glee_mcp.games.own_values import TOP, value
from glee_mcp.games.state import result_of
from glee_mcp.games.theory import Chart, Dot, Prediction, Theory
from glee_mcp.games.types import Player


class AuctionTheory(Theory[AuctionState]):
    empty_chart = Chart("The bid", x="The bidder's value", unit="money", series=("Won", "Lost"), counted=("bid", "won"))

    def predict(self, config: AuctionState) -> Prediction:
        """The bid, by the bidder's value."""
        words = (
            f"Two bidders who take each other's value to be drawn evenly from 0 to {TOP} each bid half of their own."
        )
        return Prediction(words, (("Theory", ((0, 0), (TOP, TOP / 2))),))

    def measures(self, config: AuctionState, player: Player) -> Measures:
        return Measures(efficiency=1, opening_ask=value(config, player) / TOP / 2)

    def dots(self, state: AuctionState) -> Iterator[Dot]:
        for row in state["history"]:
            if "bid" in row and (winner := result_of(state).get("winner")):
                yield Dot(value(state, row["player"]), row["bid"], row["player"] == winner, row["player"])
