"""A user's policy in a process of its own. `process_main` is the other end of its pipes."""

import inspect
import io
import logging
import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from glee_mcp import processes
from glee_mcp.errors import GleeError, UsageError
from glee_mcp.games import Json
from glee_mcp.text import known_keys
from graph_agent.models.calls import current_scope
from graph_agent.models.recorder import AccountRequest
from graph_agent.models.usage import Spending
from graph_agent.plumbing.progress import Progress
from graph_agent.plumbing.threads import result_of, start_thread
from graph_agent.policies.base import Policy, check_policy
from graph_agent.policies.process_main import NEEDS_TERMINAL, loaded_policy
from graph_agent.policies.workers import Call, Job, Worker, WorkerHost

log = logging.getLogger(__name__)

BATCH_SECONDS = 0.004
EXIT_SECONDS = 5.0
"""How long a policy's exit handlers and threads get at the end of a run."""

# With our import path, so that it finds this package and whatever the caller's own imports would.
_START = "import sys; sys.path[:] = sys.argv[6:]; from graph_agent.policies.process_main import main; main()"


class ProcessPolicy(Policy):
    """Stands for the policy that `spec` names, which is loaded in a child process, within `load_seconds`.

    A runner asks it by a job for its `worker`.
    """

    learns = repairs = False

    def __init__(self, spec: str, load_seconds: float | None = None) -> None:
        self._spec, self._folder = spec, os.getcwd()  # noqa: PTH109 (Popen wants text)
        self._told: set[str] = set()
        host = ProcessHost(self, load_seconds)
        vars(self).update(host.facts)
        self.worker = Worker(lambda: ProcessHost(self), host)

    def __reduce__(self) -> tuple[object, ...]:
        return loaded_policy, ()  # in a job's arguments, it arrives as the policy that it stands for

    async def check(self, spending: Spending, unassisted: bool = False) -> None:
        if self.kind == "model":  # no other has a check, for which its process would have to run
            await self.worker.call(check_policy, self, current_scope().account, spending, unassisted)

    def close(self) -> None:
        self.worker.close()


class _BatchingPipe(io.FileIO):
    """Lets a stream of events gather between reads. Waking the reader for each would cost more than the moves."""

    streaming = False

    def readinto(self, buffer: Any) -> int | None:
        if self.streaming:
            time.sleep(BATCH_SECONDS)
        return super().readinto(buffer)


class ProcessHost(WorkerHost):
    """One child process. Making it blocks until the policy is loaded there, or raises why it is not."""

    def __init__(self, policy: ProcessPolicy, load_seconds: float | None = None) -> None:
        super().__init__()
        self._policy = policy
        child_reads, we_write = os.pipe()
        we_read, child_writes = os.pipe()
        child_hears, we_answer = os.pipe()
        child_watches, self._lifeline = os.pipe()
        ends = [child_reads, child_writes, child_hears, child_watches]
        try:
            self._process = _spawn(policy._spec, policy._folder, ends)
        finally:
            for descriptor in ends:
                os.close(descriptor)
        if sys.platform == "win32":
            self._job_object = processes.JobObject(self._process.pid)
        self._inbox, self._outbox = io.BufferedReader(_BatchingPipe(we_read), 1 << 16), SimpleQueue[bytes | None]()
        self._pipe, self._answers = os.fdopen(we_write, "wb"), os.fdopen(we_answer, "wb")
        start_thread(self._write_queued)  # a frozen child reads nothing, and must not block the caller
        self._outbox.put(pickle.dumps(known_keys.copy()))
        self._ended = start_thread(self._wait)
        try:
            self.facts = self._facts_within(load_seconds)
        except BaseException:
            self.stop()
            self._inbox.close()
            self._answers.close()
            raise
        start_thread(self._read)

    def _facts_within(self, seconds: float | None) -> Json:
        policy = self._policy
        try:
            facts: Json | GleeError | None = result_of(start_thread(self._receive), seconds)
        except TimeoutError:
            limit = f"within {seconds:g} s (GLEE_TURN_SECONDS sets the limit)"
            raise UsageError(f"The policy {policy._spec} did not load {limit}. Run it to see why.") from None
        if facts is None:
            ending = self._ended.result()
            raise UsageError(f"The policy {policy._spec} failed to load: its process {ending}. Run it to see why.")
        if isinstance(facts, GleeError):
            raise facts
        if policy.loaded_from and (changes := facts["loaded_from"].changes_since(policy.loaded_from)):
            raise GleeError(
                f"{policy.name} needs a new process, but {changes} since it began to play. "
                "Two versions never share a rating: undo the edit to go on, or start a new run."
            )
        return facts

    def stop(self, *, frozen: bool = False, gently: bool = False) -> None:
        idle = self.alive and not self.calls
        self.lose("was ended", frozen=frozen)
        if gently and idle:
            self._outbox.put(pickle.dumps(None))
            with suppress(TimeoutError):
                self._ended.result(EXIT_SECONDS)
        if not self._ended.done():
            self._kill()
        if gently:
            self._ended.result()

    def _send(self, call: Call, job: Job[Any], arguments: tuple[object, ...]) -> None:
        send = self._outbox.put if inspect.iscoroutinefunction(job) else self._write
        send(pickle.dumps((call.number, job, arguments)))

    def _write(self, message: bytes) -> None:
        with suppress(OSError, ValueError):  # the process has ended, which `_read` reports
            self._pipe.write(message)
            self._pipe.flush()

    def _write_queued(self) -> None:
        with suppress(OSError), self._pipe:
            while message := self._outbox.get():
                self._write(message)

    def _receive(self) -> Any:
        try:
            return pickle.load(self._inbox)
        except Exception:  # the end of the pipe, or an object whose class only the child has
            with suppress(TimeoutError):
                self._ended.result(EXIT_SECONDS)
            self._kill()
            return None

    def _read(self) -> None:
        with suppress(OSError), self._inbox, self._answers:
            while message := self._receive():
                self._inbox.raw.streaming = len(message) == 2 and message[1] is not None
                if message == NEEDS_TERMINAL:
                    Progress.remove_bars()
                elif isinstance(message, AccountRequest):
                    self._answers.write(pickle.dumps(message.answer()))
                    self._answers.flush()
                elif len(message) == 2:
                    self.deliver_event(*message)
                else:
                    self.deliver_result(*message)
        cause = f"crashed: its process {self._ended.result()}."
        if self.alive and len(self.calls) != 1 and cause not in self._policy._told:  # a lone call reports it itself
            self._policy._told.add(cause)
            log.warning("The policy %s %s It goes on in a new one.", self._policy.name, cause)
        self.lose(cause)

    def _wait(self) -> str:
        """Wait for the process to end, end what it has started, and say how it ended."""
        status = self._process.wait()
        self._kill()
        self._outbox.put(None)
        os.close(self._lifeline)
        if status < 0:
            return f"was ended by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
        return f"exited with status {status if status < 256 else hex(status)}, as by os._exit or a crash in C code"

    def _kill(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self._job_object.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)


def _spawn(spec: str, folder: str, ends: list[int]) -> "subprocess.Popen[bytes]":
    """Start the child with our standard streams, in a process group of its own, which Ctrl+C does not reach.

    `ends` are its ends of the pipes. The last one only closes when we are gone, and the child then ends itself;
    on Windows a job object does that.
    """
    options: dict[str, Any] = {"pass_fds": ends, "start_new_session": True}
    if sys.platform == "win32":
        import msvcrt

        ends = [msvcrt.get_osfhandle(end) for end in ends]
        for handle in ends:
            os.set_handle_inheritable(handle, True)
        options = {
            # Only these: a child that held another's pipe would hide that one's crash.
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": ends}),
            "stdout": sys.__stdout__,
            "stderr": sys.__stderr__,
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,
        }
    command = [sys.executable, "-u", "-X", "faulthandler", "-c", _START, spec, *map(str, ends), *map(str, sys.path)]
    process = subprocess.Popen(command, cwd=folder, **options)
    if sys.platform == "linux":  # there the kernel can do it, also while C code keeps Python from running
        import fcntl

        fcntl.fcntl(ends[-1], fcntl.F_SETOWN, -process.pid)
        fcntl.fcntl(ends[-1], fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(ends[-1], fcntl.F_SETFL, os.O_ASYNC)
    return process
