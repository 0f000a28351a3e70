"""The base class of environments, and the record of an episode."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from glee_mcp.games import Json
from graph_agent.training.config import BaseConfig

DEFAULT_POLICY = "You are {agent}, one of a team of agents. Do your part so that the team's task is done well."


@dataclass
class Trajectory:
    """The record of one episode.

    Args:
        task: The task that was played.
        steps: Each has `agent_id`, `input` and `output`; the critic also reads any other key.
        reward: The team's reward.
        metadata: What only the critic is told, such as the right answer.
    """

    task: Json
    steps: list[Json]
    reward: float
    metadata: Json = field(default_factory=dict)


class BaseEnvironment(ABC):
    """Tasks for a team of agents, made from a `config` of its `config_class`. A subclass need not call `__init__`."""

    config_class: ClassVar[type[BaseConfig]] = BaseConfig
    """The model that validates its configs."""
    thread_safe: ClassVar[bool] = False
    """Whether several calls of `collect_trajectory` may run at once."""
    description: str = ""
    """The rules and the reward, for the critic and the optimiser."""
    num_agents: int

    def __init__(self, config: BaseConfig) -> None:
        self.num_agents = config.num_agents

    @abstractmethod
    def sample_tasks(self, num_samples: int) -> list[Json]:
        """Return up to `num_samples` tasks, as plain JSON. Put a seed in each if episodes have chance."""

    @abstractmethod
    def collect_trajectory(self, policies: dict[str, str], task: Json) -> Trajectory:
        """Play one whole episode of `task`. `policies` has each agent's system prompt, by the agent's name."""

    def reset(self, task: Json) -> Json:
        """Start playing `task` by hand, and return the first observation. The trainer never calls it."""
        raise NotImplementedError(f"{type(self).__name__} plays whole episodes only: use collect_trajectory.")

    def step(self, agent_id: str, action: Any) -> tuple[Json, float, bool, Json]:
        """Play `action` for `agent_id` in the episode that `reset` began. Return (observation, reward, done, info)."""
        raise NotImplementedError(f"{type(self).__name__} plays whole episodes only: use collect_trajectory.")

    def initial_policies(self) -> dict[str, str]:
        """Return each agent's name, and the prompt that it starts from."""
        return {agent: DEFAULT_POLICY.format(agent=agent) for agent in numbered("agent", self.num_agents)}

    def agents_in(self, task: Json) -> list[str]:
        """Return the agents whose policies can change the episode of `task`."""
        return list(self.initial_policies())

    def export(self, policies: dict[str, str]) -> dict[str, str]:
        """Return the text of each file, by name, for the run's folder that puts the trained `policies` to use."""
        return {}


def numbered(name: str, count: int) -> list[str]:
    return [f"{name}_{index}" for index in range(count)]
