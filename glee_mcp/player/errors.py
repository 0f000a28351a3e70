"""What the player refuses by itself, with no request sent."""

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.games import IllegalMove


class IllegalMoveError(GleeError):
    """A move was refused. `problem` and `advice` are the refusal's own, whatever `message` adds for a chat."""

    code = "illegal_move"

    def __init__(self, refusal: IllegalMove, message: str | None = None) -> None:
        super().__init__(message or str(refusal))
        self.problem, self.advice = refusal.problem, refusal.advice


class StaleTurnError(GleeError):
    code = "stale_turn"


class UnknownGameError(UsageError):
    code = "unknown_game"


class KeyInUseError(GleeError):
    code = "key_in_use"


class BudgetFullError(GleeError):
    code = "budget_full"


class BusyError(GleeError):
    code = "busy"
