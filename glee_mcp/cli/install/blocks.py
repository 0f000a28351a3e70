"""The settings with which a host blocks a server, or switches it off outside its entry."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from glee_mcp.cli.install.entries import list_at, object_at
from glee_mcp.cli.install.hosts import NAME


def _claude_code(path: Path, document: dict[str, Any], command: list[str]) -> Iterator[str]:
    def lists_us(key: str) -> bool:
        return any(each in ({"serverName": NAME}, {"serverCommand": command}) for each in list_at(document, key))

    if isinstance(document.get("allowedMcpServers"), list) and not lists_us("allowedMcpServers"):
        yield f'{NAME} is blocked by allowedMcpServers in {path}. Add {{"serverName": "{NAME}"}} to that list.'
    if lists_us("deniedMcpServers"):
        yield f"{NAME} is blocked by deniedMcpServers in {path}. Take it out of that list."
    for rule in list_at(document, "permissions", "deny"):
        if rule in (f"mcp__{NAME}", f"mcp__{NAME}__*", "mcp__*"):
            yield f'{NAME} is blocked by permissions.deny in {path}. Take "{rule}" out of that list.'
    for folder, project in object_at(document, "projects").items():
        if NAME in list_at(project, "disabledMcpServers"):
            yield f"{NAME} is switched off in {folder} (disabledMcpServers in {path}). Enable it there with /mcp."


def _gemini(path: Path, document: dict[str, Any], command: list[str]) -> Iterator[str]:
    # As a session reads these lists. `gemini mcp list` differs: it ignores case, and an empty list blocks all.
    allowed = list_at(document, "mcp", "allowed")
    if allowed and NAME not in allowed:
        yield f'{NAME} is blocked by mcp.allowed in {path}. Add "{NAME}" to that list.'
    if NAME in list_at(document, "mcp", "excluded"):
        yield f'{NAME} is blocked by mcp.excluded in {path}. Take "{NAME}" out of that list.'
    if object_at(document, NAME).get("enabled") is False:
        yield f"{NAME} is switched off in {path}. Run: gemini mcp enable {NAME}"


def _opencode(path: Path, document: dict[str, Any], command: list[str]) -> Iterator[str]:
    for key, off, on in (("tools", False, "true"), ("permission", "deny", '"ask"')):
        rules = [rule for pattern, rule in object_at(document, key).items() if fnmatchcase(f"{NAME}_move", pattern)]
        if rules and rules[-1] == off:
            yield f'{NAME} is blocked by "{key}" in {path}. End that object with "{NAME}_*": {on}.'


BLOCKS: dict[str, Callable[[Path, dict[str, Any], list[str]], Iterator[str]]] = {
    "claude-code": _claude_code,
    "gemini": _gemini,
    "opencode": _opencode,
}
"""For a host: what in one of its files stops our entry, given that entry's command line. Each names the fix."""
