"""The tools that look back over a seat's games: `stats` and `past_games`."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, cast

from glee_mcp.games import FAMILIES, UNDONE, Json, PastGamesReply, StatsReply
from glee_mcp.games.replies import PastGame
from glee_mcp.games.wording import percentile_explained
from glee_mcp.journal.writer import FinishedRecord
from glee_mcp.player.payloads import Review
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.review import opponent_name
from glee_mcp.server import arguments as args
from glee_mcp.text import one_line

NAME_LENGTH = 40


async def stats(player: PlatformPlayer, given: args.Arguments, meta: Mapping[str, Any]) -> StatsReply:
    reply: Json = {**await player.stats(), "platform": player.settings.platform}
    reply["recent"] = await player.ask_if_possible(player.connection.recent_form)
    if not player.unattended:
        from glee_mcp.coach.progress import Progress

        progress = Progress(player.tracker.journal)
        reply = {"summary": progress.summary(), "retry": progress.retry(), **reply}
        for family, form in (reply["recent"] or {}).items():
            form["trend"] = progress.rated_trend(family)
    return cast(StatsReply, without_nulls(reply))


async def past_games(
    player: PlatformPlayer, given: args.PastGamesArguments[str], meta: Mapping[str, Any]
) -> PastGamesReply:
    records = player.tracker.journal.past_games(given.game_family, given.limit)
    reply: PastGamesReply = {"games": [_past_game(record) for record in records]}
    if ranks := [record.percentile for record in records if record.percentile is not None]:
        reply["notes"] = [f"The figure {round(ranks[0], 3)} means {percentile_explained(ranks[0])}."]
    return reply


def without_nulls(values: Json) -> Json:
    return {key: value for key, value in values.items() if value is not None}


def _past_game(record: FinishedRecord) -> PastGame:
    review = record.review
    revealed = record.outcome != UNDONE and opponent_name(cast(Review, review))  # an undone game goes on in its copy
    opponent = revealed or (record.opponent or {}).get("name")
    game = {
        "game_id": record.game_id,
        "game_family": record.family,
        "role": FAMILIES[record.family].role(record.player) if record.family in FAMILIES else None,
        "opponent": one_line(opponent, NAME_LENGTH) if opponent else None,
        "outcome": record.outcome,
        "payoff": record.payoff,
        "percentile": None if record.percentile is None else round(record.percentile, 3),
        # An earlier release's review tells practice only by a rank that was not rated.
        "practice": review.get("practice", record.percentile is not None and review.get("rated") is False) or None,
        "rewound": bool(review.get("rewound_from")) or None,
        "assisted": record.assisted or None,
        "finished_at": datetime.fromtimestamp(record.finished_at, UTC).isoformat(timespec="seconds"),
    }
    return cast(PastGame, without_nulls(game))
