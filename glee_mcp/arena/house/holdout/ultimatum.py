"""The holdout's ultimatum players. Each applies a concession tactic to its guess at the surplus."""

from dataclasses import replace

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.holdout.negotiation import KINDS as NEGOTIATORS
from glee_mcp.arena.house.holdout.tactics import SPREADS, HagglingState, TacticPlayer, remark
from glee_mcp.arena.house.opponents import OpponentMix
from glee_mcp.games import Action, own_values
from glee_mcp.games.own_values import TOP, cents
from glee_mcp.games.ultimatum.state import UltimatumState, offers, share


class TacticUltimatumPlayer(TacticPlayer):
    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.assumed_surplus = rng.uniform(0.4, 0.8)
        """What it takes the surplus to be, as a part of what lies above its own value."""

    def move(self, view: UltimatumState) -> Action:
        value, now, end = own_values.value(view, self.player), view["round"], view["max_rounds"]
        pie = max(self.assumed_surplus * (TOP - value), 0.01)
        shares = [(share(offer, self.player) - value) / pie for offer in offers(view)[:-4:-1]]
        state = HagglingState.of(shares, now / end if shares else 0)
        move: Action = {}
        if view["phase"] == "decision":
            if shares[0] > 0 and (now >= end or self.tactic.accepts(shares[0], state)):
                return {"decision": "accept"}
            move["decision"] = "reject"
            if now >= end:
                return move
            now += 1
        demand = self.tactic.demand(state)
        if now == end:
            demand = min(demand, 0.6 * self.traits.last_demand)
        move["my_share"] = min(cents(value + max(demand * pie, 0.01)), TOP)
        move["message"] = remark(self.rng, now)
        return move


KINDS = tuple(replace(kind, build=TacticUltimatumPlayer) for kind in NEGOTIATORS)

MIX = OpponentMix(KINDS, KINDS, SPREADS)
