"""An exception in words, without any key."""

import traceback
from pathlib import Path

from glee_mcp.text import one_line, redact

_OUR_FOLDER = str(Path(__file__).parent.parent)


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
