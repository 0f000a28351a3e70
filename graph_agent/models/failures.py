"""What an error from a model's server means, whichever provider sent it."""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from glee_mcp.text import one_line, redact

Kind = Literal[
    "key",
    "access",
    "missing",
    "request",
    "too_long",
    "blocked",
    "quota",
    "cap",
    "busy",
    "silent",
    "unreachable",
    "garbled",
    "empty",
    "oversized",
]

LONGEST_WAIT = 900
"""Seconds. A rate limit that lasts longer is a cap, at which a run stops."""

_ABOUT_SCHEMAS = re.compile(r"response_?format|schema|grammar|structured.output|output_?config", re.IGNORECASE)
_DAILY = re.compile(r"per.?day|daily (limit|quota)", re.IGNORECASE)
_PHRASES: dict[Kind, str] = {
    "quota": r"insufficient_quota|credit balance|(insufficient|no|any|available) (credit|balance|funds)|billing_error"
    r"|billing.hard.limit|usage limits|spending limit|(budget|key) limit exceeded|budget has been exceeded",
    "blocked": r"content.?(filter|policy|management policy|exists risk)|ResponsibleAIPolicy|\bflagged\b|\brefusal\b"
    r"|data_inspection_failed|request blocked|blocked by\b.*guardrail",
    "key": r"api_key_invalid|api key (not valid|expired)|(incorrect|invalid) api key|security token|signature we calc",
    "too_long": r"context.?(length|window|size|limit)|(prompt|input) is too long|input token count.*exceeds",
    "missing": r"not a valid model|model identifier is invalid|invalid model\b|model not exist|model_not_found",
}
"""Causes that providers send under one status, mostly 400 or 403, and tell apart only by a code or in words."""
_WORDS = ("error", "message", "Message", "detail", "loc", "msg", "metadata", "raw", "reasons")
"""Where the bodies of errors keep their words. Other keys may echo the prompt."""
_CODES = (*_WORDS, "code", "type", "error_type", "innererror", "details", "reason")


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
        return self.kind in ("busy", "silent", "unreachable", "garbled", "empty")

    @property
    def is_permanent(self) -> bool:
        """Whether no wait can mend it. A gateway in trouble also sends 400, 403 and 404, so those are not."""
        return self.kind in ("key", "quota", "cap", "too_long")

    @property
    def may_be_the_schema(self) -> bool:
        # Servers refuse a schema with any status, and with a 400 in any words.
        # Under one, LM Studio and vLLM can put a thinking model's whole answer in `reasoning_content`.
        return self.kind in ("request", "empty") or bool(_ABOUT_SCHEMAS.search(self.detail))


def diagnose_body(status: int, body: object, headers: Mapping[str, str]) -> RequestFailure:
    """The meaning of an error that a server sent. `status` is 0 for one that came inside an HTTP 200 without any."""
    words = ": ".join(dict.fromkeys(_texts(body, _WORDS))) or str(body or "")
    codes = f"{words} {' '.join(_texts(body, _CODES))}"
    named = next((kind for kind, phrases in _PHRASES.items() if re.search(phrases, codes, re.IGNORECASE)), None)
    wait = _retry_after(headers, body)
    quotas = _texts(body, ("error", "details", "violations", "quotaId"))  # Google names the cap only there
    daily = [name for name in quotas if _DAILY.search(name) and name not in words]
    kind: Kind
    if status == 429 and named != "quota" and (daily or _DAILY.search(words) or wait > LONGEST_WAIT):
        kind, words = "cap", ": ".join([*daily[:1], words])
    elif status == 402:
        kind = "busy" if "retry-after" in headers else "quota"  # OpenRouter, while earlier requests are unsettled
    elif named and (status in (0, 400, 403, 413, 422) or named == "quota"):
        kind = named
    elif 400 <= status < 500 and status not in (408, 409, 424, 429):
        kinds: dict[int, Kind] = {401: "key", 403: "access", 404: "missing", 405: "missing", 413: "too_long"}
        kind = kinds.get(status, "request")
    else:
        kind = "busy"
    return RequestFailure(kind, shown(f"{status or ''} {words}"), min(wait, LONGEST_WAIT))


def diagnose_exception(error: BaseException) -> RequestFailure:
    """The meaning of an exception that came with no error from a server."""
    names = " ".join(kind.__name__ for each in causes(error) for kind in type(each).__mro__)
    detail = shown(str(error) or type(error).__name__)
    if "a content filter being triggered" in detail:  # all that LangChain's Azure model keeps of the reply
        return RequestFailure("blocked", detail)
    if re.search("Connect|Proxy", names) and ("ConnectTimeout" in names or "Timeout" not in names):
        return RequestFailure("unreachable", detail)
    return RequestFailure("silent" if "Timeout" in names else "garbled", detail)


def shown(words: str) -> str:
    """A provider's words, on one line and without any key."""
    return one_line(redact(words), 300).rstrip(".")


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """An exception, and each one that it was raised from."""
    while error is not None:
        yield error
        error = error.__cause__


def decoded(text: str) -> object:
    """The JSON value of a body, or else its text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _texts(value: object, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, str) and isinstance(inner := decoded(value), dict | list):  # a gateway quotes its upstream
        value = inner
    if isinstance(value, str):
        yield value.rstrip(".")
    elif isinstance(value, dict | list):
        for each in value if isinstance(value, list) else map(value.get, keys):
            yield from _texts(each, keys)


def _retry_after(headers: Mapping[str, str], body: object) -> float:
    """Seconds, from the header, Google's `RetryInfo` or OpenRouter's time of reset, which is in milliseconds."""
    for text in (headers.get("retry-after", ""), *_texts(body, ("error", "details", "retryDelay"))):
        with suppress(ValueError):
            if 0 <= (seconds := float(text.removesuffix("s"))) < math.inf:
                return seconds
    with suppress(ValueError, LookupError, TypeError, OverflowError):
        error: Any = body.get("error", body) if isinstance(body, dict) else None
        return max(0, int(error["metadata"]["headers"]["X-RateLimit-Reset"]) / 1000 - time.time())
    return 0
