"""Marks for everyone on a served arena, from the rated games that the export lists."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from statistics import fmean, median
from typing import NamedTuple

from glee_mcp.arena.ratings import OFFENDER_PERCENTILE, RatingRecord
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.games import FinishedGame
from glee_mcp.arena.store.stored_game import StoredGame
from glee_mcp.games import OTHER, Player
from glee_mcp.settings import LIVE_TURN_SECONDS
from glee_mcp.statistics import percentile_interval

LEAST_GAMES_FOR_A_GAP = 5
"""With fewer games of the others in either seat, the gap between the seats would be mostly noise."""
LEAST_SHARE_OF_GAMES = 0.5
"""Whoever has fewer games than this part of the class's median gets no rank."""


class StandingsRow(NamedTuple):
    """One row of the standings. Whoever has no game that counts has no mark or mean."""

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
    """The games that the other side forfeited or the teacher voided, and that are in no mark."""
    unfinished: int
    """The running games that are in no mark."""
    active: bool
    by_program: int
    """The games that a person's key joined through the agent API, and that are in no mark."""


class _Result(NamedTuple):
    family: str
    seat: Player
    percentile: float
    forfeited: bool
    left_open: bool = False


class _Tally:
    """What the rated games of an exercise, or with None of all, come to for each account."""

    def __init__(self, store: ArenaStore, label: str | None) -> None:
        self.results: dict[int, list[_Result]] = defaultdict(list)
        self.void, self.unfinished, self.by_program = Counter[int](), Counter[int](), Counter[int]()
        self._last_end: dict[str | None, float] = {}
        for row in store.finished.oldest_first(label):
            if row.served and not row.setup["practice"]:
                self._add_finished(row)
        for game in store.running.rated(label):
            self._add_running(game)

    def _add_finished(self, row: FinishedGame) -> None:
        self._last_end[row.setup.get("label")] = row.finished_at
        for seat, agent in self._own_seats(row):
            percentile = row.ranks[seat]["percentile"]
            if percentile is None or not row.ranks[seat]["rated"]:
                self.void[agent] += 1
            else:
                self.results[agent].append(_Result(row.family.name, seat, percentile, seat == row.forfeited_by))

    def _add_running(self, game: StoredGame) -> None:
        """A turn that no clock ends is a forfeit once it has waited too long while its exercise went on."""
        waited = self._last_end.get(game.setup.get("label"), 0) - game.turn_started_at
        is_left_open = game.due_at is None and not game.paused and not game.match.over and waited > LIVE_TURN_SECONDS
        for seat, agent in self._own_seats(game):
            if is_left_open and seat == game.match.on_turn:
                forfeit = _Result(game.family.name, seat, OFFENDER_PERCENTILE, forfeited=True, left_open=True)
                self.results[agent].append(forfeit)
            else:
                self.unfinished[agent] += 1

    def _own_seats(self, game: StoredGame) -> Iterator[tuple[Player, int]]:
        """The seats that can count in a mark. It counts those that a person left to a program."""
        for seat, agent in game.agents.items():
            if agent is not None and game.route(seat) == "program":
                self.by_program[agent] += 1
            elif agent is not None:
                yield seat, agent


def standings(store: ArenaStore, label: str | None) -> list[StandingsRow]:
    """Every account of the served arena, best first, by the games of `label` or with None by all."""
    with store.snapshot():
        agents, tally = store.agents.served(), _Tally(store, label)
    everyone = _SeatSums([result for own in tally.results.values() for result in own])
    rows = []
    for agent in agents:
        own = tally.results[agent.id]
        ended = [each for each in own if not each.left_open]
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
                void=tally.void[agent.id],
                unfinished=tally.unfinished[agent.id],
                active=bool(agent.active),
                by_program=tally.by_program[agent.id],
            )
        )
    return _ranked(rows)


def _ranked(rows: list[StandingsRow]) -> list[StandingsRow]:
    """Those with enough games by their marks, and then the rest. People are measured by people, agents by agents."""
    rows.sort(key=lambda row: (row.mark is None, -(row.mark or 0), row.name.casefold()))
    games = defaultdict(list)
    for row in rows:
        if row.mark is not None:
            games[row.type].append(row.games + row.left_open)
    least = {kind: LEAST_SHARE_OF_GAMES * median(counts) for kind, counts in games.items()}
    ranked: list[StandingsRow] = []
    unranked = []
    for row in rows:
        if row.mark is None or row.games + row.left_open < least[row.type]:
            unranked.append(row)
        else:
            is_tied = ranked and ranked[-1].mark == row.mark
            ranked.append(row._replace(rank=ranked[-1].rank if is_tied else len(ranked) + 1))
    return ranked + unranked


class _SeatSums:
    """By family and seat, the number and the sum of the percentiles of those who played it to the end."""

    def __init__(self, results: Sequence[_Result]) -> None:
        self.games = Counter[tuple[str, Player]]()
        self.total = defaultdict[tuple[str, Player], Fraction](Fraction)
        """Exact, so that taking one account's games out again gives equal play equal marks."""
        for result in results:
            if not result.forfeited:
                self.games[result.family, result.seat] += 1
                self.total[result.family, result.seat] += Fraction(result.percentile)

    def gap(self, family: str, seat: Player, without: "_SeatSums") -> float:
        """How far the other seat's mean percentile is above that of `seat`, leaving out one account's games."""
        means = []
        for key in ((family, seat), (family, OTHER[seat])):
            if (games := self.games[key] - without.games[key]) < LEAST_GAMES_FOR_A_GAP:
                return 0.0
            means.append(float(self.total[key] - without.total[key]) / games)
        return means[1] - means[0]


def _mark(own: Sequence[_Result], everyone: _SeatSums) -> tuple[float, float, float]:
    """The mark and its 95% interval, from 0 to 100. Each family that was played counts equally, and so do its seats."""
    seats, families = defaultdict(list), len({result.family for result in own})
    for result in own:
        seats[result.family, result.seat].append(result)
    parts = []
    for (family, seat), results in seats.items():
        has_both = (family, OTHER[seat]) in seats
        shift = 0 if has_both else everyone.gap(family, seat, without=_SeatSums(own)) / 2
        percentiles = [each.percentile if each.forfeited else _clamped(each.percentile + shift) for each in results]
        record, weight = reduce(RatingRecord.after, percentiles, RatingRecord()), (0.5 if has_both else 1) / families
        parts.append((weight, record.mean))
    mark, low, high = percentile_interval(parts)
    return round(100 * mark, 1), round(100 * low, 1), round(100 * high, 1)


def _clamped(percentile: float) -> float:
    return min(max(percentile, 0.0), 1.0)
