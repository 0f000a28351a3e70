"""What stops a process on each system, and how a child process ends with its parent."""

import functools
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

if sys.platform == "win32":
    import win32api
    import win32con
    import win32event
    import win32job

    _TERMINAL_CLOSED = signal.SIGBREAK  # which Ctrl+Break sends too
else:
    _TERMINAL_CLOSED = signal.SIGHUP


@contextmanager
def on_stop_signals(handle: Callable[[int], object]) -> Iterator[None]:
    """Within the block, call `handle` with the signal's number at Ctrl+C, Ctrl+Break, SIGTERM or a closing terminal.

    Only the main thread can receive signals, so on another this does nothing.
    """
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(_TERMINAL_CLOSED) != signal.SIG_IGN:  # as `nohup` asks a process to outlive its terminal
        numbers.append(_TERMINAL_CLOSED)
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.signal(number, lambda number, _: handle(number)) for number in numbers}
    _handle_console_events()
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def ignore_terminal_signals() -> None:
    """In a child that shares its parent's terminal: leave Ctrl+C, Ctrl+Break and SIGHUP to the parent."""
    for number in (signal.SIGINT, _TERMINAL_CLOSED):
        signal.signal(number, signal.SIG_IGN)
    _handle_console_events()


@functools.cache  # never undone, since removing a console handler waits for one that is running
def _handle_console_events() -> None:
    """On Windows, make SIGBREAK of Ctrl+Break and of a closing console, and give its handler time to act."""
    if sys.platform == "win32":

        def handle(event: int) -> bool:
            handler = signal.getsignal(signal.SIGBREAK)
            if event not in (win32con.CTRL_BREAK_EVENT, win32con.CTRL_CLOSE_EVENT) or handler == signal.SIG_DFL:
                return False
            if callable(handler):
                signal.raise_signal(signal.SIGBREAK)
                if event == win32con.CTRL_CLOSE_EVENT:
                    threading.Event().wait()  # Windows ends the process when this returns, or else after 5 seconds
            return True

        win32api.SetConsoleCtrlHandler(handle, True)


if sys.platform == "win32":

    class JobObject:
        """A process and all that it starts from now on. Windows ends them with this process, if `kill` has not."""

        def __init__(self, pid: int) -> None:
            self._job = win32job.CreateJobObject(None, "")
            limits = win32job.QueryInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation)
            limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            win32job.SetInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation, limits)
            process = win32api.OpenProcess(win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE, False, pid)
            win32job.AssignProcessToJobObject(self._job, process)

        def kill(self) -> None:
            win32job.TerminateJobObject(self._job, 1)


def wait_for_parent(pid: int) -> None:
    """Return when the parent has ended. Only Windows needs its `pid`, since `getppid` never changes there."""
    if sys.platform == "win32":
        with suppress(win32api.error):  # it has ended already
            win32event.WaitForSingleObject(win32api.OpenProcess(win32con.SYNCHRONIZE, False, pid), win32event.INFINITE)
    else:
        parent = os.getppid()
        while os.getppid() == parent:
            time.sleep(0.5)
