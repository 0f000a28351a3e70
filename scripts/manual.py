"""Write the manual's tables from the code: `python -m scripts.manual`.

A table stands between `<!-- table: NAME -->` and `<!-- end -->`. The tests fail when one is out of date.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mcp import Client
from typer.core import TyperOption
from typer.main import get_command

from glee_mcp import cli, create_server
from glee_mcp.games import FAMILIES
from graph_agent import cli as agent_cli

DOCS = Path(__file__).parent.parent / "docs"
_MARKED = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    first, *others = (f"| {' | '.join(line)} |\n" for line in lines)
    return first + "|---" * len(headings) + "|\n" + "".join(others)


def _leaves(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    for word, each in getattr(command, "commands", {}).items():
        yield from _leaves(f"{name} {word}", each) if hasattr(each, "commands") else [(f"{name} {word}", each)]


def commands() -> str:
    """Each command with its flags. A flag that an earlier command has too is only named."""
    parts, told = [], set[tuple[str, str]]()
    for name, command in (
        *_leaves("glee-mcp", get_command(cli.app)),
        *_leaves("glee-agent", get_command(agent_cli.app)),
    ):
        rows, again, usage = [], [], name
        for each in command.params:
            if not isinstance(each, TyperOption):
                shown = (each.metavar or each.name.upper()).replace("[", "").replace("]", "")
                usage += f" {shown}" if each.required else f" [{shown}]"
                rows += [(f"`{shown}`", each.help)] if each.help else []
            elif not each.hidden and each.name != "version":
                flag, words = f"`{'`, `'.join([*each.opts, *each.secondary_opts])}`", each.help or ""
                words = re.sub(r"\[default: (.*)\]", r"Default: \1.", words)
                words += "" if each.default in (None, False) or each.is_flag else f" Default: {each.default}."
                if (flag, words) in told:
                    again.append(flag)
                else:
                    told.add((flag, words))
                    rows.append((flag, words.strip()))
        what = " ".join(command.help.split("\n\n")[0].split())
        shared = f" As above: {', '.join(again)}." if again else ""
        flags = "".join(f"- {flag}: {words}\n" for flag, words in rows)
        parts.append(f"## `{usage}`\n\n{what}{shared}\n" + (f"\n{flags}" if flags else ""))
    return "\n".join(parts)


def tools() -> str:
    async def listed() -> Any:
        async with Client(create_server(local=True)) as client:
            return (await client.list_tools()).tools

    def arguments(schema: Any) -> str:
        required = schema.get("required", ())
        return ", ".join(f"**`{name}`**" if name in required else f"`{name}`" for name in schema.get("properties", ()))

    rows = (
        (f"`{each.name}`", each.title or each.annotations.title, arguments(each.input_schema))
        for each in asyncio.run(listed())
    )
    return table(("Tool", "For", "Arguments (**required**)"), rows)


def game_settings() -> str:
    families = defaultdict(list)
    for family in FAMILIES.values():
        for key, setting in family.settings.items():
            families[f"`{key}`", setting.meaning, setting.allowed()].append(family.name)
    rows = ((key, ", ".join(names), meaning, allowed) for (key, meaning, allowed), names in families.items())
    return table(("Setting", "Families", "Meaning", "Values"), rows)


TABLES: dict[str, Callable[[], str]] = {"commands": commands, "tools": tools, "game-settings": game_settings}


def renewed(page: str) -> str:
    return _MARKED.sub(lambda found: f"{found[1]}{TABLES[found[2]]()}{found[3]}", page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(renewed(path.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
