"""What is measured in each family: the situations that ratings are split by, and the GLEE paper's measures.

The measures follow the analysis scripts of arXiv:2410.05254, except where docs/paper.md says otherwise.
A forfeit counts as a game without trade.
"""

from typing import NamedTuple

from glee_mcp.games.negotiation import scale_of
from glee_mcp.games.private_values import TOP
from glee_mcp.games.types import PLAYERS, Json, Player


class Measures(NamedTuple):
    """The GLEE paper's measures of one game. None where a measure is undefined for it."""

    deal_rate: float
    efficiency: float | None
    fairness: float | None


class FamilyMeasures:
    """How a family's games are grouped and measured. These defaults suit any family. `state` is the final one."""

    def situation(self, config: Json) -> dict[str, str]:
        """A label for each way in which configurations differ. Each must have few values."""
        labels = {}
        if "max_rounds" in config:
            labels["horizon"] = _rounds(config["max_rounds"])
        elif "horizon_known" in config:
            labels["horizon"] = "open horizon"
        if "complete_information" in config:
            labels["information"] = f"{'complete' if config['complete_information'] else 'incomplete'} information"
        return labels

    def own_situation(self, config: Json, player: Player) -> dict[str, str]:
        """More labels, for what differs between the seats of one game."""
        return {}

    def scale(self, config: Json) -> float:
        """The payoff that counts as an own gain of 1."""
        return 1.0

    def measures(self, state: Json) -> Measures:
        return Measures(_agreed(state), None, None)


class _BargainingMeasures(FamilyMeasures):
    def scale(self, config: Json) -> float:
        return float(config["money_to_divide"])

    def measures(self, state: Json) -> Measures:
        if not _agreed(state):
            return Measures(0, 0, None)
        result, pot, waited = state["result"], state["money_to_divide"], state["result"]["agreed_round"] - 1
        alice, bob = (result[f"agreed_{player}_gain"] / pot for player in PLAYERS)
        efficiency = alice * state["delta_1"] ** waited + bob * state["delta_2"] ** waited
        return Measures(1, efficiency, 1 - 4 * (alice - 0.5) ** 2)


class _NegotiationMeasures(FamilyMeasures):
    def scale(self, config: Json) -> float:
        return scale_of(config["player_2_value"])

    def measures(self, state: Json) -> Measures:
        seller, buyer, traded = state["player_1_value"], state["player_2_value"], _agreed(state)
        efficiency = float(seller == buyer or bool(traded) == (buyer > seller))
        if not traded:
            return Measures(0, efficiency, 1)
        off_centre = (state["result"]["agreed_price"] - (seller + buyer) / 2) / self.scale(state)
        # Clipped at 0, or one absurd price would decide a mean.
        return Measures(1, efficiency, 1 - 4 * min(abs(off_centre), 0.5) ** 2)


class _PersuasionMeasures(FamilyMeasures):
    def situation(self, config: Json) -> dict[str, str]:
        pays = config["p"] * config["v"] + (1 - config["p"]) * config["u"] > config["product_price"] * (1 + 1e-9)
        return {
            "horizon": _rounds(config["total_rounds"]),
            "information": f"seller {'knows' if config['is_seller_know_cv'] else 'does not know'} the values",
            "messages": f"{config['seller_message_type']} messages",
            "odds": f"buying blind {'pays' if pays else 'does not pay'}",
        }

    def scale(self, config: Json) -> float:
        return float(config["total_rounds"] * config["product_price"])

    def measures(self, state: Json) -> Measures:
        good, bad = state["_qualities"].count("high"), state["_qualities"].count("low")
        good_sold, bad_sold = state["result"].get("bought_high", 0), state["result"].get("bought_low", 0)
        return Measures(
            (good_sold + bad_sold) / (good + bad),
            good_sold / good if good else None,
            (bad - bad_sold) / bad if bad else None,
        )


class _PrivateValuesMeasures(FamilyMeasures):
    """Split by one's own value only: games are ranked given that, so a split by the opponent's would show luck."""

    def situation(self, config: Json) -> dict[str, str]:
        return {}

    def own_situation(self, config: Json, player: Player) -> dict[str, str]:
        low = min(int(config[f"{player}_value"] // 25), 3) * 25
        return {"value": f"own value {low} to {low + 25}"}

    def scale(self, config: Json) -> float:
        return TOP


class _UltimatumMeasures(_PrivateValuesMeasures):
    def measures(self, state: Json) -> Measures:
        surplus, traded = round(TOP - state["player_1_value"] - state["player_2_value"], 2), _agreed(state)
        efficiency = float(surplus == 0 or bool(traded) == (surplus > 0))
        if not traded:
            return Measures(0, efficiency, None)
        off_centre = (state["result"]["player_1_payoff"] - surplus / 2) / TOP
        return Measures(1, efficiency, 1 - 4 * off_centre**2)


class _AuctionMeasures(_PrivateValuesMeasures):
    def measures(self, state: Json) -> Measures:
        winner = state["result"].get("winner")
        if winner is None:
            return Measures(0, 0, None)
        return Measures(1, float(state[f"{winner}_value"] == max(state[f"{each}_value"] for each in PLAYERS)), None)


FAMILY_MEASURES: dict[str, FamilyMeasures] = {
    "bargaining": _BargainingMeasures(),
    "negotiation": _NegotiationMeasures(),
    "persuasion": _PersuasionMeasures(),
    "ultimatum": _UltimatumMeasures(),
    "first-price-auction": _AuctionMeasures(),
}
_DEFAULT = FamilyMeasures()


def measures_for(family: str) -> FamilyMeasures:
    return FAMILY_MEASURES.get(family, _DEFAULT)


def _agreed(state: Json) -> float:
    return float(state["result"]["outcome"] == "agreement")


def _rounds(count: int) -> str:
    return "1 round" if count == 1 else f"{count} rounds"
