"""Asking a policy for its move within the turn's time."""

import inspect
import math
import time
from collections.abc import Awaitable, Callable
from threading import Event

from glee_mcp.games import Json
from graph_agent.evaluation.entrants import Entrant
from graph_agent.evaluation.event_loop import wait_for
from graph_agent.evaluation.game import Ask, OutOfTime, Refusal
from graph_agent.evaluation.threads import Abandoned
from graph_agent.policies import Decision, FunctionPolicy, PolicyError, ProviderError, Strategy
from graph_agent.policies.functions import failure

SLOW_CALL_SECONDS = 0.001
RETRY_PAUSES = (1 / 120, 2 / 120, 4 / 120, 8 / 120, 16 / 120, 30 / 120)
"""After a provider's failure, as shares of a turn: a minute in all by default, which outlasts a rate limit."""


class Asker:
    """Asks for one thread, one call at a time.

    A plain function is called on that thread itself, which costs nothing. Meanwhile its deadline lies in
    `calls`, and whoever takes it out owns the game: this thread when the call returns, or else the watchdog.
    """

    def __init__(self, turn_seconds: float, ended: Event, on_retry: Callable[[str], None]) -> None:
        self.calls: list[float] = []
        self.answered = self.answered_slowly = 0
        self._seconds, self._ended, self._on_retry = turn_seconds, ended, on_retry

    def of(self, entrant: Entrant) -> Ask:
        policy = entrant.policy
        if isinstance(policy, FunctionPolicy) and type(policy).__module__ == FunctionPolicy.__module__:
            return self._of_function(policy.function)
        return lambda game, refusal: self._ask_policy(entrant, game, refusal)

    def _of_function(self, function: Strategy) -> Ask:
        calls, clock = self.calls, time.monotonic

        def ask(game: Json, refusal: Refusal | None) -> Decision:
            started = clock()
            calls.append(started + self._seconds)
            try:
                try:
                    action = function(game)
                finally:
                    try:
                        calls.pop()
                    except IndexError:
                        raise Abandoned from None
                if type(action) is not dict and inspect.isawaitable(action):
                    return Decision(self._await(action, lambda: function(game)), "policy")
            except (Abandoned, KeyboardInterrupt, OutOfTime):
                raise
            except BaseException as error:
                raise failure(error) from error
            took = clock() - started
            self.answered += 1
            self.answered_slowly += took > SLOW_CALL_SECONDS
            if took > self._seconds:
                raise OutOfTime
            return Decision(action, "policy")

        return ask

    def _await(self, first: Awaitable[object], again: Callable[[], Awaitable[object]]) -> object:
        unused = [first]  # a coroutine runs once, and `wait_for` may need a second on a fresh loop
        self.calls.append(math.inf)
        try:
            return wait_for(lambda: unused.pop() if unused else again(), self._seconds, self._ended.is_set)
        finally:
            self.calls.clear()
            if unused and inspect.iscoroutine(first):
                first.close()

    def _ask_policy(self, entrant: Entrant, game: Json, refusal: Refusal | None) -> Decision:
        policy = entrant.policy

        async def decide() -> Decision:
            repaired = await policy.repair(game, *refusal) if refusal else None
            return repaired or await policy.decide(game)

        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                return wait_for(decide, self._seconds, self._ended.is_set)
            except ProviderError as error:
                trouble = error
            except OutOfTime:
                if not entrant.is_model:
                    raise
                trouble = ProviderError(f"The model gave no answer within {self._seconds:g} s (GLEE_TURN_SECONDS).")
            except PolicyError:
                raise
            except (Exception, SystemExit) as error:
                raise failure(error) from error
            pause = next(pauses, None)
            if pause is None:
                raise ProviderError(f"{entrant.name} keeps failing: {trouble}")
            if not self._ended.is_set():
                self._on_retry(f"{entrant.name}: {trouble}")
            if self._ended.wait(pause * self._seconds):
                raise Abandoned
