"""The one recorder of paid calls: it checks the limits before each, and stores each reply as it arrives."""

import threading
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, ClassVar, NamedTuple, Protocol
from weakref import WeakValueDictionary

from glee_mcp.errors import GleeError, UsageError
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Spending, Usage

MARGIN = 2
"""A move under way is taken to cost this many times the dearest so far, since prompts grow."""
TRIAL_MOVES = 50
"""Under a limit, moves of unknown cost are made one at a time, until a policy has made this many without a call."""
POLL_SECONDS = 0.01
"""How often a move that waits for room asks again."""


class CallRefused(BaseException):
    """A call was not made, and the text says why. It is no Exception, which a user's code would catch and play on."""


class ReplyStore(Protocol):
    """Where a run keeps its calls."""

    def reply(self, key: str, max_tokens: int | None) -> Reply | None: ...

    def add_call(self, payer: Any, key: str | None, reply: Reply | None, usage: Usage) -> None: ...


class Recorder:
    """A run's spending. Its accounts are used from any thread."""

    def __init__(self, spending: Spending | None = None, store: ReplyStore | None = None) -> None:
        self.spending, self.store = spending or Spending(), store
        self.accounts: list[Account] = []
        self.spent = Usage()
        self.reserve = Usage()
        """The part of the budget that is set aside."""
        self.failure: GleeError | None = None
        """What keeps it from recording, after which it allows no call."""
        self.stopped: str | None = None
        """Why a call was refused, once one was."""
        self.lock = threading.RLock()

    @property
    def is_busy(self) -> bool:
        return any(account.moves for account in self.accounts)

    def reached(self, under_way: Usage) -> str | None:
        return self.spending.reached(self.spent + self.reserve + under_way)


class Account:
    """The calls of one `payer`, such as a policy, under the name that the store has for it."""

    def __init__(self, recorder: Recorder, payer: Hashable = None) -> None:
        self.recorder, self.payer = recorder, payer
        self.usage = Usage()
        self.moves = 0
        """Those under way."""
        self._free_moves = self._in_flight = 0
        self._dearest_call = self._dearest_move = Usage()
        self._has_price: dict[str, bool] = {}
        """For each model that has billed tokens."""
        recorder.accounts.append(self)
        _accounts[id(self)] = self

    def __reduce__(self) -> tuple[object, ...]:
        return _remote_account, (id(self),)

    @property
    def stopped(self) -> str | None:
        return self.recorder.stopped

    def admit(self, *, at_once: bool = False) -> bool:
        """Begin a move if the limit has room for it beside those under way. A call cannot wait: its turn is timed."""
        recorder = self.recorder
        with recorder.lock:
            if recorder.spending.has_limit and recorder.is_busy and not at_once:
                busy = [account for account in recorder.accounts if account.moves]
                under_way = sum((each._dearest_move * (MARGIN * each.moves) for each in busy), Usage())
                if recorder.reached(under_way) or (self._is_on_trial and any(each._is_on_trial for each in busy)):
                    return False
            self.moves += 1
            return True

    def release(self, usage: Usage) -> None:
        """End a move that was admitted, and has used so much."""
        with self.recorder.lock:
            self.moves -= 1
            self._free_moves += not usage.calls
            self._dearest_move = _dearer(self._dearest_move, usage)

    def stored(self, key: str, max_tokens: int | None) -> Reply | None:
        with self.recorder.lock:
            try:
                return self.recorder.store.reply(key, max_tokens) if self.recorder.store else None
            except GleeError as error:
                self.recorder.failure = error
                return None

    def begin_call(self) -> str | None:
        """Count a call that is about to be sent, or say why it must not be."""
        recorder = self.recorder
        with recorder.lock:
            unpriced = [model for model, has_price in self._has_price.items() if not has_price]
            if unpriced and recorder.spending.max_cost is not None:
                recorder.failure = UsageError(
                    f"{unpriced[0]} has no known price, so the cost limit could never stop it. "
                    "Use --token-budget in place of --max-cost."
                )
            refusal = recorder.failure and str(recorder.failure)
            if recorder.spending.has_limit and not refusal:
                in_flight = (each._dearest_call * each._in_flight for each in recorder.accounts if each._in_flight)
                refusal = recorder.reached(sum(in_flight, Usage()))
            if refusal:
                recorder.stopped = refusal
                return refusal
            self._in_flight += 1
            self.add(Usage(calls=1))
            return None

    def end_call(self, model: str, billed: Usage, key: str | None = None, reply: Reply | None = None) -> None:
        """Count the tokens and the cost of a call that was begun, and store it with its `reply`, if it has one."""
        with self.recorder.lock:
            self._in_flight -= 1
            self._dearest_call = _dearer(self._dearest_call, billed)
            self._dearest_move = _dearer(self._dearest_move, billed)
            if billed.tokens:
                self._has_price[model] = self._has_price.get(model) or billed.cost is not None
            self.add(billed)
            self.store(billed + Usage(calls=1), key, reply)

    def add(self, usage: Usage) -> None:
        with self.recorder.lock:
            self.usage += usage
            self.recorder.spent += usage

    def store(self, usage: Usage, key: str | None = None, reply: Reply | None = None) -> None:
        with self.recorder.lock:
            try:
                if self.recorder.store and usage.calls:
                    self.recorder.store.add_call(self.payer, key, reply, usage)
            except GleeError as error:  # raised here, it would reach a user's code as that code's own failure
                self.recorder.failure = error

    @property
    def _is_on_trial(self) -> bool:
        return not self._dearest_move.tokens and self._free_moves < TRIAL_MOVES


class AccountRequest(NamedTuple):
    """A call of an account's method, from a policy's process."""

    account: int
    method: str
    arguments: tuple[object, ...]

    def answer(self) -> object:
        return getattr(_accounts[self.account], self.method)(*self.arguments)


class RemoteAccount:
    """What an account arrives as in a policy's process. That sets `ask`, which brings the answer from its parent."""

    ask: ClassVar[Callable[[AccountRequest], Any]]

    def __init__(self, number: int) -> None:
        self._number, self.stopped = number, None

    def stored(self, *arguments: object) -> object:
        return RemoteAccount.ask(AccountRequest(self._number, "stored", arguments))

    def begin_call(self) -> object:
        self.stopped = self.stopped or RemoteAccount.ask(AccountRequest(self._number, "begin_call", ()))
        return self.stopped

    def end_call(self, *arguments: object) -> None:
        RemoteAccount.ask(AccountRequest(self._number, "end_call", arguments))


_accounts: WeakValueDictionary[int, Account] = WeakValueDictionary()


@cache
def _remote_account(number: int) -> RemoteAccount:
    return RemoteAccount(number)


def _dearer(one: Usage, other: Usage) -> Usage:
    """The greater tokens and the greater cost. Calls are counted as they begin, so it has none."""
    return Usage(0, max(one.tokens, other.tokens), 0, max(one.cost or 0, other.cost or 0))
