"""The tables of `--by` for a terminal."""

from collections.abc import Callable, Sequence

from rich.console import RenderableType

from glee_mcp.games import Json, counted
from glee_mcp.terminal import Rows, line
from graph_agent.analysis.types import EvalSummary
from graph_agent.report import group_phrases as words
from graph_agent.report.group_phrases import TITLES

MOST_SPELT_OUT = 8
"""So many main effects get a line for each measure. More get a row each."""


def groups(summary: EvalSummary) -> list[RenderableType]:
    records, keys = summary["by"], summary["by_keys"]
    title = f"By {' and '.join(keys) or 'family'}, with 95% intervals"
    rows = _measures(records, "games", words.who, lambda record: words.combination(record, keys))
    return [line(title, style="bold"), *rows, *_notes(records)] if records else []


def main_effects(summary: EvalSummary) -> list[RenderableType]:
    effects = [effect for effect in summary["effects"] if effect["main"]]
    if not effects:
        return []
    averaged = ", averaged over the other conditions" * (sum(len(v) > 1 for v in summary["settings"].values()) > 1)
    lines = [line(f"Effects, paired on the same deals{averaged}", style="bold")]
    if len(effects) > MOST_SPELT_OUT:
        return lines + _notes(effects) + _measures(effects, "pairs", _change_in_family, lambda e: e["policy"])
    for effect in effects:
        sample = f"{counted(effect['pairs'], 'pair')} of games in {counted(effect['deals'], 'deal')}"
        cells = words.number, words.interval, words.finding
        rows = [[f"effect on {title}", *(cell(effect, name) for cell in cells)] for name, title in TITLES.items()]
        clear = [place for place, name in enumerate(TITLES) if words.is_clear(effect, name)]
        shown = Rows(["", "", "95% interval", ""], rows, words=range(4), bold=clear)
        lines += [line(f"{words.change(effect)}: {words.who(effect)}, {sample}", 1), shown]
    return lines + _notes(effects)


def effects_within(summary: EvalSummary) -> list[RenderableType]:
    effects, keys = [effect for effect in summary["effects"] if not effect["main"]], summary["by_keys"]
    rows = _measures(
        effects, "pairs", lambda e: f"{words.change(e)}: {words.who(e)}", lambda e: words.combination(e, keys)
    )
    return [line("Effects within the other keys' values, with 95% intervals", style="bold"), *rows] if effects else []


def _measures(
    records: Sequence[Json], count: str, heading: Callable[[Json], str], label: Callable[[Json], str]
) -> list[RenderableType]:
    """Under each heading, a row of all measures for each record."""
    lines = []
    for title, own in words.split(records, heading).items():
        rows = [[label(each), f"{each[count]:,}", *(words.with_margin(each, name) for name in TITLES)] for each in own]
        lines += [line(title, 1), Rows(["", count, *TITLES.values()], rows)]
    return lines


def _change_in_family(effect: Json) -> str:
    return f"{words.change(effect)}, in {effect['family']}"


def _notes(records: Sequence[Json]) -> list[RenderableType]:
    return [line(note, 1) for note in words.left_out(records)]
