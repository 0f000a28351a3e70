"""Where each host keeps the user's MCP servers, and in what shape."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

NAME = "glee"
"""The name of our entry in every host."""


@dataclass(frozen=True)
class Host:
    """An MCP host: where its config is, and how an entry in it looks."""

    name: str
    title: str
    config: Callable[[], Path]
    next_step: str
    section: str = "mcpServers"
    type: Literal["stdio", "local"] | None = "stdio"
    """The `type` that an entry needs. A "local" one has its arguments in `command`, and `environment` for `env`."""
    syntax: Literal["jsonc", "json with comments", "json", "toml"] = "jsonc"
    """What the host reads. Only "jsonc" has trailing commas, and a host rejects a whole file for one."""
    reads_bom: bool = True
    project_configs: tuple[str, ...] = ()
    """A project's own files. An entry in one of them takes the place of the user's."""
    settings: Callable[[], list[Path]] = list
    """The other files that can keep a server from starting."""
    defaults: Mapping[str, int] = field(default_factory=dict)
    """Settings outside our entry that it needs. One that the user has set stays."""

    @property
    def env_key(self) -> str:
        return "environment" if self.type == "local" else "env"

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


def _opencode_files() -> list[Path]:
    """OpenCode merges these, and the first has the last word."""
    folder = _folder("XDG_CONFIG_HOME", ".config") / "opencode"
    return [folder / name for name in ("opencode.jsonc", "opencode.json", "config.json")]


def _opencode() -> Path:
    files = _opencode_files()
    for file in files:  # a second entry would hide the first one's arguments
        with suppress(OSError):
            if f'"{NAME}"'.encode() in file.read_bytes():
                return file
    return next((file for file in files if os.path.lexists(file)), files[1])


def _system_folder(linux: str, macos: str, windows: str) -> Path:
    return Path({"darwin": f"/Library/Application Support/{macos}", "win32": windows}.get(sys.platform, linux))


def _claude_code_settings() -> list[Path]:
    system = _system_folder("/etc/claude-code", "ClaudeCode", "C:/Program Files/ClaudeCode")
    return [
        system / "managed-settings.json",
        _folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json",
        Path.cwd() / ".claude" / "settings.json",
        Path.cwd() / ".claude" / "settings.local.json",
    ]


def _gemini_settings() -> list[Path]:
    system = _system_folder("/etc/gemini-cli", "GeminiCli", "C:/ProgramData/gemini-cli")
    return [
        Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or system / "settings.json"),
        _folder("GEMINI_CLI_HOME") / ".gemini" / "mcp-server-enablement.json",
    ]


_HOSTS = (
    Host(
        "claude-desktop",
        "Claude Desktop",
        _claude_desktop,
        "Quit Claude Desktop (closing its window is not enough) and open it again",
        type=None,
        syntax="json",
        reads_bom=False,
    ),
    Host(
        "claude-code",
        "Claude Code",
        lambda: _folder("CLAUDE_CONFIG_DIR") / ".claude.json",
        "Start a new Claude Code session",
        syntax="json",
        project_configs=(".mcp.json",),
        settings=_claude_code_settings,
    ),
    Host(
        "cursor",
        "Cursor",
        lambda: Path.home() / ".cursor" / "mcp.json",
        "Restart Cursor",
        project_configs=(".cursor/mcp.json",),
    ),
    Host(
        "vscode",
        "VS Code",
        lambda: _app_settings() / "Code" / "User" / "mcp.json",
        'In VS Code, run "MCP: List Servers" and start glee',
        section="servers",
        project_configs=(".vscode/mcp.json",),
    ),
    Host(
        "codex",
        "Codex",
        lambda: _folder("CODEX_HOME", ".codex") / "config.toml",
        "Start a new Codex session",
        section="mcp_servers",
        type=None,
        syntax="toml",
        project_configs=(".codex/config.toml",),
        # Codex gives its servers one second, then asks the model without their tools. `required = true` in our entry
        # would make it wait too, but Codex would then refuse to start at all once this environment is deleted.
        defaults={"mcp_optional_startup_grace_ms": 15_000},
    ),
    Host(
        "gemini",
        "Gemini CLI",
        lambda: _folder("GEMINI_CLI_HOME") / ".gemini" / "settings.json",
        "Start a new Gemini CLI session in a folder that it trusts",
        type=None,
        syntax="json with comments",
        reads_bom=False,
        project_configs=(".gemini/settings.json",),
        settings=_gemini_settings,
    ),
    Host(
        "opencode",
        "OpenCode",
        _opencode,
        "Start a new OpenCode session",
        section="mcp",
        type="local",
        project_configs=("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
        settings=_opencode_files,
    ),
    Host("windsurf", "Windsurf", _windsurf, "Restart Windsurf", type=None, syntax="json"),
)
HOSTS = {host.name: host for host in _HOSTS}
