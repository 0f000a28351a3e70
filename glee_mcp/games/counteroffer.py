"""A counteroffer that a player means as one move, and that the platform takes as two: a rejection, then an offer."""

from typing import NamedTuple, cast

from glee_mcp.games.mending import COUNTER_WORDS, Mended, is_zero_amount, mend, plain_word, unwrap
from glee_mcp.games.turn import family_of
from glee_mcp.games.types import Action, GameView, IllegalMove

REJECTION: Action = {"decision": "reject"}


class MovesMeant(NamedTuple):
    """One legal move, or the two of a counteroffer, and what was mended in them."""

    moves: list[Action]
    notes: list[str]


def moves_meant(game: GameView, action: object, *, allow_loss: bool, needs_decision: bool = False) -> MovesMeant:
    """What to send for `action` in a pending game, or `IllegalMove`. `needs_decision` is `read_counteroffer`'s."""
    if counter := read_counteroffer(game, action, needs_decision=needs_decision):
        return MovesMeant([REJECTION, counter.action], counter.notes)
    move, notes = mend(game, action, allow_loss=allow_loss)
    return MovesMeant([move], notes)


def turn_after(game: GameView, move: Action) -> GameView | None:
    """The turn that follows at once for the same player, as an offer follows a rejection."""
    family = family_of(game)
    after = family and family.next_own_turn(game["game_state"], move)
    return cast(GameView, {**game, "game_state": after}) if after else None


def read_counteroffer(game: GameView, action: object, *, needs_decision: bool = False) -> Mended | None:
    """The offer that follows the rejection, if `action` means a counteroffer in a pending game; else None.

    Gains alone mean one too, unless `needs_decision`. One that cannot be played whole raises `IllegalMove`.
    """
    view, notes = game["game_state"], list[str]()
    family = family_of(game) if view.get("phase") == "decision" else None
    if not (family and family.counters_in_two_moves):
        return None
    try:
        given = unwrap(action, notes)
    except IllegalMove:
        return None  # `mend` words the refusal
    decision = plain_word(given.pop("decision", ""))
    has_gains = any(str(given.get(key, "")).strip() and not is_zero_amount(key, given[key]) for key in family.amounts)
    rejects = decision in COUNTER_WORDS or not (decision or needs_decision)
    if not (has_gains and rejects):
        return None
    if (turn := turn_after(game, REJECTION)) is None:
        raise IllegalMove(
            "This is the last round, so there can be no counteroffer.",
            "Accept the offer, or reject it without gains, which ends the game with $0 for both.",
        )
    offer, mended = mend(turn, given, allow_loss=True)
    if not decision:
        if all(offer.get(key) == family.accepted_amounts(view)[key] for key in family.amounts):
            raise IllegalMove("Those are the gains that you were offered.", "Set decision to accept or reject.")
        notes.append("Read the gains alone as a rejection with that counteroffer.")
    return Mended(offer, notes + mended)
