"""The holdout's negotiators, whose pie is the surplus, or their guess at it."""

from glee_mcp.arena.house.cast import Cast, Kind, Opponent
from glee_mcp.arena.house.dice import Dice
from glee_mcp.arena.house.holdout.tactics import SPREADS, TACTICS, Style, Talks, remark
from glee_mcp.arena.house.pooling import NegotiationPools, scale_of
from glee_mcp.games import OTHER, Action, Json, Player

TICKS = 1000
"""Prices are whole thousandths of the game's scale."""


class Dealer(Opponent):
    def __init__(self, kind: Kind, player: Player, dice: Dice) -> None:
        super().__init__(kind, player, dice)
        self.style: Style = kind.traits
        self.tactic = TACTICS[self.style.tactic](self.style, dice)
        self.endurance = 8 + dice.index(26)
        """The round in which it ends an open game."""
        self.guess = dice.uniform(0.15, 0.45)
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
        talks = Talks(mine, theirs, before, min(now / end, 1) if offers else 0, 1)
        move: Action = {}
        if theirs is not None:
            if theirs > 0 and (now >= end or self.tactic.accepts(theirs, talks)):
                return {"decision": "AcceptOffer"}
            if now >= end:
                return {"decision": "WalkAway"}
            move["decision"] = "RejectOffer"
            now += 1
        demand = self.style.finale * (1 if visible else 0.6) if now == horizon else self.tactic.demand(talks)
        move["product_price"] = round(max(value + sign * max(round(demand * pie), 1) * tick, 0), 2)
        if view.get("messages_allowed"):
            move["message"] = remark(self.dice, now)
        return move


KINDS = (
    Kind("mirror", "Concedes just as much as you do.", 0.22, Dealer, Style("tit for tat", 0.9, 0.4, 0.9, 0.85)),
    Kind("aspirer", "Lowers its sights with every offer.", 0.18, Dealer, Style("aspiration", 0.95, 0.35, 0.12, 0.7)),
    Kind("boulware", "Gives nothing until time presses.", 0.24, Dealer, Style("boulware", 0.97, 0.5, 3, 0.97)),
    Kind("erratic", "Prefers better offers, but not reliably.", 0.14, Dealer, Style("quantal", 0.8, 0.35, 10, 0.9)),
    Kind("rule-follower", "Takes half, and resents insults.", 0.12, Dealer, Style("rule list", 0.8, 0.5, 0.2, 0.75)),
    Kind("splitter", "Splits the difference.", 0.1, Dealer, Style("aspiration", 1.0, 0.4, 0.4, 0.5)),
)

CAST = Cast(KINDS, KINDS, NegotiationPools(), SPREADS)
