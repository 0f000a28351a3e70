"""Playing draws from one process: one at a time where the policies' code is, or many at once, move by move."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import islice
from typing import Any

from glee_mcp.games import Json
from glee_mcp.settings import RetryPolicy
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.lineups import LineupPlayer, ReportedAttempt, play_in_place
from graph_agent.evaluation.plan import Lineup, Plan
from graph_agent.evaluation.scores import PlayedDraw, Score
from graph_agent.models.recorder import Account
from graph_agent.plumbing.progress import Progress, Topic
from graph_agent.policies.base import Decision, Policy
from graph_agent.policies.generators import generators_restored
from graph_agent.policies.loading import worker_for
from graph_agent.policies.runner import Attempt, Fault, PolicyRunner
from graph_agent.policies.workers import Worker, WorkerLost

CONCURRENCY = {"model": 8, "async": 32}
"""Games at once. More than 8 model calls meet a small account's rate limit, or queue at a local server."""
POSITIONS_PER_JOB = 2000
SLOW_SECONDS, SLOW_CALLS = 0.01, 5
"""A plain function gets a hint once this many of its calls, and most of them, have taken that long."""


class LocalRunner:
    """Plays draws into `finished`. With `concurrency` unset, a plain function has one game at a time."""

    def __init__(
        self,
        plan: Plan,
        policies: Sequence[Policy],
        concurrency: int | None,
        progress: Progress,
        accounts: Sequence[Account],
    ) -> None:
        self.plan, self.policies, self.progress = plan, policies, progress
        self.accounts = accounts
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
            )
            for place, (policy, worker) in enumerate(zip(policies, self._workers, strict=True))
        }
        self._player = LineupPlayer(plan, runners, self._model_calls.append)
        self._in_place: dict[Worker, dict[str, list[Lineup]]] = defaultdict(partial(defaultdict, list))
        """The lineups that each worker plays whole, by family; empty if games overlap."""
        if kinds == {"built_in"} or (self.width == 1 and kinds <= {"built_in", "function"}):
            for family, lineups in plan.lineups.items():
                for lineup in lineups:
                    worker = None if lineup.policies[1:] else self._workers[lineup.policies[0]]
                    self._in_place[worker or self._here][family].append(lineup)

    async def play(self, positions: Iterator[int], admit: Callable[[], bool] = lambda: True) -> None:
        """Play until the positions run out, or `admit` lets no draw start with none in play."""
        try:
            with generators_restored():
                if not self._in_place:
                    await self._play_overlapping(positions, admit)
                # Under a limit, no policy may spend it on draws that the others never reach.
                size = 1 if self.accounts[0].recorder.spending.has_limit else POSITIONS_PER_JOB
                while self._in_place and admit() and (chunk := list(islice(positions, size))):
                    await _all([self._play_in(worker, chunk) for worker in self._in_place])
        finally:
            self._here.close()

    @property
    def in_play(self) -> int:
        return len(self._unfinished)

    def take_calls(self) -> list[Json]:
        """The model calls since the last time, also those of games that are still in play."""
        calls = self._model_calls.copy()
        self._model_calls.clear()
        return calls

    async def _play_overlapping(self, positions: Iterator[int], admit: Callable[[], bool]) -> None:
        """A draw's games overlap before another's start, since an interruption loses an unfinished one whole."""
        functions_turn, running = asyncio.Lock(), set[asyncio.Task[None]]()
        waiting = deque[tuple[int, Draw, Lineup]]()

        def has_game() -> bool:
            if not waiting and admit() and (position := next(positions, None)) is not None:
                draw, self._unfinished[position] = self.plan.draw(position), {}
                waiting.extend((position, draw, lineup) for lineup in self.plan.lineups[draw.family])
            return bool(waiting)

        async def play(position: int, draw: Draw, lineup: Lineup) -> None:
            alone = self._one_at_a_time and any(self.policies[place].kind == "function" for place in lineup.policies)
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

    async def _play_in(self, worker: Worker, chunk: list[int]) -> None:
        """Have a worker play its lineups of these positions. A game in which it is lost is finished move by move."""
        lineups = self._in_place[worker]
        games = deque((position, lineup) for position in chunk for lineup in lineups[self.plan.family_at(position)])
        policies = {
            place: self.policies[place] for lineup in lineups[self.plan.families[0]] for place in lineup.policies
        }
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


async def _all(work: "Sequence[Coroutine[Any, Any, None]] | set[asyncio.Task[None]]") -> None:
    """Wait for all. The first error is raised as it is, and cancels the rest."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
