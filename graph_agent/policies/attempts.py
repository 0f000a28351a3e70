"""What came of one call of a policy: its decision, or the fault that left it without a legal move."""

from typing import Literal, NamedTuple

from glee_mcp.errors import GleeError
from graph_agent.models.errors import PolicyError, ProviderError
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.plumbing.progress import Progress, Topic
from graph_agent.policies.base import Decision, NoMove
from graph_agent.policies.workers import WorkerLost

Subkind = Literal["", "loss", "no_move"]
"""What an `illegal` fault is, if it broke no rule: a model's losing move, or its reply with no move."""


class Fault(NamedTuple):
    """Why an attempt gave no legal move. An `outage` or a provider's `refusal` is no fault of the policy's play."""

    kind: Literal["illegal", "exception", "timeout", "outage", "refusal"]
    cause: str
    advice: str = ""
    """For an illegal move: what would be legal."""
    exception: str = ""
    """The name of the exception's class, where there is a `traceback`."""
    traceback: str = ""
    error: GleeError | None = None
    """For an outage: the error that caused it, if one did."""
    subkind: Subkind = ""

    @property
    def may_pass(self) -> bool:
        """Whether it is an outage that is worth waiting out."""
        error = self.error
        return self.kind == "outage" and (
            error is None or (isinstance(error, ProviderError) and not error.is_permanent)
        )

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".rstrip()

    def show_traceback(self, name: str, progress: Progress) -> None:
        """Show it, if it is the first exception of its kind from the policy `name`."""
        if self.traceback:
            progress.say(
                f"{name} {self.cause}", once=Topic("tracebacks", (name, self.exception)), details=self.traceback
            )


TIMEOUT = Fault("timeout", "did not answer in time.")
SILENT_MODEL = Fault("outage", "The model gave no answer in time.")


class Attempt(NamedTuple):
    """One call of a policy. Without a fault, the decision's action is mended and legal."""

    decision: Decision
    fault: Fault | None = None
    seconds: float = 0.0

    @property
    def reply(self) -> ReplyOutcome | None:
        """What came of the model's reply; None if no model replied."""
        if isinstance(self.decision.action, NoMove):
            return self.decision.action.outcome
        is_models = self.decision.chosen_by in ("model", "hybrid")
        return "move" if is_models and (self.fault is None or self.fault.kind == "illegal") else None

    @classmethod
    def failed(cls, fault: Fault) -> "Attempt":
        return cls(Decision(None, "policy"), fault)

    @classmethod
    def lost(cls, loss: WorkerLost) -> "Attempt":
        """The attempt that was under way when its worker froze or died."""
        return cls.failed(TIMEOUT if loss.frozen else Fault("exception", str(loss)))


class ModelFailed(PolicyError):
    """Our model agent gave no move inside a user's code. Unless that catches it, the `attempt` is the policy's own."""

    def __init__(self, attempt: Attempt) -> None:
        assert attempt.fault
        super().__init__(f"The model {fallback_cause(attempt.fault)}")
        self.attempt = attempt


def fallback_cause(fault: Fault) -> str:
    """A fault in words that follow "the policy"."""
    opening = {"illegal": "made an illegal move: ", "outage": "could not be asked: ", "refusal": "got no reply: "}
    opening |= {"loss": "chose a losing move: ", "no_move": "gave no move: "}
    return opening.get(fault.subkind or fault.kind, "") + fault.cause
