"""What the coach costs in CPU time, and how often it sees a trend in a player who never changes.

python -m benchmarks.coach_speed
"""

import random
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from glee_mcp.arena.levels import FIELD, OpponentChoice
from glee_mcp.coach.progress import OwnGames, trend_in_words
from glee_mcp.coach.review import coach
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, GameRead, GameSettings, Json, Match, Player
from glee_mcp.journal.writer import Attribution, FinishedRecord, Journal, RecordedTurn

REVIEWS, PLAYERS_TRIED = 40, 2000


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    work(*arguments)
    return (time.process_time() - began) * 1000


def played(family: str, settings: str, seed: int) -> tuple[GameRead, Json, dict[int, RecordedTurn], Json]:
    """A game in which a house opponent stands in for the person, as the arguments of `coach`."""
    [config] = GameSettings.checked(settings, [family]).draw(family, random.Random(seed))
    me: Player = PLAYERS[seed % 2]
    seats = {player: OpponentChoice().seated(family, player, seed, None) for player in (me, OTHER[me])}
    match, turns = Match.start(family, config, seed), {}

    def seen() -> GameRead:
        return {"game_id": "g", "game_family": family, "your_player": me, "game_state": match.view(me)}

    while not match.over:
        player, game = match.on_turn, seen()
        move = match.play(seats[player].move(match.view(player)))
        if player == me:
            turns[game["game_state"]["round"]] = RecordedTurn(game, move, "host")
    FIELD.percentile(family, config, me, 0)  # the arena has ranked the game before
    deal = {"seed": seed, "house_seed": seed, "house_kind": None, "level": None}
    review = {"deal": deal, "field": FIELD.version, "config": config, "opponent": {"type": "house"}}
    result = match.view(me)["result"]
    return {**seen(), "result": result}, result, turns, review


def main() -> None:
    for family, settings, games in [*((name, "", REVIEWS) for name in FAMILIES), ("persuasion", "total_rounds=99", 6)]:
        costs = sorted(milliseconds(coach, *played(family, settings, seed)) for seed in range(games))
        print(f"A review of {family} {settings}: {costs[games // 2]:.0f} ms at the median, {costs[-1]:.0f} at most")

    game, result, turns, _ = played("persuasion", "", 0)
    with tempfile.TemporaryDirectory() as home, closing(Journal(Path(home), "local", "me")) as journal:
        for by in ("host", "advisor"):
            for number in range(5000):
                game_id = f"{by}{number}"
                for round_number, turn in list(turns.items())[:3]:
                    journal.saw_turn({**turn.game, "game_id": game_id})
                    journal.moved(game_id, round_number, turn.action or {}, Attribution(by))
                journal.finished({**game, "game_id": game_id}, result)
                journal.reviewed(game_id, {"percentile": 0.5, "mistake": None})
            cost = milliseconds(lambda: OwnGames(journal).summary())
            print(f"The summary of {journal.count_finished()} games, the newest 5000 by {by}: {cost:.0f} ms")

    rng, record = random.Random(1), FinishedRecord("g", "bargaining", "player_1", 0, "", 0, 0, False, None, {})
    for count in (10, 30, 100):
        records = ([record._replace(percentile=rng.random()) for _ in range(count)] for _ in range(PLAYERS_TRIED))
        claimed = sum(trend_in_words(each).startswith("You are") for each in records)
        print(f"A trend is claimed in {claimed / PLAYERS_TRIED:.1%} of records of {count} games of pure chance")


if __name__ == "__main__":
    main()
