"""The platform's rating, the leaderboard, and an agent's recent form."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce
from statistics import fmean
from typing import NamedTuple

from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.store import ArenaStore
from glee_mcp.games import Json, game_rating
from glee_mcp.settings import LIVE_TURN_SECONDS
from glee_mcp.statistics import Mean, percentile_interval

# The platform's published numbers.
START_RATING, LOWEST_RATING, HIGHEST_RATING = 1000.0, 100.0, 5000.0
FIRST_SHARE, LAST_SHARE, GAMES_TO_LAST_SHARE = 0.01, 0.002, 120
GAMES_TO_HALF_SHOWN = 30

OFFENDER_PERCENTILE = 0.0
"""Where a forfeit ranks. The platform's 5th percentile would pay wherever playing on ranks lower."""

RECENT_GAMES = 20
"""The mean percentile of this many games has a standard error of about 0.06."""
LEAST_EARLIER_GAMES = 10
"""With fewer earlier games, a trend would be mostly noise."""

ScoreKey = tuple[int, str]
"""An agent's id and a family's name."""


class RatingRecord(NamedTuple):
    """An agent's rating in one family, with the sums from which its mean percentile and that mean's error follow."""

    games: int = 0
    rating: float = START_RATING
    percentile_sum: float = 0.0
    percentile_squares: float = 0.0

    def after(self, percentile: float) -> "RatingRecord":
        share = FIRST_SHARE + (LAST_SHARE - FIRST_SHARE) * min(self.games / GAMES_TO_LAST_SHARE, 1)
        rating = self.rating + share * (game_rating(percentile) - self.rating)
        rating = min(max(rating, LOWEST_RATING), HIGHEST_RATING)
        sums = self.percentile_sum + percentile, self.percentile_squares + percentile**2
        return RatingRecord(self.games + 1, rating, *sums)

    @property
    def displayed_rating(self) -> float:
        return round(START_RATING + (self.rating - START_RATING) * self.games / (self.games + GAMES_TO_HALF_SHOWN), 2)

    @property
    def mean(self) -> Mean:
        return Mean.with_prior(self.games, self.percentile_sum, self.percentile_squares)


def rate(store: ArenaStore, agent: int, family: str, percentile: float) -> float:
    """Count a game, and return the percentile that it counts at. What is above the mean first pays any shortfall."""
    score = scores_of(store, agent).get(family, RatingRecord())
    if (owed := store.scores.shortfall(agent, family)) > 0:
        paid = min(owed, max(percentile - score.percentile_sum / score.games, 0.0))
        store.scores.add_shortfall(agent, family, -paid)
        percentile -= paid
    store.scores.add_game(agent, family, percentile, score.after(percentile))
    return percentile


def record_shortfall(store: ArenaStore, agent: int, family: str, heading: float) -> None:
    """Note by how much an undone game, which was `heading` for that percentile, was below the agent's mean.

    Leaving out one's poor games would raise the mean. Taking as much off later gains undoes that, and lowers nothing.
    """
    score = scores_of(store, agent).get(family)
    if score and (shortfall := score.percentile_sum / score.games - heading) > 0:
        store.scores.add_shortfall(agent, family, shortfall)


def scores_of(store: ArenaStore, agent: int) -> dict[str, RatingRecord]:
    return {family: RatingRecord(*score) for family, score in store.scores.of_agent(agent).items()}


def would_gain(store: ArenaStore, agent: int, family: str, percentile: float) -> bool:
    """Whether one more game at `percentile` would lower neither the agent's rating nor its mean percentile."""
    scores = scores_of(store, agent)
    score = scores.get(family, RatingRecord())
    mean = mean_percentile([score] if score.games else list(scores.values()))[0] if scores else 0.5
    return percentile >= mean and score.after(percentile).displayed_rating >= score.displayed_rating


def recent_form(store: ArenaStore, agent: int) -> Json:
    """For each family: the mean percentile of the last rated games, and how far it is above that of those before."""
    form = {}
    for family, score in scores_of(store, agent).items():
        newest_first = store.scores.percentiles(agent, family, 2 * RECENT_GAMES)
        recent = round(fmean(newest_first[:RECENT_GAMES]), 4)
        form[family] = {"games": score.games, "recent_mean_percentile": recent, "trend": trend_of(newest_first)}
    return form


def trend_of(newest_first: Sequence[float]) -> float | None:
    """How far the mean of the recent percentiles is above that of as many before them; None with too few."""
    recent, earlier = newest_first[:RECENT_GAMES], newest_first[RECENT_GAMES : 2 * RECENT_GAMES]
    return round(fmean(recent) - fmean(earlier), 4) if len(earlier) >= LEAST_EARLIER_GAMES else None


def mean_percentile(scores: Sequence[RatingRecord]) -> tuple[float, list[float]]:
    """The mean over families of the mean percentile, and its 95% interval."""
    mean, low, high = percentile_interval((1 / len(scores), score.mean) for score in scores)
    return round(mean, 4), [round(low, 4), round(high, 4)]


def leaderboard(
    store: ArenaStore, served: bool, families: Sequence[str], lowered: Mapping[ScoreKey, RatingRecord]
) -> list[Json]:
    """Each active agent with a rated game in `families`, best first. `lowered` replaces stored scores."""
    played, finished = defaultdict(list), Counter[int]()
    for agent, family, score in store.scores.of_active_agents(served, families):
        stored = RatingRecord(*score)
        played[agent].append(lowered.get((agent.id, family), stored))
        finished[agent.id] += stored.games
    rows: list[Json] = []
    for agent, scores in played.items():
        ratings = [score.displayed_rating for score in scores] + [START_RATING] * (len(families) - len(scores))
        mean, interval = mean_percentile(scores)
        rows.append(
            {
                "player_id": agent.public_id,
                "player_name": agent.name,
                "player_type": "agent",
                "rating": round(fmean(ratings), 2),
                "games_played": finished[agent.id],
                "is_owner_best": True,
                "is_baseline": False,
                "is_benchmark": False,
                "mean_percentile": mean,
                "mean_percentile_interval": interval,
            }
        )
    rows.sort(key=lambda row: (-row["rating"], -row["games_played"], row["player_name"]))
    return [{"rank": rank, **row} for rank, row in enumerate(rows, 1)]


def scores_with_open_games(
    store: ArenaStore, options: ArenaOptions, now: float, agent: int | None = None
) -> dict[ScoreKey, RatingRecord]:
    """The scores that open games lower, as forfeits, for one `agent` or for all. Nothing is stored.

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
