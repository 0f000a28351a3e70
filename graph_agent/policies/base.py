"""What `play` and `eval` ask of a policy."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from glee_mcp.errors import GleeError
from glee_mcp.games import Json
from graph_agent.usage import Spending, Usage


@dataclass(frozen=True, slots=True)
class Decision:
    action: object
    """As the policy gave it. The caller mends it."""
    by: str
    """Who chose, for the journal: `advisor`, `random`, `policy` (a user's function) or `model`."""
    reason: str | None = None
    usage: Usage | None = None


class PolicyError(GleeError):
    """The policy has no move for this turn, by its own fault. The text is the cause."""

    code = "policy"

    def __init__(self, cause: str, usage: Usage | None = None) -> None:
        super().__init__(cause)
        self.usage = usage


class ProviderError(PolicyError):
    """The model's provider failed, which says nothing about how the model plays."""

    code = "provider"


@dataclass(frozen=True, slots=True)
class ModelOptions:
    """The command line's settings for a model; None leaves the policy's own."""

    base_url: str | None = None
    temperature: float | None = None
    system_prompt: str | None = None


class Policy(ABC):
    name: str
    may_lose = False
    """Whether its moves may take a loss, as a user's function may and a model may not."""
    usage = Usage()
    """All its model calls so far, the failed and the cancelled turns' too."""

    @abstractmethod
    async def decide(self, game: Json) -> Decision:
        """A move for a pending game that is the policy's own to change, or `PolicyError`.

        Calls for different games overlap, and the caller cancels one whose time is up.
        """

    async def repair(self, game: Json, refused: Decision, reason: str) -> Decision | None:
        """Another try after a refusal; None if the policy cannot learn from the reason."""
        return None

    async def check(self, spending: Spending) -> None:  # noqa: B027 (most policies have nothing to check)
        """Raise a `GleeError` before any game starts if the policy cannot play, or cannot keep to `spending`."""


def without_loss_hint(refusal: str) -> str:
    """A model may not take a loss, so neither it nor its owner is told how a person could."""
    return refusal.replace(", or set allow_loss if the loss is meant", "")
