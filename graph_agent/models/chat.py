"""One model behind one method, with its retries, its errors and its bill."""

import asyncio
import logging
import re
import threading
import time
from dataclasses import dataclass, field, replace
from typing import Any

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.settings import RetryPolicy
from glee_mcp.text import redact, remember_keys
from graph_agent.models.calls import CallScope, ChatMessage, ModelCall, current_scope, new_call
from graph_agent.models.errors import ProviderError
from graph_agent.models.failures import RequestFailure, shown
from graph_agent.models.integrations import ProviderClient
from graph_agent.models.langchain_calls import overheard
from graph_agent.models.prices import Tokens, billed_cost, billed_tokens, cost_of, estimated_tokens, tokens_of
from graph_agent.models.responses import Reply, Response, classify
from graph_agent.models.runnables import call_runnable
from graph_agent.models.spec import PROVIDERS, ModelSpec, find_endpoint
from graph_agent.models.usage import Spending, Usage
from graph_agent.plumbing.threads import in_thread
from graph_agent.plumbing.tracebacks import cause_of

log = logging.getLogger(__name__)

RETRIES, FIRST_PAUSE = 2, 0.5
"""For one answer while the provider is busy, as in the providers' own clients. A short timeout shortens the pause."""
CHECK_TRIES = 3

_UNKNOWN_FIELD = re.compile(r"unsupported|not supported|unrecognized|unknown|not permitted", re.IGNORECASE)
_BUILDING, _COUNTING = threading.Lock(), threading.Lock()


@dataclass
class _Request:
    """One question to the model, with what its tries have used."""

    system: str
    user: str
    schema: Json | None
    scope: CallScope
    key: str | None
    """What its reply is stored under."""
    usage: Usage = field(default_factory=Usage)
    call: ModelCall | None = None
    """The latest try, until the scope's account has it."""
    abandoned: threading.Event = field(default_factory=threading.Event)

    def settle(self, reply: Reply | None = None) -> None:
        call, self.call = self.call, None
        if call:
            self.scope.end(call, self.key, reply)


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
        self._reports_tokens = False
        self._warnings: set[str] = set()
        self._provider: ProviderClient | None = None

    def __str__(self) -> str:
        return str(self.spec) if self.runnable is None else "The runnable"

    def __getstate__(self) -> Json:
        return {**vars(self), "_provider": None}

    async def ask(self, system: str, user: str, schema: Json | None = None) -> Reply:
        """The model's reply, held to a flat `schema` if the model can be. Failures raise `ProviderError`."""
        # On a thread, since the providers' async clients are bound to the first event loop that uses them,
        # and since an answer that comes after its turn was given up is still billed and must be counted.
        if self.runnable is None and self._provider is None:
            await in_thread(self._connect)
        scope = current_scope()
        question = _Request(system, user, schema, scope, scope.key(str(self), system, user, schema))
        try:
            async with asyncio.timeout(self.spec.timeout):
                return await in_thread(self._answer, question)
        except TimeoutError:
            raise self._error(RequestFailure("silent", "")) from None
        finally:
            question.abandoned.set()

    def ask_sync(self, system: str, user: str, schema: Json | None = None, key: str | None = None) -> Reply:
        """`ask` on this thread. Its reply is stored only under a `key`."""
        if self.runnable is None:
            self._connect()
        return self._answer(_Request(system, user, schema, current_scope(), key))

    async def check(self, spending: Spending, system: str, user: str, schema: Json | None) -> None:
        """Before a run, find a wrong key, name or address, a model that gives nothing usable, and a void cost limit.

        `system`, `user` and `schema` are a request like the run's own. A busy provider is waited for, as in a run.
        A `runnable` is not asked.
        """
        if self.runnable is None:
            self._provider = None  # the key may have been put right since the last run
            await self._expect_answer(system, user, schema)
        if spending.max_cost is not None and self.usage.cost is None and self._cost(Tokens(1, 1)) is None:
            raise UsageError(
                f"{self} has no known price, so --max-cost could never stop it. "
                "Use --token-budget, or give the player an input_price and an output_price."
            )

    async def _expect_answer(self, system: str, user: str, schema: Json | None) -> None:
        retry, outages, tries = RetryPolicy.for_outage(self.spec.timeout), 0, 0
        while tries < CHECK_TRIES:
            try:
                reply = await self.ask(system, user, schema)
            except ProviderError as error:
                kind = error.failure and error.failure.kind
                outages += 1
                tries += kind == "silent"  # a local server may still be loading the model
                if kind not in ("busy", "silent") or outages > retry.retries or tries == CHECK_TRIES:
                    raise
                self._warn_once(f"{error} Waiting for it before the first game.")
                await asyncio.sleep(max(error.retry_after, retry.pause(outages)))
                continue
            if reply.text:
                return
            tries += 1
        raise ProviderError(self.why_unusable(reply))

    def why_unusable(self, reply: Reply) -> str:
        """The cause and the fix, when `reply` is the last of `CHECK_TRIES` without an answer."""
        cause = {
            "unfinished": f"was cut off ({reply.detail}). Raise max_tokens, or lower reasoning_effort.",
            "refusal": f"was withheld by the provider ({reply.detail}). Check its content filter, and the prompt.",
            "answer": "was empty, or all thinking. Check the server's chat template and reasoning settings.",
        }[reply.kind]
        return f"{self} gave nothing usable in {CHECK_TRIES} tries. Its last reply {cause}"

    def _connect(self) -> ProviderClient:
        with _BUILDING:
            if self._provider is None:
                endpoint = find_endpoint(self.spec)
                remember_keys({"api_key": endpoint.key, **(endpoint.aws_credentials or {})})
                self._provider = ProviderClient(self.spec, endpoint)
            return self._provider

    def _answer(self, question: _Request) -> Reply:
        if stored := question.scope.replay(self._new_call(question, None), question.key, self.spec.max_tokens):
            return stored
        if failure := self._past_window(estimated_tokens(question.system + question.user)):
            raise self._error(failure)
        reply = None
        try:
            with overheard() as inner:
                outcome = self._ask_provider(question) if self.runnable is None else self._ask_runnable(question, inner)
            if isinstance(outcome, RequestFailure):
                raise self._error(outcome)
            reply = replace(outcome, usage=question.usage)
        finally:
            question.settle(reply)
        if reply.kind == "unfinished":
            self._warn_once(f"A reply of {self} was cut off at its token limit. Raise max_tokens; thinking counts too.")
        return reply

    def _ask_provider(self, question: _Request) -> Reply | RequestFailure:
        deadline, failures = time.monotonic() + self.spec.timeout, 0
        retry = RetryPolicy(min(FIRST_PAUSE, self.spec.timeout / 100), self.spec.timeout, RETRIES)
        schema = question.schema if self._takes_schemas else None
        while True:
            client, pause = self._connect(), 0.0
            call = self._begin_call(question, schema)
            response = client.send(question.system, question.user, schema)
            outcome = self._classify(question, response)
            _end_call(call, response, outcome, self._bill(question, [response]))
            if isinstance(outcome, Reply):
                # A schema can leave no room for an answer after the thinking.
                if schema is None or self._took_a_schema or outcome.text or outcome.kind != "answer":
                    self._learn_of_schemas(question.schema, schema, outcome)
                    return self._past_window(tokens_of(response).input) or outcome
                schema = None
            elif self._adapt(client, outcome):
                pass
            elif schema is not None and outcome.may_be_the_schema:
                schema = None
            else:
                failures += 1
                pause = max(outcome.retry_after, retry.pause(failures))
                if not outcome.retryable or failures > retry.retries:
                    return outcome
            question.settle()
            if time.monotonic() + pause >= deadline or question.abandoned.wait(pause):
                return outcome

    def _ask_runnable(self, question: _Request, inner: list[Any]) -> Reply | RequestFailure:
        """One call: a runnable's retries are its own business. `inner` gets the replies of the models that it calls."""
        call = self._begin_call(question, None)
        response = call_runnable(self.runnable, question.system, question.user, inner)
        billed = [Response(message=message) for message in inner]
        usage = self._bill(question, [*billed, response] if response.error else billed or [response])
        outcome = self._classify(question, response)
        if isinstance(outcome, RequestFailure) and outcome.kind == "garbled" and response.error:
            outcome = replace(outcome, detail=cause_of(response.error))  # most likely a bug in the user's code
        _end_call(call, response, outcome, usage)
        return outcome

    def _classify(self, question: _Request, response: Response) -> Reply | RequestFailure:
        tokens, wants_json = tokens_of(response), question.schema is not None
        if self.runnable is not None:
            return classify(response, tokens.output, wants_json=wants_json)
        outcome = classify(response, tokens.output, self.spec.max_tokens, wants_json=wants_json)
        is_prose = wants_json and isinstance(outcome, Reply) and outcome.text and "{" not in outcome.text
        if is_prose and self._reports_tokens and not any(tokens):  # no model wrote it; a cached answer would be JSON
            return RequestFailure("busy", shown(response.text() or ""))
        self._reports_tokens |= any(tokens)
        return outcome

    def _begin_call(self, question: _Request, schema: Json | None) -> ModelCall:
        call = self._new_call(question, schema)
        question.scope.begin(call)
        question.call = call
        self._count(question, Usage(calls=1))
        return call

    def _new_call(self, question: _Request, schema: Json | None) -> ModelCall:
        messages = [ChatMessage(role="system", content=question.system)] if question.system else []
        messages.append(ChatMessage(role="user", content=question.user))
        return new_call(str(self.spec) if self.runnable is None else "runnable", messages, schema)

    def _learn_of_schemas(self, wanted: Json | None, sent: Json | None, reply: Reply) -> None:
        if reply.text and sent is not None:
            self._took_a_schema = True
        elif reply.text and wanted is not None and not self._took_a_schema:
            self._takes_schemas = False
            self._warn_once(f"{self} takes no output schema, so its replies are read as text.")

    def _adapt(self, client: ProviderClient, failure: RequestFailure) -> bool:
        """Change the client, if the failure names a field that can be left out or renamed. Whether it is changed."""
        spec, limit_field = client.spec, client.limit_field
        if spec.temperature is not None and "temperature" in failure.detail.lower():
            self._warn_once(f"{self} refuses the temperature ({failure.detail}), so it plays at its own.")
            spec = replace(spec, temperature=None)
        elif not client.limit_was_renamed and limit_field in failure.detail and _UNKNOWN_FIELD.search(failure.detail):
            limit_field = "max_completion_tokens" if limit_field == "max_tokens" else "max_tokens"
        else:
            return False
        with _BUILDING:
            if self._provider is client:
                self._provider = ProviderClient(spec, client.endpoint, limit_field)
        return True

    def _past_window(self, tokens: int) -> RequestFailure | None:
        window = self.spec.context_window
        if window is None or tokens < window:
            return None
        return RequestFailure("too_long", f"about {tokens:,} tokens, with a context_window of {window:,}")

    def _warn_once(self, warning: str) -> None:
        with _COUNTING:
            if warning not in self._warnings:
                self._warnings.add(warning)
                log.warning("%s", warning)

    def _bill(self, question: _Request, responses: list[Response]) -> Usage:
        """Count the tokens and the cost of these responses, and return them."""
        usage = Usage()
        for response in responses:
            tokens, fields = billed_tokens(response, question.system + question.user), response.fields()
            cost = billed_cost(response) if self.spec.input_price is None and self.runnable is None else None
            if cost is None and any(tokens):
                cost = self._cost(tokens, str(fields.get("model") or fields.get("modelVersion") or ""))
            usage += Usage(0, tokens.input, tokens.output, cost)
        self._count(question, usage)
        return usage

    def _cost(self, tokens: Tokens, served_by: str = "") -> float | None:
        if self.runnable is not None and self.spec.input_price is None:
            return None
        return cost_of(
            self.spec, tokens, url=self._provider.endpoint.url if self._provider else "", served_by=served_by
        )

    def _count(self, question: _Request, usage: Usage) -> None:
        with _COUNTING:
            self.usage += usage
            question.usage += usage

    def _error(self, failure: RequestFailure) -> ProviderError:
        if failure.kind == "silent":
            cause = f"{self} gave no answer in {self.spec.timeout:g} s."
        elif self._provider is None:
            cause = f"{self} {'sent an empty reply' if failure.kind == 'empty' else 'failed'}: {failure.detail}."
        else:
            endpoint = self._provider.endpoint
            route = (
                "the proxy (HTTPS_PROXY, HTTP_PROXY or ALL_PROXY)" if self._provider.transport.proxy else "the server"
            )
            what, fix = {
                "key": ("refused the key", endpoint.key_advice),
                "access": ("denied access", f"Check that the account may use this model. {endpoint.key_advice}"),
                "missing": ("was not found", PROVIDERS[self.spec.provider].not_found_advice),
                "request": ("refused the request", "Change the setting that it names."),
                "too_long": ("cannot take so long a prompt", "Shorten it, or give the model a larger context window."),
                "quota": ("is out of credit", "Add credit at the provider, or raise its spending limit."),
                "cap": ("has reached a daily or other long cap", "Go on when it resets, or have it raised."),
                "oversized": ("sent too long a reply", "Set max_tokens, and check the server."),
                "busy": ("is failing", "Try again later."),
                "unreachable": ("cannot be reached", f"Check the address, and that {route} runs."),
                "empty": ("sent an empty reply", "Check the server's chat template and reasoning settings."),
                "garbled": ("sent something that is no reply", "Check the address and the provider."),
            }[failure.kind]
            cause = f"{self} at {endpoint.url} {what} ({failure.detail}). {fix}"
        return ProviderError(cause, failure)


def _end_call(call: ModelCall, response: Response, outcome: Reply | RequestFailure, billed: Usage) -> None:
    if outcome.kind != "oversized":
        call["reply"], call["thinking"] = redact(response.text() or ""), redact(response.thinking())
    call["kind"] = outcome.kind if isinstance(outcome, Reply) else "failure"
    call["detail"], call["usage"] = outcome.detail, (Usage(calls=1) + billed).totals()
