"""What a run found, in sentences: its one verdict, and the differences and effects that stand out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from glee_mcp.games import Json, joined
from glee_mcp.statistics import FEWEST_FOR_VERDICT, Mean
from graph_agent.analysis.types import Comparison, EvalSummary
from graph_agent.models.usage import Usage
from graph_agent.report import group_phrases as words
from graph_agent.report import phrases
from graph_agent.report.group_phrases import TITLES

MOST_GAMES = 1_000_000
"""More than these are not worth naming."""


def findings(summary: EvalSummary) -> list[str]:
    """The verdict, if there are several policies; the effects in which the roles differ; and then the others.

    They hold names as their owners wrote them, so show them as text.
    """
    main = (effect for effect in summary["effects"] if effect["main"])
    effects = list(words.split(main, lambda each: f"{words.change(each)} {words.who(each)}").values())
    pairs = list(_pair_records(summary))
    records = [*pairs, *chain.from_iterable(own if own[2:] else own[:1] for own in effects)]
    records += [own[0] for own in effects if own[2:]]  # once more, for the gap between its roles
    searched = sum(bool(each.get(name) or each.get(f"{name}_stderr")) for each in records for name in TITLES) or 1
    by_role, overall = [], []
    for whole, *roles in effects:
        split = [name for name in TITLES if roles[1:] and _differs_by_role(whole, roles, name, searched, summary)]
        lead = f"With {whole['key']} {words.spelt(whole['value'])} instead of {words.spelt(whole['baseline'])}"
        lead += f", {whole['policy']} in {_family(whole)}"
        if split:
            parts = (f"{TITLES[name]} {joined([_in_role(each, name) for each in roles])}" for name in split)
            by_role.append(f"{lead} changes by role: {'; '.join(parts)}.")
        if changes := _changes(whole, searched, but=split):
            overall.append(f"{lead} has {changes}.")
    differences = [
        f"In {_family(each)}, {each['first']} has {changes} than {each['second']}."
        for each in pairs
        if (changes := _changes(each, searched))
    ]
    return [*filter(None, [verdict(summary)]), *_versions(summary), *by_role, *differences, *overall]


def verdict(summary: EvalSummary) -> str:
    """By the paired differences of the plain overall ratings, whatever else the run shows. Empty for one policy."""
    leader, *others = (each["name"] for each in summary["standings"])
    if not others:
        return ""
    met = {(each["first"], each["second"]): each for each in summary["comparisons"]}
    pairs = [met.get((leader, other)) or met[other, leader] for other in others]
    if not any(each["judged"] for each in pairs):
        return f"The verdict: too few rated games to tell which is better. That takes {FEWEST_FOR_VERDICT} deals."
    close = {other: pair for other, pair in zip(others, pairs, strict=True) if pair["better"] != leader}
    if len(pairs) == 1:
        [pair] = pairs
        told = _pair_verdict(summary, pair)
    elif not close:
        told = f"{leader} is better than every other policy"
    else:
        told = f"no clear difference between {leader} and {', '.join(phrases.first_few(list(close), 4))}"
        below = [other for other in others if other not in close]
        told += f". Clearly below {leader}: {', '.join(phrases.first_few(below, 4))}" * bool(below)
    unpaired = " (unpaired)" * (len(pairs) > 1 and not all(each["paired"] for each in pairs))
    return f"The verdict{unpaired}: {told}.{_what_would_settle(summary, next(iter(close.values()))) if close else ''}"


def verdict_lines(summary: EvalSummary) -> list[str]:
    """All that is told of a run with `--until-clear`, in the terminal and on its page."""
    [pair], used = summary["comparisons"], Usage(**summary["usage"])
    lines = [f"The verdict: {pair['verdict']}."]
    if interval := pair["interval"]:
        lines.append(
            f"{pair['first']} less {pair['second']}: {phrases.points(pair)} points, after "
            f"{phrases.games(summary['until_clear']['games'])}. The 95% interval, {interval[0]:+.0f} to "
            f"{interval[1]:+.0f}, allows for the stopping."
        )
    lines += [phrases.stopped(summary)] if summary["stopped"] else []
    lines += [*phrases.no_move_warnings(summary), *phrases.forfeits(summary, 2)]
    lines += [
        phrases.setting(summary),
        "These games were chosen for the verdict. For ratings, leave out --until-clear.",
    ]
    return lines + [f"Used {used}."] * bool(used.calls)


def _pair_verdict(summary: EvalSummary, pair: Comparison) -> str:
    told = pair["verdict"].removesuffix(" (unpaired)")
    told += f", by {phrases.with_margin(pair).lstrip('+-')} points" * bool(pair["better"])
    return told + f", {phrases.basis(pair)}" * ("runs" in summary or not pair["paired"])


def _versions(summary: EvalSummary) -> Iterator[str]:
    """The first policy against its namesakes in other runs, which a verdict on three or more can leave out."""
    if "runs" not in summary or len(summary["policies"]) < 3:
        return
    first = summary["policies"][0]["name"]
    for pair in summary["comparisons"]:
        if pair["first"] == first and pair["second"].partition(" (")[0] == first.partition(" (")[0]:
            yield f"Between {first} and {pair['second']}: {_pair_verdict(summary, pair)}."


def _what_would_settle(summary: EvalSummary, pair: Comparison) -> str:
    families = [each for each in pair["families"].values() if each["deals"]]
    if not (pair["judged"] and pair["paired"] and pair["difference"] and pair["stderr"]) or "dataset" in summary:
        return ""
    gap, played = abs(pair["difference"]), pair["deals"] / len(families) * (1 + summary["round_robin"])
    games = played * Mean(gap, pair["stderr"], pair["deals"]).growth_to_differ(len(summary["comparisons"]))
    amount = f"about {float(f'{games:.2g}'):,.0f}" if games < MOST_GAMES else f"over {MOST_GAMES:,}"
    names = f" between {pair['first']} and {pair['second']}" * (len(summary["comparisons"]) > 1)
    return f" If the gap of {round(gap)} points{names} is real, {amount} games a family would settle it."


def _pair_records(summary: EvalSummary) -> Iterator[Json]:
    """Each pair's differences in each family, the best policies' first. A lone family's rating is the verdict's."""
    places = {each["name"]: place for place, each in enumerate(summary["standings"])}
    policies = {policy["name"]: policy for policy in summary["policies"]}
    for pair in sorted(summary["comparisons"], key=lambda each: min(places[each["first"]], places[each["second"]])):
        for family, part in pair["families"].items():
            record = words.as_effect(part["measures"])
            record |= words.as_effect({"rating": part}) if len(pair["families"]) > 1 else {}
            only = policies[pair["first"]]["families"][family]["only"]
            yield record | {"first": pair["first"], "second": pair["second"], "family": family, "only": only}


def _estimate(record: Json, name: str) -> Mean | None:
    stderr = record.get(f"{name}_stderr")
    return None if stderr is None else Mean(record[name], stderr, record[f"{name}_deals"])


def _stands_out(record: Json, name: str, searched: int) -> bool:
    estimate = _estimate(record, name)
    return bool(estimate and words.is_clear(record, name) and estimate.stands_out(searched))


def _differs_by_role(whole: Json, roles: Sequence[Json], name: str, searched: int, summary: EvalSummary) -> bool:
    """Whether the overall effect would mislead: the roles' differ, or it hides one of them."""
    one, two = (_estimate(each, name) for each in roles)
    if not (one and two and all(each[f"{name}_low"] is not None for each in roles)):
        return False
    gap = one.minus(two)._replace(samples=2 * min(one.samples, two.samples) - 1)
    if summary["round_robin"]:  # both roles are played on each deal, so their errors may add up
        gap = one.minus(two)._replace(stderr=(one.stderr or 0) + (two.stderr or 0))
    is_hidden = not _stands_out(whole, name, searched) and any(_stands_out(each, name, searched) for each in roles)
    return is_hidden or gap.stands_out(searched)


def _changes(record: Json, searched: int, but: Sequence[str] = ()) -> str:
    """Such as "a higher fairness (+0.041) and a lower own gain (-0.020)"."""
    found = defaultdict(list)
    for name in TITLES:
        if name not in but and _stands_out(record, name, searched):
            found["higher" if record[name] > 0 else "lower"].append(f"{TITLES[name]} ({words.number(record, name)})")
    return " and ".join(f"a {way} {joined(names)}" for way, names in found.items())


def _in_role(effect: Json, name: str) -> str:
    figure = words.number(effect, name) + " (not clear)" * (not words.is_clear(effect, name) and bool(effect[name]))
    return f"{figure} {words.as_role(effect)}"


def _family(record: Json) -> str:
    return f"{record['family']}" + (f" (only {record['only']})" if record["only"] else "")
