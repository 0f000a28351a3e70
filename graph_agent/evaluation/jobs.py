"""Spreading draws over processes or a cluster, with whatever backend joblib is set to."""

import asyncio
import os
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from glee_mcp import processes
from glee_mcp.errors import GleeError
from glee_mcp.games import Json
from glee_mcp.settings import Sources
from glee_mcp.text import one_line
from graph_agent.evaluation.entrants import MOST_PROCESSES, Entries
from graph_agent.evaluation.local_runner import LocalRunner
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.models.recorder import Account, Recorder
from graph_agent.models.usage import Usage
from graph_agent.plumbing.progress import Progress
from graph_agent.plumbing.threads import start_thread
from graph_agent.plumbing.tracebacks import cause_of
from graph_agent.policies.base import Policy
from graph_agent.policies.functions import FunctionPolicy
from graph_agent.policies.identity import Identity
from graph_agent.policies.loading import CommandLineName, load_policy

BATCH_SECONDS = 0.5
"""Long enough to hide the cost of sending a batch, short enough that an interruption loses little."""
FIRST_BATCH, BATCH_GROWTH = 8, 4


class CannotUseJobs(Exception):
    """The run has to play in the calling process. The text says why."""


class _RunForJobs(NamedTuple):
    """What a job needs to play any part of a run."""

    run_id: str
    plan: Plan
    policies: tuple[str | bytes, ...]
    """The name that loads each, or else its pickle."""
    identities: tuple[Identity, ...]
    advisor: str
    """Its version, which like the identities must be the same in each job."""
    concurrency: int | None
    folder: str


class _ForwardedProgress(Progress):
    """Keeps a job's news, by topic, for the calling process to show."""

    def __init__(self) -> None:
        super().__init__(None)
        self.news: dict[Hashable, tuple[str, Hashable, str]] = {}

    def say(self, news: str, *, once: Hashable = None, details: str = "") -> None:
        self.news.setdefault(once, (news, once, details))


class _PlayedBatch(NamedTuple):
    results: list[PlayedDraw]
    calls: list[Json]
    news: list[tuple[str, Hashable, str]]
    seconds: float
    width: int
    usage: list[Usage]
    """By policy."""


def job_count(jobs: int | None) -> int:
    """How many jobs joblib would use; `None` leaves it to `joblib.parallel_config`."""
    if jobs == 1 or (jobs is None and "joblib" not in sys.modules):
        return 1
    from joblib import effective_n_jobs

    return int(effective_n_jobs(jobs))


def spread(
    plan: Plan,
    entries: Entries,
    positions: Iterator[int],
    jobs: int | None,
    concurrency: int | None,
    on_results: Callable[[list[PlayedDraw], list[Json]], None],
    progress: Progress,
) -> None:
    from joblib import Parallel, delayed

    from glee_mcp import advisor

    packed = tuple(map(_packed, plan.names, entries.policies, entries.specs, entries.accounts))
    identities = tuple(policy.identity() for policy in entries.policies)
    run = _RunForJobs(uuid.uuid4().hex, plan, packed, identities, advisor.VERSION, concurrency, str(Path.cwd()))
    _check_cluster()
    for policy in entries.policies:
        policy.close()
    size = FIRST_BATCH

    def batches() -> Iterator[object]:
        while batch := list(islice(positions, size)):
            yield delayed(_play_batch)(run, batch)

    parallel = Parallel(
        n_jobs=jobs, return_as="generator_unordered", batch_size=1, initializer=_follow_parent, initargs=(os.getpid(),)
    )
    played = parallel(batches())
    try:
        for batch in played:
            for account, usage in zip(entries.accounts, batch.usage, strict=True):
                account.add(usage)
                account.store(usage)
            on_results(batch.results, batch.calls)
            for news, once, details in batch.news:
                progress.say(news, once=once, details=details)
            fitting = int(len(batch.results) * BATCH_SECONDS / max(batch.seconds, 1e-3))
            size = max(batch.width, min(fitting, size * BATCH_GROWTH))
    except BrokenExecutor:
        raise GleeError("A job's process died: a policy crashed it, or memory ran out. Try --jobs 1.") from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the batches that it cancels
            played.close()


def _check_cluster() -> None:
    """Dask would wait for ever for a worker that cannot read its task."""
    from joblib import parallel

    def probe() -> None:  # a local function travels by value
        __import__("joblib")
        __import__("graph_agent.evaluation.jobs")

    client = getattr(parallel.get_active_backend()[0], "client", None)
    for worker, error in client.run(probe, on_error="return").items() if client else ():
        if error:
            raise GleeError(f"The Dask worker {worker} cannot play: {one_line(error)}. Install this glee-mcp there.")


def _packed(name: str, policy: Policy, spec: str | None, account: Account) -> str | bytes:
    import cloudpickle

    if policy.kind == "model":  # its replies are stored by this process
        raise CannotUseJobs(f"{name} is a model.")
    if account.recorder.spending.has_limit:
        raise CannotUseJobs("a spending limit is kept in one place.")
    if policy.learns:
        raise CannotUseJobs(f"{name} learns, so all its games share one memory.")
    if spec:
        return CommandLineName(spec)  # a job outlives its run, so a module that it imported could be stale
    if isinstance(policy, FunctionPolicy):
        with suppress(Exception):  # pickling runs the object's own code, which can raise anything
            return bytes(cloudpickle.dumps(policy))
    raise CannotUseJobs(f"{name} cannot be sent to a job (give it as file.py:function).")


def _follow_parent(caller: int) -> None:
    """In a local job: leave Ctrl+C to the parent, which ends its jobs, and end with it if it is killed."""
    processes.ignore_terminal_signals()

    def watch() -> None:
        processes.wait_for_parent(caller)
        os._exit(1)

    start_thread(watch)


_job = threading.local()
"""The latest run's id, runner and event loop, so that a job loads each policy once."""


def _load(run: _RunForJobs) -> list[Policy]:
    """The run's policies, in the caller's versions. A cluster's worker that lacks one ends the run."""
    import cloudpickle

    from glee_mcp import advisor

    worker, policies = None, list[Policy]()
    with suppress(KeyError, ValueError):
        worker = sys.modules["distributed"].get_worker().address
    try:
        Sources()  # reads the .env files, so that their keys are hidden here too
        for name, packed, identity in zip(run.plan.names, run.policies, run.identities, strict=True):
            policies.append(policy := load_policy(packed if isinstance(packed, str) else cloudpickle.loads(packed)))
            if len(run.policies) > MOST_PROCESSES:
                policy.close()
            changes = policy.identity().changes_since(identity) if isinstance(packed, str) else identity.changed_here()
            if changes or run.advisor != advisor.VERSION:
                raise GleeError(f"it has another version of {name}: {changes or 'glee-mcp differs'}")
    except Exception as error:
        for policy in policies:
            policy.close()
        cause = str(error if isinstance(error, GleeError) else cause_of(error)).rstrip(".")
        if worker:
            raise GleeError(f"The Dask worker {worker} cannot play: {cause}. Copy your files there.") from None
        raise CannotUseJobs(f"a job cannot load a policy: {cause}.") from None
    return policies


def _play_batch(run: _RunForJobs, positions: list[int]) -> _PlayedBatch:
    if getattr(_job, "run_id", None) != run.run_id:
        for policy in _job.runner.policies if hasattr(_job, "runner") else ():
            policy.close()
        with suppress(OSError):  # a job on another machine may have the policy installed instead
            os.chdir(run.folder)
        policies = _load(run)
        _job.run_id, _job.progress = run.run_id, _ForwardedProgress()
        _job.loop = getattr(_job, "loop", None) or asyncio.new_event_loop()
        _job.runner = LocalRunner(
            run.plan, policies, run.concurrency, _job.progress, [Account(Recorder()) for _ in policies]
        )
    runner: LocalRunner = _job.runner
    started = time.monotonic()
    for account in runner.accounts:
        account.usage = Usage()
    _job.loop.run_until_complete(runner.play(iter(positions)))
    seconds, usage = time.monotonic() - started, [account.usage for account in runner.accounts]
    width = max(runner.width, FIRST_BATCH * runner.is_crowded)  # a crowd's processes start again for each batch
    return _PlayedBatch(*runner.take(), [*_job.progress.news.values()], seconds, width, usage)
