"""One game, from its first turn to its result: observe, decide, submit, and at the end learn.

A refused move goes back to the policy once. Whatever else goes wrong, the advisor moves in time.
"""

import asyncio
import sys
from collections.abc import Coroutine
from contextvars import Context
from typing import Any, Literal, TypeVar, cast

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from glee_mcp.errors import GleeError
from glee_mcp.games import LOST_OUTCOME, Action, GameReply, GameView, PendingGame
from glee_mcp.settings import now
from glee_mcp.text import redact
from graph_agent.models.calls import usage_of_calls
from graph_agent.models.errors import ProviderError
from graph_agent.plumbing.tracebacks import cause_of
from graph_agent.policies.attempts import Attempt, Fault, fallback_cause
from graph_agent.policies.runner import stand_in
from graph_agent.runtime.connection import MoveRefused
from graph_agent.runtime.session import Session
from graph_agent.state import GameState

T = TypeVar("T")

NO_STEP_LIMIT: RunnableConfig = {"recursion_limit": sys.maxsize}
OUTAGES_IN_A_ROW = 5
"""This many end the run."""
FATAL_CODES = ("bad_key", "agent_deactivated", "key_in_use", "server_lost", "store")
"""Error codes after which no game can go on."""
WAITING = {"wait_seconds": 20, "full": True}


async def observe(state: GameState, runtime: Runtime[Session]) -> GameState:
    session = runtime.context
    while True:
        try:
            return _seen(session, await session.server.call("game_state", {"game_id": state["game_id"], **WAITING}))
        except GleeError as error:
            await _wait_out(session, error)


async def decide(state: GameState, runtime: Runtime[Session]) -> GameState:
    session, turn = runtime.context, _pending(state)
    if reached := session.account.stopped or session.spending.reached(session.account.usage):
        session.suspended = reached
        session.drain(f"{reached}, so the advisor plays them", session.account.recorder.failure)
    if session.suspended:
        return {"attempts": [Attempt.failed(Fault("exception", f"is no longer asked: {session.suspended}"))]}
    attempts = await _outside(session.runner.attempt_and_repair(turn, state["deadline"], state["attempts"]))
    if not session.account.stopped:
        _count_outages(session, attempts[-1].fault)
    return {"attempts": attempts}


async def submit(state: GameState, runtime: Runtime[Session]) -> GameState:
    session, turn, attempts = runtime.context, _pending(state), state["attempts"]
    decision, fault, _ = attempts[-1]
    if fault:
        try:
            decision = await stand_in(turn, fallback_cause(fault))
        except Exception as error:
            session.warn(f"The advisor has no move in game {state['game_id']}: {cause_of(error)}")
            await asyncio.sleep(session.timing.turn / 8)
            return {"game": None}
    move, round_number = cast(Action, decision.action), _game(state)["round"]
    calls = [call for attempt in attempts for call in attempt.decision.calls]
    if isinstance(move.get("message"), str):
        move = {**move, "message": redact(move["message"])}
    may_lose = session.policy.may_lose and not fault
    arguments = {"game_id": state["game_id"], "round": round_number, "action": move, "allow_loss": may_lose}
    chosen = {
        "by": decision.by,
        "reason": decision.reason and redact(decision.reason),
        "usage": usage_of_calls(calls).totals() if calls else None,
    }
    if fault:
        session.fell_back(state["game_id"], round_number, fallback_cause(fault))
    try:
        reply = await session.server.call("move", arguments | WAITING, {"glee/move": chosen})
    except GleeError as error:
        if isinstance(error, MoveRefused) and not fault:
            return {"attempts": [*attempts[:-1], Attempt(decision, Fault("illegal", error.problem, error.advice))]}
        if error.code != "stale_turn":
            await _wait_out(session, error)
        return {"game": None}
    session.idle_seconds = 0.0
    session.moves += 1
    if not fault:
        session.chosen_by[decision.chosen_by] += 1
    return _seen(session, reply)


async def learn(state: GameState, runtime: Runtime[Session]) -> GameState:
    game = _game(state)
    if game["result"].get("outcome") != LOST_OUTCOME:
        await _outside(runtime.context.runner.tell_result(cast(GameView, game["raw"]), game["result"]))
    return {}


async def next_step(state: GameState, runtime: Runtime[Session]) -> Literal["observe", "decide", "learn", "__end__"]:
    # Async because LangGraph would run a plain function on a thread.
    status = state["game"] and state["game"]["status"]
    if status == "finished":
        return "learn" if runtime.context.policy.learns else "__end__"
    return "decide" if status == "your_turn" else "observe"


async def _outside(work: Coroutine[Any, Any, T]) -> T:
    """With a fresh context, a graph of the user's gets neither this one's `Session` nor its recursion limit."""
    return await asyncio.create_task(work, context=Context())


def _game(state: GameState) -> GameReply:
    assert state["game"]  # only `observe` follows a step that clears it
    return state["game"]


def _pending(state: GameState) -> PendingGame:
    return cast(PendingGame, _game(state)["raw"])


def _seen(session: Session, game: GameReply) -> GameState:
    if game["status"] == "finished":
        session.finished(game)
    timing, left = session.timing, game.get("seconds_left")
    deadline = None if left is None else now() + max(left - timing.policy_margin, timing.turn / 120)
    return {"game": game, "deadline": deadline, "attempts": []}


def _count_outages(session: Session, fault: Fault | None) -> None:
    if fault is None or fault.kind == "illegal":
        session.outages_in_a_row = 0
    elif fault.kind == "outage":
        session.outages_in_a_row += 1
        if session.outages_in_a_row >= OUTAGES_IN_A_ROW and not session.suspended:
            session.suspended = "it keeps failing"
            ending = f"{session.policy.name} failed {OUTAGES_IN_A_ROW} turns in a row, so the run was ended: {fault}"
            session.drain("the policy keeps failing, so the advisor plays them", ProviderError(ending))


async def _wait_out(session: Session, error: GleeError) -> None:
    if error.code in FATAL_CODES or error.code == "unknown_game":
        raise error
    session.warn(f"Waiting for the platform: {error}")
    await asyncio.sleep(session.timing.turn / 60)


_builder = StateGraph(GameState, context_schema=Session)
for _node in (observe, decide, submit, learn):
    _builder.add_node(_node.__name__, _node)
_builder.add_edge(START, "observe")
_builder.add_edge("decide", "submit")
for _name in ("observe", "submit"):
    _builder.add_conditional_edges(_name, next_step, ["observe", "decide", "learn", END])
game_graph = _builder.compile(name="game", checkpointer=False).with_config(NO_STEP_LIMIT)
