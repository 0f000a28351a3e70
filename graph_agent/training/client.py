"""How environments and the trainer ask a model. During a run, every question passes through the run's meter."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import NamedTuple, TypeVar

from glee_mcp.games import Json
from graph_agent.models import Chat, Reply
from graph_agent.training.config import LLMConfig
from graph_agent.usage import Usage

T = TypeVar("T")
R = TypeVar("R")


class Question(NamedTuple):
    role: str
    system: str
    user: str
    schema: Json | None


Meter = Callable[[Chat, Question], Reply]

_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)
_open_meters: list[Meter] = []
"""A thread that a plugin starts inherits no context, and its calls must still be counted."""


@contextmanager
def metered_by(meter: Meter) -> Iterator[None]:
    token = _meter.set(meter)
    _open_meters.append(meter)
    try:
        yield
    finally:
        _open_meters.remove(meter)
        _meter.reset(token)


class LLMClient:
    """A blocking client that threads may share. `role` is the line of the bill that its calls go on."""

    def __init__(self, config: LLMConfig, role: str = "actor") -> None:
        self.config, self.role = config, role
        self._chat = Chat(config.spec())

    @property
    def usage(self) -> Usage:
        return self._chat.usage

    def chat(self, system: str, user: str, *, schema: Json | None = None) -> str:
        """The model's reply, held to a flat JSON `schema` where the model can be."""
        return self.ask(system, user, schema).text

    def chat_many(self, requests: Sequence[tuple[str, str]]) -> list[str]:
        """The replies to several (system, user) pairs, all asked at once."""
        return together(lambda request: self.chat(*request), requests, len(requests))

    def ask(self, system: str, user: str, schema: Json | None = None) -> Reply:
        meter = _meter.get() or next(iter(_open_meters[-1:]), None)
        if meter is None:
            return self._chat.ask_sync(system, user, schema)
        return meter(self._chat, Question(self.role, system, user, schema))


def together(
    function: Callable[[T], R], items: Sequence[T], at_once: int, on_ctrl_c: Callable[[], None] = lambda: None
) -> list[R]:
    """`function` of each item. After a failure no more are begun, and those that have begun are waited for."""
    if min(at_once, len(items)) <= 1:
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

    pool = ThreadPoolExecutor(at_once, thread_name_prefix="glee-train")
    try:
        return [job.result() for job in [pool.submit(copy_context().run, guarded, item) for item in items]]
    except KeyboardInterrupt:
        on_ctrl_c()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def object_schema(title: str, properties: Json) -> Json:
    required = list(properties)
    return {
        "title": title,
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def json_in(reply: str) -> Json:
    """The object in a reply, with or without words or a code fence around it; empty if there is none."""
    reply = reply.rpartition("</think>")[2]
    try:
        found: Json = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))[0]
    except (ValueError, RecursionError):
        return {}
    return found
