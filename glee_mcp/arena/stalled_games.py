"""Games that an agent leaves open where no clock ends them. They count as forfeits until it plays on."""

from collections import defaultdict
from functools import reduce

from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.ratings import OFFENDER_PERCENTILE, RatingRecord, ScoreKey
from glee_mcp.arena.store import ArenaStore
from glee_mcp.settings import LIVE_TURN_SECONDS


def scores_with_open_games(
    store: ArenaStore, options: ArenaOptions, now: float, agent: int | None = None
) -> dict[ScoreKey, RatingRecord]:
    """The scores that games left open lower, for one `agent` or for all. Nothing is stored.

    A game is left open when its turn has waited longer than the platform allows, and the agent has been rated in
    another of its family since it began. So a pause costs nothing, and picking the good scenarios gains nothing.
    """
    served = options.served
    waiting = store.running.stalled(served, options.label, now - LIVE_TURN_SECONDS, agent)
    if not waiting:
        return {}
    ends, passed_over = defaultdict(list), defaultdict(list)
    for rated, family, at in store.finished.rated_endings(served, min(began for *_, began in waiting), agent):
        ends[rated, family].append(at)
    for on_turn, family, began in waiting:
        if later := sum(end > began for end in ends[on_turn, family]):
            passed_over[on_turn, family].append(later)
    return {key: _with_forfeits(store, key, later) for key, later in passed_over.items()}


def _with_forfeits(store: ArenaStore, key: ScoreKey, games_since: list[int]) -> RatingRecord:
    """The score with a forfeit where each open game began, since a later game moves the rating less."""
    percentiles = store.scores.percentiles(*key)[::-1]
    for later in sorted(games_since, reverse=True):
        percentiles.insert(len(percentiles) - later, OFFENDER_PERCENTILE)
    return reduce(RatingRecord.after, percentiles, RatingRecord())
