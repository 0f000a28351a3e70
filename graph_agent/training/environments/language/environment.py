"""Agents answer in turn, each seeing the earlier replies, and the last gives the answer."""

import random
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from glee_mcp.games import Json
from graph_agent.training.config import BaseConfig, FilePath, LLMConfig
from graph_agent.training.environment import numbered
from graph_agent.training.environments.language.coding import Coding, human_eval_file
from graph_agent.training.environments.language.mathematics import Mathematics
from graph_agent.training.environments.language.questions import QuestionAnswering
from graph_agent.training.environments.language.tasks import TaskSchema, TaskType
from graph_agent.training.environments.language.writing import Writing
from graph_agent.training.environments.turns import Episode, TurnEnvironment


class LanguageTaskConfig(BaseConfig):
    """The settings of the `language` environment."""

    env: str | None = Field(default="language", description="The environment's name.")
    num_agents: int = Field(default=2, ge=2, le=20, description="The size of the team.")
    task_type: Literal["qa", "math", "writing", "coding"] = Field(default="qa", description="The type of the tasks.")
    tasks_file: FilePath | None = Field(default=None, description="JSONL or a JSON array. By default, 12 examples.")
    qa_metric: Literal["f1", "exact_match"] = Field(default="f1", description="How a `qa` answer is scored.")
    judge_llm: LLMConfig | None = Field(default=None, description="Scores writing. By default, the critic's model.")
    allow_code_execution: bool = Field(default=False, description="Let `coding` run a model's code, in no sandbox.")
    code_seconds: float = Field(default=10, gt=0, le=600, description="The time limit of that code.")
    use_human_eval: bool = Field(default=False, description="Take the coding tasks from the `human-eval` package.")

    @model_validator(mode="after")
    def _one_source_of_tasks(self) -> Self:
        if self.use_human_eval and (self.tasks_file or self.task_type != "coding"):
            raise ValueError('"use_human_eval" goes with "task_type": "coding", and without "tasks_file"')
        return self

    def get_judge_llm(self) -> LLMConfig:
        return self.judge_llm or self.get_critic_llm()


def _task_type(config: LanguageTaskConfig) -> TaskType[Any]:
    match config.task_type:
        case "qa":
            return QuestionAnswering(config.qa_metric)
        case "math":
            return Mathematics()
        case "writing":
            return Writing(config.get_judge_llm())
        case "coding":
            return Coding(allowed=config.allow_code_execution, seconds=config.code_seconds)


class LanguageEnvironment(TurnEnvironment):
    config_class = LanguageTaskConfig

    def __init__(self, config: LanguageTaskConfig) -> None:
        self.kind = _task_type(config)
        self.tasks = self.kind.read(human_eval_file() if config.use_human_eval else config.tasks_file)
        super().__init__(config)
        self.agents = numbered("agent", config.num_agents)
        self.description = (
            f"{', '.join(self.agents)} reply in turn, each seeing the task and the earlier replies. "
            f"Only the last reply is scored. {self.kind.scoring}"
        )

    def initial_policies(self) -> dict[str, str]:
        *helpers, last = self.agents
        team = f"You are one of {self.num_agents} agents who {self.kind.goal} in turn."
        policies = dict.fromkeys(helpers, f"{team} Work on the task, and pass on what will help those after you.")
        return policies | {last: f"{team} You are the last: check the earlier replies and give the final answer."}

    def sample_tasks(self, num_samples: int) -> list[Json]:
        return random.Random(self.seed).sample(self.tasks, min(num_samples, len(self.tasks)))

    def begin(self, task: Json) -> Episode:
        return _LanguageEpisode(self.kind, self.agents, self.kind.checked(task, "The task"))


class _LanguageEpisode(Episode):
    def __init__(self, kind: TaskType[Any], agents: list[str], task: TaskSchema) -> None:
        self.kind, self.agents, self.task = kind, agents, task
        self.replies: list[str] = []
        self.marks: Json = {}

    def waiting(self) -> list[str]:
        return self.agents[len(self.replies) :][:1]

    def observe(self, agent: str) -> str:
        earlier = [f"{name} replied:\n{reply}" for name, reply in zip(self.agents, self.replies, strict=False)]
        closing = [self.kind.answer_form] if agent == self.agents[-1] else []
        return "\n\n".join([self.kind.task_text(self.task), *earlier, *closing])

    def act(self, agent: str, reply: Any) -> Json:
        text = str(reply)
        if agent == self.agents[-1]:
            reward, self.marks = self.kind.score(self.task, text)
            self.reward = reward if text.strip() else 0.0  # HotPotQA's rule would match nothing with the answer "A"
        self.replies.append(text)
        return {} if text.strip() else {"problem": "The reply was empty, cut off or refused.", "no_move": True}

    def outcome(self) -> Json:
        return self.marks
