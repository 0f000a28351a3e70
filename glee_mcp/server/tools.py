"""What each tool does, given checked arguments. Each function has its tool's name."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, IllegalMove, Json, mend
from glee_mcp.games.mending import ACTION_KEYS, unwrap
from glee_mcp.journal.writer import Attribution
from glee_mcp.player.errors import IllegalMoveError, StaleTurnError
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.server.catalogue import MAX_WAIT_SECONDS
from glee_mcp.server.rendering import game_reply, lobby_reply
from glee_mcp.settings import now
from glee_mcp.text import one_line

WAIT_SECONDS = 20
Meta = Mapping[str, Any]


async def queue(player: PlatformPlayer, given: Json, meta: Meta) -> Json:
    wait = given.get("wait_seconds", WAIT_SECONDS)
    practice: Json = {key: given[key] for key in ("role", "opponent", "like") if key in given}
    if practice:
        first = await player.practice({"game_family": given["game_family"], **practice}, wait)
        return lobby_reply(player, full=given.get("full", False), first=first)
    game = await player.queue(given["game_family"], wait)
    return lobby_reply(player, full=given.get("full", False), first=game)


async def pending_games(player: PlatformPlayer, given: Json, meta: Meta) -> Json:
    await player.wait_for_any_turn(given.get("wait_seconds", WAIT_SECONDS))
    return lobby_reply(player, full=given.get("full", False))


async def game_state(player: PlatformPlayer, given: Json, meta: Meta) -> Json:
    give_up, full = now() + given.get("wait_seconds", 0), given.get("full", False)
    game = await player.game(given["game_id"], whole=full)
    await player.wait_for_turn(game, give_up - now())
    return await game_reply(player, game, full=full)


async def move(player: PlatformPlayer, given: Json, meta: Meta) -> Json:
    action = _action(given)
    if "action" in given:
        try:
            inner = unwrap(given["action"], [])
        except IllegalMove as refusal:
            advice = "Pass the move's arguments beside game_id and round."
            raise IllegalMoveError(IllegalMove(f"{refusal}.", advice)) from None
        if twice := [key for key, value in action.items() if value != "" and inner.get(key, value) != value]:
            raise UsageError(f"{twice[0]} is given twice, in action and beside it. Give it once.")
        action = inner | {key: value for key, value in action.items() if value != ""}
    game = await player.move(
        given["game_id"],
        given.get("round"),
        action,
        _attribution(meta.get("glee/move")),
        allow_loss=given.get("allow_loss", False),
        wait=given.get("wait_seconds", WAIT_SECONDS),
    )
    return await game_reply(player, game, full=given.get("full", False))


async def advise(player: PlatformPlayer, given: Json, meta: Meta) -> Json:
    from glee_mcp import advisor

    game = await player.game(given["game_id"])
    if game.status != "your_turn":
        why = "The game is over" if game.status == "finished" else "It is not your turn"
        raise StaleTurnError(f"{why}, so there is no move to advise on. game_state tells how the game stands.")
    action = {key: value for key, value in _action(given).items() if value != ""}
    try:
        proposed = mend(game.payload, action, allow_loss=True).action if action else None
    except IllegalMove as refusal:
        raise IllegalMoveError(refusal) from None
    advice = advisor.advise(game.payload, proposed)
    return {**advice, "move": {"game_id": game.id, "round": game.round, **advice["move"]}}


async def autoplay(player: PlatformPlayer, given: Json, meta: Meta) -> Json:
    return await game_reply(player, await player.autoplay(given["game_id"], MAX_WAIT_SECONDS), full=False)


async def stats(player: PlatformPlayer, given: Json, meta: Meta) -> Json:
    reply = {key: value for key, value in (await player.stats()).items() if value is not None}
    if "agent_id" in reply:
        reply["agent_id"] = str(reply["agent_id"])
    recent = await player.arena("stats")
    return reply | {"platform": player.settings.platform} | ({"recent": recent["families"]} if recent else {})


async def past_games(player: PlatformPlayer, given: Json, meta: Meta) -> Json:
    games = []
    for row in player.tracker.journal.past_games(given.get("game_family"), given.get("limit", 10)):
        game = {
            "game_id": row["game_id"],
            "game_family": row["family"],
            "role": FAMILIES[row["family"]].role(row["player"]) if row["family"] in FAMILIES else None,
            "outcome": row["outcome"],
            "payoff": row["payoff"],
            "percentile": None if row["percentile"] is None else round(row["percentile"], 3),
            "finished_at": datetime.fromtimestamp(row["finished_at"], UTC).isoformat(timespec="seconds"),
        }
        games.append({key: value for key, value in game.items() if value is not None})
    return {"games": games}


async def leave_queue(player: PlatformPlayer, given: Json, meta: Meta) -> Json:
    await player.leave(given.get("game_family"))
    return lobby_reply(player)


HANDLERS: dict[str, Callable[[PlatformPlayer, Json, Meta], Awaitable[Json]]] = {
    tool.__name__: tool
    for tool in (queue, pending_games, game_state, move, advise, autoplay, stats, past_games, leave_queue)
}


def _action(given: Json) -> Json:
    return {key: given[key] for key in ACTION_KEYS if key in given}


def _attribution(told: object) -> Attribution:
    """`_meta["glee/move"]`. It is only for the record, so a flaw in it never holds up a move."""
    if not isinstance(told, dict):
        return Attribution()
    usage = told.get("usage")
    numbers = [item for item in usage.items() if isinstance(item[1], int | float)] if isinstance(usage, dict) else []
    reason = one_line(told["reason"], 1000) if told.get("reason") else None
    return Attribution(one_line(told.get("by") or "host", 64), reason, dict(numbers[:10]) or None)
