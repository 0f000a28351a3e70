"""The ways in which a policy or its model can fail."""

from glee_mcp.errors import GleeError
from graph_agent.models.failures import RequestFailure


class PolicyError(GleeError):
    """The policy has no move for this turn, by its own fault. The text is the cause."""

    code = "policy"


class ProviderError(PolicyError):
    """The model's provider failed, which says nothing about how the model plays. A request's has its `failure`."""

    code = "provider"

    def __init__(self, cause: str, failure: RequestFailure | None = None) -> None:
        super().__init__(cause)
        self.failure, self.is_permanent = failure, bool(failure and failure.is_permanent)
        self.retry_after = failure.retry_after if failure else 0


class SpendingLimitReached(GleeError):
    """A move could not be finished, since the recorder allows no more calls. The text says why."""
