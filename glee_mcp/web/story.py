"""A game as the pages draw it: terms, moves in words, a chart, and the controls of a turn."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import cast

from glee_mcp.games import FAMILIES, MAX_MESSAGE_LENGTH, PLAYERS, Action, Amount, Json, Menu, Player
from glee_mcp.games.turn import UNKNOWN_SHAPE, menu_of, payoff_of
from glee_mcp.web.looks import LOOKS, Look, Move

_PROBE = 1e6
"""A payoff is linear in an offer. Two offers this far apart give its slope, whatever rounding to cents does."""


def story(game: Json, result: Json | None = None, own_moves: Sequence[Json] = ()) -> Json:
    """`game` is a game read or a pending game. `own_moves` are the journal's, each with its `round` and `action`."""
    try:
        return _story(game, _look(game), result, own_moves)
    except UNKNOWN_SHAPE:
        return _story(game, _look(game, {}), result, own_moves)


def arena_story(record: Json) -> Json:
    """The story of a finished game of the arena, with nothing hidden and nobody as "you"."""
    told = story({**record, "your_player": "player_1"}, record["result"])
    for player, seat in told["players"].items():
        seat |= {key: record["players"][player][key] for key in ("name", "percentile")} | {"you": False}
    return told | {key: record[key] for key in ("finished_at", "practice")}


def controls(game: Json) -> Json | None:
    """The `expects` of a pending game as a form: its buttons, its numbers and what each would pay."""
    menu, look = menu_of(game), _look(game)
    if menu is None:
        return None
    return {
        "decisions": [
            {
                "value": decision,
                "label": look.button(decision),
                "pays": _pays(game, {"decision": decision}) if look.is_sure(decision) else None,
            }
            for decision in menu.decisions
        ],
        "amounts": [
            {
                "name": amount.name,
                "label": look.label(amount.name),
                "maximum": amount.maximum if amount.maximum < math.inf else None,
                "only_with": amount.only_with,
                "optional": amount.optional,
            }
            for amount in menu.amounts
        ],
        "total": menu.total,
        "payoff": _payoff_line(game, menu, menu.amounts[0], look) if menu.amounts else None,
        "message": menu.message,
        "message_limit": MAX_MESSAGE_LENGTH,
    }


def moves_of(game: Json, own_moves: Sequence[Json]) -> list[Move]:
    """The moves that the game shows, and those of ours that were made after it was last read."""
    moves, me = [], _seat(game)
    with suppress(*UNKNOWN_SHAPE):
        moves = [Move(*move) for move in FAMILIES[game["game_family"]].moves(game["game_state"])]
    shown = {move.round for move in moves if move.player == me}
    unread = [move for move in own_moves if move["action"] is not None and move["round"] not in shown]
    return sorted([*moves, *(Move(move["round"], me, move["action"]) for move in unread)], key=lambda move: move.round)


def role_of(family: str, player: str) -> str:
    return (FAMILIES[family].role(player) if family in FAMILIES else player).replace("_", " ").title()


def _look(game: Json, looks: Mapping[str, type[Look]] = LOOKS) -> Look:
    family = str(game.get("game_family"))
    roles = {player: role_of(family, player) for player in PLAYERS}
    return looks.get(family, Look)(game["game_state"], _seat(game), roles)


def _seat(game: Json) -> Player:
    return "player_2" if game.get("your_player") == "player_2" else "player_1"


def _story(game: Json, look: Look, result: Json | None, own_moves: Sequence[Json]) -> Json:
    own = {move["round"]: move for move in own_moves if move["action"] is not None}
    opponent = game.get("opponent")
    return {
        "game_id": game["game_id"],
        "game_family": game.get("game_family"),
        "round": look.view.get("round"),
        "outcome": str(result.get("outcome")) if result else None,
        "players": {
            player: {
                "role": look.roles[player],
                "you": player == look.me,
                "name": opponent.get("name") if player != look.me and isinstance(opponent, dict) else None,
                "payoff": payoff_of(result or {}, player),
            }
            for player in PLAYERS
        },
        "facts": look.facts(),
        "moves": [
            {
                "round": move.round,
                "player": move.player,
                "words": look.words(move),
                "message": move.action.get("message") or None,
                "points": look.points(move),
                "credit": _credit(own.get(move.round)) if move.player == look.me else None,
            }
            for move in moves_of(game, own_moves)
        ],
        "chart": {"title": look.title.format(me=look.roles[look.me]), "guides": look.guides(), "span": look.span()},
        "units": look.units(),
    }


def _credit(move: Json | None) -> Json | None:
    return {key: move.get(key) for key in ("by", "reason", "usage", "seconds")} if move and move["by"] else None


def _pays(game: Json, move: Json) -> float | None:
    try:
        family = FAMILIES[game["game_family"]]
        return family.payoff_if_closed(game["game_state"], game["your_player"], cast(Action, move))
    except UNKNOWN_SHAPE:
        return None


def _payoff_line(game: Json, menu: Menu, first: Amount, look: Look) -> Json | None:
    def pays(number: float) -> float | None:
        rest = {menu.amounts[-1].name: menu.total - number} if menu.total is not None else {}
        return _pays(game, {first.name: number, **rest, **({"decision": first.only_with} if first.only_with else {})})

    at_zero, far = pays(0), pays(_PROBE)
    if at_zero is None or far is None:
        return None
    return {"words": look.if_closed, "at_zero": at_zero, "slope": (far - at_zero) / _PROBE}
