"""`glee-agent duel`."""

import asyncio
import logging
from dataclasses import replace
from typing import Annotated

import typer

from glee_mcp.links import open_in_browser
from glee_mcp.settings import MAX_NAME_LENGTH, load_settings
from glee_mcp.text import one_line
from graph_agent.cli import options
from graph_agent.cli.stdout import reserved_stdout

NAME_SUFFIX = " (duel)"
"""A duel has a seat of its own, so that `play` never takes up a game that waits for a person."""


def duel(
    policy: Annotated[
        str, typer.Argument(help="advisor, random, file.py, file.py:function, llm:PROVIDER/MODEL or a .toml file.")
    ],
    family: Annotated[
        str | None, typer.Option(help="Default: bargaining, or the first family that has the role and the settings.")
    ] = None,
    role: Annotated[str | None, typer.Option(help="Your own role, such as bob or seller. Default: drawn.")] = None,
    fixed: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Fix a game setting; repeatable.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The page's port. Default: the last one, or a free one.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    base_url: options.BaseUrl = None,
    temperature: options.Temperature = None,
    system_prompt: options.SystemPrompt = None,
    max_cost: options.MaxCost = None,
    token_budget: options.TokenBudget = None,
) -> None:
    """Play against a policy yourself, in a browser, until Ctrl+C. The same command takes up an open game."""

    from graph_agent.context import Context
    from graph_agent.models.usage import Spending
    from graph_agent.plumbing.threads import run_blocking
    from graph_agent.policies.base import ModelOptions
    from graph_agent.policies.loading import CommandLineName, load_policy
    from graph_agent.runtime.duel import duel_order, play_duel
    from graph_agent.runtime.session import Session

    order, settings = duel_order(family, role, fixed), load_settings(local=True)
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    with reserved_stdout() as stdout:
        player = load_policy(CommandLineName(policy), ModelOptions(base_url, temperature, system_prompt))
        name = one_line(settings.agent_name or player.name, MAX_NAME_LENGTH - len(NAME_SUFFIX)) + NAME_SUFFIX
        session = Session(
            Context(policy, local=True),
            replace(settings, agent_name=name),
            player,
            spending=Spending(max_cost, token_budget),
            server_flags=["--duel"] if port is None else ["--duel", f"--page-port={port}"],
            against_user=True,
        )

        def on_link(link: str) -> None:
            session.progress.say(f"Play {order['game_family']} against {player.name} at this link. Ctrl+C stops.")
            print(link, file=stdout, flush=True)
            if not no_browser:
                open_in_browser(link)

        stop = asyncio.Event()
        run_blocking(play_duel(session, order, on_link, stop), lambda _: stop.set())
