"""The one place that decides what a model's reply is: an answer, an unfinished answer, a refusal or a failure."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from glee_mcp.games import Json
from graph_agent.models.failures import RequestFailure, causes, decoded, diagnose_body, diagnose_exception, shown
from graph_agent.models.parsing import ends_in_thinking, strip_thinking, trails_off
from graph_agent.models.usage import Usage

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

MAX_REPLY_LENGTH = 1_000_000
"""Characters, with the thinking: about twice what 128,000 tokens make."""

_ENDING_KEYS = (
    "finish_reason",  # OpenAI's protocol, and Gemini in LangChain
    "native_finish_reason",  # OpenRouter
    "stop_reason",  # Anthropic
    "done_reason",  # Ollama
    "finishReason",  # Gemini
    "stopReason",  # Bedrock
    "status",  # OpenAI's Responses API
)
_REFUSED = {
    *("content_filter", "refusal", "sensitive", "guardrail_intervened", "content_filtered"),
    *("safety", "recitation", "language", "blocklist", "prohibited_content", "spii", "model_armor", "escalation"),
}
_UNFINISHED = {
    *("length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"),
    *("incomplete", "pause_turn", "continuation"),
}
_FAILED = {
    *("error", "failed", "cancelled", "abort", "network_error", "insufficient_system_resource", "load", "unload"),
    *("schema_enforcement_failed", "malformed_model_output", "malformed_tool_use"),
    *("other", "malformed_response", "malformed_function_call", "unexpected_tool_call", "pup_limited_disabled"),
}
_NO_ENDING = ("", "null", "none", "unknown", "finish_reason_unspecified")
_ERROR_TEXT = re.compile(r"\W*(?:\w+[ _-]){0,2}error\b", re.IGNORECASE)
"""How a gateway's own error opens where it is sent as the model's text."""


@dataclass(frozen=True, slots=True)
class Reply:
    """What came of one question to a model."""

    text: str
    """The answer without its thinking. Empty unless `kind` is "answer"."""
    usage: Usage
    kind: Literal["answer", "unfinished", "refusal"] = "answer"
    """An unfinished reply ran into a token limit. A refusal is the provider's, such as its content filter's."""
    detail: str = ""
    """The provider's words on why it is no answer."""
    call: Json | None = field(default=None, compare=False, repr=False)
    """The `ModelCall` that brought it."""


@dataclass
class Response:
    """All that one request brought back. LangChain's message drops some of the body, such as an error in a choice."""

    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    body: object = None
    message: "BaseMessage | None" = None
    error: Exception | None = None
    """What the client raised in place of a message."""

    def add_error(self, error: Exception) -> None:
        """Note an exception, with the HTTP reply or the message that the providers' clients attach to one."""
        self.error = error
        for each in causes(error if self.body is None else None):
            attached: Any = getattr(each, "response", None)
            if isinstance(attached, dict):  # botocore
                http = as_dict(attached.get("ResponseMetadata"))
                self.status, self.headers = http.get("HTTPStatusCode", 400), as_dict(http.get("HTTPHeaders"))
                self.body = attached.get("Error")
            elif hasattr(attached, "status_code"):
                self.status, self.headers, self.body = attached.status_code, attached.headers, str(each)
                with suppress(RuntimeError):  # a stream that was never read
                    self.body = decoded(attached.text)
            elif isinstance(status := getattr(each, "status_code", None), int):
                self.status, self.body = status, str(each)
            self.message = getattr(each, "raw_message", self.message)

    def text(self) -> str | None:
        """The model's text, with any thinking block in it; None if the response has no place for one."""
        text = self.message.text if self.message else self.fields().get("content")
        return text if isinstance(text, str) else None

    def thinking(self) -> str:
        """The thinking that the provider sent apart from the text."""
        fields = self.fields()
        given = fields.get("reasoning_content") or fields.get("reasoning")
        given = given or as_dict(fields.get("message")).get("thinking")  # Ollama
        if isinstance(given, str):
            return given
        blocks = self.message.content_blocks if self.message else []
        return "\n".join(str(block.get("reasoning", "")) for block in blocks if block["type"] == "reasoning")

    def fields(self) -> Json:
        """The keys of the message's metadata, the body and its first choice, in one flat dict."""
        body, message = as_dict(self.body), self.message
        choices = body.get("choices") or body.get("candidates")
        choice = as_dict(choices[0]) if isinstance(choices, list) and choices else {}
        metadata = {**message.response_metadata, **message.additional_kwargs} if message else {}
        return {**metadata, **as_dict(choice.get("message")), **body, **{k: v for k, v in choice.items() if v}}


def classify(
    response: Response, output_tokens: int = 0, max_tokens: int | None = None, *, wants_json: bool = False
) -> Reply | RequestFailure:
    """What a response is, given the `output_tokens` that it reports. The reply's usage is left empty."""
    if (length := len(response.text() or "") + len(response.thinking())) > MAX_REPLY_LENGTH:
        return RequestFailure("oversized", f"{length:,} characters, where the limit is {MAX_REPLY_LENGTH:,}")
    fields = response.fields()
    endings = _endings(fields)
    refusal = _refusal(response, fields) or _named(endings, _REFUSED)
    if response.status >= 400 or (fields.get("error") and not refusal):
        return _unless_blocked(_reported_failure(response, fields.get("error")))
    if refusal:
        words = as_dict(fields.get("stop_details")).get("explanation") or fields.get("finishMessage")
        return Reply("", Usage(), "refusal", shown(f"{refusal}: {words}" if words else refusal))
    if failed := _named(endings, _FAILED):
        return RequestFailure("busy", f"its reply ended with '{shown(failed)}'")
    if fields.get("done") is False or (fields.get("model_provider") == "google_genai" and not endings):
        return RequestFailure("busy", "its reply has no ending")
    if unfinished := _named(endings, _UNFINISHED):
        return Reply("", Usage(), "unfinished", shown(unfinished))
    if response.error or response.message is None:
        return _unless_blocked(diagnose_exception(response.error or ValueError("no message")))
    written = response.message.text
    text = strip_thinking(written)
    if response.body is None and not response.message.response_metadata:  # a user's function wrote it, not a server
        return Reply(text, Usage())
    at_limit = max_tokens is not None and output_tokens >= max_tokens
    breaks_off = (at_limit or not endings) and (
        not text or ends_in_thinking(written) or (wants_json and trails_off(text))
    )
    if at_limit and (breaks_off or not endings):
        return Reply("", Usage(), "unfinished", f"all of its {max_tokens:,} tokens are used")
    if not written.strip():
        return RequestFailure("empty", "thinking, but no answer" if response.thinking() else "no text")
    if not output_tokens and _ERROR_TEXT.match(text):
        return _unless_blocked(diagnose_body(0, text, response.headers))
    if breaks_off and (text or ends_in_thinking(written)):
        return Reply("", Usage(), "unfinished", "it breaks off, and the server gave no reason")
    return Reply(text, Usage())


def as_dict(value: object) -> Json:
    """`value` if it is a JSON object, and otherwise an empty one."""
    return value if isinstance(value, dict) else {}


def _endings(fields: Json) -> list[str]:
    given = [as_dict(fields.get("incomplete_details")).get("reason"), *map(fields.get, _ENDING_KEYS)]
    return [ending for ending in given if isinstance(ending, str) and ending.lower() not in _NO_ENDING]


def _named(endings: list[str], names: set[str]) -> str | None:
    # Gemini, in OpenAI's protocol, says "content_filter: PROHIBITED_CONTENT".
    return next((ending for ending in endings if ending.lower().partition(":")[0] in names), None)


def _refusal(response: Response, fields: Json) -> str | None:
    """The words of a refusal that is no ending: OpenAI's `refusal`, or Gemini's block of the prompt."""
    blocks = response.message.content if response.message and isinstance(response.message.content, list) else []
    feedback = as_dict(fields.get("promptFeedback") or fields.get("prompt_feedback"))
    given = [as_dict(each).get("refusal") for each in (fields, *blocks)]
    given += [feedback.get("blockReason"), feedback.get("block_reason")]
    return next((str(getattr(words, "value", words)) for words in given if words), None)


def _unless_blocked(failure: RequestFailure) -> Reply | RequestFailure:
    return Reply("", Usage(), "refusal", failure.detail) if failure.kind == "blocked" else failure


def _reported_failure(response: Response, error: object) -> RequestFailure:
    if response.status >= 400:
        return diagnose_body(response.status, response.body, response.headers)
    code = as_dict(error).get("code")  # inside an HTTP 200, the status that it would have had
    return diagnose_body(code if isinstance(code, int) else 0, error, response.headers)
