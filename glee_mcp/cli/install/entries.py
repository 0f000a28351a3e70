"""Reading a host's config, and our entry in it."""

import json
import tomllib
from pathlib import Path
from typing import Any

from glee_mcp.cli.install import jsonc
from glee_mcp.cli.install.hosts import NAME, Host
from glee_mcp.errors import UsageError
from glee_mcp.text import one_line

URL_KEYS = {"url", "httpUrl", "serverUrl"}


def parse(host: Host, path: Path, text: str) -> dict[str, Any]:
    """The config's value. Raises `UsageError`, with the place to mend."""
    is_toml = host.syntax == "toml"
    try:
        document = tomllib.loads(text) if is_toml else jsonc.parse(text)
    except tomllib.TOMLDecodeError as error:
        raise _refusal(path, f"is not valid TOML ({one_line(error)})", "Mend that place") from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}"
        raise _refusal(path, f"is not valid JSON ({where})", "Mend that place") from None
    except (ValueError, RecursionError):
        what = f"is not {'TOML' if is_toml else 'JSON'} that can be read"
        raise _refusal(path, what, "Mend it or move it aside") from None
    if not isinstance(document, dict):
        raise _refusal(path, "does not hold a JSON object", "Mend it or move it aside")
    return document


def entry_in(host: Host, path: Path, document: dict[str, Any]) -> dict[str, Any]:
    """The entry that `install` would change, or `{}`. Raises `UsageError` if something else is in its place."""
    section = host.section_in(path)
    servers = document.get(section) or {}
    if host.syntax == "toml" and not isinstance(document.get(section, {}), dict):
        raise _refusal(path, f"has a {section} that is not a table", f"Write each server as [{section}.NAME]")
    if not isinstance(servers, dict):
        raise _refusal(path, f'has a "{section}" that is not an object', f'Write it as "{section}": {{}}')
    entry = servers.get(NAME) or {}
    if not isinstance(entry, dict) or entry.keys() & URL_KEYS:
        raise _refusal(path, f'has a server "{NAME}" that is not a command', "Rename or remove that server")
    return entry


def command_line(entry: dict[str, Any]) -> list[str]:
    """The program and its arguments, in either shape of entry. It is empty if the entry names neither."""
    command = entry.get("command") or []
    words = command if isinstance(command, list) else [command]
    return [str(word) for word in words + list_at(entry, "args")]


def object_at(document: Any, *keys: str) -> dict[str, Any]:
    """The object under those keys, or an empty one."""
    value = _at(document, keys)
    return value if isinstance(value, dict) else {}


def list_at(document: Any, *keys: str) -> list[Any]:
    """The list under those keys, or an empty one."""
    value = _at(document, keys)
    return value if isinstance(value, list) else []


def _at(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _refusal(path: Path, what: str, fix: str) -> UsageError:
    return UsageError(f"{path} {what}, so it was left untouched. {fix} and run this again.")
