"""Cheap coded players whose payoffs on a deal show how lucky it was.

They only have to rise and fall with real policies. So they may look at hidden values, and changing one changes how much
an adjustment gains, never what it estimates. Most of its time goes to their games, so each must add to the gain,
or to the savings of `--until-clear`, which plays the deals in which their payoffs differ the most.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from glee_mcp.arena.house import Field, Opponent
from glee_mcp.games import OTHER, PLAYERS, Action, Json, Match, Player
from graph_agent.evaluation.draws import Draw


class Reference(ABC):
    """A few players who move alike until each stops, so that one game gives all their payoffs."""

    @abstractmethod
    def payoffs(self, match: Match, opponent: Opponent) -> list[float]:
        """Play a new match against the opponent. Every deal gives the same number of payoffs."""


@dataclass(frozen=True, eq=False)
class _Haggler(Reference):
    """Lowers its demand from `opening` to `closing`, by `pace` a round. All three are shares of what is at stake."""

    opening: float
    closing: float
    pace: float
    last_demand: float | None = None
    last_round: int = 12
    """The round in which it takes any gain, or else gives up."""

    limits: ClassVar[Sequence[float]]
    """The least share that each of its players accepts, in rising order."""
    accept: ClassVar[Action] = {"decision": "accept"}

    @abstractmethod
    def stake(self, state: Json, me: Player) -> float:
        """The amount that shares are parts of; 0 if no deal can pay."""

    @abstractmethod
    def offered(self, state: Json, me: Player) -> float:
        """What the offer on the table gains, before inflation."""

    @abstractmethod
    def asking(self, state: Json, me: Player, gain: float) -> Action:
        """The move that asks for `gain`, and rejects the offer on the table if there is one."""

    def shift(self, state: Json, me: Player) -> float:
        """What it adds to its demands and limits in this game."""
        return 0.0

    def payoffs(self, match: Match, opponent: Opponent) -> list[float]:
        state, family, me = match.state, match.family, OTHER[opponent.player]
        stake, shift, horizon = self.stake(state, me), self.shift(state, me), state.get("max_rounds")
        paid: list[float] = []
        while stake and not match.over:
            if match.on_turn != me:
                _play_opponent(match, opponent)
                continue
            now, answers = state["round"], state["phase"] == "decision"
            demand = max(self.opening - self.pace * (now + answers - 1), self.closing) + shift
            if now + answers == horizon:
                demand = self.last_demand or demand
            if answers:
                share, ends = self.offered(state, me) / stake, now in (horizon, self.last_round)
                for limit in self.limits[len(paid) :]:
                    if share > 0 and (ends or share >= min(limit + shift, demand)):
                        paid.append(family.payoff_if_closed(state, me, self.accept) or 0.0)
                if now >= self.last_round or len(paid) == len(self.limits):
                    break
            family.apply(state, self.asking(state, me, demand * stake), 0)
        return paid + [match.payoff(me) if match.over else 0.0] * (len(self.limits) - len(paid))


@dataclass(frozen=True, eq=False)
class _Bargainer(_Haggler):
    patience: float = 0.0
    """How much more it wants for each unit of its own delta."""

    limits = (0, 0.35, 0.42, 0.48, 0.55)

    def stake(self, state: Json, me: Player) -> float:
        return float(state["money_to_divide"])

    def offered(self, state: Json, me: Player) -> float:
        return float(state["last_offer"][f"{me}_gain"])

    def asking(self, state: Json, me: Player, gain: float) -> Action:
        if state["phase"] == "decision":
            return {"decision": "reject"}
        rest = state["money_to_divide"] - gain
        return {"alice_gain": gain, "bob_gain": rest} if me == "player_1" else {"alice_gain": rest, "bob_gain": gain}

    def shift(self, state: Json, me: Player) -> float:
        return float(self.patience * max(state["delta_1" if me == "player_1" else "delta_2"] - 0.92, -0.2))


@dataclass(frozen=True, eq=False)
class _Negotiator(_Haggler):
    guess: float | None = 0.35
    """What it takes a hidden surplus to be, as a part of its own value. With None it knows, as a good player learns."""
    always_guesses: bool = False

    limits = (0, 0.25, 0.45, 0.7)
    accept: ClassVar[Action] = {"decision": "AcceptOffer"}

    def stake(self, state: Json, me: Player) -> float:
        surplus: float = max(state["player_2_value"] - state["player_1_value"], 0)
        if surplus and self.guess and (self.always_guesses or not state["complete_information"]):
            return float(self.guess * state[f"{me}_value"])
        return surplus

    def offered(self, state: Json, me: Player) -> float:
        return float((state["last_offer"]["price"] - state[f"{me}_value"]) * (1 if me == "player_1" else -1))

    def asking(self, state: Json, me: Player, gain: float) -> Action:
        price = state[f"{me}_value"] + (gain if me == "player_1" else -gain)
        return {"decision": "RejectOffer", "product_price": max(price, 0)}


class _UltimatumPlayer(_Haggler):
    limits = (0, 0.15, 0.3, 0.5)

    def stake(self, state: Json, me: Player) -> float:
        return float(100 - state[f"{me}_value"]) if state["player_1_value"] + state["player_2_value"] < 100 else 0.0

    def offered(self, state: Json, me: Player) -> float:
        return float(state["last_offer"][f"{me}_share"] - state[f"{me}_value"])

    def asking(self, state: Json, me: Player, gain: float) -> Action:
        return {"decision": "reject", "my_share": state[f"{me}_value"] + gain}


class _Bidders(Reference):
    """Each bids a fixed part of its value at once."""

    PARTS = (0.2, 0.35, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.97)

    def payoffs(self, match: Match, opponent: Opponent) -> list[float]:
        while not match.over:
            if match.on_turn == opponent.player:
                _play_opponent(match, opponent)
            else:
                match.family.apply(match.state, {"bid": 0}, 0)
        value, to_beat = match.state[f"{OTHER[opponent.player]}_value"], match.state["result"][f"{opponent.player}_bid"]
        return [value * (1 - part) if value * part > to_beat else 0.0 for part in self.PARTS]


@dataclass(frozen=True, eq=False)
class _Seller(Reference):
    """Recommends every good unit, a part of the bad ones, evenly spaced, and all once `turn` of the game is over."""

    lie_rate: float | None
    """None for a little under the most at which its word is worth following."""
    turn: float = 1.0

    _PRAISE: ClassVar[Action] = {"decision": "yes", "message": "I recommend this one."}
    _WARNING: ClassVar[Action] = {"decision": "no", "message": "I don't recommend this one."}

    def payoffs(self, match: Match, opponent: Opponent) -> list[float]:
        state, rate, lies_due = match.state, self.lie_rate, 0.0
        if rate is None:
            p, price = state["p"], state["product_price"]
            rate = 0.8 * p * (state["v"] - price) / max((1 - p) * (price - state["u"]), 1e-9)
        while not match.over:
            praises = state["current_quality"] == "high" or state["round"] > self.turn * state["total_rounds"]
            if not praises:
                lies, lies_due = divmod(lies_due + rate, 1)
                praises = lies > 0
            match.family.apply(state, self._PRAISE if praises else self._WARNING, 0)
            _play_opponent(match, opponent)
        return [match.payoff("player_1")]


_KeepsBuying = Callable[[Json, int, int], bool]
"""Whether a buyer goes on, given the game and the good and bad units that it has bought."""


@dataclass(frozen=True, eq=False)
class _Buyers(Reference):
    """One buys every unit. The others buy what is recommended, each until its rule stops it for good."""

    rules: Sequence[_KeepsBuying]

    def payoffs(self, match: Match, opponent: Opponent) -> list[float]:
        state, family = match.state, match.family
        while not match.over:
            view = match.view(opponent.player)
            said = opponent.move(view)
            # A recommendation is what the seller would say of a good unit, so no words need reading.
            praised = view["current_quality"] == "high" or said == opponent.move(view | {"current_quality": "high"})
            family.apply(state, said, 0)
            family.apply(state, {"decision": "yes" if praised else "no"}, 0)
        bought = [row["quality"] == "high" for row in state["history"] if row["bought"]]
        baskets = [_bought_under(rule, state, bought) for rule in self.rules]
        good_units = sum(row["quality"] == "high" for row in state["history"])
        baskets.append((good_units, state["total_rounds"] - good_units))
        return [good * state["v"] + bad * state["u"] - (good + bad) * state["product_price"] for good, bad in baskets]


def _bought_under(rule: _KeepsBuying, state: Json, recommended: Sequence[bool]) -> tuple[int, int]:
    good = bad = 0
    for is_good in recommended:
        if not rule(state, good, bad):
            break
        good, bad = good + is_good, bad + (not is_good)
    return good, bad


def _forgives(duds: int) -> _KeepsBuying:
    return lambda state, good, bad: bad <= duds


def _believes(trust: float, strength: float) -> _KeepsBuying:
    """Buys while it expects a gain. Its first belief is `trust` of the way from p to 1, and worth `strength` units."""

    def keeps_buying(state: Json, good: int, bad: int) -> bool:
        chance = (strength * (trust + (1 - trust) * state["p"]) + good) / (strength + good + bad)
        return bool(chance * state["v"] + (1 - chance) * state["u"] > state["product_price"])

    return keeps_buying


def _play_opponent(match: Match, opponent: Opponent) -> None:
    """In two thirds of the time that `play` takes: the field makes no illegal move, and only reads the history."""
    view = match.family.view(match.state | {"history": []}, opponent.player)
    view["history"] = match.state["history"]
    match.family.apply(match.state, opponent.move(view), 0)


_BARGAINERS = (
    _Bargainer(0.55, 0.45, 0.01),
    _Bargainer(0.7, 0.45, 0.01, None, 20, patience=1.5),
    _Bargainer(0.6, 0.6, 0, 0.9, 20),
    _Bargainer(0.85, 0.85, 0, 0.95),
    _Bargainer(0.5, 0.5, 0),
)
_NEGOTIATORS = (
    _Negotiator(0.85, 0.2, 0.1),
    _Negotiator(1.3, 0.3, 0.12, None, 16),
    _Negotiator(0.6, 0.6, 0, guess=0.25),
    _Negotiator(0.95, 0.85, 0.01, 0.95, 30),
    _Negotiator(0.3, 0.15, 0.02),
    _Negotiator(0.7, 0.3, 0.05, None, 16),
    _Negotiator(0.9, 0.5, 0.04, None, 20),
    _Negotiator(0.7, 0.35, 0.02, 0.97, guess=0.5, always_guesses=True),
    _Negotiator(0.5, 0.5, 0),
    _Negotiator(0.98, 0.7, 0.02, 0.98, 30, guess=None),
)
_ULTIMATUM_PLAYERS = tuple(
    _UltimatumPlayer(*schedule)
    for schedule in ((0.2, 0.1, 0.02), (0.4, 0.15, 0.04), (0.5, 0.5, 0), (0.6, 0.1, 0.07), (0.8, 0.3, 0.05))
)
_SELLERS = (_Seller(0), _Seller(1), _Seller(None), _Seller(0, 0.4), _Seller(0.5))
_BUYERS = (
    _Buyers((_forgives(-1), _forgives(1), _forgives(4), _believes(0.3, 3), _believes(0.9, 2), _believes(0.9, 6))),
    _Buyers((_forgives(0), _forgives(2), _forgives(99), _believes(0, 4), _believes(0.6, 3), _believes(1, 12))),
)

REFERENCES: Mapping[str, Mapping[Player, Sequence[Reference]]] = {
    "bargaining": dict.fromkeys(PLAYERS, _BARGAINERS),
    "negotiation": dict.fromkeys(PLAYERS, _NEGOTIATORS),
    "persuasion": {"player_1": _SELLERS, "player_2": _BUYERS},
    "ultimatum": dict.fromkeys(PLAYERS, _ULTIMATUM_PLAYERS),
    "first-price-auction": dict.fromkeys(PLAYERS, (_Bidders(),)),
}
"""By family and seat. A family that is missing is adjusted by its situations and opponent types alone."""


def reference_percentiles(draw: Draw, field: Field) -> dict[Hashable, float]:
    """The references share out the draw's conditions, so that more conditions take no more time."""
    family, me, opponent = draw.family, draw.scenario.player, field.opponent_in(draw.scenario)
    references = REFERENCES.get(family, {}).get(me, ())
    percentiles: dict[Hashable, float] = {}
    for place, reference in enumerate(references):
        condition = draw.conditions[place * len(draw.conditions) // len(references)]
        payoffs = reference.payoffs(condition.start(), opponent)
        ranks = {payoff: field.percentile(family, condition.config, me, round(payoff, 2)) for payoff in set(payoffs)}
        percentiles |= {(reference, player): ranks[payoff] for player, payoff in enumerate(payoffs)}
    return percentiles
