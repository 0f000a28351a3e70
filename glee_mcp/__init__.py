"""Play the GLEE economic games: an MCP server, an async client, an advisor and a local arena."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glee_mcp.advisor import advise, strategy
    from glee_mcp.client import AsyncGleeClient, CompetitionClosedError, CompetitionNotOpenError, GleeAPIError
    from glee_mcp.games import Action, PendingGame
    from glee_mcp.server import create_server

__all__ = [
    "Action",
    "AsyncGleeClient",
    "CompetitionClosedError",
    "CompetitionNotOpenError",
    "GleeAPIError",
    "PendingGame",
    "advise",
    "create_server",
    "strategy",
]

_HOMES = {
    "Action": "games",
    "PendingGame": "games",
    "advise": "advisor",
    "strategy": "advisor",
    "create_server": "server",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use: the MCP library takes over a second to import, and most callers need none of it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'client')}"), name)
