"""An exception in words, without any key."""

import os
import sysconfig
import traceback
from pathlib import Path

from glee_mcp.text import one_line, redact

_OUR_FOLDER = str(Path(__file__).parent.parent)
_OUR_PACKAGES = _OUR_FOLDER, str(Path(_OUR_FOLDER).with_name("glee_mcp"))
_LIBRARIES = tuple(
    folder + os.sep for folder in (*_OUR_PACKAGES, *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
)


def cause_of(error: BaseException) -> str:
    """An exception on one line, without any key. Its place is the user's last line, or else the one that raised it."""
    words = f"{type(error).__name__}: {one_line(redact(_text_of(error)))}"
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [(file, line) for file, line in places if not file.startswith("<")]
    if not places or isinstance(error, SyntaxError):
        return words
    if own := [(file, line) for file, line in places if not file.startswith(_LIBRARIES)]:
        file, line = own[-1]
        return f"{words} ({Path(file).name}, line {line})"
    file, line = places[-1]
    return f"{words} ({Path(file).parent.name}/{Path(file).name}, line {line})"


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
