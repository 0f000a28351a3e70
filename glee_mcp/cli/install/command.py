"""The `install` command: it builds the entry `glee`, saves it, and reports what was done."""

import json
import os
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from glee_mcp.cli.install import jsonc, toml
from glee_mcp.cli.install.config_file import ConfigFile
from glee_mcp.cli.install.hosts import HOSTS, Host
from glee_mcp.errors import UsageError
from glee_mcp.settings import Sources
from glee_mcp.text import one_line

NAME = "glee"


def install(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="HOST", help=f"One of {', '.join(HOSTS)}.", show_default=False)] = "",
    config: Annotated[
        str | None, typer.Option(metavar="FILE", help="The file to change, if not the host's usual one.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be set, and change nothing.")] = False,
    local: Annotated[
        bool, typer.Option("--local", help="Have it play in the local arena, whatever key is set.")
    ] = False,
) -> None:
    """Add this server, as `glee`, to an MCP host. The rest of its config is kept, and a backup is made."""
    host = HOSTS.get(name.strip().lower().removesuffix("-cli"))
    if host is None:
        wrong = f"Unknown host '{one_line(name, 40)}'" if name else "Name a host"
        raise UsageError(f"{wrong}. Choose from: {', '.join(HOSTS)}.")
    # Path.expanduser raises on an unknown user.
    file = ConfigFile(host.config() if config is None else Path(os.path.expanduser(config)).absolute())  # noqa: PTH111
    found, section = Sources(), host.section_in(file.path)
    old = _old_entry(host, file, section)
    entry = _entry(host, old, found, local=local or context.find_root().params["local"])
    if "--local" not in entry["args"]:
        Sources(old["env"] if isinstance(old.get("env"), dict) else None).refuse_misdirected_key()

    text = _edited(host, file, section, old, entry)
    if file.holds(text):
        print(f"{NAME} is already set up in {file.path}. Nothing was changed.")
    elif dry_run:
        # Not a diff: the lines around ours may hold other servers' keys.
        alone = (
            toml.put("", (section, NAME), entry)
            if host.syntax == "toml"
            else json.dumps({section: {NAME: entry}}, indent=2)
        )
        print(f"Would set this in {file.path}, and keep the rest:\n{alone.rstrip()}")
    else:
        backup = file.replace(text)
        print(f"{'Updated' if old else 'Added'} {NAME} in {file.path}")
        if backup:
            print(f"The file as it was: {backup}")
        print(f'{host.next_step}, then say "Let\'s play a bargaining game".')
    for warning in _warnings(host, text, old | entry, found):
        print(f"Note: {warning}", file=sys.stderr)


def _old_entry(host: Host, file: ConfigFile, section: str) -> dict[str, Any]:
    def refusal(what: str, fix: str) -> UsageError:
        return UsageError(f"{file.path} {what}, so it was left untouched. {fix} and run this again.")

    is_toml = host.syntax == "toml"
    try:
        document = toml.parse(file.text) if is_toml else jsonc.parse(file.text)
    except tomllib.TOMLDecodeError as error:
        raise refusal(f"is not valid TOML ({one_line(error)})", "Mend that place") from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}"
        raise refusal(f"is not valid JSON ({where})", "Mend that place") from None
    except (ValueError, RecursionError):
        raise refusal(f"is not {'TOML' if is_toml else 'JSON'} that can be read", "Mend it or move it aside") from None
    if not isinstance(document, dict):
        raise refusal("does not hold a JSON object", "Mend it or move it aside")
    servers = document.get(section) or {}
    if is_toml and not isinstance(document.get(section, {}), dict):
        raise refusal(f"has a {section} that is not a table", f"Write each server as [{section}.NAME]")
    if not isinstance(servers, dict):
        raise refusal(f'has a "{section}" that is not an object', f'Write it as "{section}": {{}}')
    entry = servers.get(NAME) or {}
    if not isinstance(entry, dict) or entry.keys() & {"url", "httpUrl", "serverUrl"}:
        raise refusal(f'has a server "{NAME}" that is not a command', "Rename or remove that server")
    return entry


def _edited(host: Host, file: ConfigFile, section: str, old: dict[str, Any], entry: dict[str, Any]) -> str:
    """The file's text with our keys set, and all else as it was."""
    put = toml.put if host.syntax == "toml" else jsonc.put
    try:
        text = file.text if old else put(file.text, (section, NAME), entry)
        for key, value in entry.items():
            if old and old.get(key) != value:
                text = put(text, (section, NAME, key), value)
    except ValueError:
        raise UsageError(
            f"{file.path} has a layout that cannot be edited safely, so it was left untouched. "
            f"Write each server as [{section}.NAME] and run this again."
        ) from None
    return text if host.syntax in ("jsonc", "toml") else jsonc.without_trailing_commas(text)


def _entry(host: Host, old: dict[str, Any], found: Sources, *, local: bool) -> dict[str, Any]:
    """The keys that we set. Any others in the old entry are the user's."""
    # Dropping --local could move a person onto the live platform.
    local = local or (isinstance(old.get("args"), list) and "--local" in old["args"])
    entry: dict[str, Any] = {"type": "stdio"} if host.typed or "type" in old else {}
    # Not resolved, as a virtual environment's Python is a link. -P keeps an open project's files out of our imports.
    entry |= {"command": sys.executable, "args": ["-P", "-m", "glee_mcp", "serve", *(["--local"] if local else [])]}
    # A host does not see the shell's variables.
    if not old and found.source("GLEE_HOME") not in (None, found.home_file):
        entry["env"] = {"GLEE_HOME": str(found.home)}
    return entry


def _warnings(host: Host, text: str, entry: dict[str, Any], found: Sources) -> list[str]:
    warnings = []
    if entry.get("enabled") is False or entry.get("disabled") is True:
        warnings.append(f"The entry {NAME} is switched off, and stays so. Switch it on in {host.title}.")
    if host.syntax == "json" and jsonc.has_comments(text):
        warnings.append(f"The file's comments are kept, but {host.title} reads only plain JSON. Remove them.")
    has_key = isinstance(entry.get("env"), dict) and entry["env"].get("GLEE_API_KEY")
    if found.source("GLEE_API_KEY") not in (None, found.home_file) and not has_key and "--local" not in entry["args"]:
        warnings.append(
            f"GLEE_API_KEY is not copied into a config. For {host.title} to use it, put it "
            f"(with GLEE_API_URL, if you set one) in {found.home_file}"
        )
    return warnings
