"""How a run asks its models: through the recorder, with outages waited out, and the exceptions that stop the run."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.settings import RetryPolicy
from glee_mcp.text import redact
from graph_agent.models.calls import CallScope, usage_of_calls
from graph_agent.models.chat import CHECK_TRIES, Chat
from graph_agent.models.errors import ProviderError
from graph_agent.models.recorder import POLL_SECONDS, Account, CallRefused, Recorder
from graph_agent.models.responses import Reply
from graph_agent.plumbing.progress import Progress
from graph_agent.training.client import ModelRequest, intercept_calls
from graph_agent.training.run.store import RunStore


class StopRun(BaseException):
    """Stops the run. Not an Exception, which gepa or a plugin would catch and take for bad play."""


class RunInterrupted(StopRun):
    """`Trainer.stop` was called."""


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


class Asker:
    """Answers the calls of a run's environment and coach. Each phase and role has an account."""

    def __init__(self, recorder: Recorder, store: RunStore, stopping: threading.Event, progress: Progress) -> None:
        self._recorder, self._store, self._stopping, self._progress = recorder, store, stopping, progress
        self._account = cache(lambda phase, role: Account(recorder, (phase, role)))

    @contextmanager
    def scope(self, phase: str, name: str) -> Iterator[None]:
        """Answer the calls of one named piece of work."""
        work, stops = CallScope(name=name), list[BaseException]()

        def handle(chat: Chat, request: ModelRequest) -> Reply:
            try:
                with stop_run_on_error():
                    return self._ask_checked(chat, request, work.key(*request), phase)
            except (StopRun, CallRefused) as stop:
                stops.append(stop)
                raise

        if self._stopping.is_set():
            raise RunInterrupted
        try:
            with intercept_calls(handle):
                yield
        except Exception:
            if not stops:
                raise
        if stops:  # it ended only a plugin's own thread, so what the plugin did next is no true result
            raise stops[0]

    def _ask_checked(self, chat: Chat, request: ModelRequest, key: str | None, phase: str) -> Reply:
        """Nothing is scored until the model has passed its start-up check."""
        for _ in range(CHECK_TRIES):
            reply = self._ask(chat, request, key, phase)
            if reply.text or not self._store.is_check(phase, request.role):
                return reply
        raise ProviderError(f"The {request.role}'s model {chat.why_unusable(reply)}")

    def _ask(self, chat: Chat, request: ModelRequest, key: str | None, phase: str) -> Reply:
        retry, failures = RetryPolicy.for_outage(chat.spec.timeout), 0
        while True:
            try:
                reply = self._send(chat, request, key, self._account(phase, request.role))
                break
            except GleeError as error:
                said = redact(f"The {request.role}'s model: {error}")
                kind = error.failure.kind if isinstance(error, ProviderError) and error.failure else None
                if kind in ("request", "too_long") and request.role == "critic":
                    said += ' If the episode is too long for it, lower "max_episode_chars".'
                failures += 1
                may_pass = kind == "busy" or (kind == "empty" and not self._store.is_check(phase, request.role))
                if not may_pass or failures > retry.retries:
                    raise type(error)(said) from None
                pause = max(getattr(error, "retry_after", 0), retry.pause(failures))
            self._progress.say(f"{said} Waiting {pause:.0f} s.")
            self._stopping.wait(pause)
        self._progress.show_status(str(self._recorder.spent))
        return reply

    def _send(self, chat: Chat, request: ModelRequest, key: str | None, account: Account) -> Reply:
        while not account.admit():
            time.sleep(POLL_SECONDS)
        scope = CallScope(account)
        try:
            if self._stopping.is_set():
                raise RunInterrupted
            with scope:
                reply = chat.ask_sync(request.system, request.user, request.schema, key)
        finally:
            account.release(usage_of_calls(scope.calls))
            if self._recorder.failure:
                raise RunFailed(self._recorder.failure)
        if scope.calls and self._recorder.spending.max_cost is not None and reply.usage.cost is None:
            raise UsageError(
                f'{chat} has no known price, so "max_cost" could never stop it. '
                'Give it an "input_price" and an "output_price", or use "token_budget".'
            )
        return reply
