"""Which entries `glee` a host has, and why it would not start ours. `install` and `doctor` both tell this."""

import os
import shutil
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from glee_mcp.cli.install import jsonc
from glee_mcp.cli.install.blocks import BLOCKS
from glee_mcp.cli.install.config_file import ConfigFile
from glee_mcp.cli.install.entries import URL_KEYS, command_line, object_at, parse
from glee_mcp.cli.install.hosts import NAME, Host
from glee_mcp.errors import UsageError


class Entry(NamedTuple):
    """One entry `glee` in a host's files."""

    keys: dict[str, Any]
    place: str
    fix: str
    shadows: bool = False
    """Whether the host takes it, within a project, in place of the user's entry."""

    @property
    def program(self) -> str:
        """All that may be shown of it: its arguments or its URL can hold a key."""
        return next(iter(command_line(self.keys)), "")


class Setup(NamedTuple):
    """A host's entries, and each obstacle with its fix."""

    entries: list[Entry]
    obstacles: list[str]


def examine(host: Host, config: Path, planned: str | None = None) -> Setup:
    """Read `config` and the host's other files, as seen from the working folder. Nothing is written or started.

    `planned` is the text that `config` is to have.
    """
    projects = _project_configs(host) if config == host.config() else []
    documents: dict[Path, dict[str, Any]] = {}
    obstacles: list[str] = []
    may_hold_entry = False
    for path in dict.fromkeys([config, host.config(), *projects, *host.settings()]):
        text = planned if path == config else None
        try:
            if text is None:
                file = ConfigFile(path)
                text = file.text
                if not file.is_utf8(or_with_bom=host.reads_bom):
                    obstacles.append(f"{path} cannot be read by {host.title}. Save it as UTF-8 with no BOM.")
            documents[path] = parse(host, path, text)
            obstacles += _syntax_obstacles(host, path, text)
        except UsageError as error:
            obstacles.append(str(error))
            may_hold_entry |= text is None or NAME in text

    entries = [
        entry
        for path in dict.fromkeys([config, *projects])
        for entry in _entries(host, path, documents.get(path, {}), shadows=path != config)
    ]
    if not entries:
        return Setup([], obstacles if may_hold_entry else [])
    ours = entries[0]
    for entry in entries:
        obstacles += _entry_obstacles(entry, ours)
    if host.name in BLOCKS:
        for path, document in documents.items():
            obstacles += BLOCKS[host.name](path, document, command_line(ours.keys))
    return Setup(entries, obstacles)


def _project_configs(host: Host) -> list[Path]:
    """Those of the working folder and the folders above it, up to the home folder, whose files are the user's."""
    home = Path.home().resolve()
    folders = takewhile(lambda folder: folder != home, [Path.cwd(), *Path.cwd().parents])
    files = (folder / name for folder in folders for name in host.project_configs)
    return [file for file in files if os.path.isfile(file)]  # noqa: PTH113 (Path.is_file raises without the rights)


def _syntax_obstacles(host: Host, path: Path, text: str) -> Iterator[str]:
    if host.syntax == "json" and jsonc.has_comments(text):
        yield f"{path} has comments, but {host.title} reads only plain JSON. Remove them."
    if host.syntax in ("json", "json with comments") and jsonc.without_trailing_commas(text) != text:
        yield f"{path} has a comma before a closing bracket, which {host.title} cannot read. Remove it."


def _entries(host: Host, path: Path, document: dict[str, Any], *, shadows: bool) -> Iterator[Entry]:
    section = host.section_in(path)
    if keys := object_at(document, section, NAME):
        option = "" if path == host.config() else f' --config "{path}"'
        fix = f"{'Delete it there, or run' if shadows else 'Run'}: glee-mcp install {host.name}{option}"
        yield Entry(keys, str(path), fix, shadows)
    # Claude Code keeps a project's private servers in the user's file.
    for folder, project in object_at(document, "projects").items():
        if host.name == "claude-code" and (keys := object_at(project, section, NAME)):
            fix = f"In that folder, run: claude mcp remove {NAME} --scope local"
            yield Entry(keys, f'{path}, under "projects", for {folder}', fix, shadows=True)


def _entry_obstacles(entry: Entry, ours: Entry) -> Iterator[str]:
    is_url = bool(entry.keys.keys() & URL_KEYS)
    if entry.keys.get("enabled") is False or entry.keys.get("disabled") is True:
        key = "enabled" if entry.keys.get("enabled") is False else "disabled"
        yield f'{NAME} is switched off in {entry.place}. To switch it on, delete "{key}" from that entry.'
    elif not ours.shadows and (is_url or entry.program) and command_line(entry.keys) != command_line(ours.keys):
        other = "a URL" if is_url else "other arguments" if entry.program == ours.program else entry.program
        yield f"{NAME} is shadowed by another entry, with {other}, in {entry.place}. {entry.fix}"
    elif not is_url and _is_missing(entry):
        yield f"The command '{entry.program}' of {NAME} in {entry.place} is missing. {entry.fix}"


def _is_missing(entry: Entry) -> bool:
    if not entry.program:
        return not entry.shadows  # a project's entry may only add to the user's
    # A host fills in variables such as ${HOME} or {env:HOME} itself.
    return "{" not in entry.program and "$" not in entry.program and shutil.which(entry.program) is None
