"""Where an export goes."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from glee_mcp.errors import UsageError


@contextmanager
def export_stream() -> Iterator[TextIO]:
    """Stdout as UTF-8 with untranslated line ends, on every system."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except BrokenPipeError:
        raise  # typer ends quietly, as `| head` expects
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # or Python would try again, and report it again, as it exits
        raise UsageError(f"The export was cut short: {error.strerror}. Send it somewhere with room.") from None
