"""Where each host keeps the user's MCP servers, and in what shape."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Host:
    """An MCP host: where its config is, and how an entry in it looks."""

    title: str
    config: Callable[[], Path]
    next_step: str
    section: str = "mcpServers"
    typed: bool = True
    """Whether an entry says `"type": "stdio"`."""
    syntax: Literal["jsonc", "json with comments", "json", "toml"] = "jsonc"
    """What the host reads. Only "jsonc" has trailing commas, and a host rejects a whole file for one."""

    def section_in(self, path: Path) -> str:
        # VS Code also reads these two files, which it shares with other tools and which have their shape.
        return "mcpServers" if path.name in (".mcp.json", "mcp-config.json") else self.section


def _folder(variable: str, *under_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home().joinpath(*under_home))


def _app_settings() -> Path:
    """Where Electron apps keep their settings. platformdirs differs from it on macOS, where it heeds XDG."""
    return {
        "darwin": Path.home() / "Library" / "Application Support",
        "win32": _folder("APPDATA", "AppData", "Roaming"),
    }.get(sys.platform, _folder("XDG_CONFIG_HOME", ".config"))


def _claude_desktop() -> Path:
    folders = [_app_settings() / "Claude"]
    if sys.platform == "win32":  # the Store's build has a private copy of the roaming folder
        packages = _folder("LOCALAPPDATA", "AppData", "Local") / "Packages"
        folders[:0] = sorted(packages.glob("Claude_*/LocalCache/Roaming/Claude"))
    files = [folder / "claude_desktop_config.json" for folder in folders]
    # A new file in the private copy would hide the servers of one that is already in use.
    return next((file for file in files if file.exists()), files[0])


def _windsurf() -> Path:
    """Windsurf has been renamed Devin Desktop, whose newer versions keep the file in another folder."""
    settings = _app_settings() if sys.platform == "win32" else _folder("XDG_CONFIG_HOME", ".config")
    files = [folder / "mcp_config.json" for folder in (settings / "devin", Path.home() / ".codeium" / "windsurf")]
    in_use = [file for file in files if file.exists()] or [file for file in files if file.parent.exists()]
    return in_use[0] if in_use else files[-1]


HOSTS = {
    "claude-desktop": Host(
        "Claude Desktop",
        _claude_desktop,
        "Quit Claude Desktop (closing its window is not enough) and open it again",
        typed=False,
        syntax="json",
    ),
    "claude-code": Host(
        "Claude Code",
        lambda: _folder("CLAUDE_CONFIG_DIR") / ".claude.json",
        "Start a new Claude Code session",
        syntax="json",
    ),
    "cursor": Host("Cursor", lambda: Path.home() / ".cursor" / "mcp.json", "Restart Cursor"),
    "vscode": Host(
        "VS Code",
        lambda: _app_settings() / "Code" / "User" / "mcp.json",
        'In VS Code, run "MCP: List Servers" and start glee',
        section="servers",
    ),
    "codex": Host(
        "Codex",
        lambda: _folder("CODEX_HOME", ".codex") / "config.toml",
        "Start a new Codex session",
        section="mcp_servers",
        typed=False,
        syntax="toml",
    ),
    "gemini": Host(
        "Gemini CLI",
        lambda: _folder("GEMINI_CLI_HOME") / ".gemini" / "settings.json",
        "Start a new Gemini CLI session in a folder that it trusts",
        typed=False,
        syntax="json with comments",
    ),
    "windsurf": Host("Windsurf", _windsurf, "Restart Windsurf", typed=False, syntax="json"),
}
