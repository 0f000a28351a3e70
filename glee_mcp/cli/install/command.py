"""The `install` command: it builds the entry `glee`, saves it, and reports what was done."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from glee_mcp.cli.install import jsonc, toml
from glee_mcp.cli.install.config_file import ConfigFile
from glee_mcp.cli.install.entries import command_line, entry_in, object_at, parse
from glee_mcp.cli.install.hosts import HOSTS, NAME, Host
from glee_mcp.cli.install.obstacles import examine
from glee_mcp.errors import UsageError
from glee_mcp.settings import Sources
from glee_mcp.text import one_line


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
    _refuse_temporary_environment()
    # Path.expanduser raises on an unknown user.
    file = ConfigFile(host.config() if config is None else Path(os.path.expanduser(config)).absolute())  # noqa: PTH111
    document = parse(host, file.path, file.text)
    old, found = entry_in(host, file.path, document), Sources()
    env = object_at(old, host.env_key)
    # Dropping --local could move a person onto the live platform.
    local = local or context.find_root().params["local"] or "--local" in command_line(old)
    if not local:
        Sources(env).refuse_misdirected_key()

    entry = _entry(host, old, found, local=local)
    defaults = {key: value for key, value in host.defaults.items() if key not in document}
    text = _edited(host, file.path, file.text, old, entry, defaults)
    if file.holds(text):
        print(f"{NAME} is already set up in {file.path}. Nothing was changed.")
    elif dry_run:
        # Not a diff: the lines around ours may hold other servers' keys.
        alone = _edited(host, file.path, "", {}, entry, defaults)
        print(f"Would set this in {file.path}, and keep the rest:\n{alone.rstrip()}")
    else:
        backup = file.replace(text)
        print(f"{'Updated' if old else 'Added'} {NAME} in {file.path}")
        for key, value in defaults.items():
            print(f"Also set there, for all of {host.title}'s servers: {key} = {value}")
        if backup:
            print(f"The file as it was: {backup}")
        print(f'{host.next_step}, then say "Let\'s play a bargaining game".')

    notes = examine(host, file.path, planned=text).obstacles
    if found.source("GLEE_API_KEY") not in (None, found.home_file) and not env.get("GLEE_API_KEY") and not local:
        notes.append(
            f"GLEE_API_KEY is not copied into a config. For {host.title} to use it, put it "
            f"(with GLEE_API_URL, if you set one) in {found.home_file}"
        )
    for note in notes:
        print(f"Note: {one_line(note, 1000)}", file=sys.stderr)


def _refuse_temporary_environment() -> None:
    """uvx and `pipx run` keep their environments in a folder that is tagged as a cache, and delete them in time."""
    if any((folder / "CACHEDIR.TAG").is_file() for folder in Path(sys.prefix).parents):
        raise UsageError(
            f"This Python is in a cache ({sys.prefix}), so the host would lose the server when that is cleared. "
            "Install glee-mcp permanently, as with `uv tool install` or `pipx install`, and run this again."
        )


def _entry(host: Host, old: dict[str, Any], found: Sources, *, local: bool) -> dict[str, Any]:
    """The keys that we set. Any others in the old entry are the user's."""
    entry: dict[str, Any] = {"type": host.type or "stdio"} if host.type or "type" in old else {}
    # Not resolved, as a virtual environment's Python is a link. -P keeps an open project's files out of our imports.
    program, args = sys.executable, ["-P", "-m", "glee_mcp", "serve", *(["--local"] if local else [])]
    entry |= {"command": [program, *args]} if host.type == "local" else {"command": program, "args": args}
    # A host does not see the shell's variables.
    if not old and found.source("GLEE_HOME") not in (None, found.home_file):
        entry[host.env_key] = {"GLEE_HOME": str(found.home)}
    return entry


def _edited(
    host: Host, path: Path, text: str, old: dict[str, Any], entry: dict[str, Any], defaults: dict[str, int]
) -> str:
    """The file's text with our keys set, and all else as it was."""
    put, section = toml.put if host.syntax == "toml" else jsonc.put, host.section_in(path)
    try:
        text = text if old else put(text, (section, NAME), entry)
        for key, value in entry.items():
            if old and old.get(key) != value:
                text = put(text, (section, NAME, key), value)
        for key, value in defaults.items():
            text = put(text, (key,), value)
    except ValueError:
        raise UsageError(
            f"{path} has a layout that cannot be edited safely, so it was left untouched. "
            f"Write each server as [{section}.NAME] and run this again."
        ) from None
    return text if host.syntax in ("jsonc", "toml") else jsonc.without_trailing_commas(text)
