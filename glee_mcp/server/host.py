"""What a request tells of the host that sent it."""

from typing import TYPE_CHECKING, Any

from mcp.server.apps import client_supports_apps
from mcp.server.mcpserver import Context

from glee_mcp.text import one_line, redact

if TYPE_CHECKING:
    from glee_mcp.journal.writer import Attribution


def has_board(context: Context[None, Any]) -> bool:
    return _is_request(context) and client_supports_apps(context)


def takes_forms(context: Context[None, Any]) -> bool:
    """Whether a form is how the host can ask its person something: it has elicitation, and no board."""
    capabilities = context.client_capabilities if _is_request(context) else None
    elicitation = capabilities.elicitation if capabilities else None
    if elicitation is None or has_board(context):
        return False
    return elicitation.form is not None or elicitation.url is None  # before there were modes, it meant forms


def attribution_of(context: Context[None, Any]) -> "Attribution":
    """Read `_meta["glee/move"]`. It is only for the record, so a flaw in it never holds up a move."""
    from glee_mcp.journal.writer import Attribution

    told = dict(context.request_context.meta or {}).get("glee/move") if _is_request(context) else None
    if not isinstance(told, dict):
        return Attribution()
    usage = told.get("usage")
    numbers = [item for item in usage.items() if isinstance(item[1], int | float)] if isinstance(usage, dict) else []
    reason = one_line(redact(str(told["reason"])), 1000) if told.get("reason") else None
    return Attribution(one_line(told.get("by") or "host", 64), reason, dict(numbers[:10]) or None)


def _is_request(context: Context[None, Any]) -> bool:
    """False where a program has called the server object itself."""
    return context.protocol_version is not None
