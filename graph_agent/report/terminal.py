"""A summary for a terminal: the standings first, then as much of the detail as fits two screens."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TextIO, TypeVar

from rich.console import Console, Group, RenderableType
from rich.segment import SegmentLines

from glee_mcp.terminal import Rows, console_for, line
from graph_agent.analysis.adjusted import adjusted_view
from graph_agent.analysis.summary import situation
from graph_agent.analysis.types import Comparison, EvalSummary, PolicyRating, WorstGame
from graph_agent.models.usage import Usage
from graph_agent.report import phrases, terminal_groups
from graph_agent.report.phrases import measure, share, with_margin
from graph_agent.report.transcript import Narrator, moves_of

T = TypeVar("T")

MOST_LINES = 100
FEWEST_LINES = 8
"""A section is left out, rather than cut to fewer."""
MOST_STANDINGS = 40
MOST_IN_DETAIL = 5
"""With more policies, the terminal has the standings and what was asked for."""
MOST_NOTES, MOST_SKIPPED, MOST_CAUSES = 3, 8, 3


class Section(NamedTuple):
    """A part of the output that is cut short or left out where there is no room."""

    name: str
    parts: list[RenderableType]
    can_cut: bool = False


def show(summary: EvalSummary, file: TextIO, *, replays: bool = False) -> None:
    console = console_for(file)
    warnings = [line(each, style="bold") for each in phrases.first_few(phrases.no_move_warnings(summary), MOST_NOTES)]
    opening = [warnings, _standings(summary, console) + _notes(summary), _skipped(summary)]
    closing = warnings + _closing(summary)  # the warnings again, since the first may have scrolled away
    taken = len(console.render_lines(Group(*chain(*opening, closing)), pad=False)) + len(opening) + 4
    sections, omitted = _sections(summary, console)
    main_effects = Section("effects", terminal_groups.main_effects(summary), can_cut=True)
    (effects, *details), cut = _within([main_effects, *sections], MOST_LINES - taken, console)
    if names := ", ".join(dict.fromkeys(cut + omitted)):
        closing.insert(0, line(f"For the rest ({names}), use --json, --report FILE or --out DIR."))
    worst = [_replay(policy, game) for policy in summary["policies"] if replays for game in policy["worst_games"]]
    for parts in filter(None, (*opening, *details, *worst, effects)):  # the effects last, where the eye lands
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
    policies, omitted = summary["policies"], []
    sections = [
        Section("the groups", terminal_groups.groups(summary), can_cut=True),
        Section("effects", terminal_groups.effects_within(summary), can_cut=True),
    ]
    adjusted = adjusted_view(summary)
    first = (
        [Section("adjusted ratings", _standings(adjusted, console, phrases.ADJUSTED), can_cut=True)] if adjusted else []
    )
    if len(policies) > MOST_IN_DETAIL:
        omitted += ["the other policies"] * (len(policies) > MOST_STANDINGS)
        omitted += ["every pair's difference", "each policy's measures, faults and games"]
        return first + sections, omitted
    sections[:0] = [
        *first,
        Section("differences", _comparisons("Differences", summary["comparisons"])),
        Section("differences", _comparisons("Adjusted differences", adjusted["comparisons"] if adjusted else [])),
        Section("faults", [each for policy in policies for each in _faults(policy)], can_cut=True),
    ]
    if len(policies) > 2 and summary["round_robin"]:
        sections.append(Section("head to head", _comparisons("Head to head", summary["head_to_head"])))
    if summary["by"]:
        return sections, ["costly situations", "breakdowns"]
    sections.append(Section("measures", _measures(policies)))
    sections.append(Section("costly situations", [each for policy in policies for each in _costs(policy)]))
    for opponents in (False, True):
        for family in policies[0]["families"]:
            name = "ratings by opponent" if opponents else "breakdowns"
            sections.append(Section(name, _breakdown(summary, family, opponents, console)))
    return sections, []


def _standings(summary: EvalSummary, console: Console, title: str = "House rating") -> list[RenderableType]:
    """With each family's rating and margin; where that is too wide, without the margins, or without the families."""
    policies = {policy["name"]: policy for policy in summary["policies"]}
    families, shown = list(summary["policies"][0]["families"]), summary["standings"][:MOST_STANDINGS]
    parts = families if families[1:] else []
    marked = {each["name"] for each in shown if each["clearly_below_leader"] is False and len(policies) > 2}
    for columns, in_words in ((parts, with_margin), (parts, phrases.points), ([], with_margin)):
        rows = []
        for each in shown:
            policy, place = policies[each["name"]], f"{each['place'] or '-'}{'*' * (each['name'] in marked)}"
            figures = [with_margin(policy), *(in_words(policy["families"][family]) for family in columns)]
            rows.append([place, _shortened(policy["name"], console.width - 28), *figures])
        standings = Rows(["", "policy", "overall" if parts else families[0], *columns], rows, words=(0, 1))
        if standings.fits(console):
            break
    lines = [line(f"{title}, with its 95% interval", style="bold"), standings]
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
    forfeits = [f"{note}, which lowers its rating." for note in phrases.forfeits(summary)]
    notes = [line(note, style="bold") for note in phrases.first_few(forfeits, MOST_NOTES, "policies forfeited")]
    notes += [line(note, style="bold", limit=300) for note in phrases.edited(summary)]
    notes += map(line, phrases.first_few(phrases.model_moves(summary), MOST_NOTES, "models"))
    notes += [line("Not every game has been played: see the end.", style="bold")] if summary["stopped"] else []
    return notes + [line(note, limit=300) for note in phrases.rival(summary) + phrases.myopic_games(summary)]


def _skipped(summary: EvalSummary) -> list[RenderableType]:
    skipped = summary["skipped"]
    lines = [line(f"{each['name']}: {each['cause']}", 2, limit=230) for each in skipped[:MOST_SKIPPED]]
    if others := [each["name"] for each in skipped[MOST_SKIPPED:]]:
        lines.append(line(f"... and {len(others):,} more, with their causes in --json: {', '.join(others)}", 2))
    return [line(f"Skipped as broken: {len(skipped):,}", style="bold"), *lines] if skipped else []


def _closing(summary: EvalSummary) -> list[RenderableType]:
    lines = [line(verdict, style="bold", limit=320)] if (verdict := phrases.verdict(summary)) else []
    if (adjusted := adjusted_view(summary)) and (verdict := phrases.verdict(adjusted, "The adjusted verdict")):
        lines.append(line(verdict, style="bold", limit=320))
    if summary["usage"]["calls"]:
        lines.append(line(f"In all: {Usage(**summary['usage'])}."))
    if summary["stopped"]:
        lines.append(line(phrases.stopped(summary)))
    return [*lines, line(phrases.setting(summary)), line(phrases.CAVEAT)]


def _comparisons(title: str, comparisons: list[Comparison]) -> list[RenderableType]:
    """With more than three pairs, only the overall differences."""
    lines = []
    for each in comparisons:
        parts = {"overall": each} if comparisons[3:] else _with_overall(each["families"], each)
        rows = [[part, with_margin(figures), figures["verdict"]] for part, figures in parts.items()]
        lines.append(line(f"{each['first']} minus {each['second']}, {phrases.basis(each)}", 1))
        lines.append(Rows(["", "", ""], rows, words=range(3)))
    return [line(f"{title}, with {phrases.correction(comparisons)}", style="bold"), *lines] if lines else []


def _measures(policies: Sequence[PolicyRating]) -> list[RenderableType]:
    lines = []
    for policy in policies:
        rows = []
        for family, each in policy["families"].items():
            means = map(measure, (each["efficiency"], each["fairness"], each["own_gain"]))
            rows.append([family, f"{each['games']:,}", share(each["deal_rate"]), *means])
        used = f", which used {Usage(**policy['usage'])}" if policy["usage"]["calls"] else ""
        lines.append(line(f"Measures of {policy['name']}{used}", style="bold"))
        lines.append(Rows(["", "rated games", "deal rate", "efficiency", "fairness", "own gain"], rows))
        if left_out := phrases.left_out(policy):
            lines.append(line(f"Left out of a mean: {'; '.join(left_out)}.", 1))
    return lines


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
        line(f"{each['cost']} points of {each['family']}: {each['situation']} (rated {with_margin(each)})", 2)
        for each in policy["largest_costs"][:MOST_CAUSES]
    ]
    return [line(f"What costs {policy['name']} the most", style="bold"), *lines] if lines else []


def _breakdown(summary: EvalSummary, family: str, opponents: bool, console: Console) -> list[RenderableType]:
    """By opponent, or by all else. Where the policies' names are too wide, their places stand for them."""
    rows = [
        [situation(dimension, label), *(with_margin(each) if each else "-" for each in figures)]
        for dimension, labels in phrases.breakdown_rows(summary["policies"], family).items()
        if (dimension == "opponent") == opponents
        for label, figures in labels.items()
    ]
    names, ranked = ([each["name"] for each in part] for part in (summary["policies"], summary["standings"]))
    shown = Rows(["", *names], rows)
    if not shown.fits(console):
        shown = Rows(["", *(f"#{ranked.index(name) + 1}" for name in names)], rows)
    return [line(f"House rating in {family}{' by opponent' * opponents}", style="bold"), shown] if rows else []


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


def _with_overall(families: Mapping[str, T], overall: T) -> Mapping[str, T]:
    return {"overall": overall, **families} if len(families) > 1 else families
