"""The advisor's advice on a game that the player holds, in the form that the `move` tool takes."""

from typing import cast

from glee_mcp.advisor import strategy
from glee_mcp.advisor.advice import advice_of, explain
from glee_mcp.games import Action, AdviceReply, GameView, IllegalMove, Json, mend
from glee_mcp.games.counteroffer import moves_meant, turn_after
from glee_mcp.games.mending import is_blank
from glee_mcp.player.errors import IllegalMoveError, StaleTurnError
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.tracked_game import TrackedGame

WORTH_SKIPPING = 4
"""From this many rounds of planned waiting, autoplay is offered for them."""


def advise_on(player: PlatformPlayer, game: TrackedGame, proposed: Json) -> AdviceReply:
    """The advice for this turn, with a verdict on any `proposed` move.

    The journal notes that it was given, unless it only confirms the move that the player had already chosen.
    """
    if game.status != "your_turn":
        why = "The game is over" if game.status == "finished" else "It is not your turn"
        raise StaleTurnError(f"{why}, so there is no move to advise on. game_state tells how the game stands.")
    weighed = _as_one_move(game.payload, proposed)
    explainer = explain(game.payload)
    advice = cast(AdviceReply, advice_of(explainer, weighed))
    move = explainer.move
    sent, sent_next = mend(game.payload, move, allow_loss=True).action, None
    if after := turn_after(game.payload, move):  # a rejection and its counteroffer are one call of `move`
        offer = strategy(after)
        sent_next = mend(after, offer, allow_loss=True).action
        move = move | offer
    if weighed != sent | (sent_next or {}):
        player.tracker.journal.advised(game.id, game.round, sent)
        if sent_next:
            game.advised_next = game.round + 1, sent_next
    advice["move"] = {"game_id": game.id, "round": game.round, **move}
    if (rounds := explainer.analysis.rounds_of_waiting()) >= WORTH_SKIPPING and not player.person.plays_in(game):
        advice["autoplay"] = {"game_id": game.id, "rounds": rounds}
        advice["notes"] = ["This can take many rounds. Offer to skip them: pass `autoplay` to autoplay."]
    return advice


def _as_one_move(game: GameView, proposed: Json) -> Action | None:
    """The move to weigh. A counteroffer is weighed together with its rejection."""
    if is_blank(game, proposed):
        return None
    try:
        first, *offer = moves_meant(game, proposed, allow_loss=True).moves
    except IllegalMove as refusal:
        raise IllegalMoveError(refusal) from None
    return first | offer[0] if offer else first
