"""What every kind of policy has in common."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from glee_mcp.games import PendingGame
from graph_agent.models.calls import CallScope, ModelCall
from graph_agent.models.recorder import Account, CallRefused
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.models.usage import Spending
from graph_agent.policies.identity import Identity

PolicyKind = Literal["built_in", "function", "async", "model"]
"""The advisor or `random`; a user's plain function; a user's async code; a language model."""


@dataclass(frozen=True, slots=True)
class NoMove:
    """The action of a model's reply that holds none. The decision's reason says why."""

    outcome: ReplyOutcome = "no_move"

    def __repr__(self) -> str:
        return "a reply without the JSON asked for"


class Decision(NamedTuple):
    """A policy's answer to one turn."""

    action: object
    """As the policy gave it, until the runner has mended it."""
    by: str
    """Who chose, for the journal: `advisor`, `random`, `policy` (a user's function), `model`, `hybrid`, `fallback`."""
    reason: str | None = None
    calls: tuple[ModelCall, ...] = ()
    """Each request to a model that was made for it, the failed ones too. The runner fills this in."""
    shortcut: Literal["deadlock", "only_candidate"] | None = None
    """Why a model policy moved without asking its model, if it did."""

    @property
    def chosen_by(self) -> str:
        """`by`, or the `shortcut` that chose in the model's place."""
        return self.shortcut or self.by


@dataclass(frozen=True, slots=True)
class ModelOptions:
    """The command line's settings for a model; None leaves the policy's own."""

    base_url: str | None = None
    temperature: float | None = None
    system_prompt: str | None = None


class Policy:
    """Something that chooses moves. Only a `PolicyRunner` asks it for one."""

    name: str
    kind: PolicyKind = "async"
    source: str | None = None
    """The file that defines it, if there is one."""
    loaded_from: Identity | None = None
    """Set when a user's code is loaded."""
    on_game_end: Callable[[Any], object] | None = None
    """A user's function, sync or async, that gets each finished game."""
    has_store = False
    inline = False
    """Whether `decide` never waits, so that only a watcher outside its thread can stop its clock."""
    may_lose = False
    """Whether its moves may take a loss, as a user's function may and a model may not."""
    assistance: str | None = None
    """Why it cannot play unassisted, and the fix, in words that follow its name."""

    @property
    def learns(self) -> bool:
        """Whether its games depend on each other."""
        return self.has_store or self.on_game_end is not None

    @property
    def repairs(self) -> bool:
        """Whether it can learn from the reason for a refusal."""
        return type(self).repair is not Policy.repair

    @cached_property
    def inlined(self) -> "Policy":
        """Itself as fast as can be, for a thread with no event loop. Only plain functions and built-ins run there."""
        return self

    async def decide(self, game: PendingGame) -> Decision:
        """A move for a pending game that is the policy's own to change, or `PolicyError`.

        Calls for different games overlap, and the runner cancels one whose time is up.
        """
        raise NotImplementedError

    async def repair(self, game: PendingGame, refused: Decision, reason: str) -> Decision:
        """Another try after `refused` was refused for `reason`."""
        return await self.decide(game)

    async def check(self, spending: Spending, unassisted: bool = False) -> None:
        """Raise a `GleeError` before any game starts if the policy cannot play, or cannot keep to `spending`."""

    def describe(self) -> str | None:
        """Text that changes whenever its play does, and holds no key. None where a user's code has a say."""
        return None

    def identity(self) -> Identity:
        return self.loaded_from or Identity()

    def close(self) -> None:
        """End the policy's process, if it has one. The next call starts another."""


async def check_policy(policy: Policy, account: Account | None, spending: Spending, unassisted: bool = False) -> None:
    """Run its start-up check at the cost of `account`. A limit that is reached ends the check, and then the run."""
    with CallScope(account), suppress(CallRefused):
        await policy.check(spending, unassisted)
