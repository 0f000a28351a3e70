"""What each tool does, given its checked arguments and the request's `_meta`. Each function has its tool's name."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, cast

from glee_mcp.errors import UsageError
from glee_mcp.games import (
    UNDONE,
    Action,
    AdviceReply,
    GameReply,
    HelpReply,
    IllegalMove,
    Json,
    LobbyReply,
    mend,
)
from glee_mcp.games.counteroffer import REJECTION, read_counteroffer
from glee_mcp.games.mending import ACTION_KEYS, is_blank, unwrap
from glee_mcp.journal.writer import Attribution
from glee_mcp.player.errors import IllegalMoveError, StaleTurnError
from glee_mcp.player.notices import tell_once_about_messages, warn_of_tiny_share
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.review import ensure_review
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.server import arguments as args
from glee_mcp.server.catalogue import DEFAULT_FAMILY, families
from glee_mcp.server.help import help_on
from glee_mcp.server.record import past_games, stats, without_nulls
from glee_mcp.server.rendering import render_game, render_lobby
from glee_mcp.settings import now
from glee_mcp.text import one_line, redact

Meta = Mapping[str, Any]


async def queue(player: PlatformPlayer, given: args.QueueArguments[str], meta: Meta) -> LobbyReply:
    game: TrackedGame | None
    # A host that fills every argument sends 0 for an unset from_round.
    request = {name: value for name, value in given.model_dump(exclude={"wait_seconds", "full"}).items() if value}
    if player.settings.local and request.keys() <= {"opponent"}:  # a role or settings would belong to some family
        request["game_family"] = DEFAULT_FAMILY
    if not request.keys() & {"game_family", "like"}:
        raise UsageError(f"queue needs game_family: one of {', '.join(families(player.settings))}.")
    if request.keys() == {"game_family"}:
        game = await player.queue(request["game_family"], given.wait_seconds)
    else:
        game = await player.practice(request, given.wait_seconds)
        for ended in list(player.tracker.unreported_endings.values()) if given.from_round else ():
            if ended.id == given.like or (ended.result or {}).get("outcome") == UNDONE:
                await _report_game(player, ended, full=False)  # the new game's note tells of its end
    return _report_lobby(player, full=given.full, first=game)


async def pending_games(player: PlatformPlayer, given: args.PendingGamesArguments, meta: Meta) -> LobbyReply:
    await player.wait_for_any_turn(0 if given.offset else given.wait_seconds)
    return _report_lobby(player, full=given.full, offset=given.offset)


async def game_state(player: PlatformPlayer, given: args.GameStateArguments, meta: Meta) -> GameReply:
    give_up = now() + given.wait_seconds
    game = await player.game(given.game_id, whole=given.full)
    await player.wait_for_turn(game, give_up - now())
    return await _report_game(player, game, full=given.full)


async def move(player: PlatformPlayer, given: args.MoveArguments, meta: Meta) -> GameReply:
    action = _move_arguments(given)
    if given.action is not None:
        try:
            inner = unwrap(given.action, [])
        except IllegalMove as refusal:
            advice = "Pass the move's arguments beside game_id and round."
            raise IllegalMoveError(IllegalMove(f"{refusal}.", advice)) from None
        if twice := [key for key, value in action.items() if value != "" and inner.get(key, value) != value]:
            raise UsageError(f"{twice[0]} is given twice, in action and beside it. Give it once.")
        action = inner | {key: value for key, value in action.items() if value != ""}
    attribution = _attribution(meta.get("glee/move"))
    if attribution.by == "host" and player.settings.local and await _is_against_person(player, given.game_id):
        attribution = attribution._replace(by="model")  # so that the person's progress does not count it as theirs
    game = await player.move(
        given.game_id, given.round, action, attribution, allow_loss=given.allow_loss, wait=given.wait_seconds
    )
    warn_of_tiny_share(player, game, action)
    if action.get("message") and (player.settings.local or game.practice):  # elsewhere only the review names the house
        tell_once_about_messages(player, game, last_move_only=True)
    return await _report_game(player, game, full=given.full)


async def advise(player: PlatformPlayer, given: args.AdviseArguments, meta: Meta) -> AdviceReply:
    from glee_mcp.advisor.advice import advice_of, explain

    game = await player.game(given.game_id)
    if game.status != "your_turn":
        why = "The game is over" if game.status == "finished" else "It is not your turn"
        raise StaleTurnError(f"{why}, so there is no move to advise on. game_state tells how the game stands.")
    action = {key: value for key, value in _move_arguments(given).items() if value != ""}
    try:
        proposed = _proposed_move(game, action)
    except IllegalMove as refusal:
        raise IllegalMoveError(refusal) from None
    advice = advice_of(explain(game.payload), proposed)
    player.tracker.journal.advised(game.id, game.round, mend(game.payload, advice["move"], allow_loss=True).action)
    return cast(AdviceReply, {**advice, "move": {"game_id": game.id, "round": game.round, **advice["move"]}})


async def autoplay(player: PlatformPlayer, given: args.AutoplayArguments, meta: Meta) -> GameReply:
    game = await player.autoplay(given.game_id, given.style, given.rounds or None, args.MAX_WAIT_SECONDS)
    return await _report_game(player, game, full=False)


async def leave_queue(player: PlatformPlayer, given: args.FamilyArguments[str], meta: Meta) -> LobbyReply:
    await player.leave(given.game_family)
    return _report_lobby(player)


async def help(player: PlatformPlayer, given: args.HelpArguments, meta: Meta) -> HelpReply:
    return await help_on(player, str(given.topic or ""))


HANDLERS: dict[str, Callable[..., Awaitable[Mapping[str, object]]]] = {
    tool.__name__: tool
    for tool in (queue, pending_games, game_state, move, advise, autoplay, stats, past_games, leave_queue, help)
}


async def _is_against_person(player: PlatformPlayer, game_id: str) -> bool:
    return player.person.plays_in(player.tracker.find(game_id) or await player.game(game_id))


async def _report_game(player: PlatformPlayer, game: TrackedGame, *, full: bool) -> GameReply:
    """Render a game for the model, which is then not told its notes or its end again."""
    await ensure_review(player, game)
    reply = render_game(player, game, full=full)
    player.tracker.mark_game_reported(game)
    return reply


def _report_lobby(
    player: PlatformPlayer, *, full: bool = False, first: TrackedGame | None = None, offset: int = 0
) -> LobbyReply:
    """Render the lobby for the model, which is then not told its notes again."""
    reply = render_lobby(player, full=full, first=first, offset=offset)
    player.tracker.mark_lobby_reported(game["game_id"] for game in reply["games"])
    return reply


def _proposed_move(game: TrackedGame, action: Json) -> Action | None:
    """The move that `advise` is to weigh. A bargaining counteroffer is weighed as one move, as `move` takes it."""
    if is_blank(game.payload, action):
        return None
    if counter := read_counteroffer(game.payload, action):
        return REJECTION | counter.offer
    return mend(game.payload, action, allow_loss=True).action


def _move_arguments(given: args.MoveArguments | args.AdviseArguments) -> Json:
    return without_nulls({key: getattr(given, key) for key in ACTION_KEYS})


def _attribution(told: object) -> Attribution:
    """Read `_meta["glee/move"]`. It is only for the record, so a flaw in it never holds up a move."""
    if not isinstance(told, dict):
        return Attribution()
    usage = told.get("usage")
    numbers = [item for item in usage.items() if isinstance(item[1], int | float)] if isinstance(usage, dict) else []
    reason = one_line(redact(str(told["reason"])), 1000) if told.get("reason") else None
    return Attribution(one_line(told.get("by") or "host", 64), reason, dict(numbers[:10]) or None)
