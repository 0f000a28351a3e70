"""Giving up on a thread whose call hangs."""

import ctypes
import threading


class Abandoned(BaseException):
    """Ends a thread that was given up. Not an Exception, so that a policy's `except Exception` lets it pass."""


def stop_thread(thread: threading.Thread) -> None:
    """Raise `Abandoned` in a thread as soon as it runs Python: an endless loop would slow all the others."""
    if thread.ident is not None and thread.is_alive() and hasattr(ctypes, "pythonapi"):
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(Abandoned))
