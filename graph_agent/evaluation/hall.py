"""Playing deals in one process.

Each lane is a thread that plays one deal after another. A policy that computes gets one lane, and one that
waits gets many. The calling thread is the watchdog: it gives up a lane whose call hangs, and seats another.
"""

import inspect
import os
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from glee_mcp.arena.house import FIELDS
from glee_mcp.games import OTHER, PLAYERS
from glee_mcp.games.measures import measures_for
from graph_agent.evaluation.asking import Asker
from graph_agent.evaluation.entrants import Entrant
from graph_agent.evaluation.fingerprint import SECRET
from graph_agent.evaluation.game import Ask, Game, Seat
from graph_agent.evaluation.generators import save_generators, seed_generators
from graph_agent.evaluation.plan import Outcome, Plan, Row
from graph_agent.evaluation.replays import Worst, replay_of
from graph_agent.evaluation.threads import Abandoned, stop_thread, wants_a_core
from graph_agent.policies import FunctionPolicy

TICK_SECONDS = 0.05
SHORTEST_KEY = 12
IDLE_SHARE, SLOW_SHARE, IDLE_TICKS = 0.2, 0.2, 6
"""A function waits, for a server say, if for so many ticks in a row the process uses less than that share of a core,
and that share of the calls is slow. A busy machine also takes the core away, but in the middle of few calls."""

Admit = Callable[[int, int], bool]
"""Whether another deal may start, given how many are in play and how many this call has finished."""


@dataclass(slots=True)
class _Table:
    outcome: Outcome
    games_played: int = 0
    game: Game | None = None


@dataclass(slots=True, eq=False)
class _Lane:
    asker: Asker
    table: _Table | None
    thread: threading.Thread = field(init=False)


class Hall:
    def __init__(self, plan: Plan, entrants: Sequence[Entrant], concurrency: int) -> None:
        self.plan, self.entrants, self.concurrency = plan, entrants, concurrency
        self.finished: list[Outcome] = []
        self.retries: deque[str] = deque()
        """The causes of provider failures that are being tried again."""
        self.width = concurrency if any(_is_async(entrant) for entrant in entrants) else 1
        self._house = FIELDS[plan.field]
        self._worst: dict[tuple[int, str], Worst[None]] = defaultdict(Worst)
        self._keys = [value for name, value in os.environ.items() if SECRET.search(name) and len(value) >= SHORTEST_KEY]
        self._lock = threading.Lock()
        self._ended, self._lane_closed = threading.Event(), threading.Event()
        self._lanes: list[_Lane] = []
        self._positions: Iterator[int] = iter(())
        self._admit: Admit | None = None
        self._error: BaseException | None = None
        self._exhausted = False
        self.in_play = self._done = 0

    def play(self, positions: Iterator[int], on_tick: Callable[[], None], admit: Admit | None = None) -> None:
        """Play these deals into `finished`, until they run out or `admit` lets none start with none in play."""
        self._positions, self._admit, self._exhausted = positions, admit, False
        restore_generators, idle_ticks = save_generators(), 0
        try:
            while self._fill() or self._lanes:
                wall, cpu = time.monotonic(), time.process_time()
                self._lane_closed.wait(TICK_SECONDS)
                self._lane_closed.clear()
                if self._error:
                    raise self._error
                if self.width < self.concurrency:
                    idle = time.process_time() - cpu < IDLE_SHARE * (time.monotonic() - wall)
                    idle_ticks = idle_ticks + 1 if self._calls_wait() and idle else 0
                    self.width = self.concurrency if idle_ticks >= IDLE_TICKS else self.width
                self._replace_hung_lanes()
                on_tick()
            if self._error:
                raise self._error
        except BaseException:
            self._ended.set()
            raise
        finally:
            restore_generators()

    def _calls_wait(self) -> bool:
        """Since this was last asked."""
        calls = slow = 0
        for asker in [lane.asker for lane in self._lanes[:]]:
            calls += asker.answered + len(asker.calls)
            slow += asker.answered_slowly + len(asker.calls)
            asker.answered = asker.answered_slowly = 0
        return slow > SLOW_SHARE * calls and not any(wants_a_core(lane.thread) for lane in self._lanes[:])

    def _fill(self) -> bool:
        opened = False
        while len(self._lanes) < self.width and (table := self._next_table()):
            self._open_lane(table)
            opened = True
        return opened

    def _open_lane(self, table: _Table) -> None:
        lane = _Lane(Asker(self.plan.turn_seconds, self._ended, self.retries.append), table)
        lane.thread = threading.Thread(target=self._run_lane, args=[lane], name="glee-eval", daemon=True)
        self._lanes.append(lane)
        lane.thread.start()

    def _replace_hung_lanes(self) -> None:
        now = time.monotonic()
        for lane in self._lanes[:]:
            for deadline in [deadline for deadline in lane.asker.calls[:] if deadline < now]:
                try:
                    lane.asker.calls.remove(deadline)
                except ValueError:  # the call has just returned
                    continue
                assert lane.table and lane.table.game
                lane.table.game.time_out()
                self._lanes.remove(lane)
                stop_thread(lane.thread)
                self._open_lane(lane.table)

    def _next_table(self) -> _Table | None:
        with self._lock:
            if self._exhausted or self._error or self._ended.is_set():
                return None
            if self._admit and not self._admit(self.in_play, self._done):
                return None
            position = next(self._positions, None)
            if position is None:
                self._exhausted = True
                return None
            self.in_play += 1
        return _Table(Outcome(position, self.plan.deal(position), []))

    def _run_lane(self, lane: _Lane) -> None:
        with suppress(Abandoned):
            try:
                asks = [lane.asker.of(entrant) for entrant in self.entrants]
                while lane.table:
                    self._play_deal(lane.table, asks)
                    lane.table = self._next_table()
            except Abandoned:
                raise
            except BaseException as error:
                self._error = self._error or error
            self._lanes.remove(lane)
            self._lane_closed.set()

    def _play_deal(self, table: _Table, asks: Sequence[Ask]) -> None:
        for lineup in self.plan.lineups[table.games_played :]:
            game = table.game = table.game or self._seat(table.outcome, lineup, asks)
            game.play()
            if self._ended.is_set():  # its calls were cut short, so the game says nothing
                raise Abandoned
            table.outcome.rows.extend(self._rows(table.outcome.position, lineup, game))
            table.game, table.games_played = None, table.games_played + 1
        with self._lock:
            self.in_play -= 1
            self._done += 1
        self.finished.append(table.outcome)

    def _seat(self, outcome: Outcome, lineup: tuple[int, ...], asks: Sequence[Ask]) -> Game:
        dealt, names = outcome.deal, self.plan.names
        players = PLAYERS if len(lineup) == 2 else (dealt.player,)
        seats = []
        for player, policy in zip(players, lineup, strict=True):
            place = names[policy] if len(lineup) == 1 else f"{player}\n{names[lineup[0]]}\n{names[lineup[1]]}"
            seats.append(Seat(player, dealt.game_id(place), asks[policy], self.entrants[policy].policy.may_lose))
        seed_generators(int(seats[0].game_id[:8], 16))
        return Game(dealt, self._house, *seats)

    def _without_keys(self, cause: str) -> str:
        """A function's exception may quote a key, and causes go into files that get shared."""
        for key in self._keys:
            cause = cause.replace(key, "[key]")
        return cause

    def _rows(self, position: int, lineup: tuple[int, ...], game: Game) -> Iterator[Row]:
        match, stick = game.match, measures_for(game.deal.family)
        measures, scale = stick.measures(match.state), stick.scale(game.deal.config)
        for policy, rival, seat in zip(lineup, lineup[::-1], game.seats.values(), strict=True):
            percentile, payoff = game.percentile(seat.player), match.payoff(seat.player)
            with self._lock:
                worst = self._worst[policy, game.deal.family]
                keep = percentile is not None and worst.offer(percentile, position, seat.game_id, None)
            yield Row(
                policy,
                seat.game_id,
                seat.player,
                game.opponent.name if game.opponent else self.plan.names[rival],
                match.state["result"]["outcome"],
                match.state["round"],
                payoff,
                match.payoff(OTHER[seat.player]),
                percentile,
                seat.forfeited,
                [fault._replace(cause=self._without_keys(fault.cause)) for fault in seat.faults],
                *measures,
                payoff / scale,
                replay_of(game, seat.player) if keep else None,
            )


def _is_async(entrant: Entrant) -> bool:
    return not isinstance(entrant.policy, FunctionPolicy) or inspect.iscoroutinefunction(entrant.policy.function)
