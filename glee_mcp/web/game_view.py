"""A game as the pages draw it: its settings, its moves in words, and a chart."""

from collections.abc import Sequence
from typing import cast

from glee_mcp.figures import Axis, Element, Key, Plot
from glee_mcp.games import FAMILIES, PLAYERS, GameView, Json, Move, Player, money
from glee_mcp.games.story import PlainStory
from glee_mcp.games.turn import family_of, moves_so_far, payoff_of

LEAST_ROUNDS_CHARTED = 4


def describe_game(
    game: GameView, result: Json | None = None, own_moves: Sequence[Json] = (), *, is_ours: bool = True
) -> Json:
    """The `story` that the pages draw. `own_moves` are the journal's, each with its `round` and `action`."""
    own = {move["round"]: move for move in own_moves if move["action"] is not None}
    family, view, me = family_of(game), game["game_state"], _seat(game)
    story = family.story(family, view, me) if family else PlainStory()
    opponent, name = game.get("opponent"), str(game.get("game_family"))
    moves, rounds = moves_of(game, own_moves), family.last_round(view) if family else None
    return {
        "game_id": game["game_id"],
        "game_family": game.get("game_family"),
        "round": view.get("round"),
        "rounds": rounds,
        "outcome": str(result.get("outcome")) if result else None,
        "players": {
            player: {
                "role": role_of(name, player),
                "you": is_ours and player == me,
                "name": opponent.get("name") if player != me and isinstance(opponent, dict) else None,
                "payoff": payoff_of(result or {}, player),
            }
            for player in PLAYERS
        },
        "facts": story.facts(),
        "moves": [
            {
                "round": move.round,
                "player": move.player,
                "words": story.words(move),
                "message": move.action.get("message") or None,
                "credit": _attribution(own.get(move.round)) if move.player == me else None,
            }
            for move in moves
        ],
        "figure": _figure(game, story, moves, rounds, is_ours),
        "units": story.units(),
    }


def describe_arena_game(record: Json) -> Json:
    """The `story` of a finished game of the arena, with nothing hidden and nobody as "you"."""
    shown = describe_game(cast(GameView, {**record, "your_player": "player_1"}), record["result"], is_ours=False)
    for player, seat in shown["players"].items():
        seat |= {key: record["players"][player][key] for key in ("name", "percentile")}
    return shown | {key: record.get(key) for key in ("finished_at", "practice", "rewound_from", "forfeited_by")}


def moves_of(game: GameView | Json, own_moves: Sequence[Json]) -> list[Move]:
    """The moves that the game shows, and those of ours that were made after it was last read."""
    game = cast(GameView, game)
    moves, me = moves_so_far(game), _seat(game)
    shown = {move.round for move in moves if move.player == me}
    unread = [move for move in own_moves if move["action"] is not None and move["round"] not in shown]
    moves += [Move(move["round"], me, move["action"]) for move in unread]
    return sorted(moves, key=lambda move: move.round)


def role_of(family: str, player: str) -> str:
    return FAMILIES[family].title(player) if family in FAMILIES else player.replace("_", " ").title()


def _figure(game: GameView, story: PlainStory, moves: list[Move], rounds: int | None, is_ours: bool) -> Element | None:
    """The amounts that each seat named. The seat from which the game is seen has the first colour."""
    points = [(step, *point) for step, move in enumerate(moves, 1) for point in story.points(move)]
    if not points:
        return None
    _, _, places, amounts = zip(*points, strict=True)
    family, me, guides = str(game.get("game_family")), _seat(game), story.guides()
    keys = {each: Key(role_of(family, each) + " (you)" * (is_ours and each == me), int(each != me)) for each in PLAYERS}
    heights = [*amounts, *story.span(), *(level for _, level in guides)]
    plot = Plot(
        f"{titled(family)}, round by round",
        list(keys.values()),
        Axis.counting("Round", 1, max(min(rounds or LEAST_ROUNDS_CHARTED, LEAST_ROUNDS_CHARTED), *places)),
        Axis.around(story.title.format(me=role_of(family, me)), heights, money),
    )
    plot.guides(guides)
    latest: dict[Player, tuple[float, float]] = {}
    for step, player, place, amount in points:
        if player in latest:
            plot.line(keys[player], [latest[player], (place, amount)], step)
        plot.dot(keys[player], (place, amount), f"{money(amount)} in round {place}", step=step)
        latest[player] = place, amount
    return plot.finish()


def titled(family: str) -> str:
    return " ".join(family.rsplit("-", 1)).replace("_", " ").capitalize()


def _seat(game: GameView) -> Player:
    return "player_2" if game.get("your_player") == "player_2" else "player_1"


def _attribution(move: Json | None) -> Json | None:
    return {key: move.get(key) for key in ("by", "reason", "usage", "seconds")} if move and move["by"] else None
