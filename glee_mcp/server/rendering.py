"""A game and the lobby as the tools return them: short, and the same size in round 99 as in round 1.

Nothing here changes a game. A tool that has shown notes to the model marks them as reported itself.
"""

import json

from glee_mcp.games import (
    GameReply,
    GuardMove,
    Json,
    LobbyReply,
    ending,
    expects,
    moves_so_far,
    opponent_message,
    payoff_of,
    situation,
)
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.review import review_in_words, rewind_round
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.settings import now

ENDING_NOTES, GUARD_NOTES = 5, 10
"""The most games that one reply has such a note on."""
UNREADABLE_SHOWN = 3
LOBBY_CHARACTERS = 3850
"""The room for a chat's lobby. With the note on the games that are left out, the reply stays under 4,000."""


def render_game(player: PlatformPlayer, game: TrackedGame, *, full: bool) -> GameReply:
    """One game, with its unreported notes. `full` adds the payload as `raw`."""
    reply, notes = render_brief(game), list(game.notes)
    if game.autoplay and not game.running_autoplay and (report := game.autoplay.report(game.payload)):
        notes.insert(0, report)
    if game.status == "your_turn":
        if (said := opponent_message(game.payload)) is not None:
            reply["opponent_message"] = said
        reply["expects"] = expects(game.payload)
        if (left := player.seconds_left(game)) is not None:
            reply["seconds_left"] = round(left, 2 if left < 10 else None)
    elif game.status == "finished":
        reply["summary"] = f"{reply['summary']} {review_in_words(game.review or {})}".strip()
        reply["result"] = game.result or {}
        if (percentile := (game.review or {}).get("percentile")) is not None:
            reply["percentile"] = round(percentile, 4)
        if (payoff := payoff_of(reply["result"], game.payload["your_player"])) is not None:
            reply["your_payoff"] = payoff
        if (round_number := rewind_round(game.review or {})) is not None:
            reply["rewind_round"] = round_number
    elif game.board_wakes_until > now() and not game.running_autoplay:
        reply["summary"] += " End your reply now: the board will tell you when the person has moved."
    else:
        reply["summary"] += " Call game_state with wait_seconds=20 to wait for yours."
        if autoplay := game.running_autoplay:
            reply["summary"] = f"{autoplay.chooser} is playing. Repeat the autoplay call to wait for the result."
        notes += _outage_notes(player)
    if player.person.plays_in(game):
        reply["link"] = player.person.page().link(game.id)
    elif player.settings.local and not player.unattended and (round_number := _undo_round(game)):
        reply["undo_round"] = round_number
    if notes:
        reply["notes"] = notes
    if full:
        reply["raw"] = _raw(game)
    return reply


def render_brief(game: TrackedGame) -> GameReply:
    """Only the keys that every game's reply has."""
    summary = situation(game.payload) if game.status == "your_turn" else "It is the opponent's turn."
    if game.status == "finished":
        summary = _ending(game)
    return GameReply(game_id=game.id, game_family=game.family, status=game.status, round=game.round, summary=summary)


def render_lobby(player: PlatformPlayer, *, full: bool, first: TrackedGame | None, offset: int = 0) -> LobbyReply:
    """What is open, and notes on games that ended unreported.

    The games are in order: `first`, those that need a move, by urgency, and the others. They begin at `offset`, and a
    chat gets as many as fit in one reply. An agent, or a caller that asks for `full`, gets them all. Beside a
    `first`, a local chat is not told the other games' turns again.
    """
    tracker, is_chat = player.tracker, not (full or player.unattended)
    games = sorted(
        tracker.games.values(), key=lambda game: (game is not first, game.status != "your_turn", game.deadline)
    )
    lobby = _lobby_without_games(player, UNREADABLE_SHOWN if is_chat else None)
    room = LOBBY_CHARACTERS - len(json.dumps([lobby, render_guard_notes(player.guard.unreported)]))
    for place, game in enumerate(games[offset:], offset):
        is_shown = game.status == "your_turn" or (game is first and player.person.plays_in(game))
        shown = render_game(player, game, full=full) if is_shown else game.id
        if is_chat and player.settings.local and first and game is not first and not isinstance(shown, str):
            shown["summary"] = "An earlier game, still open. game_state tells its turn."
        if is_chat and (room := room - len(json.dumps([shown]))) < 0 and place > offset:
            lobby["more"] = len(games) - place
            call = "pending_games" if first else f"pending_games with offset={place}"
            lobby["notes"] = [*lobby.get("notes", ()), f"{len(games)} games are open. For the others, call {call}."]
            break
        if isinstance(shown, str):
            lobby["waiting"].append(shown)
        else:
            lobby["games"].append(shown)
    return lobby


def _lobby_without_games(player: PlatformPlayer, most_unreadable: int | None) -> LobbyReply:
    tracker = player.tracker
    lobby: LobbyReply = {
        "platform": player.settings.platform,
        "games": [],
        "waiting": [],
        "queued": list(tracker.joins.open),
        "unseen": len(tracker.joins.expected),
    }
    ended = list(tracker.unreported_endings.values())[-ENDING_NOTES:]
    notes = [f"Game {game.id} is over. {_ending(game)}" for game in ended]
    notes += _outage_notes(player) if tracker.load else []
    notes += list(player.poller.unreadable.errors.values())[:ENDING_NOTES]
    if unreadable := player.poller.unreadable.lasting:
        lobby["unreadable"] = dict(list(unreadable.items())[:most_unreadable])
    unseen_inherited = sum(not join.family for join in tracker.joins.expected)
    if player.unattended and (tracker.joins.inherited or unseen_inherited):
        lobby["inherited"] = {"games": sorted(tracker.joins.inherited), "unseen": unseen_inherited}
    if notes:
        lobby["notes"] = notes
    return lobby


def render_guard_notes(moves: list[GuardMove]) -> list[str]:
    """The guard's moves in words, a note a game."""
    by_game: dict[str, list[int]] = {}
    for move in moves:
        by_game.setdefault(move["game_id"], []).append(move["round"])
    return [
        f"Time was running out in game {game_id}, so the advisor moved for you in "
        + (f"round {rounds[0]}." if len(rounds) == 1 else f"{len(rounds)} rounds, {rounds[0]} to {rounds[-1]}.")
        for game_id, rounds in list(by_game.items())[-GUARD_NOTES:]
    ]


def _undo_round(game: TrackedGame) -> int | None:
    """The round that takes back the last call. If an earlier process made it, that of the last own move."""
    me = game.payload["your_player"]
    return game.undo_round or next((at for at, by, _ in reversed(moves_so_far(game.payload)) if by == me), None)


def _outage_notes(player: PlatformPlayer) -> list[str]:
    outage = player.connection.asked_to_wait or player.poller.failure
    return [str(outage)] if outage else []


def _raw(game: TrackedGame) -> Json:
    if game.status == "your_turn":
        return dict(game.payload)
    status = game.payload.get("status", "completed") if game.status == "finished" else "active"
    read = {key: game.payload.get(key) for key in ("game_id", "game_family", "your_player", "opponent", "game_state")}
    return read | {"status": status, "result": game.result}


def _ending(game: TrackedGame) -> str:
    return ending(game.family, game.payload["your_player"], game.result or {})
