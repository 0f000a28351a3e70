"""The terminal's tables of measures: each policy's, each group's, their differences, and the effects on them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import cast

from rich.console import Console, RenderableType

from glee_mcp.games import MEASURES, Json, counted
from glee_mcp.terminal import Rows, line
from graph_agent.analysis.types import Comparison, EvalSummary
from graph_agent.report import group_phrases as words
from graph_agent.report import phrases
from graph_agent.report.group_phrases import TITLES

MOST_COLUMNS = 6
FEWEST_COLUMNS = 2
"""Where not even so many fit, their cells are folded."""


def means(summary: EvalSummary) -> list[RenderableType]:
    """For each family a grid of the policies, in the order of the standings, with theory for the same games."""
    policies, lines = {policy["name"]: policy for policy in summary["policies"]}, list[RenderableType]()
    for family in summary["policies"][0]["families"]:
        own = {each["name"]: policies[each["name"]]["families"][family] for each in summary["standings"]}
        records: list[tuple[str, Json]] = []
        is_one_theory = len({str(figures["theory"]) for figures in own.values()}) == 1
        for place, (name, figures) in enumerate(own.items(), 1):
            records += [(name, cast(Json, figures))] if figures["games"] else []
            if words.defined([figures["theory"]]) and (place == len(own) or not is_one_theory):
                records.append(("- in theory", figures["theory"]))
        names = [name for name in words.defined([figures for _, figures in records]) if name in MEASURES]
        rows = [[label, *(phrases.measure(figures[name]) for name in names)] for label, figures in records]
        lines += [Rows([family, *map(phrases.title, names)], rows)] if names else []
        counts = Counter[str]()
        for each in own.values():
            counts.update(phrases.undefined_counts(each))
        notes = phrases.undefined(family, counts)
        if void := sum(each["void"] for each in own.values()):
            notes.append(f"{phrases.games(void)} that a rival's forfeit or a provider's refusal made void")
        lines += [line(f"Left out in {family}: {'; '.join(notes)}.", 2, "dim")] if notes else []
    return [line("Measures", style="bold"), *lines] if lines else []


def differences(title: str, comparisons: Sequence[Comparison]) -> list[RenderableType]:
    """For one pair, every measure in each family. For more, their overall ratings."""
    if len(comparisons) != 1:
        rows = [[f"{c['first']} minus {c['second']}", phrases.with_margin(c), c["verdict"]] for c in comparisons]
        heading = f"{title}, with {phrases.correction(comparisons)}"
        return [line(heading, style="bold"), Rows(["", "", ""], rows, words=(0, 2))] if rows else []
    [pair] = comparisons
    families = pair["families"].values()
    records = [words.as_effect(each["measures"]) for each in families]
    rows = [["rating", *map(phrases.with_margin, families)]]
    rows += [[TITLES[name], *(words.with_margin(each, name) for each in records)] for name in words.defined(records)]
    heading = f"{pair['first']} minus {pair['second']}, with {phrases.correction(comparisons)}"
    return [line(heading, style="bold"), Rows(["", *pair["families"]], rows)]


def groups(summary: EvalSummary, console: Console) -> list[RenderableType]:
    keys, lines = summary["by_keys"], []
    for heading, own in words.split(summary["by"], words.who).items():
        columns = {words.combination(each, keys, named=False): each for each in own}
        lines += [line(heading, 1), *_tables(columns, "games", "", console), *_notes(own)]
    title = f"By {' and '.join(keys) or 'family'}, with 95% intervals"
    return [line(title, style="bold"), *lines] if lines else []


def effects(summary: EvalSummary, console: Console) -> list[RenderableType]:
    """The main ones, each beside those of its roles."""
    main, lines = [effect for effect in summary["effects"] if effect["main"]], []
    for heading, own in words.split(main, lambda each: f"{words.change(each)}: {words.who(each)}").items():
        columns = {words.as_role(each): each for each in (own if own[2:] else own[:1])}
        sample = counted(own[0]["deals"], "deal")
        if any(own[0][name] or own[0][f"{name}_stderr"] for name in TITLES):
            lines += [line(f"{heading}, on {sample}", 1), *_tables(columns, "pairs", "effect on ", console)]
        else:
            lines.append(line(f"{heading}: no change in {sample}", 1))
        lines += _notes(own)
    averaged = ", averaged over the other conditions" * (sum(len(v) > 1 for v in summary["settings"].values()) > 1)
    title = f"Paired effects{averaged}, with 95% intervals"
    return [line(title, style="bold"), *lines] if lines else []


def _tables(columns: Mapping[str, Json], count: str, prefix: str, console: Console) -> list[Rows]:
    """A column for each record and a row for each measure, in as few tables as fit."""

    def table(labels: Sequence[str]) -> Rows:
        records = [columns[label] for label in labels]
        rows = [[count, *(f"{each[count]:,}" for each in records)]]
        for name in words.defined(records):
            rows.append([prefix + TITLES[name], *(words.with_margin(each, name) for each in records)])
            if any(each.get(f"{name}_theory") is not None for each in records):
                rows.append(["- in theory", *(words.number(each, f"{name}_theory") for each in records)])
        return Rows(["", *labels], rows)

    labels = list(columns)
    for size in range(MOST_COLUMNS, FEWEST_COLUMNS - 1, -1):
        tables = [table(labels[at : at + size]) for at in range(0, len(labels), size)]
        if all(each.fits(console) for each in tables):
            break
    return tables


def _notes(records: Sequence[Json]) -> list[RenderableType]:
    return [line(note, 2, "dim") for note in words.left_out(records)]
