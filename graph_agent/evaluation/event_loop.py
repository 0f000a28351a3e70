"""The event loop that async policies run on.

It has a thread of its own, so it works beside a notebook's loop, and it lasts as long as the process, since a
policy's HTTP client stays bound to the loop that it first ran on.
"""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future, wait
from typing import Any, TypeVar

from graph_agent.evaluation.game import OutOfTime, failure
from graph_agent.evaluation.threads import Abandoned, stop_thread

T = TypeVar("T")

_LOOK_SECONDS = 0.25
"""How often a waiting caller looks whether its run has ended, or its loop was given up."""


class _Loop:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.blocked_by: object = None
        self.thread = threading.Thread(target=self._run, name="glee-eval-loop", daemon=True)
        self.thread.start()

    def _run(self) -> None:
        self.loop.run_forever()
        for task in asyncio.all_tasks(self.loop):
            task.cancel()
        self.loop.run_until_complete(asyncio.sleep(0))


_lock = threading.Lock()
_current: _Loop | None = None


def wait_for(call: Callable[[], Awaitable[T]], seconds: float, ended: Callable[[], bool] = lambda: False) -> T:
    """The result of `call()`, or `OutOfTime` with the call cancelled. Any thread but the loop's may wait."""
    while True:
        try:
            return _wait_on(_shared_loop(), call, seconds, ended)
        except _LoopBlocked:
            continue


class _LoopBlocked(Exception):
    """Another game's call has blocked the loop, so this one gets its time anew on a fresh loop."""


def _wait_on(shared: _Loop, call: Callable[[], Awaitable[T]], seconds: float, ended: Callable[[], bool]) -> T:
    own: list[asyncio.Task[Any] | None] = []

    async def guarded() -> T | BaseException:
        own.append(asyncio.current_task())
        try:
            return await call()
        except (SystemExit, KeyboardInterrupt, Abandoned) as error:  # each would end the loop, or be logged
            return error

    started = time.monotonic()
    future = asyncio.run_coroutine_threadsafe(guarded(), shared.loop)
    while not wait([future], min(_LOOK_SECONDS, seconds)).done:
        if ended() or shared is not _current or time.monotonic() - started >= seconds:
            future.cancel()
            if not ended() and _is_blocked(shared, seconds) and shared.blocked_by not in own:
                raise _LoopBlocked
            raise OutOfTime
    try:
        result = future.result()
    except CancelledError as error:
        raise failure(error) from None
    if isinstance(result, Abandoned):
        raise OutOfTime
    if isinstance(result, SystemExit | KeyboardInterrupt):
        raise result
    return result  # type: ignore[return-value]


def _is_blocked(shared: _Loop, seconds: float) -> bool:
    """Whether one task holds the loop without ever awaiting. If so, that loop is given up."""
    global _current
    if shared is not _current:
        return True
    running = asyncio.current_task(shared.loop)
    answered: Future[None] = Future()
    shared.loop.call_soon_threadsafe(answered.set_result, None)
    if wait([answered], min(seconds, 1.0)).done or running is None or asyncio.current_task(shared.loop) is not running:
        return shared is not _current
    with _lock:
        if shared is _current:
            shared.blocked_by, _current = running, None
            shared.loop.call_soon_threadsafe(shared.loop.stop)
            stop_thread(shared.thread)
    return True


def _shared_loop() -> _Loop:
    global _current
    with _lock:
        if _current is None:
            _current = _Loop()
        return _current
