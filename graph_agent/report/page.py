"""A summary as one self-contained HTML page. It has no script, and every text in it is escaped."""

import base64
import re
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from glee_mcp.figures import HUES, Element, as_svg
from glee_mcp.games import Json, money
from glee_mcp.text import inert
from graph_agent.analysis.types import EvalSummary
from graph_agent.models.usage import Usage
from graph_agent.report import group_phrases, phrases, transcript
from graph_agent.report.charts import Charts, both_ways
from graph_agent.report.findings import findings, verdict_lines
from graph_agent.runs.files import writing

MOST_COMPARED, MOST_PAIRS = 4, 6
"""Policies, and their pairs. With more, each is compared with the leader, and who beat whom is a grid."""
MOST_OPEN_RECORDS = 36
"""A section with more groups or effects than this is folded."""


class Section(NamedTuple):
    title: str
    figures: list[Element]
    note: str = ""
    is_folded: bool = False


def _rating_sections(summary: EvalSummary, charts: Charts) -> Iterator[Section]:
    yield Section("Ratings", charts.ratings())
    pairs = summary["comparisons"]
    figures = charts.behind_leader() if len(pairs) > MOST_PAIRS else charts.differences(pairs)
    yield Section("Which is better", figures, "Where both played the same games, the luck that they shared drops out.")
    best = [each for each in pairs if max(charts.places[each["first"]], charts.places[each["second"]]) < MOST_COMPARED]
    note = f"The best {MOST_COMPARED} policies. --json has every pair." * (len(best) < len(pairs))
    yield Section("How they differ", charts.measure_differences(best), note, is_folded=len(best) > 3)
    if 1 < len(met := summary.get("head_to_head", [])) <= MOST_PAIRS:
        note = "Only the games that the two played against each other."
        yield Section("Head to head", charts.differences(met, "Head to head: "), note)


def _group_sections(summary: EvalSummary, charts: Charts, family: str) -> Iterator[Section]:
    """The paired effects, and then the groups themselves."""
    keys = summary["by_keys"]

    def label(record: Json) -> str:
        if "baseline" not in record:
            return group_phrases.combination(record, keys)
        within = "" if record["main"] else f", with {group_phrases.combination(record, [*keys, *summary['settings']])}"
        return f"{group_phrases.change(record)}{within}, {group_phrases.as_role(record)}"

    effects, groups = ([r for r in summary[part] if r["family"] == family] for part in ("effects", "by"))
    effects = [effect for effect in effects if effect["role"] or not summary["role"]]
    main, within = ([effect for effect in effects if effect["main"] == is_main] for is_main in (True, False))
    paired = "Each effect is the mean difference between games of the same deal, averaged over the other conditions."
    for title, records, how in (
        (f"Effects in {family}", main, paired),
        (f"Effects in {family}, in detail", within, "The same effects, at each value of the other keys."),
        (f"{family.capitalize()} by {' and '.join(keys) or 'policy'}", groups, ""),
    ):
        if records:
            note = " ".join([how, *group_phrases.left_out(records)]).strip()
            is_folded = records is within or len(records) > MOST_OPEN_RECORDS
            yield Section(title, charts.groups(records, label), note, is_folded)


def _as_file(figure: Element) -> tuple[str, str, str]:
    """A figure's markup, a name for its file, and an address that holds it."""
    markup, name = as_svg(figure), "-".join(re.findall(r"\w+", figure[1]["aria-label"].lower()))[:100]
    return markup, f"{name}.svg", f"data:image/svg+xml;base64,{base64.b64encode(markup.encode()).decode()}"


def _verdict_page(summary: EvalSummary) -> str:
    first, *others = (escape(inert(line)) for line in verdict_lines(summary))
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    return f"{head}<title>{first}</title><h1>{first}</h1>{''.join(f'<p>{line}</p>' for line in others)}</html>\n"


def render(summary: EvalSummary) -> str:
    from jinja2 import Environment, StrictUndefined

    if "until_clear" in summary:
        return _verdict_page(summary)
    environment = Environment(
        autoescape=True,
        finalize=lambda value: inert(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    charts, met = Charts(summary), summary.get("head_to_head", [])
    page = template.render(
        summary=summary,
        findings=findings(summary),
        charts=charts,
        ratings=_rating_sections(summary, charts),
        grid=both_ways(met) if len(met) > MOST_PAIRS else None,
        groups=[section for family in charts.families for section in _group_sections(summary, charts, family)],
        Section=Section,
        hues=HUES,
        as_file=_as_file,
        phrases=phrases,
        defined=group_phrases.defined,
        transcript=transcript,
        money=money,
        usage=Usage,
    )
    return page.lstrip()


def write_report(path: Path, summary: EvalSummary) -> None:
    page = render(summary)
    with writing(path) as file:
        file.write(page)
