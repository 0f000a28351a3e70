"""Which folder a run gets: that of an interrupted run, or a new one. No other run's games are ever deleted."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from glee_mcp.errors import StoreError, UsageError
from glee_mcp.games import counted
from glee_mcp.storage import HOME, make_private_folder, store_error
from graph_agent.evaluation.entrants import Entrant
from graph_agent.evaluation.plan import Plan
from graph_agent.plumbing.progress import Progress
from graph_agent.policies.base import Policy
from graph_agent.policies.functions import AdvisorPolicy
from graph_agent.runs.calls_file import mark_cut_off
from graph_agent.runs.checkpoint import Checkpoint, CheckpointInUse, RunPolicies
from graph_agent.runs.manifest import CHECKPOINT, MANIFEST, Manifest, PolicyRecord
from graph_agent.runs.writer import RunWriter

RUNS, OLD_CHECKPOINTS = "runs", "eval"
"""Under GLEE_HOME: the folders of the runs that were given no `--out`, and the bare checkpoints of version 0.1."""


class _InterruptedRun(NamedTuple):
    checkpoint: Path
    games: int
    policies: RunPolicies | None

    @property
    def path(self) -> Path:
        return self.checkpoint.parent if self.checkpoint.name == CHECKPOINT else self.checkpoint

    def __str__(self) -> str:
        waits = "waits" if self.games == 1 else "wait"
        return f"{counted(self.games, 'finished game')} of an interrupted run {waits} in {self.path}"


def folder_in_home(
    home: Path, plan: Plan, policies: Sequence[Policy], resume: bool, by: Sequence[str], progress: Progress
) -> RunWriter:
    """Policies that their settings describe fully resume unasked. With a user's code, only the user knows."""
    ours, stem = _run_policies(policies), _digest(plan.identity())
    waiting = list(_interrupted_runs(home, stem, plan))
    ours_waiting = [run for run in waiting if run.policies in (ours, None)]  # the first format does not say
    changes = {run: _changes(run.path, plan, policies) for run in ours_waiting}
    ours_waiting = [run for run in ours_waiting if not changes[run]]
    if resume and changes and not ours_waiting:
        run, change = next(iter(changes.items()))
        raise UsageError(f"{run}, but {change}. Undo that, or leave out --resume to start afresh.")
    # The time alone is not unique: on Windows it moves in steps of 16 ms.
    path = home / RUNS / f"{datetime.now().astimezone():%Y-%m-%d-%H%M%S%f}"[:-3]
    path = path.with_name(f"{path.name}-{secrets.token_hex(2)}-{stem}")
    resumes = bool(ours_waiting) and (resume or (ours.described and ours_waiting[0].policies is not None))
    if resumes:
        latest = ours_waiting.pop(0)
        path = latest.path if latest.path.is_dir() else _moved_into(path, latest.checkpoint)
        if latest.policies is None and any(map(_uses_advisor, policies)):
            progress.say(
                "Warning: an earlier version of the advisor played the stored games, so this run mixes two. For a "
                "rating of today's advisor, leave out --resume."
            )
    elif ours_waiting:
        progress.say(
            f"{ours_waiting[0]}. This run starts afresh. If the policies' data is unchanged, stop it and add "
            "--resume. To drop those games, delete that."
        )
    elif waiting:
        progress.say(f"Starting over: {waiting[0]}, but its policies had other settings or files.")
    elif resume:
        progress.say("No interrupted run has these options and policies, so there is nothing to resume.")
    folder = RunWriter(path, by, HOME)
    if ours_waiting:
        before = counted(ours_waiting[0].games, "game")
        folder.note = f"--resume takes the latest run. To take the {before} of the one before, first delete {path}"
        if resumes:
            progress.say(folder.note)
    return folder


def tell_of_other_run(home: Path, plan: Plan, policies: Sequence[Policy], progress: Progress) -> None:
    """Say if these players have games waiting from another command, which a forgotten option would pay for again."""
    with suppress(StoreError):  # another run's damaged file is no reason to stop this one
        ours = _run_policies(policies)
        if found := next((run for run in _interrupted_runs(home, "", plan) if run.policies == ours), None):
            progress.say(
                f"Starting over: an interrupted run of these policies waits in {found.path}, but it had other options, "
                "or no --out. To go on with it, stop this run and repeat that command exactly."
            )


def check_folder(folder: RunWriter, plan: Plan, policies: Sequence[Policy], resume: bool) -> None:
    """Refuse an `--out` with games that this run may not take up, by the rules of `folder_in_home`."""
    checkpoint = Checkpoint(folder.path / CHECKPOINT, plan, folder.setting)
    try:
        games, theirs, has_replies = plan.games_in(checkpoint.count()), checkpoint.policies, checkpoint.has_replies()
    finally:
        checkpoint.close(keep=True)
    if not (games or checkpoint.path.exists() or folder.has_calls() or folder.has_games()):
        folder.interrupted = None
        return
    folder.refuse_other_plan(plan)
    ours = _run_policies(policies, folder)
    if folder.interrupted is None or (folder.has_games() and not games):
        raise folder.taken(f"an unfinished run that has lost its run.json or its {CHECKPOINT}. Put the file back")
    if theirs not in (ours, None):
        raise folder.taken("an unfinished run whose policies had other settings or files. Repeat its command")
    if change := _changes(folder.path, plan, policies):
        raise folder.taken(f"an unfinished run, but {change}. Undo that")
    if (games or has_replies) and not (resume or ours.described):
        raise folder.taken(
            f"{counted(games, 'finished game')} of an interrupted run. If the policies' data is unchanged, add --resume"
        )


def open_checkpoint(folder: RunWriter, plan: Plan, entrants: Sequence[Entrant], progress: Progress) -> Checkpoint:
    """The checkpoint of a folder that this run may have. The flat files are made anew from it."""
    checkpoint = Checkpoint(folder.path / CHECKPOINT, plan, folder.setting)
    try:
        checkpoint.claim(_run_policies([entrant.policy for entrant in entrants], folder))
        records = [PolicyRecord.of(entrant.policy, entrant.spec) for entrant in entrants]
        if games := plan.games_in(checkpoint.count()):
            progress.say(f"Resuming: {games:,} of {plan.games_in(plan.draws):,} games are played.")
            for name in (name for name, record in zip(plan.names, records, strict=True) if record.learns):
                progress.say(f"{name} learns, and now knows only what it has stored outside its process.")
        for place, old in enumerate(folder.interrupted.policies if games and folder.interrupted else ()):
            if not (old.fingerprint or old.mark):  # the games of format 1 gain no identity by being resumed
                records[place] = replace(old, learns=records[place].learns)
        if unnamed := [name for name, record in zip(plan.names, records, strict=True) if record.mark]:
            folder.note += f" {unnamed[0]} is not from a file.py:name, so only that very object can resume."
        folder.begin(plan, records)
        folder.add_in_order(checkpoint.results())
        with folder.writing():
            folder.reply_ids = mark_cut_off(
                folder.path, lambda call: checkpoint.has(plan.position_of(call["family"], call["game"]))
            )
    except BaseException:
        checkpoint.close(keep=True)
        raise
    return checkpoint


def _changes(folder: Path, plan: Plan, policies: Sequence[Policy]) -> str | None:
    """Why these policies are not those of the run in a folder. A bare checkpoint does not say."""
    kept = Manifest.read(folder).policies if (folder / MANIFEST).is_file() else ()
    for name, policy, earlier in zip(plan.names, policies, kept, strict=False):
        if change := PolicyRecord.of(policy, None).changes_since(earlier):
            return f"{name} cannot take up its games: {change}"
    return None


def _uses_advisor(policy: Policy) -> bool:
    return isinstance(policy, AdvisorPolicy) or bool(getattr(policy, "hybrid", False))


def _run_policies(policies: Sequence[Policy], folder: RunWriter | None = None) -> RunPolicies:
    """Each is told apart by its settings, or else by its file's path.

    In an `--out`, a file under the working folder counts by its relative path, so that a whole project can be moved.
    """
    prefix = f"{Path.cwd().resolve()}{os.sep}" if folder and folder.setting != HOME else ""
    descriptions = [policy.describe() for policy in policies]
    files = [policy.source and policy.source.removeprefix(prefix) for policy in policies]
    told_apart_by = [text or file for text, file in zip(descriptions, files, strict=True)]
    return RunPolicies(_digest(told_apart_by), all(descriptions))


def _interrupted_runs(home: Path, stem: str, plan: Plan) -> Iterator[_InterruptedRun]:
    """The latest first."""
    old = sorted((home / OLD_CHECKPOINTS).glob(f"{stem}*.sqlite"), key=lambda path: path.stem)
    for path in reversed([*old, *sorted((home / RUNS).glob(f"*{stem}/{CHECKPOINT}"))]):
        with suppress(CheckpointInUse):  # the same run is going on elsewhere
            found = Checkpoint(path, plan)
            games = plan.games_in(found.count())
            found.close(keep=True)
            if path.exists():
                yield _InterruptedRun(path, games, found.policies)


def _moved_into(folder: Path, checkpoint: Path) -> Path:
    try:
        make_private_folder(folder)
        checkpoint.rename(folder / CHECKPOINT)
        checkpoint.with_suffix(".lock").unlink(missing_ok=True)
    except OSError as error:
        raise store_error(folder, error, HOME) from None
    return folder


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:20]
