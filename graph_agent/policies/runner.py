"""The one way to ask a policy for a move: the time limit, mending, repair, faults, usage and who stands in."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

from glee_mcp.errors import GleeError
from glee_mcp.games import Action, GameView, IllegalMove, Json, LosingMove, PendingGame, mend, payoff_of
from glee_mcp.settings import RetryPolicy, now
from glee_mcp.text import redact
from graph_agent.models.calls import CallScope, ModelCall, current_scope, usage_of_calls
from graph_agent.models.errors import PolicyError, ProviderError, SpendingLimitReached
from graph_agent.models.langchain_calls import watch_langchain
from graph_agent.models.recorder import POLL_SECONDS, Account, CallRefused
from graph_agent.plumbing.progress import Progress, Topic
from graph_agent.plumbing.threads import run_inline
from graph_agent.plumbing.tracebacks import cause_of, traceback_of
from graph_agent.policies.attempts import SILENT_MODEL, TIMEOUT, Attempt, Fault, ModelFailed, fallback_cause
from graph_agent.policies.base import Decision, NoMove, Policy
from graph_agent.policies.functions import AdvisorPolicy, FunctionPolicy, FunctionRaised
from graph_agent.policies.generators import seed_generators
from graph_agent.policies.unassisted import is_unassisted
from graph_agent.policies.workers import TICK_SECONDS, Job, Worker, WorkerLost, report

T = TypeVar("T")

RUSHED_SHARE = 0.05
"""A call that gets less than this share of the usual time is not to blame for being late."""
CLOCK_STEPS = 20
"""Time is counted in this many waits. Another call that blocks the event loop then costs a call one step at most."""

_LATE = TIMEOUT, SILENT_MODEL
_RUSHED = Fault("timeout", "had no time: the turn was nearly due when it came.")
_traced: WeakKeyDictionary[Policy, set[type]] = WeakKeyDictionary()
"""The kinds of exception whose traceback a policy has given. Making one costs more than a whole game."""

open_turns: dict[str, tuple[Attempt | None, list[Decision]]] = {}
"""By game, while a user's code is asked: the attempt to repair, and what our model agent has decided inside it.

It is no context variable, which a thread of the user's would not have.
"""


class Request(NamedTuple):
    """One call of a policy, as it travels to where the policy's code is. `PolicyRunner.attempt` tells the parts."""

    game: GameView
    copy: PendingGame
    seconds: float | None
    scope: CallScope
    refused: Attempt | None = None
    seed: int | None = None


@dataclass(slots=True)
class PolicyRunner:
    """Asks one policy for its moves. The fields are all that `play`, `eval`, training and a direct call differ in."""

    policy: Policy
    seconds: float | None = None
    """The limit for one call."""
    retry: RetryPolicy | None = None
    """How an outage is waited out. One that lasts is raised."""
    worker: Worker | None = None
    """Where the policy's code runs, if not on the caller's event loop."""
    on_attempt: Callable[[Attempt], None] = lambda attempt: None
    account: Account | None = None
    """What pays for the policy's model calls, and may refuse them."""
    news: Progress = field(default_factory=lambda: Progress(with_status=False))
    """Where a failure of `on_game_end` is told."""
    moved_at: float = -math.inf
    """When its model last replied."""
    hung_ends: int = 0
    """How many calls of `on_game_end` in a row have not returned in time."""
    _is_gated: ClassVar[bool] = True
    """Whether its moves can overlap, and so wait for room under a spending limit."""

    async def attempt(
        self,
        game: GameView,
        copy: PendingGame,
        refused: Attempt | None = None,
        *,
        deadline: float | None = None,
        seed: int | None = None,
        name: object = None,
    ) -> Attempt:
        """Call the policy once.

        Args:
            game: What the move is judged by. The policy never gets it.
            copy: The pending game for this call, which the policy may change.
            refused: The attempt before, if the policy is to repair it.
            deadline: When the whole turn ends, on the clock of `glee_mcp.settings.now`.
            seed: For the global random generators.
            name: Tells this attempt from all others of the run, if its replies are to be stored.
        """
        account = None if self.policy.kind == "built_in" else self.account
        gate = account if self._is_gated else None
        calls: tuple[ModelCall, ...] = ()
        if gate:
            await _admitted(gate, deadline)
        try:
            seconds = self.seconds if deadline is None else max(deadline - now(), 0.001)
            running = self._run(attempt_move, Request(game, copy, seconds, CallScope(account, name), refused, seed))
            if deadline is None or self.worker is None:
                attempt = await running
            else:  # on time even while its worker is starting or frozen; shielded, so that a hung call is still ended
                attempt = await _within(seconds, asyncio.shield(running)) or _late(self.policy)
            calls = attempt.decision.calls
        finally:
            if gate:
                gate.release(usage_of_calls(calls))
        if calls and not (attempt.fault and attempt.fault.kind == "outage"):
            self.moved_at = time.monotonic()
        if account and (stopped := account.stopped):  # whatever the policy made of a refused call
            attempt = attempt._replace(fault=Fault("outage", stopped, error=SpendingLimitReached(stopped)))
        elif attempt.fault in _LATE:
            is_rushed = (seconds or 0) < RUSHED_SHARE * (self.seconds or 0)
            attempt = attempt._replace(fault=_RUSHED) if is_rushed else self.with_limit_named(attempt)
        self.on_attempt(attempt)
        return attempt

    async def attempt_and_repair(
        self, game: PendingGame, deadline: float | None, made: Sequence[Attempt] = ()
    ) -> list[Attempt]:
        """For a caller that has a stand-in: an attempt unless one was `made`, and a second if it can be repaired."""
        attempts = list(made) or [await self.attempt(game, deepcopy(game), deadline=deadline)]
        if len(attempts) == 1 and self.can_repair(attempts[0]):
            attempts.append(await self.attempt(game, deepcopy(game), attempts[0], deadline=deadline))
        return attempts

    def can_repair(self, attempt: Attempt) -> bool:
        is_illegal = attempt.fault is not None and attempt.fault.kind == "illegal"
        return is_illegal and (self.policy.repairs or attempt.decision.by in ("model", "hybrid"))

    async def tell_result(self, game: GameView, result: Json) -> None:
        """Give a policy that learns its finished game. Whatever goes wrong is only told."""
        ended: Json = {key: game[key] for key in ("game_id", "game_family", "your_player", "game_state")}
        ended |= {"result": result, "your_payoff": payoff_of(result, game["your_player"])}
        seconds = self.seconds and self.seconds / 10 ** min(self.hung_ends, 3)  # or every game would wait a whole turn
        view = cast(PendingGame, ended)
        fault = (await self._run(_call_hook, Request(view, view, seconds, CallScope(self.account)))).fault
        self.end_game(game["game_id"])
        self.hung_ends = self.hung_ends + 1 if fault == TIMEOUT else 0
        if fault and not (self.account and self.account.stopped):
            name, cause = self.policy.name, "did not return in time." if fault == TIMEOUT else fallback_cause(fault)
            topic = Topic("failures of on_game_end", (name, fault.kind, fault.exception))
            self.news.say(f"It costs no game, but {name}'s on_game_end {cause}", once=topic, details=fault.traceback)

    def end_game(self, game_id: str) -> None:
        if self.worker:
            self.worker.release(game_id)

    def _run(self, job: Job[Attempt], request: Request) -> Awaitable[Attempt]:
        """Call `job` with the policy and the request, where the policy's code is."""
        return self._run_in(self.worker, job, request) if self.worker else job(self.policy, request)

    async def _run_in(self, worker: Worker, job: Job[Attempt], request: Request) -> Attempt:
        policy, game_id = self.policy, request.copy.get("game_id", "")
        try:
            attempt = await worker.call(job, policy, request, game_id=game_id, seconds=request.seconds)
        except WorkerLost as loss:
            return Attempt.lost(loss)
        except GleeError as error:  # its new process could not load it
            return Attempt.failed(Fault("outage", str(error), error=error))
        if attempt.fault in _LATE and not policy.learns:  # which would forget what it knows
            worker.release(game_id, hung=True)
        return attempt

    def with_limit_named(self, attempt: Attempt) -> Attempt:
        fault = attempt.fault
        if fault is None or fault not in _LATE:
            return attempt
        limit = f"a turn has {self.seconds:g} s; GLEE_TURN_SECONDS sets that" if self.seconds else "the turn was due"
        return attempt._replace(fault=fault._replace(cause=f"{fault.cause.rstrip('.')} ({limit})."))

    async def wait_out(self, attempt: Attempt, outages: int) -> None:
        """Pause after an attempt that met an outage, or raise if waiting is no use. `outages` counts the turn's."""
        fault = attempt.fault
        assert fault
        error = fault.error or ProviderError(fault.cause)
        while self._is_gated and self.account and self.account.stopped and self.account.recorder.is_busy:
            await asyncio.sleep(POLL_SECONDS)  # raising would cancel calls that are paid for
        if self.retry is None or not fault.may_pass:
            raise error
        asked_to_wait = getattr(error, "retry_after", 0)
        is_queueing = asked_to_wait and time.monotonic() - self.moved_at < (self.seconds or 0)  # others get through
        if outages > self.retry.retries and not is_queueing:
            raise ProviderError(f"{self.policy.name} keeps failing: {error}")
        await self._pause(max(asked_to_wait, self.retry.pause(outages)))

    async def _pause(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


class InlineRunner(PolicyRunner):
    """For plain functions and built-in policies, on a thread with no event loop that a `Worker` watches."""

    _is_gated = False

    async def _pause(self, seconds: float) -> None:
        for _ in range(math.ceil(seconds / TICK_SECONDS)):
            report(None)
            time.sleep(TICK_SECONDS)

    def _run(self, job: Job[Attempt], request: Request) -> Awaitable[Attempt]:
        return self._run_in(self.worker, job, request) if self.worker else job(self.policy.inlined, request)

    async def _run_in(self, worker: Worker, job: Job[Attempt], request: Request) -> Attempt:
        try:
            return worker.call_blocking(_run_inline, job, self.policy, request, seconds=request.seconds)
        except WorkerLost as loss:
            return Attempt.lost(loss)


def _run_inline(job: Job[Attempt], policy: Policy, request: Request) -> Attempt:
    return run_inline(job(policy.inlined, request))


async def attempt_move(policy: Policy, request: Request) -> Attempt:
    """Call a policy once and mend its answer. This runs where the policy's code is, and its time runs out here."""
    scope = request.scope
    if policy.kind == "built_in" or (not scope.account and current_scope().account):  # or a policy has called it
        return await _call_and_mend(policy, request)
    watch_langchain()
    with scope:
        try:
            attempt = await _call_and_mend(policy, request)
        except CallRefused as refusal:
            attempt = Attempt.failed(Fault("outage", str(refusal)))
    if not scope.calls:
        return attempt
    # Copies, since a request that was given up still ends.
    return attempt._replace(decision=attempt.decision._replace(calls=tuple(call.copy() for call in scope.calls)))


async def _call_and_mend(policy: Policy, request: Request) -> Attempt:
    game, copy, seconds, _scope, refused, seed = request
    if seed is not None:
        seed_generators(seed)
    began, may_lose = time.monotonic(), policy.may_lose or is_unassisted(copy)
    game_id = copy.get("game_id", "")
    by_models: list[Decision] = []
    if is_users := isinstance(policy, FunctionPolicy):
        open_turns[game_id] = refused, by_models
    try:
        if seconds is None or policy.inline:
            decision = await (_repair(policy, copy, refused) if refused else policy.decide(copy))
        elif answer := await _within(seconds, _announced(policy, copy, refused)):
            decision = answer
        else:
            return _late(policy)
    except Exception as error:
        raised = error.__cause__ if isinstance(error, FunctionRaised) and error.__cause__ else error
        return raised.attempt if isinstance(raised, ModelFailed) else Attempt.failed(_fault_of(raised, policy))
    finally:
        if is_users:
            open_turns.pop(game_id, None)
    action, by, reason, _, shortcut = decision
    try:
        move = mend(game, action, allow_loss=may_lose, drop_extras=True).action
        for inner in by_models:
            if _is_passed_on(cast(Action, inner.action), move):
                by, reason, shortcut = inner.by, reason or inner.reason, inner.shortcut
        return Attempt(Decision(move, by, reason, (), shortcut), None, time.monotonic() - began)
    except IllegalMove as refusal:
        is_loss = isinstance(refusal, LosingMove)
        fault = Fault("illegal", redact(refusal.problem), refusal.advice, subkind="loss" if is_loss else "")
    except Exception as error:  # a policy can return any object, and reading one can run its code
        fault = Fault("illegal", f"The move cannot be read ({cause_of(error)}).")
    if callable(action):
        fault = Fault("illegal", "It returned a function.", "If it is a factory, call it, as in file.py:make().")
    elif reason and isinstance(action, NoMove):
        cause = redact(reason)
        fault = Fault("refusal", cause) if action.outcome == "refusal" else Fault("illegal", cause, subkind="no_move")
    return Attempt(Decision(action if policy.repairs else None, by, reason), fault, time.monotonic() - began)


def _is_passed_on(chosen: Action, move: Action) -> bool:
    """Whether a user's code has played what was chosen, perhaps with other words."""
    return chosen == move or (bool(move.keys() - {"message"}) and chosen | {"message": ""} == move | {"message": ""})


async def _call_hook(policy: Policy, request: Request) -> Attempt:
    """Call `on_game_end` as a function is asked for a move. A call that is late goes on by itself."""
    nothing = Decision(None, "policy")
    if policy.on_game_end is None:
        return Attempt(nothing)
    hook = FunctionPolicy(policy.on_game_end, policy.name, inline=policy.inline)
    watch_langchain()
    with request.scope:
        try:
            calling = _announced(hook, request.copy, None)
            is_over = await (calling if hook.inline else _within(request.seconds, asyncio.shield(calling)))
            return Attempt(nothing, None if is_over else TIMEOUT)
        except FunctionRaised as error:
            return Attempt(nothing, _fault_of(error.__cause__ or error, policy))


async def stand_in(game: PendingGame, cause: str) -> Decision:
    """The advisor's move for a turn in which the policy gave none. `cause` follows the words "The policy"."""
    advice = await AdvisorPolicy().decide(game)
    return Decision(advice.action, "fallback", f"The policy {cause.rstrip('.')}. {advice.reason}")


async def _admitted(account: Account, deadline: float | None) -> None:
    """Wait for room under the spending limit, but for at most half of a turn's time."""
    latest = math.inf if deadline is None else (now() + deadline) / 2
    while not account.admit(at_once=now() > latest):
        await asyncio.sleep(POLL_SECONDS)


def _repair(policy: Policy, game: PendingGame, refused: Attempt) -> Awaitable[Decision]:
    return policy.repair(game, refused.decision, str(refused.fault))


async def _announced(policy: Policy, game: PendingGame, refused: Attempt | None) -> Decision:
    report(None)  # a worker that goes from one blocking call to the next is not frozen
    try:
        return await (_repair(policy, game, refused) if refused else policy.decide(game))
    except (SystemExit, KeyboardInterrupt, asyncio.CancelledError) as error:
        raise FunctionRaised from error


async def _within(seconds: float | None, work: Awaitable[T]) -> T | None:
    """The result of `work`, or None if its time runs out. Unlike `wait_for`, it never waits for a cancellation."""
    task = asyncio.ensure_future(work)
    try:
        for _ in range(CLOCK_STEPS):
            await asyncio.wait([task], timeout=seconds and seconds / CLOCK_STEPS)
            if task.done():
                return task.result()
        return None
    finally:
        if task.cancel():
            task.add_done_callback(lambda task: task.cancelled() or task.exception())


def _late(policy: Policy) -> Attempt:
    return Attempt.failed(SILENT_MODEL if policy.kind == "model" else TIMEOUT)


def _fault_of(error: BaseException, policy: Policy) -> Fault:
    if isinstance(error, PolicyError) and not isinstance(error, ProviderError):
        return Fault("exception", redact(str(error)))
    if isinstance(error, ProviderError) or (isinstance(error, GleeError) and policy.kind == "model"):
        return Fault("outage", redact(str(error)), error=error)
    traced = _traced.setdefault(policy, set())
    traceback = "" if type(error) in traced else traceback_of(error)
    traced.add(type(error))
    return Fault("exception", f"raised {cause_of(error)}", exception=type(error).__name__, traceback=traceback)
