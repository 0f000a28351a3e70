"""Spreading deals over processes or a cluster, with whatever backend joblib is set to."""

import os
import signal
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from glee_mcp.errors import GleeError
from graph_agent.evaluation.entrants import Parcel, unpack
from graph_agent.evaluation.hall import Hall
from graph_agent.evaluation.plan import Outcome, Plan
from graph_agent.evaluation.sources import Sources
from graph_agent.policies.functions import cause_of

BATCH_SECONDS = 0.5
"""Long enough to hide the cost of sending a batch, short enough that an interruption loses little."""
FIRST_BATCH, BATCH_GROWTH = 8, 4


class WorkersCannotLoad(Exception):
    """A policy that loads here does not load in a worker."""


@dataclass(frozen=True)
class _Job:
    run_id: str
    plan: Plan
    parcels: tuple[Parcel, ...]
    concurrency: int
    folder: str


class _Batch(NamedTuple):
    outcomes: list[Outcome]
    stamps: dict[str, str]
    seconds: float
    width: int
    failure: str | None = None


def worker_count(jobs: int | None) -> int:
    """How many workers joblib would use; `None` leaves it to `joblib.parallel_config`."""
    if jobs == 1 or (jobs is None and "joblib" not in sys.modules):
        return 1
    from joblib import effective_n_jobs

    return int(effective_n_jobs(jobs))


def spread(
    plan: Plan,
    parcels: Sequence[Parcel],
    positions: Iterator[int],
    jobs: int | None,
    concurrency: int,
    on_batch: Callable[[list[Outcome], dict[str, str]], None],
) -> None:
    from joblib import Parallel, delayed

    job = _Job(uuid.uuid4().hex, plan, tuple(parcels), concurrency, str(Path.cwd()))
    size = FIRST_BATCH

    def batches() -> Iterator[object]:
        while batch := list(islice(positions, size)):
            yield delayed(_play_batch)(job, batch)

    parallel = Parallel(n_jobs=jobs, return_as="generator_unordered", batch_size=1, initializer=_follow_parent)
    results = parallel(batches())
    try:
        for batch in results:
            if batch.failure:
                raise WorkersCannotLoad(batch.failure)
            on_batch(batch.outcomes, batch.stamps)
            fitting = int(len(batch.outcomes) * BATCH_SECONDS / max(batch.seconds, 1e-3))
            size = max(batch.width, min(fitting, size * BATCH_GROWTH))
    except BrokenExecutor:
        raise GleeError(
            "A worker process died: a policy crashed it, or memory ran out. Try --jobs 1; the run resumes."
        ) from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the batches that it cancels
            results.close()


def _follow_parent() -> None:
    """In a local worker: leave Ctrl+C to the parent, which ends its workers, and end with it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(BATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, name="glee-eval-parent", daemon=True).start()


_worker = threading.local()
"""The hall of the latest run, so that a worker loads each policy once."""


def _play_batch(job: _Job, positions: list[int]) -> _Batch:
    if getattr(_worker, "run_id", None) != job.run_id:
        with suppress(OSError):  # a worker on another machine may have the policy installed instead
            os.chdir(job.folder)
        _worker.sources = Sources()
        try:
            with _worker.sources:
                _worker.hall = Hall(job.plan, unpack(job.plan.names, job.parcels), job.concurrency)
        except Exception as error:
            return _Batch([], {}, 0, 1, str(error) if isinstance(error, GleeError) else cause_of(error))
        _worker.run_id = job.run_id
    hall: Hall = _worker.hall
    started = time.monotonic()
    with _worker.sources as sources:
        hall.play(iter(positions), sources.stamps)
    outcomes, hall.finished = hall.finished, []
    return _Batch(outcomes, sources.stamps(), time.monotonic() - started, hall.width)
