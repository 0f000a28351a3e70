"""The options that the commands share with `eval`."""

from typing import Annotated, Any

import typer

from graph_agent.studies.options import OPTIONS, flag_of


def option(name: str, *, grouped: bool = False) -> Any:
    """The flag for a keyword of `evaluate`."""
    known = OPTIONS[name]
    least = known.limits[0] if known.limits and not grouped else None  # `evaluate` checks its own
    panel = known.group if grouped else None
    return typer.Option(flag_of(name), help=known.help, metavar=known.metavar, min=least, rich_help_panel=panel)


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object on stdout.")]
Families = Annotated[list[str] | None, option("families")]
By = Annotated[list[str] | None, option("by")]
Report = Annotated[str | None, option("report")]
BaseUrl = Annotated[str | None, option("base_url")]
Temperature = Annotated[float | None, option("temperature")]
SystemPrompt = Annotated[str | None, option("system_prompt")]
MaxCost = Annotated[float | None, option("max_cost")]
TokenBudget = Annotated[int | None, option("token_budget")]
