"""A summary's adjusted figures, in the shape of the plain ones, so that the same tables and charts show both."""

from typing import Any, cast

from graph_agent.analysis.standings import standings
from graph_agent.analysis.types import EvalSummary


def adjusted_view(summary: EvalSummary) -> EvalSummary | None:
    """A copy with the adjusted ratings, differences and standings; None if no rating is adjusted."""
    families = (figures for policy in summary["policies"] for figures in policy["families"].values())
    if all(figures["adjusted"]["rating"] is None for figures in families if "adjusted" in figures):
        return None
    policies, comparisons = list(map(_replaced, summary["policies"])), list(map(_replaced, summary["comparisons"]))
    changes = {"policies": policies, "comparisons": comparisons, "standings": standings(policies, comparisons)}
    return cast(EvalSummary, {**summary, **changes})


def _replaced(figures: Any) -> Any:
    families = {family: part | part["adjusted"] for family, part in figures["families"].items()}
    return figures | figures["adjusted"] | {"families": families}
