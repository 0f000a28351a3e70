"""The `help` tool's answers. Many hosts never show a model the resources, so a tool must reach what they hold."""

import re
from collections import defaultdict
from contextlib import suppress

from glee_mcp.client import GleeAPIError
from glee_mcp.games import FAMILIES, PLATFORM_FAMILIES, HelpReply, Json
from glee_mcp.games.wording import counted, joined
from glee_mcp.player.errors import BusyError
from glee_mcp.player.payloads import LeaderboardRow, OpponentProfile, leaderboard_rows
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.server import help_texts
from glee_mcp.server.instructions import families
from glee_mcp.text import one_line

TOP_ROWS = 10
NAME_LENGTH = 40
OPPONENTS_CHARACTERS = 3800
"""Our own list fits. Another arena's could be of any length."""


async def help_on(player: PlatformPlayer, topic: str) -> HelpReply:
    """The help on a topic, which may name a family too: "opponents in bargaining". Any other gets the overview."""
    words, known = set(re.findall(r"[a-z]+", topic.lower())), list(families(player.settings))
    family = next((name for name in known if name.rpartition("-")[2] in words), None)
    if words & {"leaderboard", "leaderboards", "standings"}:
        return await _leaderboard(player, family)
    if words & {"opponents", "opponent"}:
        return {"topic": "opponents", "text": await _opponents(player, family)}
    if words & {"scoring", "score", "rating", "ratings"}:
        return {"topic": "scoring", "text": help_texts.SCORING}
    if family:
        return {"topic": family, "text": FAMILIES[family].plain_rules, "rulebook": help_texts.rules(family)}
    return {"topic": "overview", "text": help_texts.overview(player.settings, known)}


async def _opponents(player: PlatformPlayer, family: str | None) -> str:
    info = await player.ask(player.connection.arena_info)
    if info is None:
        return "This platform chooses each opponent itself. Only our arena has simulated opponents to choose from."
    lines = [
        "Name one as queue's opponent for an unrated game. The number is its measured strength: its mean percentile "
        "against typical players, from 0 to 100, in each role."
    ]
    if player.settings.local:
        lines.append("person, in any game: the model plays one seat, and the person the other.")
    for name, by_role in info["opponents"].items():
        if family in (None, name):
            lines += _opponents_of(name, by_role)
    return "\n".join(one_line(line) for line in lines)[:OPPONENTS_CHARACTERS]


def _opponents_of(family: str, by_role: dict[str, list[OpponentProfile]]) -> list[str]:
    """A heading and a line for each opponent. Roles that have the same opponents share their lines."""
    roles_by_names = defaultdict(list)
    for role, opponents in by_role.items():
        roles_by_names[tuple(each["name"] for each in opponents)].append(role)
    lines = []
    for roles in roles_by_names.values():
        lines.append(f"{family}, as {'/'.join(roles)}:")
        for seats in zip(*(by_role[role] for role in roles), strict=True):
            strength = "/".join(str(seat["strength"]) for seat in seats if "strength" in seat)
            lines.append(f"{seats[0]['name']} {strength}".rstrip() + f": {seats[0]['character']}")
    return lines


async def _leaderboard(player: PlatformPlayer, family: str | None) -> HelpReply:
    settings = player.settings
    where = "the local arena" if settings.local else settings.platform
    scope = f"in {family}" if family else f"over {joined(PLATFORM_FAMILIES)} (1000 for one not played)"
    apart = [name for name in families(settings) if name not in PLATFORM_FAMILIES]
    others = f' Each game has its own too, also {joined(apart)}: ask for "leaderboard {apart[0]}".' if apart else ""
    others *= family is None
    given = None
    # Once only: a missing route can look like an outage, and the backoff of retries would hold up the games' moves.
    with suppress(GleeAPIError, BusyError):
        given = await player.within_limit(player.connection.leaderboard(family))
    if not (rows := leaderboard_rows(given or [])):
        empty = f"The leaderboard of {where} {scope} is empty: nobody has finished a rated game there yet.{others}"
        missing = f"{where} gave no leaderboard: it has none, or did not answer. stats has your own ratings."
        return {"topic": "leaderboard", "text": empty if given == [] else missing}
    own_id = (await player.ask_if_possible(player.stats) or {}).get("agent_id")
    is_own = [own_id is not None and row.get("player_id") == own_id for row in rows]
    places = dict.fromkeys([*range(min(len(rows), TOP_ROWS)), *([is_own.index(True)] if any(is_own) else [])])
    text = f"The leaderboard of {where} {scope}: {counted(len(rows), 'player')}."
    if settings.local:
        text += " It has only the players of this computer. A rating starts at 1000 and moves slowly."
    return {
        "topic": "leaderboard",
        "text": text + others,
        "leaderboard": [_shown(rows[at], is_own[at]) for at in places],
    }


def _shown(row: LeaderboardRow, is_own: bool) -> Json:
    shown = {
        "rank": row.get("rank"),
        "name": one_line(row["player_name"], NAME_LENGTH),
        "rating": round(row["rating"], 1),
        "games": row.get("games_played"),
        "you": is_own or None,
    }
    return {key: value for key, value in shown.items() if value is not None}
