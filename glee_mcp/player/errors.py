"""The errors that the player raises itself. The client's are in `glee_mcp.client.errors`."""

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.games import IllegalMove


class IllegalMoveError(GleeError):
    """A move was refused. `problem` and `advice` are the refusal's own, whatever `message` adds for a chat."""

    code = "illegal_move"

    def __init__(self, refusal: IllegalMove, message: str | None = None) -> None:
        super().__init__(message or str(refusal))
        self.problem, self.advice = refusal.problem, refusal.advice


class StaleTurnError(GleeError):
    """The turn that a call is about is over, or has not come."""

    code = "stale_turn"


class UnknownGameError(UsageError):
    """The player has no game with that id."""

    code = "unknown_game"


class KeyInUseError(GleeError):
    """Another process holds the key's lock."""

    code = "key_in_use"


class BudgetFullError(GleeError):
    """The rate limit cannot serve one more game in time."""

    code = "budget_full"


class BusyError(GleeError):
    """The platform has not answered within the time that one call may take."""

    code = "busy"


def with_notes(error: BaseException) -> str:
    """An error's message, and the notes that were added to it on its way up."""
    return " ".join([str(error), *getattr(error, "__notes__", ())])
