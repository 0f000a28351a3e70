"""The model client of environments and the trainer. During a run, the run intercepts each of its calls."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import NamedTuple, TypeVar

from glee_mcp.games import Json
from graph_agent.models.chat import Chat
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Usage
from graph_agent.plumbing.threads import result_of
from graph_agent.training.config import LLMConfig

T = TypeVar("T")
R = TypeVar("R")


class ModelRequest(NamedTuple):
    role: str
    system: str
    user: str
    schema: Json | None


CallHandler = Callable[[Chat, ModelRequest], Reply]

_handler: ContextVar[CallHandler | None] = ContextVar("call_handler", default=None)
_active_handlers: list[CallHandler] = []
"""A thread that a plugin starts inherits no context, and its calls must still be counted."""


@contextmanager
def intercept_calls(handler: CallHandler) -> Iterator[None]:
    """Have `handler` answer every `LLMClient` call that is made inside the block."""
    token = _handler.set(handler)
    _active_handlers.append(handler)
    try:
        yield
    finally:
        _active_handlers.remove(handler)
        _handler.reset(token)


class LLMClient:
    """A blocking model client that threads may share.

    Args:
        config: The model to ask.
        role: The name that a run counts its calls under.
    """

    def __init__(self, config: LLMConfig, role: str = "actor") -> None:
        self.config, self.role = config, role
        self._chat = Chat(config.spec())

    @property
    def usage(self) -> Usage:
        return self._chat.usage

    def chat(self, system: str, user: str, *, schema: Json | None = None) -> str:
        """Return the model's answer without its thinking; empty if the reply was cut off or the provider refused.

        Args:
            system: The system prompt.
            user: The user's message.
            schema: A flat JSON schema for the reply, enforced where the model supports that.
        """
        return self.ask(system, user, schema).text

    def chat_many(self, requests: Sequence[tuple[str, str]]) -> list[str]:
        """Return the replies to `requests`, which are (system, user) pairs and are all sent at once."""
        return map_in_threads(lambda request: self.chat(*request), requests, len(requests))

    def ask(self, system: str, user: str, schema: Json | None = None) -> Reply:
        """Like `chat`, but return the reply with its usage and its kind."""
        if handler := _handler.get() or next(iter(_active_handlers[-1:]), None):
            return handler(self._chat, ModelRequest(self.role, system, user, schema))
        return self._chat.ask_sync(system, user, schema)


def map_in_threads(
    function: Callable[[T], R], items: Sequence[T], concurrency: int, on_ctrl_c: Callable[[], None] = lambda: None
) -> list[R]:
    """Return `function` of each item. After a failure no more calls start, and the running ones are waited for."""
    if min(concurrency, len(items)) <= 1:
        return [function(item) for item in items]
    failures: list[BaseException] = []

    def guarded(item: T) -> R:
        if failures:
            raise failures[0]
        try:
            return function(item)
        except BaseException as error:
            failures.append(error)
            raise

    pool = ThreadPoolExecutor(concurrency, thread_name_prefix="glee-train")
    try:
        return [result_of(job) for job in [pool.submit(copy_context().run, guarded, item) for item in items]]
    except KeyboardInterrupt:
        on_ctrl_c()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def object_schema(title: str, properties: Json) -> Json:
    """The JSON schema of an object that has all of `properties` and no others."""
    schema = {"title": title, "type": "object", "properties": properties}
    return schema | {"required": list(properties), "additionalProperties": False}
