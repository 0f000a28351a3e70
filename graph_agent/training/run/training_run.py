"""One start of a run: the baseline, the iterations, and the test on held-out tasks."""

import copy
import math
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from glee_mcp.errors import GleeError
from graph_agent.models.calls import fingerprint
from graph_agent.models.prices import CHARACTERS_PER_TOKEN
from graph_agent.models.recorder import CallRefused, Recorder
from graph_agent.models.reply_counts import reply_counts
from graph_agent.models.usage import Spending, Usage
from graph_agent.plumbing.progress import Progress
from graph_agent.plumbing.tracebacks import cause_of
from graph_agent.training.client import LLMClient, map_in_threads
from graph_agent.training.config import BaseConfig
from graph_agent.training.conformance import checked_trajectory
from graph_agent.training.environment import BaseEnvironment, Trajectory
from graph_agent.training.run import folder
from graph_agent.training.run.asking import Asker, RunInterrupted
from graph_agent.training.run.results import Iteration, Status, TrainingResult, best_policies, blank_iteration, compare
from graph_agent.training.run.store import PROBE, RunStore
from graph_agent.training.run.tasks import SETS, NamedTask, is_held_out, set_sizes

RESERVE_MARGIN = 1.25
"""The final test is expected to cost what the baseline did; this leaves room for longer replies and games."""


class TrainingRun:
    """One call of `Trainer.train`, from the tasks and the prompts that `store` has as its start."""

    def __init__(
        self, env: BaseEnvironment, config: BaseConfig, store: RunStore, progress: Progress, stopping: threading.Event
    ) -> None:
        self.env, self.config, self.progress = env, config, progress
        self._store, self._folder, start = store, store.folder, store.get("start", "")
        self._initial: dict[str, str] = start["policies"]
        self._held_out = is_held_out(sets := start["tasks"])
        self.tasks = {name: [NamedTask(f"{name}/{i}", task) for i, task in enumerate(sets[name])] for name in SETS}
        self.history: list[Iteration] = store.all("iteration")
        self._recorder = Recorder(Spending(config.max_cost, config.token_budget, config.max_calls), store)
        self._recorder.spent = sum(store.usage().values(), Usage())
        self.asker = Asker(self._recorder, store, stopping, progress)
        threads = config.concurrency if env.thread_safe else 1
        self._map_episodes = partial(map_in_threads, concurrency=threads, on_ctrl_c=stopping.set)

    def train(self, iterate: Callable[[], None]) -> TrainingResult:
        """`iterate` makes and commits the iterations that are left."""
        self._begin()
        status: Status
        try:
            self._check_models()
            # First, since its cost tells how much budget the final test needs.
            before = self.rewards(self._initial, self.tasks["test"], "baseline")
            status = self._optimize(iterate)
            after = self.rewards(self.best_policies(), self.tasks["test"], "test")
            test = compare(before, after, held_out=self._held_out)
        except CallRefused as limit:
            self.progress.say(f"Stopping before the test is done: {limit}.")
            status, test = "budget", None
        except RunInterrupted:
            status, test = "interrupted", None
        usage = self._store.usage()
        replies = {role: reply_counts(outcomes) for role, outcomes in self._store.reply_outcomes().items()}
        result = TrainingResult(status, self.best_policies(), test, self.history, usage, self._folder, replies)
        folder.write_json(self._folder / "result.json", result.as_json())
        return result

    def best_policies(self) -> dict[str, str]:
        return best_policies(self.history) or self._initial

    def play(self, policies: dict[str, str], tasks: Sequence[NamedTask], phase: str) -> list[Trajectory]:
        """The episodes are stored, so that a run plays none twice."""
        self.progress.begin(f"{phase} episodes", len(tasks))
        return self._map_episodes(lambda task: self._episode(policies, task, phase), tasks)

    def rewards(self, policies: dict[str, str], tasks: Sequence[NamedTask], phase: str) -> list[float]:
        """Like `play`, but keep only the rewards in memory."""
        self.progress.begin(f"{phase} episodes", len(tasks))
        return self._map_episodes(lambda task: self._episode(policies, task, phase).reward, tasks)

    def reserve_test_budget(self, policies: dict[str, str]) -> None:
        """Set aside what the test of `policies` should cost: the baseline's usage, and more for longer prompts."""
        baseline = sum(self._store.usage("baseline").values(), Usage())
        growth = max(len(text) - len(self._initial[agent]) for agent, text in policies.items())
        tokens = RESERVE_MARGIN * (baseline.tokens + baseline.calls * max(growth, 0) / CHARACTERS_PER_TOKEN)
        cost = baseline.cost and baseline.cost * tokens / max(baseline.tokens, 1)
        self._recorder.reserve = Usage(math.ceil(RESERVE_MARGIN * baseline.calls), math.ceil(tokens), 0, cost)

    def commit(self, record: Iteration) -> None:
        """Store a finished iteration, write its files and report it."""
        record["usage"] = self._recorder.spent.totals()
        self._store.put("iteration", f"{record['iteration']:06}", record)
        self.history.append(record)
        folder.write_iteration(self._folder, self.history)
        self._write_best()
        agents = ", ".join(record["rewrites"])
        news = {
            "start": "the starting prompts",
            "kept": f"kept the rewrite of {agents}",
            "rejected": f"rejected the rewrite of {agents}",
            "unchanged": "no rewrite was proposed",
        }[record["outcome"]]
        self.progress.say(
            f"Iteration {record['iteration']} of {self.config.num_iterations}: {news}; "
            f"validation reward {record['validation']:.3f}; {self._recorder.spent}"
        )

    def _begin(self) -> None:
        counts = [len(self.tasks[name]) for name in SETS]
        self.progress.say("Tasks: {} to train on, {} to validate rewrites, {} to test.".format(*counts))
        if not self._held_out:
            self.progress.say("The environment has fewer than 3 distinct tasks, so none can be held out.")
        elif counts != set_sizes(self.config):
            self.progress.say(f"That is all {sum(counts)} distinct tasks that the environment gave.")
        for count in range(1, len(self.history) + 1):  # a kill may have come between the store and the files
            folder.write_iteration(self._folder, self.history[:count])
        self._write_best()
        self._export(self._initial, self._folder / "start")

    def _check_models(self) -> None:
        """Find a critic or an optimiser that gives no answer before the episodes are paid for."""
        tried = [self.config.get_actor_llm()]
        for role, model in (("critic", self.config.get_critic_llm()), ("optimizer", self.config.get_optimizer_llm())):
            if model not in tried:
                tried.append(model)
                with self.asker.scope(PROBE, fingerprint(model.provider, model.model)):
                    LLMClient(model, role).chat("You answer in JSON.", 'Answer {"ready": true}')

    def _optimize(self, iterate: Callable[[], None]) -> Status:
        try:
            self.reserve_test_budget(self.best_policies())
            if not self.history:
                record = blank_iteration(0, fmean(self.rewards(self._initial, self.tasks["validation"], "validation")))
                self.commit(record | {"outcome": "start", "rewrites": self._initial})
            iterate()
        except CallRefused as limit:
            self.progress.say(f"Training stops: but for what the test needs, {limit}.")
            return "budget"
        finally:
            self._recorder.reserve = Usage()
        return "finished"

    def _episode(self, policies: dict[str, str], named: NamedTask, phase: str) -> Trajectory:
        # Only the prompts that take part are in the key, so a rewrite for one seat replays no other seat's games.
        key = f"{named.name}/{fingerprint({agent: policies[agent] for agent in self.env.agents_in(named.task)})}"
        if stored := self._store.get("episode", key):
            trajectory = Trajectory(**stored)
        else:
            with self.asker.scope(phase, key):
                trajectory = checked_trajectory(self.env, self._collect(policies, named))
            if without_move := sum(bool(step.get("no_move") and step["output"]) for step in trajectory.steps):
                self._store.put("no_move", key, without_move)
            self._store.put("episode", key, vars(trajectory))
        self.progress.advance()
        return trajectory

    def _collect(self, policies: dict[str, str], named: NamedTask) -> object:
        try:
            return self.env.collect_trajectory(dict(policies), copy.deepcopy(named.task))
        except GleeError:
            raise
        except Exception as error:
            raise GleeError(
                f"{type(self.env).__name__} failed on task {named.name}: {cause_of(error)}. "
                "Mend it and run again: the finished work is kept."
            ) from error

    def _write_best(self) -> None:
        (self._folder / "result.json").unlink(missing_ok=True)  # an earlier start's, which no longer holds
        folder.write_curve(self._folder, self.history)
        folder.write_json(self._folder / "policies.json", self.best_policies())
        self._export(self.best_policies(), self._folder)

    def _export(self, policies: dict[str, str], place: Path) -> None:
        for name, text in self.env.export(policies).items():
            folder.write_file(place / name, text)
