"""The tables of `--by` for a terminal."""

from collections.abc import Callable, Sequence

from rich.text import Text

from glee_mcp.games import Json, counted
from graph_agent.evaluation.results import group_phrases as words
from graph_agent.evaluation.results.group_phrases import TITLES
from graph_agent.evaluation.results.layout import Row, fits, line, table
from graph_agent.evaluation.results.types import EvalSummary

MOST_SPELT_OUT = 8
"""So many main effects get a line for each measure. More get a row each."""


def groups(summary: EvalSummary, width: int) -> list[Text]:
    records, keys = summary["by"], summary["by_keys"]
    title = f"By {' and '.join(keys) or 'family'}, with 95% intervals"
    rows = _measures(records, "games", words.who, lambda record: words.combination(record, keys), width)
    return [line(title, style="bold"), *rows, *_notes(records)] if records else []


def main_effects(summary: EvalSummary, width: int) -> list[Text]:
    effects = [effect for effect in summary["effects"] if effect["main"]]
    if not effects:
        return []
    averaged = ", averaged over the other conditions" * (sum(len(v) > 1 for v in summary["settings"].values()) > 1)
    lines = [line(f"Effects, paired on the same deals{averaged}", style="bold")]
    if len(effects) > MOST_SPELT_OUT:
        return lines + _notes(effects) + _measures(effects, "pairs", _change_in_family, lambda e: e["policy"], width)
    rows: list[Row] = [["", "", "95% interval", ""]]
    clear = [False]
    for effect in effects:
        sample = f"{counted(effect['pairs'], 'pair')} of games in {counted(effect['deals'], 'deal')}"
        rows.append(f"{words.change(effect)}: {words.who(effect)}, {sample}")
        rows += [
            [
                f"effect on {title}",
                words.number(effect, name),
                words.interval(effect, name),
                words.finding(effect, name),
            ]
            for name, title in TITLES.items()
        ]
        clear += [False, *(words.is_clear(effect, name) for name in TITLES)]
    shown = table(rows, words=4)
    for text in (text for text, is_clear in zip(shown, clear, strict=True) if is_clear):
        text.stylize("bold")
    return lines + shown + _notes(effects)


def effects_within(summary: EvalSummary, width: int) -> list[Text]:
    effects, keys = [effect for effect in summary["effects"] if not effect["main"]], summary["by_keys"]
    rows = _measures(
        effects, "pairs", lambda e: f"{words.change(e)}: {words.who(e)}", lambda e: words.combination(e, keys), width
    )
    return [line("Effects within the other keys' values, with 95% intervals", style="bold"), *rows] if effects else []


def _measures(
    records: Sequence[Json], count: str, heading: Callable[[Json], str], label: Callable[[Json], str], width: int
) -> list[Text]:
    """A row of all measures for each record. Where that is too wide, its label gets a line of its own."""
    wide: list[Row] = [["", count, *TITLES.values()]]
    narrow: list[Row] = [[*TITLES.values()]]
    for title, own in words.split(records, heading).items():
        wide.append(title)
        for record in own:
            figures = [words.with_margin(record, name) for name in TITLES]
            wide.append([label(record), f"{record[count]:,}", *figures])
            narrow += [f"{title}, {label(record)} ({record[count]:,})", [each.replace(" ", "") for each in figures]]
    lines = table(wide)
    return lines if fits(lines[:1], width) else table(narrow, words=0)


def _change_in_family(effect: Json) -> str:
    return f"{words.change(effect)}, in {effect['family']}"


def _notes(records: Sequence[Json]) -> list[Text]:
    return [line(note, 1) for note in words.left_out(records)]
