"""What the trainer asks of an environment."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from glee_mcp.games import Json
from graph_agent.training.config import BaseConfig

DEFAULT_POLICY = "You are {agent}, one of a team of agents. Do your part so that the team's task is done well."


@dataclass
class Trajectory:
    """One episode. Each step has `agent_id`, `input` and `output`; the critic also reads any other key."""

    task: Json
    steps: list[Json]
    reward: float
    metadata: Json = field(default_factory=dict)
    """What only the critic is told, such as the right answer."""


class BaseEnvironment(ABC):
    """A policy is an agent's system prompt. A subclass need not call this `__init__`."""

    config_class: ClassVar[type[BaseConfig]] = BaseConfig
    """What its JSON configs are checked against."""
    thread_safe: ClassVar[bool] = False
    """Whether several calls of `collect_trajectory` may run at once."""
    description: str = ""
    """The rules and the reward, for the critic and the optimiser."""
    num_agents: int

    def __init__(self, config: BaseConfig) -> None:
        self.num_agents = config.num_agents

    @abstractmethod
    def sample_tasks(self, num_samples: int) -> list[Json]:
        """Up to `num_samples` tasks, as plain JSON. An episode's chance should follow from a seed in its task."""

    @abstractmethod
    def collect_trajectory(self, policies: dict[str, str], task: Json) -> Trajectory:
        """Play one whole episode, with each agent's policy as its system prompt."""

    def reset(self, task: Json) -> Json:
        """Start an episode to play by hand, and return the first observation. The trainer never calls it."""
        raise NotImplementedError(f"{type(self).__name__} plays whole episodes only: use collect_trajectory.")

    def step(self, agent_id: str, action: Any) -> tuple[Json, float, bool, Json]:
        """Act in the episode that `reset` began. Returns (observation, reward, done, info)."""
        raise NotImplementedError(f"{type(self).__name__} plays whole episodes only: use collect_trajectory.")

    def initial_policies(self) -> dict[str, str]:
        """Each agent's name, and the prompt that it starts from."""
        return {agent: DEFAULT_POLICY.format(agent=agent) for agent in numbered("agent", self.num_agents)}

    def agents_in(self, task: Json) -> list[str]:
        """The agents whose policies can change this task's episode."""
        return list(self.initial_policies())

    def export(self, policies: dict[str, str]) -> dict[str, str]:
        """Files for the run's folder, by name, that put trained policies to use."""
        return {}


def numbered(name: str, count: int) -> list[str]:
    return [f"{name}_{index}" for index in range(count)]
