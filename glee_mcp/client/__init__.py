"""The platform's HTTP API, its errors and the request budget."""

from glee_mcp.client.api import AsyncGleeClient as AsyncGleeClient
from glee_mcp.client.errors import CompetitionClosedError as CompetitionClosedError
from glee_mcp.client.errors import CompetitionNotOpenError as CompetitionNotOpenError
from glee_mcp.client.errors import GleeAPIError as GleeAPIError
from glee_mcp.client.errors import error_for as error_for
from glee_mcp.client.errors import seconds_until as seconds_until
