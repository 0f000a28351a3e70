"""The advisor for bargaining, on the method of `haggling`. The unit is the pot."""

from glee_mcp.advisor.curves import nearest
from glee_mcp.advisor.haggling.analysis import HagglingAnalysis, HagglingPosition, rounded
from glee_mcp.advisor.haggling.belief import HiddenValueCase, Offers, rank_curve
from glee_mcp.advisor.haggling.clock import RoundClock
from glee_mcp.games import OTHER, Action, Json, Player
from glee_mcp.games.bargaining.state import DELTA, DELTAS
from glee_mcp.games.wording import money

FITTED_HORIZON = 12
LADDER = (
    *(0.991, 0.949, 0.899, 0.85, 0.8, 0.75, 0.7, 0.671, 0.646, 0.621, 0.6, 0.581, 0.561, 0.541, 0.521, 0.501, 0.481),
    *(0.456, 0.431, 0.401, 0.36, 0.31, 0.25, 0.18, 0.1),
)
"""The shares to ask for. Most step just past a round number, where many tie; 0.6 leaves the 40% that many want."""
BELOW_THEIR_OFFER = 0.1
"""How far under the opponent's last offer an ask of ours is still considered."""
USUAL_DELTA = 0.9
"""What a hidden delta is taken to be, to judge what a delay does to the opponent."""
CRUMB = 0.05
"""Published agents refuse less than this in the last round, out of spite, from a player who has waited for it."""
FLINCH = 0.005
"""How much larger than the one before a concession must be, to be put down to the deadline."""
OVERSHOOT = 0.01
"""How far a rounded offer may pass the pot."""


def settings(view: Json, me: Player) -> tuple[RoundClock, str, str]:
    """The clock, and the names of the fitted opponents and of the rank curve that are nearest to this game."""
    clock = RoundClock.of(view, me, FITTED_HORIZON)
    mine, theirs = nearest(DELTAS, view[DELTA[me]]), view.get(DELTA[OTHER[me]])
    if theirs is None:
        return clock, f"{clock.name}|hidden", f"{clock.name}|{mine:g}|hidden"
    setting = f"{clock.name}|{mine:g}|{nearest(DELTAS, theirs):g}"
    return clock, setting, setting


def _ignores_deadline(offered: Offers) -> bool:
    """Whether the opponent made no special effort to close before our last word, and so may not fear getting 0."""
    if len(offered) < 3:
        return False
    first, second, last = (gain for _, gain in offered[-3:])
    return last - second <= max(second - first, 0) + FLINCH


class BargainingAnalysis(HagglingAnalysis):
    def __init__(self, view: Json, me: Player) -> None:
        self.view, self.me = view, me
        self.accept, self.leave = {"decision": "accept"}, {"decision": "walkaway"}
        pot, answering = view["money_to_divide"], view["phase"] == "decision"
        unit = pot or 1.0
        offered: list[tuple[int, float]] = []
        refused: list[tuple[int, float]] = []
        for row in view["history"]:
            (refused if row["proposer"] == me else offered).append((row["round"], row["offer"][f"{me}_gain"] / unit))
        if answering:
            offered.append((view["round"], view["last_offer"][f"{me}_gain"] / unit))
        if any(share > 1 + OVERSHOOT for _, share in offered):
            raise ValueError("an offer is larger than money_to_divide")
        clock, *tables = settings(view, me)
        delta, their_delta = view[DELTA[me]], view.get(DELTA[OTHER[me]], USUAL_DELTA)
        case = HiddenValueCase.of("bargaining", 1.0, 1.0, *tables)._replace(delta=delta)
        if their_delta < 1:
            *_, their_ranks = settings({**view, DELTA[OTHER[me]]: their_delta}, OTHER[me])
            case = case._replace(their_delta=their_delta, their_ranks=rank_curve("bargaining", their_ranks))
        floor = min(offered[-1][1], 0.6) - BELOW_THEIR_OFFER if offered else 0.0
        defiant = view["round"] + answering == clock.horizon and _ignores_deadline(offered)
        ladder = [ask for ask in LADDER if floor < ask <= (1 - CRUMB if defiant else 1)]
        super().__init__(
            HagglingPosition(clock, view["round"], answering, unit, delta, offered, refused, [case], ladder, False)
        )

    def offer(self, ask: float) -> Action:
        if self.position.answering:
            return {"decision": "reject"}
        pot = self.view["money_to_divide"]
        mine = rounded(ask * pot, self.position.unit)
        theirs = round(pot - mine, 9)
        if mine + theirs != pot:
            theirs = pot - mine
        alice, bob = (mine, theirs) if self.me == "player_1" else (theirs, mine)
        move: Action = {"alice_gain": alice, "bob_gain": bob}
        if self.view.get("messages_allowed"):
            last = self.position.round == self.position.clock.horizon
            move["message"] = (
                f"This is the last round: {money(theirs)} for you, or nothing for either of us."
                if last
                else f"{money(theirs)} for you. I am ready to close on that now."
            )
        return move

    def ask_in(self, move: Action) -> float | None:
        gain = move.get("alice_gain") if self.me == "player_1" else move.get("bob_gain")
        return None if gain is None else gain / self.position.unit

    def delta_chances(self) -> dict[float, float]:
        """The chance of each delta on the grid, for an opponent whose own is hidden."""
        ((case, guesses),) = self.belief
        return {
            delta: sum(guess.weight * case.opponents.kinds[guess.kind]["deltas"][index] for guess in guesses)
            for index, delta in enumerate(DELTAS)
        }
