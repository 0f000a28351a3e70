"""What a player gains in the embedded arena by undoing, just before its last move, each game that will rank poorly."""

import tempfile
from contextlib import closing
from pathlib import Path
from statistics import fmean

from glee_mcp.arena.levels import FIELD
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.practice import PracticeRequest
from glee_mcp.arena.ratings import mean_percentile, scores_of
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.stored_game import StoredGame
from glee_mcp.games import OTHER, PLATFORM_FAMILIES, Json

GAMES, POOR = 300, 0.4


def foreseen(game: StoredGame) -> tuple[list[Json], float]:
    """The moves that one house opponent will make in the agent's seat, and the percentile that they will get."""
    match, config, seat = game.match, game.setup["config"], game.match.on_turn
    seeds, moves = {seat: 7, OTHER[seat]: game.setup["house_seed"]}, []
    while not match.over:
        player = match.on_turn
        move = match.play(FIELD.opponent(match.family.name, player, config, seeds[player]).move(match.view(player)))
        moves += [dict(move)] if player == seat else []
    return moves, FIELD.percentile(match.family.name, config, seat, match.payoff(seat))


def career(home: Path, undo_below: float, makes_up: bool) -> str:
    with closing(ArenaStore(home)) as store:
        arena = Arena(store, ArenaOptions(served=False, turn_seconds=None, house_after=0, seed=1))
        me = store.agents.embedded("me")
        for nth in range(GAMES):
            arena.join(me, PLATFORM_FAMILIES[nth % 3])
            game = store.find_game(arena.pending(me)[0]["game_id"])
            assert game
            moves, percentile = foreseen(game)
            for move in moves[: -1 if percentile < undo_below else None]:
                arena.move(me, game.id, move)
            if percentile < undo_below:
                arena.practice(me, PracticeRequest(like=game.id, from_round=1))
                store.db.execute("DELETE FROM running")
            if not makes_up:
                store.db.execute("DELETE FROM shortfalls")
        scores = list(scores_of(store, me.id).values())
    return f"mean percentile {mean_percentile(scores)[0]:.3f}, rating {fmean(s.displayed_rating for s in scores):.0f}"


if __name__ == "__main__":
    for name, *terms in (("playing all", 0, True), ("undoing", POOR, True), ("if undoing were free", POOR, False)):
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {career(Path(folder), *terms)}")
