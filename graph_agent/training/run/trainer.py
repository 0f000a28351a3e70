"""A run from start to end: the baseline, the search, and the test on held-out tasks."""

import math
import os
import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.text import one_line
from graph_agent.models.chat import CHARACTERS_PER_TOKEN
from graph_agent.training.client import LLMClient
from graph_agent.training.config import BaseConfig, as_config, given_settings
from graph_agent.training.config_file import load_config
from graph_agent.training.conformance import checked_policies, checked_tasks
from graph_agent.training.environment import BaseEnvironment
from graph_agent.training.extra import require
from graph_agent.training.registry import made_from, make_env
from graph_agent.training.run import folder
from graph_agent.training.run.episodes import Episodes
from graph_agent.training.run.ledger import Failed, Interrupted, Ledger, OverBudget
from graph_agent.training.run.progress import Progress, to_stderr
from graph_agent.training.run.results import (
    Comparison,
    Iteration,
    Status,
    TrainingResult,
    blank_iteration,
    compare,
    standing_policies,
)
from graph_agent.training.run.store import RunStore, fingerprint
from graph_agent.training.run.tasks import SETS, Case, is_held_out, split, wanted
from graph_agent.usage import Usage

RESERVE_MARGIN = 1.25
"""The final test is expected to cost what the baseline did; this leaves room for longer replies and games."""


class Trainer:
    """What `config` leaves unset is as `make_env` was given it. `progress` gets each line; None is silence."""

    def __init__(
        self,
        env: BaseEnvironment,
        config: BaseConfig | None = None,
        *,
        progress: Callable[[str], None] | None = to_stderr,
    ) -> None:
        require("Training", "gepa")
        own = made_from(env)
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
        sizes = wanted(self.config)
        start = {
            "config": folder.keyless(self.config),
            "tasks": split(checked_tasks(self.env, sum(sizes)), sizes),
            "policies": policies | self.config.policies,
        }
        with folder.open_run(self.run_dir) as store:
            try:
                return _Run(self, store, self._started(store, start), self._progress, self._stopping).finish()
            except Failed as failed:
                raise failed.error from failed.error.__cause__
            finally:
                self._stopping.clear()

    def stop(self) -> None:
        """Make `train` return as soon as the calls in flight are stored. Safe in a signal handler or on any thread."""
        self._stopping.set()

    def _started(self, store: RunStore, start: Json) -> Json:
        if store.has_begun():
            stored: Json = store.get("start", "")
            if changed := folder.changed_setting(stored["config"], start["config"]):
                raise UsageError(
                    f'{self.run_dir} holds a run with another "{changed}". '
                    'Change it back to resume that run, or set another "run_dir" for a new one.'
                )
            same = stored["tasks"] == start["tasks"]
            self._progress.say(
                f"Resuming the run in {self.run_dir}" + ("" if same else ", with the tasks that it stored")
            )
            start = stored | {"config": start["config"]}
        store.put("start", "", start)
        folder.write_json(self.run_dir / "config.json", start["config"])
        return start


class _Run:
    def __init__(
        self, trainer: Trainer, store: RunStore, start: Json, progress: Progress, stopping: threading.Event
    ) -> None:
        self.env, self.config, self.folder = trainer.env, trainer.config, trainer.run_dir
        self.store, self.progress = store, progress
        self.initial: dict[str, str] = start["policies"]
        self.held_out = is_held_out(start["tasks"])
        self.cases = {name: [Case(f"{name}/{i}", task) for i, task in enumerate(start["tasks"][name])] for name in SETS}
        self.history: list[Iteration] = store.all("iteration")
        self.ledger = Ledger(store, self.config, stopping, progress)
        self.episodes = Episodes(self.env, store, self.ledger, progress, self.config.concurrency)

    def finish(self) -> TrainingResult:
        self._announce()
        for count in range(1, len(self.history) + 1):  # a kill may have come between the store and the files
            folder.write_iteration(self.folder, self.history[:count])
        self._write_standing()
        self._export(self.initial, self.folder / "start")
        status: Status
        test: Comparison | None = None
        try:
            self._try_the_coaches()
            # First, since what it costs is what the final test must be left.
            before = self.episodes.rewards(self.initial, self.cases["test"], "baseline")
            status = self._search()
            after = self.episodes.rewards(self._standing(), self.cases["test"], "test")
            test = compare(before, after, held_out=self.held_out)
        except OverBudget as limit:
            self.progress.say(f"Stopping before the test is done: {limit}.")
            status = "budget"
        except Interrupted:
            status = "interrupted"
        result = TrainingResult(status, self._standing(), test, self.history, self.store.usage(), self.folder)
        folder.write_json(self.folder / "result.json", result.as_json())
        return result

    def _search(self) -> Status:
        from graph_agent.training.run.search import Search

        try:
            self._keep_budget_for(self._standing())
            if not self.history:
                record = blank_iteration(
                    0, fmean(self.episodes.rewards(self.initial, self.cases["validation"], "validation"))
                )
                record.update({"outcome": "start", "rewrites": self.initial, "usage": asdict(self.ledger.spent)})
                self._commit(record)
            Search(
                self.env,
                self.config,
                self.cases,
                self.episodes,
                self.ledger,
                self.progress,
                self.history,
                self._commit,
                self._keep_budget_for,
            ).run()
        except OverBudget as limit:
            self.progress.say(f"Training stops: but for what the test needs, {limit}.")
            return "budget"
        finally:
            self.ledger.reserve = Usage()
        return "finished"

    def _standing(self) -> dict[str, str]:
        return standing_policies(self.history) or self.initial

    def _announce(self) -> None:
        counts = [len(self.cases[name]) for name in SETS]
        self.progress.say("Tasks: {} to train on, {} to validate rewrites, {} to test.".format(*counts))
        if not self.held_out:
            self.progress.say("The environment has fewer than 3 distinct tasks, so none can be held out.")
        elif counts != wanted(self.config):
            self.progress.say(f"That is all {sum(counts)} distinct tasks that the environment gave.")

    def _try_the_coaches(self) -> None:
        """Find a wrong key or name for the critic or the optimiser before the episodes are paid for."""
        tried = [self.config.get_actor_llm()]
        for role, model in (("critic", self.config.get_critic_llm()), ("optimizer", self.config.get_optimizer_llm())):
            if model not in tried:
                tried.append(model)
                with self.ledger.scope("probe", fingerprint(model.provider, model.model)):
                    LLMClient(model, role).chat("You answer in JSON.", 'Answer {"ready": true}')

    def _keep_budget_for(self, policies: dict[str, str]) -> None:
        """Set aside what the test of `policies` should cost: the baseline's bill, and more for longer prompts."""
        baseline = sum(self.store.usage("baseline").values(), Usage())
        growth = max(len(text) - len(self.initial[agent]) for agent, text in policies.items())
        tokens = RESERVE_MARGIN * (baseline.tokens + baseline.calls * max(growth, 0) / CHARACTERS_PER_TOKEN)
        cost = baseline.cost and baseline.cost * tokens / max(baseline.tokens, 1)
        self.ledger.reserve = Usage(math.ceil(RESERVE_MARGIN * baseline.calls), math.ceil(tokens), 0, cost)

    def _commit(self, record: Iteration) -> None:
        self.store.put("iteration", f"{record['iteration']:06}", record)
        self.history.append(record)
        folder.write_iteration(self.folder, self.history)
        self._write_standing()
        agents = ", ".join(record["rewrites"])
        news = {
            "start": "the starting prompts",
            "kept": f"kept the rewrite of {agents}",
            "rejected": f"rejected the rewrite of {agents}",
            "unchanged": "no rewrite was proposed",
        }[record["outcome"]]
        self.progress.say(
            f"Iteration {record['iteration']} of {self.config.num_iterations}: {news}; "
            f"validation reward {record['validation']:.3f}; {self.ledger.spent}"
        )

    def _write_standing(self) -> None:
        (self.folder / "result.json").unlink(missing_ok=True)  # an earlier start's, which no longer holds
        folder.write_curve(self.folder, self.history)
        folder.write_json(self.folder / "policies.json", self._standing())
        self._export(self._standing(), self.folder)

    def _export(self, policies: dict[str, str], place: Path) -> None:
        for name, text in self.env.export(policies).items():
            folder.write_file(place / name, text)


def train(config: BaseConfig | str | os.PathLike[str]) -> TrainingResult:
    """Train on the environment that a config, or a JSON config file, names."""
    config = config if isinstance(config, BaseConfig) else load_config(config)
    if config.env is None:
        raise UsageError('The config names no environment. Set "env", or use Trainer(env, config).train().')
    return Trainer(make_env(config.env, config)).train()
