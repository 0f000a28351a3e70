"""Notes for a person on a move that they have made."""

from contextlib import suppress

from glee_mcp.errors import UsageError
from glee_mcp.games import Json, family_of
from glee_mcp.journal.writer import RecordedTurn
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.tracked_game import TrackedGame

_PLAY_THE_MODEL = (
    "Simulated opponents do not weigh messages, beyond keywords in persuasion and auctions. For one that does, play "
    "the model of this chat"
)
MESSAGES = f"{_PLAY_THE_MODEL} (queue with opponent=person)."


def note_what_a_move_may_miss(player: PlatformPlayer, game: TrackedGame, given: Json) -> None:
    """Add notes on the move that was just played, as it was `given`."""
    _warn_of_slip(player, game, given)
    if given.get("message") and (player.settings.local or game.practice):  # elsewhere only the review names the house
        tell_once_about_messages(player, game, last_move_only=True)


def tell_once_about_messages(player: PlatformPlayer, game: TrackedGame, *, last_move_only: bool = False) -> None:
    """Add a note to a game against the house, if the person has written a message in it and no process has said so."""
    journal = player.tracker.journal
    if player.unattended or journal.has_told("messages"):
        return
    played = [turn for turn in journal.turns(game.id).values() if turn.action is not None]
    played = played[-1:] if last_move_only else played
    if any(_has_own_message(game, turn) for turn in played) and journal.telling("messages"):
        game.notes.append(MESSAGES)
        game.notice = f'{_PLAY_THE_MODEL}: say "I want to play against you".'


def _warn_of_slip(player: PlatformPlayer, game: TrackedGame, given: Json) -> None:
    """Add a note if the move `given` had an amount that was probably not meant, such as a percentage sent as money."""
    family = None if player.unattended else family_of(game.payload)
    amounts = [str(given[key]) for key in family.amounts if key in given] if family else []
    if not family or not amounts or any("%" in amount for amount in amounts):
        return
    played = [turn for turn in player.tracker.journal.turns(game.id).values() if turn.action and family_of(turn.game)]
    for turn in played[-1:]:
        if warning := family.caution(turn.game["game_state"], turn.game["your_player"], turn.action or {}):
            can_undo = player.settings.local and game.status != "finished" and not player.person.plays_in(game)
            game.notes.append(warning + " You can undo it (queue with like, and undo_round as from_round)." * can_undo)


def _has_own_message(game: TrackedGame, turn: RecordedTurn) -> bool:
    """Whether the move has a message that the person wrote, and did not just pass on from the advisor."""
    from glee_mcp.advisor import strategy

    message = (turn.action or {}).get("message")
    if not message or turn.by not in ("host", "person"):
        return False
    with suppress(UsageError):  # a family may have no advisor
        return message != strategy({**turn.game, "drawn": game.payload.get("drawn")}).get("message")
    return True
