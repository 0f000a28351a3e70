"""Playing a plan into its checkpoint: spending limits, progress, and the choice of where to play."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple

from glee_mcp.errors import GleeError
from glee_mcp.games import counted
from graph_agent.evaluation.entrants import Entrant
from graph_agent.evaluation.jobs import CannotUseJobs, job_count, spread
from graph_agent.evaluation.local_runner import LocalRunner
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.models.errors import SpendingLimitReached
from graph_agent.models.usage import Spending, Usage
from graph_agent.plumbing.progress import Progress, Topic
from graph_agent.plumbing.threads import run_blocking
from graph_agent.runs.checkpoint import Checkpoint
from graph_agent.runs.writer import RunWriter

SAVE_SECONDS = 0.05


class CheckpointedRun:
    """Plays the draws that a checkpoint lacks."""

    def __init__(
        self,
        plan: Plan,
        entrants: Sequence[Entrant],
        spending: Spending,
        checkpoint: Checkpoint,
        progress: Progress,
        on_saved: Callable[[list[PlayedDraw]], None],
        folder: RunWriter,
    ) -> None:
        self._folder = folder
        self.plan, self.entrants, self.spending = plan, entrants, spending
        self.checkpoint, self.progress, self._on_saved = checkpoint, progress, on_saved
        self._done = self._resumed = checkpoint.count()
        """Draws, with those that the checkpoint had."""
        self._earlier = [checkpoint.usage(policy) for policy in range(len(entrants))]
        progress.begin("Games", plan.games_in(plan.draws), plan.games_in(self._done))

    def play(self, jobs: int | None, concurrency: int | None) -> str | None:
        """Returns why the run stopped short, if a spending limit stopped it."""
        again = "the same command" if self.checkpoint.resumes_unasked else "the same command with --resume"
        kept = f"The finished games are kept, and {again} goes on from there. {self._folder.note}"
        try:
            try:
                if job_count(jobs) > 1:
                    missing = self.checkpoint.missing()
                    spread(self.plan, self.entrants, missing, jobs, concurrency, self._save, self.progress)
            except CannotUseJobs as why:
                self.progress.say(f"Playing in this process alone: {why}")
            if self._done < self.plan.draws:
                with suppress(SpendingLimitReached):
                    run_blocking(self._play_here(concurrency))
        except GleeError as error:
            error.args = (f"{str(error).rstrip('.')}. {kept}",) if self._done else error.args
            raise
        except KeyboardInterrupt:
            games = self.plan.games_in(self.checkpoint.count())
            used = f"Used {self._spent()}. " if self._spent().calls else ""
            self.progress.say(f"Interrupted after {counted(games, 'game')}. {used}{kept if games else ''}")
            raise
        if self._done == self.plan.draws:
            return None
        stopped = self.spending.reached(self._spent())
        assert stopped  # nothing else lets a runner end with draws left
        games = self.plan.games_in(self._done)
        self.progress.say(f"Stopped after {games:,} games: {stopped}. With a higher limit, {again} goes on from there.")
        return stopped

    def usage(self) -> list[Usage]:
        """Each policy's, with that of the interrupted run. An object that is entered twice is charged once."""
        usage, charged = list(self._earlier), set()
        for place, entrant in enumerate(self.entrants):
            if id(entrant.policy) not in charged:
                charged.add(id(entrant.policy))
                usage[place] += entrant.policy.usage + _times(entrant.usage_at_start, -1)
        return usage

    async def _play_here(self, concurrency: int | None) -> None:
        policies = [entrant.policy for entrant in self.entrants]
        runner = LocalRunner(
            self.plan, policies, concurrency, self.progress, lambda: self.spending.reached(self._spent())
        )
        playing = asyncio.create_task(runner.play(self.checkpoint.missing(), lambda: self._admit(runner)))
        try:
            while not playing.done():
                await asyncio.wait([playing], timeout=SAVE_SECONDS)
                self._save_from(runner)
                self._project_cost(runner.in_play)
            playing.result()
        finally:
            playing.cancel()
            await asyncio.wait([playing])
            self._save_from(runner)

    def _save_from(self, runner: LocalRunner) -> None:
        results, runner.finished = runner.finished, []
        self._folder.add_calls(runner.take_calls())  # first, so that no stored game lacks its calls
        self._save(results)

    def _admit(self, runner: LocalRunner) -> bool:
        """A started draw is played out, so they overlap only while the limit leaves room for them all."""
        if self.spending == Spending():
            return True
        done = self._done + len(runner.finished)
        if runner.in_play and done - self._resumed < len(self.plan.families):
            return False
        return not self.spending.reached(_times(self._spent(), 1 + runner.in_play / max(done, 1)))

    def _project_cost(self, in_play: int) -> None:
        spent, done, draws = self._spent(), self._done, self.plan.draws
        # Once when every family has been played, and again at a tenth of the run, when the figure has settled.
        if spent.calls and len(self.plan.families) <= done <= draws / 2:
            title = "Projected cost" if done >= draws / 10 else "Projected cost, roughly"
            games = f"{self.plan.games_in(draws):,} games, from the first {self.plan.games_in(done):,}"
            self.progress.say(f"{title}: {_times(spent, draws / (done + in_play / 2))}, for {games}.", once=title)

    def _save(self, results: list[PlayedDraw]) -> None:
        self.checkpoint.save(results, self.usage())
        before = self.plan.games_in(self._done)
        self._done += len(results)
        self._on_saved(results)
        if self.plan.keeps_moves and results:
            self._folder.add_in_order(results)
            self._folder.add_in_order(self.checkpoint.results(self._folder.next_position))
        self.progress.advance(self.plan.games_in(self._done) - before)
        self.progress.show_status()
        for row in (row for result in results for row in result.scores if row.forfeited):
            name = self.plan.names[row.policy]
            self.progress.say(f"{name} forfeited a game: {row.faults[-1][2]}", once=Topic("forfeits", name))

    def _spent(self) -> Usage:
        return sum(self.usage(), Usage())


@contextmanager
def usage_in_errors(entrants: Sequence[Entrant]) -> Iterator[None]:
    """Add to an error that ends a run what its models have used since it was started, if that is any token."""
    try:
        yield
    except GleeError as error:
        used = {id(each.policy): each.policy.usage + _times(each.usage_at_start, -1) for each in entrants}
        if (total := sum(used.values(), Usage())).tokens:
            error.args = (f"{str(error).rstrip('. ')}. Used {total}.",)
        raise


def _times(usage: Usage, factor: float) -> Usage:
    calls, input_tokens, output_tokens = (round(count * factor) for count in astuple(usage)[:3])
    return Usage(calls, input_tokens, output_tokens, None if usage.cost is None else usage.cost * factor)
