"""Games as the tools return them: short, and the same size in round 99 as in round 1. Nothing here changes a game."""

from datetime import UTC, datetime
from typing import cast

from glee_mcp.games import (
    FAMILIES,
    UNDONE,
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
from glee_mcp.games.replies import PastGame
from glee_mcp.journal.writer import FinishedRecord
from glee_mcp.player.payloads import Review
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.review import opponent_name, review_in_words, rewind_round
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.text import one_line
from glee_mcp.web.board_view import board_view

ENDING_NOTES, GUARD_NOTES = 5, 10
"""The most games that one reply has such a note on."""
NAME_LENGTH = 40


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
        _add_result(player, game, reply)
    else:
        if autoplay := game.running_autoplay:
            reply["summary"] = f"{autoplay.chooser} is playing."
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
    return {**render_public(game), "summary": _ending(game) if game.status == "finished" else summary}


def render_public(game: TrackedGame) -> GameReply:
    """What both seats know of a game against the person."""
    summary = "The person's seat is on the board and at the link."
    return GameReply(game_id=game.id, game_family=game.family, status=game.status, round=game.round, summary=summary)


def render_board(player: PlatformPlayer, game: TrackedGame) -> Json:
    """A game as the board draws it, from what the player knows."""
    journal = player.tracker.journal
    # Who chose a move is news only when it was not the person of this conversation.
    own_moves = [
        {"round": at, "action": turn.action, "by": None if turn.by in ("host", "person") else turn.by}
        for at, turn in journal.turns(game.id).items()
    ]
    board = board_view(
        game.payload,
        game.status,
        game.result,
        own_moves,
        person_plays=player.settings.person_plays,
        watching=bool(game.running_autoplay) or journal.is_models(game.id),
        practice=game.practice or bool(game.review and game.review.get("practice")),
        seconds_left=player.seconds_left(game),
        review=f"{review_in_words(game.review or {})} {game.notice}".strip(),
    )
    return {**render_brief(game), "board": board}


def render_open_games(player: PlatformPlayer) -> LobbyReply:
    """The lobby for the board: every open game, with no notes."""
    tracker = player.tracker
    games = [(render_public if player.person.plays_in(game) else render_brief)(game) for game in tracker.games.values()]
    return LobbyReply(
        platform=player.settings.platform, games=games, waiting=[], queued=[*tracker.joins.open], unseen=0
    )


def render_empty_lobby(player: PlatformPlayer, most_unreadable: int | None) -> LobbyReply:
    """All of the lobby but its games."""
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


def render_past_game(record: FinishedRecord) -> PastGame:
    review = record.review
    revealed = record.outcome != UNDONE and opponent_name(cast(Review, review))  # an undone game goes on in its copy
    opponent = revealed or (record.opponent or {}).get("name")
    game = {
        "game_id": record.game_id,
        "game_family": record.family,
        "player": "model" if record.by_model else None,
        "role": FAMILIES[record.family].role(record.player) if record.family in FAMILIES else None,
        "opponent": one_line(opponent, NAME_LENGTH) if opponent else None,
        "outcome": record.outcome,
        "payoff": record.payoff,
        "advisor_payoff": review.get("advisor_payoff"),
        "percentile": None if record.percentile is None else round(record.percentile, 3),
        # An earlier release's review tells practice only by a rank that was not rated.
        "practice": review.get("practice", record.percentile is not None and review.get("rated") is False) or None,
        "rewound": bool(review.get("rewound_from")) or None,
        "assisted": record.assisted or None,
        "finished_at": datetime.fromtimestamp(record.finished_at, UTC).isoformat(timespec="seconds"),
    }
    return cast(PastGame, {key: value for key, value in game.items() if value is not None})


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


def _add_result(player: PlatformPlayer, game: TrackedGame, reply: GameReply) -> None:
    review = game.review or {}
    by_model = not (player.unattended or player.person.plays_in(game)) and player.tracker.journal.is_models(game.id)
    reply["summary"] = f"{reply['summary']} {review_in_words(review, by_model=by_model)}".strip()
    reply["result"] = game.result or {}
    if (percentile := review.get("percentile")) is not None:
        reply["percentile"] = round(percentile, 4)
    if (payoff := payoff_of(reply["result"], game.payload["your_player"])) is not None:
        reply["your_payoff"] = payoff
    if (advisors := review.get("advisor_payoff")) is not None:
        reply["advisor_payoff"] = advisors
    if (round_number := rewind_round(review)) is not None:
        reply["rewind_round"] = round_number


def _undo_round(game: TrackedGame) -> int | None:
    """The round that takes back the last call. If an earlier process made it, that of the last own move."""
    me = game.payload["your_player"]
    return game.undo_round or next((at for at, by, _, *_ in reversed(moves_so_far(game.payload)) if by == me), None)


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
