"""The record of each request to a model, and its way to whoever asked a policy for a move."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from typing_extensions import TypedDict

from glee_mcp.games import Json
from graph_agent.models.usage import UsageTotals


class ChatMessage(TypedDict):
    """One message of a request."""

    role: Literal["system", "user"]
    content: str


class ModelCall(TypedDict):
    """One request to a model and what came of it, as JSON and without any key. Each retry is a call of its own."""

    model: str
    """`PROVIDER/MODEL`, or `runnable`."""
    messages: list[ChatMessage]
    schema: Json | None
    """The output schema that was sent, if any was."""
    reply: str
    """The text as the model wrote it, with any thinking block in it, also if it was cut off or refused."""
    thinking: str
    """What the provider sent as thinking, apart from that text."""
    kind: Literal["answer", "unfinished", "refusal", "failure"]
    detail: str
    """Why it is no answer, in the provider's words where it gave any."""
    usage: UsageTotals


_calls: ContextVar[list[ModelCall]] = ContextVar("model_calls")


@contextmanager
def collected_calls() -> Iterator[list[ModelCall]]:
    """A list of the calls that the block and its tasks make. It has them also if they raise or are cancelled."""
    token = _calls.set([])
    try:
        yield _calls.get()
    finally:
        _calls.reset(token)


def current_calls() -> list[ModelCall]:
    """The list that a new call belongs in. Outside `collected_calls`, one that nobody reads."""
    return _calls.get([])
