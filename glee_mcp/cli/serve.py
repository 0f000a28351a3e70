"""`glee-mcp serve`, which is also `glee-mcp` with no command."""

import asyncio
import gc
import logging
import sys
from functools import partial
from typing import Annotated, Any

import typer

from glee_mcp.cli.running import Version, say
from glee_mcp.errors import UsageError
from glee_mcp.settings import Settings, Sources, is_loopback, load_settings, parse_key
from glee_mcp.text import one_line

HOST, PORT = "127.0.0.1", 8010
SHORT_TOKEN = 16
"""Characters. A shorter token is probably a word that can be guessed."""
_MAKE_TOKEN = 'python -c "import secrets; print(secrets.token_urlsafe())"'


def serve(
    context: typer.Context,
    local: Annotated[bool, typer.Option("--local", help="Play in the local arena, whatever key is set.")] = False,
    http: Annotated[bool, typer.Option("--http", help="Serve Streamable HTTP instead of stdio.")] = False,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help=f"With --http. Any but loopback needs GLEE_MCP_TOKEN. [default: {HOST}]"),
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"With --http. 0 takes any free port. [default: {PORT}]")
    ] = None,
    version: Version = False,
    unattended: Annotated[bool, typer.Option("--unattended", hidden=True)] = False,
    duel: Annotated[bool, typer.Option("--duel", hidden=True)] = False,
    poll_interval: Annotated[float | None, typer.Option(hidden=True)] = None,
    page_port: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Serve the MCP tools on stdio, or over Streamable HTTP."""
    if context.invoked_subcommand:
        if context.invoked_subcommand != "serve" and (http or host is not None or port is not None):
            raise UsageError(f"Put the options of {context.invoked_subcommand} after its name.")
        return
    before = context.find_root().params
    http = http or before["http"]
    host, port = before["host"] if host is None else host, before["port"] if port is None else port
    if not http and (host is not None or port is not None):
        raise UsageError("--host and --port need --http. Add it, or leave them out to serve on stdio.")
    settings = load_settings(local=local or before["local"])
    logging.basicConfig(level=logging.WARNING, format="glee-mcp: %(message)s")
    if http:
        host, port = HOST if host is None else host, PORT if port is None else port
        _over_http(settings, host, port, unattended=unattended, poll_interval=poll_interval)
    else:
        _on_stdio(settings, unattended=unattended, duel=duel, poll_interval=poll_interval, page_port=page_port)


def _on_stdio(settings: Settings, **options: Any) -> None:
    if sys.stdin and sys.stdin.isatty():
        say("glee-mcp is waiting for an MCP host on stdin. Ctrl+C stops it; to set up a host, see: glee-mcp install")

    gc.disable()  # what the imports make stays for good, so searching it for garbage only delays the start
    from glee_mcp.server.app import GleeServer
    from glee_mcp.server.stopping import serve_until_stopped

    server = GleeServer(settings, **options)
    gc.freeze()
    gc.enable()
    asyncio.run(serve_until_stopped(server, server.run_stdio_async))


def _over_http(settings: Settings, host: str, port: int, **options: Any) -> None:
    from glee_mcp.listening import listen, url_of

    host = host.strip().removeprefix("[").removesuffix("]")
    token = Sources().parsed("GLEE_MCP_TOKEN", parse_key, None)
    if not token and not is_loopback(host):
        raise UsageError(
            f"--host '{one_line(host, 60)}' is not a loopback address, so other machines could play as you. "
            f"Set GLEE_MCP_TOKEN to a secret that clients must send; this makes one: {_MAKE_TOKEN}"
        )
    with listen(host, port) as listener:
        from glee_mcp.server.app import GleeServer
        from glee_mcp.server.http import PATH, serve_http
        from glee_mcp.server.stopping import serve_until_stopped

        def ready() -> None:
            needs = "with a bearer token" if token else "for this machine only"
            say(f"MCP is served at {url_of(listener)}{PATH} {needs}. Platform: {settings.platform}. Ctrl+C stops it.")
            if token and len(token) < SHORT_TOKEN:
                say(f"GLEE_MCP_TOKEN is short enough to guess. This makes a good one: {_MAKE_TOKEN}")

        server = GleeServer(settings, **options)
        asyncio.run(serve_until_stopped(server, partial(serve_http, server, listener, token, ready)))
