"""Which checkpoint a run gets: that of an interrupted run, or a new one. No other run's games are ever deleted."""

import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

from graph_agent.evaluation.checkpoint import Checkpoint, CheckpointInUse, RunPolicies
from graph_agent.evaluation.plan import Plan
from graph_agent.policies import Policy
from graph_agent.progress import Progress, counted


def open_checkpoint(home: Path, plan: Plan, policies: Sequence[Policy], resume: bool, progress: Progress) -> Checkpoint:
    """Policies that their settings describe fully resume unasked. With a user's code, only the user knows."""
    descriptions = [policy.describe() for policy in policies]
    told_apart_by = [text or policy.source for text, policy in zip(descriptions, policies, strict=True)]
    ours = RunPolicies(_digest(told_apart_by), all(descriptions))
    folder, stem, news = home / "eval", _digest(astuple(plan)), ""
    for path in sorted(folder.glob(f"{stem}*.sqlite"), key=lambda path: path.stem, reverse=True):  # the latest first
        with suppress(CheckpointInUse):  # the same run is going on elsewhere
            found = Checkpoint(path, plan)
            games = plan.games_in(found.count())
            same = found.policies in (ours, None)  # the first format does not say
            if games and same and (resume or found.resumes_unasked):
                found.claim(ours)
                progress.say(f"Resuming: {games:,} of {plan.games_in(plan.scenarios):,} games are played.")
                return found
            found.close(keep=True)
            waiting = f"{counted(games, 'finished game')} of an interrupted run {'waits' if games == 1 else 'wait'}"
            if games and same:
                news = (
                    f"{waiting} in {path}. This run starts afresh. If the policies and their data are unchanged, stop "
                    "it and add --resume, which takes the latest interrupted run's games. Delete the file to drop them."
                )
                break
            if games:
                news = news or f"Starting over: {waiting} in {path}, but its policies had other settings or files."
    if news or resume:
        progress.say(news or "No interrupted run has these options and policies, so there is nothing to resume.")
    checkpoint = Checkpoint(folder / f"{stem}-{time.time_ns()}.sqlite", plan)
    checkpoint.claim(ours)
    return checkpoint


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:20]
