"""A summary for a terminal: the standings first, then as much of the detail as fits two screens."""

from collections.abc import Mapping, Sequence
from typing import TextIO, TypeVar

from rich.console import Console
from rich.text import Text

from graph_agent.evaluation.replays import game_in_words, steps_in_words
from graph_agent.evaluation.results import phrases, terminal_groups
from graph_agent.evaluation.results.adjusted import adjusted_view
from graph_agent.evaluation.results.layout import (
    Row,
    Section,
    fits,
    height,
    keep_within,
    line,
    shortened,
    table,
    wrapped,
)
from graph_agent.evaluation.results.phrases import measure, share, with_margin
from graph_agent.evaluation.results.types import Comparison, EvalSummary, PolicyRating, WorstGame
from graph_agent.models.usage import Usage

T = TypeVar("T")

PIPE_WIDTH = 200
"""Columns, where the output is no terminal and nothing should be folded."""
MOST_LINES = 100
MOST_STANDINGS = 40
MOST_IN_DETAIL = 5
"""With more policies, the terminal has the standings and what was asked for."""
MOST_NOTES, MOST_SKIPPED, MOST_CAUSES = 3, 8, 3


def show(summary: EvalSummary, file: TextIO, *, replays: bool = False) -> None:
    console = Console(file=file, width=None if file.isatty() else PIPE_WIDTH, highlight=False)
    width = console.width
    warnings = [line(each, style="bold") for each in phrases.first_few(phrases.no_move_warnings(summary), MOST_NOTES)]
    opening = [warnings, _standings(summary, width) + _notes(summary), _skipped(summary)]
    closing = warnings + _closing(summary)  # the warnings again, since the first may have scrolled away
    sections, effects, omitted = _sections(summary, width)
    taken = height([each for part in (*opening, closing) for each in part], width) + len(opening) + 4
    keep_within([effects, *sections], MOST_LINES - taken, width)
    omitted = [section.name for section in (effects, *sections) if not section.is_whole] + omitted
    if omitted:
        rest = f"For the rest ({', '.join(dict.fromkeys(omitted))}), use --json, --report FILE or --out DIR."
        closing.insert(0, line(rest))
    worst = [_replay(policy, game) for policy in summary["policies"] if replays for game in policy["worst_games"]]
    # The effects come last, where the eye lands.
    parts = filter(None, (*opening, *(section.lines for section in sections), *worst, effects.lines))
    lines = [each for part in parts for each in (*part, Text())] + closing
    console.print(Text("\n").join(wrapped(lines, width) if file.isatty() else lines), soft_wrap=True)


def _sections(summary: EvalSummary, width: int) -> tuple[list[Section], Section, list[str]]:
    """The optional sections, the most important first; the main effects; and the names of what has no section."""
    policies, omitted = summary["policies"], []
    sections = [
        Section("the groups", terminal_groups.groups(summary, width), can_cut=True),
        Section("effects", terminal_groups.effects_within(summary, width), can_cut=True),
    ]
    effects = Section("effects", terminal_groups.main_effects(summary, width), can_cut=True)
    adjusted = adjusted_view(summary)
    first = (
        [Section("adjusted ratings", _standings(adjusted, width, phrases.ADJUSTED), can_cut=True)] if adjusted else []
    )
    if len(policies) > MOST_IN_DETAIL:
        omitted += ["the other policies"] * (len(policies) > MOST_STANDINGS)
        omitted += ["every pair's difference", "each policy's measures, faults and games"]
        return first + sections, effects, omitted
    sections[:0] = [
        *first,
        Section("differences", _comparisons("Differences", summary["comparisons"])),
        Section("differences", _comparisons("Adjusted differences", adjusted["comparisons"] if adjusted else [])),
        Section("faults", [each for policy in policies for each in _faults(policy)], can_cut=True),
    ]
    if len(policies) > 2 and summary["round_robin"]:
        sections.append(Section("head to head", _comparisons("Head to head", summary["head_to_head"])))
    if summary["by"]:
        return sections, effects, ["costly situations", "breakdowns"]
    sections.append(Section("measures", _measures(policies)))
    sections.append(Section("costly situations", [each for policy in policies for each in _costs(policy)]))
    for opponents in (False, True):
        for family in policies[0]["families"]:
            lines = _breakdown(summary, family, opponents, width)
            section = Section("ratings by opponent" if opponents else "breakdowns", lines)
            sections.append(section if fits(lines, width) else Section(section.name, [], is_whole=False))
    return sections, effects, []


def _standings(summary: EvalSummary, width: int, title: str = "House rating") -> list[Text]:
    """With each family's rating and margin; where that is too wide, without the margins, or without the families."""
    policies = {policy["name"]: policy for policy in summary["policies"]}
    families, shown = list(summary["policies"][0]["families"]), summary["standings"][:MOST_STANDINGS]
    parts = families if families[1:] else []
    marked = {each["name"] for each in shown if each["clearly_below_leader"] is False and len(policies) > 2}
    for columns, in_words in ((parts, with_margin), (parts, phrases.points), ([], with_margin)):
        rows = [["", "policy", "overall" if parts else families[0], *columns]]
        for each in shown:
            policy, place = policies[each["name"]], f"{each['place'] or '-'}{'*' * (each['name'] in marked)}"
            figures = [with_margin(policy), *(in_words(policy["families"][family]) for family in columns)]
            rows.append([place, shortened(policy["name"], width - 28), *figures])
        if fits(lines := table(rows, words=2), width):
            break
    if more := len(policies) - len(shown):
        lines.append(line(f"... and {more:,} more", 2))
    if marked:
        lines.append(line(f"* Not clearly below the leader, by {phrases.correction(summary['comparisons'])}.", 2))
    return [line(f"{title}, with its 95% interval", style="bold"), *lines]


def _notes(summary: EvalSummary) -> list[Text]:
    """What must be known to read the standings rightly."""
    forfeits = [f"{note}, which lowers its rating." for note in phrases.forfeits(summary)]
    notes = [line(note, style="bold") for note in phrases.first_few(forfeits, MOST_NOTES, "policies forfeited")]
    notes += [line(note, style="bold", limit=300) for note in phrases.edited(summary)]
    notes += map(line, phrases.first_few(phrases.model_moves(summary), MOST_NOTES, "models"))
    notes += [line("Not every game has been played: see the end.", style="bold")] if summary["stopped"] else []
    return notes + [line(note, limit=300) for note in phrases.rival(summary) + phrases.myopic_games(summary)]


def _skipped(summary: EvalSummary) -> list[Text]:
    skipped = summary["skipped"]
    lines = [line(f"{each['name']}: {each['cause']}", 2, limit=230) for each in skipped[:MOST_SKIPPED]]
    if others := [each["name"] for each in skipped[MOST_SKIPPED:]]:
        lines.append(line(f"... and {len(others):,} more, with their causes in --json: {', '.join(others)}", 2))
    return [line(f"Skipped as broken: {len(skipped):,}", style="bold"), *lines] if skipped else []


def _closing(summary: EvalSummary) -> list[Text]:
    lines = [line(verdict, style="bold", limit=320)] if (verdict := phrases.verdict(summary)) else []
    if (adjusted := adjusted_view(summary)) and (verdict := phrases.verdict(adjusted, "The adjusted verdict")):
        lines.append(line(verdict, style="bold", limit=320))
    if summary["usage"]["calls"]:
        lines.append(line(f"In all: {Usage(**summary['usage'])}."))
    if summary["stopped"]:
        lines.append(line(phrases.stopped(summary)))
    return [*lines, line(phrases.setting(summary)), line(phrases.CAVEAT)]


def _comparisons(title: str, comparisons: list[Comparison]) -> list[Text]:
    """With more than three pairs, only the overall differences."""
    rows: list[Row] = [["in", "difference", "verdict"]]
    for each in comparisons:
        rows.append(f"{each['first']} minus {each['second']}, {phrases.basis(each)}")
        parts = {"overall": each} if comparisons[3:] else _with_overall(each["families"], each)
        rows += [[part, with_margin(figures), figures["verdict"]] for part, figures in parts.items()]
    heading = line(f"{title}, with {phrases.correction(comparisons)}", style="bold")
    return [heading, *table(rows, words=3)] if comparisons else []


def _measures(policies: Sequence[PolicyRating]) -> list[Text]:
    rows: list[Row] = [["", "rated games", "deal rate", "efficiency", "fairness", "own gain"]]
    notes = []
    for policy in policies:
        rows.append(policy["name"] + (f", which used {Usage(**policy['usage'])}" if policy["usage"]["calls"] else ""))
        for family, each in policy["families"].items():
            means = map(measure, (each["efficiency"], each["fairness"], each["own_gain"]))
            rows.append([family, f"{each['games']:,}", share(each["deal_rate"]), *means])
        if left_out := phrases.left_out(policy):
            notes.append(line(f"Left out of a mean of {policy['name']}: {'; '.join(left_out)}.", 1))
    return [line("Measures", style="bold"), *table(rows), *notes]


def _faults(policy: PolicyRating) -> list[Text]:
    causes = [
        f"{fault['count']:,} x {phrases.fault_name(policy, fault['kind'])} in {fault['family']}, "
        f"first in game {fault['first_game']}: {fault['example']}"
        for fault in policy["faults"]
    ]
    lines = [line(cause, 2) for cause in phrases.first_few(causes, MOST_CAUSES, "causes")]
    return [line(f"Faults of {policy['name']} ({phrases.fault_totals(policy)})", style="bold"), *lines] if lines else []


def _costs(policy: PolicyRating) -> list[Text]:
    lines = [
        line(f"{each['cost']} points of {each['family']}: {each['situation']} (rated {with_margin(each)})", 2)
        for each in policy["largest_costs"][:MOST_CAUSES]
    ]
    return [line(f"What costs {policy['name']} the most", style="bold"), *lines] if lines else []


def _breakdown(summary: EvalSummary, family: str, opponents: bool, width: int) -> list[Text]:
    """By opponent, or by all else. Where the policies' names are too wide, their places stand for them."""
    rows = [
        [phrases.situation(dimension, label), *(with_margin(each) if each else "-" for each in figures)]
        for dimension, labels in phrases.breakdown_rows(summary["policies"], family).items()
        if (dimension == "opponent") == opponents
        for label, figures in labels.items()
    ]
    names, ranked = ([each["name"] for each in part] for part in (summary["policies"], summary["standings"]))
    if not fits(lines := table([["", *names], *rows]), width):
        lines = table([["", *(f"#{ranked.index(name) + 1}" for name in names)], *rows])
    return [line(f"House rating in {family}{' by opponent' * opponents}", style="bold"), *lines] if rows else []


def _replay(policy: PolicyRating, game: WorstGame) -> list[Text]:
    who = f"{policy['name']} {phrases.situation('role', game['role'])} against {game['opponent']}"
    lines = [line(f"{phrases.game_name(game)}: {who}, percentile {share(game['percentile'])}", style="bold")]
    lines.append(line(game_in_words(game["family"], game["config"]), 1))
    if game["character"]:
        lines.append(line(f"The opponent: {game['character']}", 1))
    for step, words in zip(game["moves"], steps_in_words(game["family"], game["config"], game["moves"]), strict=True):
        said = f': "{step["move"]["message"]}"' if step["move"].get("message") else ""
        lines.append(line(f"{step['round']}. {words}{said}", 3))
    for fault in game["faults"]:
        kind = phrases.fault_name(policy, fault["kind"])
        lines.append(line(f"{kind} in round {fault['round']}: {fault['cause']}", 3))
    return [*lines, line(f"{game['ending']} {game['hidden']}", 1)]


def _with_overall(families: Mapping[str, T], overall: T) -> Mapping[str, T]:
    return {"overall": overall, **families} if len(families) > 1 else families
