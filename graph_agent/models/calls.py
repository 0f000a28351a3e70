"""The record of each request to a model, and its way to whoever asked a policy for a move."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import replace
from typing import Literal, Self, TypeVar, cast

from typing_extensions import TypedDict

from glee_mcp.games import Json
from glee_mcp.text import redact
from graph_agent.models.recorder import Account, CallRefused
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Usage, UsageTotals

T = TypeVar("T")


class ChatMessage(TypedDict):
    """One message of a request."""

    role: str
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
    reply_id: str | None
    """What its reply is stored under, if it is. A call that is answered from the store has it again."""


def new_call(model: str, messages: list[ChatMessage], schema: Json | None) -> ModelCall:
    """The record of a request that has just been sent."""
    return ModelCall(
        model=model,
        messages=[ChatMessage(role=each["role"], content=redact(each["content"])) for each in messages],
        schema=schema,
        reply="",
        thinking="",
        kind="failure",
        detail="no answer in time",
        usage=Usage(calls=1).totals(),
        reply_id=None,
    )


def usage_of_calls(calls: Iterable[ModelCall]) -> Usage:
    return sum((Usage(**call["usage"]) for call in calls), Usage())


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class CallScope:
    """One piece of work, such as an attempt at a move. Inside `with`, it collects all calls and `account` pays them.

    Only work that has a `name` stores its replies, and only work of that name gets them back.
    """

    __slots__ = ("_asked", "_token", "account", "calls", "name")

    def __init__(self, account: Account | None = None, name: object = None) -> None:
        self.account, self.name = account, name
        self.calls: list[ModelCall] = []
        self._asked: dict[str, int] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return CallScope, (self.account, self.name)

    def __enter__(self) -> Self:
        self._token = _scope.set(self)
        _open.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        _open.remove(self)
        _scope.reset(self._token)

    def key(self, *request: object) -> str | None:
        """For the reply to `request`. When the work is repeated, the n-th use of a request has the n-th key again."""
        if self.name is None:
            return None
        digest = fingerprint(self.name, *request)
        with _NUMBERING:
            self._asked[digest] = uses = self._asked.get(digest, 0) + 1
        return f"{digest}/{uses}"

    def replay(self, call: ModelCall, key: str | None, max_tokens: int | None = None) -> Reply | None:
        """The reply that is stored under `key`, if one is. `call` is then recorded as it ended that time."""
        stored = self.account.stored(key, max_tokens) if self.account and key else None
        if stored and stored.call:
            self.calls.append(cast(ModelCall, {**call, **stored.call}))
        return stored

    def begin(self, call: ModelCall) -> None:
        """Count and record a request before it is sent, since it may be given up before it ends."""
        if self.account and (refusal := self.account.begin_call()):
            raise CallRefused(refusal)
        self.calls.append(call)

    def end(self, call: ModelCall, key: str | None = None, reply: Reply | None = None) -> None:
        """Hand a request that has ended to the account, with the `reply` if it brought one to store."""
        if not self.account:
            return
        if reply:
            call["reply_id"] = key
            kept = {name: value for name, value in call.items() if name != "messages"}
            reply = replace(reply, text=redact(reply.text), call=kept)
        self.account.end_call(call["model"], replace(Usage(**call["usage"]), calls=0), key, reply)

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        """Call a function in this scope, on a new thread."""
        _scope.set(self)
        return function(*arguments)


_NUMBERING = threading.Lock()
_scope: ContextVar[CallScope | None] = ContextVar("call_scope", default=None)
_open: list[CallScope] = []


def current_scope() -> CallScope:
    """The scope of a new call. A user's own thread has no context, so it takes the latest that has an account."""
    if scope := _scope.get():
        return scope
    paying = [each for each in _open.copy() if each.account]
    if len(paying) == 1:
        return paying[0]
    return CallScope(paying[-1].account if paying else None)  # its game is unknown, so its reply is not stored
