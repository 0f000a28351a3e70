"""What the games of alternating offers share: bargaining, negotiation and ultimatum."""

from glee_mcp.games.family import is_last_round, zero_payoffs
from glee_mcp.games.types import ROUND_CAP, Json


def refusal_result(state: Json, *, walks_away: bool) -> Json | None:
    """The result if the player on turn refuses the offer; None if the game goes on."""
    if walks_away:
        return zero_payoffs("walked_away", walked_away_by=state["current_player"])
    if is_last_round(state):
        return zero_payoffs("no_deal")
    if "max_rounds" not in state and state["round"] >= ROUND_CAP:
        return zero_payoffs("no_deal", round_cap_reached=True)
    return None


def offers_view(state: Json, hidden: str | None) -> Json:
    """A copy of the state of a game of alternating offers, without the field `hidden`."""
    view = state.copy()
    if hidden:
        del view[hidden]
    view["history"] = [{**row, "offer": row["offer"].copy()} for row in state["history"]]
    for key in ("last_offer", "result"):
        if view.get(key):
            view[key] = view[key].copy()
    return view
