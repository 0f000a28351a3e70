"""The holdout's ultimatum players, whose pie is their guess at the surplus."""

from glee_mcp.arena.house.cast import Cast, Kind, Opponent
from glee_mcp.arena.house.dice import Dice
from glee_mcp.arena.house.holdout.negotiation import KINDS as NEGOTIATORS
from glee_mcp.arena.house.holdout.tactics import SPREADS, TACTICS, Style, Talks, remark
from glee_mcp.arena.house.value_pools import ULTIMATUM_POOLS
from glee_mcp.games import Action, Json, Player
from glee_mcp.games.private_values import TOP, cents
from glee_mcp.games.ultimatum import offers


class Haggler(Opponent):
    def __init__(self, kind: Kind, player: Player, dice: Dice) -> None:
        super().__init__(kind, player, dice)
        self.style: Style = kind.traits
        self.tactic = TACTICS[self.style.tactic](self.style, dice)
        self.guess = dice.uniform(0.4, 0.8)
        """What it takes the surplus to be, as a part of what lies above its own value."""

    def move(self, view: Json) -> Action:
        value, now, end = view[f"{self.player}_value"], view["round"], view["max_rounds"]
        pie = max(self.guess * (TOP - value), 0.01)
        shares = [(offer[f"{self.player}_share"] - value) / pie for offer in offers(view)[:-4:-1]]
        theirs, mine, before = (*shares, None, None, None)[:3]
        talks = Talks(mine, theirs, before, now / end if shares else 0, 1)
        move: Action = {}
        if view["phase"] == "decision":
            if shares[0] > 0 and (now >= end or self.tactic.accepts(shares[0], talks)):
                return {"decision": "accept"}
            move["decision"] = "reject"
            if now >= end:
                return move
            now += 1
        demand = self.tactic.demand(talks)
        if now == end:
            demand = min(demand, 0.6 * self.style.finale)
        move["my_share"] = min(cents(value + max(demand * pie, 0.01)), TOP)
        move["message"] = remark(self.dice, now)
        return move


KINDS = tuple(Kind(kind.name, kind.character, kind.share, Haggler, kind.traits) for kind in NEGOTIATORS)

CAST = Cast(KINDS, KINDS, ULTIMATUM_POOLS, SPREADS)
