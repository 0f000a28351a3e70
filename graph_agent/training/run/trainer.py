"""A run from start to end: the baseline, the iterations, and the test on held-out tasks."""

import math
import os
import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from typing_extensions import TypedDict

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.text import one_line
from graph_agent.models.chat import CHARACTERS_PER_TOKEN
from graph_agent.progress import Progress, to_stderr
from graph_agent.replies import reply_counts
from graph_agent.training.client import LLMClient
from graph_agent.training.config import BaseConfig, as_config, given_settings
from graph_agent.training.config_file import load_config
from graph_agent.training.conformance import checked_policies, checked_tasks
from graph_agent.training.dependencies import require_extra
from graph_agent.training.environment import BaseEnvironment
from graph_agent.training.registry import config_of, make_env
from graph_agent.training.run import folder
from graph_agent.training.run.episodes import EpisodeRunner
from graph_agent.training.run.recorder import PROBE, CallRecorder, OverBudget, RunFailed, RunInterrupted
from graph_agent.training.run.results import Iteration, Status, TrainingResult, best_policies, blank_iteration, compare
from graph_agent.training.run.store import RunStore, fingerprint
from graph_agent.training.run.tasks import SETS, NamedTask, is_held_out, set_sizes, split
from graph_agent.usage import Usage

RESERVE_MARGIN = 1.25
"""The final test is expected to cost what the baseline did; this leaves room for longer replies and games."""


class RunStart(TypedDict):
    """What a run stores when it starts: its settings, its tasks by set and its starting prompts."""

    config: Json
    tasks: dict[str, list[Json]]
    policies: dict[str, str]


class Trainer:
    """Trains the prompts of an environment's agents.

    Args:
        env: The environment.
        config: The run's settings. What it leaves unset is taken from the config that `make_env` was given.
        progress: Called with each line of progress; None shows nothing.
    """

    def __init__(
        self,
        env: BaseEnvironment,
        config: BaseConfig | None = None,
        *,
        progress: Callable[[str], None] | None = to_stderr,
    ) -> None:
        require_extra("Training", "gepa")
        own = config_of(env)
        if own is None and config is None:
            raise UsageError("Trainer needs a config: give one, or make the environment with make_env.")
        self.env, self.config = env, as_config(env.config_class, given_settings(own) | given_settings(config))
        if not hasattr(env, "num_agents"):
            env.num_agents = self.config.num_agents
        self.run_dir = self.config.run_dir or Path("runs", self.config.env or type(env).__name__).absolute()
        self._progress, self._stopping = Progress(progress), threading.Event()

    def train(self) -> TrainingResult:
        """Start the run, or go on with the one in `run_dir`."""
        policies = checked_policies(self.env)
        if unknown := [one_line(agent, 40) for agent in self.config.policies if agent not in policies]:
            raise UsageError(f'"policies.{unknown[0]}" is no agent here. The agents are: {", ".join(policies)}.')
        sizes = set_sizes(self.config)
        start: RunStart = {
            "config": folder.without_keys(self.config),
            "tasks": split(checked_tasks(self.env, sum(sizes)), sizes),
            "policies": policies | self.config.policies,
        }
        with folder.open_run(self.run_dir) as store:
            try:
                start = self._start_or_resume(store, start)
                return TrainingRun(self, store, start, self._progress, self._stopping).finish()
            except RunFailed as failed:
                raise failed.error from failed.error.__cause__
            finally:
                self._stopping.clear()

    def stop(self) -> None:
        """Make `train` return as soon as the calls in flight are stored. Safe in a signal handler or on any thread."""
        self._stopping.set()

    def _start_or_resume(self, store: RunStore, start: RunStart) -> RunStart:
        if store.has_begun():
            stored: RunStart = store.get("start", "")
            if changed := folder.changed_setting(stored["config"], start["config"]):
                raise UsageError(
                    f'{self.run_dir} holds a run with another "{changed}". '
                    'Change it back to resume that run, or set another "run_dir" for a new one.'
                )
            note = "" if stored["tasks"] == start["tasks"] else ", with the tasks that it stored"
            self._progress.say(f"Resuming the run in {self.run_dir}{note}")
            start = stored | {"config": start["config"]}
        store.put("start", "", start)
        folder.write_json(self.run_dir / "config.json", start["config"])
        return start


class TrainingRun:
    """One call of `Trainer.train`: the run's tasks, history and budget, and the steps from baseline to test."""

    def __init__(
        self, trainer: Trainer, store: RunStore, start: RunStart, progress: Progress, stopping: threading.Event
    ) -> None:
        self.env, self.config, self.folder = trainer.env, trainer.config, trainer.run_dir
        self.store, self.progress = store, progress
        self.initial, sets = start["policies"], start["tasks"]
        self.held_out = is_held_out(sets)
        self.tasks = {name: [NamedTask(f"{name}/{i}", task) for i, task in enumerate(sets[name])] for name in SETS}
        self.history: list[Iteration] = store.all("iteration")
        self.recorder = CallRecorder(store, self.config, stopping, progress)
        self.episodes = EpisodeRunner(self.env, store, self.recorder, progress)

    def finish(self) -> TrainingResult:
        self._announce()
        for count in range(1, len(self.history) + 1):  # a kill may have come between the store and the files
            folder.write_iteration(self.folder, self.history[:count])
        self._write_best()
        self._export(self.initial, self.folder / "start")
        test = None
        try:
            self._check_models()
            # First, since its cost tells how much budget the final test needs.
            before = self.episodes.rewards(self.initial, self.tasks["test"], "baseline")
            status = self._optimize()
            after = self.episodes.rewards(self.best_policies(), self.tasks["test"], "test")
            test = compare(before, after, held_out=self.held_out)
        except OverBudget as limit:
            self.progress.say(f"Stopping before the test is done: {limit}.")
            status = "budget"
        except RunInterrupted:
            status = "interrupted"
        usage = self.store.usage()
        replies = {role: reply_counts(outcomes) for role, outcomes in self.store.reply_outcomes().items()}
        result = TrainingResult(status, self.best_policies(), test, self.history, usage, self.folder, replies)
        folder.write_json(self.folder / "result.json", result.as_json())
        return result

    def _optimize(self) -> Status:
        from graph_agent.training.run.gepa_adapter import GepaAdapter  # gepa is optional

        try:
            self.reserve_test_budget(self.best_policies())
            if not self.history:
                rewards = self.episodes.rewards(self.initial, self.tasks["validation"], "validation")
                record = blank_iteration(0, fmean(rewards))
                record.update({"outcome": "start", "rewrites": self.initial, "usage": asdict(self.recorder.spent)})
                self.commit(record)
            GepaAdapter(self).optimize()
        except OverBudget as limit:
            self.progress.say(f"Training stops: but for what the test needs, {limit}.")
            return "budget"
        finally:
            self.recorder.reserve = Usage()
        return "finished"

    def best_policies(self) -> dict[str, str]:
        return best_policies(self.history) or self.initial

    def _announce(self) -> None:
        counts = [len(self.tasks[name]) for name in SETS]
        self.progress.say("Tasks: {} to train on, {} to validate rewrites, {} to test.".format(*counts))
        if not self.held_out:
            self.progress.say("The environment has fewer than 3 distinct tasks, so none can be held out.")
        elif counts != set_sizes(self.config):
            self.progress.say(f"That is all {sum(counts)} distinct tasks that the environment gave.")

    def _check_models(self) -> None:
        """Find a critic or an optimiser that gives no answer before the episodes are paid for."""
        tried = [self.config.get_actor_llm()]
        for role, model in (("critic", self.config.get_critic_llm()), ("optimizer", self.config.get_optimizer_llm())):
            if model not in tried:
                tried.append(model)
                with self.recorder.scope(PROBE, fingerprint(model.provider, model.model)):
                    LLMClient(model, role).chat("You answer in JSON.", 'Answer {"ready": true}')

    def reserve_test_budget(self, policies: dict[str, str]) -> None:
        """Set aside what the test of `policies` should cost: the baseline's usage, and more for longer prompts."""
        baseline = sum(self.store.usage("baseline").values(), Usage())
        growth = max(len(text) - len(self.initial[agent]) for agent, text in policies.items())
        tokens = RESERVE_MARGIN * (baseline.tokens + baseline.calls * max(growth, 0) / CHARACTERS_PER_TOKEN)
        cost = baseline.cost and baseline.cost * tokens / max(baseline.tokens, 1)
        self.recorder.reserve = Usage(math.ceil(RESERVE_MARGIN * baseline.calls), math.ceil(tokens), 0, cost)

    def commit(self, record: Iteration) -> None:
        """Store a finished iteration, write its files and report it."""
        self.store.put("iteration", f"{record['iteration']:06}", record)
        self.history.append(record)
        folder.write_iteration(self.folder, self.history)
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
            f"validation reward {record['validation']:.3f}; {self.recorder.spent}"
        )

    def _write_best(self) -> None:
        (self.folder / "result.json").unlink(missing_ok=True)  # an earlier start's, which no longer holds
        folder.write_curve(self.folder, self.history)
        folder.write_json(self.folder / "policies.json", self.best_policies())
        self._export(self.best_policies(), self.folder)

    def _export(self, policies: dict[str, str], place: Path) -> None:
        for name, text in self.env.export(policies).items():
            folder.write_file(place / name, text)


def train(config: BaseConfig | str | os.PathLike[str]) -> TrainingResult:
    """Train on the environment that `config` names. It is a config, or the path of a JSON config file."""
    config = config if isinstance(config, BaseConfig) else load_config(config)
    if config.env is None:
        raise UsageError('The config names no environment. Set "env", or use Trainer(env, config).train().')
    return Trainer(make_env(config.env, config)).train()
