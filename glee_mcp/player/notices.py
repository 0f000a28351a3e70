"""What a person is told only once, whichever game, agent name or process it comes up in."""

from glee_mcp.journal.writer import RecordedTurn
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.tracked_game import TrackedGame

MESSAGES = (
    "House opponents do not weigh messages, beyond keywords in persuasion and auctions. For one that does, play "
    "the model of this chat (queue with opponent=person)."
)


def tell_once_about_messages(player: PlatformPlayer, game: TrackedGame, *, last_move_only: bool = False) -> None:
    """Add a note to a game against the house, if the person has written a message in it and was never told."""
    journal = player.tracker.journal
    if player.unattended or journal.has_told("messages"):
        return
    played = [turn for turn in journal.turns(game.id).values() if turn.action is not None]
    if any(map(_has_own_message, played[-1:] if last_move_only else played)) and journal.telling("messages"):
        game.notes.append(MESSAGES)
        game.notice = MESSAGES


def _has_own_message(turn: RecordedTurn) -> bool:
    """Whether the move has a message that the person wrote, and did not just pass on from the advisor."""
    from glee_mcp.advisor import strategy

    message = (turn.action or {}).get("message")
    return bool(message) and turn.by in ("host", "person") and message != strategy(turn.game).get("message")
