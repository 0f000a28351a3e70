"""A pending turn as the board's form: its words, its buttons, its amounts and what each would pay."""

import math
from dataclasses import replace
from typing import Any, cast

from glee_mcp.games import MAX_MESSAGE_LENGTH, Action, GameView, Json, Menu, Player
from glee_mcp.games.briefing import Briefing
from glee_mcp.games.counteroffer import REJECTION
from glee_mcp.games.menu import Amount
from glee_mcp.games.rules import Rules
from glee_mcp.games.state import View, is_final_round, is_last_round
from glee_mcp.games.turn import family_of, opponent_message, promises_deal

_PROBE = 1e12
"""A payoff is linear in an offer. Two offers this far apart give its slope, whatever rounding to cents does."""


def briefing_of(game: GameView) -> Briefing[Any] | None:
    """None if this version cannot read the game."""
    if (family := family_of(game)) is None:
        return None
    return family.briefing(family, game["game_state"], game["your_player"], promises_deal(game.get("drawn")))


def controls(game: GameView) -> Json | None:
    """The form of a pending game; None if this version does not know the turn.

    The seat's own amount is first. A rejection takes the amounts of its counteroffer, as the `move` tool does.
    """
    briefing = briefing_of(game)
    if briefing is None or (menu := briefing.family.menu(briefing.view)) is None:
        return None
    family = briefing.family
    menu, offered_in = _as_one_move(family, briefing.view, menu)
    amounts = sorted(menu.amounts, key=lambda amount: amount.name != briefing.own_amount())
    line = _payoff_line(family, offered_in, briefing.me, amounts, menu.total) if amounts else None
    return {
        **briefing.turn()._asdict(),
        "said": opponent_message(game),
        "decisions": [
            {"value": decision, "label": briefing.button(decision), "pays": briefing.sure_payoff(decision)}
            for decision in menu.decisions
        ],
        "send": briefing.send,
        "phrases": briefing.phrases if menu.message == "required" else (),
        "amounts": [
            {
                "name": amount.name,
                "label": briefing.label(amount.name),
                "maximum": amount.maximum if amount.maximum < math.inf else None,
                "is_share": family.pot(briefing.view) is not None,
                "only_with": amount.only_with,
                "optional": amount.optional,
            }
            for amount in amounts
        ],
        "total": menu.total,
        "payoff": line and {"words": briefing.if_closed, **line},
        "message": menu.message,
        "message_limit": MAX_MESSAGE_LENGTH,
    }


def _as_one_move(family: Rules[View], view: View, menu: Menu) -> tuple[Menu, View]:
    """The menu with one way to each outcome, and the turn in which its offer is made."""
    if menu.type != "decision":
        return menu, view
    if is_final_round(view):
        # Both refusals end the game. At the cap of an open game, a rejection may still ask for a price.
        accept, reject, walk_away = menu.decisions
        return replace(menu, decisions=(accept, reject if is_last_round(view) else walk_away), amounts=()), view
    if not menu.amounts and (after := family.next_own_turn(view, REJECTION)) and (offer := family.menu(after)):
        amounts = tuple(replace(amount, only_with=REJECTION["decision"]) for amount in offer.amounts)
        countering = replace(menu, amounts=amounts, total=offer.total, message=offer.message)
        return countering, after
    return menu, view


def _payoff_line(
    family: Rules[View], view: View, me: Player, amounts: list[Amount], total: float | None
) -> Json | None:
    """What an offer would pay, as a straight line over the first amount."""

    def pays(number: float) -> float | None:
        rest = {} if total is None else {amounts[-1].name: total - number}
        move = cast(Action, {amounts[0].name: number, **rest})
        return family.payoff_if_closed(view, me, move)

    at_zero, far = pays(0), pays(_PROBE)
    return None if at_zero is None or far is None else {"at_zero": at_zero, "slope": (far - at_zero) / _PROBE}
