"""A run's model calls: their budget, their storage, and the exceptions that stop the run."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.settings import RetryPolicy
from glee_mcp.text import redact
from graph_agent.models.chat import CHECK_TRIES, Chat, RequestFailed
from graph_agent.models.errors import ProviderError
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Spending, Usage
from graph_agent.plumbing.progress import Progress
from graph_agent.training.client import ModelRequest, intercept_calls
from graph_agent.training.config import BaseConfig
from graph_agent.training.run.store import RunStore, fingerprint

PROBE = "probe"
"""The phase of the calls that only check a model."""


class StopRun(BaseException):
    """Stops the run. Not an Exception, which gepa or a plugin would catch and take for bad play."""


class RunInterrupted(StopRun):
    """`Trainer.stop` was called."""


class OverBudget(StopRun):
    """The budget is spent. Its text says which limit."""


class RunFailed(StopRun):
    """Carries an error past gepa and plugins, to be raised by `Trainer.train`."""

    def __init__(self, error: Exception) -> None:
        self.error = error


@contextmanager
def stop_run_on_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise RunFailed(error) from error


class CallRecorder:
    """Answers a model call from the store if it was made before, or else makes it within the budget and stores it."""

    def __init__(self, store: RunStore, config: BaseConfig, stopping: threading.Event, progress: Progress) -> None:
        self._store, self.config, self.stopping, self._progress = store, config, stopping, progress
        self._lock = threading.Lock()
        self._in_flight = 0
        self._actor_has_answered = store.has_answered("actor")
        self.spent = sum(store.usage().values(), Usage())
        self.reserve = Usage()
        """The part of the budget that is set aside for the final test."""

    def _check_stop(self) -> None:
        if self.stopping.is_set():
            raise RunInterrupted

    @contextmanager
    def scope(self, phase: str, name: str) -> Iterator[None]:
        """Record the calls of one named piece of work. On a repeat, a request's n-th use gets its n-th stored reply."""
        asked: Counter[str] = Counter()
        stops: list[StopRun] = []

        def handle(chat: Chat, request: ModelRequest) -> Reply:
            digest = fingerprint(name, *request)
            with self._lock:
                asked[digest] += 1
                key = f"{digest}/{asked[digest]}"
            try:
                with stop_run_on_error():
                    return self._stored(chat, request, key) or self._ask_checked(chat, request, key, phase)
            except StopRun as stop:
                stops.append(stop)
                raise

        self._check_stop()
        try:
            with intercept_calls(handle):
                yield
        except Exception:
            if not stops:
                raise
        if stops:  # it ended only a plugin's own thread, so what the plugin did next is no true result
            raise stops[0]

    def _stored(self, chat: Chat, request: ModelRequest, key: str) -> Reply | None:
        """An actor's reply stands, whatever it was. Another role that gave no answer is asked again."""
        reply = self._store.reply(key, chat.spec.max_tokens)
        return reply if reply and (reply.text or request.role == "actor") else None

    def _ask_checked(self, chat: Chat, request: ModelRequest, key: str, phase: str) -> Reply:
        """The actor's first real request is its start-up check: nothing is scored until it has given an answer."""
        for _ in range(CHECK_TRIES):
            is_check = phase == PROBE or (request.role == "actor" and not self._actor_has_answered)
            reply = self._ask(chat, request, key, phase, is_check)
            if reply.text and request.role == "actor":
                self._actor_has_answered = True
            if reply.text or not is_check:
                return reply
        raise ProviderError(f"The {request.role}'s model {chat.why_unusable(reply)}")

    def _ask(self, chat: Chat, request: ModelRequest, key: str, phase: str, is_check: bool) -> Reply:
        retry, failures = RetryPolicy.for_outage(chat.spec.timeout), 0
        while True:
            try:
                reply = self._send(chat, request, key, phase, is_check)
                break
            except GleeError as error:
                said = redact(f"The {request.role}'s model: {error}")
                kind = error.failure.kind if isinstance(error, RequestFailed) and error.failure else None
                if kind in ("request", "too_long") and request.role == "critic":
                    said += ' If the episode is too long for it, lower "max_episode_chars".'
                failures += 1
                if not (kind == "busy" or (kind == "empty" and not is_check)) or failures > retry.retries:
                    raise type(error)(said) from None
                pause = max(getattr(error, "retry_after", 0), retry.pause(failures))
            self._progress.say(f"{said} Waiting {pause:.0f} s.")
            self.stopping.wait(pause)
        if self.config.max_cost is not None and reply.usage.cost is None:
            raise UsageError(
                f'The {request.role}\'s model {chat} has no known price, so "max_cost" could never stop it. '
                'Give it an "input_price" and an "output_price", or use "token_budget".'
            )
        self._progress.show_status(str(self.spent))
        return reply

    def _send(self, chat: Chat, request: ModelRequest, key: str, phase: str, is_check: bool) -> Reply:
        self._check_budget()
        kept, usage = None, Usage()
        try:
            reply = chat.ask_sync(request.system, request.user, request.schema)
            kept, usage = reply if reply.text or not is_check else None, reply.usage
            return reply
        except ProviderError as error:
            usage = error.usage or usage
            raise
        finally:
            with self._lock:
                self._in_flight -= 1
                self.spent += usage
            self._store.add_call(key, phase, request.role, kept, usage)

    def _check_budget(self) -> None:
        self._check_stop()
        with self._lock:
            committed = self.spent + self.reserve
            if self.config.max_calls is not None and committed.calls + self._in_flight >= self.config.max_calls:
                raise OverBudget(f"the budget of {self.config.max_calls:,} model calls is spent")
            if reached := Spending(self.config.max_cost, self.config.token_budget).reached(committed):
                raise OverBudget(reached)
            self._in_flight += 1
