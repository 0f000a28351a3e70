"""The advisor for bargaining, on the method of `haggling`. The unit is the pot."""

from collections.abc import Sequence
from functools import lru_cache

from glee_mcp.advisor.curves import nearest
from glee_mcp.advisor.haggling.analysis import HagglingAnalysis, rounded
from glee_mcp.advisor.haggling.belief import Offer, mass
from glee_mcp.advisor.haggling.clock import RoundClock
from glee_mcp.advisor.haggling.tables import HiddenValueCase
from glee_mcp.games import OTHER, Action, Drawing, Player
from glee_mcp.games.bargaining.state import DELTAS, BargainingState, gain, gain_asked, on_table, seen_delta
from glee_mcp.games.wording import money

FITTED_HORIZONS = (12,)
LADDER = (
    *(0.991, 0.949, 0.899, 0.85, 0.8, 0.75, 0.7, 0.671, 0.646, 0.621, 0.6, 0.581, 0.561, 0.541, 0.521, 0.501, 0.481),
    *(0.456, 0.431, 0.401, 0.36, 0.31, 0.25, 0.18, 0.1),
)
"""The shares to ask for. Most step just past a round number, where many tie; 0.6 leaves the 40% that many want."""


@lru_cache(maxsize=256)
def settings(clock: RoundClock, mine: float, theirs: float | None) -> tuple[str, str]:
    """The names of the fitted opponents and of the rank curve that are nearest to a game with these deltas."""
    ours = f"{clock.name}|{nearest(DELTAS, mine):g}"
    if theirs is None:
        return f"{clock.name}|hidden", f"{ours}|hidden"
    return (f"{ours}|{nearest(DELTAS, theirs):g}",) * 2


class BargainingAnalysis(HagglingAnalysis):
    def __init__(self, view: BargainingState, me: Player, drawn: Drawing | None) -> None:
        self.view, self.me, self.drawn = view, me, drawn
        self.accept, self.leave = {"decision": "accept"}, {"decision": "walkaway"}
        self.unit = view["money_to_divide"] or 1.0
        self.clock = RoundClock.of(view.get("max_rounds"), me, FITTED_HORIZONS)
        if (delta := seen_delta(view, me)) is None:
            raise KeyError(f"delta_{me[-1]}")
        self.delta = delta
        tables = settings(self.clock, delta, seen_delta(view, OTHER[me]))
        self.cases = (HiddenValueCase.of("bargaining", 1.0, 1.0, *tables),)
        offered: list[Offer] = []
        refused: list[Offer] = []
        for row in view["history"]:
            offer = Offer(row["round"], gain(row["offer"], me) / self.unit)
            (refused if row["proposer"] == me else offered).append(offer)
        if view["phase"] == "decision":
            offered.append(Offer(view["round"], gain(on_table(view), me) / self.unit))
        if offered and offered[-1].gain > 1.01:  # a rounded offer may pass the pot a little
            raise ValueError("an offer is larger than money_to_divide")
        super().__init__(view, offered, refused)

    def asks(self, best_offer: float) -> Sequence[float]:
        return LADDER

    def offer(self, ask: float) -> Action:
        return {"decision": "reject"} if self.answering else self.split(ask)

    def split(self, ask: float) -> Action:
        pot = self.view["money_to_divide"]
        mine = round(ask * pot, 9) if ask == self.last_ask else rounded(ask * pot, self.unit)
        theirs = round(pot - mine, 9)
        if mine + theirs != pot:
            theirs = pot - mine
        alice, bob = (mine, theirs) if self.me == "player_1" else (theirs, mine)
        move: Action = {"alice_gain": alice, "bob_gain": bob}
        if self.view.get("messages_allowed"):
            move["message"] = self.message(ask, f"{money(theirs)} for you")
        return move

    def ask_in(self, move: Action) -> float | None:
        asked = gain_asked(move, self.me)
        return None if asked is None else asked / self.unit

    def delta_chances(self) -> dict[float, float]:
        """The chance of each delta on the grid, for an opponent whose own is hidden."""
        [(case, guesses)] = self.plan.belief.items()
        return {
            delta: sum(each.weight * case.opponents.kinds[each.kind]["deltas"][index] for each in guesses)
            / mass(guesses)
            for index, delta in enumerate(DELTAS)
        }
