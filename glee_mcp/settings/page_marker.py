"""The file that tells a server, as it starts, that a person's link is in use. Looking for it opens no store."""

import hashlib
from pathlib import Path

from glee_mcp.settings.loading import Settings


def page_marker(settings: Settings) -> Path:
    """An empty file that exists from the start of a game against a person until a server finds none open."""
    name = hashlib.sha256((settings.agent_name or "me").encode()).hexdigest()[:16]
    return settings.home / "locks" / f"{name}-page.open"
