"""The house's bargainers. Every number is a share of the pot, fitted to live play."""

from typing import NamedTuple

from glee_mcp.arena.house.calibrated.phrases import MESSAGE_STYLES
from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import OTHER, Action
from glee_mcp.games.bargaining.state import BargainingState, gain, on_table, seen_delta
from glee_mcp.games.bargaining.state import delta as delta_of
from glee_mcp.games.bargaining.theory import equilibrium_share

LATE_ROUND = 7
"""The round by which a demand has moved from its opening to its late value."""
ASSUMED_DELTA = 0.9
"""What a hidden delta is taken to be."""
PATIENCE = 0.7
"""How far the least acceptable share rises per unit of own delta above `ASSUMED_DELTA`."""
DECLINE, DECLINE_PER_LOSS = 0.005, 0.25
"""How far the least acceptable share sinks in each round after the third: for everyone, and per unit of inflation."""
PROUD_CHANCE, PROUD_SHARE = 0.07, 0.2
"""The chance that an opponent refuses a tiny gain even when that pays it nothing, and the share it then insists on."""
WALK_CHANCE, CAVE_CHANCE = 0.2, 0.45
"""The chances that an opponent walks out of an open game in its `quit_round`, or takes what it can. Others go on."""
LAST_CALL = 90
"""The round from which an open game is played as if each offer were the last."""


class BargainerTraits(NamedTuple):
    opening: float
    late: float
    """Its demand from `LATE_ROUND` on."""
    least: float
    """The least that it accepts at first."""
    last_demand: float
    """Its demand in the last round."""
    scatter: float = 0.04
    """The standard deviation, between games, of its demands."""


class ScheduledBargainer(Opponent):
    """Demands and accepts by a schedule over the rounds, whatever the other side does."""

    traits: BargainerTraits

    def draw_parameters(self, rng: HashRandom) -> None:
        self.shift = rng.normal(self.traits.scatter)
        self.firmness = rng.normal(0.05)
        self.floor_part = rng.uniform(0.3, 0.9)
        """The part of its first threshold that it never sinks below, until the end."""
        self.least_at_end = PROUD_SHARE if rng.uniform() < PROUD_CHANCE else 0.0
        self.quit_round = 12 + 78 * rng.uniform() ** 2
        """The round at which it tires of an open game."""
        self.quit_draw = rng.uniform()
        self.style = MESSAGE_STYLES[rng.index(len(MESSAGE_STYLES))]

    def level(self, view: BargainingState, round_number: int) -> float:
        """What it would demand in a round, were the deadline far away."""
        progress = min((round_number - 1) / (LATE_ROUND - 1), 1)
        return self.traits.opening + (self.traits.late - self.traits.opening) * progress + self.shift

    def least(self, view: BargainingState, delta: float) -> float:
        """The least share that it accepts, before that declines with the rounds."""
        return self.traits.least + self.shift / 2 + self.firmness + PATIENCE * (delta - ASSUMED_DELTA)

    def move(self, view: BargainingState) -> Action:
        if view["phase"] == "offer":
            return self._offer(view)
        share = round(gain(on_table(view), self.player) / view["money_to_divide"], 9)
        if share > 0 and share >= round(self._threshold(view), 6):
            return {"decision": "accept"}
        walks = self.quit_draw < WALK_CHANCE and view["round"] >= self.quit_round and "max_rounds" not in view
        return {"decision": "walkaway" if walks else "reject"}

    def _demand(self, view: BargainingState, round_number: int) -> float:
        horizon = view.get("max_rounds")
        demand = self.level(view, round_number)
        if round_number > 4:
            demand -= min((1 - delta_of(view, self.player)) * (round_number - 4) / 5, 0.25) * (1.2 - self.floor_part)
        if round_number == horizon:
            demand = max(demand, self.traits.last_demand)
        elif round_number + 1 == horizon:
            demand = min(demand, 0.5) - 0.1 * (1 - self.floor_part)
        elif horizon is None and round_number >= LAST_CALL:
            demand = min(demand, 0.5)
        return min(max(round(demand * 200) / 200, 0.1), 0.99)

    def _threshold(self, view: BargainingState) -> float:
        now, horizon, delta = view["round"], view.get("max_rounds"), delta_of(view, self.player)
        if now >= (horizon or LAST_CALL):
            return self.least_at_end
        least = self.least(view, delta)
        if now + 1 == horizon and self.traits.last_demand > 0.9 and delta == 1:
            return max(least, 0.85 * delta * self.traits.last_demand)
        if now > 3:
            floor = least * (self.floor_part if delta == 1 else self.floor_part - 0.2)
            least = max(least - (DECLINE + DECLINE_PER_LOSS * (1 - delta)) * (now - 3), floor)
            if now + 2 == horizon:
                least *= 0.8
            elif (
                horizon is None and now >= self.quit_round and WALK_CHANCE <= self.quit_draw < WALK_CHANCE + CAVE_CHANCE
            ):
                least = min(least, max(least * 0.6, self.least_at_end))
        return min(least, self._demand(view, now + 1))

    def _offer(self, view: BargainingState) -> Action:
        pot = view["money_to_divide"]
        mine = round(self._demand(view, view["round"]) * pot, 2)
        alice = mine if self.player == "player_1" else pot - mine
        move: Action = {"alice_gain": alice, "bob_gain": pot - alice}
        if view.get("messages_allowed") and self.style.opening:
            move["message"] = self.style.line(view["round"], view["round"] == view.get("max_rounds"))
        return move


class EquilibriumBargainer(ScheduledBargainer):
    """Demands its equilibrium share, kept between `opening` and `late`, and accepts what waiting is worth."""

    def level(self, view: BargainingState, round_number: int) -> float:
        left = view["max_rounds"] - round_number if "max_rounds" in view else None
        theirs = seen_delta(view, OTHER[self.player])
        share = equilibrium_share(delta_of(view, self.player), ASSUMED_DELTA if theirs is None else theirs, left)
        return min(max(share, self.traits.opening), self.traits.late) + self.shift

    def least(self, view: BargainingState, delta: float) -> float:
        return delta * self.level(view, view["round"] + 1) - self.traits.least + self.firmness


class PatientBargainer(ScheduledBargainer):
    """Holds out only if waiting is cheap; otherwise it wants a deal at once."""

    def level(self, view: BargainingState, round_number: int) -> float:
        return super().level(view, round_number) if delta_of(view, self.player) >= 0.95 else 0.52 + self.shift / 2

    def least(self, view: BargainingState, delta: float) -> float:
        return super().least(view, delta) if delta >= 0.95 else 0.3 + self.firmness


KINDS = (  # name, share, character, then the fields of BargainerTraits
    ScheduledBargainer.kind("stubborn", 0.24, "Asks for a bit over half and does not budge.", 0.585, 0.585, 0.51, 0.7),
    EquilibriumBargainer.kind(
        "theorist", 0.18, "Demands what game theory says its patience is worth.", 0.38, 0.85, 0.03, 0.97, 0.02
    ),
    ScheduledBargainer.kind("fair", 0.13, "Offers half, and expects about the same.", 0.5, 0.5, 0.44, 0.5, 0),
    ScheduledBargainer.kind("flexible", 0.11, "Opens high, and soon meets you halfway.", 0.57, 0.5, 0.34, 0.7, 0.03),
    ScheduledBargainer.kind("anchor", 0.1, "Opens near two thirds and gives little back.", 0.64, 0.59, 0.53, 0.8),
    PatientBargainer.kind("patient", 0.11, "Holds out for most of the pot if waiting is cheap.", 0.7, 0.66, 0.6, 0.98),
    ScheduledBargainer.kind("hasty", 0.13, "Wants it over with, and takes almost anything.", 0.53, 0.48, 0.08, 0.6),
)

SPREADS = {"opening": 0.025, "late": 0.03, "least": 0.035, "last_demand": 0.03}
EASY = ScheduledBargainer.kind("easy", 0, "Offers you over half, and takes little.", 0.42, 0.3, 0.1, 0.4)

MIX = OpponentMix(KINDS, KINDS, SPREADS, easy=(EASY, EASY))
