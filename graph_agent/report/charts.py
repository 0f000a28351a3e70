"""The report's figures: which estimates each one shows, and the words with which it stands alone."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from glee_mcp.figures import HUES, Axis, Element, Key, Mark, Row, interval_figures
from glee_mcp.games import Json, counted
from graph_agent.analysis.costs import situation
from graph_agent.analysis.types import Comparison, Difference, EvalSummary, PolicyRating, Rating
from graph_agent.report import group_phrases, phrases
from graph_agent.report.group_phrases import TITLES

FIELD_RATING = 2000
WIDEST_MARGIN = 2000
"""Rating points. An interval from a handful of games is cut off, so that it does not squeeze all the others."""
BARS = "Each bar is a 95% interval."
FIELD = f"The dashed line is the simulated opponents' own level, {FIELD_RATING}."
THEORY = "A dashed line is what game theory expects of the same games."
GAP = "Difference in house rating"
ZERO = "One that crosses the dashed line at 0 shows no clear difference."


class Charts:
    """Policies are numbered in the order of the standings."""

    def __init__(self, summary: EvalSummary) -> None:
        self._summary = summary
        self.places = {each["name"]: place for place, each in enumerate(summary["standings"])}
        self.policies = sorted(summary["policies"], key=lambda policy: self.places[policy["name"]])
        self.families = list(self.policies[0]["families"])
        self.is_crowded = len(self.policies) > len(HUES)
        """Whether colours cannot tell the policies apart, so that each needs a row of its own."""

    def ratings(self) -> list[Element]:
        """The standings, adjusted too if they were, and then each family's ratings."""
        everyone, families, caption = self.policies, ", ".join(self.families), f"{BARS} {FIELD}"
        rows = {f"House rating in {families}": [self._row(each["name"], [each], [each]) for each in everyone]}
        rows[f"{phrases.ADJUSTED}, in {families}"] = [
            self._row(each["name"], [each], [phrases.adjusted(each)])
            for each in everyone
            if "adjusted" in each and each["adjusted"]["rating"] is not None
        ]
        figures = self._drawn(rows, "House rating", caption)
        if self.families[1:] and not self.is_crowded:
            own = [self._row(f, everyone, [each["families"][f] for each in everyone]) for f in self.families]
            figures += self._drawn({"House rating in each family": own}, "House rating", caption, everyone)
        return figures

    def differences(self, comparisons: Sequence[Comparison], title: str = "") -> list[Element]:
        """A figure for each pair."""
        rows = {}
        for pair in comparisons:
            parts: dict[str, Difference] = {"overall": pair} if self.families[1:] else {}
            rows[f"{title}{pair['first']} minus {pair['second']}, {phrases.basis(pair)}"] = [
                Row(f"{name}: {part['verdict']}", [_points(part, 0)])
                for name, part in (parts | pair["families"]).items()
            ]
        return self._drawn(rows, GAP, f"The bars are {phrases.correction(comparisons)}. {ZERO}")

    def behind_leader(self) -> list[Element]:
        (leader, *others), comparisons = self.places, self._summary["comparisons"]
        gaps = {name: gap for (name, second), gap in both_ways(comparisons).items() if second == leader}
        rows = [Row(f"{n}, {phrases.basis(gaps[n])}", [_points(gaps[n], 0, self.places[n])]) for n in others]
        title = f"Each policy minus {leader}, in {', '.join(self.families)}"
        return self._drawn({title: rows}, GAP, f"The bars are {phrases.correction(comparisons)}. {ZERO}")

    def measure_differences(self, comparisons: Sequence[Comparison]) -> list[Element]:
        """A figure for each pair in each family."""
        figures = []
        for family in self.families:
            rows = {}
            for pair in comparisons:
                record = group_phrases.as_effect(pair["families"][family]["measures"])
                rows[f"{pair['first']} minus {pair['second']}, in {family}"] = [
                    Row(f"{TITLES[name]} ({counted(record[f'{name}_deals'], 'deal')})", [_measure(record, name)])
                    for name in group_phrases.defined([record])
                ]
            figures += self._drawn(rows, "Difference in the same games", f"{BARS} {ZERO}", family=family)
        return figures

    def breakdowns(self, policies: Sequence[PolicyRating], family: str) -> list[Element]:
        """A figure for each dimension; or one for them all, of a single policy."""
        rows: dict[str, list[Row]] = defaultdict(list)
        for dimension, labels in phrases.breakdown_rows(policies, family).items():
            title = f"House rating in {family}, by {dimension if policies[1:] else 'situation'}"
            rows[title] += [self._row(situation(dimension, label), policies, own) for label, own in labels.items()]
        return self._drawn(rows, "House rating", f"{BARS} {FIELD}", policies, family)

    def groups(self, records: Sequence[Json], label: Callable[[Json], str]) -> list[Element]:
        """For each measure, one family's groups of `--by`, or its effects."""
        is_effect, family, figures = "baseline" in records[0], records[0]["family"], []
        for name in group_phrases.defined(records):
            measure = f"Effect on {TITLES[name]}" if is_effect else TITLES[name].capitalize()
            rows = defaultdict(list)
            for heading, own in group_phrases.split(records, label).items():
                own.sort(key=lambda record: self.places[record["policy"]])
                marks = [_measure(record, name, self.places[record["policy"]]) for record in own]
                sizes = [_size(record, name) for record in own]
                if self.is_crowded:
                    for record, mark, size in zip(own, marks, sizes, strict=True):
                        rows[f"{measure} in {family}: {heading}"].append(Row(f"{record['policy']} ({size})", [mark]))
                else:
                    told = "; ".join(sizes if len(set(sizes)) > 1 else sizes[:1])
                    rows[f"{measure} in {family}"].append(Row(f"{heading} ({told})", marks))
            has_theory = any(record.get(f"{name}_theory") is not None for record in records)
            dashes = ZERO if is_effect else FIELD if name == "rating" else THEORY * has_theory
            figures += self._drawn(rows, measure, f"{BARS} {dashes}", [] if self.is_crowded else self.policies, family)
        return figures

    def _row(self, label: str, policies: Sequence[PolicyRating], ratings: Sequence[Rating | None]) -> Row:
        both = zip(policies, ratings, strict=True)
        return Row(label, [_points(rating, FIELD_RATING, self.places[policy["name"]]) for policy, rating in both])

    def _drawn(
        self,
        parts: dict[str, list[Row]],
        axis_name: str,
        caption: str,
        in_legend: Sequence[PolicyRating] = (),
        family: str = "",
    ) -> list[Element]:
        """The rows under each title, all to the same scale. With no `family`, they are of all."""
        marks = [mark for rows in parts.values() for row in rows for mark in row.marks]
        shown = [mark.guide for mark in marks if mark.guide is not None]
        for value, interval, *_ in marks:
            if value is not None:
                low, high = interval or (value, value)
                shown += [max(low, value - WIDEST_MARGIN), min(high, value + WIDEST_MARGIN)]
        axis = Axis.around(axis_name, shown, "{:g}".format)
        legend = [Key(each["name"], self.places[each["name"]], "number") for each in in_legend]
        caption = " ".join([caption, *(note for note in phrases.narrowed(self._summary) if family in note)])
        return [each for title, rows in parts.items() for each in interval_figures(title, rows, axis, caption, legend)]


def both_ways(comparisons: Sequence[Comparison]) -> dict[tuple[str, str], Difference]:
    """For any two names, the overall figures of the first minus the second."""
    found: dict[tuple[str, str], Difference] = {}
    for each in comparisons:
        gap, ends = each["difference"], each["interval"]
        found[each["first"], each["second"]] = each
        found[each["second"], each["first"]] = each | {
            "difference": gap and -gap,
            "interval": ends and [-ends[1], -ends[0]],
        }
    return found


def _points(figures: Rating | Difference | None, guide: int, place: int | None = None) -> Mark:
    if figures is None:
        return Mark(None, None, "-", place, guide)
    words = phrases.with_margin(figures, "±")
    return Mark(phrases.value_of(figures), phrases.telling_interval(figures), words, place, guide)


def _measure(record: Json, name: str, place: int | None = None) -> Mark:
    interval = None if record[f"{name}_low"] is None else (record[f"{name}_low"], record[f"{name}_high"])
    guide = 0 if "baseline" in record else FIELD_RATING if name == "rating" else record[f"{name}_theory"]
    return Mark(record[name], interval, group_phrases.with_margin(record, name, "±"), place, guide)


def _size(record: Json, measure: str) -> str:
    unit = "pair" if "pairs" in record else "game"
    return counted(record[f"{unit}s"] - record[f"{measure}_undefined"], unit)
