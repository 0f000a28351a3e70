"""The settings of a training run and of its models."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.text import remember_keys
from graph_agent.models.spec import PROVIDERS, ModelSpec
from graph_agent.training.json_errors import validated

MOST_TASKS = 100_000

_PROVIDER_OF_NAME = {r"gpt-|chatgpt-|o\d": "openai", "claude-": "anthropic"}


def _absolute_path(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder") or Path.cwd()
    if re.search(r"[\0-\x1f]", str(path)):
        raise ValueError("must be a path, with no control character. In JSON, write / or \\\\ between its folders")
    return Path(os.path.normpath(folder / os.path.expanduser(path)))  # noqa: PTH111 (Path's raises on an unknown user)


FilePath = Annotated[Path, AfterValidator(_absolute_path)]
"""Relative to the config file's folder, or in Python to the working folder."""
Paradigm = Literal["central_credit", "central_global"]
Prompt = Annotated[str, Field(min_length=1)]


class _Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, hide_input_in_errors=True, validate_assignment=True, defer_build=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_bool_as_number(cls, value: object, info: ValidationInfo) -> object:
        wanted = cls.model_fields[info.field_name or ""].annotation
        kinds = (wanted, *get_args(wanted))
        if isinstance(value, bool) and bool not in kinds and (int in kinds or float in kinds):
            raise ValueError("must be a number")
        return value


class LLMConfig(_Settings):
    """A language model and how to reach it. In a JSON config, a preset's name alone will do."""

    provider: str = Field(default=ModelSpec.provider, description=f"One of: {', '.join(PROVIDERS)}.")
    model: str = Field(description="The model's name at its provider.")
    temperature: float | None = Field(default=ModelSpec.temperature, description="None leaves it to the provider.")
    max_tokens: int | None = Field(default=None, description="The most tokens in one reply.")
    base_url: str | None = Field(default=None, description="The server's address, if it is not the provider's own.")
    api_key: SecretStr | None = Field(default=None, description="The key. By default, the provider's variable has it.")
    api_key_env: str | None = Field(default=None, description="Another variable to read the key from.")
    timeout: float = Field(default=ModelSpec.timeout, description="Seconds for one answer, with its retries.")
    input_price: float | None = Field(default=None, description="US dollars for a million input tokens.")
    output_price: float | None = Field(default=None, description="US dollars for a million output tokens.")
    reasoning_effort: str | None = Field(default=None, description="How hard a thinking model thinks, such as `low`.")
    context_window: int | None = Field(default=None, description="The tokens of one request and its reply, at most.")
    request_fields: dict[str, Any] | None = Field(default=None, description="Further fields of each request's body.")
    reason_first: bool = Field(default=False, description="Whether a `glee` actor reasons in private before a move.")

    @classmethod
    def from_preset(cls, name: str, **settings: Any) -> Self:
        """Return the config of a model.

        Args:
            name: An OpenAI or Anthropic model's name, such as `gpt-4o-mini`, or any model as PROVIDER/MODEL.
            settings: Other fields, such as `temperature`.
        """
        return validated(cls, _preset(name) | settings)

    def spec(self) -> ModelSpec:
        key = self.api_key.get_secret_value() if self.api_key else None
        remember_keys({"api_key": key})
        return ModelSpec(**self.model_dump(exclude={"api_key", "reason_first"}), api_key=key)

    @model_validator(mode="before")
    @classmethod
    def _expand_preset(cls, given: object) -> object:
        if isinstance(given, str):
            return _preset(given)
        if isinstance(given, dict) and "preset" in given:
            return _preset(given["preset"]) | {key: value for key, value in given.items() if key != "preset"}
        return given

    @model_validator(mode="after")
    def _check_spec(self) -> Self:
        self.spec()
        return self


def _preset(name: object) -> dict[str, str]:
    text = str(name).strip()
    provider, _, model = text.partition("/")
    if provider in PROVIDERS and model:
        return {"provider": provider, "model": model}
    for pattern, provider in _PROVIDER_OF_NAME.items():
        if re.match(pattern, text):
            return {"provider": provider, "model": text}
    raise UsageError(
        "That is no preset. Name an OpenAI or Anthropic model, like gpt-4o-mini, "
        f"or write PROVIDER/MODEL with one of: {', '.join(PROVIDERS)}."
    )


class BaseConfig(_Settings):
    """The settings of every training run. An environment with settings of its own subclasses this pydantic model."""

    env: str | None = Field(default=None, description="The environment's name.")
    plugins: list[str] = Field(default_factory=list, description="Modules or .py files that register environments.")
    paradigm: Paradigm = Field(default="central_credit", description="A verdict for each agent, or one for the team.")
    num_agents: int = Field(default=2, ge=1, le=1000, description="The size of the team.")
    policies: dict[str, Prompt] = Field(default_factory=dict, description="Prompts to start from, by agent.")
    seed: int = Field(default=0, description="Chooses the tasks.")

    llm: LLMConfig = Field(default_factory=lambda: LLMConfig(model=ModelSpec.model), description="The default model.")
    actor_llm: LLMConfig | None = Field(default=None, description="The model that plays the agents.")
    critic_llm: LLMConfig | None = Field(default=None, description="The model that reviews episodes.")
    optimizer_llm: LLMConfig | None = Field(default=None, description="The model that rewrites prompts.")

    num_iterations: int = Field(default=5, ge=0, le=10_000, description="Rounds of playing, reviewing and rewriting.")
    trajectories_per_iteration: int = Field(default=4, ge=1, le=1000, description="Training episodes in an iteration.")
    num_train_tasks: int = Field(default=20, ge=1, le=MOST_TASKS, description="Tasks to learn from.")
    num_validation_tasks: int = Field(default=20, ge=1, le=MOST_TASKS, description="Tasks that a rewrite must win on.")
    num_test_tasks: int = Field(default=20, ge=1, le=MOST_TASKS, description="Held-out tasks for the final test.")
    min_gain: float = Field(default=0, ge=0, description="A rewrite must gain more than this in validation reward.")
    max_episode_chars: int = Field(default=200_000, ge=500, description="The most of an episode that the critic reads.")

    max_cost: float | None = Field(default=None, ge=0, description="The run's budget in US dollars.")
    token_budget: int | None = Field(default=None, ge=0, description="The run's budget in tokens.")
    max_calls: int | None = Field(default=None, ge=0, description="The run's budget in model calls.")
    concurrency: int = Field(default=4, ge=1, le=64, description="Episodes, verdicts or rewrites at once.")
    run_dir: FilePath | None = Field(default=None, description="The run's folder. By default, runs/NAME.")

    def get_actor_llm(self) -> LLMConfig:
        return self.actor_llm or self.llm

    def get_critic_llm(self) -> LLMConfig:
        return self.critic_llm or self.llm

    def get_optimizer_llm(self) -> LLMConfig:
        return self.optimizer_llm or self.llm


C = TypeVar("C", bound=BaseConfig)


def given_settings(config: BaseConfig | None) -> Json:
    return {key: getattr(config, key) for key in config.model_fields_set} if config else {}


def as_config(kind: type[C], given: BaseConfig | Json, source: Path | None = None) -> C:
    """Validate `given` as a `kind`, whose defaults fill in the rest. `source` is the file that it was read from."""
    if isinstance(given, kind):
        return given
    values = given_settings(given) if isinstance(given, BaseConfig) else given
    return validated(kind, values, f"{source or kind.__name__}: ", folder=source and source.absolute().parent)
