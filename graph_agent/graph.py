"""The supervisor: it fills free slots, starts a game graph for each new game, and never waits for one.

Each game is a task of its own and not a `Send`, because a `Send` waits for its slowest branch.
"""

import asyncio
import contextvars
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Any, Literal

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime, get_runtime

from glee_mcp.client import GleeAPIError, seconds_until
from glee_mcp.errors import FAMILY_NOT_DEALT, RETRYABLE_CODES, GleeError, UsageError
from glee_mcp.games import LOST_OUTCOME, Inherited, LobbyReply, counted
from glee_mcp.settings import load_settings, now
from graph_agent.context import Context
from graph_agent.game_graph import FATAL_CODES, NO_STEP_LIMIT, game_graph
from graph_agent.plumbing.threads import in_thread
from graph_agent.plumbing.tracebacks import cause_of
from graph_agent.policies.base import check_policy
from graph_agent.policies.loading import load_policy
from graph_agent.runtime.closing_table import show_closing_table
from graph_agent.runtime.session import Session
from graph_agent.state import SupervisorState

SOON_TURNS = 60
"""A season that opens within this many turn lengths (2 hours) is waited for."""
QUIET_TURNS = 0.25
"""After this many turn lengths in which nothing happened, the run says what it is waiting for."""

_unfinished: dict[object, Session] = {}
"""The sessions of runs that stopped at a breakpoint or were cancelled, by their LangGraph thread."""


async def connect(state: SupervisorState, runtime: Runtime[Session]) -> SupervisorState:
    """Check the policy, then clear the queues of whatever an earlier run left, so that the count is exact."""
    session, plan = runtime.context, runtime.context.plan
    lobby = LobbyReply(platform=session.settings.platform, games=[], waiting=[], queued=[], unseen=0)
    try:
        await check_policy(session.policy, session.account, session.spending)
        while not session.draining:
            try:
                lobby = await session.server.call("leave_queue")
                break
            except GleeError as error:
                if error.code not in ("busy", "rate_limited") or session.is_stalled:
                    raise
                session.warn(str(error))
    except GleeError as error:
        session.abandon(error)
    if (capacity := session.timing.capacity) and capacity < plan.concurrency:
        session.progress.say(
            f"The rate limit of {session.timing.rate_limit} serves {capacity} games at once in time, "
            f"so that is the limit, not concurrency {plan.concurrency}."
        )
    if inherited := len(lobby["games"]) + len(lobby["waiting"]) + lobby["unseen"]:
        session.progress.say(f"First finishing {counted(inherited, 'game')} that an earlier run left open.")
    for family, settings in session.practice.items():
        session.progress.say(f"Games of {family} are unrated practice, with {settings}.")
    session.progress.begin("Games", None if plan.games is None else plan.games + inherited)
    for note in lobby.get("notes", ()):  # the games of an earlier run that ended without it
        session.progress.say(note)
    session.began = now()
    starts = session.first_server = session.server.starts
    return {"lobby": lobby, "closed_until": 0.0, "servers": starts, "confirmed_idle": not starts}


async def start_games(state: SupervisorState, runtime: Runtime[Session]) -> SupervisorState:
    """Give each new game a graph of its own, and begin the drain when a limit is reached."""
    session, plan, lobby = runtime.context, runtime.context.plan, state["lobby"]
    _adopt(session, lobby)
    note = f"{len(session.tasks)} open, {len(lobby['queued']) + lobby['unseen']} queued. Ctrl+C finishes them"
    session.progress.show_status(note, log=False)
    if unreadable := lobby.get("unreadable"):
        failure = GleeError(next(iter(unreadable.values())))
        failure.code = "bad_reply"
        session.drain("a game cannot be read", failure)
    elif session.started.total() >= session.wanted:
        session.drain("all the games that were asked for have started")
    elif plan.max_time is not None and now() - session.began >= plan.max_time:
        session.drain("the time is up")
    if session.idle_seconds >= session.timing.turn * QUIET_TURNS and (awaited := _awaited(lobby)):
        session.warn(f"Waiting for {awaited}.")
    if session.draining and session.is_stalled:
        waited = f"Waited too long for {_awaited(lobby) or 'the platform'}"
        session.abandon(GleeError(f"{waited}. Run again to finish the open games."))
    return {"started": dict(session.started)}


async def next_step(state: SupervisorState, runtime: Runtime[Session]) -> Literal["join", "leave", "wait", "close"]:
    session, lobby = runtime.context, state["lobby"]
    if session.abandoned:
        return "close"
    if state["servers"] != session.server.starts or (session.draining and lobby["queued"]):
        return "leave"
    if not session.draining:
        return "join" if _family_to_join(state, runtime.context) else "wait"
    if _playable(session, lobby) or _still_to_show(lobby):
        return "wait"
    return "close" if state["confirmed_idle"] else "leave"


async def join(state: SupervisorState, runtime: Runtime[Session]) -> SupervisorState:
    session, family = runtime.context, _family_to_join(state, runtime.context)
    if family is None or session.draining:
        return {}
    try:
        practice = {"settings": session.practice[family]} if family in session.practice else {}
        waiting = 5 if session.settings.local or practice else 0
        return {"lobby": await session.call("queue", {"game_family": family, "wait_seconds": waiting, **practice})}
    except GleeError as error:
        pause = 0.0 if _drop_family(session, error) else _pause_for(session, error)
        return {**await _read_lobby(session), "closed_until": now() + pause}


async def leave(state: SupervisorState, runtime: Runtime[Session]) -> SupervisorState:
    """Leave every queue, and have the platform count the open games."""
    session = runtime.context
    idle = not _playable(session, state["lobby"])
    try:
        lobby = await session.call("leave_queue")
    except GleeError as error:
        await session.sleep(_pause_for(session, error))
        return await _read_lobby(session)
    nothing_open = not (
        _open_games(lobby).keys() - session.given_up - set(lobby.get("unreadable", ())) or _still_to_show(lobby)
    )
    confirmed_idle = session.draining and idle and nothing_open
    return {"lobby": lobby, "servers": session.server.starts, "confirmed_idle": confirmed_idle}


async def wait(state: SupervisorState, runtime: Runtime[Session]) -> SupervisorState:
    """Sleep until a game ends or a new one may have shown. Looking at the lobby costs no platform request."""
    session, lobby = runtime.context, state["lobby"]
    soon = min(max(session.timing.shortest_gap, 0.02), 0.5)
    await session.sleep(soon if lobby["queued"] or lobby["unseen"] else min(session.timing.turn / 60, 1.0))
    return await _read_lobby(session)


async def close(state: SupervisorState, runtime: Runtime[Session]) -> SupervisorState:
    """Sum the run up, and raise what ended it, if anything did."""
    session = runtime.context
    unfinished = list(dict.fromkeys([*session.tasks, *session.given_up, *state["lobby"].get("unreadable", ())]))
    for task in session.tasks.values():
        task.cancel()
    with suppress(GleeError):
        if session.abandoned and state["lobby"]["queued"]:
            session.progress.say("Leaving the queues.")
            lobby = await session.server.call("leave_queue")
            unfinished = list(dict.fromkeys([*unfinished, *_open_games(lobby)]))
        elif not session.abandoned and session.server.starts:
            session.stats = await session.call("stats")
    summary = session.summary = session.sum_up(unfinished)
    await in_thread(show_closing_table, session, summary)  # it opens a file, which LangGraph's server forbids here
    if session.failure:
        session.failure.summary = summary
        raise session.failure
    return {"summary": summary}


class Supervisor(CompiledStateGraph[Any, Any, Any, Any]):
    """Its caller gives a `Context` (or a ready `Session`), and its nodes get the `Session` as their context.

    No node runs when a run is cancelled or meets a breakpoint, so only `astream`, which every way of running a graph
    passes through, can clean up.
    """

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, *, context: Any = None, **options: Any
    ) -> AsyncIterator[Any]:
        thread = ensure_config(config)["configurable"].get("thread_id")
        session = _unfinished.pop(thread, None)
        if isinstance(input, dict) or isinstance(context, Session):
            session = context if isinstance(context, Session) else await _new_session(context)
        elif session is None:
            raise UsageError(
                "There is no run to resume: it is over, or its server was restarted. Start a new one, with the input "
                "{}; it takes up any open games."
            )
        try:
            session.open()
            for game_id in session.tasks:  # those that a cancellation stopped
                _start_game(session, game_id)
            async with aclosing(super().astream(input, config, context=session, **options)) as chunks:  # type: ignore[type-var]
                async for chunk in chunks:
                    yield chunk
            if session.summary is None:
                await _finish_at_breakpoint(session)
        finally:
            if session.summary is None and thread is not None:
                _unfinished[thread] = session
            closing = asyncio.create_task(session.close())
            while not closing.done():  # the next run needs the key, so a second cancellation must not cut this short
                with suppress(asyncio.CancelledError):
                    await asyncio.shield(closing)


async def _new_session(context: Any) -> Session:
    """With the usual settings, and the policy that the context names. It reads files, and can take long."""
    if context is None:
        with suppress(RuntimeError, AttributeError):  # as a subgraph, it has its parent's
            context = get_runtime().context
    plan = context if isinstance(context, Context) else Context(**context or {})
    return await in_thread(lambda: Session(plan, load_settings(local=plan.local), load_policy(plan.policy)))


async def _finish_at_breakpoint(session: Session) -> None:
    """Leave the queues and finish the open games, whose clocks would not wait."""
    with suppress(GleeError):
        if session.server.running:
            _adopt(session, await session.server.call("leave_queue"))
    if session.tasks:
        await asyncio.wait(session.tasks.values())


def _adopt(session: Session, lobby: LobbyReply) -> None:
    """Start playing each game that is new or shows again, and count this run's own."""
    inherited = _inherited(session, lobby)["games"]
    for game_id, family in _open_games(lobby).items():
        if game_id not in session.seen:
            session.seen.add(game_id)
            _start_game(session, game_id)
            if game_id in inherited:
                session.inherited[game_id] = family
            else:
                session.started[family] += 1
        elif session.lost.get(game_id) == LOST_OUTCOME and game_id not in session.tasks:
            session.found_again(game_id)
            _start_game(session, game_id)
    if session.server.starts == session.first_server:
        for game_id in session.inherited.keys() - inherited:  # it has turned out to come of our own join
            session.started[session.inherited.pop(game_id)] += 1


def _inherited(session: Session, lobby: LobbyReply) -> Inherited:
    told = lobby.get("inherited") if session.server.starts == session.first_server else None
    return told or Inherited(games=[], unseen=0)


def _start_game(session: Session, game_id: str) -> None:
    # With a fresh context, LangGraph does not take the game for a subgraph of this step.
    session.tasks[game_id] = asyncio.create_task(_play(session, game_id), context=contextvars.Context())


async def _play(session: Session, game_id: str) -> None:
    try:
        await game_graph.ainvoke({"game_id": game_id}, context=session)
    except GleeError as error:
        if error.code in FATAL_CODES:
            session.abandon(error)
            return
        session.progress.say(f"Game {game_id} is lost: {error}")
        session.lost[game_id] = LOST_OUTCOME
    except Exception as error:
        session.given_up.append(game_id)
        session.drain("a game failed", GleeError(f"Game {game_id} was left open after {cause_of(error)}. Run again."))
    del session.tasks[game_id]
    session.wake.set()


def _open_games(lobby: LobbyReply) -> dict[str, str]:
    """Each open game's family, by its id. The lobby does not tell that of a game on the opponent's turn."""
    return {game["game_id"]: game["game_family"] for game in lobby["games"]} | dict.fromkeys(lobby["waiting"], "")


def _playable(session: Session, lobby: LobbyReply) -> set[str]:
    """The ids of the games in flight that can be read."""
    return session.tasks.keys() - lobby.get("unreadable", {}).keys()


def _still_to_show(lobby: LobbyReply) -> bool:
    """Whether a game may yet show. An unreadable one is among the unseen until it has been read once."""
    return lobby["unseen"] > len(lobby.get("unreadable", {}).keys() - _open_games(lobby).keys())


def _awaited(lobby: LobbyReply) -> str:
    """What the run is waiting for, in words; empty if for nothing but its own moves."""
    parts = [
        lobby["waiting"] and f"a turn in {counted(len(lobby['waiting']), 'game')}",
        lobby["queued"] and f"a game to begin in {', '.join(lobby['queued'])}",
        lobby["unseen"] and f"{counted(lobby['unseen'], 'game')} that the platform counts as open but has not shown",
    ]
    return " and ".join(str(part) for part in parts if part)


def _drop_family(session: Session, error: GleeError) -> bool:
    """If `error` says that the arena does not deal a family, go on without it. False if there is no other to play."""
    if not isinstance(error, GleeAPIError) or error.code != FAMILY_NOT_DEALT:
        return False
    family = error.detail["game_family"]
    session.families = [each for each in session.families if each != family]
    if session.families:
        session.progress.say(f"This arena deals no {family} games, so they are left out.")
    return bool(session.families)


def _family_to_join(state: SupervisorState, session: Session) -> str | None:
    """The family with the fewest games so far, if a slot is free. A join or an unseen game holds a slot too."""
    plan, lobby, started = session.plan, state["lobby"], session.started
    coming = len(lobby["queued"]) + lobby["unseen"]
    own = started.total() + coming - _inherited(session, lobby)["unseen"]
    slots = min(plan.concurrency, session.timing.capacity or plan.concurrency)
    if now() < state["closed_until"] or len(session.tasks) + coming >= slots or own >= session.wanted:
        return None
    if not plan.requeue and own > started.total() + len(lobby["queued"]):  # an unseen game's family is not told
        return None
    free = [
        family for family in session.families if family not in lobby["queued"] and (plan.requeue or not started[family])
    ]
    return min(free, key=lambda family: started[family], default=None)


def _pause_for(session: Session, error: GleeError) -> float:
    """How long to wait after an error. One that is not worth retrying ends the run."""
    turn, wait = session.timing.turn, seconds_until(error.retry_at)
    if error.code in RETRYABLE_CODES:
        if not session.abandoned:
            session.warn(f"Waiting for the platform: {error}")
        return turn / 60
    opens_soon = error.code == "competition_not_open" and wait is not None and wait <= SOON_TURNS * turn
    if error.code == "agent_cooldown" or opens_soon:
        session.warn(f"{error} Waiting here until then.")
        return turn / 2 if wait is None else max(wait, turn / 60)
    if error.code in FATAL_CODES or session.draining:
        session.abandon(error)
    else:
        session.drain("the platform takes no more joins", error)
    return 0.0


async def _read_lobby(session: Session) -> SupervisorState:
    try:
        return {"lobby": await session.call("pending_games", {"wait_seconds": 0})}
    except GleeError as error:
        await session.sleep(_pause_for(session, error))
        return {}


_builder: StateGraph[SupervisorState, Any] = StateGraph(SupervisorState, context_schema=Context)
for _node in (connect, start_games, join, leave, wait, close):
    _builder.add_node(_node.__name__, _node)
_builder.add_edge(START, "connect")
for _name in ("connect", "join", "leave", "wait"):
    _builder.add_edge(_name, "start_games")
_builder.add_conditional_edges("start_games", next_step)
_builder.add_edge("close", END)
graph = Supervisor(**vars(_builder.compile(name="supervisor").with_config(NO_STEP_LIMIT)))
