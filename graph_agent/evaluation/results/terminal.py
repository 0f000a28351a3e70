"""A summary as tables for a terminal. The verdicts come last, where the eye lands."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO, TypeVar

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from glee_mcp.text import one_line
from graph_agent.evaluation.replays import in_words
from graph_agent.evaluation.results import phrases
from graph_agent.evaluation.results.phrases import measure, share, with_margin
from graph_agent.evaluation.results.types import Comparison, EvalSummary, PolicyRating, Rating, WorstGame
from graph_agent.usage import Usage

T = TypeVar("T")

PIPE_WIDTH = 200
"""Columns, where the output is no terminal and nothing should be folded."""


def show(summary: EvalSummary, file: TextIO, *, replays: bool = False) -> None:
    console = Console(file=file, width=None if file.isatty() else PIPE_WIDTH, highlight=False)
    policies = summary["policies"]
    names, families = [policy["name"] for policy in policies], list(policies[0]["families"])
    _warnings(console, summary)
    for family in families:
        rows = [
            [dimension if place == 0 else "", label, *(with_margin(each) if each else "-" for each in figures)]
            for dimension, labels in phrases.breakdown_rows(summary, family).items()
            for place, (label, figures) in enumerate(labels.items())
        ]
        _table(console, f"House rating in {family}", ["by", "", *names], rows, words=2)
    for policy in policies:
        _policy(console, policy)
        for game in policy["worst_games"] if replays else ():
            _replay(console, policy, game)
    parts: list[Mapping[str, Rating]] = [_with_overall(policy["families"], policy) for policy in policies]
    ratings = [[name, *map(with_margin, part.values())] for name, part in zip(names, parts, strict=True)]
    _warnings(console, summary)  # again, since the first may have scrolled away
    _table(console, "House rating, with its 95% interval", ["policy", *parts[0]], ratings)
    if len(policies) > 2 and summary["round_robin"]:
        _comparisons(console, "Head to head", summary["head_to_head"])
    _comparisons(console, "Differences", summary["comparisons"])
    for note in phrases.forfeits(summary):
        _line(console, f"{note}, which lowers its rating. Its faults are listed above.", style="bold")
    for note in phrases.model_moves(summary):
        _line(console, note)
    if summary["usage"]["calls"]:
        _line(console, f"In all: {Usage(**summary['usage'])}.")
    if summary["stopped"]:
        _line(console, f"Stopped early: {summary['stopped']}. Every policy played the same games.")
    _line(console, phrases.setting(summary))
    _line(console, phrases.CAVEAT)


def _warnings(console: Console, summary: EvalSummary) -> None:
    for warning in phrases.no_move_warnings(summary):
        _line(console, warning, style="bold")
        console.print()


def _policy(console: Console, policy: PolicyRating) -> None:
    figures = policy["families"].values()
    rows = [["rated games", *(f"{each['games']:,}" for each in figures)]]
    rows.append(["deal rate", *(share(each["deal_rate"]) for each in figures)])
    for key in ("efficiency", "fairness", "own_gain"):
        rows.append([key.replace("_", " "), *(measure(each[key]) for each in figures)])
    for name, counts in phrases.fault_counts(policy).items():
        rows.append([name, *(f"{count:,}" for count in counts)])
    _table(console, policy["name"], ["", *policy["families"]], rows, gap=False)
    if notes := phrases.left_out(policy):
        _line(console, f"Left out of a mean: {'; '.join(notes)}.", indent=1)
    if policy["usage"]["calls"]:
        _line(console, f"Used {Usage(**policy['usage'])}.", indent=1)
    if policy["costliest"]:
        _line(console, "What costs it the most:", indent=1)
    for each in policy["costliest"]:
        rated = f"rated {with_margin(each)} in {phrases.games(each['games'])}"
        _line(console, f"{each['cost']} points of {each['family']}: {each['situation']} ({rated})", indent=3)
    if policy["faults"]:
        _line(console, "Its faults:", indent=1)
    for fault in policy["faults"]:
        what = f"{fault['count']:,} x {phrases.fault_name(policy, fault['kind'])} in {fault['family']}"
        _line(console, f"{what}, first in game {fault['first_game']}: {fault['example']}", indent=3)
    console.print()


def _replay(console: Console, policy: PolicyRating, game: WorstGame) -> None:
    who = f"{policy['name']} as {game['role']} against {game['opponent']}"
    _line(console, f"{game['family']} game {game['game']}: {who}, percentile {share(game['percentile'])}", style="bold")
    _line(console, phrases.configuration(game["config"]), indent=1)
    if game["character"]:
        _line(console, f"The opponent: {game['character']}", indent=1)
    for step in game["moves"]:
        said = f' "{step["move"]["message"]}"' if "message" in step["move"] else ""
        unit = f" ({step['quality']} quality)" if "quality" in step else ""
        _line(console, f"{step['round']}. {step['role']}{unit}: {in_words(step['move'])}{said}", indent=3)
    for fault in game["faults"]:
        _line(
            console,
            f"{phrases.fault_name(policy, fault['kind'])} in round {fault['round']}: {fault['cause']}",
            indent=3,
        )
    _line(console, f"{game['ending']} {game['hidden']}", indent=1)
    console.print()


def _comparisons(console: Console, title: str, comparisons: list[Comparison]) -> None:
    rows = []
    for each in comparisons:
        for place, (part, figures) in enumerate(_with_overall(each["families"], each).items()):
            pair = "" if place else f"{each['first']} minus {each['second']}"
            rows.append([pair, part, figures["verdict"], with_margin(figures)])
    headers = ["pair", "in", "verdict", "difference"]
    _table(console, f"{title}, with {phrases.correction(comparisons)}", headers, rows, words=3)


def _with_overall(families: Mapping[str, T], overall: T) -> Mapping[str, T]:
    return {**families, "overall": overall} if len(families) > 1 else families


def _table(
    console: Console,
    title: str,
    headers: Iterable[str],
    rows: Sequence[Sequence[str]],
    words: int = 1,
    gap: bool = True,
) -> None:
    """The first `words` columns hold words, and the others figures."""
    if not rows:
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for place, header in enumerate(headers):
        table.add_column(Text(header), justify="left" if place < words else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(one_line(cell)) for cell in row))
    _line(console, title, style="bold")
    console.print(table)
    if gap:
        console.print()


def _line(console: Console, words: str, indent: int = 0, style: str = "") -> None:
    console.print(Text(" " * indent + one_line(words, 600), style=style), soft_wrap=True)
