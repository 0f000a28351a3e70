"""`glee-agent replay`."""

from typing import Annotated

import typer

from glee_mcp.errors import UsageError
from graph_agent.cli import options


def replay(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A folder that eval --out or import wrote.")],
    match_id: Annotated[str, typer.Argument(metavar="MATCH_ID", help="From games.csv, or a part of one.")],
    policy: Annotated[
        str | None, typer.Option(help="Play the match again with it, here and with no clock: breakpoint() works.")
    ] = None,
    role: Annotated[str | None, typer.Option(help="The side to take, if both were policies, such as seller.")] = None,
    opponent: Annotated[
        str | None, typer.Option(help="With --policy: the policy that had the other seat. Default: its recorded moves.")
    ] = None,
    base_url: options.BaseUrl = None,
    temperature: options.Temperature = None,
    system_prompt: options.SystemPrompt = None,
) -> None:
    """Show one match of a kept run, or play it again and mark the first move that differs."""
    from graph_agent.policies.base import ModelOptions
    from graph_agent.studies.replaying import play_match, show_match

    if policy is None:
        if opponent:
            raise UsageError("--opponent is for playing a match again. Add --policy, or leave it out.")
        lines = show_match(folder, match_id, role)
    else:
        lines = play_match(folder, match_id, role, policy, ModelOptions(base_url, temperature, system_prompt), opponent)
    print("\n".join(lines))
