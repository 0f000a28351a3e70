"""`--fail-if`: whether a run's first policy passes. A condition that cannot be judged does not pass."""

from collections.abc import Iterator, Sequence

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line
from graph_agent.analysis.groups import GivenKeys, split_keys
from graph_agent.analysis.types import EvalSummary, Gate, GateFailure
from graph_agent.report import phrases

CONDITIONS = ("worse", "forfeit")


def checked_conditions(fail_if: GivenKeys, policies: int) -> tuple[str, ...]:
    conditions = split_keys(fail_if)
    unknown = [each for each in conditions if each not in CONDITIONS]
    if unknown or (fail_if == "" or (fail_if and not conditions)):
        raise UsageError(f"--fail-if takes worse, forfeit or worse,forfeit, not '{one_line(','.join(unknown), 40)}'.")
    if "worse" in conditions and policies < 2:
        raise UsageError("--fail-if worse compares the first policy with others. Name a baseline after it.")
    return conditions


def judge(summary: EvalSummary, conditions: Sequence[str], *, first_skipped: bool) -> Gate:
    failures: list[GateFailure] = []
    for condition in conditions:
        if first_skipped:
            found = [(False, f"the first policy, {summary['skipped'][0]['name']}, was skipped as broken")]
        else:
            found = list(_worse(summary) if condition == "worse" else _forfeit(summary))
        if summary["stopped"] and not any(judged for judged, _ in found):
            found = [(False, f"the run stopped early: {summary['stopped']}")]
        failures += [{"condition": condition, "judged": judged, "reason": reason} for judged, reason in found]
    failures.sort(key=lambda failure: not failure["judged"])
    return {"conditions": list(conditions), "passed": not failures, "failures": failures}


def _worse(summary: EvalSummary) -> Iterator[tuple[bool, str]]:
    """Each failure: whether it could be judged, and its reason."""
    first = summary["policies"][0]["name"]
    comparisons = [each for each in summary["comparisons"] if each["first"] == first]
    if not comparisons:
        yield False, f"every policy but {first} was skipped as broken"
    for each in sorted(comparisons, key=lambda each: each["difference"] or 0):
        if each["better"] == each["second"]:
            yield True, f"{first} is clearly worse than {each['second']}: {phrases.with_margin(each)} points"
        elif not each["judged"]:
            yield False, f"too few rated games to compare {first} with {each['second']}. Raise --games"


def _forfeit(summary: EvalSummary) -> Iterator[tuple[bool, str]]:
    first = summary["policies"][0]
    if phrases.forfeit_count(first):
        yield True, phrases.forfeited(first)
    elif unrated := [family for family, figures in first["families"].items() if not figures["games"]]:
        yield False, f"{first['name']} has no rated game of {unrated[0]}"
