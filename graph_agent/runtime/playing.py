"""Running the agent from Python: `run` and `arun`, and what the command shares with them."""

import asyncio
import signal

from glee_mcp.errors import UsageError
from glee_mcp.games import GivenSettings
from glee_mcp.settings import load_settings
from graph_agent.context import Context
from graph_agent.graph import graph
from graph_agent.plumbing.threads import run_blocking
from graph_agent.policies.loading import PolicySpec, load_policy
from graph_agent.runtime.session import Session
from graph_agent.state import RunSummary


def run(
    strategy: PolicySpec = "advisor",
    game_families: list[str] | None = None,
    poll_interval: float = 2.0,
    max_games: int | None = None,
    max_time: float | None = None,
    requeue: bool = True,
    concurrency: int = 1,
    *,
    local: bool = False,
    seed: int | None = None,
    settings: GivenSettings = None,
) -> RunSummary:
    """Play until a limit is reached or Ctrl+C, finish the open games, and return what `play --json` prints.

    It is called like glee-sdk's `run`, with the key and the platform from the settings. It also works where an event
    loop is running, as in a notebook.

    Args:
        strategy: A function of the pending game (sync or async), a model player, or a name as for `--policy`. A file
            runs in a process of its own; all else runs in this one.
        game_families: The families to play, in turn. Default: the platform's three.
        poll_interval: The longest gap between polls, in seconds, while the request budget has room.
        max_games: Start exactly this many games.
        max_time: Start no game after this many seconds.
        requeue: If false, each family is played only once.
        concurrency: The most games at once.
        local: Play in the local arena, whatever key is set.
        seed: Makes the local arena repeat.
        settings: Game settings such as {"max_rounds": 6}, for our arena only. A family that has any of them plays
            unrated practice games.
    """
    plan = Context("", game_families or [], max_games, max_time, concurrency, requeue, local)
    plan.use_settings(settings)
    return play_blocking(_session(plan, strategy, poll_interval, seed, own_loop=False))


async def arun(
    strategy: PolicySpec = "advisor",
    game_families: list[str] | None = None,
    poll_interval: float = 2.0,
    max_games: int | None = None,
    max_time: float | None = None,
    requeue: bool = True,
    concurrency: int = 1,
    *,
    local: bool = False,
    seed: int | None = None,
    settings: GivenSettings = None,
) -> RunSummary:
    """`run`, with the same parameters, in your event loop. An async strategy runs there too, and must not block.

    Cancelling it finishes the open games first; cancelling it again does not.
    """
    plan = Context("", game_families or [], max_games, max_time, concurrency, requeue, local)
    plan.use_settings(settings)
    session = _session(plan, strategy, poll_interval, seed, own_loop=True)
    playing = asyncio.create_task(_play(session))
    cancelled = None
    while not playing.done():
        try:
            await asyncio.wait([playing])
        except asyncio.CancelledError as error:
            cancelled = error
            session.interrupt("the run was cancelled")
    if cancelled:
        raise cancelled from playing.exception()
    return playing.result()


def play_blocking(session: Session) -> RunSummary:
    """Play on a thread of its own, which leaves this one for signals."""

    def on_signal(number: int) -> None:
        # Only a second Ctrl+C is meant: a supervisor or a closing shell can deliver its one signal twice.
        why = "Ctrl+C (again to stop at once)" if number == signal.SIGINT else "asked to stop"
        session.interrupt(why, insists=number == signal.SIGINT)

    return run_blocking(_play(session), on_signal)


def _session(plan: Context, strategy: PolicySpec, poll_interval: float, seed: int | None, own_loop: bool) -> Session:
    if not poll_interval >= 0:
        raise UsageError("poll_interval must be a number of seconds, 0 or more.")
    settings = load_settings(local=plan.local, flags={"GLEE_SEED": seed})
    flags = [f"--poll-interval={poll_interval}"]
    return Session(plan, settings, load_policy(strategy), own_loop=own_loop, server_flags=flags)


async def _play(session: Session) -> RunSummary:
    with session.progress:
        summary: RunSummary = (await graph.ainvoke({}, context=session))["summary"]
    return summary
