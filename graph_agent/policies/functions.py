"""Policies that are one function of the turn: the advisor, `random`, and a user's own."""

import asyncio
import inspect
import random
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Any

from glee_mcp.games import PendingGame, menu_of, random_move
from graph_agent.models.calls import current_scope
from graph_agent.models.errors import PolicyError
from graph_agent.plumbing.threads import background_loop, in_thread
from graph_agent.policies.base import Decision, Policy

Strategy = Callable[[Any], Any]
"""A function, sync or async, from a `PendingGame` to an `Action`."""


class FunctionRaised(Exception):
    """Carries whatever a user's function raised, as its `__cause__`. Bare, a `SystemExit` would end an event loop."""


class FunctionPolicy(Policy):
    """A user's function. A plain one is called on a new thread or, if `inline`, on the caller's."""

    may_lose = True

    def __init__(self, function: Strategy, name: str, *, inline: bool = False) -> None:
        self.function, self.name, self.inline = function, name, inline
        is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
        self.kind = "async" if is_async else "function"

    @cached_property
    def inlined(self) -> Policy:
        twin = FunctionPolicy(self.function, self.name, inline=True)
        twin.on_game_end = self.on_game_end
        return twin

    async def decide(self, game: PendingGame) -> Decision:
        is_here = self.inline or self.kind == "async"
        action = self._call(game) if is_here else await in_thread(current_scope().run, self._call, game)
        if type(action) is not dict and inspect.isawaitable(action):
            if self.inline:
                action = asyncio.run_coroutine_threadsafe(_awaited(action), background_loop()).result()
            else:
                action = await _awaited(action)
        reason = action.get("reason") if type(action) is dict else None
        return Decision(action, "policy", reason if type(reason) is str else None)

    def _call(self, game: PendingGame) -> object:
        try:
            return self.function(game)
        except BaseException as error:
            raise FunctionRaised from error


async def _awaited(action: Awaitable[object]) -> object:
    try:
        return await action
    except GeneratorExit:
        raise
    except BaseException as error:
        raise FunctionRaised from error


class AdvisorPolicy(Policy):
    """Our own player."""

    name, kind, inline = "advisor", "built_in", True

    def __init__(self, *, explains: bool = True) -> None:
        from glee_mcp.advisor import VERSION, advise, strategy

        self._version, self._advise, self._strategy, self._explains = VERSION, advise, strategy, explains

    @cached_property
    def inlined(self) -> Policy:
        return AdvisorPolicy(explains=False)

    async def decide(self, game: PendingGame) -> Decision:
        if not self._explains:
            return Decision(self._strategy(game), "advisor")
        advice = self._advise(game)
        return Decision(advice["move"], "advisor", advice["why"])

    def describe(self) -> str:
        return self._version


class RandomPolicy(Policy):
    """Any legal move, a losing one too. The draw follows from the game's id and round, so a seeded run repeats."""

    name, kind, inline, may_lose = "random", "built_in", True, True

    async def decide(self, game: PendingGame) -> Decision:
        menu, view = menu_of(game), game["game_state"]
        if menu is None:
            raise PolicyError("does not know this kind of turn")
        return Decision(random_move(menu, view, random.Random(f"{game['game_id']}/{view['round']}")), "random")

    def describe(self) -> str:
        return self.name
