"""The tools that look back over a seat's games: `stats` and `past_games`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, cast

from pydantic import Field

from glee_mcp.games import FAMILIES, PROVISIONAL_GAMES, UNDONE, Json, PastGamesReply, StatsReply
from glee_mcp.games.replies import PastGame
from glee_mcp.games.wording import percentile_explained
from glee_mcp.server.arguments import AS_NUMBER, FamilyName
from glee_mcp.server.toolbox import Toolbox
from glee_mcp.text import one_line

if TYPE_CHECKING:
    from glee_mcp.journal.writer import FinishedRecord

NAME_LENGTH = 40
PROVISIONAL = "`scores` has the leaderboard rating, which starts at 1000 and is still provisional."


def add_tools(box: Toolbox) -> None:
    @box.tool("Ratings", read_only=True)
    async def stats() -> StatsReply:
        """How the person and you are doing: see `summary`. For practice at the person's weakness, pass `drill` to
        queue."""
        player = box.player()
        reply: Json = {**await player.stats(), "platform": player.settings.platform}
        reply["recent"] = await player.ask_if_possible(player.connection.recent_form)
        if not player.unattended:
            from glee_mcp.coach.progress import OwnGames

            progress = OwnGames(player.tracker.journal)
            drill = progress.drill()
            reply = {"summary": progress.summary(), "records": progress.records() or None, **reply}
            reply |= {"drill": drill, "retry": drill}
            scores = reply.get("scores") or {}
            if any((each.get("games_played") or 0) < PROVISIONAL_GAMES for each in scores.values()):
                reply["summary"] += f" {PROVISIONAL}"
            for family, form in (reply["recent"] or {}).items():
                form["trend"] = progress.rated_trend(family)
        return cast(StatsReply, {key: value for key, value in reply.items() if value is not None})

    @box.tool("Finished games", read_only=True)
    async def past_games(
        game_family: FamilyName | None = None,
        limit: Annotated[int, Field(ge=1, le=100, description="Default 10."), AS_NUMBER] = 10,
    ) -> PastGamesReply:
        """Your finished games, newest first."""
        records = box.player().tracker.journal.past_games(game_family, limit)
        reply: PastGamesReply = {"games": [_past_game(record) for record in records]}
        if ranks := [record.percentile for record in records if record.percentile is not None]:
            reply["notes"] = [f"The figure {round(ranks[0], 3)} means {percentile_explained(ranks[0])}."]
        return reply


def _past_game(record: "FinishedRecord") -> PastGame:
    from glee_mcp.player.review import opponent_name

    review = record.review
    revealed = record.outcome != UNDONE and opponent_name(review)  # an undone game goes on in its copy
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
