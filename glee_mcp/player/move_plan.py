"""What a call of `move` still has to send: a move, both halves of a counteroffer, its second half, or nothing."""

from glee_mcp.games import IllegalMove, LosingMove, mend
from glee_mcp.games.counteroffer import REJECTION, MovesMeant, moves_meant, read_counteroffer
from glee_mcp.games.mending import Mended, unwrap
from glee_mcp.games.turn import own_move
from glee_mcp.journal.writer import ADVISOR_CHOOSERS, Journal, RecordedTurn
from glee_mcp.player.errors import IllegalMoveError, StaleTurnError
from glee_mcp.player.sender import agrees_with_record
from glee_mcp.player.tracked_game import TrackedGame

Turns = dict[int, RecordedTurn]


def plan_move(
    game: TrackedGame, journal: Journal, round_number: int | None, action: object, *, allow_loss: bool
) -> MovesMeant:
    """What is left to play of `action` in that round, or in the present one. A refusal means that nothing is sent."""
    try:
        if game.status == "your_turn" and round_number in (None, game.round):
            # With no round named, gains alone may be an earlier offer that is being repeated.
            return moves_meant(game.payload, action, allow_loss=allow_loss, needs_decision=round_number is None)
    except LosingMove as refusal:
        advice = "Choose another move, or set allow_loss if the loss is meant."
        raise IllegalMoveError(refusal, f"{refusal.problem} {advice} Nothing was sent.") from None
    except IllegalMove as refusal:
        raise IllegalMoveError(refusal, f"{refusal} Nothing was sent.") from None
    return _plan_repeat(game, journal.turns(game.id), round_number or 0, action)


def _plan_repeat(game: TrackedGame, turns: Turns, round_number: int, action: object) -> MovesMeant:
    """The plan for a turn that is not the present one, which only a repeated move may name."""
    try:
        counter = read_counteroffer(turns[round_number].game, action) if round_number in turns else None
    except IllegalMove:
        raise _stale(game, turns, round_number) from None
    if not _repeats(game, turns, round_number, REJECTION if counter else action):
        raise _stale(game, turns, round_number)
    if counter:
        return _plan_offer(game, turns, round_number, counter)
    return MovesMeant([], [f"This move was already made in round {round_number}, so nothing was sent."])


def _plan_offer(game: TrackedGame, turns: Turns, rejected_in: int, counter: Mended) -> MovesMeant:
    """The plan for a counteroffer whose rejection was made already."""
    if game.status == "your_turn" and game.round == rejected_in + 1:
        note = f"The rejection was already made in round {rejected_in}, so only the offer was sent."
        return MovesMeant([counter.action], [note, *counter.notes])
    on_its_way = game.round == rejected_in and game.sending and game.next_move == counter.action
    if on_its_way or _repeats(game, turns, rejected_in + 1, counter.action):
        return MovesMeant([], [f"This counteroffer was already made in round {rejected_in}, so nothing was sent."])
    raise _stale(game, turns, rejected_in + 1)


def _repeats(game: TrackedGame, turns: Turns, round_number: int, action: object) -> bool:
    """Whether `action` is the move that was already made in that round."""
    turn, recorded = turns.get(round_number), own_move(game.payload, round_number)
    try:
        meant = mend(turn.game, action, allow_loss=True, drop_extras=True).action if turn else unwrap(action, [])
    except IllegalMove:
        return False
    # The platform's record leaves out what nobody read, such as the message of an acceptance.
    return meant == recorded or (
        turn is not None and meant == turn.action and agrees_with_record(turn.action, recorded)
    )


def _stale(game: TrackedGame, turns: Turns, round_number: int) -> StaleTurnError:
    if game.status == "finished":
        now_true = "The game is over, so it takes no more moves; game_state has its result."
    elif game.status == "waiting":
        now_true = "It is not your turn; game_state with wait_seconds waits for it."
    else:
        now_true = f"Your turn now is round {game.round}; read it with game_state."
    played, before = turns.get(round_number), ""
    if played and played.by in ADVISOR_CHOOSERS:
        before = f"Round {round_number} already has another move, by the advisor. "
    elif played and played.action and game.status != "finished":
        before = f"Round {round_number} already has another move. "
    return StaleTurnError(f"{before}{now_true} Nothing was sent.")
