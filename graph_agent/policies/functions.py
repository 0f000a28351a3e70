"""Policies that are one function of the turn: the advisor, `random`, and a user's own."""

import asyncio
import inspect
import random
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from glee_mcp.games import Json
from glee_mcp.games.sampling import random_move
from glee_mcp.games.turn import menu_of
from glee_mcp.text import one_line
from graph_agent.policies.base import Decision, Policy, PolicyError

Strategy = Callable[[Json], Any]


class FunctionPolicy(Policy):
    """A user's function, sync or async. A caller with no event loop to keep free may call `function` itself."""

    may_lose = True

    def __init__(self, function: Strategy, name: str) -> None:
        self.function, self.name = function, name

    async def decide(self, game: Json) -> Decision:
        try:
            if is_async(self.function):
                action = self.function(game)
            else:
                action = await in_thread(self.function, game)
            return Decision(await action if inspect.isawaitable(action) else action, "policy")
        except PolicyError:
            raise
        except (Exception, SystemExit) as error:
            raise failure(error) from error


class AdvisorPolicy(FunctionPolicy):
    may_lose = False

    def __init__(self) -> None:
        from glee_mcp.advisor import strategy

        super().__init__(strategy, "advisor")

    async def decide(self, game: Json) -> Decision:
        from glee_mcp.advisor import advise

        advice = advise(game)
        return Decision(advice["move"], "advisor", advice["why"])


class RandomPolicy(FunctionPolicy):
    """Any legal move, a losing one too. The draw follows from the game's id and round, so a seeded run repeats."""

    def __init__(self) -> None:
        super().__init__(_play_randomly, "random")

    async def decide(self, game: Json) -> Decision:
        return Decision(_play_randomly(game), "random")


def _play_randomly(game: Json) -> object:
    menu, view = menu_of(game), game["game_state"]
    if menu is None:
        raise PolicyError("does not know this kind of turn")
    return random_move(menu, view, random.Random(f"{game['game_id']}/{view['round']}"))


def is_async(function: Strategy) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def in_thread(function: Strategy, game: Json) -> "asyncio.Future[Any]":
    """Run a blocking call on a daemon thread of its own: one that hangs must hold up no pool and no exit."""
    outcome: Future[Any] = Future()

    def call() -> None:
        if not outcome.set_running_or_notify_cancel():
            return
        try:
            outcome.set_result(function(game))
        except BaseException as error:
            # A future cannot carry SystemExit, nor the StopIteration that a bare `next()` raises.
            ordinary = isinstance(error, Exception) and not isinstance(error, StopIteration)
            outcome.set_exception(error if ordinary else failure(error))

    threading.Thread(target=call, name="glee-policy", daemon=True).start()
    return asyncio.wrap_future(outcome)


def failure(error: BaseException) -> PolicyError:
    """What a function's exception counts as."""
    return error if isinstance(error, PolicyError) else PolicyError(f"raised {cause_of(error)}")


def cause_of(error: BaseException) -> str:
    """An exception on one line, with the place that raised it."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {one_line(error)}{'' if isinstance(error, SyntaxError) else place}"
