"""Rival bargainers. Every number is a share of the pot."""

import math

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import OTHER, Action, Json
from glee_mcp.games.bargaining.state import DELTA
from glee_mcp.games.bargaining.theory import equilibrium_share
from scripts.fit_advisor.rivals.grudges import Grudge


class RivalBargainer(Opponent):
    """Slides from an opening to an end, and takes what is near its next demand."""

    def draw_parameters(self, rng: HashRandom) -> None:
        self.opening = max(0.58 + rng.normal(0.07), 0.5) if rng.uniform() < 0.8 else 0.5
        self.end = min(self.opening, rng.uniform(0.45, 0.65))
        self.pace = rng.uniform(4, 30)
        self.bend: float = 2 ** rng.uniform(-1, 1.5)
        self.slack: float = 0.5 * rng.uniform() ** 1.7
        self.sinking = max(rng.uniform(-0.01, 0.02), 0)
        self.last_word = (0.0, 0.7, 0.9, 0.99)[rng.index(4)]
        self.pride = rng.uniform(0.02, 0.35) if rng.uniform() < 0.1 else 0.0
        self.gives_up = rng.uniform(10, 130)
        self.walks = rng.uniform() < 0.15

    def level(self, view: Json, now: int) -> float:
        progress = min((now - 1) / (view.get("max_rounds", self.pace) - 0.99), 1)
        return float(self.opening + (self.end - self.opening) * progress**self.bend)

    def least(self, view: Json, now: int) -> float:
        delta: float = view[DELTA[self.player]]
        worn = min(self.sinking * (now - 1), 0.15) * (delta < 1)
        return self.level(view, now + 1) * delta - self.slack * (0.5 if delta == 1 else 0.8) - worn

    def least_at_end(self, view: Json) -> float:
        return self.pride

    def refused(self, view: Json) -> list[float]:
        """The shares that it was offered in earlier rounds."""
        rows = (row for row in view["history"] if row["proposer"] != self.player)
        return [row["offer"][f"{self.player}_gain"] / view["money_to_divide"] for row in rows]

    def demand(self, view: Json, now: int) -> float:
        level = self.level(view, now)
        return min(max(level, self.last_word if now == view.get("max_rounds") else 0.05), 0.99)

    def move(self, view: Json) -> Action:
        now, pot, horizon = view["round"], view["money_to_divide"], view.get("max_rounds")
        if view["phase"] == "offer":
            mine = round(round(self.demand(view, now), 2) * pot, 2)
            alice = mine if self.player == "player_1" else pot - mine
            return {"alice_gain": alice, "bob_gain": pot - alice}
        least, tired = self.least(view, now), not horizon and now >= self.gives_up
        if now == horizon:
            least = self.least_at_end(view)
        elif now + 1 == horizon and self.last_word > 0.8:
            least = max(least, 0.9 * self.last_word * view[DELTA[self.player]])
        elif tired and not self.walks:
            least *= 0.6
        if view["last_offer"][f"{self.player}_gain"] >= max(round(least, 2), 1e-6) * pot:
            return {"decision": "accept"}
        return {"decision": "walkaway" if tired and self.walks else "reject"}


class ReciprocatingBargainer(RivalBargainer):
    """Concedes only as the other side does, and hardens against greed."""

    def level(self, view: Json, now: int) -> float:
        offered = self.refused(view)
        conceded = offered[-1] - offered[0] if offered else 0.0
        return min(max(self.opening - 0.4 * self.bend * conceded, 0.5), 0.75)


class NoisyBargainer(RivalBargainer):
    """Plays as a language model does: around a fair split, and never twice the same."""

    def level(self, view: Json, now: int) -> float:
        return super().level(view, now) + 0.08 * (self.rng.for_round(now) - 0.5)

    def least(self, view: Json, now: int) -> float:
        return 0.54 - 0.6 * self.slack + 0.2 * (self.rng.for_round(now) - 0.5) - min(self.sinking * now, 0.1)


class TunedBargainer(RivalBargainer):
    """A tuned agent: between equilibrium and the crowd, with a floor, and it holds out when waiting is free."""

    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.theory = rng.uniform(0.2, 1)
        self.floor = rng.uniform(0.25, 0.52)
        self.ceiling = rng.uniform(0.62, 0.95)
        self.last_word = (0.8, 0.95, 0.97, 0.99)[rng.index(4)]
        self.slack = rng.uniform(0, 0.12)
        self.pride, self.walks = 0.0, False

    def level(self, view: Json, now: int) -> float:
        own, other = view[DELTA[self.player]], view.get(DELTA[OTHER[self.player]], 0.92)
        if "max_rounds" in view:
            share = equilibrium_share(own, other, max(view["max_rounds"] - now, 0))
        else:
            share = (1 - other) / (1 - own * other) if own * other < 1 else 0.6
        level = self.theory * share + (1 - self.theory) * super().level(view, now)
        return min(max(level, self.floor), self.ceiling)


class PunishingBargainer(TunedBargainer):
    """A tuned agent that hardens against a player who stalls, and refuses a crumb even in the last round."""

    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.grudge = Grudge.draw(rng)

    def level(self, view: Json, now: int) -> float:
        return super().level(view, now) + self.grudge.surcharge(self.refused(view))

    def least_at_end(self, view: Json) -> float:
        return self.grudge.least_at_end(self.refused(view))


class WaitingBargainer(PunishingBargainer):
    """Concedes to a floor and waits there: until the end if that is free, or else for a few rounds."""

    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.last_call = rng.uniform(80, 100)
        self.gives_up = self.last_call

    def level(self, view: Json, now: int) -> float:
        return max(self.end, 0.5, self.opening + 0.05 - 0.02 * now)

    def least(self, view: Json, now: int) -> float:
        if now >= self.last_call:
            return self.least_at_end(view)
        return float(self.level(view, now + 1) * view[DELTA[self.player]] ** (1 + now / 4) - self.slack / 3)


class WallBargainer(RivalBargainer):
    """Names one split and takes nothing less. Some hold to that even in the last round."""

    def draw_parameters(self, rng: HashRandom) -> None:
        self.keeps = round(0.5 + 0.4 * rng.uniform() ** 2, 2)
        self.pride = self.keeps if rng.uniform() < 0.15 else 0.0
        self.last_word, self.gives_up, self.walks = 0.0, math.inf, False

    def level(self, view: Json, now: int) -> float:
        return self.keeps

    def least(self, view: Json, now: int) -> float:
        return self.keeps


KINDS = (
    RivalBargainer.kind("scheduler", 0.2, "Concedes by the clock."),
    ReciprocatingBargainer.kind("reciprocator", 0.1, "Concedes as you do."),
    NoisyBargainer.kind("chatter", 0.18, "Wavers around a fair split."),
    TunedBargainer.kind("champion", 0.15, "Knows the theory and the crowd."),
    PunishingBargainer.kind("punisher", 0.12, "Punishes stalling, and refuses a crumb."),
    WaitingBargainer.kind("waiter", 0.1, "Holds a floor and waits."),
    WallBargainer.kind("wall", 0.15, "Never moves."),
)
MIX = OpponentMix(KINDS, KINDS)
