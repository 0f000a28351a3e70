"""`--fail-if`: whether a run's first policy passes. A condition that cannot be judged does not pass."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from glee_mcp.errors import UsageError
from glee_mcp.text import one_line
from graph_agent.analysis.groups import GivenKeys, split_keys
from graph_agent.analysis.types import Comparison, EvalSummary, Gate, GateFailure
from graph_agent.policies.identity import Identity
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


def judge(
    summary: EvalSummary, conditions: Sequence[str], *, first_skipped: bool, played: Mapping[str, Identity]
) -> Gate:
    """`played` has the policies that were loaded for this run, by name."""
    failures: list[GateFailure] = []
    for condition in conditions:
        if first_skipped:
            found = [(False, f"the first policy, {summary['skipped'][0]['name']}, was skipped as broken")]
        else:
            found = list(_worse(summary, played) if condition == "worse" else _forfeit(summary))
        if summary["stopped"] and not any(judged for judged, _ in found):
            found = [(False, f"the run stopped early: {summary['stopped']}")]
        failures += [{"condition": condition, "judged": judged, "reason": reason} for judged, reason in found]
    failures.sort(key=lambda failure: not failure["judged"])
    return {"conditions": list(conditions), "passed": not failures, "failures": failures}


def _worse(summary: EvalSummary, played: Mapping[str, Identity]) -> Iterator[tuple[bool, str]]:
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
        elif shared := _shared_helpers(each, played):
            both = f"{first} and {each['second']} play the same, and both import {', '.join(shared[:3])}"
            yield False, f"{both}, so a change there cannot show. Name a run that --out has kept as the baseline"


def _shared_helpers(pair: Comparison, played: Mapping[str, Identity]) -> list[str]:
    """The files that both import, if the two are copies of one program or got the same results."""
    one, other = (played.get(name, Identity()) for name in (pair["first"], pair["second"]))
    are_copies = one.entry and (one.entry, [*one.files.values()]) == (other.entry, [*other.files.values()])
    if not are_copies and (pair["difference"] or pair["stderr"]):
        return []
    own = {*[*one.files][:1]} & {*[*other.files][:1]}  # the file of two functions is no helper
    return [Path(path).name for path in one.files if path in other.files and path not in own]


def _forfeit(summary: EvalSummary) -> Iterator[tuple[bool, str]]:
    first = summary["policies"][0]
    if phrases.forfeit_count(first):
        yield True, phrases.forfeited(first)
    elif unrated := [family for family, figures in first["families"].items() if not figures["games"]]:
        yield False, f"{first['name']} has no rated game of {unrated[0]}"
