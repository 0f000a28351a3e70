"""Which checkpoint a run gets: that of an interrupted run, or a new one. No other run's games are ever deleted."""

import hashlib
import json
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from graph_agent.evaluation.checkpoint import Checkpoint, CheckpointInUse, RunPolicies
from graph_agent.evaluation.plan import Plan
from graph_agent.policies import Policy
from graph_agent.progress import Progress, counted


class _InterruptedRun(NamedTuple):
    path: Path
    games: int
    policies: RunPolicies | None

    def __str__(self) -> str:
        waits = "waits" if self.games == 1 else "wait"
        return f"{counted(self.games, 'finished game')} of an interrupted run {waits} in {self.path}"


def open_checkpoint(home: Path, plan: Plan, policies: Sequence[Policy], resume: bool, progress: Progress) -> Checkpoint:
    """Policies that their settings describe fully resume unasked. With a user's code, only the user knows."""
    descriptions = [policy.describe() for policy in policies]
    told_apart_by = [text or policy.source for text, policy in zip(descriptions, policies, strict=True)]
    ours = RunPolicies(_digest(told_apart_by), all(descriptions))
    folder, stem = home / "eval", _digest(plan.identity())
    waiting = list(_interrupted_runs(folder, stem, plan))
    ours_waiting = [run for run in waiting if run.policies in (ours, None)]  # the first format does not say
    if ours_waiting and (resume or (ours.described and ours_waiting[0].policies)):
        latest, *earlier = ours_waiting
        with suppress(CheckpointInUse):
            checkpoint = Checkpoint(latest.path, plan)
            progress.say(f"Resuming: {latest.games:,} of {plan.games_in(plan.scenarios):,} games are played.")
            return _claimed(checkpoint, ours, earlier, progress)
    if ours_waiting:
        progress.say(
            f"{ours_waiting[0]}. This run starts afresh. If the policies and their data are unchanged, stop it and add "
            "--resume. To drop those games, delete the file."
        )
    elif waiting:
        progress.say(f"Starting over: {waiting[0]}, but its policies had other settings or files.")
    elif resume:
        progress.say("No interrupted run has these options and policies, so there is nothing to resume.")
    # The time alone is not unique: on Windows it moves in steps of 16 ms.
    return _claimed(
        Checkpoint(folder / f"{stem}-{time.time_ns()}-{secrets.token_hex(2)}.sqlite", plan), ours, ours_waiting, None
    )


def _interrupted_runs(folder: Path, stem: str, plan: Plan) -> Iterator[_InterruptedRun]:
    """The latest first."""
    for path in sorted(folder.glob(f"{stem}*.sqlite"), key=lambda path: path.stem, reverse=True):
        with suppress(CheckpointInUse):  # the same run is going on elsewhere
            found = Checkpoint(path, plan)
            games = plan.games_in(found.count())
            found.close(keep=True)
            if games:
                yield _InterruptedRun(path, games, found.policies)


def _claimed(
    checkpoint: Checkpoint, ours: RunPolicies, earlier: list[_InterruptedRun], progress: Progress | None
) -> Checkpoint:
    checkpoint.claim(ours)
    if earlier:
        checkpoint.note = (
            f"--resume takes the latest run. To take the {counted(earlier[0].games, 'game')} of the one before, first "
            f"delete {checkpoint.path}"
        )
        if progress:
            progress.say(checkpoint.note)
    return checkpoint


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:20]
