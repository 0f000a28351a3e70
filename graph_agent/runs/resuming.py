"""Which checkpoint a run gets: that of an interrupted run, or a new one. No other run's games are ever deleted."""

import hashlib
import json
import os
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from glee_mcp.errors import StoreError
from glee_mcp.games import counted
from graph_agent.evaluation.entrants import Entrant
from graph_agent.evaluation.plan import Plan
from graph_agent.plumbing.progress import Progress
from graph_agent.policies.base import Policy
from graph_agent.policies.functions import AdvisorPolicy
from graph_agent.runs.calls_file import mark_cut_off
from graph_agent.runs.checkpoint import Checkpoint, CheckpointInUse, RunPolicies
from graph_agent.runs.manifest import CHECKPOINT, PolicyRecord
from graph_agent.runs.writer import RunWriter


class _InterruptedRun(NamedTuple):
    path: Path
    games: int
    policies: RunPolicies | None

    def __str__(self) -> str:
        waits = "waits" if self.games == 1 else "wait"
        return f"{counted(self.games, 'finished game')} of an interrupted run {waits} in {self.path}"


def open_checkpoint(home: Path, plan: Plan, policies: Sequence[Policy], resume: bool, progress: Progress) -> Checkpoint:
    """Policies that their settings describe fully resume unasked. With a user's code, only the user knows."""
    ours = _run_policies(policies)
    folder, stem = home / "eval", _digest(plan.identity())
    waiting = list(_interrupted_runs(folder, stem, plan))
    ours_waiting = [run for run in waiting if run.policies in (ours, None)]  # the first format does not say
    if ours_waiting and (resume or (ours.described and ours_waiting[0].policies)):
        latest, *earlier = ours_waiting
        with suppress(CheckpointInUse):
            checkpoint = Checkpoint(latest.path, plan)
            progress.say(f"Resuming: {latest.games:,} of {plan.games_in(plan.scenarios):,} games are played.")
            if latest.policies is None and any(map(_uses_advisor, policies)):
                progress.say(
                    "Warning: the first release played those games, and the advisor has changed since, so this run "
                    "mixes two versions of it. For a rating of today's advisor, leave out --resume."
                )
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


def tell_of_other_run(home: Path, plan: Plan, policies: Sequence[Policy], progress: Progress) -> None:
    """Say if these players have games waiting from another command, which a forgotten option would pay for again."""
    with suppress(StoreError):  # another run's damaged file is no reason to stop this one
        ours = _run_policies(policies)
        if found := next((run for run in _interrupted_runs(home / "eval", "", plan) if run.policies == ours), None):
            progress.say(
                f"Starting over: an interrupted run of these policies waits in {found.path}, but it had other options, "
                "or no --out. To go on with it, stop this run and repeat that command exactly."
            )


def check_folder(folder: RunWriter, plan: Plan, policies: Sequence[Policy], resume: bool) -> None:
    """Refuse a folder with games that this run may not take up, by the rules of `open_checkpoint`."""
    checkpoint = Checkpoint(folder.path / CHECKPOINT, plan, "--out")
    try:
        games, theirs = plan.games_in(checkpoint.count()), checkpoint.policies
    finally:
        checkpoint.close(keep=True)
    if not (games or checkpoint.path.exists() or folder.has_calls() or folder.has_games()):
        folder.interrupted = None
        return
    folder.refuse_other_plan(plan)
    ours = _folder_policies(policies)
    if folder.interrupted is None or (folder.has_games() and not games):
        raise folder.taken(f"an unfinished run that has lost its run.json or its {CHECKPOINT}. Put the file back")
    if theirs not in (ours, None):
        raise folder.taken("an unfinished run whose policies had other settings or files. Repeat its command")
    if games and not (resume or ours.described):
        raise folder.taken(
            f"{counted(games, 'finished game')} of an interrupted run. If the policies and their data are unchanged, "
            "add --resume"
        )


def open_in_folder(folder: RunWriter, plan: Plan, entrants: Sequence[Entrant], progress: Progress) -> Checkpoint:
    """The checkpoint of a folder that `check_folder` has passed. The flat files are made anew from it."""
    checkpoint = Checkpoint(folder.path / CHECKPOINT, plan, "--out")
    try:
        checkpoint.claim(_folder_policies([entrant.policy for entrant in entrants]))
        records = [PolicyRecord.of(entrant.policy, entrant.spec) for entrant in entrants]
        if games := plan.games_in(checkpoint.count()):
            progress.say(f"Resuming: {games:,} of {plan.games_in(plan.scenarios):,} games are played.")
        for place, played in enumerate(folder.interrupted.policies if games and folder.interrupted else ()):
            if played.edited or records[place].fingerprint != played.fingerprint:
                records[place] = replace(records[place], fingerprint=None, edited=True)
                progress.say(
                    f"Warning: the file of {plan.names[place]} has been edited since those games. If it now plays "
                    "otherwise, this run mixes two versions: stop it, and name a new folder with --out."
                )
        folder.begin(plan, records)
        folder.add_in_order(checkpoint.results())
        with folder.writing():
            mark_cut_off(folder.path, lambda call: checkpoint.has(plan.position_of(call["family"], call["game"])))
    except BaseException:
        checkpoint.close(keep=True)
        raise
    return checkpoint


def _uses_advisor(policy: Policy) -> bool:
    return isinstance(policy, AdvisorPolicy) or bool(getattr(policy, "hybrid", False))


def _run_policies(policies: Sequence[Policy], path_prefix: str = "") -> RunPolicies:
    """Each is told apart by its settings, or else by its file's path after `path_prefix`."""
    descriptions = [policy.describe() for policy in policies]
    files = [policy.source and policy.source.removeprefix(path_prefix) for policy in policies]
    told_apart_by = [text or file for text, file in zip(descriptions, files, strict=True)]
    return RunPolicies(_digest(told_apart_by), all(descriptions))


def _folder_policies(policies: Sequence[Policy]) -> RunPolicies:
    """A file under the working folder counts by its relative path, so that a whole project can be moved."""
    return _run_policies(policies, f"{Path.cwd().resolve()}{os.sep}")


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
