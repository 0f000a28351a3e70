"""Getting a finished game's review, from our arena and from the coach, and telling it in words."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import cast

from glee_mcp.client.errors import GleeAPIError, TransientError
from glee_mcp.errors import GleeError
from glee_mcp.games import Json
from glee_mcp.games.wording import percentile_explained
from glee_mcp.player.errors import BusyError
from glee_mcp.player.notices import tell_once_about_messages
from glee_mcp.player.payloads import Review
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.tracked_game import TrackedGame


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


def review_in_words(review: Review, *, by_model: bool = False) -> str:
    """A review in a few sentences. An agent's name is its owner's text, so only a house opponent is named."""
    if review.get("undone"):
        return ""  # the game goes on in its copy, against the same opponent
    sentences = []
    if (percentile := review.get("percentile")) is not None:
        sentences.append(f"That is {percentile_explained(percentile)}.")
        if by_model:
            sentences.append("After your last game, stats has your rating.")
        elif not review.get("rated", True):
            sentences.append("It was practice, and is unrated on the leaderboard.")
    if (counted := review.get("rated_as")) is not None:
        sentences.append(f"Your rating counts it as {counted * 100:.0f}, to make up for a poor game that you undid.")
    sentences += [review.get("account") or "", review.get("costliest_move") or "", review.get("revealed") or ""]
    if (opponent := review.get("opponent")) and opponent.get("type") == "house":
        sentences.append(f"You met '{opponent_name(review)}': {opponent['character'].rstrip('.')}.")
    if (round_number := rewind_round(review)) is not None and not by_model:
        sentences.append(f"To try it another way, rewind to round {round_number}.")
    return " ".join(filter(None, sentences))


def opponent_name(review: Review | Json) -> str | None:
    """The reviewed opponent's name. A simulated one has the name that `queue` takes for it."""
    from glee_mcp.arena.levels import listed_name

    if not (opponent := review.get("opponent")):
        return None
    is_house_kind = opponent.get("type", "house") == "house" and not (review.get("deal") or {}).get("level")
    return listed_name(opponent["name"]) if is_house_kind else opponent["name"]


def rewind_round(review: Review) -> int | None:
    """The round that is most worth playing again, if there is one and the platform is our arena."""
    return review.get("rewind_round") if "percentile" in review else None


async def _fetch_review(player: PlatformPlayer, game: TrackedGame) -> None:
    review: Review | None = None
    try:
        review = await player.ask(partial(player.connection.review, game.id))
    except (TransientError, BusyError):
        pass
    except GleeAPIError:
        review = {}  # a refusal will not change
    if review:  # stored at once, since the reads below may take long
        player.tracker.journal.reviewed(game.id, review)
    game.review = review
    with suppress(GleeError):
        await player.game(game.id, whole=True)
        await player.stats()  # the journal keeps the rating after each game
    if review is not None and not player.unattended and not player.person.plays_in(game):
        from glee_mcp.coach.review import coach

        turns = player.tracker.journal.turns(game.id)
        review.update(cast(Review, coach(game.payload, game.result or {}, turns, review)))
        player.tracker.journal.reviewed(game.id, review)
        if (opponent := review.get("opponent")) and opponent.get("type") == "house":
            tell_once_about_messages(player, game)
