"""`glee-mcp serve`, which is also `glee-mcp` with no command."""

import asyncio
import logging
from typing import Annotated

import typer

from glee_mcp.settings import load_settings


def serve(
    context: typer.Context,
    local: Annotated[bool, typer.Option("--local", help="Play in the local arena, whatever key is set.")] = False,
    unattended: Annotated[bool, typer.Option("--unattended", hidden=True)] = False,
    poll_interval: Annotated[float | None, typer.Option(hidden=True)] = None,
) -> None:
    """Serve the MCP tools on stdio."""
    if context.invoked_subcommand:
        return
    settings = load_settings(local=local or bool(context.find_root().params.get("local")))
    logging.basicConfig(level=logging.WARNING, format="glee-mcp: %(message)s")

    from glee_mcp.server.app import GleeServer
    from glee_mcp.server.stdio import serve_stdio

    asyncio.run(serve_stdio(GleeServer(settings, unattended=unattended, poll_interval=poll_interval)))
