"""What runs in a policy's own process: it loads the policy, and runs the jobs that its parent sends."""

import asyncio
import inspect
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, ClassVar, NoReturn, TextIO

from glee_mcp.errors import GleeError
from glee_mcp.processes import ignore_terminal_signals
from glee_mcp.text import known_keys
from graph_agent.models.recorder import AccountRequest, RemoteAccount
from graph_agent.plumbing.threads import background_loop, start_thread
from graph_agent.plumbing.tracebacks import cause_of
from graph_agent.policies.base import Policy
from graph_agent.policies.user_code import import_policy
from graph_agent.policies.workers import Job, run_job

NEEDS_TERMINAL = "terminal"
FACTS = "name", "kind", "source", "may_lose", "repairs", "assistance", "learns"
"""The attributes of the policy that the parent learns once it is loaded."""

_policy: Policy


def loaded_policy() -> Policy:
    return _policy


class _Output:
    """A standard stream on which a `print` does not raise when nobody reads any more, as after Ctrl+C ends a `tee`."""

    on_first_use: ClassVar[list[Callable[[], None]]] = []

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self.flush()
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        """The stream is unbuffered. `input` calls this before it writes its prompt."""
        with suppress(IndexError):
            self.on_first_use.pop()()


def main() -> None:
    global _policy
    spec, inbox, outbox = sys.argv[1], _opened(sys.argv[2], "rb"), _opened(sys.argv[3], "wb")
    if sys.platform == "win32":  # where the parent's job object ends this process
        ignore_terminal_signals()  # Ctrl+Break reaches every process group
    else:
        start_thread(_end_with_parent, _opened(sys.argv[5], "rb"))
    answers, asking, pid = _opened(sys.argv[4], "rb"), threading.Lock(), os.getpid()
    sys.argv, sending = [spec], threading.Lock()
    for name in ("stdout", "stderr"):
        if stream := getattr(sys, name):
            stream.reconfigure(errors="backslashreplace")
            setattr(sys, name, _Output(stream))

    def send(message: object) -> None:
        packed = pickle.dumps(message)
        with sending:
            outbox.write(packed)
            outbox.flush()

    def ask(request: AccountRequest) -> object:
        if os.getpid() != pid:  # a fork would take the answers to others' requests
            return None
        with asking:
            send(request)
            return pickle.load(answers)

    def ask_for_the_terminal() -> None:
        send(NEEDS_TERMINAL)
        time.sleep(0.2)  # for the parent to take its progress bar away

    def answer(number: int, result: Callable[[], object]) -> None:
        try:
            send((number, result(), None))
        except Exception as error:
            send((number, None, error if isinstance(error, GleeError) else GleeError(cause_of(error))))

    def start(number: int, job: Job[object], arguments: tuple[object, ...]) -> None:
        if not inspect.iscoroutinefunction(job):
            return answer(number, lambda: job(*arguments))
        work = run_job(job, arguments, lambda event: send((number, event)))
        running = asyncio.run_coroutine_threadsafe(work, background_loop())
        return running.add_done_callback(lambda running: answer(number, running.result))

    RemoteAccount.ask = ask
    known_keys.update(pickle.load(inbox))  # those of .env files too
    try:
        _policy = import_policy(spec)
        send({name: getattr(_policy, name) for name in FACTS} | {"loaded_from": _policy.identity()})
    except GleeError as error:
        send(error)
        return
    if os.isatty(2):
        _Output.on_first_use.append(ask_for_the_terminal)
    with suppress(EOFError):
        while message := pickle.load(inbox):
            start(*message)


def _opened(end: str, mode: str) -> BinaryIO:
    descriptor = int(end)
    if sys.platform == "win32":
        import msvcrt

        descriptor = msvcrt.open_osfhandle(descriptor, 0)
    os.set_inheritable(descriptor, False)
    return open(descriptor, mode)  # type: ignore[return-value]  # noqa: PTH123 (a descriptor has no path)


def _end_with_parent(lifeline: BinaryIO) -> NoReturn:
    with suppress(OSError):
        os.read(lifeline.fileno(), 1)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
