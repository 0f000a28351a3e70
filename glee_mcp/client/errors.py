"""Every way that a request can fail, as one tree."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from glee_mcp.errors import GleeError
from glee_mcp.text import one_line

PLAY_LOCALLY = "To play in the local arena, use --local or unset GLEE_API_KEY."


class GleeAPIError(GleeError):
    """A request failed. As in glee-sdk, each argument is also an attribute. `str(error)` adds what to do about it.

    Args:
        status_code: The reply's HTTP status; 0 where no reply came.
        message: The platform's own text.
        code: The platform's code for the error; None for that of the class.
        detail: The `detail` of the reply's body, unchanged.
    """

    code = "api_error"
    explanation = "The platform refused the request ({status}): {message}"

    def __init__(self, status_code: int, message: str, code: str | None = None, detail: Any = None) -> None:
        super().__init__(status_code, message, code, detail)
        self.status_code, self.message, self.detail = status_code, message, detail
        self.code = code or self.code

    def __str__(self) -> str:
        message = one_line(self.message).rstrip(".")
        return self.explanation.format(status=self.status_code, message=message, error=self)

    def _from_detail(self, key: str) -> str | None:
        told = self.detail.get(key) if isinstance(self.detail, dict) else None
        return None if told is None else one_line(told)


class BadRequestError(GleeAPIError):
    code = "bad_request"


class NotYourTurnError(BadRequestError):
    code = "not_your_turn"


class GameNotActiveError(BadRequestError):
    code = "game_not_active"


class AuthenticationError(GleeAPIError):
    code = "bad_key"
    explanation = "The platform does not accept the key ({message}). Check GLEE_API_KEY. " + PLAY_LOCALLY


class AgentDeactivatedError(GleeAPIError):
    code = "agent_deactivated"
    explanation = "This key's agent is deactivated. Activate it on the platform, or use another key."


class NotAPlayerError(GleeAPIError):
    code = "not_a_player"


class NotFoundError(GleeAPIError):
    code = "not_found"


class WrongAddressError(GleeAPIError):
    code = "wrong_address"
    explanation = "{message}. Set GLEE_API_URL to the platform's own address."


class TermsNotAcceptedError(GleeAPIError):
    code = "tos_not_accepted"
    explanation = "The platform's terms are not accepted yet. Accept them at {error.tos_url}, then try again."

    @property
    def tos_url(self) -> str | None:
        return self._from_detail("tos_url")


class _SeasonError(GleeAPIError):
    @property
    def competition_open_at(self) -> str | None:
        return self._from_detail("competition_open_at")

    @property
    def competition_close_at(self) -> str | None:
        return self._from_detail("competition_close_at")


class CompetitionNotOpenError(_SeasonError):
    """The season has not opened, so the platform starts no games. It takes the arguments of `GleeAPIError`.

    `competition_open_at` and `competition_close_at` are the season's ISO times, or None if they are not announced.
    """

    code = "competition_not_open"

    def __init__(self, status_code: int, message: str, code: str | None = None, detail: Any = None) -> None:
        super().__init__(status_code, message, code, detail)
        self.retry_at = self.competition_open_at

    def __str__(self) -> str:
        return f"The season opens at {self.competition_open_at or 'a time that is not announced'}. {PLAY_LOCALLY}"


class CompetitionClosedError(_SeasonError):
    """The season is over, so the platform starts no games. It takes the arguments of `GleeAPIError`.

    `competition_open_at` and `competition_close_at` are the season's ISO times, or None if they are not announced.
    """

    code = "competition_closed"

    def __str__(self) -> str:
        when = f" at {self.competition_close_at}" if self.competition_close_at else ""
        return f"The season closed{when}, so the platform starts no games. {PLAY_LOCALLY}"


class CooldownError(GleeAPIError):
    code = "agent_cooldown"

    def __init__(self, status_code: int, message: str, code: str | None = None, detail: Any = None) -> None:
        super().__init__(status_code, message, code, detail)
        found = re.search(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?", message)
        self.retry_at = self._from_detail("retry_at") or (found[0] if found else None)

    def __str__(self) -> str:
        until = f"until {self.retry_at}" if self.retry_at else "for a while"
        return f"The queue is closed to this agent {until}, because its last games timed out. Try again then."


class TransientError(GleeAPIError):
    """The same request may work later."""


class RateLimitError(TransientError):
    code = "rate_limited"
    explanation = "The key is over its rate limit. Stop any other program that uses it, or lower GLEE_RATE_LIMIT."


class UnreachableError(TransientError):
    """The request was not sent."""

    code = "unreachable"
    explanation = "{message}. Check GLEE_API_URL and the network. " + PLAY_LOCALLY


class UncertainError(TransientError):
    """The request may or may not have taken effect. After a move, read the game before anything else."""

    code = "no_reply"
    explanation = "{message}. Try again shortly; if it goes on, check GLEE_API_URL."


class ServerError(UncertainError):
    code = "server_error"
    explanation = "The platform is failing (HTTP {status}). Try again shortly."


class ForeignReplyError(UncertainError):
    """Something else answered in the platform's place, such as a proxy with an error page."""


class BadReplyError(UncertainError):
    """A reply is too large or has a field that cannot be read. The request may have taken effect all the same."""

    code = "bad_reply"
    explanation = "The platform's reply cannot be read: {message}. Check GLEE_API_URL, or upgrade glee-mcp."


_BY_WORDS = (
    (400, "not your turn", NotYourTurnError),
    (400, "not active", GameNotActiveError),
    (403, "not authenticated", AuthenticationError),
    (403, "deactivated", AgentDeactivatedError),
    (403, "all timed out", CooldownError),
    (403, "player", NotAPlayerError),
)
"""The live platform sends these refusals as text alone."""
_CODED = (CompetitionNotOpenError, CompetitionClosedError, TermsNotAcceptedError, *(error for *_, error in _BY_WORDS))
_BY_CODE = {error.code: error for error in _CODED} | {"wrong_round": NotYourTurnError}
_BY_STATUS = {
    400: BadRequestError,
    401: AuthenticationError,
    404: NotFoundError,
    408: UncertainError,
    422: BadRequestError,
    429: RateLimitError,
}


def error_for(status: int, detail: Any, code: object = None) -> GleeAPIError:
    """The error for a reply's status and its body's `detail`: by its code, else by its words, else by the status.

    `code` is the one that our arena sends beside a `detail` that is text.
    """
    code, message = code if isinstance(code, str) and code in _BY_CODE else None, str(detail)
    if isinstance(detail, dict):
        code = detail["code"] if isinstance(detail.get("code"), str) else None
        message = str(detail.get("message") or detail)
    by_words = (error for at, words, error in _BY_WORDS if at == status and words in message.lower())
    by_status = ServerError if status >= 500 else _BY_STATUS.get(status, GleeAPIError)
    return (_BY_CODE.get(code or "") or next(by_words, by_status))(status, message, code, detail)


def seconds_until(when: str | None) -> float | None:
    """The wait that a `Retry-After` or a `retry_at` asks for: seconds, an HTTP date or an ISO time."""
    if when is None:
        return None
    if re.fullmatch(r"\d{1,9}(\.\d+)?", when.strip()):
        return float(when)
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(when)
        except ValueError:
            continue
        return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return None
