"""`glee-agent play`."""

import json
import logging
import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from glee_mcp.cli.dashboard import dashboard_beside, wait_for_stop
from glee_mcp.errors import GleeError
from glee_mcp.games import chosen_families, counted
from glee_mcp.settings import load_settings
from graph_agent.cli import options
from graph_agent.cli.stdout import reserved_stdout

LOCAL_GAMES = 30
INTERRUPTED = 130
NEXT = """
To try next:
  glee-agent duel advisor               play it yourself, in a browser
  glee-mcp install claude-desktop       play in a chat, with a coach
  glee-agent eval my_agent.py advisor   rate your own agent (docs/agent.md)"""


def play(
    policy: Annotated[
        str,
        typer.Option(
            help="advisor, random, file.py, file.py:function, module:function, llm:PROVIDER/MODEL or a .toml file."
        ),
    ] = "advisor",
    games: Annotated[
        int | None,
        typer.Option(min=0, help=f"Start exactly this many. With no limit: {LOCAL_GAMES} locally, else no end."),
    ] = None,
    max_time: Annotated[float | None, typer.Option(min=0, help="Start no game after this many seconds.")] = None,
    concurrency: Annotated[int, typer.Option(min=1, help="The most games at once.")] = 4,
    family: options.Families = None,
    fixed: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Fix a game setting, for unrated games in our arena; repeatable."
        ),
    ] = None,
    local: Annotated[bool, typer.Option("--local", help="Play in the local arena, whatever key is set.")] = False,
    seed: Annotated[int | None, typer.Option(help="Make the local arena repeat.")] = None,
    as_json: options.AsJson = False,
    dashboard: Annotated[bool, typer.Option("--dashboard", help="Show the run in a browser.")] = False,
    base_url: options.BaseUrl = None,
    temperature: options.Temperature = None,
    system_prompt: options.SystemPrompt = None,
    max_cost: options.MaxCost = None,
    token_budget: options.TokenBudget = None,
) -> None:
    """Play rated games through the MCP tools. Every way of stopping finishes the open games first."""
    from graph_agent.models.usage import Spending
    from graph_agent.policies.base import ModelOptions
    from graph_agent.policies.loading import CommandLineName, load_policy

    families, settings = chosen_families(family), load_settings(local=local, flags={"GLEE_SEED": seed})
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    is_watched = sys.stderr.isatty() and not as_json
    shown = dashboard_beside(settings.home, opens=is_watched) if dashboard else nullcontext()
    with reserved_stdout() as stdout, shown:
        player = load_policy(CommandLineName(policy), ModelOptions(base_url, temperature, system_prompt))
        cost_limits = (max_cost, token_budget) if player.kind == "model" else ()  # nothing else is billed
        if settings.local and all(limit is None for limit in (games, max_time, *cost_limits)):
            games = LOCAL_GAMES

        from graph_agent.context import Context
        from graph_agent.runtime.playing import play_blocking
        from graph_agent.runtime.session import Session

        plan = Context(policy, families, games, max_time, concurrency, local=local)
        plan.use_settings(fixed)
        session = Session(plan, settings, player, spending=Spending(max_cost, token_budget))
        try:
            play_blocking(session)
        finally:
            if as_json and session.summary and (session.results or not session.failure):
                print(json.dumps(session.summary), file=stdout, flush=True)
        # A local run is over in seconds. A person gets time to look, and a script is not held up.
        if dashboard and is_watched and not session.interrupted:
            print("The run is over. The dashboard stays up until Ctrl+C.", file=sys.stderr, flush=True)
            wait_for_stop()
    if policy == "advisor" and settings.local and session.results and not (as_json or session.interrupted):
        print(NEXT, file=sys.stderr)
    if session.abandoned:
        raise typer.Exit(INTERRUPTED)
    if session.lost:
        raise GleeError(
            f"The run lost {counted(len(session.lost), 'game')}, listed above. Check the network, and that the machine "
            "stays awake; on a slow platform, lower --concurrency."
        )
