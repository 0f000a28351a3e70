"""What a seat's finished games add up to: results by family and role, and the curves of rating and form."""

import json
import math
import sqlite3
from collections import Counter, defaultdict
from itertools import accumulate

from glee_mcp.games import PROVISIONAL_GAMES, UNDONE, Json, game_rating
from glee_mcp.journal.writer import PERSON_MOVED, PERSONS_OWN, REWOUND
from glee_mcp.statistics import Mean

CURVE_POINTS = 150
"""A chart is about 600 pixels wide."""
FORM_GAMES = 20
"""The least window of the moving mean percentile, as in `stats`. It widens to a twentieth of a long record."""
HOUSE_GAMES = 1000
"""The newest ranked games of a family, from which its house rating comes."""

GameRow = tuple[str, str, str, float | None, float | None, float, int]
"""Family, player, outcome, payoff, percentile, end and id: the columns of one index, so no game's row is read."""


def totals(db: sqlite3.Connection, seat: int) -> Json:
    """An undone game has no result, and a rewound one was played with hindsight, so neither is in any mean.

    A local seat is a person's, so what their model played as itself is left out.
    """
    local = "(SELECT id FROM seats WHERE id = ? AND platform = 'local')"
    models = {row[0] for row in db.execute(f"SELECT id FROM games WHERE seat = {local} AND by_model", (seat,))}
    rewound = {row[0] for row in db.execute(f"SELECT id FROM games WHERE seat = ? AND {REWOUND}", (seat,))}
    cursor = db.cursor()
    cursor.row_factory = None
    cursor.execute(
        "SELECT family, player, outcome, payoff, percentile, finished_at, id FROM games "
        "WHERE seat = ? AND finished_at IS NOT NULL ORDER BY finished_at",
        (seat,),
    )
    by_family: defaultdict[str, list[GameRow]] = defaultdict(list)
    for game in (game for game in cursor if game[6] not in models):
        counts = game[2] != UNDONE and game[6] not in rewound
        by_family[game[0]].append(game if counts else (game[0], game[1], game[2], None, None, game[5], game[6]))
    families = sorted(by_family.items())
    newest = "SELECT id FROM games WHERE seat = ? AND finished_at IS NOT NULL ORDER BY finished_at DESC LIMIT ?"
    query = f"SELECT 1 FROM games WHERE id IN ({newest}) AND {PERSON_MOVED}"
    is_persons = db.execute(query, (seat, HOUSE_GAMES)).fetchone() is not None
    return {
        "results": [
            {"family": family, "player": player, **_results([game for game in games if game[1] == player])}
            for family, games in families
            for player in sorted({game[1] for game in games})
        ],
        "families": [
            {
                "family": family,
                "games": len(games),
                "house": _house_rating(db, games, is_persons),
                "ratings": (ratings := _ratings(db, seat, family)),
                "provisional": bool(ratings) and ratings[-1][0] < PROVISIONAL_GAMES,
                "form": _form(games),
            }
            for family, games in families
        ],
    }


def _results(games: list[GameRow]) -> Json:
    payoffs, ranks = [g[3] for g in games if g[3] is not None], [g[4] for g in games if g[4] is not None]
    mean = Mean.of(ranks) if ranks else None
    return {
        "games": len(games),
        "outcomes": Counter([game[2] for game in games]).most_common(),
        "mean_payoff": sum(payoffs) / len(payoffs) if payoffs else None,
        "ranked": len(ranks),
        "mean_percentile": mean and mean.mean,
        "stderr": mean and mean.stderr,
        "margin": mean and mean.margin,
    }


def _house_rating(db: sqlite3.Connection, games: list[GameRow], is_persons: bool) -> Json | None:
    """Over the games against an opponent who was drawn from the house. A person's own games count, as in `stats`."""
    ranked = {game[6]: game[4] for game in games[-HOUSE_GAMES:] if game[4] is not None}
    query = (
        "SELECT id FROM games WHERE id IN (SELECT value FROM json_each(?)) AND json_valid(review) AND "
        "coalesce(json_extract(review, '$.opponent.type'), 'house') = 'house' AND "
        f"NOT coalesce(json_extract(review, '$.handpicked'), 0) AND {PERSONS_OWN if is_persons else 'true'}"
    )
    if not (ratings := [game_rating(ranked[row[0]]) for row in db.execute(query, [json.dumps([*ranked])])]):
        return None
    mean = Mean.of(ratings)
    return {"rating": mean.mean, "margin": mean.margin, "games": mean.samples}


def _form(games: list[GameRow]) -> list[tuple[int, float, float]]:
    """The moving mean percentile, as points of (ranked games so far, time, mean)."""
    ranked = [game for game in games if game[4] is not None]
    sums = [0.0, *accumulate([game[4] or 0.0 for game in ranked])]
    window, count = max(FORM_GAMES, len(ranked) // 20), len(ranked)
    first = min(window, count // 4)  # the mean of the first few games would set the chart's scale
    ends = range(count, first, -math.ceil(count / CURVE_POINTS) or -1)[::-1]
    return [(n, ranked[n - 1][5], round((sums[n] - sums[max(n - window, 0)]) / min(n, window), 4)) for n in ends]


def _ratings(db: sqlite3.Connection, seat: int, family: str) -> list[tuple[int, float, float]]:
    """Points of (games played, time, rating), evenly spread and ending with the newest."""
    where = "FROM ratings WHERE seat = ? AND family = ?"
    first, last = (
        db.execute(f"SELECT {end}(games_played) {where}", (seat, family)).fetchone()[0] for end in ("min", "max")
    )
    if not isinstance(first, int) or not isinstance(last, int):
        return []
    query = f"SELECT games_played, seen_at, rating {where} AND games_played >= ? ORDER BY games_played LIMIT 1"
    marks = [*range(first, last, math.ceil((last - first) / CURVE_POINTS) or 1), last]
    return list(dict.fromkeys(tuple(db.execute(query, (seat, family, mark)).fetchone()) for mark in marks))
