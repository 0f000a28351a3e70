"""The holdout's negotiators, whose pie is the surplus, or their guess at it."""

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.holdout.tactics import SPREADS, TACTICS, HagglingState, TacticTraits, remark
from glee_mcp.arena.house.opponents import Opponent, OpponentKind, OpponentMix
from glee_mcp.arena.house.pooling import NegotiationPooling, scale_of
from glee_mcp.games import OTHER, Action, Json, Player

TICKS = 1000
"""Prices are whole thousandths of the game's scale."""


class TacticNegotiator(Opponent):
    def __init__(self, kind: OpponentKind, player: Player, rng: HashRandom) -> None:
        super().__init__(kind, player, rng)
        self.traits: TacticTraits = kind.traits
        self.tactic = TACTICS[self.traits.tactic](self.traits, rng)
        self.endurance = 8 + rng.index(26)
        """The round in which it ends an open game."""
        self.guess = rng.uniform(0.15, 0.45)
        """What it takes a hidden surplus to be, as a part of its own value."""

    def move(self, view: Json) -> Action:
        value, other = view[f"{self.player}_value"], view.get(f"{OTHER[self.player]}_value")
        tick, sign = scale_of(value) / TICKS, 1 if self.player == "player_1" else -1
        pie = 0 if other is None else sign * round((other - value) / tick)
        visible = pie > 0
        if not visible:
            pie = max(round(self.guess * round(value / tick)), 1)
        now, horizon = view["round"], view.get("max_rounds")
        end = horizon or self.endurance
        offers = [view["last_offer"], *(row["offer"] for row in view["history"][:-3:-1])] if view["last_offer"] else []
        shares = [round(sign * (offer["price"] - value) / tick, 6) / pie for offer in offers]
        theirs, mine, before = (*shares, None, None, None)[:3]
        state = HagglingState(mine, theirs, before, min(now / end, 1) if offers else 0, 1)
        move: Action = {}
        if theirs is not None:
            if theirs > 0 and (now >= end or self.tactic.accepts(theirs, state)):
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


KINDS = (
    OpponentKind(
        "mirror",
        "Concedes just as much as you do.",
        0.22,
        TacticNegotiator,
        TacticTraits("tit for tat", 0.9, 0.4, 0.9, 0.85),
    ),
    OpponentKind(
        "aspirer",
        "Lowers its sights with every offer.",
        0.18,
        TacticNegotiator,
        TacticTraits("aspiration", 0.95, 0.35, 0.12, 0.7),
    ),
    OpponentKind(
        "boulware",
        "Gives nothing until time presses.",
        0.24,
        TacticNegotiator,
        TacticTraits("boulware", 0.97, 0.5, 3, 0.97),
    ),
    OpponentKind(
        "erratic",
        "Prefers better offers, but not reliably.",
        0.14,
        TacticNegotiator,
        TacticTraits("quantal", 0.8, 0.35, 10, 0.9),
    ),
    OpponentKind(
        "rule-follower",
        "Takes half, and resents insults.",
        0.12,
        TacticNegotiator,
        TacticTraits("rule list", 0.8, 0.5, 0.2, 0.75),
    ),
    OpponentKind(
        "splitter", "Splits the difference.", 0.1, TacticNegotiator, TacticTraits("aspiration", 1.0, 0.4, 0.4, 0.5)
    ),
)

MIX = OpponentMix(KINDS, KINDS, NegotiationPooling(), SPREADS)
