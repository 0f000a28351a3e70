"""Playing draws from one process: one at a time where the policies' code is, or many at once, move by move."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from heapq import merge
from itertools import islice, starmap
from typing import Any

from glee_mcp.errors import GleeError
from glee_mcp.games import Json
from glee_mcp.settings import RetryPolicy
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.entrants import MOST_PROCESSES
from graph_agent.evaluation.lineups import LineupPlayer, ReportedAttempt, play_in_place
from graph_agent.evaluation.plan import Lineup, Plan
from graph_agent.evaluation.scores import PlayedDraw, Score
from graph_agent.models.recorder import Account
from graph_agent.plumbing.progress import Progress, Topic
from graph_agent.plumbing.threads import in_thread
from graph_agent.policies.attempts import Attempt, Fault
from graph_agent.policies.base import Decision, Policy
from graph_agent.policies.generators import generators_restored
from graph_agent.policies.loading import worker_for
from graph_agent.policies.process import ProcessPolicy
from graph_agent.policies.runner import PolicyRunner
from graph_agent.policies.workers import Worker, WorkerLost

CONCURRENCY = {"model": 8, "async": 32}
"""Games at once. More than 8 model calls meet a small account's rate limit, or queue at a local server."""
POSITIONS_PER_JOB = 2000
GAMES_PER_CROWD = 100_000
"""With too many policies for a process each, they take turns at so many games, which wait in memory meanwhile."""
GAMES_PER_SPARE = 600
"""A spare process starts for each so many games of our own players, which take longer than its start."""
FEWEST_SHARED = 20
"""Games that a process takes at once."""
SLOW_SECONDS, SLOW_CALLS = 0.01, 5
"""A plain function gets a hint once this many of its calls, and most of them, have taken that long."""

Lineups = dict[str, list[Lineup]]
"""By family."""
Games = deque[tuple[int, Lineup]]
"""Each with its draw's position."""


class LocalRunner:
    """Plays draws into `finished`. With `concurrency` unset, a plain function has one game at a time.

    Our own players keep no state, so their games are shared out over as many as `cores` processes.
    """

    def __init__(
        self,
        plan: Plan,
        policies: Sequence[Policy],
        concurrency: int | None,
        progress: Progress,
        accounts: Sequence[Account],
        cores: int = 1,
    ) -> None:
        self.plan, self.policies, self.progress = plan, policies, progress
        self.accounts, self._cores = accounts, cores
        self._spares: dict[int, Worker] = {}
        self.finished: list[PlayedDraw] = []
        self._model_calls: list[Json] = []
        self._unfinished: dict[int, dict[Lineup, list[Score]]] = defaultdict(dict)
        """By position, the games so far of each draw that is in play."""
        kinds = {policy.kind for policy in policies}
        self.width = concurrency or next((CONCURRENCY[kind] for kind in CONCURRENCY if kind in kinds), 1)
        self._one_at_a_time = concurrency is None
        self._calls: Counter[tuple[int, bool]] = Counter()
        """By policy, and by whether the call was slow."""
        self._here = Worker()
        self._workers = [worker_for(policy, self._here) for policy in policies]
        retry = RetryPolicy.for_outage(plan.turn_seconds)
        runners = {
            place: PolicyRunner(
                policy,
                plan.turn_seconds,
                retry=retry,
                worker=worker,
                on_attempt=partial(self._saw_attempt, place),
                account=accounts[place],
                news=progress,
            )
            for place, (policy, worker) in enumerate(zip(policies, self._workers, strict=True))
        }
        self._player = LineupPlayer(plan, runners, self._model_calls.append)
        # A worker that plays whole games is ended when a call hangs, with all that its policy has learnt.
        is_plain = kinds == {"built_in"} or (self.width == 1 and kinds <= {"built_in", "function"})
        self._plays_in_place = is_plain and not any(policy.learns for policy in policies)
        self.is_crowded = sum(worker not in (None, self._here) for worker in self._workers) > MOST_PROCESSES

    async def play(self, positions: Iterator[int], admit: Callable[[], bool] = lambda: True) -> None:
        """Play until the positions run out, or `admit` lets no draw start with none in play."""
        lineups, size = {family: list(each) for family, each in self.plan.lineups.items()}, POSITIONS_PER_JOB
        if self.is_crowded:
            size = min(size, 1 + GAMES_PER_CROWD // max(map(len, lineups.values())))
            turns = f"The policies take turns at {MOST_PROCESSES} processes"
            self.progress.say(f"{turns}, so their games are counted in large batches.", once="crowded")
        if self.accounts[0].recorder.spending.has_limit:
            size = 1  # no policy may spend it on draws that the others never reach
        try:
            with generators_restored():
                if not (self._plays_in_place or self.is_crowded):
                    return await self._play_overlapping(lineups, positions, admit)
                while admit() and (chunk := list(islice(positions, size))):
                    for sitting in _sittings(lineups) if self.is_crowded else [lineups]:
                        await self._play_sitting(sitting, chunk)
        finally:
            for worker in (self._here, *self._spares.values()):
                worker.close()

    async def _play_sitting(self, lineups: Lineups, chunk: list[int]) -> None:
        if self.is_crowded:
            seated = {place for lineup in lineups[self.plan.families[0]] for place in lineup.policies}
            for place, policy in enumerate(self.policies):
                if place not in seated and not policy.learns:
                    policy.close()
            starting = filter(None, (self._workers[place] for place in seated))
            await _all([worker.call(asyncio.sleep, 0) for worker in starting])  # so that no turn's clock runs meanwhile
        if not self._plays_in_place:
            await self._play_overlapping(lineups, iter(chunk), lambda: True)
            return
        by_worker, shared = defaultdict[Worker, Games](deque, {self._here: deque()}), Games()
        for position in chunk:
            for lineup in lineups[self.plan.family_at(position)]:
                workers = [self._workers[place] for place in lineup.policies]
                worker = None if workers[1:] else workers[0]
                (by_worker[worker or self._here] if any(workers) else shared).append((position, lineup))
        to_come = len(shared) * (self.plan.draws - chunk[0]) // len(chunk)
        spares = min(self._cores - 1, to_come // GAMES_PER_SPARE)
        if not spares:  # in the plan's order, so that draws finish one by one
            by_worker[self._here], shared = deque(merge(by_worker[self._here], shared)), Games()

        async def play(worker: Worker, own: Games) -> None:
            await self._play_in(worker, own)
            while shared and worker in (self._here, *self._spares.values()):
                size = min(len(shared), max(FEWEST_SHARED, len(shared) // (4 * spares + 4)))
                await self._play_in(worker, deque(shared.popleft() for _ in range(size)))

        async def play_in_spare(number: int) -> None:
            if number not in self._spares:
                try:
                    self._spares[number] = (await in_thread(ProcessPolicy, "glee_mcp:strategy")).worker
                except (GleeError, OSError):  # the others play its share
                    return
            await play(self._spares[number], Games())

        await _all([*starmap(play, by_worker.items()), *map(play_in_spare, range(spares))])

    @property
    def in_play(self) -> int:
        return len(self._unfinished)

    def take(self) -> tuple[list[PlayedDraw], list[Json]]:
        """The draws and the model calls since the last time, with the calls of games that are still in play."""
        taken = self.finished.copy(), self._model_calls.copy()
        self.finished.clear()
        self._model_calls.clear()
        return taken

    async def _play_overlapping(self, lineups: Lineups, positions: Iterator[int], admit: Callable[[], bool]) -> None:
        """A draw's games overlap before another's start, since an interruption loses an unfinished one whole."""
        functions_turn, running = asyncio.Lock(), set[asyncio.Task[None]]()
        waiting = deque[tuple[int, Draw, Lineup]]()

        def has_game() -> bool:
            if not waiting and admit() and (position := next(positions, None)) is not None:
                draw = self.plan.draw(position)
                self._unfinished.setdefault(position, {})
                waiting.extend((position, draw, lineup) for lineup in lineups[draw.family])
            return bool(waiting)

        async def play(position: int, draw: Draw, lineup: Lineup) -> None:
            seated = [self.policies[place] for place in lineup.policies]
            alone = self._one_at_a_time and any(each.kind == "function" or each.learns for each in seated)
            async with functions_turn if alone else nullcontext():
                self._collect(lineup, await self._player.play(position, draw, lineup))

        try:
            while True:
                while len(running) < self.width and has_game():
                    running.add(asyncio.create_task(play(*waiting.popleft())))
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                await _all(done)
        finally:
            for task in running:
                task.cancel()

    async def _play_in(self, worker: Worker, games: Games) -> None:
        """Have a worker play whole games. One in which it is lost is finished move by move."""
        policies = {place: self.policies[place] for _, lineup in games for place in lineup.policies}
        reported: list[ReportedAttempt] = []

        def on_event(event: PlayedDraw | ReportedAttempt | Json) -> None:
            if isinstance(event, dict):
                self._model_calls.append(event)
                return
            if not isinstance(event, PlayedDraw):
                reported.append(event)
                self._saw_call(*event[:3])
                return
            reported.clear()
            self._collect(games.popleft()[1], event)

        while games:
            try:
                job = play_in_place, self.plan, policies, self.accounts, list(games)
                await worker.call(*job, seconds=self.plan.turn_seconds, on_event=on_event)
            except WorkerLost as loss:
                made = deque(Attempt(Decision(action, "policy"), fault) for _, fault, _, action in reported)
                made.append(Attempt.lost(loss))
                if games:  # or else it was lost after its last game
                    position, lineup = games[0]
                    on_event(await self._player.play(position, self.plan.draw(position), lineup, made))

    def _collect(self, lineup: Lineup, game: PlayedDraw) -> None:
        position, draw, scores = game
        played, lineups = self._unfinished[position], self.plan.lineups[draw.family]
        played[lineup] = scores
        if len(played) == len(lineups):
            del self._unfinished[position]
            self.finished.append(PlayedDraw(position, draw, [score for each in lineups for score in played[each]]))

    def _saw_attempt(self, place: int, attempt: Attempt) -> None:
        self._saw_call(place, attempt.fault, attempt.seconds)

    def _saw_call(self, place: int, fault: Fault | None, seconds: float) -> None:
        name, slow = self.plan.names[place], seconds > SLOW_SECONDS
        self._calls[place, slow] += 1
        if fault and fault.may_pass:
            self.progress.say(
                f"Trying again, unscored. {name}: {fault}", once=Topic("outages", f"{name}: {fault}"[:60])
            )
        elif fault:
            fault.show_traceback(name, self.progress)
        if not (slow and self._one_at_a_time and self.policies[place].kind == "function"):
            return
        if self._calls[place, True] >= max(SLOW_CALLS, self._calls[place, False]):
            self.progress.say(
                f"{name} takes about {seconds:.2g} s a move, and plays one game at a time. If it waits for a "
                "server and its games may overlap, add --concurrency 8. If it computes, add --jobs -1.",
                once=Topic("hints on slow policies", name),
            )


def _sittings(lineups: Lineups) -> list[Lineups]:
    """In parts that need at most `MOST_PROCESSES`: a group of policies stays, and meets the others one by one."""
    sittings: dict[tuple[int, int], Lineups] = defaultdict(partial(defaultdict, list))
    size = MOST_PROCESSES - 1
    for family, of_family in lineups.items():
        for lineup in of_family:
            group, last = min(lineup.policies) // size, max(lineup.policies)
            sittings[group, 0 if last // size == group else last][family].append(lineup)
    return [sittings[key] for key in sorted(sittings)]


async def _all(work: "Sequence[Coroutine[Any, Any, None]] | set[asyncio.Task[None]]") -> None:
    """Wait for all. The first error is raised as it is, and cancels the rest."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
