"""`report`: from run folders to a summary, with no game played."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from glee_mcp.errors import UsageError
from glee_mcp.games import chosen_families, setting_keys
from graph_agent.analysis.adjustment.adjuster import adjust_summary, obstacle
from graph_agent.analysis.groups import ROW_KEYS, GivenKeys, check_keys, split_keys
from graph_agent.analysis.summary import summarise
from graph_agent.analysis.tally import Tally
from graph_agent.analysis.types import EvalSummary, MergedRun
from graph_agent.analysis.until_clear import VerdictTally, summary_from
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.plumbing.progress import Progress
from graph_agent.report import phrases
from graph_agent.report.page import write_report
from graph_agent.runs.files import checked_output
from graph_agent.runs.manifest import Manifest
from graph_agent.runs.merging import MergedRuns, Run
from graph_agent.runs.reader import KeptRun


def report(
    folders: Sequence[str], by: GivenKeys = None, page: str | None = None, families: Sequence[str] | None = None
) -> EvalSummary:
    """The summary of kept runs, in `families` or in all. With no keys in `by`, it is split as the runs were."""
    runs, page_path = [KeptRun(folder) for folder in folders], checked_output("--report", page)
    news, reading = Progress(), Reading(runs, families)
    summary = reading.summary(by)
    if any(asks_for_adjusting(run.manifest) for run in runs):
        reading.adjust(news, summary)
    for run in runs:
        if run.moves_error:
            news.say(f"Some of the worst games are left out. {run.moves_error}")
    if page_path:
        write_report(page_path, summary)
    return summary


class Reading:
    """One or more runs as one, in `families` or in all."""

    def __init__(self, runs: Sequence[Run], families: Sequence[str] | None = None) -> None:
        self._runs, self._families = runs, families
        self._source = MergedRuns(runs) if runs[1:] else runs[0]
        whole = self._source.plan
        self.plan = replace(whole, families=tuple(chosen_families(families))) if families else whole
        if missing := [family for family in self.plan.families if family not in whole.families]:
            raise UsageError(f"No game of {missing[0]} was played there. Choose from: {', '.join(whole.families)}.")

    def results(self) -> Iterator[PlayedDraw]:
        return (result for result in self._source.results() if result.draw.family in self.plan.families)

    def summary(self, by: GivenKeys) -> EvalSummary:
        runs, source, plan = self._runs, self._source, self.plan
        if plan.chosen and (by or self._families):
            raise UsageError("A run with --until-clear has only its verdict. Leave out --by and --family.")
        if not any(run.plan.dataset for run in runs):  # an imported configuration can have any key
            check_keys(by, plan.families)
        if not (by := split_keys(by)):
            known = {*ROW_KEYS, *setting_keys(plan.families)}
            by = [key for run in runs for key in run.manifest.by if key in known]
        tally = VerdictTally(plan) if plan.chosen else Tally(plan, by)
        for result in self.results():
            tally.add(result)
        summary = summary_from(tally, source.usage, _why_unfinished(runs[0]))
        kept = [run.manifest.summary or {} for run in runs]
        summary["skipped"] = [policy for each in kept for policy in each.get("skipped", ())]
        if unseen := [name for each in kept for name in each.get("no_calls_seen", ())]:
            summary["no_calls_seen"] = unseen
        if edited := [f"{name} ({run.path})" if runs[1:] else name for run in runs for name in run.manifest.edited]:
            summary["edited"] = edited
        if isinstance(source, MergedRuns):
            summary["runs"] = [_described(*each) for each in zip(runs, source.labels, source.names, strict=True)]
            summary["shared_deals"] = source.shared_deals
            stops = [f"in {run['folder']}, {run['stopped']}" for run in summary["runs"] if run["stopped"]]
            summary["stopped"] = "; ".join(stops) or None
        elif not self._families:
            summary["gate"] = kept[0].get("gate")
        return summary

    def adjust(self, news: Progress, summary: EvalSummary, *parts: EvalSummary) -> None:
        """Adjust its summary, and any `parts` that sum up the first run alone; or say why not."""
        with news:
            if why := _why_not_adjusted(self._runs):
                news.say(f"The ratings are not adjusted: {why}.")
            else:
                adjust_summary(summary, self.plan, self.results(), news, *parts)


def asks_for_adjusting(run: Manifest) -> bool:
    """Whether the run was adjusted. One that has no summary is taken to have the default."""
    return "adjusted" in run.summary["policies"][0] if run.summary else run.has_model and not run.plan.chosen


def _why_not_adjusted(runs: Sequence[Run]) -> str | None:
    dealt = set()
    for run in runs:
        plan = run.plan
        if why := obstacle(plan.games, plan.round_robin, plan.has_rival, bool(plan.dataset)):
            return why
        dealt.add((run.draws, plan.seed, plan.families, str(plan.settings), plan.role, plan.opponent_kind))
    return "the runs differ in their deals, so report on each by itself" if len(dealt) > 1 else None


def _why_unfinished(run: Run) -> str | None:
    if run.manifest.finished:
        return None
    plan, summary = run.plan, run.manifest.summary
    games = f"{run.draws:,}" if plan.dataset else f"{plan.games_in(run.draws):,} of {plan.games_in(plan.draws):,}"
    return f"the run is unfinished, with {games} games played" + (f", since {summary['stopped']}" if summary else "")


def _described(run: Run, label: str, names: list[str]) -> MergedRun:
    setting = phrases.setting(summarise(Tally(run.plan), run.usage, None))
    return MergedRun(folder=label, policies=names, deals=run.draws, setting=setting, stopped=_why_unfinished(run))
