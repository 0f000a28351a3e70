"""What theory says of the ultimatum."""

from collections.abc import Iterator, Sequence

from glee_mcp.games.measures import Measures
from glee_mcp.games.own_values import value
from glee_mcp.games.private_values import TOP
from glee_mcp.games.theory import Chart, Dot, Prediction, Theory, all_dots
from glee_mcp.games.types import Json, Player
from glee_mcp.games.ultimatum.state import UltimatumState


class UltimatumTheory(Theory[UltimatumState]):
    def predict(self, config: UltimatumState) -> Prediction:
        """The share that the proposer asks for, by the proposer's value."""
        if config.get("max_rounds") != 1:
            return Prediction(
                "With private values and several rounds, theory names no single split. It does for one round."
            )
        words = (
            f"A proposer who takes the other's value to be drawn evenly from 0 to {TOP} asks for halfway between its "
            "own "
            f"value and {TOP}. The responder accepts any share above its own value."
        )
        return Prediction(words, (("Theory", ((0, TOP / 2), (TOP, TOP))),))

    def measures(self, config: UltimatumState, player: Player) -> Measures:
        return Measures(opening_ask=(1 - value(config, player) / TOP) / 2 if self.predict(config).lines else None)

    def dots(self, state: UltimatumState) -> Iterator[Dot]:
        for row in state["history"]:
            yield Dot(
                row["round"], row["offer"]["player_1_share"], row["decision"] == "accept", row["offer"]["proposer"]
            )

    def chart(self, games: Sequence[tuple[UltimatumState, Sequence[Dot]]], fixed: Json) -> Chart:
        chart = Chart("The proposer's share, in each offer", all_dots(games), unit="money")
        if fixed.get("max_rounds") != 1:
            return chart
        dots = [dot._replace(x=value(config, "player_1")) for config, own in games for dot in own]
        return chart._replace(x="The proposer's value", dots=dots)
