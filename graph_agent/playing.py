"""Running the agent from Python: `run` and `arun`, and what the command shares with them."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.settings import load_settings
from graph_agent.context import Context, Session
from graph_agent.graph import graph
from graph_agent.policies import FunctionPolicy, Policy, Strategy, load_policy
from graph_agent.policies.functions import is_async
from graph_agent.progress import Progress


def run(
    strategy: Strategy | Policy | str = "advisor",
    game_families: list[str] | None = None,
    poll_interval: float = 2.0,
    max_games: int | None = None,
    max_time: float | None = None,
    requeue: bool = True,
    concurrency: int = 1,
    *,
    local: bool = False,
    seed: int | None = None,
) -> Json:
    """Play until a limit is reached or Ctrl+C, finish the open games, and return what `play --json` prints.

    The parameters are those of glee-sdk's `run`. `strategy` is a function of the pending game, sync or async, a
    model player, or a name as for `--policy`. `max_games` is exact, `concurrency` is a ceiling, and
    `poll_interval` is the longest gap between polls while the request budget has room. The key and the platform
    come from the settings. It also works where an event loop is running, as in a notebook.
    """
    plan = _plan(strategy, game_families, poll_interval, max_games, max_time, requeue, concurrency, local, seed)
    return _outcome(plan.session, play_blocking(plan))


async def arun(
    strategy: Strategy | Policy | str = "advisor",
    game_families: list[str] | None = None,
    poll_interval: float = 2.0,
    max_games: int | None = None,
    max_time: float | None = None,
    requeue: bool = True,
    concurrency: int = 1,
    *,
    local: bool = False,
    seed: int | None = None,
) -> Json:
    """`run` in your event loop. Cancelling it finishes the open games first; cancelling it again does not."""
    plan = _plan(strategy, game_families, poll_interval, max_games, max_time, requeue, concurrency, local, seed)
    playing = asyncio.create_task(_play(plan))
    cancelled = None
    while not playing.done():
        try:
            await asyncio.wait([playing])
        except asyncio.CancelledError as error:
            cancelled = error
            _interrupt(plan.session, "the run was cancelled")
    if cancelled:
        raise cancelled
    return _outcome(plan.session, playing.result())


def play_blocking(plan: Context) -> Json:
    """Play on a thread of its own, which leaves this one for signals and for an event loop that it may have."""
    session, loop = plan.session, asyncio.new_event_loop()
    summary: Future[Json] = Future()
    over = threading.Event()

    def work() -> None:
        try:
            summary.set_result(loop.run_until_complete(_play(plan)))
        except BaseException as error:
            summary.set_exception(error)
        finally:
            _wind_up(loop)
            over.set()

    def on_signal(number: int) -> None:
        # Only a second Ctrl+C is meant: a supervisor or a closing shell can deliver its one signal twice.
        if not loop.is_closed():
            why = "Ctrl+C (again to stop at once)" if number == signal.SIGINT else "asked to stop"
            loop.call_soon_threadsafe(_interrupt, session, why, number == signal.SIGINT)

    with _signals(on_signal), _on_a_loop_of_its_own(session.policy):
        threading.Thread(target=work, name="glee-agent", daemon=True).start()
        while not over.wait(0.1):  # an endless wait would keep Windows from delivering Ctrl+C
            pass
    return summary.result()


def _plan(
    strategy: Strategy | Policy | str,
    families: list[str] | None,
    poll_interval: float,
    games: int | None,
    max_time: float | None,
    requeue: bool,
    concurrency: int,
    local: bool,
    seed: int | None,
) -> Context:
    if not poll_interval >= 0:
        raise UsageError("poll_interval must be a number of seconds, 0 or more.")
    settings, policy = load_settings(local=local, flags={"GLEE_SEED": seed}), load_policy(strategy)
    plan = Context(policy.name, families or [], games, max_time, concurrency, requeue, local)
    plan.session = Session(settings, policy, progress=Progress(games), poll_interval=poll_interval)
    return plan


async def _play(plan: Context) -> Json:
    session = plan.session
    session.progress.start()
    try:
        summary: Json = (await graph.ainvoke({}, context=plan))["summary"]
    finally:
        session.progress.stop()
        await session.server.close()
    session.progress.summarise(summary, session.recent, session.fallbacks, session.policy.usage)
    return summary


def _outcome(session: Session, summary: Json) -> Json:
    if session.failure:
        raise session.failure
    return summary


def _interrupt(session: Session, why: str, insists: bool = True) -> None:
    if session.interrupted and insists:
        session.abandon()
    else:
        session.interrupted = True
        session.drain(why, announce=True)


@contextmanager
def _signals(handle: Callable[[int], None]) -> Iterator[None]:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup means play on
        numbers.append(signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.signal(number, lambda number, _: handle(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _on_a_loop_of_its_own(policy: Policy) -> Iterator[None]:
    """An async function that blocks would otherwise stop the clock that lets the advisor move in time."""
    if not (isinstance(policy, FunctionPolicy) and is_async(policy.function)):
        yield
        return
    function, loop = policy.function, asyncio.new_event_loop()

    async def guarded(game: Json) -> Any:
        try:
            return await function(game)
        except SystemExit as error:  # it would end the loop
            raise RuntimeError(f"called exit({error.code})") from None

    async def elsewhere(game: Json) -> Any:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(guarded(game), loop))

    def work() -> None:
        loop.run_forever()
        _wind_up(loop)

    threading.Thread(target=work, name="glee-policy", daemon=True).start()
    policy.function = elsewhere
    try:
        yield
    finally:
        policy.function = function
        loop.call_soon_threadsafe(loop.stop)


def _wind_up(loop: asyncio.AbstractEventLoop) -> None:
    """Close a loop without waiting long for a policy that ignores its cancellation."""
    if left := asyncio.all_tasks(loop):
        for task in left:
            task.cancel()
        loop.run_until_complete(asyncio.wait(left, timeout=1))
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()
