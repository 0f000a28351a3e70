"""Looking at a thread from outside, and giving up on one whose call hangs."""

import ctypes
import threading
from pathlib import Path


class Abandoned(BaseException):
    """Ends a thread that was given up. Not an Exception, so that a policy's `except Exception` lets it pass."""


def wants_a_core(thread: threading.Thread) -> bool:
    """Whether a thread is running or only kept from it by a busy machine. Only Linux tells; elsewhere, False."""
    try:
        return Path(f"/proc/self/task/{thread.native_id}/stat").read_bytes().rpartition(b") ")[2].startswith(b"R")
    except OSError:
        return False


def stop_thread(thread: threading.Thread) -> None:
    """Raise `Abandoned` in a thread as soon as it runs Python: an endless loop would slow all the others."""
    if thread.ident is not None and thread.is_alive() and hasattr(ctypes, "pythonapi"):
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(Abandoned))
