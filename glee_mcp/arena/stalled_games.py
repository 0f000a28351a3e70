"""Games that an agent leaves open where no clock ends them. They count as forfeits until it plays on."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from functools import reduce
from itertools import takewhile

from glee_mcp.arena.ratings import OFFENDER_PERCENTILE, RatingRecord, ScoreKey
from glee_mcp.games import Json
from glee_mcp.settings import LIVE_TURN_SECONDS


def scores_with_open_games(
    db: sqlite3.Connection, served: bool, now: float, agent: int | None = None
) -> dict[ScoreKey, RatingRecord]:
    """The scores that games left open lower, for one `agent` or for all. Nothing is stored.

    A game is left open when its turn has waited longer than the platform allows, and the agent has been rated in
    another of its family since it began. So a pause costs nothing, and picking the good deals gains nothing.
    """
    whose = "served = :served" + ("" if agent is None else " AND (agent_1 = :agent OR agent_2 = :agent)")
    given = {"served": served, "agent": agent, "overdue": now - LIVE_TURN_SECONDS}
    waiting = db.execute(
        f"""SELECT on_turn, family, started_at FROM running WHERE {whose} AND on_turn = coalesce(:agent, on_turn)
            AND due_at IS NULL AND turn_started_at < :overdue AND NOT json_extract(setup, '$.practice')""",
        given,
    ).fetchall()
    if not waiting:
        return {}
    ends = _rated_endings(db, whose, given, since=min(row["started_at"] for row in waiting))
    passed_over = defaultdict(list)
    for on_turn, family, started_at in waiting:
        if later := sum(end > started_at for end in ends[on_turn, family]):
            passed_over[on_turn, family].append(later)
    return {key: _with_forfeits(db, key, later) for key, later in passed_over.items()}


def _rated_endings(db: sqlite3.Connection, whose: str, given: Json, since: float) -> dict[ScoreKey, list[float]]:
    """When each rated game ended that did so after `since`."""
    ends = defaultdict(list)
    query = f"""SELECT finished_at, family, iif(json_extract(ranks, '$.player_1.rated'), agent_1, NULL),
        iif(json_extract(ranks, '$.player_2.rated'), agent_2, NULL) FROM finished WHERE {whose} ORDER BY number DESC"""
    with closing(db.execute(query, given)) as newest_first:
        for finished_at, family, *rated in takewhile(lambda row: row[0] > since, newest_first):
            for agent in rated:
                ends[agent, family].append(finished_at)
    return ends


def _with_forfeits(db: sqlite3.Connection, key: ScoreKey, games_since: list[int]) -> RatingRecord:
    """The score with a forfeit where each open game began, since a later game moves the rating less."""
    rows = db.execute("SELECT percentile FROM percentiles WHERE agent = ? AND family = ? ORDER BY nth", key)
    percentiles = [row[0] for row in rows]
    for later in sorted(games_since, reverse=True):
        percentiles.insert(len(percentiles) - later, OFFENDER_PERCENTILE)
    return reduce(RatingRecord.after, percentiles, RatingRecord())
