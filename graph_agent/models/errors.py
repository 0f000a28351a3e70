"""The ways in which a policy or its model can fail."""

from glee_mcp.errors import GleeError
from graph_agent.models.usage import Usage


class PolicyError(GleeError):
    """The policy has no move for this turn, by its own fault. The text is the cause."""

    code = "policy"

    def __init__(self, cause: str, usage: Usage | None = None) -> None:
        super().__init__(cause)
        self.usage = usage


class ProviderError(PolicyError):
    """The model's provider failed, which says nothing about how the model plays."""

    code = "provider"
    is_permanent = False
    """Whether waiting cannot help, as with a refused key or no credit."""
    retry_after = 0.0
    """The seconds that the provider asked to wait."""


class SpendingLimitReached(GleeError):
    """A move could not be finished, since the recorder allows no more calls. The text says why."""
