"""One game, from its first turn to its result: observe, decide, submit.

A refused move goes back to the policy once. Whatever else goes wrong, the advisor moves in time.
"""

import asyncio
import copy
import re
from collections.abc import Coroutine
from dataclasses import asdict
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from glee_mcp.errors import GleeError
from glee_mcp.games import Action, IllegalMove, Json, mend
from glee_mcp.settings import now
from graph_agent.context import Context, Session
from graph_agent.policies import AdvisorPolicy, Decision, FunctionPolicy, ProviderError
from graph_agent.policies.functions import cause_of, failure
from graph_agent.state import GameState
from graph_agent.usage import Usage

PROVIDER_FAILURES = 5
"""This many in a row end the run."""
UNPLAYABLE = ("bad_key", "agent_deactivated", "key_in_use", "server_lost", "store")
"""Refusals after which no game can go on."""
WAITING = {"wait_seconds": 20, "full": True}


async def observe(state: GameState, runtime: Runtime[Context]) -> GameState:
    session = runtime.context.session
    while True:
        try:
            return _seen(session, await session.server.call("game_state", {"game_id": state["game_id"], **WAITING}))
        except GleeError as error:
            await _sit_out(session, error)


async def decide(state: GameState, runtime: Runtime[Context]) -> GameState:
    session = runtime.context.session
    if reached := session.spending.reached(session.policy.usage):
        session.benched = reached
        session.drain(f"{reached}, so the advisor plays them")
    if session.benched:
        return {"decision": Decision(None, "fallback"), "refusal": f"is no longer asked: {session.benched}"}
    return await _ask_policy(session, state, session.policy.decide(copy.deepcopy(state["game"]["raw"])), None)


async def repair(state: GameState, runtime: Runtime[Context]) -> GameState:
    session, refused = runtime.context.session, state["decision"]
    asking = session.policy.repair(copy.deepcopy(state["game"]["raw"]), refused, state["refusal"] or "")
    return {**await _ask_policy(session, state, asking, refused.usage), "repaired": True}


async def fall_back(state: GameState, runtime: Runtime[Context]) -> GameState:
    session, cause = runtime.context.session, state["refusal"] or ""
    try:
        advice = await AdvisorPolicy().decide(state["game"]["raw"])
    except Exception as error:
        session.tell(f"The advisor has no move in game {state['game_id']}: {cause_of(error)}")
        await asyncio.sleep(session.timing.turn / 8)
        return {"decision": Decision(None, "fallback")}
    session.fell_back(state["game_id"], cause)
    reason = f"The policy {cause.rstrip('.')}. {advice.reason}"
    return {"decision": Decision(advice.action, "fallback", reason, state["decision"].usage), "refusal": None}


async def submit(state: GameState, runtime: Runtime[Context]) -> GameState:
    session, game, decision = runtime.context.session, state["game"], state["decision"]
    may_lose = session.policy.may_lose and decision.by != "fallback"
    credit = {"by": decision.by, "reason": decision.reason, "usage": decision.usage and asdict(decision.usage)}
    try:
        move = _mended(game, decision, may_lose)
        arguments = {"game_id": game["game_id"], "round": game["round"], "action": move, "allow_loss": may_lose}
        reply = await session.server.call("move", arguments | WAITING, {"glee/move": credit})
    except (IllegalMove, GleeError) as error:
        refused = isinstance(error, IllegalMove) or error.code == "illegal_move"
        if refused and decision.by != "fallback":
            return {"refusal": _illegal(decision, str(error)) if state["repaired"] else str(error)}
        if isinstance(error, GleeError) and error.code != "stale_turn":
            await _sit_out(session, error)
        return {"game": {**game, "status": "unknown"}, "refusal": None}
    session.progressed_at = now()
    session.progress.moved()
    return _seen(session, reply)


# The routers are async because LangGraph would run a plain function on a thread.


async def after_seeing(state: GameState) -> Literal["observe", "decide", "repair", "fall_back", "__end__"]:
    if state["refusal"]:
        return "fall_back" if state["repaired"] else "repair"
    if state["game"]["status"] == "finished":
        return "__end__"
    return "decide" if state["game"]["status"] == "your_turn" else "observe"


async def after_deciding(state: GameState) -> Literal["submit", "fall_back"]:
    return "fall_back" if state["refusal"] else "submit"


def _seen(session: Session, game: Json) -> GameState:
    timing = session.timing
    for note in game.get("notes", ()):
        if "advisor moved" in note:
            session.progress.say(note)
    if game["status"] == "finished":
        session.finished(game)
    left = game.get("seconds_left")
    allowed = timing.turn if left is None else max(left - timing.policy_margin, timing.turn / 120)
    return {"game": game, "due": now() + allowed, "refusal": None, "repaired": False}


async def _ask_policy(
    session: Session, state: GameState, asking: Coroutine[Any, Any, Decision | None], spent: Usage | None
) -> GameState:
    """The policy's decision, or the cause of having none."""
    task = asyncio.create_task(asking)
    rushed = state["due"] - now() < session.timing.turn / 20
    try:
        # Not `wait_for`, which would go on waiting for a policy that ignores its cancellation.
        await asyncio.wait([task], timeout=max(state["due"] - now(), 0.001))
    finally:
        in_time = task.done() and not task.cancelled()
        task.cancel()
    error = task.exception() if in_time else None
    decision = task.result() if in_time and not error else None
    used = decision.usage if decision else getattr(error, "usage", None)
    usage = spent + used if spent and used else spent or used
    if decision:
        session.provider_failures = 0
        return {"decision": Decision(decision.action, decision.by, decision.reason, usage), "refusal": None}
    if error:
        cause = str(failure(error))
    elif in_time:
        cause = _illegal(state["decision"], state["refusal"] or "")
    elif rushed:
        cause = "had no time: the turn was nearly due when it came."
    else:
        cause = "did not answer in time."
    silent_model = not in_time and not rushed and not isinstance(session.policy, FunctionPolicy)
    if isinstance(error, ProviderError) or silent_model:
        _provider_failed(session, cause)
        cause = f"got no answer from its model: {cause}" if error else cause
    return {"decision": Decision(None, "fallback", usage=usage), "refusal": cause}


def _mended(game: Json, decision: Decision, may_lose: bool) -> Action:
    try:
        return mend(game["raw"], decision.action, allow_loss=may_lose, drop_extras=True).action
    except IllegalMove:
        raise
    except Exception as error:  # a policy can return any object, and reading one can run its code
        raise IllegalMove(f"It cannot be read ({cause_of(error)}).") from None


def _illegal(decision: Decision, refusal: str) -> str:
    """A refusal as a fallback's cause, without the advice that is meant for whoever moves."""
    if decision.reason and not isinstance(decision.action, dict):
        return f"gave no move: {decision.reason}"
    return "made an illegal move: " + re.split(" A legal move now| Choose another move", refusal)[0]


def _provider_failed(session: Session, cause: str) -> None:
    session.provider_failures += 1
    if session.provider_failures >= PROVIDER_FAILURES and not session.benched:
        session.benched = "its model keeps failing"
        ending = ProviderError(f"The model failed {PROVIDER_FAILURES} turns in a row, so the run was ended: {cause}")
        session.drain("the model keeps failing, so the advisor plays them", ending)


async def _sit_out(session: Session, error: GleeError) -> None:
    if error.code in UNPLAYABLE or error.code == "unknown_game":
        raise error
    session.tell(f"Waiting for the platform: {error}")
    await asyncio.sleep(session.timing.turn / 60)


_builder = StateGraph(GameState, context_schema=Context)
for _node in (observe, decide, repair, fall_back, submit):
    _builder.add_node(_node.__name__, _node)
_builder.add_edge(START, "observe")
_builder.add_conditional_edges("observe", after_seeing, ["observe", "decide", END])
_builder.add_conditional_edges("decide", after_deciding)
_builder.add_conditional_edges("repair", after_deciding)
_builder.add_edge("fall_back", "submit")
_builder.add_conditional_edges("submit", after_seeing)
game_graph = _builder.compile(name="game", checkpointer=False)
