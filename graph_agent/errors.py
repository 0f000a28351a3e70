"""The ways in which a policy or its model can fail, and an exception in words."""

import traceback
from pathlib import Path

from glee_mcp.errors import GleeError
from glee_mcp.text import one_line, redact
from graph_agent.usage import Usage

_OUR_FOLDER = str(Path(__file__).parent)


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


class SpendingLimitReached(GleeError):
    """A spending limit was reached while a failing provider went on billing. The text names the limit."""


def cause_of(error: BaseException) -> str:
    """An exception on one line, with the place that raised it and without any key."""
    words = f"{type(error).__name__}: {one_line(redact(_text_of(error)))}"
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [(file, line) for file, line in places if not file.startswith("<")]
    if not places or isinstance(error, SyntaxError):
        return words
    return f"{words} ({Path(places[-1][0]).name}, line {places[-1][1]})"


def traceback_of(error: BaseException) -> str:
    """An exception's traceback from the first frame that is not ours, without any key."""
    start = error.__traceback__
    while start and start.tb_next and start.tb_frame.f_code.co_filename.startswith(_OUR_FOLDER):
        start = start.tb_next
    return redact("".join(traceback.format_exception(type(error), error, start)))


def _text_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # it runs the user's code
        return "(unprintable)"
