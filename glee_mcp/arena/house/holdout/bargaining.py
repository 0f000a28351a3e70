"""The holdout's bargainers. Each applies a concession tactic to its share of the pot."""

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.holdout.tactics import SPREADS, HagglingState, TacticPlayer, remark
from glee_mcp.arena.house.opponents import OpponentMix
from glee_mcp.games import Action
from glee_mcp.games.bargaining.state import BargainingState, gain, on_table
from glee_mcp.games.bargaining.state import delta as delta_of

LEAST_CLOSING_SHARE = 0.1
"""The least share for which it ends an open game with a deal rather than by leaving."""


class TacticBargainer(TacticPlayer):
    def draw_parameters(self, rng: HashRandom) -> None:
        super().draw_parameters(rng)
        self.quit_round = 16 + rng.index(30)
        """The round in which it ends an open game."""

    def move(self, view: BargainingState) -> Action:
        pot, now, delta = view["money_to_divide"], view["round"], delta_of(view, self.player)
        end = view.get("max_rounds", self.quit_round)
        offers = [row["offer"] for row in view["history"][-3:]]
        if view["phase"] == "decision":
            offers.append(on_table(view))
        shares = [round(gain(offer, self.player) / pot, 9) for offer in offers[:-4:-1]]
        state = HagglingState.of(shares, min(max((now - 1) / end, 1 - delta ** (now - 1)), 1), delta)
        if view["phase"] == "decision":
            return {"decision": self._answer(shares[0], state, now >= end, "max_rounds" in view)}
        demand = self.traits.last_demand if now == view.get("max_rounds") else min(self.tactic.demand(state), 0.95)
        percent = round(demand * 100)
        alice = pot * (percent if self.player == "player_1" else 100 - percent) / 100
        move: Action = {"alice_gain": alice, "bob_gain": pot - alice}
        if view.get("messages_allowed"):
            move["message"] = remark(self.rng, now)
        return move

    def _answer(self, offer: float, state: HagglingState, ending: bool, announced: bool) -> str:
        settles = ending and (announced or offer >= LEAST_CLOSING_SHARE)
        if offer > 0 and (settles or self.tactic.accepts(offer, state)):
            return "accept"
        return "walkaway" if ending and not announced else "reject"


KINDS = (  # name, share, character, then the fields of TacticTraits
    TacticBargainer.kind("mirror", 0.22, "Concedes just as much as you do.", "tit for tat", 0.62, 0.45, 1, 0.75),
    TacticBargainer.kind("aspirer", 0.2, "Lowers its sights with every offer.", "aspiration", 0.6, 0.4, 0.15, 0.65),
    TacticBargainer.kind("boulware", 0.18, "Gives nothing until time presses.", "boulware", 0.66, 0.42, 2, 0.95),
    TacticBargainer.kind("erratic", 0.16, "Prefers better offers, but not reliably.", "quantal", 0.56, 0.36, 14, 0.8),
    TacticBargainer.kind("rule-follower", 0.14, "Takes half, and resents insults.", "rule list", 0.55, 0.46, 0.3, 0.6),
    TacticBargainer.kind("splitter", 0.1, "Splits the difference.", "aspiration", 0.65, 0.42, 0.5, 0.55),
)

MIX = OpponentMix(KINDS, KINDS, SPREADS)
