"""Running a user's code where it can be given up: on the background event loop, or in a process of its own."""

import asyncio
import itertools
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from graph_agent.plumbing.threads import background_loop, in_thread

T = TypeVar("T")
Job = Callable[..., Coroutine[Any, Any, T]]

TICK_SECONDS = 0.05
GRACE_SECONDS = 0.5
"""How long past a call's limit a host may stay silent. One that is not frozen reports the timeout by itself."""

_reporter: ContextVar[Callable[[object], None]] = ContextVar("reporter", default=lambda event: None)


def report(event: object) -> None:
    """In a job: send an event to its caller. None is only a sign of life."""
    _reporter.get()(event)


async def run_job(job: Job[T], arguments: tuple[object, ...], reporter: Callable[[object], None]) -> T:
    _reporter.set(reporter)
    return await job(*arguments)


class WorkerLost(Exception):
    """The host of a call has died, or is `frozen`. It is `shared` if other calls were under way there."""

    def __init__(self, cause: str, *, frozen: bool, shared: bool) -> None:
        super().__init__(cause)
        self.frozen, self.shared = frozen, shared


@dataclass(slots=True)
class Call:
    """A job that was sent to a host."""

    number: int
    result: Future[Any] = field(default_factory=Future)
    events: deque[object] = field(default_factory=deque)
    has_reported: bool = False


class WorkerHost(ABC):
    """One life of a worker: a thread or a process. Other threads deliver its messages."""

    def __init__(self) -> None:
        self.calls: dict[int, Call] = {}
        self.messages = 0
        self.alive = True
        self._numbers, self._lock = itertools.count(), threading.Lock()

    def submit(self, job: Callable[..., Any], arguments: tuple[object, ...]) -> Call | None:
        """Start a job; None if the host has just died."""
        call = Call(next(self._numbers))
        call.result.set_running_or_notify_cancel()
        with self._lock:
            if not self.alive:
                return None
            self.calls[call.number] = call
        self._send(call, job, arguments)
        return call

    def deliver_event(self, number: int, event: object) -> None:
        self.messages += 1
        if call := self.calls.get(number):
            call.has_reported = True
            if event is not None:
                call.events.append(event)

    def deliver_result(self, number: int, result: object, error: BaseException | None) -> None:
        self.messages += 1
        if call := self.calls.pop(number, None):
            call.result.set_exception(error) if error else call.result.set_result(result)

    def lose(self, cause: str, *, frozen: bool = False) -> None:
        """Fail every call that is under way."""
        with self._lock:
            self.alive, numbers = False, list(self.calls)
        for number in numbers:
            self.deliver_result(number, None, WorkerLost(cause, frozen=frozen, shared=len(numbers) > 1))

    @abstractmethod
    def stop(self, *, frozen: bool = False, gently: bool = False) -> None:
        """End it, and fail its calls. With `gently`, an idle process first gets time for its exit handlers."""

    @abstractmethod
    def _send(self, call: Call, job: Job[Any], arguments: tuple[object, ...]) -> None: ...


class ThreadHost(WorkerHost):
    """The background event loop of this process. A call that hangs here cannot be ended, only left behind."""

    def __init__(self) -> None:
        super().__init__()
        self._loop = background_loop()
        self._running: set[Future[Any]] = set()

    def stop(self, *, frozen: bool = False, gently: bool = False) -> None:
        self.lose("was given up", frozen=frozen)
        for running in self._running.copy():
            running.cancel()
        if frozen and asyncio.current_task(self._loop):
            background_loop(replacing=self._loop)

    def _send(self, call: Call, job: Job[Any], arguments: tuple[object, ...]) -> None:
        def reporter(event: object) -> None:
            if not self.alive:
                raise asyncio.CancelledError  # ends a job whose hung call has come back after all
            self.deliver_event(call.number, event)

        def done(running: Future[Any]) -> None:
            self._running.discard(running)
            if not running.cancelled():
                error = running.exception()
                self.deliver_result(call.number, None if error else running.result(), error)

        running = asyncio.run_coroutine_threadsafe(run_job(job, arguments, reporter), self._loop)
        self._running.add(running)
        running.add_done_callback(done)


class Worker:
    """Sends jobs to a host, and replaces one that has died, frozen or has a hung call."""

    def __init__(self, start: Callable[[], WorkerHost] = ThreadHost, first: WorkerHost | None = None) -> None:
        self._start, self._current = start, first
        self._hosts = {first} if first else set()
        self._homes: dict[str, WorkerHost] = {}
        """Each open game's host, which holds what the policy remembers of it."""
        self._turnstile = asyncio.Lock()

    async def call(
        self,
        job: Job[T],
        *arguments: object,
        game_id: str | None = None,
        seconds: float | None = None,
        on_event: Callable[[Any], None] | None = None,
    ) -> T:
        """The result of `job(*arguments)` in the host, or `WorkerLost` if this call took the host down.

        A host that says nothing for longer than `seconds` is frozen. Nothing tells which of several calls took a host
        down, so each is then made again alone. With `on_event`, the clock starts at the job's first report.
        """
        alone = False
        while True:
            try:
                async with self._turnstile:
                    while alone and self._current and self._current.calls:
                        await asyncio.sleep(TICK_SECONDS)
                    host, call = await self._submit(job, arguments, game_id)
                    if alone:
                        return cast(T, await self._result(host, call, seconds, on_event))
                return cast(T, await self._result(host, call, seconds, on_event))
            except WorkerLost as loss:
                if alone or not loss.shared:
                    raise
                alone = True

    def call_blocking(self, function: Callable[..., T], *arguments: object, seconds: float | None) -> T:
        """`call` for a plain function in an idle process, from a job's own thread. It passes fewer threads."""
        report(None)
        while not (self._current and (call := self._current.submit(function, arguments))):
            self._current = self._start()
            self._hosts.add(self._current)
        host, waited = self._current, 0.0
        while True:
            with suppress(TimeoutError):  # `futures.wait` would cost more than a fast policy's move
                return cast(T, call.result.result(TICK_SECONDS))
            report(None)
            waited += TICK_SECONDS
            if seconds is not None and waited > seconds + GRACE_SECONDS:
                host.stop(frozen=True)

    def release(self, game_id: str, *, hung: bool = False) -> None:
        """Forget a game. A process with a `hung` call takes no new game, and is ended when its last one is over."""
        host = self._homes.pop(game_id, None)
        if hung and host is self._current and not isinstance(host, ThreadHost):
            self._current = None
        for each in self._hosts - {self._current, *self._homes.values()}:
            if not each.calls:
                self._hosts.remove(each)
                each.stop()

    def close(self) -> None:
        """End every host. It blocks while a process runs its exit handlers."""
        for host in self._hosts:
            host.stop(gently=host is self._current)
        self._current, self._hosts, self._homes, self._turnstile = None, set(), {}, asyncio.Lock()

    async def _submit(
        self, job: Job[Any], arguments: tuple[object, ...], game_id: str | None
    ) -> tuple[WorkerHost, Call]:
        host = self._homes.get(game_id or "", self._current)
        while not (host and (call := host.submit(job, arguments))):
            if self._current is None or not self._current.alive:
                self._current = await in_thread(self._start)
                self._hosts.add(self._current)
            host = self._current
        if game_id:
            self._homes[game_id] = host
        return host, call

    async def _result(
        self, host: WorkerHost, call: Call, seconds: float | None, on_event: Callable[[Any], None] | None
    ) -> Any:
        result, silence = asyncio.wrap_future(call.result), 0.0
        heard = host.messages
        try:
            while not result.done():
                await asyncio.wait([result], timeout=TICK_SECONDS)
                starting = on_event and not call.has_reported
                # Counted in ticks, so that the time for which this process was stopped is no silence of the host's.
                silence = silence + TICK_SECONDS if host.messages == heard and not starting else 0.0
                heard = host.messages
                if seconds is not None and silence > seconds + GRACE_SECONDS:
                    host.stop(frozen=True)
                while on_event and call.events:
                    on_event(call.events.popleft())
            return result.result()
        finally:
            result.cancel()
