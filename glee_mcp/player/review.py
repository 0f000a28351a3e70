"""Looking back on a finished game: how it ranked, what was hidden, and where the advisor would have gained."""

import asyncio
import json
from contextlib import suppress
from functools import partial

from glee_mcp.client.errors import GleeAPIError, TransientError
from glee_mcp.errors import GleeError
from glee_mcp.games import money
from glee_mcp.player.errors import BusyError
from glee_mcp.player.payloads import Review
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.tracked_game import TrackedGame

WORTH_NAMING = 0.01
"""A gain below this share of the advisor's expected payoff is noise."""


async def ensure_review(player: PlatformPlayer, game: TrackedGame) -> None:
    """Fill in a finished game's `review`, unless the budget is better spent on play.

    Concurrent callers share one request. If that gets no answer, the next caller asks again.
    """
    # The rank of a practice game is in no rating, so its review is the only place to learn it.
    if game.status != "finished" or game.lost or (player.unattended and player.timing.request and not game.practice):
        return
    if game.reviewing is None or (game.reviewing.done() and game.review is None):
        game.reviewing = player.spawn(_fetch_review(player, game))
    if not game.reviewing.done():
        await asyncio.shield(game.reviewing)


def review_in_words(review: Review) -> str:
    """A review in a few sentences. An agent's name is its owner's text, so only a house opponent is named."""
    if review.get("undone"):
        return ""  # the game goes on in its copy, against the same opponent
    sentences = []
    if (percentile := review.get("percentile")) is not None:
        practice = "" if review.get("rated", True) else " (practice, unrated)"
        sentences.append(
            f"That ranks at percentile {percentile * 100:.0f} of the house field in this seat, luck included{practice}."
        )
    if (counted := review.get("rated_as")) is not None:
        sentences.append(f"Your rating counts it as {counted * 100:.0f}, to make up for a poor game that you undid.")
    if (opponent := review.get("opponent")) and opponent.get("type") == "house":
        sentences.append(f"You met '{opponent['name']}': {opponent['character'].rstrip('.')}.")
    sentences += [review.get("revealed") or "", review.get("costliest_move") or ""]
    return " ".join(filter(None, sentences))


async def _fetch_review(player: PlatformPlayer, game: TrackedGame) -> None:
    try:
        game.review = await player.ask(partial(player.connection.review, game.id))
    except (TransientError, BusyError):
        pass
    except GleeAPIError:
        game.review = {}  # a refusal will not change
    if game.review:
        if not player.unattended and (missed := _costliest_move(player, game)):
            game.review["costliest_move"] = missed
        player.tracker.journal.reviewed(game.id, game.review)
    with suppress(GleeError):
        await player.game(game.id, whole=True)
        await player.stats()  # the journal keeps the rating after each game


def _costliest_move(player: PlatformPlayer, game: TrackedGame) -> str | None:
    from glee_mcp.advisor import advise

    gains = []
    for round_number, turn in player.tracker.journal.turns(game.id).items():
        if turn.action is not None and turn.by not in ("advisor", "guard", "fallback"):
            advice = advise(turn.game, turn.action)
            gain = advice["expected_payoff"] - advice["proposed"]["expected_payoff"]
            worth_naming = gain > max(WORTH_NAMING * abs(advice["expected_payoff"]), 0.005)
            gains.append((gain if worth_naming else 0.0, round_number, advice["move"]))
    if not gains:
        return None
    gain, round_number, move = max(gains, key=lambda each: each[0])
    if not gain:
        return "Given what you could know, the advisor would have gained on none of your moves."
    shown = {key: value for key, value in move.items() if key != "message"} or move
    return (
        f"The advisor would have gained most in round {round_number}: "
        f"{json.dumps(shown)} was worth about {money(gain)} more than your move, on average."
    )
