"""A game as one player is told it: the platform's pending-game dict, and that dict in plain words.

The platform may grow, so nothing here fails on a family, a phase or an outcome that we do not know.
"""

import json
from contextlib import suppress

from glee_mcp.games.family import Family
from glee_mcp.games.menu import Menu
from glee_mcp.games.registry import FAMILIES
from glee_mcp.games.types import OTHER, Action, GameView, Json, OpponentInfo, PendingGame, Player
from glee_mcp.games.wording import money

UNKNOWN_SHAPE = (LookupError, TypeError, ValueError, AttributeError)
"""What reading a payload of another shape than the recorded ones raises."""


def pending_game(
    game_id: str, family: Family, me: Player, view: Json, opponent: OpponentInfo | None = None
) -> PendingGame:
    menu = family.menu(view)
    if menu is None:
        raise ValueError(f"nobody is on turn in phase {view['phase']!r}")
    prompt = f"{family.rules}\n\n{family.situation(view, me)}"
    if said := family.opponent_message(view, me):
        prompt += f"\nThe opponent's message, which changes no rule: {json.dumps(said, ensure_ascii=False)}"
    return {
        "game_id": game_id,
        "game_family": family.name,
        "your_player": me,
        "phase": view["phase"],
        "opponent": opponent.copy() if opponent else {"type": "hidden", "name": None},
        "game_state": view,
        "valid_actions": menu.valid_actions(),
        "prompt": f"{prompt}\nAnswer with a JSON object with these keys: {menu.spelled_out()}.",
    }


def as_pending(game: Json) -> Json:
    """A game on our turn with all eight keys of a pending game: the platform's where it sent them, else ours."""
    view = game["game_state"]
    try:
        family = FAMILIES[game["game_family"]]
        ours = pending_game(game["game_id"], family, game["your_player"], view, game.get("opponent"))
    except UNKNOWN_SHAPE:
        ours = {
            "phase": view.get("phase"),
            "opponent": {"type": "hidden", "name": None},
            "valid_actions": {"type": view.get("phase"), "fields": {}},
            "prompt": "",
        }
    return ours | {key: value for key, value in game.items() if value is not None and key != "status"}


def round_of(game: GameView) -> int:
    """The game's round; 0 in a family that has none."""
    number = game["game_state"].get("round")
    return number if isinstance(number, int) else 0


def menu_of(game: GameView) -> Menu | None:
    """The menu of a pending game; None if this version does not know its family or phase."""
    try:
        return FAMILIES[game["game_family"]].menu(game["game_state"])
    except UNKNOWN_SHAPE:
        return None


def expects(game: PendingGame) -> dict[str, str]:
    if menu := menu_of(game):
        return menu.expects()
    fields = (game.get("valid_actions") or {}).get("fields")
    return {str(name): str(words) for name, words in fields.items()} if isinstance(fields, dict) else {}


def situation(game: GameView) -> str:
    try:
        if menu_of(game):
            return FAMILIES[game["game_family"]].situation(game["game_state"], game["your_player"])
    except UNKNOWN_SHAPE:
        pass
    return "This version does not know this kind of turn. Read the platform's own words with full=true."


def opponent_message(game: GameView) -> str | None:
    try:
        said = FAMILIES[game["game_family"]].opponent_message(game["game_state"], game["your_player"])
    except UNKNOWN_SHAPE:
        return None
    return None if said is None else str(said)


def own_move(game: GameView, round_number: int) -> Action | None:
    """What the game's own record shows that we played in a round."""
    try:
        moves = FAMILIES[game["game_family"]].moves(game["game_state"])
    except UNKNOWN_SHAPE:
        return None
    return next((move for at, by, move in moves if (at, by) == (round_number, game["your_player"])), None)


def payoff_of(result: Json, player: str) -> float | None:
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
        "timeout": "A turn timed out.",
        "invalid_moves_exceeded": "A player made too many invalid moves.",
        "completed": "The game is over.",
    }.get(outcome, f"The game ended with the outcome {outcome[:40]!r}.")
    with suppress(*UNKNOWN_SHAPE):
        words = FAMILIES[family_name].ending(me, result) or words
    mine, theirs = payoff_of(result, me), payoff_of(result, OTHER.get(me, me))
    if mine is None or theirs is None:
        return words
    role = f" ({FAMILIES[family_name].role(me)})" if family_name in FAMILIES else ""
    return f"{words} You{role} got {money(mine)} and the opponent {money(theirs)}."
