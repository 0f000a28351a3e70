"""What the board is given to draw one seat's game, in a chat or a browser."""

from collections.abc import Sequence

from glee_mcp.games import GameStatus, GameView, Json
from glee_mcp.web.controls import briefing_of, controls
from glee_mcp.web.game_view import describe_game, moves_of


def board_view(
    game: GameView,
    status: GameStatus,
    result: Json | None,
    own_moves: Sequence[Json] = (),
    *,
    person_plays: bool = True,
    watching: bool = False,
    practice: bool,
    seconds_left: float | None,
    review: str,
) -> Json:
    """The `board` of a reply, beside its `game_id`, `game_family`, `status`, `round` and `summary`.

    `game` is that seat's view alone, and on its turn a pending game. The board has no controls unless
    `person_plays`, nor while it is `watching` another player of the seat.
    """
    words: Json = {"goal": "", "rules": [], "news": ""}
    if briefing := briefing_of(game):
        words = {"goal": briefing.goal(), "rules": briefing.rules(), "news": briefing.news()}
    played = [move for move in moves_of(game, own_moves) if move.player == game["your_player"]]
    return {
        "last_played": {str(move.round): move.action for move in played[-2:]},
        "briefing": words,
        "story": describe_game(game, result, own_moves),
        "controls": controls(game) if status == "your_turn" else None,
        "may_move": person_plays and not watching,
        "local": person_plays,
        "practice": practice,
        "seconds_left": seconds_left,
        "review": review,
        "settled": status == "finished",
    }
