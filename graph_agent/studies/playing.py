"""Playing a plan into its checkpoint: spending limits, progress, and the choice of where to play."""

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from glee_mcp.errors import GleeError
from glee_mcp.games import Json, counted
from graph_agent.analysis.tally import Tally
from graph_agent.analysis.until_clear import VerdictTally
from graph_agent.evaluation.entrants import MOST_LOADING, Entries
from graph_agent.evaluation.jobs import CannotUseJobs, job_count, spread
from graph_agent.evaluation.local_runner import LocalRunner
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.models.errors import SpendingLimitReached
from graph_agent.models.recorder import Recorder
from graph_agent.models.usage import Usage
from graph_agent.plumbing.progress import Progress, Topic
from graph_agent.plumbing.threads import run_blocking
from graph_agent.runs.checkpoint import Checkpoint
from graph_agent.runs.manifest import Manifest
from graph_agent.runs.writer import RunWriter, in_batches
from graph_agent.studies.projection import CostProjection

SAVE_SECONDS, PROJECT_SECONDS = 0.05, 1.0
MARKS = (0.1, 0.25, 0.5, 0.75)
"""Shares of a run at which its projected cost gets a line of its own. The status always has it."""


class _Settled(Exception):
    """The tally needs no more games."""


class CheckpointedRun:
    """Plays the draws that a checkpoint lacks, and counts all of them in a tally."""

    def __init__(
        self, manifest: Manifest, entries: Entries, folder: RunWriter, checkpoint: Checkpoint, progress: Progress
    ) -> None:
        self.manifest, self.entries, self.folder, self.checkpoint = manifest, entries, folder, checkpoint
        self.plan = plan = manifest.plan
        self.recorder, self.progress = entries.recorder, progress
        self.tally = VerdictTally(plan) if plan.chosen else Tally(plan, manifest.by)
        self._done = self._resumed = checkpoint.count()
        """Draws, with those that the checkpoint had."""
        self._projection, self._projected, self._projected_at, self._mark = CostProjection(plan), "", 0.0, -1
        self.recorder.store = checkpoint
        for place, account in enumerate(entries.accounts):
            earlier, account.payer = checkpoint.usage(place), place
            account.store(account.usage)  # the start-up check's
            account.add(earlier)
        progress.begin("Games", plan.games_in(plan.draws), plan.games_in(self._done))

    def play(self, jobs: int | None, concurrency: int | None) -> str | None:
        """Returns why the run stopped short, if a spending limit stopped it."""
        again = "the same command" if self.checkpoint.resumes_unasked else "the same command with --resume"
        kept = f"The finished games are kept, and {again} goes on from there. {self.folder.note}"
        try:
            self._save([])
            try:
                if job_count(jobs) > 1:
                    missing = self.checkpoint.missing()
                    spread(self.plan, self.entries, missing, jobs, concurrency, self._receive, self.progress)
            except CannotUseJobs as why:
                self.progress.say(f"Playing in this process alone: {why}")
            if self._done < self.plan.draws:
                with suppress(SpendingLimitReached):
                    run_blocking(self._play_here(concurrency, 1 if jobs else _cores()))
            if self.recorder.failure:
                raise self.recorder.failure
        except _Settled:
            return None
        except GleeError as error:
            if self.checkpoint.path.exists() and (self._done or self.checkpoint.has_replies()):
                error.args = (f"{str(error).rstrip('.')}. {kept}",)
            raise
        except KeyboardInterrupt:
            games = self.plan.games_in(self.checkpoint.count())
            used = f"Used {self.recorder.spent}. " if self.recorder.spent.calls else ""
            self.progress.say(f"Interrupted after {counted(games, 'game')}. {used}{kept if games or used else ''}")
            raise
        finally:
            with self.recorder.lock:  # a call that was given up may still end
                self.recorder.store = None
        if self._done == self.plan.draws:
            return None
        stopped = self.recorder.stopped or self.recorder.reached(Usage())
        assert stopped  # nothing else lets a runner end with draws left
        games = self.plan.games_in(next(self.checkpoint.missing()))
        self.progress.say(f"Stopped after {games:,} games: {stopped}. With a higher limit, {again} goes on from there.")
        return stopped

    async def _play_here(self, concurrency: int | None, cores: int) -> None:
        runner = LocalRunner(self.plan, self.entries.policies, concurrency, self.progress, self.entries.accounts, cores)
        playing = asyncio.create_task(runner.play(self.checkpoint.missing(), lambda: self._admit(runner)))
        try:
            while not playing.done():
                await asyncio.wait([playing], timeout=SAVE_SECONDS)
                results, calls = runner.take()
                self._receive(results, calls)
                self._project_cost(results, calls)
            playing.result()
        finally:
            playing.cancel()
            await asyncio.wait([playing])
            self._receive(*runner.take())

    def _admit(self, runner: LocalRunner) -> bool:
        """Draws overlap only while the limit leaves room for them all, since one that it cuts off does not count."""
        if not self.recorder.spending.has_limit:
            return True
        done = self._done + len(runner.finished)
        if runner.in_play and done - self._resumed < len(self.plan.families):
            return False
        return not self.recorder.reached(self.recorder.spent * (runner.in_play / max(done, 1)))

    def _project_cost(self, results: list[PlayedDraw], calls: list[Json]) -> None:
        done, draws = self._done, self.plan.draws
        if not self.recorder.spent.calls or done == draws:
            return
        for call in calls:
            self._projection.add_call(call)
        for result in results:
            self._projection.add_draw(result.position)
        mark = sum(done >= share * draws for share in MARKS)
        if mark == self._mark and time.monotonic() < self._projected_at + PROJECT_SECONDS:
            return
        if rest := self._projection.still_to_pay(draws - done):
            whole = self.recorder.spent + rest
            self._projected, self._projected_at = f"projected: {whole}", time.monotonic()
            if mark > self._mark:
                title, self._mark = "Projected cost" if mark else "Projected cost, roughly", mark
                title += ", if no verdict comes sooner" * bool(self.plan.chosen)
                games = f"{self.plan.games_in(draws):,} games, from the first {self.plan.games_in(done):,}"
                self.progress.say(f"{title}: {whole}, for {games}.")

    def _receive(self, results: list[PlayedDraw], calls: list[Json]) -> None:
        if self.plan.keeps_moves:
            self.folder.add_calls(calls)  # first, so that no stored game lacks its calls
        self._save(results)

    def _save(self, results: list[PlayedDraw]) -> None:
        self.checkpoint.save(results)
        before = self.plan.games_in(self._done)
        self._done += len(results)
        for batch in in_batches(self._count({result.position: result for result in results})):
            if self.plan.keeps_moves:
                self.folder.add(batch)
        if self.tally.is_settled:
            raise _Settled
        self.progress.advance(self.plan.games_in(self._done) - before)
        self.progress.show_status(self._projected)
        for row in (row for result in results for row in result.scores if row.forfeited):
            name = self.plan.names[row.policy]
            self.progress.say(f"{name} forfeited a game: {row.faults[-1][2]}", once=Topic("forfeits", name))

    def _count(self, new: dict[int, PlayedDraw]) -> Iterator[PlayedDraw]:
        """In the plan's order, so that every sum is the same however the work was spread."""
        tally = self.tally
        while result := new.get(tally.next_position) or self.checkpoint.result(tally.next_position):
            if tally.is_settled:
                return
            tally.add(result)
            yield result


def _cores() -> int:
    """Those that this process may use, up to as many as it can keep busy."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, MOST_LOADING)


@contextmanager
def usage_in_errors(recorder: Recorder) -> Iterator[None]:
    """Add to an error that ends a run what its models have used, if that is any token."""
    try:
        yield
    except GleeError as error:
        if recorder.spent.tokens:
            error.args = (f"{str(error).rstrip('. ')}. Used {recorder.spent}.",)
        raise
