"""The event loop that async policies run on.

It has a thread of its own, so it works beside a notebook's loop, and it lasts as long as the process, since a
policy's HTTP client stays bound to the loop that it first ran on. Only a call that never lets go of it ends it.
"""

import asyncio
import math
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

from graph_agent.evaluation.game import OutOfTime
from graph_agent.evaluation.threads import Abandoned, stop_thread
from graph_agent.policies.functions import failure

T = TypeVar("T")

_LOOK_SECONDS = 0.25
"""How often, at the least, a waiting caller looks at the clock and at the loop."""


class _Loop:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.given_up = False
        self._thread = threading.Thread(target=self._run, name="glee-eval-loop", daemon=True)
        self._thread.start()

    def give_up(self) -> None:
        with _lock:
            if not self.given_up:
                self.given_up = True
                self.loop.call_soon_threadsafe(self.loop.stop)
                stop_thread(self._thread)

    def _run(self) -> None:
        with suppress(Abandoned), asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.get_loop().run_forever()


class _LoopGivenUp(Exception):
    """Another game's call has blocked the loop, so this one gets its time anew on a fresh loop."""


_lock = threading.Lock()
_current: _Loop | None = None


def wait_for(call: Callable[[], Awaitable[T]], seconds: float, ended: Callable[[], bool] = lambda: False) -> T:
    """The result of `call()`, or `OutOfTime` with the call cancelled. Any thread but the loop's may wait.

    An `async def` that blocks holds up all the others. That is not their fault, so their clocks wait for it.
    """
    while True:
        with suppress(_LoopGivenUp):
            return _wait_on(_shared_loop(), call, seconds, ended)


def _wait_on(shared: _Loop, call: Callable[[], Awaitable[T]], seconds: float, ended: Callable[[], bool]) -> T:
    own: asyncio.Task[Any] | None = None
    deadline = math.inf
    answer: Future[T] = Future()  # the task's own future would be set only after the loop's other work

    async def run() -> None:
        nonlocal own, deadline
        own, deadline = asyncio.current_task(), time.monotonic() + seconds
        try:
            answer.set_result(await call())
        except asyncio.CancelledError as error:
            answer.set_exception(failure(error))
        except BaseException as error:  # SystemExit too, which would end the loop
            answer.set_exception(error)

    task = asyncio.run_coroutine_threadsafe(run(), shared.loop)
    holder, held_since, looked = None, 0.0, time.monotonic()
    try:
        while not wait([answer], min(_LOOK_SECONDS, seconds / 10)).done and not shared.given_up:
            now, running = time.monotonic(), asyncio.current_task(shared.loop)
            if running is None or running is not holder:
                holder, held_since = running, now
            if running is not None and running is not own:
                deadline += now - looked
                if now - held_since > 2 * seconds:  # its own caller has left
                    shared.give_up()
            looked = now
            if ended():
                raise OutOfTime
            if now > deadline and (running is not own or held_since < now):
                if running is own:
                    shared.give_up()
                raise OutOfTime
        if shared.given_up:
            raise _LoopGivenUp
        return answer.result()
    finally:
        if not answer.done():
            with suppress(RuntimeError):  # the loop may have closed
                task.cancel()


def _shared_loop() -> _Loop:
    global _current
    with _lock:
        if _current is None or _current.given_up:
            _current = _Loop()
        return _current
