"""How each family is shown: its terms, its moves in words, and its chart. A family without a look gets the plain one.

A `view` is a player's or, for a finished game of the arena, the referee's. What it lacks is shown as hidden.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from glee_mcp.games import OTHER, PLAYERS, Json, Player
from glee_mcp.games.private_values import TOP
from glee_mcp.games.wording import figure, money

HIDDEN = "hidden"

_DECISIONS = {
    "accept": ("Accept", "accepts"),
    "reject": ("Reject", "rejects"),
    "walkaway": ("Walk away", "walks away"),
}


class PlayedMove(NamedTuple):
    round: int
    player: Player
    action: Mapping[str, Any]


class FamilyPresenter:
    title = "Offers"
    """The chart's. `{me}` stands for the role from whose side it is drawn."""
    if_closed = "If accepted, this pays you"

    def __init__(self, view: Json, me: Player, roles: Mapping[Player, str]) -> None:
        self.view, self.me, self.roles = view, me, roles

    def facts(self) -> list[tuple[str, str]]:
        return []

    def button(self, decision: str) -> str:
        return _DECISIONS.get(_plain(decision), (decision.capitalize(),))[0]

    def label(self, amount: str) -> str:
        return amount.replace("_", " ").capitalize()

    def has_known_payoff(self, decision: str) -> bool:
        """Whether the decision ends the game with a payoff that is known now."""
        return _plain(decision) == "accept"

    def words(self, move: PlayedMove) -> str:
        """What follows the player's name. It has none of the player's own text."""
        said = []
        if decision := move.action.get("decision"):
            said.append(_DECISIONS.get(_plain(decision), ("", f"answers {decision}"))[1])
        if amounts(move):
            said.append(self.offer_words(move))
        return " and ".join(said) or ("says" if move.action.get("message") else "passes")

    def offer_words(self, move: PlayedMove) -> str:
        return "names " + ", ".join(f"{name.replace('_', ' ')} {figure(n)}" for name, n in amounts(move).items())

    def points(self, move: PlayedMove) -> list[tuple[Player, int, float]]:
        """What a move adds to the chart: whose line, the round and the height."""
        at = move.round + ("decision" in move.action)  # an offer that rides on a rejection opens the next round
        return [(move.player, at, number) for number in amounts(move).values()][:1]

    def guides(self) -> list[tuple[str, float]]:
        """Heights to mark on the chart."""
        return []

    def span(self) -> Sequence[float]:
        """Heights that the chart always includes."""
        return []

    def units(self) -> list[Json]:
        """A square for each round, where a round sells a unit."""
        return []

    def _rounds(self) -> tuple[str, str]:
        return "Rounds", str(self.view.get("max_rounds", "no stated limit"))

    def _money(self, key: str) -> str:
        return money(self.view[key]) if key in self.view else HIDDEN


class BargainingPresenter(FamilyPresenter):
    title = "{me}'s part of each offer"

    def facts(self) -> list[tuple[str, str]]:
        deltas = zip(PLAYERS, (self.view.get("delta_1"), self.view.get("delta_2")), strict=True)
        rates = [(f"{self.roles[p]}'s inflation", HIDDEN if d is None else f"{(1 - d) * 100:.3g}%") for p, d in deltas]
        return [("Pot", self._money("money_to_divide")), *rates, self._rounds()]

    def label(self, amount: str) -> str:
        return f"{amount.removesuffix('_gain').title()} gets"

    def offer_words(self, move: PlayedMove) -> str:
        return f"proposes {money(move.action['alice_gain'])} for Alice, {money(move.action['bob_gain'])} for Bob"

    def points(self, move: PlayedMove) -> list[tuple[Player, int, float]]:
        gain = move.action.get("alice_gain" if self.me == "player_1" else "bob_gain")
        return [] if gain is None else [(move.player, move.round, gain)]

    def span(self) -> Sequence[float]:
        return [0, self.view["money_to_divide"]]


class OwnValuePresenter(FamilyPresenter):
    """For the families in which each player has a value of its own."""

    def facts(self) -> list[tuple[str, str]]:
        return [*((f"{self.roles[p]}'s value", self._money(f"{p}_value")) for p in PLAYERS), self._rounds()]

    def guides(self) -> list[tuple[str, float]]:
        return [(f"{self.roles[p]}'s value", self.view[f"{p}_value"]) for p in PLAYERS if f"{p}_value" in self.view]


class NegotiationPresenter(OwnValuePresenter):
    title = "Prices named"

    def label(self, amount: str) -> str:
        return "Your price"

    def offer_words(self, move: PlayedMove) -> str:
        return f"{'asks' if move.player == 'player_1' else 'offers'} {money(move.action['product_price'])}"


class UltimatumPresenter(OwnValuePresenter):
    title = "{me}'s share of each offer"

    def label(self, amount: str) -> str:
        return "You keep"

    def offer_words(self, move: PlayedMove) -> str:
        return f"asks to keep {money(move.action['my_share'])}"

    def points(self, move: PlayedMove) -> list[tuple[Player, int, float]]:
        return [(by, at, share if by == self.me else TOP - share) for by, at, share in super().points(move)]

    def guides(self) -> list[tuple[str, float]]:
        mine, theirs = (self.view.get(f"{player}_value") for player in (self.me, OTHER[self.me]))
        limits = [(self.me, mine), (OTHER[self.me], None if theirs is None else TOP - theirs)]
        return [(f"{self.roles[player]} breaks even", limit) for player, limit in limits if limit is not None]

    def span(self) -> Sequence[float]:
        return [0, TOP]


class AuctionPresenter(OwnValuePresenter):
    title = "Bids"
    if_closed = "If it wins, this bid pays you"

    def label(self, amount: str) -> str:
        return "Your sealed bid"

    def words(self, move: PlayedMove) -> str:
        if "bid" in move.action:
            return f"bids {money(move.action['bid'])}"
        sealed = any(row["sealed_bid"] for row in self.view["history"] if (row["round"], row["player"]) == move[:2])
        return "makes a sealed bid" if sealed else super().words(move)

    def span(self) -> Sequence[float]:
        return [0, TOP]


class PersuasionPresenter(FamilyPresenter):
    title = "Payoffs so far"

    def facts(self) -> list[tuple[str, str]]:
        return [
            ("Price", self._money("product_price")),
            ("High quality", f"{self.view['p']:.0%} of units" if "p" in self.view else HIDDEN),
            ("Worth if high", self._money("v")),
            ("Worth if low", self._money("u")),
            ("Rounds", str(self.view["total_rounds"])),
        ]

    def button(self, decision: str) -> str:
        yes, no = ("Recommend", "Do not recommend") if self.me == "player_1" else ("Buy", "Pass")
        return yes if decision == "yes" else no

    def words(self, move: PlayedMove) -> str:
        quality, decision = self._quality(move.round), move.action.get("decision")
        unit = f"a {quality}-quality unit" if quality else "the unit"
        if move.player == "player_2":
            return f"{'buys' if decision == 'yes' else 'passes on'} {unit}"
        return f"{ {'yes': 'recommends', 'no': 'does not recommend', None: 'speaks of'}[decision] } {unit}"

    def points(self, move: PlayedMove) -> list[tuple[Player, int, float]]:
        rows = self.view["history"][: move.round]
        if move.player == "player_1" or len(rows) < move.round:
            return []
        keys = zip(PLAYERS, ("seller_payoff", "buyer_payoff"), strict=True)
        return [(player, move.round, sum(row[key] for row in rows)) for player, key in keys if key in rows[-1]]

    def span(self) -> Sequence[float]:
        return [0]

    def units(self) -> list[Json]:
        bought = {row["round"]: row["bought"] for row in self.view["history"]}
        rounds = range(1, min(self.view["total_rounds"], len(bought) + 100) + 1)
        return [{"round": at, "quality": self._quality(at), "bought": bought.get(at)} for at in rounds]

    def _quality(self, at: int) -> str | None:
        if at <= len(self.view["history"]):
            quality: str | None = self.view["history"][at - 1].get("quality")
            return quality
        return self.view.get("current_quality") if at == self.view["round"] else None


PRESENTERS: dict[str, type[FamilyPresenter]] = {
    "bargaining": BargainingPresenter,
    "negotiation": NegotiationPresenter,
    "persuasion": PersuasionPresenter,
    "ultimatum": UltimatumPresenter,
    "first-price-auction": AuctionPresenter,
}


def amounts(move: PlayedMove) -> dict[str, float]:
    return {name: value for name, value in move.action.items() if isinstance(value, int | float)}


def _plain(decision: str) -> str:
    return decision.lower().removesuffix("offer")
