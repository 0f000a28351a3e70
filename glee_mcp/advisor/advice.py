"""The two ways to ask: `strategy` for the move alone, and `advise` for the move with its reasons."""

import math
from typing import NotRequired, TypedDict, cast

from glee_mcp.advisor.analysis import TurnAnalysis
from glee_mcp.advisor.registry import ADVISORS
from glee_mcp.advisor.wording import Explainer, explainer_of
from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, PLAYERS, Action, Drawing, GameView, IllegalMove, Json, Menu
from glee_mcp.games.wording import listed

NULLABLE = ("last_offer", "seller_message")
"""The fields that the platform itself sends as null."""
FRACTIONS = ("delta_1", "delta_2", "p")
AMOUNTS = ("money_to_divide", "product_price")
HORIZONS = ("max_rounds", "total_rounds")
WHOSE_CHANCES = "The chances are those of simulated players; a person or a model can differ."


class Option(TypedDict):
    """A move, the chance that it is accepted (or sells), and the whole game's expected payoff after it, in money."""

    move: Action
    chance: NotRequired[float]
    expected_payoff: float


class Advice(Option):
    """The advisor's move, with its reasons, its beliefs about the opponent, and other moves to compare."""

    why: str
    beliefs: str
    alternatives: list[Option]
    proposed: NotRequired[Option]
    verdict: NotRequired[str]


def strategy(game: GameView | Json) -> Action:
    """The advisor's move in `game`, which is as for `advise`. Pass this function to `glee-sdk`'s `run` as it is."""
    return _analyse(game, None)[0].move


def advise(game: GameView | Json, proposed: Action | Json | None = None, drawn: Drawing | None = None) -> Advice:
    """The advisor's move with its reasons and alternatives. An unusable argument raises `UsageError`.

    Args:
        game: A game on your turn: a `PendingGame`, or any dict with its game_family, your_player and game_state.
        proposed: A legal move of your own, to weigh beside the advisor's. It gets a `verdict` in words.
        drawn: How the game was drawn. By default it is the game's own `drawn`, which our arena adds to a game to order.
    """
    analysis, menu = _analyse(game, drawn)
    try:
        move = None if proposed is None else menu.check(proposed)
    except IllegalMove as error:
        raise UsageError(f"The proposed move is not legal: {error}. A move has {menu.spelled_out}.") from None
    return advice_of(explainer_of(analysis), move)


def advice_of(explainer: Explainer[TurnAnalysis], proposed: Action | None) -> Advice:
    """The advice of an analysis, with a verdict on a `proposed` move that has been checked."""
    alternatives = [_option(explainer, move) for move in explainer.alternatives]
    beliefs = f"{explainer.beliefs()} {WHOSE_CHANCES}"
    reasons = {"why": explainer.why(), "beliefs": beliefs, "alternatives": alternatives}
    advice = cast(Advice, {**_option(explainer, explainer.move), **reasons})
    if proposed is not None:
        advice["proposed"], advice["verdict"] = _option(explainer, proposed), explainer.verdict(proposed)
    return advice


def explain(game: GameView | Json, drawn: Drawing | None = None) -> Explainer[TurnAnalysis]:
    """The advisor's analysis of `game` with its wording, for a caller that needs only a part of `advise`."""
    return explainer_of(_analyse(game, drawn)[0])


def _option(explainer: Explainer[TurnAnalysis], move: Action) -> Option:
    payoff, chance = explainer.outlook(move)
    option: Option = {"move": move, "expected_payoff": round(payoff, 2) + 0.0}
    if chance is not None:
        option["chance"] = round(chance, 3)
    return option


def _analyse(game: object, drawn: Drawing | None) -> tuple[TurnAnalysis, Menu]:
    if not isinstance(game, dict) or not isinstance(game.get("game_state"), dict):
        raise UsageError("The advisor needs a pending game: a dict with game_family, your_player and game_state.")
    name, me, view = game.get("game_family"), game.get("your_player"), game["game_state"]
    if not isinstance(name, str) or name not in ADVISORS:
        raise UsageError(f"The advisor does not know the family {name!r:.60}. It plays {listed([*ADVISORS], 'and')}.")
    if me not in PLAYERS:
        raise UsageError(f"your_player must be {listed(PLAYERS, 'or')}, not {me!r:.60}.")
    if view.get("phase") == "completed" or game.get("status") in ("completed", "no_deal"):
        raise UsageError("This game is over, so there is no move to advise.")
    if view.get("current_player", me) != me:
        raise UsageError("It is the opponent's turn. Ask again when the game is pending.")
    if type(view.get("round")) is not int or view["round"] < 1:
        raise UsageError("game_state needs its round, a whole number from 1. Pass the pending game unchanged.")
    # The platform leaves a hidden field out, where a dict that was written by hand says None.
    view = {"history": [], **{key: value for key, value in view.items() if value is not None or key in NULLABLE}}
    _check_numbers(view)
    drawn = drawn or game.get("drawn")
    if drawn and not (isinstance(drawn, dict) and isinstance(drawn.get("chosen"), list) and "deal_possible" in drawn):
        raise UsageError('drawn must be like {"chosen": ["player_1_value"], "deal_possible": true}.')
    try:
        menu = FAMILIES[name].menu(view)
        if menu is None:
            raise UsageError(f"The advisor knows no move in the phase {view['phase']!r:.60} of {name}.")
        if view["phase"] == "decision" and view.get("last_offer", {}) is None:
            raise UsageError("A decision needs the last_offer that it answers. Pass the pending game unchanged.")
        return ADVISORS[name](view, me, drawn), menu
    except UsageError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise UsageError(f"This game_state is not one of {name} ({fault}). Pass the pending game unchanged.") from error


def _check_numbers(view: Json) -> None:
    for key, value in view.items():
        if not isinstance(value, (int, float)):
            continue
        if isinstance(value, float) and not math.isfinite(value):
            raise UsageError(f"{key!s:.60} must be a finite number, not {value}.")
        if key in FRACTIONS and not 0 <= value <= 1:
            raise UsageError(f"{key} must be from 0 to 1, not {value}. Write 90% as 0.9.")
        if key in AMOUNTS and value < 0:
            raise UsageError(f"{key} must be 0 or more, not {value}.")
        if key in HORIZONS and value < view["round"]:
            raise UsageError(
                f"There is no round {view['round']}, as {key} is {value}. Pass the pending game unchanged."
            )
