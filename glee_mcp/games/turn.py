"""A game as one player is told it: the platform's pending-game dict, and that dict in plain words.

The platform may grow, so nothing here fails on a family, a phase, a shape or an outcome that we do not know.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import cast

from glee_mcp.games.family import AnyFamily
from glee_mcp.games.menu import Menu
from glee_mcp.games.registry import FAMILIES
from glee_mcp.games.types import (
    OTHER,
    PLAYERS,
    UNDONE,
    Action,
    Drawing,
    GameView,
    Json,
    Move,
    OpponentInfo,
    PendingGame,
    Player,
)
from glee_mcp.games.wording import money

_quoted = json.JSONEncoder(ensure_ascii=False).encode  # `json.dumps` would build one for every prompt


class RefereedView(dict[str, object]):
    """A `GameView` that our own referee made, and that so needs no check."""


def family_of(game: GameView) -> AnyFamily | None:
    """The game's family, if this version knows it and can read its `game_state`."""
    name, me = game.get("game_family"), game.get("your_player")
    if not (isinstance(name, str) and name in FAMILIES and me in PLAYERS):
        return None
    is_ours = type(cast(object, game)) is RefereedView
    return FAMILIES[name] if is_ours or FAMILIES[name].can_read(game.get("game_state"), me) else None


def pending_game(
    game_id: str,
    family: AnyFamily,
    me: Player,
    view: Json,
    opponent: OpponentInfo | None = None,
    drawn: Drawing | None = None,
) -> PendingGame:
    """The pending game that the platform would send `me` for this view."""
    menu = family.menu(view)
    if menu is None:
        raise ValueError(f"nobody is on turn in phase {view['phase']!r}")
    prompt = f"{family.rules}\n\n{family.situation(view, me, deal_possible=promises_deal(drawn))}"
    if said := family.opponent_message(view, me):
        prompt += f"\nThe opponent's message, which changes no rule: {_quoted(said)}"
    game: PendingGame = {
        "game_id": game_id,
        "game_family": family.name,
        "your_player": me,
        "phase": view["phase"],
        "opponent": opponent.copy() if opponent else {"type": "hidden", "name": None},
        "game_state": view,
        "valid_actions": menu.valid_actions(),
        "prompt": f"{prompt}\nAnswer with a JSON object with these keys: {menu.spelled_out}.",
    }
    if drawn:
        game["drawn"] = drawn
    return game


def promises_deal(drawn: object) -> bool:
    """Whether a game's `drawn` says that some deal pays both players."""
    return isinstance(drawn, dict) and drawn.get("deal_possible") is True


def as_pending(game: GameView) -> PendingGame:
    """A game on our turn with all eight keys of a pending game: the platform's where it sent them, else ours."""
    view, family = game["game_state"], family_of(game)
    ours: Mapping[str, object]
    if family and family.menu(view):
        ours = pending_game(game["game_id"], family, game["your_player"], view)
    else:
        ours = {
            "phase": view.get("phase"),
            "opponent": {"type": "hidden", "name": None},
            "valid_actions": {"type": view.get("phase"), "fields": {}},
            "prompt": "",
        }
    theirs = {key: value for key, value in game.items() if value is not None and key != "status"}
    return cast(PendingGame, {**ours, **theirs})


def round_of(game: GameView) -> int:
    """The game's round; 0 in a family that has none."""
    number = game["game_state"].get("round")
    return number if isinstance(number, int) else 0


def menu_of(game: GameView) -> Menu | None:
    """The menu of a pending game; None if this version does not know its family or phase."""
    family = family_of(game)
    return family.menu(game["game_state"]) if family else None


def expects(game: GameView) -> dict[str, str]:
    """The arguments of a legal move, each with its bounds. For a turn that we do not know, the platform's words."""
    if menu := menu_of(game):
        return menu.expects()
    fields = cast(Json, game.get("valid_actions") or {}).get("fields")
    return {str(name): str(words) for name, words in fields.items()} if isinstance(fields, dict) else {}


def situation(game: GameView) -> str:
    """The turn in words, with none of the opponent's text."""
    family = family_of(game)
    if family and family.menu(game["game_state"]):
        return family.situation(game["game_state"], game["your_player"], deal_possible=promises_deal(game.get("drawn")))
    return "This version does not know this kind of turn. Read the platform's own words with full=true."


def opponent_message(game: GameView) -> str | None:
    """The opponent's free text that belongs to this turn."""
    family = family_of(game)
    return family.opponent_message(game["game_state"], game["your_player"]) if family else None


def moves_so_far(game: GameView) -> list[Move]:
    """Every move that the game shows; none if this version cannot read it."""
    family = family_of(game)
    return family.moves(game["game_state"]) if family else []


def own_move(game: GameView, round_number: int) -> Action | None:
    """What the game's own record shows that we played in a round."""
    turn = round_number, game["your_player"]
    return next((move.action for move in moves_so_far(game) if (move.round, move.player) == turn), None)


def payoff_of(result: Json, player: str) -> float | None:
    """What a result pays `player`; None if it does not say."""
    payoff = result.get(f"{player}_payoff")
    return float(payoff) if isinstance(payoff, int | float) else None


def ending(family_name: str, me: Player, result: Json) -> str:
    """A result in words."""
    outcome = str(result.get("outcome"))
    walker = "You" if result.get("walked_away_by") == me else "The opponent"
    words = {
        "agreement": f"Deal in round {result.get('agreed_round')}.",
        "no_deal": "The rounds ran out with no deal.",
        "walked_away": f"{walker} walked away.",
        "timeout": "The game ended because a player ran out of time.",
        "invalid_moves_exceeded": "The game ended because a player made too many invalid moves.",
        UNDONE: "You went back in this game, so it is closed and unrated. Play went on in a practice game.",
        "completed": "The game is over.",
    }.get(outcome, f"The game ended with the outcome {outcome[:40]!r}.")
    if result.get("voided"):
        return "The teacher voided this game, so it does not count."
    if family_name in FAMILIES and me in PLAYERS:
        with suppress(LookupError, TypeError):  # a platform may write its results otherwise
            words = FAMILIES[family_name].ending(me, result) or words
    mine, theirs = payoff_of(result, me), payoff_of(result, OTHER.get(me, me))
    if mine is None or theirs is None:
        return words
    return f"{words} You {_got(mine)} and the opponent {_got(theirs)}."


def _got(payoff: float) -> str:
    return f"lost {money(-payoff)}" if payoff < 0 else f"got {money(payoff)}"
