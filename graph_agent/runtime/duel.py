"""A person against a policy. The MCP server serves the person's page, and the policy plays through its tools."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, GameSettings, Json, chosen_families
from glee_mcp.text import one_line
from graph_agent.game_graph import game_graph
from graph_agent.policies.base import check_policy
from graph_agent.runtime.session import Session

REMATCH_SECONDS = 0.5
"""How often the server is asked whether the person has started another game."""


def duel_order(family: str | None, role: str | None, fixed: Sequence[str] | None) -> Json:
    """The arguments of `queue` for a duel in which the person has `role`, and the policy the other seat.

    With no `family`, it is the first that has the role and all the settings.
    """
    families = chosen_families(family or FAMILIES)
    role = role and role.strip().lower()
    seats = {name: [each for each in PLAYERS if role in (each, FAMILIES[name].role(each))] for name in families}
    if role and not any(seats.values()):
        roles = dict.fromkeys(each for name in families for each in FAMILIES[name].roles)
        where = f" in {families[0]}" if family else ""
        raise UsageError(f"There is no role '{one_line(role, 40)}'{where}. Choose from: {', '.join(roles)}.")
    refusals = []
    for name in (name for name in families if seats[name] or not role):
        try:
            order = {"game_family": name, "opponent": "person", "settings": str(GameSettings.checked(fixed, [name]))}
        except UsageError as refusal:
            refusals.append(refusal)
        else:
            return order | ({"role": OTHER[seats[name][0]]} if role else {})
    GameSettings.checked(fixed, families)  # its refusal is the better one for a wrong value or an unknown key
    raise refusals[0]


async def play_duel(session: Session, order: Json, on_link: Callable[[str], object], stop: asyncio.Event) -> None:
    """Start the game, or take up the open one of this order, and play it and each rematch until `stop` is set."""
    session.open()
    playing = asyncio.create_task(_play(session, order, on_link))
    stopping = asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([playing, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopping.cancel()
        playing.cancel()
        await session.close()
    with suppress(asyncio.CancelledError):
        await playing


async def _play(session: Session, order: Json, on_link: Callable[[str], object]) -> None:
    await check_policy(session.policy, session.account, session.spending)
    lobby = await session.server.call("queue", order)
    on_link(lobby["games"][0]["link"])
    while not session.failure:
        for game_id in {*(game["game_id"] for game in lobby["games"]), *lobby["waiting"]} - session.tasks.keys():
            session.tasks[game_id] = asyncio.create_task(game_graph.ainvoke({"game_id": game_id}, context=session))
        await asyncio.sleep(REMATCH_SECONDS)
        for task in session.tasks.values():
            if task.done():
                task.result()
        lobby = await session.server.call("pending_games", {"wait_seconds": 0})
    raise session.failure
