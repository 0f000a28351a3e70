"""A summary's figures in words, the same in the terminal and in the report."""

from typing import cast

from glee_mcp.games import GameSettings, Json
from graph_agent.evaluation.results.types import Comparison, Difference, EvalSummary, PolicyRating, Rating
from graph_agent.move_counts import moves_in_words
from graph_agent.progress import counted
from graph_agent.replies import no_move_warning

CAVEAT = "A house rating ranks payoffs among simulated opponents, who average 2000. It is not a leaderboard rating."
FAULTS = {"illegal": "illegal move", "exception": "exception", "timeout": "timeout", "refusal": "provider's refusal"}
SENT_BACK = {"no_move": "replies with no move", "unfinished": "cut-off replies", "loss": "losses refused"}
WIDEST_MARGIN = 4000
"""Rating points: half of the whole scale. A wider margin only says that the games are few, so their number stands."""


def setting(summary: EvalSummary) -> str:
    if "runs" in summary:
        each = " ".join(
            f"{run['folder']}, {counted(run['deals'], 'deal')}: {run['setting']}" for run in summary["runs"]
        )
        return f"The runs share {counted(summary['shared_deals'], 'deal')}, and only those are paired. {each}"
    field = f"the {summary['field']} field (version {summary['field_version']})"
    against = f"Against {summary['opponent']}, ranked within {field}" if summary["opponent"] else f"Against {field}"
    parts = [f"Round robin, ranked within {field}" if summary["round_robin"] else against]
    parts += [f"as {summary['role']}"] if summary["role"] else []
    parts += [f"with {GameSettings(summary['settings']).in_words()}"] if summary["settings"] else []
    parts += ["unassisted"] if summary["unassisted"] else []
    return f"{', '.join(parts)}, seed {summary['seed']}."


def value_of(figures: Rating | Difference) -> float | None:
    return cast(float | None, figures.get("rating", figures.get("difference")))


def with_margin(figures: Rating | Difference, sign: str = "+/-") -> str:
    """A rating or a difference, with half of its 95% interval."""
    value, interval, count = value_of(figures), figures["interval"], figures.get("games")
    if value is None:
        return "-"
    text = f"{round(value)}" if "rating" in figures else f"{round(value):+}"
    margin = round((interval[1] - interval[0]) / 2) if interval else None
    if isinstance(count, int) and (margin is None or margin > WIDEST_MARGIN):
        return f"{text} ({games(count)})"
    return text if margin is None else f"{text} {sign}{margin}"


def correction(comparisons: list[Comparison]) -> str:
    pairs = len(comparisons)
    return "paired 95% intervals" + (f", widened to hold for all {pairs} pairs at once" if pairs > 1 else "")


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def measure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}" if abs(value) < 1000 else f"{value:.2g}"


def left_out(policy: PolicyRating) -> list[str]:
    """The games that are missing from a mean, and why."""
    notes = []
    for family, figures in policy["families"].items():
        for name, count in figures["undefined"].items():
            if count and figures.get(name) is not None:
                notes.append(f"{family} {name} is undefined in {games(count)}")
        if forfeited := figures["void"] - figures["void_by_refusal"]:
            notes.append(f"the opponent's forfeit voids {games(forfeited)} of {family}")
        if figures["void_by_refusal"]:
            notes.append(f"a provider's refusal voids {games(figures['void_by_refusal'])} of {family}")
    return notes


def no_move_warnings(summary: EvalSummary) -> list[str]:
    """To stand before any rating: one for each model of which most replies held no move."""
    return [note for each in summary["policies"] if (note := no_move_warning(each["name"], each["replies"]))]


def model_moves(summary: EvalSummary) -> list[str]:
    """To stand beside the ratings: for each model, how much of the play was not its own."""
    policies = [*summary["policies"], *([summary["rival"]] if "rival" in summary else ())]
    return [moves_in_words(each["name"], each["moves"]) for each in policies if "moves" in each]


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


def forfeits(summary: EvalSummary) -> list[str]:
    """To stand beside the verdict, which may be about a bug and not about a strategy."""
    notes = []
    for policy in summary["policies"]:
        if count := sum(figures["forfeits"] for figures in policy["families"].values()):
            notes.append(f"{policy['name']} forfeited {count:,} of {games(policy['games'])}")
    return notes


def games(count: int) -> str:
    return counted(count, "game")


def configuration(config: Json) -> str:
    return ", ".join(
        f"{key} {value:,.10g}" if type(value) is float else f"{key} {value}" for key, value in config.items()
    )


def breakdown_rows(summary: EvalSummary, family: str) -> dict[str, dict[str, list[Rating | None]]]:
    """For each dimension and label, every policy's figures. A dimension with one label tells nothing."""
    breakdowns = [policy["families"][family]["breakdown"] for policy in summary["policies"]]
    rows = {}
    for dimension in dict.fromkeys(name for breakdown in breakdowns for name in breakdown):
        labels = sorted({label for breakdown in breakdowns for label in breakdown.get(dimension, ())})
        if len(labels) > 1:
            rows[dimension] = {label: [each.get(dimension, {}).get(label) for each in breakdowns] for label in labels}
    return rows
