"""The errors that a person can act on. Each message is one line that names the cause and the fix."""

import json
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

RETRYABLE_CODES = ("busy", "rate_limited", "unreachable", "no_reply", "server_error", "budget_full")
"""Error codes that are worth retrying."""
FAMILY_NOT_DEALT = "family_not_dealt"
"""The code with which an arena refuses a family that its host has left out."""


class GleeError(Exception):
    """Something refused: the platform, a model, another process. A command exits with status 1."""

    code: str | None = "error"
    exit_status = 1
    retry_at: str | None = None
    """When trying again can work, as an ISO time, where that is known."""
    summary: Mapping[str, Any] | None = None
    """Where it ended `graph_agent.run`: what that would have returned."""


class UsageError(GleeError, ValueError):
    """A wrong call, setting or file. A command exits with status 2."""

    code = "bad_argument"
    exit_status = 2


class StoreError(GleeError):
    """A store in GLEE_HOME cannot be opened or written."""

    code = "store"
    exit_status = 2


def require_extra(extra: str, needed_for: str, *modules: str) -> None:
    if not all(find_spec(module) for module in modules):
        raise missing_extra(extra, needed_for)


def missing_extra(extra: str, needed_for: str) -> UsageError:
    fix = f'In the glee-mcp checkout, run: pip install ".[{extra}]"'
    if url := _installed_from():
        fix = f'Run: pip install "glee-mcp[{extra}] @ {url}"'
    return UsageError(f'{needed_for} needs the extra "{extra}". {fix}')


def _installed_from() -> str | None:
    """The repository and commit, as pip takes them, if the project was installed without a checkout."""
    from importlib.metadata import distributions  # Slow to import, and every command imports this module.

    for installed in distributions(name="glee-mcp"):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        if vcs := origin.get("vcs_info"):
            url = origin["url"].replace("file:///", "file://localhost/")  # Debian 12's pip refuses a URL with no host.
            return f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return None
