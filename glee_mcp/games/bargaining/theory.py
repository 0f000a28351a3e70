"""What theory says of bargaining."""

from collections.abc import Iterator
from functools import lru_cache

from glee_mcp.games.bargaining.state import BargainingState, delta
from glee_mcp.games.measures import Measures, fairness
from glee_mcp.games.theory import Chart, Dot, Prediction, Theory, level
from glee_mcp.games.types import ROUND_CAP, Player


@lru_cache(maxsize=1024)
def equilibrium_share(own: float, other: float, rounds_left: int | None) -> float:
    """The proposer's share in the subgame-perfect equilibrium, with this many rounds after the present one."""
    if rounds_left is None:
        return 0.5 if own == other == 1 else (1 - other) / (1 - own * other)
    share = 1.0
    for left in range(1, rounds_left + 1):
        share = 1 - (other if (rounds_left - left) % 2 == 0 else own) * share
    return share


@lru_cache(maxsize=1024)
def _prediction(alice: float, bob: float, last: int | None, is_known: bool) -> Prediction:
    if last == 1:
        words = "With one round Bob takes anything rather than nothing, so Alice keeps the whole pot, or nearly."
        return Prediction(words, (level("Theory", 1.0),))
    if not is_known:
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


class BargainingTheory(Theory[BargainingState]):
    empty_chart = Chart("Alice's part of the pot, in each offer")

    def predict(self, config: BargainingState) -> Prediction:
        """Alice's part of the pot in each round's offer."""
        alice, bob = delta(config, "player_1"), delta(config, "player_2")
        return _prediction(alice, bob, config.get("max_rounds"), bool(config["complete_information"]))

    def measures(self, config: BargainingState, player: Player) -> Measures:
        """Bob's opening ask is the one that he would make in round 2."""
        if not (lines := self.predict(config).lines):
            return Measures()
        (_, first), (_, second), *_ = lines[0][1]
        gain, ask = (first, first) if player == "player_1" else (1 - first, 1 - second)
        return Measures(deal_rate=1, efficiency=1, fairness=fairness(first - 0.5), own_gain=gain, opening_ask=ask)

    def dots(self, state: BargainingState) -> Iterator[Dot]:
        for row in state["history"]:
            share = row["offer"]["player_1_gain"] / state["money_to_divide"]
            yield Dot(row["round"], share, row["decision"] == "accept", row["proposer"])
