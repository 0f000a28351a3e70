"""Which system prompt a turn gets."""

import os
from collections.abc import Mapping
from pathlib import Path

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, PLAYERS, PendingGame
from glee_mcp.text import one_line, read_text
from graph_agent.policies.unassisted import is_unassisted
from graph_agent.prompts import BUILT_IN, FOR_FAMILY, SYSTEM_PROMPT_GENERIC

BY_FAMILY = "by-family"
NAMES = ", ".join([*BUILT_IN, BY_FAMILY])
MAX_FILE_BYTES = 1_000_000
"""A quarter of a million tokens. A larger file is no prompt and no player."""
UNASSISTED_PROMPT = (
    "You play an economic game against one opponent, for the highest payoff of your own. "
    "Answer with one JSON object, as the turn asks."
)
"""Stands for the default prompt in an unassisted turn."""

PromptTable = Mapping[str, str | Mapping[str, str]]
"""By family, either one prompt or one for each role."""


def prompt_for(game: PendingGame, default: str | None, table: PromptTable | None) -> str:
    prompt = _prompt(str(game.get("game_family")), game.get("your_player", ""), default, table)
    return UNASSISTED_PROMPT if is_unassisted(game) and prompt.strip() == SYSTEM_PROMPT_GENERIC else prompt


def coaching_prompt(default: str | None, table: PromptTable | None) -> str | None:
    """The name of a built-in prompt that some seat would get, other than the default one."""
    texts = {text.strip() for text in prompt_texts(default, table).values()} - {SYSTEM_PROMPT_GENERIC}
    return next((name for name, text in BUILT_IN.items() if text in texts), None)


def prompt_texts(default: str | None, table: PromptTable | None) -> dict[str, str]:
    """The prompt of every seat in every family, by `family.role`."""
    return {
        f"{name}.{family.role(player)}": _prompt(name, player, default, table)
        for name, family in FAMILIES.items()
        for player in PLAYERS
    }


def _prompt(family: str, player: str, default: str | None, table: PromptTable | None) -> str:
    entry = (table or {}).get(family)
    if isinstance(entry, Mapping):
        entry = entry.get(FAMILIES[family].role(player))
    prompt = default if entry is None else entry
    if prompt == BY_FAMILY:
        return FOR_FAMILY.get(family, SYSTEM_PROMPT_GENERIC)
    return SYSTEM_PROMPT_GENERIC if prompt is None else BUILT_IN.get(prompt, prompt)


def check_table(table: object) -> None:
    if not isinstance(table, Mapping):
        raise UsageError("system_prompts must be a table of families.")
    for family, entry in table.items():
        if family not in FAMILIES:
            raise UsageError(f"system_prompts.{one_line(family, 40)} is no family. Use: {', '.join(FAMILIES)}.")
        roles = FAMILIES[family].roles
        for role, prompt in entry.items() if isinstance(entry, Mapping) else [(roles[0], entry)]:
            if role not in roles:
                raise UsageError(f"system_prompts.{family}.{one_line(role, 40)} is no role. Use: {', '.join(roles)}.")
            if not isinstance(prompt, str):
                raise UsageError(f"system_prompts.{family} must hold text, or a table of texts by role.")


def built_in(name: str) -> str | None:
    """The built-in prompt's name that `name` spells, in any case and also as its Python constant."""
    name = name.strip().lower().removeprefix("system_prompt_").replace("_", "-")
    return name if name in BUILT_IN or name == BY_FAMILY else None


def read_user_file(path: Path) -> str:
    if os.path.isfile(path) and path.stat().st_size > MAX_FILE_BYTES:  # noqa: PTH113 (Path's can raise)
        raise UsageError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes. Check that it is the right file.")
    text = read_text(path)
    if not text.strip():
        raise UsageError(f"{path} is empty. Check that it is the right file, and saved.")
    if "\0" in text or text.startswith(("{\\rtf", "%PDF")):
        raise UsageError(f"{path} is not plain text. Save it as plain text in UTF-8, and not as a formatted document.")
    return text
