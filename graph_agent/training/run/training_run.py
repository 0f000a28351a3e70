"""What one start of a run works with: its tasks, history, budget and files."""

import math
import threading
from pathlib import Path

from typing_extensions import TypedDict

from glee_mcp.games import Json
from graph_agent.models.calls import fingerprint
from graph_agent.models.prices import CHARACTERS_PER_TOKEN
from graph_agent.models.recorder import Recorder
from graph_agent.models.reply_counts import reply_counts
from graph_agent.models.usage import Spending, Usage
from graph_agent.plumbing.progress import Progress
from graph_agent.training.client import LLMClient
from graph_agent.training.config import BaseConfig
from graph_agent.training.environment import BaseEnvironment
from graph_agent.training.run import folder
from graph_agent.training.run.asking import Asker
from graph_agent.training.run.episodes import EpisodeRunner
from graph_agent.training.run.results import (
    Iteration,
    Status,
    TrainingGain,
    TrainingResult,
    best_policies,
)
from graph_agent.training.run.store import PROBE, RunStore
from graph_agent.training.run.tasks import SETS, NamedTask, is_held_out, set_sizes

RESERVE_MARGIN = 1.25
"""The final test is expected to cost what the baseline did; this leaves room for longer replies and games."""


class RunStart(TypedDict):
    """What a run stores when it starts: its settings, its tasks by set and its starting prompts."""

    config: Json
    tasks: dict[str, list[Json]]
    policies: dict[str, str]


class TrainingRun:
    """One call of `Trainer.train`."""

    def __init__(
        self,
        env: BaseEnvironment,
        config: BaseConfig,
        run_dir: Path,
        store: RunStore,
        start: RunStart,
        progress: Progress,
        stopping: threading.Event,
    ) -> None:
        self.env, self.config, self.folder = env, config, run_dir
        self.store, self.progress = store, progress
        self.initial, sets = start["policies"], start["tasks"]
        self.held_out = is_held_out(sets)
        self.tasks = {name: [NamedTask(f"{name}/{i}", task) for i, task in enumerate(sets[name])] for name in SETS}
        self.history: list[Iteration] = store.all("iteration")
        self.recorder = Recorder(Spending(config.max_cost, config.token_budget, config.max_calls), store)
        self.recorder.spent = sum(store.usage().values(), Usage())
        self.asker = Asker(self.recorder, store, stopping, progress)
        self.episodes = EpisodeRunner(self.env, store, self.asker, config.concurrency, progress)

    def begin(self) -> None:
        self._announce()
        for count in range(1, len(self.history) + 1):  # a kill may have come between the store and the files
            folder.write_iteration(self.folder, self.history[:count])
        self._write_best()
        self._export(self.initial, self.folder / "start")

    def finish(self, status: Status, test: TrainingGain | None) -> TrainingResult:
        usage = self.store.usage()
        replies = {role: reply_counts(outcomes) for role, outcomes in self.store.reply_outcomes().items()}
        result = TrainingResult(status, self.best_policies(), test, self.history, usage, self.folder, replies)
        folder.write_json(self.folder / "result.json", result.as_json())
        return result

    def best_policies(self) -> dict[str, str]:
        return best_policies(self.history) or self.initial

    def _announce(self) -> None:
        counts = [len(self.tasks[name]) for name in SETS]
        self.progress.say("Tasks: {} to train on, {} to validate rewrites, {} to test.".format(*counts))
        if not self.held_out:
            self.progress.say("The environment has fewer than 3 distinct tasks, so none can be held out.")
        elif counts != set_sizes(self.config):
            self.progress.say(f"That is all {sum(counts)} distinct tasks that the environment gave.")

    def check_models(self) -> None:
        """Find a critic or an optimiser that gives no answer before the episodes are paid for."""
        tried = [self.config.get_actor_llm()]
        for role, model in (("critic", self.config.get_critic_llm()), ("optimizer", self.config.get_optimizer_llm())):
            if model not in tried:
                tried.append(model)
                with self.asker.scope(PROBE, fingerprint(model.provider, model.model)):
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
