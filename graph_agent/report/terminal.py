"""A summary for a terminal: the findings first, then as much of the detail as fits two screens."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TextIO

from rich.console import Console, Group, RenderableType
from rich.segment import SegmentLines

from glee_mcp.terminal import Rows, console_for, line
from graph_agent.analysis.costs import situation
from graph_agent.analysis.types import EvalSummary, PolicyRating, WorstGame
from graph_agent.models.usage import Usage
from graph_agent.report import phrases, terminal_measures
from graph_agent.report.findings import findings, verdict_lines
from graph_agent.report.phrases import share, with_margin
from graph_agent.report.transcript import Narrator, moves_of

MOST_LINES = 100
FEWEST_LINES = 8
"""A section is left out, rather than cut to fewer."""
MOST_STANDINGS = 40
MOST_IN_DETAIL = 5
"""With more policies, the terminal has no differences, faults or breakdowns."""
MOST_FINDINGS, MOST_NOTES, MOST_SKIPPED, MOST_CAUSES = 8, 3, 8, 3


class Section(NamedTuple):
    """A part of the output that is cut short or left out where there is no room."""

    name: str
    parts: list[RenderableType]
    can_cut: bool = False


def show(summary: EvalSummary, file: TextIO, *, replays: bool = False) -> None:
    console = console_for(file)
    if "until_clear" in summary:
        console.print(Group(*map(line, verdict_lines(summary))))
        return
    warnings = [line(each, style="bold") for each in phrases.first_few(phrases.no_move_warnings(summary), MOST_NOTES)]
    found = [line(each, style="bold") for each in phrases.first_few(findings(summary), MOST_FINDINGS, "in the report")]
    opening = [warnings, found, _standings(summary, console) + _notes(summary), _skipped(summary)]
    closing = warnings + _closing(summary)  # the warnings again, since the first may have scrolled away
    taken = len(console.render_lines(Group(*chain(*opening, closing)), pad=False)) + len(opening) + 4
    sections, omitted = _sections(summary, console)
    details, cut = _within(sections, MOST_LINES - taken, console)
    if names := ", ".join(dict.fromkeys(cut + omitted)):
        closing.insert(0, line(f"For the rest ({names}), use --json, --report FILE or --out DIR."))
    worst = [_replay(policy, game) for policy in summary["policies"] if replays for game in policy["worst_games"]]
    for parts in filter(None, (*opening, *details, *worst)):
        console.print(Group(*parts, ""))
    console.print(Group(*closing))


def _within(sections: Sequence[Section], room: int, console: Console) -> tuple[list[list[RenderableType]], list[str]]:
    """What `room` lines hold of each section, the first served first; and the names of those that are not whole."""
    shown: list[list[RenderableType]] = []
    cut = []
    for name, parts, can_cut in sections:
        lines = console.render_lines(Group(*parts), pad=False)
        if not lines or len(lines) < room:
            shown.append(parts)
            room -= len(lines) + bool(lines)
            continue
        cut.append(name)
        if can_cut and room >= FEWEST_LINES:
            kept = lines[: room - 2]
            shown.append(
                [SegmentLines(kept, new_lines=True), line(f"... and {len(lines) - len(kept):,} more lines", 1)]
            )
            room = 0
        else:
            shown.append([])
    return shown, cut


def _sections(summary: EvalSummary, console: Console) -> tuple[list[Section], list[str]]:
    """The optional sections, the most important first; and the names of what has no section."""
    policies = summary["policies"]
    sections = [
        Section("effects", terminal_measures.effects(summary, console), can_cut=True),
        Section("the groups", terminal_measures.groups(summary, console), can_cut=True),
        Section("measures", [] if summary["by"] else terminal_measures.means(summary), can_cut=True),
    ]
    if len(policies) > MOST_IN_DETAIL:
        others = ["the other policies"] * (len(policies) > MOST_STANDINGS)
        return sections, [*others, "every pair's difference", "each policy's faults and games"]
    met = summary.get("head_to_head", []) if policies[2:] else []
    sections = [
        Section("faults", [each for policy in policies for each in _faults(policy)], can_cut=True),
        *sections,
        Section("differences", terminal_measures.differences("Differences", summary["comparisons"])),
        Section("head to head", terminal_measures.differences("Head to head", met)),
    ]
    if summary["by"]:
        within = ["effects within other keys' values"] * any(not effect["main"] for effect in summary["effects"])
        return sections, [*within, "costly situations", "breakdowns"]
    sections.append(Section("costly situations", [each for policy in policies for each in _costs(policy)]))
    sections += [Section("breakdowns", _breakdown(summary, family, console)) for family in policies[0]["families"]]
    return sections, ["ratings by opponent"] * (not summary["opponent"])


def _standings(summary: EvalSummary, console: Console) -> list[RenderableType]:
    """With each family's rating and margin; where that is too wide, without the margins, or without the families."""
    policies = {policy["name"]: policy for policy in summary["policies"]}
    families, shown = list(summary["policies"][0]["families"]), summary["standings"][:MOST_STANDINGS]
    parts = families if families[1:] else []
    adjusted = ["adjusted"] * any(each.get("adjusted", {}).get("rating") is not None for each in policies.values())
    marked = {each["name"] for each in shown if each["clearly_below_leader"] is False and len(policies) > 2}
    for columns, in_words in ((parts, with_margin), (parts, phrases.points), ([], with_margin)):
        rows = []
        for each in shown:
            policy, place = policies[each["name"]], f"{each['place'] or '-'}{'*' * (each['name'] in marked)}"
            figures = [with_margin(policy), *(with_margin(phrases.adjusted(policy)) for _ in adjusted)]
            figures += [in_words(policy["families"][family]) for family in columns]
            rows.append([place, _shortened(policy["name"], console.width - 28 - 15 * len(adjusted)), *figures])
        standings = Rows(["", "policy", "overall" if parts else families[0], *adjusted, *columns], rows, words=(0, 1))
        if standings.fits(console):
            break
    lines = [line("House rating, with its 95% interval", style="bold"), standings]
    if more := len(policies) - len(shown):
        lines.append(line(f"... and {more:,} more", 2))
    if marked:
        lines.append(line(f"* Not clearly below the leader, by {phrases.correction(summary['comparisons'])}.", 2))
    return lines


def _shortened(name: str, width: int) -> str:
    """Without its middle, since paths and models differ at either end."""
    half = max(width - 3, 10) // 2
    return name if len(name) <= 2 * half + 3 else f"{name[:half]}...{name[-half:]}"


def _notes(summary: EvalSummary) -> list[RenderableType]:
    """What must be known to read the standings rightly."""
    notes = [line(note, style="bold") for note in phrases.forfeits(summary, MOST_NOTES)]
    notes += [line(note, style="bold", limit=300) for note in phrases.cautions(summary)]
    notes += map(line, phrases.first_few(phrases.model_moves(summary), MOST_NOTES, "models"))
    notes += [line("Not every game has been played: see the end.", style="bold")] if summary["stopped"] else []
    return notes + [line(note, limit=300) for note in phrases.remarks(summary)]


def _skipped(summary: EvalSummary) -> list[RenderableType]:
    skipped = summary["skipped"]
    lines = [line(f"{each['name']}: {each['cause']}", 2, limit=230) for each in skipped[:MOST_SKIPPED]]
    if others := [each["name"] for each in skipped[MOST_SKIPPED:]]:
        lines.append(line(f"... and {len(others):,} more, with their causes in --json: {', '.join(others)}", 2))
    return [line(f"Skipped as broken: {len(skipped):,}", style="bold"), *lines] if skipped else []


def _closing(summary: EvalSummary) -> list[RenderableType]:
    spenders = [each for each in summary["policies"][:MOST_IN_DETAIL] if each["usage"]["calls"]]
    lines = [line(f"{each['name']} used {Usage(**each['usage'])}.") for each in spenders if spenders[1:]]
    if summary["usage"]["calls"]:
        lines.append(line(f"In all: {Usage(**summary['usage'])}."))
    if summary["stopped"]:
        lines.append(line(phrases.stopped(summary)))
    return [*lines, line(phrases.setting(summary)), line(phrases.CAVEAT)]


def _faults(policy: PolicyRating) -> list[RenderableType]:
    causes = [
        f"{fault['count']:,} x {phrases.fault_name(policy, fault['kind'])} in {fault['family']}, "
        f"first in game {fault['first_game']}: {fault['example']}"
        for fault in policy["faults"]
    ]
    lines = [line(cause, 2) for cause in phrases.first_few(causes, MOST_CAUSES, "causes")]
    return [line(f"Faults of {policy['name']} ({phrases.fault_totals(policy)})", style="bold"), *lines] if lines else []


def _costs(policy: PolicyRating) -> list[RenderableType]:
    lines = [
        line(f"{each['cost']} points of {each['family']}: {each['situation']} ({phrases.shortfall(each)})", 2)
        for each in policy["largest_costs"][:MOST_CAUSES]
    ]
    return [line(f"What costs {policy['name']} the most", style="bold"), *lines] if lines else []


def _breakdown(summary: EvalSummary, family: str, console: Console) -> list[RenderableType]:
    """By all but the opponent. Where the policies' names are too wide, their places stand for them."""
    rows = [
        [situation(dimension, label), *(with_margin(each) if each else "-" for each in figures)]
        for dimension, labels in phrases.breakdown_rows(summary["policies"], family).items()
        if dimension != "opponent"
        for label, figures in labels.items()
    ]
    names, ranked = ([each["name"] for each in part] for part in (summary["policies"], summary["standings"]))
    shown = Rows(["", *names], rows)
    if not shown.fits(console):
        shown = Rows(["", *(f"#{ranked.index(name) + 1}" for name in names)], rows)
    return [line(f"House rating in {family}", style="bold"), shown] if rows else []


def _replay(policy: PolicyRating, game: WorstGame) -> list[RenderableType]:
    who = f"{policy['name']} {situation('role', game['role'])} against {game['opponent']}"
    lines = [line(f"{phrases.game_name(game)}: {who}, percentile {share(game['percentile'])}", style="bold")]
    narrator = Narrator(game["family"], game["config"])
    lines.append(line(narrator.settings(), 1))
    if game["character"]:
        lines.append(line(f"The opponent: {game['character']}", 1))
    lines += [line(narrator.line(move), 3) for move in moves_of(game)]
    for fault in game["faults"]:
        kind = phrases.fault_name(policy, fault["kind"])
        lines.append(line(f"{kind} in round {fault['round']}: {fault['cause']}", 3))
    return [*lines, line(f"{game['ending']} {game['hidden']}", 1)]
