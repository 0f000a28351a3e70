"""The bridges between blocking and async code. Every thread is a daemon, so that a hung call holds up no exit."""

import asyncio
import math
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from functools import partial
from typing import Any, TypeVar

from glee_mcp.processes import on_stop_signals

T = TypeVar("T")

MOST_THREADS = 4096

_background: asyncio.AbstractEventLoop | None = None
_background_lock = threading.Lock()


def start_thread(function: Callable[..., T], *arguments: object) -> Future[T]:
    """Call a function on a new thread, with no context: LangGraph would take a user's graph for our subgraph."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def call() -> None:
        try:
            outcome.set_result(function(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=call, name="glee", daemon=True).start()
    return outcome


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
    """Await a blocking call. Cancelling leaves it running."""
    return await asyncio.wrap_future(start_thread(function, *arguments))


def result_of(outcome: Future[T], seconds: float | None = None) -> T:
    """`outcome.result(seconds)` in short waits, since on Windows no signal's handler runs during a wait."""
    waited = 0.0  # counted in waits, so that the time for which a laptop was closed is left out
    while not wait([outcome], 0.1).done and waited < (seconds or math.inf):
        waited += 0.1
    return outcome.result(0)


def run_blocking(work: Coroutine[Any, Any, T], on_signal: Callable[[int], object] | None = None) -> T:
    """Run a coroutine to its end from blocking code. Ctrl+C cancels it, and waits for its cleanup.

    It gets a thread of its own, since the caller's may already run an event loop, as in a notebook. With
    `on_signal`, that is called on the coroutine's loop for each signal to stop, and nothing is cancelled.
    """
    loop = asyncio.new_event_loop()

    def on_loop(function: Callable[..., object], *arguments: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(function, *arguments)

    task = loop.create_task(work)
    with on_stop_signals(partial(on_loop, on_signal)) if on_signal else nullcontext():
        outcome: Future[T] = start_thread(_run_and_close, loop, task)
        try:
            return result_of(outcome)
        except KeyboardInterrupt:
            on_loop(task.cancel)
            wait([outcome])
            raise


def run_inline(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never waits, on this thread and with no event loop. That costs next to nothing."""
    try:
        work.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise RuntimeError("A coroutine that was run inline has tried to wait.")


def background_loop(replacing: asyncio.AbstractEventLoop | None = None) -> asyncio.AbstractEventLoop:
    """The event loop for users' async functions, which may block it without stopping our clocks.

    It lasts as long as the process, since an HTTP client stays bound to the loop that it first ran on. Only one that
    is blocked for good is replaced.
    """
    global _background
    with _background_lock:
        if _background is None or _background is replacing:
            _background = asyncio.new_event_loop()
            # LangGraph runs plain nodes there. A game that queued for a thread would lose its time.
            _background.set_default_executor(ThreadPoolExecutor(MOST_THREADS))
            start_thread(_background.run_forever)
        return _background


def _run_and_close(loop: asyncio.AbstractEventLoop, task: asyncio.Task[T]) -> T:
    try:
        return loop.run_until_complete(task)
    finally:
        # Not `asyncio.run`, which would wait for ever for a policy that ignores its cancellation.
        if left := asyncio.all_tasks(loop):
            for each in left:
                each.cancel()
            loop.run_until_complete(asyncio.wait(left, timeout=1))
        loop.run_until_complete(loop.shutdown_asyncgens())
        loop.close()
