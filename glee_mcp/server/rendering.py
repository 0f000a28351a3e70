"""A Game and a Lobby as the tools return them: short, and the same size in round 99 as in round 1."""

from glee_mcp.games import Json
from glee_mcp.games.turn import ending, expects, opponent_message, situation
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.review import in_words, review
from glee_mcp.player.tracked_game import TrackedGame

ENDINGS_TOLD = 5


async def game_reply(player: PlatformPlayer, game: TrackedGame, *, full: bool) -> Json:
    if game.status == "finished":
        await review(player, game)
        player.tracker.unreported_endings.pop(game.id, None)
    return _game(player, game, full=full)


def lobby_reply(player: PlatformPlayer, *, full: bool = False, first: TrackedGame | None = None) -> Json:
    tracker = player.tracker
    games = sorted(tracker.games.values(), key=lambda game: (game is not first, game.deadline))
    lobby: Json = {
        "platform": player.settings.platform,
        "games": [_game(player, game, full=full) for game in games if game.status == "your_turn"],
        "waiting": [game.id for game in games if game.status != "your_turn"],
        "queued": list(tracker.joins.open),
        "unseen": len(tracker.joins.unseen),
    }
    notes = [
        f"Game {game.id} is over. {_ending(game)}" for game in list(tracker.unreported_endings.values())[-ENDINGS_TOLD:]
    ]
    tracker.unreported_endings.clear()
    if player.poller.failure and tracker.load:
        notes.append(str(player.poller.failure))
    return lobby | {"notes": notes} if notes else lobby


def _game(player: PlatformPlayer, game: TrackedGame, *, full: bool) -> Json:
    reply: Json = {"game_id": game.id, "game_family": game.family, "status": game.status, "round": game.round}
    raw, notes, game.notes = game.payload, game.notes, []
    if game.status == "your_turn":
        reply |= {
            "summary": situation(raw),
            "opponent_message": opponent_message(raw),
            "expects": expects(raw),
            "seconds_left": None
            if (left := player.seconds_left(game)) is None
            else round(left, 2 if left < 10 else None),
        }
    else:
        over = game.status == "finished"
        raw = {key: raw.get(key) for key in ("game_id", "game_family", "your_player", "opponent", "game_state")}
        raw |= {"status": game.payload.get("status", "completed") if over else "active", "result": game.result}
        if over:
            reply |= {"summary": f"{_ending(game)} {in_words(game.review or {})}".strip(), "result": game.result}
        else:
            reply["summary"] = _waiting(game)
            notes += [str(player.poller.failure)] if player.poller.failure else []
    reply |= {"notes": notes or None, "raw": raw if full else None}
    return {key: value for key, value in reply.items() if value is not None}


def _waiting(game: TrackedGame) -> str:
    if game.autoplay:
        return "The advisor is playing this game to its end. Call autoplay again to wait for the result."
    return "It is the opponent's turn. Call game_state with wait_seconds=20 to wait for yours."


def _ending(game: TrackedGame) -> str:
    return ending(game.family, game.payload.get("your_player", "player_1"), game.result or {})
