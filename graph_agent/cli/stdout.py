"""Keeping stdout for a command's result."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO


@contextmanager
def reserved_stdout() -> Iterator[TextIO]:
    """The real stdout. All else that is printed goes to stderr, from C code and child processes too.

    That holds until the process ends, since a policy's stray thread or exit handler can still print.
    """
    real = sys.stdout
    if sys.stdout is not sys.__stdout__:  # a program is capturing this command, and wants its streams back
        with redirect_stdout(sys.stderr):
            yield real
        return
    real.flush()
    with open(os.dup(real.fileno()), "w", encoding=real.encoding, errors=real.errors) as reserved:  # noqa: PTH123
        os.dup2(sys.stderr.fileno(), real.fileno())
        sys.stdout = sys.stderr
        yield reserved
