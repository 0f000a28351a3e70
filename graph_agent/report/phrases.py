"""A summary's figures in words, the same in the terminal and in the report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import cast

from glee_mcp.games import FAMILIES, GameSettings, Json, counted, joined
from glee_mcp.statistics import shows_spread
from graph_agent.analysis.types import (
    AdjustableRating,
    Comparison,
    CostlySituation,
    Difference,
    EvalSummary,
    FamilyRating,
    Gate,
    MergedRun,
    PolicyRating,
    Rating,
    WorstGame,
)
from graph_agent.models.reply_counts import no_move_warning
from graph_agent.models.usage import no_calls_warning
from graph_agent.policies.move_counts import moves_in_words

CAVEAT = "A house rating ranks payoffs among simulated opponents, who average 2000. It is not a leaderboard rating."
ADJUSTED = "Adjusted for the luck of the deal"
FAULTS = {"illegal": "illegal move", "exception": "exception", "timeout": "timeout", "refusal": "provider's refusal"}
SENT_BACK = {"no_move": "replies with no move", "unfinished": "cut-off replies", "loss": "losses refused"}
WIDEST_MARGIN = 4000
"""Rating points: half of the whole scale. A wider margin only says that the games are few, so their number stands."""


def setting(summary: EvalSummary) -> str:
    if "runs" in summary:
        return _setting_of_runs(summary["runs"], summary["shared_deals"])
    field = f"the {summary['field']} field (version {summary['field_version']})"
    if "dataset" in summary:
        return f"Imported from {summary['dataset']}, whose players met each other; ranked within {field}."
    against = f"Against {summary['opponent']}, ranked within {field}" if summary["opponent"] else f"Against {field}"
    parts = [f"Round robin, ranked within {field}" if summary["round_robin"] else against]
    parts += [f"as {summary['role']}"] if summary["role"] else []
    parts += [f"with {GameSettings(summary['settings']).in_words()}"] if summary["settings"] else []
    parts += ["unassisted"] if summary["unassisted"] else []
    return f"{', '.join(parts)}, seed {summary['seed']}."


def _setting_of_runs(runs: Sequence[MergedRun], shared: int) -> str:
    """Each setting once, with the runs that had it. A run's size is told only if it has deals of its own."""
    names = defaultdict(list)
    for run in runs:
        size = "" if run["deals"] == shared else f" ({counted(run['deals'], 'deal')})"
        names[run["setting"].removesuffix(".")].append(run["folder"] + size)
    settings = " ".join(f"{words}: {joined(each)}." for words, each in names.items())
    return f"The runs share {counted(shared, 'deal')}, and only those are paired. {settings}"


def stopped(summary: EvalSummary) -> str:
    return f"Stopped early: {summary['stopped']}." + " Every policy played the same games." * ("runs" not in summary)


def value_of(figures: Rating | Difference) -> float | None:
    return cast(float | None, figures.get("rating", figures.get("difference")))


def points(figures: Rating | Difference) -> str:
    value = value_of(figures)
    return "-" if value is None else f"{round(value)}" if "rating" in figures else f"{round(value):+}"


def telling_interval(figures: Rating | Difference) -> list[float] | None:
    """The 95% interval, unless it comes from so few deals that it is absurdly wide, or narrow by chance."""
    if not (interval := figures["interval"]):
        return None
    margin = (interval[1] - interval[0]) / 2
    enough = figures.get("judged", shows_spread(figures["deals"], margin))
    return interval if enough and margin <= WIDEST_MARGIN else None


def with_margin(figures: Rating | Difference, sign: str = "+/-") -> str:
    """A rating or a difference, with half of its 95% interval, or else with the size of its small sample."""
    text, count = points(figures), figures.get("games")
    if interval := telling_interval(figures):
        return f"{text} {sign}{round((interval[1] - interval[0]) / 2)}"
    if value_of(figures) is None or not figures["deals"]:
        return text
    return f"{text} ({games(figures['deals']) if count == figures['deals'] else counted(figures['deals'], 'deal')})"


def adjusted(figures: AdjustableRating) -> Rating:
    """The adjusted rating, in the shape of the plain one."""
    return cast(Rating, {**figures, **figures["adjusted"]})


def correction(comparisons: Sequence[Comparison]) -> str:
    pairs, paired = len(comparisons), all(each["paired"] for each in comparisons)
    return "paired " * paired + "95% intervals" + (f", widened to hold for all {pairs:,} pairs" if pairs > 1 else "")


def basis(difference: Difference) -> str:
    """The games that a difference rests on."""
    deals = counted(difference["deals"], "deal")
    if difference["paired"]:
        return f"on the {deals} that both played"
    return f"partly unpaired, with {deals} shared" if difference["deals"] else "unpaired, since they shared no deal"


def gate_lines(gate: Gate) -> list[str]:
    """The outcome of `--fail-if`, with a line for each of the first few reasons."""
    lines = [
        f"--fail-if {each['condition']} {'failed' if each['judged'] else 'could not be judged'}: {each['reason']}."
        for each in gate["failures"]
    ]
    return first_few(lines, 4, "reasons") or [f"--fail-if {','.join(gate['conditions'])} passed."]


def first_few(notes: Sequence[str], most: int, what: str = "") -> list[str]:
    """The first notes, and the number of the others."""
    return [*notes] if len(notes) <= most + 1 else [*notes[:most], f"and {len(notes) - most:,} more {what}".rstrip()]


def game_name(game: WorstGame) -> str:
    return f"{game['family']} game {game['game']}" + (f" (match {game['match_id']})" if game["match_id"] else "")


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def measure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if abs(value) < 1000 else f"{value:.2g}"


def title(name: str) -> str:
    return name.replace("_", " ")


def undefined(family: str, counts: Mapping[str, int], unit: str = "game") -> list[str]:
    """What the means of these measures leave out. Each game that was played to its end has an own gain."""
    unfinished, when = counts.get("own_gain", 0), FAMILIES[family].undefined_when
    return [f"{counted(unfinished, unit)} with a forfeit"] * bool(unfinished) + [
        f"for {title(name)}, {counted(count - unfinished, unit)} {when.get(name, 'without it')}"
        for name, count in counts.items()
        if count > unfinished
    ]


def undefined_counts(figures: FamilyRating) -> dict[str, int]:
    """Of the measures that some game has, and of own gain."""
    return {name: n for name, n in figures["undefined"].items() if figures.get(name) is not None or name == "own_gain"}


def left_out(policy: PolicyRating) -> list[str]:
    """The games that are missing from a mean, and why."""
    notes = []
    for family, figures in policy["families"].items():
        notes += [f"in {family}, {note}" for note in undefined(family, undefined_counts(figures))]
        notes += [f"in {family}, all but {figures['only']}"] if figures["only"] else []
        if forfeited := figures["void"] - figures["void_by_refusal"]:
            notes.append(f"the opponent's forfeit voids {games(forfeited)} of {family}")
        if figures["void_by_refusal"]:
            notes.append(f"a provider's refusal voids {games(figures['void_by_refusal'])} of {family}")
    return notes


def narrowed(summary: EvalSummary) -> list[str]:
    """To stand beside the figures of a family whose games the settings have narrowed."""
    notes = (
        f"With these settings, {family} has only {figures['only']}, in every condition."
        for policy in summary["policies"]
        for family, figures in policy["families"].items()
        if figures["only"]
    )
    return list(dict.fromkeys(notes))


def shortfall(cost: CostlySituation) -> str:
    other = cost["behind"] or "its other games"
    return f"{cost['gap']} points behind {other}, in {games(cost['games'])}"


def no_move_warnings(summary: EvalSummary) -> list[str]:
    """To stand before any rating: one for each model of which most replies held no move."""
    return [note for each in _players(summary) if (note := no_move_warning(each["name"], each["replies"]))]


def _players(summary: EvalSummary) -> list[PolicyRating]:
    return [*summary["policies"], summary["rival"]] if "rival" in summary else summary["policies"]


def forfeit_count(policy: PolicyRating) -> int:
    return sum(figures["forfeits"] for figures in policy["families"].values())


def forfeited(policy: PolicyRating) -> str:
    return f"{policy['name']} forfeited {forfeit_count(policy):,} of {games(policy['games'])}"


def model_moves(summary: EvalSummary) -> list[str]:
    """To stand beside the ratings: for each model, how much of the play was not its own."""
    helped = [each for each in _players(summary) if any(each.get("moves", {}).values())]
    return [moves_in_words(each["name"], each["moves"]) for each in helped]


def fault_name(policy: PolicyRating, kind: str) -> str:
    """A model's `illegal` fault can also be a loss or a reply with no move, which its cause tells."""
    return "reply sent back" if kind == "illegal" and "moves" in policy else FAULTS[kind]


def fault_counts(policy: PolicyRating) -> dict[str, list[int]]:
    """For each kind of fault, its count in each family. Only what broke a rule is an illegal move here."""
    families = policy["families"].values()
    others = {name: [each.get("sent_back", {}).get(key, 0) for each in families] for key, name in SENT_BACK.items()}
    return {
        "illegal moves": [each["illegal_moves"] - sum(each.get("sent_back", {}).values()) for each in families],
        **{name: counts for name, counts in others.items() if any(counts)},
        "exceptions": [each["exceptions"] for each in families],
        "forfeits": [each["forfeits"] for each in families],
    }


def forfeits(summary: EvalSummary, most: int) -> list[str]:
    """To stand beside the verdict, which may be about a bug and not about a strategy. The most come first."""
    policies = sorted(filter(forfeit_count, summary["policies"]), key=forfeit_count, reverse=True)
    return first_few([f"{forfeited(each)}, which lowers its rating." for each in policies], most, "policies forfeited")


def fault_totals(policy: PolicyRating) -> str:
    totals = {name: sum(counts) for name, counts in fault_counts(policy).items()}
    totals["timeouts"] = sum(each["timeouts"] for each in policy["families"].values())
    return ", ".join(f"{name} {total:,}" for name, total in totals.items() if total) or "none of its own"


def cautions(summary: EvalSummary) -> list[str]:
    """To stand beside the ratings: whose games are not independent plays of one program, and who escaped a limit."""
    notes = {
        "The interval is approximate for a policy that learns, since its games depend on each other": "learners",
        "Edited before the run was resumed, so the games may mix two versions": "edited",
    }
    found = {note: cast(Json, summary).get(key) for note, key in notes.items()}
    unseen = [no_calls_warning(first_few(summary["no_calls_seen"], 10))] if "no_calls_seen" in summary else []
    return [f"{note}: {', '.join(first_few(names, 3))}." for note, names in found.items() if names] + unseen


def remarks(summary: EvalSummary) -> list[str]:
    """Which games the figures are of, and how the policy that was given as the opponent fared."""
    notes = narrowed(summary)
    if rival := summary.get("rival"):
        notes.append(f"The opponent, {rival['name']}, rated {with_margin(rival)}.")
        if forfeit_count(rival):
            notes.append(f"The opponent {forfeited(rival)}, which are void: they are left out of the ratings above.")
        notes += [f"Its commonest fault: {fault['example']}" for fault in rival["faults"][:1]]
    if count := summary.get("myopic_games"):
        why = "with a myopic buyer, which is another game. Only --by is_myopic counts them, unrated."
        notes.append(f"Left out: {games(count)} {why}")
    return notes


def games(count: int) -> str:
    return counted(count, "game")


def breakdown_rows(policies: Sequence[PolicyRating], family: str) -> dict[str, dict[str, list[Rating | None]]]:
    """For each dimension and label, every policy's figures. A dimension with one label tells nothing."""
    breakdowns = [policy["families"][family]["breakdown"] for policy in policies]
    rows = {}
    for dimension in dict.fromkeys(name for breakdown in breakdowns for name in breakdown):
        labels = sorted({label for breakdown in breakdowns for label in breakdown.get(dimension, ())})
        if len(labels) > 1:
            rows[dimension] = {label: [each.get(dimension, {}).get(label) for each in breakdowns] for label in labels}
    return rows
