"""Build the .mcpb bundle, which Claude Desktop installs with a double click.

    python scripts/build_mcpb.py [--output FILE]

The bundle holds the server's source. The host fetches Python and the dependencies with uv, so one file serves every
system. The same source gives the same bytes.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from typing import Any

from glee_mcp.server.app import GleeServer
from glee_mcp.server.instructions import DESCRIPTION
from glee_mcp.settings import Settings

ROOT = Path(__file__).resolve().parent.parent
ENTRY, ICON = "server.py", "icon.png"
AGENT_ONLY = ("cloudpickle", "joblib", "langgraph")
"""Dependencies of graph_agent, which the bundle leaves out to shorten the first start."""
OPTIONS = {
    "api_key": ("API key", "Leave it empty to play in the local arena, which needs no account."),
    "api_url": ("Platform address", "Only with a key, for a served arena. Empty means the live platform."),
}


def manifest(project: dict[str, Any]) -> dict[str, Any]:
    tools = asyncio.run(GleeServer(Settings(home=ROOT)).list_tools())
    return {
        "manifest_version": "0.4",
        "name": project["name"],
        "display_name": "GLEE",
        "version": project["version"],
        "description": DESCRIPTION,
        "icon": ICON,
        "author": {"name": "The glee-mcp maintainers"},
        "license": project["license"],
        "server": {
            "type": "uv",
            "entry_point": ENTRY,
            "mcp_config": {
                "command": "uv",
                "args": ["run", "--directory", "${__dirname}", ENTRY],
                "env": {f"GLEE_{name.upper()}": f"${{user_config.{name}}}" for name in OPTIONS},
            },
        },
        "tools": [{"name": tool.name, "description": tool.title} for tool in tools],
        "prompts_generated": True,
        "compatibility": {
            "platforms": ["darwin", "linux", "win32"],
            "runtimes": {"python": project["requires-python"]},
        },
        # Without a default, an unset option arrives as its own placeholder.
        "user_config": {
            name: {"type": "string", "title": title, "description": words, "default": "", "sensitive": "key" in name}
            for name, (title, words) in OPTIONS.items()
        },
    }


def server_pyproject(pyproject: dict[str, Any]) -> str:
    project = pyproject["project"]
    needed = [each for each in project["dependencies"] if re.split(r"[^\w.-]", each)[0] not in AGENT_ONLY]
    tables = {
        "build-system": pyproject["build-system"],
        "project": {key: project[key] for key in ("name", "version", "requires-python")} | {"dependencies": needed},
        "tool.hatch.build.targets.wheel": {"packages": ["glee_mcp"]},
    }
    return "\n".join(
        f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
        for name, table in tables.items()
    )


def source_files() -> list[str]:
    """What git does not ignore, so that no .env, store or cache is shipped."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "glee_mcp", "LICENSE"]
    try:
        listed = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        sys.exit(f"git cannot list the files in {ROOT}. Build the bundle from a git checkout.")
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def main() -> None:
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = pyproject["project"]
    parser = argparse.ArgumentParser(description="Build the .mcpb bundle and print its path.")
    parser.add_argument("--output", type=Path, default=ROOT / "dist" / f"{project['name']}-{project['version']}.mcpb")
    output = parser.parse_args().output

    files = {name: (ROOT / name).read_bytes() for name in source_files()} | {
        "manifest.json": json.dumps(manifest(project), indent=2).encode(),
        "pyproject.toml": server_pyproject(pyproject).encode(),
        ENTRY: (ROOT / "scripts" / "mcpb_entry.py").read_bytes(),
        ICON: (ROOT / "plugin" / ".claude-plugin" / ICON).read_bytes(),
    }
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(output, "w") as bundle:
            for name in sorted(files):
                member = zipfile.ZipInfo(name)
                member.create_system, member.external_attr = 3, 0o100644 << 16  # a plain Unix file, wherever built
                bundle.writestr(member, files[name], zipfile.ZIP_DEFLATED)
    except OSError as error:
        sys.exit(f"Cannot write {output}: {error.strerror}. Choose another --output.")
    print(output)


if __name__ == "__main__":
    main()
