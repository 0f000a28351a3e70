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
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from graph_agent.models import PROVIDERS, ModelSpec
from graph_agent.training.faults import explain

MOST_TASKS = 100_000

_PROVIDER_OF_NAME = {r"gpt-|chatgpt-|o\d": "openai", "claude-": "anthropic"}


def _from_the_files_folder(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder") or Path.cwd()
    if "\0" in str(path):
        raise ValueError("must be a path")
    return Path(os.path.normpath(folder / os.path.expanduser(path)))  # noqa: PTH111 (Path's raises on an unknown user)


FilePath = Annotated[Path, AfterValidator(_from_the_files_folder)]
"""Relative to the config file's folder, or in Python to the working folder."""


class _Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, hide_input_in_errors=True, validate_assignment=True, defer_build=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: object, info: ValidationInfo) -> object:
        wanted = cls.model_fields[info.field_name or ""].annotation
        kinds = (wanted, *get_args(wanted))
        if isinstance(value, bool) and bool not in kinds and (int in kinds or float in kinds):
            raise ValueError("must be a number")
        return value


class LLMConfig(_Settings):
    """A model. In a JSON config a preset's name alone will do."""

    provider: str = ModelSpec.provider
    model: str
    temperature: float | None = ModelSpec.temperature
    max_tokens: int | None = None
    base_url: str | None = None
    api_key: SecretStr | None = None
    api_key_env: str | None = None
    timeout: float = ModelSpec.timeout
    input_price: float | None = None
    output_price: float | None = None

    @classmethod
    def from_preset(cls, name: str, **settings: Any) -> Self:
        """An OpenAI or Anthropic model by its name, such as `gpt-4o-mini`, or any model as PROVIDER/MODEL."""
        try:
            return cls.model_validate(_preset(name) | settings)
        except ValidationError as error:
            raise UsageError(explain(error, cls)) from None

    def spec(self) -> ModelSpec:
        key = self.api_key.get_secret_value() if self.api_key else None
        return ModelSpec(**self.model_dump(exclude={"api_key"}), api_key=key)

    @model_validator(mode="before")
    @classmethod
    def _expand_preset(cls, given: object) -> object:
        if isinstance(given, str):
            return _preset(given)
        if isinstance(given, dict) and "preset" in given:
            return _preset(given["preset"]) | {key: value for key, value in given.items() if key != "preset"}
        return given

    @model_validator(mode="after")
    def _as_the_players_check_it(self) -> Self:
        self.spec()
        return self


def _preset(name: object) -> Json:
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
    """What every run has. It is a pydantic model: an environment with settings of its own subclasses it."""

    env: str | None = None
    plugins: list[str] = Field(default_factory=list)
    """Modules or .py files that a JSON config imports, for their `register_env`."""
    paradigm: Literal["central_credit", "central_global"] = "central_credit"
    num_agents: int = Field(2, ge=1, le=1000)
    policies: dict[str, Annotated[str, Field(min_length=1)]] = Field(default_factory=dict)
    """Prompts to start from, by agent, in place of the environment's."""
    seed: int = 0

    llm: LLMConfig = Field(default_factory=lambda: LLMConfig(model=ModelSpec.model))
    actor_llm: LLMConfig | None = None
    critic_llm: LLMConfig | None = None
    optimizer_llm: LLMConfig | None = None

    num_iterations: int = Field(5, ge=0, le=10_000)
    trajectories_per_iteration: int = Field(4, ge=1, le=1000)
    num_train_tasks: int = Field(20, ge=1, le=MOST_TASKS)
    num_validation_tasks: int = Field(20, ge=1, le=MOST_TASKS)
    num_test_tasks: int = Field(20, ge=1, le=MOST_TASKS)
    min_gain: float = Field(0, ge=0)
    """A rewrite must raise the mean reward on the validation tasks by more than this."""
    max_episode_chars: int = Field(200_000, ge=500)
    """The most of an episode that the critic reads: by default about 50,000 tokens."""

    max_cost: float | None = Field(None, ge=0)
    token_budget: int | None = Field(None, ge=0)
    max_calls: int | None = Field(None, ge=0)
    concurrency: int = Field(4, ge=1, le=64)
    run_dir: FilePath | None = None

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
    """`given` as a `kind`, which fills in what it leaves unset. `source` is the file that it was read from."""
    if isinstance(given, kind):
        return given
    values = given_settings(given) if isinstance(given, BaseConfig) else given
    try:
        return kind.model_validate(values, context={"folder": source and source.absolute().parent})
    except ValidationError as error:
        raise UsageError(f"{source or kind.__name__}: {explain(error, kind)}") from None
