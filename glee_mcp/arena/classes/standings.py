"""Marks for everyone on a served arena, from the rated games that the export lists."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from statistics import fmean
from typing import NamedTuple

from glee_mcp.arena.ratings import OFFENDER_PERCENTILE, RatingRecord
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.games import StalledTurn
from glee_mcp.games import OTHER, Player
from glee_mcp.settings import LIVE_TURN_SECONDS
from glee_mcp.statistics import percentile_interval

LEAST_GAMES_FOR_A_GAP = 5
"""With fewer games of the others in either seat, the gap between the seats would be mostly noise."""


class StandingsRow(NamedTuple):
    """One row of the standings. Whoever has no game that counts has no rank, mark or mean."""

    rank: int | None
    name: str
    type: str
    mark: float | None
    mark_low: float | None
    mark_high: float | None
    games: int
    mean_percentile: float | None
    """The plain mean of the finished games' percentiles, from 0 to 1."""
    player_1_games: int
    player_2_games: int
    forfeits: int
    left_open: int
    void: int
    """The games that the other side forfeited, and that are in no mark."""
    unfinished: int
    """The running games that are in no mark."""
    active: bool


class _Result(NamedTuple):
    agent: int
    family: str
    seat: Player
    percentile: float
    forfeited: bool
    finished_at: float | None
    """None for a game that is left open."""


_BySeat = dict[tuple[str, Player], list[_Result]]


def standings(store: ArenaStore, label: str | None, now: float) -> list[StandingsRow]:
    """Every agent of the served arena, best first, by the games of `label` or with None by all."""
    with store.snapshot():
        agents = store.agents.served()
        finished, void = _results_and_void_games(store, label)
        running = Counter(agent for game in store.running.rated(label) for agent in game.agents.values())
        stalled = [turn for turn in store.running.stalled(True, now - LIVE_TURN_SECONDS) if label in (None, turn.label)]
    results: dict[int, list[_Result]] = defaultdict(list)
    for result in (*finished, *_left_open(stalled, finished)):
        results[result.agent].append(result)
    everyone, rows = _SeatMeans(finished), []
    for agent in agents:
        own = results[agent.id]
        ended = [each for each in own if each.finished_at is not None]
        mark, low, high = _mark(own, everyone) if own else (None, None, None)
        rows.append(
            StandingsRow(
                rank=None,
                name=agent.name,
                type="human" if agent.person else "agent",
                mark=mark,
                mark_low=low,
                mark_high=high,
                games=len(ended),
                mean_percentile=round(fmean(each.percentile for each in ended), 4) if ended else None,
                player_1_games=sum(each.seat == "player_1" for each in ended),
                player_2_games=sum(each.seat == "player_2" for each in ended),
                forfeits=sum(each.forfeited for each in ended),
                left_open=len(own) - len(ended),
                void=void[agent.id],
                unfinished=running[agent.id] - len(own) + len(ended),
                active=bool(agent.active),
            )
        )
    rows.sort(key=lambda row: (row.mark is None, -(row.mark or 0), row.name.casefold()))
    marks = [row.mark for row in rows]
    return [row if row.mark is None else row._replace(rank=marks.index(row.mark) + 1) for row in rows]


def _results_and_void_games(store: ArenaStore, label: str | None) -> tuple[list[_Result], Counter[int]]:
    """The results of the finished rated games, and how many of those were void for each agent."""
    results, void = [], Counter[int]()
    for row in store.finished.oldest_first(label):
        if not row.served or row.setup["practice"]:
            continue
        offender = row.forfeited_by()
        for seat, agent in row.agents.items():
            if agent is None:
                continue
            percentile = row.ranks[seat]["percentile"]
            if percentile is None or not row.ranks[seat]["rated"]:
                void[agent] += 1
            else:
                results.append(_Result(agent, row.family.name, seat, percentile, seat == offender, row.finished_at))
    return results, void


def _left_open(stalled: Sequence[StalledTurn], finished: Sequence[_Result]) -> Iterator[_Result]:
    """A forfeit for each turn that no clock ends, and that has waited while play went on without it.

    A turn that waits only because the arena was stopped costs nothing.
    """
    last_end = {result.agent: result.finished_at or 0 for result in finished}
    anyones_last_end = max(last_end.values(), default=0)
    for turn in stalled:
        overdue_at = turn.turn_started_at + LIVE_TURN_SECONDS
        if last_end.get(turn.agent, 0) > turn.game_started_at or anyones_last_end > overdue_at:
            yield _Result(turn.agent, turn.family, turn.seat, OFFENDER_PERCENTILE, True, None)


def _by_seat(results: Sequence[_Result]) -> _BySeat:
    seats: _BySeat = defaultdict(list)
    for result in results:
        seats[result.family, result.seat].append(result)
    return seats


class _SeatMeans:
    """How well each seat did for those who played it to the end."""

    def __init__(self, results: Sequence[_Result]) -> None:
        self._seats = _by_seat([result for result in results if not result.forfeited])

    def gap(self, family: str, seat: Player, without: int) -> float:
        """How far the other seat's mean percentile is above that of `seat`, for all agents but `without`."""
        own, other = (
            [result.percentile for result in self._seats[family, each] if result.agent != without]
            for each in (seat, OTHER[seat])
        )
        return fmean(other) - fmean(own) if min(len(own), len(other)) >= LEAST_GAMES_FOR_A_GAP else 0.0


def _mark(own: Sequence[_Result], everyone: _SeatMeans) -> tuple[float, float, float]:
    """The mark and its 95% interval, from 0 to 100. Each family that was played counts equally, and so do its seats."""
    seats, families = _by_seat(own), len({result.family for result in own})
    parts = []
    for (family, seat), results in seats.items():
        has_both = (family, OTHER[seat]) in seats
        shift = 0 if has_both else everyone.gap(family, seat, without=own[0].agent) / 2
        percentiles = [each.percentile if each.forfeited else _clamped(each.percentile + shift) for each in results]
        record, weight = reduce(RatingRecord.after, percentiles, RatingRecord()), (0.5 if has_both else 1) / families
        parts.append((weight, record.mean))
    mark, low, high = percentile_interval(parts)
    return round(100 * mark, 1), round(100 * low, 1), round(100 * high, 1)


def _clamped(percentile: float) -> float:
    return min(max(percentile, 0.0), 1.0)
