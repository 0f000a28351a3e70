"""Counting and replaying the calls that a user's code makes to any LangChain model, without importing LangChain."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any
from uuid import UUID

from glee_mcp.games import Json
from glee_mcp.text import redact
from graph_agent.models.calls import CallScope, ChatMessage, ModelCall, current_scope, new_call
from graph_agent.models.failures import shown
from graph_agent.models.prices import billed_cost, billed_tokens, listed_cost
from graph_agent.models.responses import MAX_REPLY_LENGTH, Reply, Response
from graph_agent.models.usage import Usage
from graph_agent.plumbing.imports import ImportWatcher

_ROLES = {"human": "user", "ai": "assistant"}


@dataclass
class _UsersCall:
    scope: CallScope
    record: ModelCall
    key: str | None
    stored: Reply | None
    """The reply that an earlier start of the run has paid for. Its text is LangChain's messages as JSON."""
    is_cached: bool = False
    """Whether its reply went through LangChain's cache, as it must to be replayed. A streamed one does not."""


_latest: ContextVar[_UsersCall | None] = ContextVar("latest_call", default=None)
_overheard: ContextVar[list[Any] | None] = ContextVar("overheard", default=None)


@cache
def watch_langchain() -> None:
    """Count from now on, or from when LangChain imports the module of its hooks, as it does before its first call."""
    ImportWatcher("langchain_core.tracers.context", _register)


@contextmanager
def overheard() -> Iterator[list[Any]]:
    """For calls that are counted otherwise. The list only collects the message of each chat model that replies."""
    watch_langchain()
    messages: list[Any] = []
    token = _overheard.set(messages)
    try:
        yield messages
    finally:
        _overheard.reset(token)


def _register(hooks: ModuleType) -> None:
    from langchain_core.callbacks import BaseCallbackHandler

    # As the variable's default, it also hears a thread that has no context.
    listener = type("Listener", (_Listener, BaseCallbackHandler), {})()
    hooks.register_configure_hook(ContextVar("glee_listener", default=listener), inheritable=False)


class _Listener:
    run_inline = ignore_chain = True

    def __init__(self) -> None:
        self._open: dict[UUID, _UsersCall] = {}

    def on_chat_model_start(self, serialized: Json, messages: list[list[Any]], **details: Any) -> None:
        said = [ChatMessage(role=_ROLES.get(each.type, each.type), content=each.text) for each in messages[0]]
        is_alone = details.get("batch_size") == 1  # the calls of a batch all start before the cache is asked for any
        self._begin(said, repr(details.get("invocation_params")) if is_alone else None, **details)

    def on_llm_start(self, serialized: Json, prompts: list[str], **details: Any) -> None:
        self._begin([ChatMessage(role="user", content=prompts[0])], None, **details)

    def on_llm_end(self, response: Any, *, run_id: UUID, **_: Any) -> None:
        from langchain_core.messages import AIMessage

        choices = response.generations[0]
        messages = [choice.message for choice in choices if hasattr(choice, "message")]
        if (heard := _overheard.get()) is not None:
            heard += messages[:1]
        if call := self._open.pop(run_id, None):
            message = (
                messages[0] if messages else AIMessage(choices[0].text, response_metadata=response.llm_output or {})
            )
            billed = _billed(call.record, message)
            call.record.update({"reply": redact(message.text[:MAX_REPLY_LENGTH]), "kind": "answer", "detail": ""})
            call.record["usage"] = billed.totals()
            is_kept = call.is_cached and len(message.text) <= MAX_REPLY_LENGTH
            call.scope.end(call.record, call.key, Reply(_as_json(messages), billed) if is_kept else None)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if call := self._open.pop(run_id, None):
            call.record["detail"] = shown(str(error) or type(error).__name__)
            call.scope.end(call.record)

    def _begin(self, said: list[ChatMessage], settings: str | None, *, run_id: UUID, metadata: Json, **_: Any) -> None:
        """Only a call whose `settings` are given can be replayed."""
        from langchain_core.globals import get_llm_cache, set_llm_cache

        _latest.set(None)
        scope = current_scope()
        if not scope.account or _overheard.get() is not None:
            return
        record = new_call(f"{metadata.get('ls_provider')}/{metadata.get('ls_model_name', 'model')}", said, None)
        key = scope.key(record["model"], said, settings) if settings else None
        if key and get_llm_cache() is None:  # a cache of the user's own stays, and ours then stores nothing
            set_llm_cache(_ReplayingCache())  # type: ignore[arg-type]
        call = _UsersCall(scope, record, key, scope.replay(record, key))
        _latest.set(call)
        if not call.stored:
            scope.begin(record)
            self._open[run_id] = call


class _ReplayingCache:
    """As LangChain's cache, which a chat model asks just after the listener. It has nothing for any other call."""

    def lookup(self, *request: object) -> list[Any] | None:
        from langchain_core.messages import messages_from_dict
        from langchain_core.outputs import ChatGeneration

        call = _latest.get()
        if not (call and call.stored):
            return None
        messages, call.stored = json.loads(call.stored.text), None
        return [ChatGeneration(message=message) for message in messages_from_dict(messages)]

    def update(self, *request: object) -> None:
        if call := _latest.get():
            call.is_cached = True

    async def alookup(self, *request: object) -> list[Any] | None:
        return self.lookup()

    async def aupdate(self, *request: object) -> None:
        self.update()


def _as_json(messages: list[Any]) -> str:
    return json.dumps([{"type": each.type, "data": each.model_dump(mode="json", fallback=str)} for each in messages])


def _billed(record: ModelCall, message: Any) -> Usage:
    if (message.usage_metadata or {}).get("total_cost") == 0:  # how LangChain marks a reply from a user's cache
        return Usage(calls=1)
    reply = Response(message=message)
    tokens = billed_tokens(reply, "".join(each["content"] for each in record["messages"]))
    if (cost := billed_cost(reply)) is None:
        provider, _, asked = record["model"].partition("/")
        model = reply.fields().get("model_name") if provider == "azure" else asked  # not a deployment's name
        cost = listed_cost(model or asked, tokens, {"provider_id": provider}, {})
    return Usage(1, tokens.input, tokens.output, cost)
