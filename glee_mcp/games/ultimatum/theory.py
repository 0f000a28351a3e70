"""What theory says of the ultimatum."""

from collections.abc import Iterator, Sequence

from glee_mcp.games.measures import Measures
from glee_mcp.games.own_values import TOP, value
from glee_mcp.games.theory import Chart, Dot, Prediction, Theory
from glee_mcp.games.types import Json, Player
from glee_mcp.games.ultimatum.state import UltimatumState


class UltimatumTheory(Theory[UltimatumState]):
    empty_chart = Chart("The proposer's share, in each offer", unit="money")

    def predict(self, config: UltimatumState) -> Prediction:
        """The share that the proposer asks for, by the proposer's value."""
        if config.get("max_rounds") != 1:
            return Prediction(
                "With private values and several rounds, theory names no single split. It does for one round."
            )
        words = (
            f"A proposer who takes the other's value to be drawn evenly from 0 to {TOP} asks for halfway between its "
            f"own value and {TOP}. The responder accepts any share above its own value."
        )
        return Prediction(words, (("Theory", ((0, TOP / 2), (TOP, TOP))),))

    def measures(self, config: UltimatumState, player: Player) -> Measures:
        return Measures(opening_ask=(1 - value(config, player) / TOP) / 2 if self.predict(config).lines else None)

    def dots(self, state: UltimatumState) -> Iterator[Dot]:
        for row in state["history"]:
            offer = row["offer"]
            yield Dot(row["round"], offer["player_1_share"], row["decision"] == "accept", offer["proposer"])

    def chart(self, games: Sequence[tuple[UltimatumState, Sequence[Dot]]], fixed: Json) -> Chart:
        if fixed.get("max_rounds") != 1:
            return super().chart(games, fixed)
        dots = [dot._replace(x=value(config, "player_1")) for config, own in games for dot in own]
        return self.empty_chart._replace(x="The proposer's value", dots=dots)
