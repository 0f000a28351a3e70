"""Which folder a run gets, and taking up the games that it holds. No other run's games are ever deleted."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from glee_mcp.errors import StoreError, UsageError
from glee_mcp.games import counted
from glee_mcp.storage import HOME, make_private_folder, store_error
from graph_agent.evaluation.plan import Plan
from graph_agent.plumbing.progress import Progress
from graph_agent.policies.base import Policy
from graph_agent.policies.functions import AdvisorPolicy
from graph_agent.runs.calls_file import mark_cut_off
from graph_agent.runs.checkpoint import Checkpoint, RunPolicies
from graph_agent.runs.files import CHECKPOINT, LOCK, MANIFEST
from graph_agent.runs.manifest import Manifest
from graph_agent.runs.reader import KeptRun
from graph_agent.runs.writer import RunWriter, in_batches

RUNS, OLD_CHECKPOINTS = "runs", "eval"
"""Under GLEE_HOME: the folders of the runs that were given no `--out`, and the bare checkpoints of version 0.1."""


class _InterruptedRun(NamedTuple):
    path: Path
    """Its folder, or its bare checkpoint."""
    games: int
    policies: RunPolicies | None

    def __str__(self) -> str:
        waits = "waits" if self.games == 1 else "wait"
        return f"{counted(self.games, 'finished game')} of an interrupted run {waits} in {self.path}"


def folder_in_home(home: Path, run: Manifest, policies: Sequence[Policy], resume: bool, news: Progress) -> RunWriter:
    """Policies that their settings describe fully resume unasked. With a user's code, only the user knows."""
    ours, stem = _run_policies(policies), _digest(run.plan.identity())
    waiting = list(_interrupted_runs(home, stem, run.plan))
    # The first format does not say who played.
    changes = {each: _changes(each.path, run) for each in waiting if each.policies in (ours, None)}
    ours_waiting = [each for each, change in changes.items() if not change]
    if resume and changes and not ours_waiting:
        latest, change = next(iter(changes.items()))
        raise UsageError(f"{latest}, but {change}. Undo that, or leave out --resume to start afresh.")
    # The time alone is not unique: on Windows it moves in steps of 16 ms.
    path = home / RUNS / f"{datetime.now().astimezone():%Y-%m-%d-%H%M%S%f}"[:-3]
    path = path.with_name(f"{path.name}-{secrets.token_hex(2)}-{stem}")
    resumes = bool(ours_waiting) and (resume or (ours.described and ours_waiting[0].policies is not None))
    if resumes:
        latest = ours_waiting.pop(0)
        path = latest.path if latest.path.is_dir() else _moved_into(path, latest.path)
        if latest.policies is None and any(map(_uses_advisor, policies)):
            news.say(
                "Warning: an earlier version of the advisor played the stored games, so this run mixes two. For a "
                "rating of today's advisor, leave out --resume."
            )
    elif ours_waiting:
        news.say(
            f"{ours_waiting[0]}. This run starts afresh. If the policies' data is unchanged, stop it and add "
            "--resume. To drop those games, delete that."
        )
    elif waiting:
        news.say(f"Starting over: {waiting[0]}, but its policies had other settings or files.")
    elif resume:
        news.say("No interrupted run has these options and policies, so there is nothing to resume.")
    folder = RunWriter(path, HOME)
    if ours_waiting:
        before = counted(ours_waiting[0].games, "game")
        folder.note = f"--resume takes the latest run. To take the {before} of the one before, first delete {path}"
        if resumes:
            news.say(folder.note)
    return folder


def tell_of_other_run(home: Path, plan: Plan, policies: Sequence[Policy], news: Progress) -> None:
    """Say if these players have games waiting from another command, which a forgotten option would pay for again."""
    with suppress(StoreError):  # another run's damaged file is no reason to stop this one
        ours = _run_policies(policies)
        if found := next((run for run in _interrupted_runs(home, "", plan) if run.policies == ours), None):
            news.say(
                f"Starting over: an interrupted run of these policies waits in {found.path}, but it had other options, "
                "or no --out. To go on with it, stop this run and repeat that command exactly."
            )


def check_folder(
    folder: RunWriter, checkpoint: Checkpoint, run: Manifest, policies: Sequence[Policy], resume: bool
) -> None:
    """Refuse an `--out` with games that this run may not take up, by the rules of `folder_in_home`."""
    if checkpoint.is_empty() and not folder.has_results():
        folder.earlier = None
        return
    earlier, ours, games = folder.earlier, _run_policies(policies, folder), run.plan.games_in(checkpoint.count())
    if earlier and earlier.finished:
        _check_extension(folder, earlier, run)
    elif earlier and (had := earlier.plan.differences(run.plan)):
        raise folder.taken(f"an unfinished run with other options or policies: it had {had}. Repeat its command")
    elif not earlier or (folder.has_games() and not games):
        raise folder.taken(f"an unfinished run that has lost its run.json or its {CHECKPOINT}. Put the file back")
    elif checkpoint.policies not in (ours, None):
        raise folder.taken("an unfinished run whose policies had other settings or files. Repeat its command")
    elif change := _changes(folder.path, run):
        raise folder.taken(f"an unfinished run, but {change}. Undo that")
    elif (games or checkpoint.has_replies()) and not (resume or ours.described):
        raise folder.taken(
            f"{counted(games, 'finished game')} of an interrupted run. If the policies' data is unchanged, add --resume"
        )


def _check_extension(folder: RunWriter, kept: Manifest, run: Manifest) -> None:
    """Refuse all but the same command with more games, and the same programs."""
    if kept.plan.dataset or kept.plan.chosen or run.plan.chosen:
        raise folder.taken("a finished run, and neither an import nor --until-clear can be extended. Report on it")
    if had := replace(kept.plan, games=run.plan.games).differences(run.plan):
        raise folder.taken(f"a finished run that had {had}. To extend it, change only --games")
    for name, old, new in zip(run.plan.names, kept.policies, run.policies, strict=True):
        if why := new.why_not(old):
            raise folder.taken(f"a finished run that {name} cannot extend, since {why}. Report on it")


def take_up(
    folder: RunWriter, checkpoint: Checkpoint, run: Manifest, policies: Sequence[Policy], news: Progress
) -> None:
    """Begin the run in a folder that it may have. The games so far are then in the checkpoint alone."""
    plan, records = run.plan, list(run.policies)
    if folder.earlier and folder.earlier.finished:
        _reopen(KeptRun(folder.path), checkpoint)
    checkpoint.claim(_run_policies(policies, folder))
    if games := plan.games_in(checkpoint.count()):
        news.say(f"Resuming: {games:,} of {plan.games_in(plan.draws):,} games are played.")
        for name in plan.learners:
            news.say(f"{name} learns, and now knows only what it has stored outside its process.")
        for place, old in enumerate(folder.earlier.policies if folder.earlier else ()):
            if not (old.fingerprint or old.mark):  # the games of format 1 gain no identity by being resumed
                records[place] = replace(old, learns=records[place].learns)
    if unnamed := [name for name, record in zip(plan.names, records, strict=True) if record.mark]:
        folder.note += f" {unnamed[0]} is not from a file.py:name, so only that very object can resume."
    folder.begin(replace(run, policies=records))
    with folder.writing():
        folder.reply_ids = mark_cut_off(
            folder.path, lambda call: checkpoint.has(plan.position_of(call["family"], call["game"]))
        )


def _reopen(finished: KeptRun, checkpoint: Checkpoint) -> None:
    """So that its games are neither played nor paid for a second time."""
    for batch in in_batches(finished.results_with_records()):
        checkpoint.save(batch)
    for policy, usage in enumerate(finished.usage):
        if usage.calls and not checkpoint.usage(policy).calls:
            checkpoint.add_call(policy, None, None, usage)


def _changes(folder: Path, run: Manifest) -> str | None:
    """Why the run's policies are not those of the run in a folder. A bare checkpoint does not say."""
    kept = Manifest.read(folder).policies if (folder / MANIFEST).is_file() else ()
    for name, record, earlier in zip(run.plan.names, run.policies, kept, strict=False):
        if change := record.changes_since(earlier):
            return f"{name} cannot take up its games: {change}"
    return None


def _uses_advisor(policy: Policy) -> bool:
    return isinstance(policy, AdvisorPolicy) or bool(getattr(policy, "hybrid", False))


def _run_policies(policies: Sequence[Policy], folder: RunWriter | None = None) -> RunPolicies:
    """Each is told apart by its settings, or else by its file's path.

    In an `--out`, a file under the working folder counts by its relative path, so that a whole project can be moved.
    """
    prefix = f"{Path.cwd().resolve()}{os.sep}" if folder and folder.setting != HOME else ""
    told_apart_by = [each.describe() or (each.source and each.source.removeprefix(prefix)) for each in policies]
    return RunPolicies(_digest(told_apart_by), all(each.describe() for each in policies))


def _interrupted_runs(home: Path, stem: str, plan: Plan) -> Iterator[_InterruptedRun]:
    """The latest first, without those that are going on."""
    old = sorted((home / OLD_CHECKPOINTS).glob(f"{stem}*.sqlite"), key=lambda path: path.stem)
    for path in reversed([*old, *sorted((home / RUNS).glob(f"*{stem}/{CHECKPOINT}"))]):
        whole, lock = (path, path.with_suffix(".lock")) if path in old else (path.parent, path.with_name(LOCK))
        try:
            with FileLock(lock, blocking=False), closing(Checkpoint(path, plan)) as checkpoint:
                found = _InterruptedRun(whole, plan.games_in(checkpoint.count()), checkpoint.policies)
        except Timeout:
            continue
        except OSError as error:
            raise store_error(path, error) from None
        if not checkpoint.is_spent:
            yield found


def _moved_into(folder: Path, checkpoint: Path) -> Path:
    try:
        make_private_folder(folder)
        checkpoint.rename(folder / CHECKPOINT)
        checkpoint.with_suffix(".lock").unlink(missing_ok=True)
    except OSError as error:
        raise store_error(folder, error) from None
    return folder


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:20]
