"""The types of a run's history and result."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Literal

from typing_extensions import TypedDict

from glee_mcp.statistics import Mean
from graph_agent.models.reply_counts import ReplyCounts, no_move_warning
from graph_agent.models.usage import Usage, UsageTotals

FORMAT = 1
"""Of `result.json`."""

Status = Literal["finished", "budget", "interrupted"]


class Verdict(TypedDict):
    verdict: str
    """`helped`, `neutral` or `hurt`; or `unclear` where the critic wrote prose."""
    reason: str
    advice: str


class EpisodeReview(TypedDict):
    task: str
    reward: float
    agents: list[str]
    verdicts: dict[str, Verdict]


class Iteration(TypedDict):
    """The stored record of an iteration. Iteration 0 is the starting prompts."""

    iteration: int
    outcome: Literal["start", "kept", "rejected", "unchanged"]
    episodes: list[EpisodeReview]
    advice: dict[str, str]
    rewrites: dict[str, str]
    train_before: float | None
    train_after: float | None
    rewrite_validation: float | None
    validation: float
    """The mean reward of the best prompts after this iteration."""
    usage: UsageTotals
    """The whole run's, so far."""


def blank_iteration(number: int, validation: float) -> Iteration:
    return Iteration(
        iteration=number,
        outcome="unchanged",
        episodes=[],
        advice={},
        rewrites={},
        train_before=None,
        train_after=None,
        rewrite_validation=None,
        validation=validation,
        usage=Usage().totals(),
    )


def best_policies(history: Sequence[Iteration]) -> dict[str, str]:
    kept = (record["rewrites"] for record in history if record["outcome"] in ("start", "kept"))
    return {agent: text for rewrites in kept for agent, text in rewrites.items()}


@dataclass(frozen=True)
class TrainingGain:
    """The starting and the trained prompts, on the same test tasks."""

    tasks: int
    before: float
    after: float
    gain: float
    interval: tuple[float, float] | None
    """95%, for the gain, by Student's t on the paired differences. None with one task."""
    held_out: bool
    """False if the environment has too few distinct tasks to keep any back."""

    def __str__(self) -> str:
        spread = "no interval from one task"
        if self.interval:
            spread = f"95% interval {self.interval[0]:+.3f} to {self.interval[1]:+.3f}"
        title = "Held-out reward" if self.held_out else "Reward on tasks seen in training (NOT held out)"
        change = f"{self.before:.3f} -> {self.after:.3f}, gain {self.gain:+.3f}"
        return f"{title}: {change} ({spread}, n = {self.tasks})"


def compare(before: Sequence[float], after: Sequence[float], *, held_out: bool) -> TrainingGain:
    gain = Mean.of([new - old for old, new in zip(before, after, strict=True)])
    return TrainingGain(gain.samples, fmean(before), fmean(after), gain.mean, gain.raw_interval, held_out)


@dataclass(frozen=True)
class TrainingResult:
    """The outcome of a training run.

    Args:
        status: Whether it finished, ran out of budget or was interrupted.
        policies: The best prompts so far, by agent.
        test: The starting against the trained prompts; None if the run stopped before that test.
        history: A record of each iteration.
        usage: Calls, tokens and cost by role, over every start of the run.
        run_dir: The run's folder.
        replies: By role, how many replies there were, and how many held no move or answer.
    """

    status: Status
    policies: dict[str, str]
    test: TrainingGain | None
    history: list[Iteration]
    usage: dict[str, Usage]
    run_dir: Path
    replies: dict[str, ReplyCounts] = field(default_factory=dict)

    def as_json(self) -> dict[str, object]:
        """Return what `train --json` prints."""
        return {
            "format": FORMAT,
            "status": self.status,
            "iterations": len(self.history[1:]),
            "kept": sum(record["outcome"] == "kept" for record in self.history),
            "test": self.test and asdict(self.test),
            "usage": {role: usage.totals() for role, usage in self._usage_with_total().items()},
            "replies": self.replies,
            "policies": self.policies,
            "run_dir": str(self.run_dir),
        }

    def warnings(self) -> list[str]:
        """Return a sentence for each role of which most replies held no move or answer."""
        found = (no_move_warning(f"the {role}", counts, "move or answer") for role, counts in self.replies.items())
        return list(filter(None, found))

    def __str__(self) -> str:
        facts = self.as_json()
        ending = {
            "finished": "Finished",
            "budget": "Stopped at the budget (raise it and run again to go on)",
            "interrupted": "Interrupted (run again to resume)",
        }[self.status]
        lines = [f"{ending}. Iterations: {facts['iterations']}. Rewrites kept: {facts['kept']}."]
        lines += self.warnings()
        lines.append(str(self.test or "The test tasks are not played yet, so there is no result to report."))
        lines += [f"  {role}: {usage}" for role, usage in self._usage_with_total().items()]
        return "\n".join([*lines, f"The run is in {self.run_dir}"])

    def _usage_with_total(self) -> dict[str, Usage]:
        return {**self.usage, "total": sum(self.usage.values(), Usage())}
