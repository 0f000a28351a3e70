"""A summary as one self-contained HTML page. It has no script, and every text in it is escaped."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from glee_mcp.games import Json, counted, money
from graph_agent.analysis.costs import situation
from graph_agent.analysis.types import Comparison, EvalSummary, PolicyRating
from graph_agent.models.usage import Usage
from graph_agent.report import group_phrases, phrases, transcript
from graph_agent.report.charts import FIELD_RATING, Chart, ChartRow, Mark, on_one_axis
from graph_agent.report.findings import findings
from graph_agent.runs.files import writing

COLOURS = 6
"""How many the page's style has. With more policies than that, each one's details are folded."""
MOST_PAIRS = 6
"""With more, the page compares each policy with the leader."""
MOST_OPEN_MARKS = 24
"""A measure's chart with more dots than this is folded."""


class MeasureCharts(NamedTuple):
    """One measure's charts in a section of `--by`."""

    title: str
    charts: list[Chart]
    is_folded: bool


class GroupSection(NamedTuple):
    title: str
    notes: list[str]
    measures: list[MeasureCharts]


class Page:
    """What the template draws. Policies are numbered in the order of the standings."""

    def __init__(self, summary: EvalSummary) -> None:
        self.summary = summary
        self.places = {each["name"]: place for place, each in enumerate(summary["standings"])}
        self.policies = sorted(summary["policies"], key=lambda policy: self.places[policy["name"]])
        self.families = list(self.policies[0]["families"])
        self.is_crowded = len(self.policies) > COLOURS

    def ratings(self) -> list[Chart]:
        """The standings, and then each family's ratings."""
        notes: dict[bool | None, str] = {False: "not clearly below the leader"}
        standings = [
            ChartRow(policy["name"], [Mark.of_points(policy, place)], notes.get(each["clearly_below_leader"], ""))
            for place, (policy, each) in enumerate(zip(self.policies, self.summary["standings"], strict=True))
        ]
        by_family = [
            ChartRow(family, [Mark.of_points(each["families"][family], n) for n, each in enumerate(self.policies)])
            for family in (self.families if self.families[1:] and not self.is_crowded else ())
        ]
        return on_one_axis({"": standings, "In each family": by_family}, FIELD_RATING)

    def adjusted(self) -> list[Chart]:
        rows = [
            ChartRow(policy["name"], [Mark.of_points(phrases.adjusted(policy), place)])
            for place, policy in enumerate(self.policies)
            if policy.get("adjusted", {}).get("rating") is not None
        ]
        return on_one_axis({"": rows}, FIELD_RATING)

    def differences(self, comparisons: Sequence[Comparison]) -> list[tuple[Comparison, Chart]]:
        """A chart for each pair, if the pairs are few."""
        if len(comparisons) > MOST_PAIRS:
            return []
        rows = {
            str(place): [ChartRow("overall", [Mark.of_points(each)])] * (len(self.families) > 1)
            + [ChartRow(family, [Mark.of_points(part)], part["verdict"]) for family, part in each["families"].items()]
            for place, each in enumerate(comparisons)
        }
        return list(zip(comparisons, on_one_axis(rows, 0), strict=True))

    def behind_leader(self) -> Chart:
        leader, rows = self.policies[0]["name"], []
        for each in self.summary["comparisons"]:
            if leader in (each["first"], each["second"]):
                gap = each if each["second"] == leader else _reversed(each)
                rows.append(
                    ChartRow(gap["first"], [Mark.of_points(gap, self.places[gap["first"]])], phrases.basis(gap))
                )
        return on_one_axis({"": sorted(rows, key=lambda row: self.places[row.label])}, 0)[0]

    def rivals(self, name: str, *, beaten: bool) -> list[str]:
        """Those that a policy clearly beat head to head, or clearly lost to."""
        met = (each for each in self.summary.get("head_to_head", ()) if name in (each["first"], each["second"]))
        others = (
            each["second" if each["first"] == name else "first"]
            for each in met
            if each["better"] and (each["better"] == name) == beaten
        )
        return sorted(others, key=self.places.__getitem__)

    def breakdowns(self, policies: Sequence[PolicyRating], family: str) -> list[Chart]:
        places = [self.places[policy["name"]] for policy in policies]
        rows = {
            f"By {dimension}": [
                ChartRow(situation(dimension, label), list(map(Mark.of_points, figures, places)))
                for label, figures in labels.items()
            ]
            for dimension, labels in phrases.breakdown_rows(policies, family).items()
        }
        return on_one_axis(rows, FIELD_RATING)

    def groups(self) -> list[GroupSection]:
        """For each family, the paired effects and then the groups themselves."""
        keys, sections = self.summary["by_keys"], []

        def effect_label(effect: Json) -> str:
            within = (
                ""
                if effect["main"]
                else f", with {group_phrases.combination(effect, [*keys, *self.summary['settings']])}"
            )
            return f"{group_phrases.change(effect)}{within}, {group_phrases.as_role(effect)}"

        for family in self.families:
            effects, groups = ([r for r in self.summary[part] if r["family"] == family] for part in ("effects", "by"))
            if main := [effect for effect in effects if effect["main"]]:
                how = (
                    "Each effect is the mean difference between games of the same deal, averaged over the other "
                    "conditions. A 95% interval that crosses 0 shows no clear effect."
                )
                sections.append(self._section(f"Effects in {family}", how, main, effect_label))
            if within := [effect for effect in effects if not effect["main"]]:
                how = "The same effects, at each value of the other keys."
                sections.append(self._section(f"Effects in {family}, in detail", how, within, effect_label))
            if groups:
                title = f"{family.capitalize()} by {' and '.join(keys) or 'policy'}"
                how = "Each bar is a 95% interval. A dot with none has too few deals."
                sections.append(self._section(title, how, groups, lambda r: group_phrases.combination(r, keys)))
        return sections

    def _section(self, title: str, how: str, records: list[Json], label: Callable[[Json], str]) -> GroupSection:
        is_effect, measures = "baseline" in records[0], []
        is_detail = is_effect and not records[0]["main"]
        for name, words in group_phrases.TITLES.items():
            rows: dict[str, list[ChartRow]] = defaultdict(list)
            for heading, own in group_phrases.split(records, label).items():
                own.sort(key=lambda record: self.places[record["policy"]])
                marks = [Mark.of_record(record, name, self.places[record["policy"]]) for record in own]
                sizes = [_size(record, name) for record in own]
                if self.is_crowded:
                    rows[heading] = [ChartRow(r["policy"], [m], n) for r, m, n in zip(own, marks, sizes, strict=True)]
                else:
                    rows[""].append(ChartRow(heading, marks, "; ".join(sizes if len(set(sizes)) > 1 else sizes[:1])))
            if any(record[name] is not None for record in records):
                reference = 0 if is_effect else FIELD_RATING if name == "rating" else None
                charts = on_one_axis(rows, reference, 100 if name == "rating" else 0.02)
                heading = f"Effect on {words}" if is_effect else words.capitalize()
                measures.append(MeasureCharts(heading, charts, len(records) > MOST_OPEN_MARKS or is_detail))
        return GroupSection(title, [how, *group_phrases.left_out(records)], measures)


def render(summary: EvalSummary) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    page = template.render(
        summary=summary,
        page=Page(summary),
        findings=findings(summary),
        colours=COLOURS,
        phrases=phrases,
        transcript=transcript,
        money=money,
        usage=Usage,
    )
    return page.lstrip()


def _size(record: Json, measure: str) -> str:
    unit = "pair" if "pairs" in record else "game"
    return counted(record[f"{unit}s"] - record[f"{measure}_undefined"], unit)


def _reversed(comparison: Comparison) -> Comparison:
    difference, interval = comparison["difference"], comparison["interval"]
    return comparison | {
        "first": comparison["second"],
        "second": comparison["first"],
        "difference": difference and -difference,
        "interval": interval and [-interval[1], -interval[0]],
    }


def write_report(path: Path, summary: EvalSummary) -> None:
    page = render(summary)
    with writing(path) as file:
        file.write(page)
