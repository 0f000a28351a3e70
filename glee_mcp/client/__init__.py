"""The platform's HTTP API, its errors and the request budget."""

from glee_mcp.client.api import AsyncGleeClient
from glee_mcp.client.errors import (
    CompetitionClosedError,
    CompetitionNotOpenError,
    GleeAPIError,
    error_for,
    seconds_until,
)

__all__ = [
    "AsyncGleeClient",
    "CompetitionClosedError",
    "CompetitionNotOpenError",
    "GleeAPIError",
    "error_for",
    "seconds_until",
]
