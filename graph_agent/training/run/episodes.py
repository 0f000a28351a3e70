"""Playing episodes, each only once in a run's life."""

import copy
from collections.abc import Sequence

from glee_mcp.errors import GleeError
from graph_agent.policies.functions import cause_of
from graph_agent.training.client import together
from graph_agent.training.conformance import checked_trajectory
from graph_agent.training.environment import BaseEnvironment, Trajectory
from graph_agent.training.run.ledger import Ledger
from graph_agent.training.run.progress import Progress
from graph_agent.training.run.store import RunStore, fingerprint
from graph_agent.training.run.tasks import Case


class Episodes:
    def __init__(self, env: BaseEnvironment, store: RunStore, ledger: Ledger, progress: Progress, at_once: int) -> None:
        self._env, self._store, self._ledger, self._progress = env, store, ledger, progress
        self._at_once = at_once if env.thread_safe else 1

    def play(self, policies: dict[str, str], cases: Sequence[Case], phase: str) -> list[Trajectory]:
        self._progress.begin(f"{phase} episodes", len(cases))
        return together(lambda case: self._episode(policies, case, phase), cases, self._at_once, self._ledger.stop)

    def rewards(self, policies: dict[str, str], cases: Sequence[Case], phase: str) -> list[float]:
        self._progress.begin(f"{phase} episodes", len(cases))
        return together(
            lambda case: self._episode(policies, case, phase).reward, cases, self._at_once, self._ledger.stop
        )

    def _episode(self, policies: dict[str, str], case: Case, phase: str) -> Trajectory:
        # Only the prompts that take part are in the key, so a rewrite for one seat replays no other seat's games.
        key = f"{case.name}/{fingerprint({agent: policies[agent] for agent in self._env.agents_in(case.task)})}"
        if stored := self._store.get("episode", key):
            trajectory = Trajectory(**stored)
        else:
            with self._ledger.scope(phase, key):
                trajectory = checked_trajectory(self._env, self._collect(policies, case))
            self._store.put("episode", key, vars(trajectory))
        self._progress.advance()
        return trajectory

    def _collect(self, policies: dict[str, str], case: Case) -> object:
        try:
            return self._env.collect_trajectory(dict(policies), copy.deepcopy(case.task))
        except GleeError:
            raise
        except Exception as error:
            raise GleeError(
                f"{type(self._env).__name__} failed on task {case.name}: {cause_of(error)}. "
                "Mend it and run again: the finished work is kept."
            ) from error
