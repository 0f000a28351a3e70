"""Environments whose agents read an observation and reply in words."""

import random
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.text import one_line
from graph_agent.models.parsing import strip_thinking
from graph_agent.training.client import LLMClient
from graph_agent.training.config import BaseConfig
from graph_agent.training.environment import BaseEnvironment, Trajectory


class Episode(ABC):
    """The state of one episode in progress."""

    reward = 0.0
    """The team's reward so far."""

    @abstractmethod
    def waiting(self) -> list[str]:
        """The agents that must act before anything moves; none once the episode is over."""

    @abstractmethod
    def observe(self, agent: str) -> str: ...

    @abstractmethod
    def act(self, agent: str, reply: Any) -> Json:
        """Take a waiting agent's reply, and return what the critic should know of this step, such as `no_move`."""

    @abstractmethod
    def outcome(self) -> Json:
        """What the critic should know of the finished episode."""

    def observations(self) -> dict[str, str]:
        return {agent: self.observe(agent) for agent in self.waiting()}


class TurnEnvironment(BaseEnvironment):
    """An environment that plays the `Episode` that `begin` returns, with a model or by hand."""

    thread_safe = True
    can_reason_first: ClassVar[bool] = False

    def __init__(self, config: BaseConfig) -> None:
        super().__init__(config)
        if config.get_actor_llm().reason_first and not self.can_reason_first:
            raise UsageError('"reason_first" is for the glee environment. Here, ask for reasoning in the policies.')
        self.seed = config.seed
        self.llm_client = LLMClient(config.get_actor_llm())
        self._by_hand: Episode | None = None

    @abstractmethod
    def begin(self, task: Json) -> Episode: ...

    def sample_tasks(self, num_samples: int) -> list[Json]:
        return [{"seed": seed} for seed in random.Random(self.seed).sample(range(2**31), num_samples)]

    def collect_trajectory(self, policies: dict[str, str], task: Json) -> Trajectory:
        self.require_policies(policies, task)
        episode, steps = self.begin(task), []
        while agents := episode.waiting():
            seen = [episode.observe(agent) for agent in agents]
            replies = self.llm_client.chat_many([(policies[a], text) for a, text in zip(agents, seen, strict=True)])
            for agent, text, reply in zip(agents, seen, replies, strict=True):
                steps.append({"agent_id": agent, "input": text, "output": reply, **episode.act(agent, reply)})
        return Trajectory(task, steps, episode.reward, episode.outcome())

    def require_policies(self, policies: dict[str, str], task: Json) -> None:
        if missing := [agent for agent in self.agents_in(task) if agent not in policies]:
            raise UsageError(f"There is no policy for {', '.join(missing)}. Start from env.initial_policies().")

    def reset(self, task: Json) -> Json:
        self._by_hand = self.begin(task)
        return self._by_hand.observations()

    def step(self, agent_id: str, action: Any) -> tuple[Json, float, bool, Json]:
        episode = self._by_hand
        if episode is None or not episode.waiting():
            raise UsageError("No episode is running. Call reset(task) first.")
        if agent_id not in episode.waiting():
            raise UsageError(f"It is not {one_line(agent_id, 40)}'s turn. Act for: {', '.join(episode.waiting())}.")
        before = episode.reward
        info = episode.act(agent_id, strip_thinking(action) if isinstance(action, str) else action)
        done = not episode.waiting()
        return episode.observations(), episode.reward - before, done, info | (episode.outcome() if done else {})


def chosen_word(reply: object, choices: Sequence[str]) -> str | None:
    """The choice that a reply names: after its last `Action:` if it has one, or else the last that it mentions."""
    _, label, text = str(reply).lower().replace("*", "").rpartition("action:")
    spellings = ["(" + choice.replace("_", r"[ _-](?:an? |the )?") + ")" for choice in choices]
    found = list(re.finditer(rf"\b(?:{'|'.join(spellings)})\b", text))
    return choices[(found[0 if label else -1].lastindex or 1) - 1] if found else None
