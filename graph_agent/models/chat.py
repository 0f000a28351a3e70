"""One model behind one method, with its retries, its errors and its bill."""

import asyncio
import json
import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.settings import RetryPolicy
from glee_mcp.text import one_line, redact, remember_keys
from graph_agent.errors import ProviderError, cause_of
from graph_agent.models.failures import RequestFailure, diagnose
from graph_agent.models.integrations import call_options, chat_model
from graph_agent.models.prices import cost_of
from graph_agent.models.spec import Endpoint, ModelSpec, find_endpoint
from graph_agent.threads import in_thread
from graph_agent.usage import Spending, Usage

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

log = logging.getLogger(__name__)

RETRIES, FIRST_PAUSE = 2, 0.5
"""For one answer while the provider is busy, as in the providers' own clients. A short timeout shortens the pause."""
CHECK_TRIES = 3
CHARACTERS_PER_TOKEN = 4
"""OpenAI's rule of thumb for English. It keeps a budget working with a server that reports no tokens."""

_PROBE = {"title": "ready", "type": "object", "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]}
_CUT_OFF = {"finish_reason": "length", "stop_reason": "max_tokens", "done_reason": "length"}
"""How OpenAI, Anthropic and Ollama say that a reply ran into its token limit."""
_BUILDING, _COUNTING = threading.Lock(), threading.Lock()


@dataclass(frozen=True, slots=True)
class Reply:
    """What came of one question to a model."""

    text: str
    """The answer without its thinking. Empty unless `kind` is "answer"."""
    usage: Usage
    kind: Literal["answer", "unfinished", "refusal"] = "answer"
    """An unfinished reply ran into a token limit. A refusal is the provider's, such as its content filter's."""
    detail: str = ""
    """The provider's words on why it is no answer."""


class RequestFailed(ProviderError):
    def __init__(self, cause: str, usage: Usage | None = None, failure: RequestFailure | None = None) -> None:
        super().__init__(cause, usage)
        self.failure = failure


@dataclass
class _Request:
    """One question to the model, with what its tries have used."""

    system: str
    user: str
    schema: Json | None
    usage: Usage = field(default_factory=Usage)
    abandoned: threading.Event = field(default_factory=threading.Event)


class Chat:
    """Questions may overlap, from any thread or event loop. Nothing is loaded or contacted before the first.

    A `runnable` takes `{"system", "user"}` and stands in for the provider and the model of `spec`.
    """

    def __init__(self, spec: ModelSpec, runnable: Any = None) -> None:
        self.spec, self.runnable = spec, runnable
        remember_keys({"api_key": spec.api_key})
        self.usage = Usage()
        """Every request so far, the failed and the abandoned ones too."""
        self._takes_schemas = True
        self._took_a_schema = False
        """After that, a refusal is about one request, such as a long one, and not about schemas."""
        self._warned_of_length = False
        self._connection: tuple[BaseChatModel, Endpoint] | None = None

    def __str__(self) -> str:
        return str(self.spec) if self.runnable is None else "The runnable"

    def __getstate__(self) -> Json:
        return {**vars(self), "_connection": None}

    async def ask(self, system: str, user: str, schema: Json | None = None) -> Reply:
        """The model's answer, held to a flat `schema` if the model can be. Failures raise `ProviderError`."""
        # On a thread, since the providers' async clients are bound to the first event loop that uses them,
        # and since an answer that comes after its turn was given up is still billed and must be counted.
        if self.runnable is None and self._connection is None:
            await in_thread(self._connect)
        question = _Request(system, user, schema)
        try:
            async with asyncio.timeout(self.spec.timeout):
                return await in_thread(self._answer, question)
        except TimeoutError:
            raise self._error(RequestFailure("silent", ""), question) from None
        finally:
            question.abandoned.set()

    def ask_sync(self, system: str, user: str, schema: Json | None = None) -> Reply:
        if self.runnable is None:
            self._connect()
        return self._answer(_Request(system, user, schema))

    async def check(
        self,
        spending: Spending,
        system: str = "You answer in JSON.",
        user: str = 'Answer {"ready": true}',
        schema: Json | None = _PROBE,
        is_usable: Callable[[str], bool] = bool,
    ) -> None:
        """Before a run, find a wrong key, name or address, a model that gives nothing usable, and a void cost limit.

        `system`, `user` and `schema` are a request like the run's own, and `is_usable` says whether an answer's text
        would do. After `CHECK_TRIES` replies of which none does, `ProviderError` gives the cause. A provider that is
        only busy passes with a warning, and a `runnable` is not asked.
        """
        if self.runnable is None:
            self._connection = None  # the key may have been put right since the last run
            try:
                await self._expect_usable(system, user, schema, is_usable)
            except RequestFailed as error:
                if error.failure is None or error.failure.kind not in ("busy", "silent"):
                    raise
                log.warning("%s Starting all the same.", error)
        if spending.max_cost is not None and self.usage.cost is None and self._cost(1, 1) is None:
            raise UsageError(
                f"{self} has no known price, so --max-cost could never stop it. "
                "Use --token-budget, or give the player an input_price and an output_price."
            )

    async def _expect_usable(
        self, system: str, user: str, schema: Json | None, is_usable: Callable[[str], bool]
    ) -> None:
        for _ in range(CHECK_TRIES):
            reply = await self.ask(system, user, schema)
            if reply.kind == "answer" and is_usable(reply.text):
                return
        last = reply.detail or f"'{one_line(redact(reply.text), 200)}'"
        raise ProviderError(f"{self} gave nothing usable in {CHECK_TRIES} tries. Its last reply: {last}")

    def _connect(self) -> "tuple[BaseChatModel, Endpoint]":
        with _BUILDING:
            if self._connection is None:
                endpoint = find_endpoint(self.spec)
                remember_keys({"api_key": endpoint.key})
                self._connection = chat_model(self.spec, endpoint), endpoint
            return self._connection

    def _answer(self, question: _Request) -> Reply:
        deadline, failures = time.monotonic() + self.spec.timeout, 0
        retry = RetryPolicy(min(FIRST_PAUSE, self.spec.timeout / 100), self.spec.timeout, RETRIES)
        schema = question.schema if self._takes_schemas else None
        while True:
            asked_with = self.spec
            self._count(question, Usage(calls=1))
            try:
                reply = self._ask_provider(question, schema) if self.runnable is None else self._ask_runnable(question)
            except Exception as error:
                failure = diagnose(error)
                if self.runnable is not None and failure.kind == "garbled":  # most likely a bug in the user's code
                    failure = replace(failure, detail=cause_of(error))
            else:
                if schema is not None:
                    self._took_a_schema |= schema is not _PROBE  # which is simpler than any turn's
                elif question.schema is not None and self._takes_schemas and not self._took_a_schema:
                    self._takes_schemas = False
                    log.warning("%s takes no output schema, so its replies are read as text.", self)
                return reply
            pause = 0.0
            if self.runnable is not None:
                raise self._error(failure, question)  # its retries are its own business
            if asked_with.temperature is not None and "temperature" in failure.detail.lower():
                self._drop_temperature(failure)
            elif schema is not None and failure.may_be_the_schema:
                schema = None
            else:
                failures += 1
                pause = max(failure.retry_after, retry.pause(failures))
                if not failure.retryable or failures > retry.retries:
                    raise self._error(failure, question)
            if time.monotonic() + pause >= deadline or question.abandoned.wait(pause):
                raise self._error(failure, question)

    def _drop_temperature(self, failure: RequestFailure) -> None:
        with _BUILDING:
            if self.spec.temperature is not None and self._connection:
                log.warning("%s refuses the temperature (%s), so it plays at its own.", self, failure.detail)
                self.spec, endpoint = replace(self.spec, temperature=None), self._connection[1]
                self._connection = chat_model(self.spec, endpoint), endpoint

    def _ask_provider(self, question: _Request, schema: Json | None) -> Reply:
        model, _ = self._connect()
        messages = [("system", question.system)] if question.system else []
        try:
            reply = model.invoke([*messages, ("user", question.user)], **call_options(self.spec.provider, schema))
        except Exception as error:
            # OpenAI's client raises where a structured reply is cut short or filtered. That is the model's
            # answer, and no failure of the provider.
            if not type(error).__name__.endswith(("FinishReasonError", "RefusalError")):
                raise
            cut = getattr(error, "completion", None)
            text = str(cut.choices[0].message.content or "") if cut else ""
            used = cut and cut.usage
            tokens = {"input_tokens": used.prompt_tokens, "output_tokens": used.completion_tokens} if used else {}
            self._bill(question, text, tokens)
            if type(error).__name__.startswith("Length"):
                return self._unfinished(question)
            return Reply("", question.usage, "refusal", "content_filter")
        billed = (reply.response_metadata.get("token_usage") or {}).get("cost")  # OpenRouter's own figure
        self._bill(question, reply.text, dict(reply.usage_metadata or {}), billed)
        if any(reply.response_metadata.get(key) == value for key, value in _CUT_OFF.items()):
            return self._unfinished(question)
        return Reply(str(reply.text), question.usage)

    def _unfinished(self, question: _Request) -> Reply:
        with _COUNTING:
            warned, self._warned_of_length = self._warned_of_length, True
        if not warned:
            log.warning("A reply of %s was cut off at its token limit. Raise max_tokens; thinking counts too.", self)
        return Reply("", question.usage, "unfinished", "cut off at its token limit")

    def _ask_runnable(self, question: _Request) -> Reply:
        from langchain_core.callbacks import UsageMetadataCallbackHandler
        from langchain_core.language_models import BaseLanguageModel
        from langchain_core.messages import BaseMessage
        from langchain_core.runnables import RunnableBinding, RunnableConfig, RunnableLambda
        from langchain_core.runnables.base import coerce_to_runnable

        runnable = self.runnable
        if not callable(runnable) and hasattr(runnable, "invoke") and not hasattr(runnable, "with_config"):
            runnable = runnable.invoke
        runnable = coerce_to_runnable(runnable)
        meter = UsageMetadataCallbackHandler()
        config = RunnableConfig(callbacks=[meter])
        given: Any = {"system": question.system, "user": question.user}
        if isinstance(runnable.bound if isinstance(runnable, RunnableBinding) else runnable, BaseLanguageModel):
            given = [(role, text) for role, text in given.items() if text]  # a model takes messages, and no dict
        if isinstance(runnable, RunnableLambda) and not hasattr(runnable, "func"):
            output = asyncio.run(runnable.ainvoke(given, config))
        else:
            output = runnable.invoke(given, config)
        metered: list[Any] = list(meter.usage_metadata.values()) or [getattr(output, "usage_metadata", None) or {}]
        if isinstance(output, BaseMessage):
            output = output.text
        elif isinstance(output, BaseModel):
            output = output.model_dump()
        text = str(output) if isinstance(output, str) else json.dumps(output, default=str)
        names = ("input_tokens", "output_tokens")
        self._bill(question, text, {name: sum(each.get(name, 0) for each in metered) for name in names})
        return Reply(text, question.usage)

    def _bill(self, question: _Request, text: str, tokens: Json, billed: object = None) -> None:
        read = tokens.get("input_tokens") or math.ceil(len(question.system + question.user) / CHARACTERS_PER_TOKEN)
        written = tokens.get("output_tokens") or math.ceil(len(text) / CHARACTERS_PER_TOKEN)
        cost = self._cost(read, written, (tokens.get("input_token_details") or {}).get("cache_read") or 0)
        if isinstance(billed, int | float) and 0 <= billed < math.inf and self.spec.input_price is None:
            cost = float(billed)
        self._count(question, Usage(0, read, written, cost))

    def _cost(self, read: int, written: int, cached: int = 0) -> float | None:
        if self.runnable is not None and self.spec.input_price is None:
            return None
        return cost_of(self.spec, read, written, url=self._connection[1].url if self._connection else "", cached=cached)

    def _count(self, question: _Request, usage: Usage) -> None:
        with _COUNTING:
            self.usage += usage
            question.usage += usage

    def _error(self, failure: RequestFailure, question: _Request) -> RequestFailed:
        if failure.kind == "silent":
            cause = f"{self} gave no answer in {self.spec.timeout:g} s."
        elif self._connection is None:
            cause = f"{self} failed: {failure.detail}."
        else:
            endpoint = self._connection[1]
            what, fix = {
                "key": ("refused the key", endpoint.key_advice),
                "missing": ("was not found", "Check the model's name, and the address (most end in /v1)."),
                "request": ("refused the request", "Check the model's name and settings."),
                "quota": ("is out of credit", "Add credit at the provider."),
                "busy": ("is failing", "Try again later."),
                "unreachable": ("cannot be reached", "Check the address, and that the server runs."),
                "garbled": ("sent something that is no reply", "Check the address and the provider."),
            }[failure.kind]
            cause = f"{self} at {endpoint.url} {what} ({failure.detail}). {fix}"
        return RequestFailed(cause, question.usage, failure)
