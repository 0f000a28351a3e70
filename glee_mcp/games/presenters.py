"""How each family is shown: its settings, its moves in words, and its chart. An unknown family gets the base class.

A `view` is a player's or, for a finished game of the arena, the referee's. What it lacks is shown as hidden.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from glee_mcp.games.private_values import TOP
from glee_mcp.games.types import OTHER, PLAYERS, Json, Player
from glee_mcp.games.wording import figure, money, percent

Fact = tuple[str, str | None]

_DECISIONS = {"accept": "accepts", "reject": "rejects", "walkaway": "walks away"}


class PlayedMove(NamedTuple):
    round: int
    player: Player
    action: Mapping[str, Any]


class FamilyPresenter:
    """Words and chart data for one game, seen from the seat `me`. These defaults suit any family."""

    title = "Offers"
    """The chart's title. `{me}` stands for the role from whose side it is drawn."""
    fixed_span: Sequence[float] = ()

    def __init__(self, view: Json, me: Player, roles: Mapping[Player, str]) -> None:
        self.view, self.me, self.roles = view, me, roles

    def facts(self) -> list[Fact]:
        """The game's settings as labels and values. A hidden value is None."""
        return []

    def words(self, move: PlayedMove) -> str:
        """A move in words, to follow the player's name. It has none of the player's own text."""
        said = []
        if decision := move.action.get("decision"):
            said.append(_DECISIONS.get(_plain(decision), f"answers {decision}"))
        if amounts := _numbers(move.action):
            named = ", ".join(f"{name.replace('_', ' ')} {figure(number)}" for name, number in amounts.items())
            said.append(self.offer_words(move.player, amounts) or f"names {named}")
        return " and ".join(said) or ("says" if move.action.get("message") else "passes")

    def offer_words(self, by: Player, amounts: Mapping[str, float]) -> str | None:
        """An offer in the family's own words; None if these are not the amounts of its offers."""
        return None

    def points(self, move: PlayedMove) -> list[tuple[Player, int, float]]:
        """What a move adds to the chart: whose line, the round and the height."""
        at = move.round + ("decision" in move.action)  # an offer that comes with a rejection opens the next round
        return [(move.player, at, number) for number in _numbers(move.action).values()][:1]

    def guides(self) -> list[tuple[str, float]]:
        """Heights to mark on the chart."""
        return []

    def span(self) -> Sequence[float]:
        """Heights that the chart always includes."""
        return list(self.fixed_span)

    def units(self) -> list[Json]:
        """A square for each round, where a round sells a unit."""
        return []

    def _rounds(self) -> tuple[str, str]:
        return "Rounds", str(self.view.get("max_rounds", "no stated limit"))

    def _number(self, key: str) -> float | None:
        return _numbers(self.view).get(key)

    def _money(self, key: str) -> str | None:
        return None if (amount := self._number(key)) is None else money(amount)


class BargainingPresenter(FamilyPresenter):
    title = "{me}'s part of each offer"

    def facts(self) -> list[Fact]:
        deltas = zip(PLAYERS, map(self._number, ("delta_1", "delta_2")), strict=True)
        rates = [(f"{self.roles[p]}'s inflation", None if d is None else f"{(1 - d) * 100:.3g}%") for p, d in deltas]
        return [("Pot", self._money("money_to_divide")), *rates, self._rounds()]

    def offer_words(self, by: Player, amounts: Mapping[str, float]) -> str | None:
        alice, bob = amounts.get("alice_gain"), amounts.get("bob_gain")
        return None if alice is None or bob is None else f"proposes {money(alice)} for Alice, {money(bob)} for Bob"

    def points(self, move: PlayedMove) -> list[tuple[Player, int, float]]:
        gain = move.action.get("alice_gain" if self.me == "player_1" else "bob_gain")
        return [] if gain is None else [(move.player, move.round, gain)]

    def span(self) -> Sequence[float]:
        return [0, self._number("money_to_divide") or 0]


class OwnValuePresenter(FamilyPresenter):
    """For the families in which each player has a value of its own."""

    def facts(self) -> list[Fact]:
        return [*((f"{self.roles[p]}'s value", self._money(f"{p}_value")) for p in PLAYERS), self._rounds()]

    def guides(self) -> list[tuple[str, float]]:
        return [(f"{self.roles[p]}'s value", n) for p in PLAYERS if (n := self._number(f"{p}_value")) is not None]


class NegotiationPresenter(OwnValuePresenter):
    title = "Prices named"

    def offer_words(self, by: Player, amounts: Mapping[str, float]) -> str | None:
        price = amounts.get("product_price")
        return None if price is None else f"{'asks' if by == 'player_1' else 'offers'} {money(price)}"


class UltimatumPresenter(OwnValuePresenter):
    title = "{me}'s share of each offer"
    fixed_span = (0, TOP)

    def offer_words(self, by: Player, amounts: Mapping[str, float]) -> str | None:
        return f"asks to keep {money(amounts['my_share'])}" if "my_share" in amounts else None

    def points(self, move: PlayedMove) -> list[tuple[Player, int, float]]:
        return [(by, at, share if by == self.me else TOP - share) for by, at, share in super().points(move)]

    def guides(self) -> list[tuple[str, float]]:
        mine, theirs = (self._number(f"{player}_value") for player in (self.me, OTHER[self.me]))
        limits = [(self.me, mine), (OTHER[self.me], None if theirs is None else TOP - theirs)]
        return [(f"{self.roles[player]} breaks even", limit) for player, limit in limits if limit is not None]


class AuctionPresenter(OwnValuePresenter):
    title = "Bids"
    fixed_span = (0, TOP)

    def words(self, move: PlayedMove) -> str:
        if "bid" in _numbers(move.action):
            return f"bids {money(move.action['bid'])}"
        sealed = any(row["sealed_bid"] for row in self.view["history"] if (row["round"], row["player"]) == move[:2])
        return "makes a sealed bid" if sealed else super().words(move)


class PersuasionPresenter(FamilyPresenter):
    title = "Payoffs so far"
    fixed_span = (0,)

    def facts(self) -> list[Fact]:
        return [
            ("Price", self._money("product_price")),
            ("High quality", None if (p := self._number("p")) is None else f"{percent(p)} of units"),
            ("Worth if high", self._money("v")),
            ("Worth if low", self._money("u")),
            ("Rounds", str(self.view.get("total_rounds", "no stated limit"))),
        ]

    def words(self, move: PlayedMove) -> str:
        quality, decision = self._qualities.get(move.round), move.action.get("decision")
        unit = f"a {quality}-quality unit" if quality else "the unit"
        if move.player == "player_2":
            return f"{'buys' if decision == 'yes' else 'passes on'} {unit}"
        return f"{ {'yes': 'recommends', 'no': 'does not recommend'}.get(str(decision), 'speaks of') } {unit}"

    def points(self, move: PlayedMove) -> list[tuple[Player, int, float]]:
        rows = [_numbers(row) for row in self.view["history"] if row["round"] <= move.round]
        if move.player == "player_1" or not 0 < move.round <= len(rows):
            return []
        keys = zip(PLAYERS, ("seller_payoff", "buyer_payoff"), strict=True)
        return [(player, move.round, sum(row.get(key, 0) for row in rows)) for player, key in keys if key in rows[-1]]

    def units(self) -> list[Json]:
        bought = {row["round"]: row.get("bought") for row in self.view["history"]}
        rounds = range(1, min(int(self._number("total_rounds") or 0), len(bought) + 100) + 1)
        return [{"round": at, "quality": self._qualities.get(at), "bought": bought.get(at)} for at in rounds]

    @cached_property
    def _qualities(self) -> dict[int, str | None]:
        past = {row["round"]: row.get("quality") for row in self.view["history"]}
        return {self.view["round"]: self.view.get("current_quality"), **past}


PRESENTERS: dict[str, type[FamilyPresenter]] = {
    "bargaining": BargainingPresenter,
    "negotiation": NegotiationPresenter,
    "persuasion": PersuasionPresenter,
    "ultimatum": UltimatumPresenter,
    "first-price-auction": AuctionPresenter,
}


def _numbers(fields: Mapping[str, object]) -> dict[str, float]:
    return {name: value for name, value in fields.items() if isinstance(value, int | float)}


def _plain(decision: object) -> str:
    return str(decision).lower().removesuffix("offer")
