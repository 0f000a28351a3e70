"""Counting the calls that a user's code makes to any LangChain model, without importing LangChain for it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any
from uuid import UUID

from glee_mcp.games import Json
from glee_mcp.text import redact
from graph_agent.models.calls import ChatMessage, ModelCall, current_scope, new_call
from graph_agent.models.failures import shown
from graph_agent.models.prices import billed_cost, billed_tokens, listed_cost
from graph_agent.models.recorder import Account, CallRefused
from graph_agent.models.responses import MAX_REPLY_LENGTH, Response
from graph_agent.models.usage import Usage

_HOOKS = "langchain_core.tracers.context"
"""The module of `register_configure_hook`. LangChain imports it before its first call."""
_ROLES = {"human": "user", "ai": "assistant"}

_watched = ContextVar("watched", default=True)


@cache
def watch_langchain() -> None:
    """Count from now on, or from when LangChain is imported."""
    if _HOOKS in sys.modules:
        _register()
    else:
        sys.meta_path.insert(0, _HooksFinder())


@contextmanager
def unwatched() -> Iterator[None]:
    """For calls that are counted otherwise."""
    token = _watched.set(False)
    try:
        yield
    finally:
        _watched.reset(token)


class _HooksFinder:
    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _HOOKS else None
        if spec and spec.origin:
            spec.loader = _HooksLoader(name, spec.origin)
        return spec


class _HooksLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _register()


def _register() -> None:
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.tracers.context import register_configure_hook

    # As the variable's default, it also hears a thread that has no context.
    listener = type("Listener", (_Listener, BaseCallbackHandler), {})()
    register_configure_hook(ContextVar("glee_listener", default=listener), inheritable=False)


class _Listener:
    run_inline = ignore_chain = True

    def __init__(self) -> None:
        self._open: dict[UUID, tuple[Account, ModelCall]] = {}

    def on_chat_model_start(self, serialized: Json, messages: list[list[Any]], **details: Any) -> None:
        said = [ChatMessage(role=_ROLES.get(each.type, each.type), content=each.text) for each in messages[0]]
        self._begin(said, **details)

    def on_llm_start(self, serialized: Json, prompts: list[str], **details: Any) -> None:
        self._begin([ChatMessage(role="user", content=prompts[0])], **details)

    def on_llm_end(self, response: Any, *, run_id: UUID, **_: Any) -> None:
        if run_id not in self._open:
            return
        from langchain_core.messages import AIMessage

        (account, call), first = self._open.pop(run_id), response.generations[0][0]
        message = getattr(first, "message", None) or AIMessage(first.text, response_metadata=response.llm_output or {})
        reply, billed = Response(message=message), Usage()
        if (message.usage_metadata or {}).get("total_cost") != 0:  # how LangChain marks a reply from its cache
            tokens = billed_tokens(reply, "".join(each["content"] for each in call["messages"]))
            if (cost := billed_cost(reply)) is None:
                provider, _slash, asked = call["model"].partition("/")
                model = reply.fields().get("model_name") if provider == "azure" else asked  # not a deployment's name
                cost = listed_cost(model or asked, tokens, {"provider_id": provider}, {})
            billed = Usage(0, tokens.input, tokens.output, cost)
        call.update({"reply": redact(message.text[:MAX_REPLY_LENGTH]), "kind": "answer", "detail": ""})
        call["usage"] = (billed + Usage(calls=1)).totals()
        account.end_call(call["model"], billed)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if run_id in self._open:
            account, call = self._open.pop(run_id)
            call["detail"] = shown(str(error) or type(error).__name__)
            account.end_call(call["model"], Usage())

    def _begin(self, messages: list[ChatMessage], *, run_id: UUID, metadata: Json, **_: Any) -> None:
        scope = current_scope()
        if scope.account and _watched.get():
            if refusal := scope.account.begin_call():
                raise CallRefused(refusal)
            call = new_call(f"{metadata.get('ls_provider')}/{metadata.get('ls_model_name', 'model')}", messages, None)
            scope.calls.append(call)
            self._open[run_id] = scope.account, call
