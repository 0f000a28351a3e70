"""The holdout's negotiators. Each applies a concession tactic to the surplus, or to its guess at a hidden one."""

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.holdout.tactics import SPREADS, HagglingState, TacticPlayer, remark
from glee_mcp.arena.house.opponents import OpponentMix
from glee_mcp.games import OTHER, Action, own_values
from glee_mcp.games.negotiation.state import NegotiationState, scale_of

TICKS = 1000
"""Prices are whole thousandths of the game's scale."""


class TacticNegotiator(TacticPlayer):
    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.quit_round = 8 + rng.index(26)
        """The round in which it ends an open game."""
        self.assumed_surplus = rng.uniform(0.15, 0.45)
        """What it takes a hidden surplus to be, as a part of its own value."""

    def move(self, view: NegotiationState) -> Action:
        value, other = own_values.value(view, self.player), own_values.seen_value(view, OTHER[self.player])
        tick, sign = scale_of(value) / TICKS, 1 if self.player == "player_1" else -1
        pie = 0 if other is None else sign * round((other - value) / tick)
        visible = pie > 0
        if not visible:
            pie = max(round(self.assumed_surplus * round(value / tick)), 1)
        now, horizon = view["round"], view.get("max_rounds")
        end = horizon or self.quit_round
        last = view.get("last_offer")
        offers = [last, *(row["offer"] for row in view["history"][:-3:-1])] if last else []
        shares = [round(sign * (offer["price"] - value) / tick, 6) / pie for offer in offers]
        state = HagglingState.of(shares, min(now / end, 1) if offers else 0)
        move: Action = {}
        if shares:
            if shares[0] > 0 and (now >= end or self.tactic.accepts(shares[0], state)):
                return {"decision": "AcceptOffer"}
            if now >= end:
                return {"decision": "WalkAway"}
            move["decision"] = "RejectOffer"
            now += 1
        demand = self.traits.last_demand * (1 if visible else 0.6) if now == horizon else self.tactic.demand(state)
        move["product_price"] = round(max(value + sign * max(round(demand * pie), 1) * tick, 0), 2)
        if view.get("messages_allowed"):
            move["message"] = remark(self.rng, now)
        return move


KINDS = (  # name, share, character, then the fields of TacticTraits
    TacticNegotiator.kind("mirror", 0.22, "Concedes just as much as you do.", "tit for tat", 0.9, 0.4, 0.9, 0.85),
    TacticNegotiator.kind("aspirer", 0.18, "Lowers its sights with every offer.", "aspiration", 0.95, 0.35, 0.12, 0.7),
    TacticNegotiator.kind("boulware", 0.24, "Gives nothing until time presses.", "boulware", 0.97, 0.5, 3, 0.97),
    TacticNegotiator.kind("erratic", 0.14, "Prefers better offers, but not reliably.", "quantal", 0.8, 0.35, 10, 0.9),
    TacticNegotiator.kind("rule-follower", 0.12, "Takes half, and resents insults.", "rule list", 0.8, 0.5, 0.2, 0.75),
    TacticNegotiator.kind("splitter", 0.1, "Splits the difference.", "aspiration", 1.0, 0.4, 0.4, 0.5),
)

MIX = OpponentMix(KINDS, KINDS, SPREADS)
