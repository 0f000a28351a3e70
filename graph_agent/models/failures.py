"""What a failed request means, whichever provider's client raised it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from glee_mcp.text import one_line, redact

Kind = Literal["key", "missing", "request", "quota", "busy", "silent", "unreachable", "garbled"]

_ABOUT_SCHEMAS = re.compile(r"response_format|schema|grammar|structured.output|output_config", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class RequestFailure:
    """Why a request to a model failed."""

    kind: Kind
    detail: str
    """The provider's own words, on one line and without any key."""
    retry_after: float = 0

    @property
    def retryable(self) -> bool:
        """Whether the same request may work in a moment."""
        return self.kind in ("busy", "silent", "unreachable", "garbled")

    @property
    def may_be_the_schema(self) -> bool:
        # Servers refuse a schema with any status, and with a 400 in any words.
        return self.kind == "request" or bool(_ABOUT_SCHEMAS.search(self.detail))


def diagnose(error: BaseException) -> RequestFailure:
    status = next((code for each in _causes(error) if isinstance(code := getattr(each, "status_code", None), int)), 0)
    names = " ".join(kind.__name__ for each in _causes(error) for kind in type(each).__mro__)
    words = redact(_words(error))
    detail = one_line(f"{status} {words}" if status > 0 else words or type(error).__name__, 200).rstrip(".")
    if status in (401, 403):
        return RequestFailure("key", detail)
    if status == 402 or (status == 429 and "insufficient_quota" in f"{error} {getattr(error, 'body', '')}"):
        return RequestFailure("quota", detail)
    if status in (404, 405):
        return RequestFailure("missing", detail)
    if status in (408, 409, 429) or status >= 500:
        return RequestFailure("busy", detail, _retry_after(error))
    if status >= 400:
        return RequestFailure("request", detail)
    if "Connect" in names and ("ConnectTimeout" in names or "Timeout" not in names):
        return RequestFailure("unreachable", detail)
    return RequestFailure("silent" if "Timeout" in names else "garbled", detail)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _words(error: BaseException) -> str:
    body = getattr(error, "body", None) or getattr(error, "error", None)
    while isinstance(body, dict):
        body = body.get("error") or body.get("message")
    return body if isinstance(body, str) else str(error)


def _retry_after(error: BaseException) -> float:
    headers = getattr(getattr(error, "response", None), "headers", {})
    try:
        return max(0, float(headers.get("retry-after", 0)))
    except ValueError:
        return 0
