"""The tools that look back over a seat's games: `stats` and `past_games`."""

from typing import TYPE_CHECKING, Annotated, cast

from pydantic import Field

from glee_mcp.games import PROVISIONAL_GAMES, Json, PastGamesReply, StatsReply
from glee_mcp.games.wording import percentile_explained
from glee_mcp.server.arguments import AS_NUMBER, FamilyName

if TYPE_CHECKING:
    from glee_mcp.server.app import GleeServer


def add_tools(server: "GleeServer") -> None:
    @server.game_tool("Ratings", read_only=True)
    async def stats() -> StatsReply:
        """How the person and you are doing: see `summary`. For practice at the person's weakness, pass `drill` to
        queue."""
        player = server.player()
        reply: Json = {**await player.stats(), "platform": player.settings.platform}
        reply["recent"] = await player.ask_if_possible(player.connection.recent_form)
        if not player.unattended:
            from glee_mcp.coach.progress import OwnGames

            progress = OwnGames(player.tracker.journal)
            drill = progress.drill()
            reply = {"summary": progress.summary(), "records": progress.records() or None, **reply}
            reply |= {"drill": drill, "retry": drill}
            if any((each.get("games_played") or 0) < PROVISIONAL_GAMES for each in reply.get("scores", {}).values()):
                reply["summary"] += (
                    " `scores` has the leaderboard rating, which starts at 1000 and is still provisional."
                )
            for family, form in (reply["recent"] or {}).items():
                form["trend"] = progress.rated_trend(family)
        return cast(StatsReply, {key: value for key, value in reply.items() if value is not None})

    @server.game_tool("Finished games", read_only=True)
    async def past_games(
        game_family: FamilyName | None = None,
        limit: Annotated[int, Field(ge=1, le=100, description="Default 10."), AS_NUMBER] = 10,
    ) -> PastGamesReply:
        """Your finished games, newest first."""
        from glee_mcp.server.rendering import render_past_game

        records = server.player().tracker.journal.past_games(game_family, limit)
        reply: PastGamesReply = {"games": [render_past_game(record) for record in records]}
        if ranks := [record.percentile for record in records if record.percentile is not None]:
            reply["notes"] = [f"The figure {round(ranks[0], 3)} means {percentile_explained(ranks[0])}."]
        return reply
