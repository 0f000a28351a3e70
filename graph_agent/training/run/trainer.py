"""The way into training: from an environment and a config to a run, new or resumed."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from glee_mcp.errors import UsageError, require_extra
from glee_mcp.games import Json
from glee_mcp.text import one_line
from graph_agent.plumbing.progress import Progress, to_stderr
from graph_agent.training.config import BaseConfig, as_config, given_settings
from graph_agent.training.config_file import load_config
from graph_agent.training.conformance import checked_policies, checked_tasks
from graph_agent.training.environment import BaseEnvironment
from graph_agent.training.registry import config_of, make_env
from graph_agent.training.run import folder
from graph_agent.training.run.asking import RunFailed
from graph_agent.training.run.results import TrainingResult
from graph_agent.training.run.store import RunStore
from graph_agent.training.run.tasks import set_sizes, split
from graph_agent.training.run.training_run import TrainingRun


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
        require_extra("train", "Training", "gepa")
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
        from graph_agent.training.run.gepa_adapter import GepaAdapter  # gepa is optional

        policies = checked_policies(self.env)
        if unknown := [one_line(agent, 40) for agent in self.config.policies if agent not in policies]:
            raise UsageError(f'"policies.{unknown[0]}" is no agent here. The agents are: {", ".join(policies)}.')
        sizes = set_sizes(self.config)
        start: Json = {
            "config": folder.without_keys(self.config),
            "tasks": split(checked_tasks(self.env, sum(sizes)), sizes),
            "policies": policies | self.config.policies,
        }
        with folder.open_run(self.run_dir) as store:
            try:
                self._start_or_resume(store, start)
                run = TrainingRun(self.env, self.config, store, self._progress, self._stopping)
                return run.train(GepaAdapter(run).optimize)
            except RunFailed as failed:
                raise failed.error from failed.error.__cause__
            finally:
                self._stopping.clear()

    def stop(self) -> None:
        """Make `train` return as soon as the calls in flight are stored. Safe in a signal handler or on any thread."""
        self._stopping.set()

    def _start_or_resume(self, store: RunStore, start: Json) -> None:
        if store.has_begun():
            stored = store.get("start", "")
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


def train(config: BaseConfig | str | os.PathLike[str]) -> TrainingResult:
    """Train on the environment that `config` names. It is a config, or the path of a JSON config file."""
    config = config if isinstance(config, BaseConfig) else load_config(config)
    if config.env is None:
        raise UsageError('The config names no environment. Set "env", or use Trainer(env, config).train().')
    return Trainer(make_env(config.env, config)).train()
