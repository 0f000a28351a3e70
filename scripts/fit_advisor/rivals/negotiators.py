"""Rival negotiators. A margin is a profit in units of the game's scale, and a claim is a share of the surplus."""

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.opponents import Opponent, OpponentMix
from glee_mcp.games import OTHER, Action, Json
from glee_mcp.games.negotiation.state import VALUES, scale_of
from scripts.fit_advisor.rivals.grudges import Grudge

USUAL_SURPLUS = 0.3
"""What a hidden surplus is taken to be, in units of the scale."""


class MarkupNegotiator(Opponent):
    """Marks its own value up, or down, and concedes by the clock."""

    def draw_parameters(self, rng: HashRandom) -> None:
        self.sign = 1 if self.player == "player_1" else -1
        self.markup: float = 0.3 * 2 ** rng.normal(0.85)
        self.kept: float = rng.uniform(0.05, 1) ** 2
        """The part of its first margin that it still asks for at the end."""
        self.claim = 0.85 + rng.normal(0.15)
        self.claim_end = min(self.claim, rng.uniform(0.35, 0.85))
        self.pace = rng.uniform(6, 50)
        self.bend = 2 ** rng.uniform(-1, 1.7)
        self.takes: float = 1 - 0.9 * rng.uniform() ** 1.6
        """The part of its next ask that it accepts."""
        self.last_word = (0.0, 0.0, 0.9, 0.99)[rng.index(4)]
        self.pride = rng.uniform(0.01, 0.3) if rng.uniform() < 0.1 else 0.0
        self.gives_up = 4 + 150 * rng.uniform() ** 1.3
        self.settles = rng.uniform() < 0.5
        """Whether it takes any profit when it gives up, rather than only what it would have taken anyway."""
        self.last_call = rng.uniform(88, 99)
        """The round of an open game from which it takes what it can get."""

    def progress(self, view: Json, now: int) -> float:
        return float(min((now - 1) / max(view.get("max_rounds", self.pace) - 1, 1), 1) ** self.bend)

    def hidden_margin(self, view: Json, value: float, now: int) -> float:
        return value * self.markup * (1 - (1 - self.kept) * self.progress(view, now))

    def margin(self, view: Json, value: float, surplus: float | None, now: int) -> float:
        if surplus is None:
            return self.hidden_margin(view, value, now)
        claim = self.claim + (self.claim_end - self.claim) * self.progress(view, now)
        return surplus * (self.last_word if now == view.get("max_rounds") and self.last_word else claim)

    def least(self, view: Json, ask: float) -> float:
        return ask * self.takes

    def least_at_end(self, view: Json, surplus: float) -> float:
        """The least claim that it takes when the other choice is no deal."""
        return self.pride

    def move(self, view: Json) -> Action:
        own, theirs = view[f"{self.player}_value"], view.get(f"{OTHER[self.player]}_value")
        scale, now, horizon = scale_of(own), view["round"], view.get("max_rounds")
        surplus = None if theirs is None else self.sign * (theirs - own) / scale
        ask = max(self.margin(view, own / scale, surplus, now + (view["phase"] != "offer")), 0.002)
        price = round(max(own + self.sign * ask * scale, 0.2 * own), 2)
        if view["phase"] == "offer":
            return {"product_price": price}
        gives_up = not horizon and now >= self.gives_up
        least = self.least(view, ask)
        if now >= (horizon or self.last_call) or (gives_up and self.settles):
            least = self.least_at_end(view, surplus or USUAL_SURPLUS) * (surplus or USUAL_SURPLUS)
        if self.sign * (view["last_offer"]["price"] - own) / scale > least:
            return {"decision": "AcceptOffer"}
        if gives_up or now == horizon:
            return {"decision": "WalkAway"}
        return {"decision": "RejectOffer", "product_price": price}


class NoisyNegotiator(MarkupNegotiator):
    """Plays as a language model does: it moves toward your last price, and wavers."""

    def margin(self, view: Json, value: float, surplus: float | None, now: int) -> float:
        ask = super().margin(view, value, surplus, 1)
        own = view[f"{self.player}_value"]
        floor = ask * (self.kept if surplus is None else 0.5) * 0.8
        for offer in [*(row["offer"] for row in view["history"][:12]), view["last_offer"]]:
            if offer and offer["from_player"] != self.player:
                offered = self.sign * (offer["price"] - own) / scale_of(own)
                ask -= 0.1 * self.bend * max(ask - max(offered, floor), 0)
        return ask

    def least(self, view: Json, ask: float) -> float:
        return ask * min(self.takes * (0.7 + 0.5 * self.rng.for_round(view["round"])), 1)


class TunedNegotiator(MarkupNegotiator):
    """A tuned agent: it claims most of what it sees, hides its value behind the grid, and uses the last word."""

    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.claim, self.claim_end = rng.uniform(0.9, 1.03), rng.uniform(0.6, 0.92)
        self.inside: float = rng.uniform(0.003, 0.06)
        self.takes = rng.uniform(0.55, 1)
        self.last_word = (0.95, 0.97, 0.99, 0.995)[rng.index(4)]
        self.pride, self.settles = 0.0, True
        self.gives_up = rng.uniform(20, 150)

    def hidden_margin(self, view: Json, value: float, now: int) -> float:
        rungs: list[float] = sorted(gap for other in VALUES if (gap := self.sign * (other - value)) > 0.01)
        if not rungs:
            return super().hidden_margin(view, value, now) / 2
        if now == view.get("max_rounds"):
            return rungs[len(rungs) > 2 and self.kept > 0.3] - self.inside
        top, end = rungs[-1] - self.inside, (rungs[0] - self.inside) * (0.3 + 0.7 * self.kept)
        return top + (end - top) * self.progress(view, now)

    def least(self, view: Json, ask: float) -> float:
        hidden = not view["complete_information"]
        return ask * self.takes * (0.75 if hidden else 1)


class FixedPriceNegotiator(TunedNegotiator):
    """Never moves its ask, and outwaits anyone; but it takes an offer near what it privately hopes for."""

    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.claim = self.claim_end = rng.uniform(0.7, 1)
        self.takes, self.gives_up = rng.uniform(0.4, 0.85), 99

    def progress(self, view: Json, now: int) -> float:
        return float(now == view.get("max_rounds"))


class WallNegotiator(FixedPriceNegotiator):
    """Names one price and takes nothing less, until the last round of a game that has one."""

    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.claim = self.claim_end = rng.uniform(0.5, 0.95)
        self.gives_up = self.last_call = 100

    def least(self, view: Json, ask: float) -> float:
        return ask


class WaitingNegotiator(TunedNegotiator):
    """Soon concedes to a floor, or to just inside the next grid value, and waits there for the other to give in."""

    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.claim_end, self.kept = rng.uniform(0.55, 0.8), 1.0
        self.pace, self.takes, self.gives_up = rng.uniform(4, 20), rng.uniform(0.9, 1), self.last_call

    def least(self, view: Json, ask: float) -> float:
        return ask * self.takes


class PunishingNegotiator(TunedNegotiator):
    """A tuned agent that hardens against a player who stalls, and refuses a crumb even in the last round."""

    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.grudge = Grudge.draw(rng)

    def refused(self, view: Json, surplus: float) -> list[float]:
        """The claims that the last two offers that it refused would have given it."""
        own = view[f"{self.player}_value"]
        prices = [row["offer"]["price"] for row in view["history"][-4:] if row["offer"]["from_player"] != self.player]
        return [self.sign * (price - own) / scale_of(own) / surplus for price in prices]

    def margin(self, view: Json, value: float, surplus: float | None, now: int) -> float:
        pie, margin = surplus or USUAL_SURPLUS, super().margin(view, value, surplus, now)
        if now == view.get("max_rounds"):
            return margin
        return margin + pie * self.grudge.surcharge(self.refused(view, pie))

    def least_at_end(self, view: Json, surplus: float) -> float:
        return self.grudge.least_at_end(self.refused(view, surplus))


KINDS = (
    MarkupNegotiator.kind("marker", 0.28, "Marks up its value, and concedes by the clock."),
    NoisyNegotiator.kind("splitter", 0.17, "Moves toward your price."),
    TunedNegotiator.kind("champion", 0.17, "Claims most, and hides behind the grid."),
    FixedPriceNegotiator.kind("rock", 0.1, "Repeats one ask."),
    WaitingNegotiator.kind("waiter", 0.12, "Holds a floor and waits."),
    WallNegotiator.kind("wall", 0.08, "Never moves."),
    PunishingNegotiator.kind("punisher", 0.08, "Punishes stalling, and refuses a crumb."),
)
MIX = OpponentMix(KINDS, KINDS)
