"""A game as the pages draw it: terms, moves in words, a chart, and the controls of a turn."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import cast

from glee_mcp.games import FAMILIES, MAX_MESSAGE_LENGTH, PLAYERS, Action, Amount, Json, Menu, Player
from glee_mcp.games.turn import UNKNOWN_SHAPE, menu_of, payoff_of
from glee_mcp.web.presenters import PRESENTERS, FamilyPresenter, PlayedMove

_PROBE = 1e6
"""A payoff is linear in an offer. Two offers this far apart give its slope, whatever rounding to cents does."""


def describe_game(game: Json, result: Json | None = None, own_moves: Sequence[Json] = ()) -> Json:
    """`game` is a game read or a pending game. `own_moves` are the journal's, each with its `round` and `action`."""
    try:
        return _describe(game, _presenter(game), result, own_moves)
    except UNKNOWN_SHAPE:
        return _describe(game, _presenter(game, {}), result, own_moves)


def describe_arena_game(record: Json) -> Json:
    """The story of a finished game of the arena, with nothing hidden and nobody as "you"."""
    shown = describe_game({**record, "your_player": "player_1"}, record["result"])
    for player, seat in shown["players"].items():
        seat |= {key: record["players"][player][key] for key in ("name", "percentile")} | {"you": False}
    return shown | {key: record[key] for key in ("finished_at", "practice")}


def controls(game: Json) -> Json | None:
    """The `expects` of a pending game as a form: its buttons, its numbers and what each would pay."""
    menu, presenter = menu_of(game), _presenter(game)
    if menu is None:
        return None
    return {
        "decisions": [
            {
                "value": decision,
                "label": presenter.button(decision),
                "pays": _pays(game, {"decision": decision}) if presenter.has_known_payoff(decision) else None,
            }
            for decision in menu.decisions
        ],
        "amounts": [
            {
                "name": amount.name,
                "label": presenter.label(amount.name),
                "maximum": amount.maximum if amount.maximum < math.inf else None,
                "only_with": amount.only_with,
                "optional": amount.optional,
            }
            for amount in menu.amounts
        ],
        "total": menu.total,
        "payoff": _payoff_line(game, menu, menu.amounts[0], presenter) if menu.amounts else None,
        "message": menu.message,
        "message_limit": MAX_MESSAGE_LENGTH,
    }


def moves_of(game: Json, own_moves: Sequence[Json]) -> list[PlayedMove]:
    """The moves that the game shows, and those of ours that were made after it was last read."""
    moves, me = [], _seat(game)
    with suppress(*UNKNOWN_SHAPE):
        moves = [PlayedMove(*move) for move in FAMILIES[game["game_family"]].moves(game["game_state"])]
    shown = {move.round for move in moves if move.player == me}
    unread = [move for move in own_moves if move["action"] is not None and move["round"] not in shown]
    return sorted(
        [*moves, *(PlayedMove(move["round"], me, move["action"]) for move in unread)], key=lambda move: move.round
    )


def role_of(family: str, player: str) -> str:
    return (FAMILIES[family].role(player) if family in FAMILIES else player).replace("_", " ").title()


def _presenter(game: Json, presenters: Mapping[str, type[FamilyPresenter]] = PRESENTERS) -> FamilyPresenter:
    family = str(game.get("game_family"))
    roles = {player: role_of(family, player) for player in PLAYERS}
    return presenters.get(family, FamilyPresenter)(game["game_state"], _seat(game), roles)


def _seat(game: Json) -> Player:
    return "player_2" if game.get("your_player") == "player_2" else "player_1"


def _describe(game: Json, presenter: FamilyPresenter, result: Json | None, own_moves: Sequence[Json]) -> Json:
    own = {move["round"]: move for move in own_moves if move["action"] is not None}
    opponent = game.get("opponent")
    return {
        "game_id": game["game_id"],
        "game_family": game.get("game_family"),
        "round": presenter.view.get("round"),
        "outcome": str(result.get("outcome")) if result else None,
        "players": {
            player: {
                "role": presenter.roles[player],
                "you": player == presenter.me,
                "name": opponent.get("name") if player != presenter.me and isinstance(opponent, dict) else None,
                "payoff": payoff_of(result or {}, player),
            }
            for player in PLAYERS
        },
        "facts": presenter.facts(),
        "moves": [
            {
                "round": move.round,
                "player": move.player,
                "words": presenter.words(move),
                "message": move.action.get("message") or None,
                "points": presenter.points(move),
                "credit": _attribution(own.get(move.round)) if move.player == presenter.me else None,
            }
            for move in moves_of(game, own_moves)
        ],
        "chart": {
            "title": presenter.title.format(me=presenter.roles[presenter.me]),
            "guides": presenter.guides(),
            "span": presenter.span(),
        },
        "units": presenter.units(),
    }


def _attribution(move: Json | None) -> Json | None:
    return {key: move.get(key) for key in ("by", "reason", "usage", "seconds")} if move and move["by"] else None


def _pays(game: Json, move: Json) -> float | None:
    try:
        family = FAMILIES[game["game_family"]]
        return family.payoff_if_closed(game["game_state"], game["your_player"], cast(Action, move))
    except UNKNOWN_SHAPE:
        return None


def _payoff_line(game: Json, menu: Menu, first: Amount, presenter: FamilyPresenter) -> Json | None:
    def pays(number: float) -> float | None:
        rest = {menu.amounts[-1].name: menu.total - number} if menu.total is not None else {}
        return _pays(game, {first.name: number, **rest, **({"decision": first.only_with} if first.only_with else {})})

    at_zero, far = pays(0), pays(_PROBE)
    if at_zero is None or far is None:
        return None
    return {"words": presenter.if_closed, "at_zero": at_zero, "slope": (far - at_zero) / _PROBE}
