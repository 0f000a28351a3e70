"""Opening a finished run again for more games. Its own are neither played nor paid for a second time."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from graph_agent.evaluation.plan import Plan
from graph_agent.runs.checkpoint import Checkpoint
from graph_agent.runs.manifest import CHECKPOINT, Manifest, PolicyRecord
from graph_agent.runs.reader import KeptRun
from graph_agent.runs.writer import DRAWS_AT_ONCE, RunWriter


def check_extension(folder: RunWriter, plan: Plan, policies: Sequence[PolicyRecord]) -> None:
    """Refuse all but the same command with more games, and the same programs."""
    kept = folder.interrupted
    assert kept
    if kept.plan.dataset or kept.plan.chosen or plan.chosen:
        raise folder.taken("a finished run, and neither an import nor --until-clear can be extended. Report on it")
    if had := replace(kept.plan, games=plan.games).differences(plan):
        raise folder.taken(f"a finished run that had {had}. To extend it, change only --games")
    for name, old, new in zip(plan.names, kept.policies, policies, strict=True):
        if why := new.why_not(old):
            raise folder.taken(f"a finished run that {name} cannot extend, since {why}. Report on it")


def reopen(folder: RunWriter, plan: Plan, policies: Sequence[PolicyRecord]) -> None:
    """Make it an interrupted run of the longer plan. Until the last step, it still is the finished one."""
    run, checkpoint = KeptRun(folder.path), Checkpoint(folder.path / CHECKPOINT, plan, folder.setting)
    whole = False
    try:
        results = run.results_with_records()
        while batch := list(islice(results, DRAWS_AT_ONCE)):
            checkpoint.save(batch)
        for policy, usage in enumerate(run.usage()):
            if usage.calls and not checkpoint.usage(policy).calls:
                checkpoint.add_call(policy, None, None, usage)
        whole = True
    finally:
        checkpoint.close(keep=whole)
    folder.interrupted = Manifest(plan, policies, run.manifest.by)
    with folder.writing():
        folder.interrupted.write(folder.path)
