"""What the player refuses by itself, with no request sent."""

from glee_mcp.errors import GleeError, UsageError


class IllegalMoveError(GleeError):
    code = "illegal_move"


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
