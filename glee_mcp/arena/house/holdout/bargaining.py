"""The holdout's bargainers, whose pie is the pot."""

from glee_mcp.arena.house.hash_random import HashRandom
from glee_mcp.arena.house.holdout.tactics import SPREADS, TACTICS, HagglingState, TacticTraits, remark
from glee_mcp.arena.house.opponents import Opponent, OpponentKind, OpponentMix
from glee_mcp.arena.house.pooling import BargainingPooling
from glee_mcp.games import Action, Json, Player
from glee_mcp.games.bargaining import DELTA

CRUMB = 0.1
"""The least share for which it ends an open game with a deal rather than by leaving."""


class TacticBargainer(Opponent):
    def __init__(self, kind: OpponentKind, player: Player, rng: HashRandom) -> None:
        super().__init__(kind, player, rng)
        self.traits: TacticTraits = kind.traits
        self.tactic = TACTICS[self.traits.tactic](self.traits, rng)
        self.endurance = 16 + rng.index(30)
        """The round in which it ends an open game."""

    def move(self, view: Json) -> Action:
        pot, now, delta = view["money_to_divide"], view["round"], view[DELTA[self.player]]
        end = view.get("max_rounds", self.endurance)
        offers = [row["offer"] for row in view["history"][-3:]]
        if view["phase"] == "decision":
            offers.append(view["last_offer"])
        gain = f"{self.player}_gain"
        shares = [round(offer[gain] / pot, 9) for offer in offers[:-4:-1]]
        theirs, mine, before = (*shares, None, None, None)[:3]
        state = HagglingState(mine, theirs, before, min(max((now - 1) / end, 1 - delta ** (now - 1)), 1), delta)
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
        if offer > 0 and ((ending and (announced or offer >= CRUMB)) or self.tactic.accepts(offer, state)):
            return "accept"
        return "walkaway" if ending and not announced else "reject"


KINDS = (
    OpponentKind(
        "mirror",
        "Concedes just as much as you do.",
        0.22,
        TacticBargainer,
        TacticTraits("tit for tat", 0.62, 0.45, 1, 0.75),
    ),
    OpponentKind(
        "aspirer",
        "Lowers its sights with every offer.",
        0.2,
        TacticBargainer,
        TacticTraits("aspiration", 0.6, 0.4, 0.15, 0.65),
    ),
    OpponentKind(
        "boulware",
        "Gives nothing until time presses.",
        0.18,
        TacticBargainer,
        TacticTraits("boulware", 0.66, 0.42, 2, 0.95),
    ),
    OpponentKind(
        "erratic",
        "Prefers better offers, but not reliably.",
        0.16,
        TacticBargainer,
        TacticTraits("quantal", 0.56, 0.36, 14, 0.8),
    ),
    OpponentKind(
        "rule-follower",
        "Takes half, and resents insults.",
        0.14,
        TacticBargainer,
        TacticTraits("rule list", 0.55, 0.46, 0.3, 0.6),
    ),
    OpponentKind(
        "splitter", "Splits the difference.", 0.1, TacticBargainer, TacticTraits("aspiration", 0.65, 0.42, 0.5, 0.55)
    ),
)

MIX = OpponentMix(KINDS, KINDS, BargainingPooling(), SPREADS)
