"""Playing a run's episodes."""

import copy
from collections.abc import Sequence
from functools import partial

from glee_mcp.errors import GleeError
from graph_agent.models.calls import fingerprint
from graph_agent.plumbing.progress import Progress
from graph_agent.plumbing.tracebacks import cause_of
from graph_agent.training.client import map_in_threads
from graph_agent.training.conformance import checked_trajectory
from graph_agent.training.environment import BaseEnvironment, Trajectory
from graph_agent.training.run.asking import Asker
from graph_agent.training.run.store import RunStore
from graph_agent.training.run.tasks import NamedTask


class EpisodeRunner:
    """Plays episodes and stores them, so that a run plays none twice."""

    def __init__(
        self, env: BaseEnvironment, store: RunStore, asker: Asker, concurrency: int, progress: Progress
    ) -> None:
        self._env, self._store, self._asker, self._progress = env, store, asker, progress
        self._concurrency = concurrency if env.thread_safe else 1
        self._stop = asker.stopping.set

    def play(self, policies: dict[str, str], tasks: Sequence[NamedTask], phase: str) -> list[Trajectory]:
        self._progress.begin(f"{phase} episodes", len(tasks))
        return map_in_threads(partial(self._episode, policies, phase), tasks, self._concurrency, self._stop)

    def rewards(self, policies: dict[str, str], tasks: Sequence[NamedTask], phase: str) -> list[float]:
        """Like `play`, but keep only the rewards in memory."""
        self._progress.begin(f"{phase} episodes", len(tasks))
        episode = partial(self._episode, policies, phase)
        return map_in_threads(lambda task: episode(task).reward, tasks, self._concurrency, self._stop)

    def _episode(self, policies: dict[str, str], phase: str, named: NamedTask) -> Trajectory:
        # Only the prompts that take part are in the key, so a rewrite for one seat replays no other seat's games.
        key = f"{named.name}/{fingerprint({agent: policies[agent] for agent in self._env.agents_in(named.task)})}"
        if stored := self._store.get("episode", key):
            trajectory = Trajectory(**stored)
        else:
            with self._asker.scope(phase, key):
                trajectory = checked_trajectory(self._env, self._collect(policies, named))
            if without_move := sum(bool(step.get("no_move") and step["output"]) for step in trajectory.steps):
                self._store.put("no_move", key, without_move)
            self._store.put("episode", key, vars(trajectory))
        self._progress.advance()
        return trajectory

    def _collect(self, policies: dict[str, str], named: NamedTask) -> object:
        try:
            return self._env.collect_trajectory(dict(policies), copy.deepcopy(named.task))
        except GleeError:
            raise
        except Exception as error:
            raise GleeError(
                f"{type(self._env).__name__} failed on task {named.name}: {cause_of(error)}. "
                "Mend it and run again: the finished work is kept."
            ) from error
