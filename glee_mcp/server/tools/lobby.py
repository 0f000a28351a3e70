"""The tools that start and list games: `queue`, `pending_games` and `leave_queue`."""

from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context

from glee_mcp.errors import UsageError
from glee_mcp.games import Json, LobbyReply
from glee_mcp.games.settings import families_fitting
from glee_mcp.server.arguments import AS_CHOICE, Count, FamilyName, Full, Text, Wait, about
from glee_mcp.server.host import has_board, takes_forms
from glee_mcp.server.instructions import families
from glee_mcp.server.toolbox import OPENS_BOARD, Toolbox
from glee_mcp.settings import Settings

DEFAULT_FAMILY = "bargaining"
SETTINGS_HELP = (
    '"key=value, ..."; the rest is drawn. Bargaining: money_to_divide, delta_1, delta_2 (0.9 loses 10% a round). '
    "Negotiation: player_1_value (seller's), player_2_value (buyer's). Both: max_rounds (or open), "
    "complete_information, messages_allowed. Persuasion: product_price, p, v, total_rounds."
)


def add_tools(box: Toolbox) -> None:
    @box.tool("Start a game", OPENS_BOARD, idempotent=False)
    async def queue(
        context: Context[None, Any],
        game_family: Annotated[FamilyName | None, about("Send bargaining if none is named.")] = None,
        player: Annotated[
            Literal["person", "model"] | None, AS_CHOICE, about("model, if you are to play by yourself.")
        ] = None,
        role: Annotated[Text | None, about("The seat that move plays: alice or bob; seller or buyer.")] = None,
        opponent: Annotated[
            Text | None, about("easy, hard, a name from help, or person: you against your user.")
        ] = None,
        settings: Annotated[Text | None, about(SETTINGS_HELP)] = None,
        like: Annotated[Text | None, about("The id of a game to try again.")] = None,
        from_round: Annotated[Count | None, about("With like: the round to play anew; to undo, `undo_round`.")] = None,
        wait_seconds: Wait = 20,
        full: Full = False,
    ) -> LobbyReply:
        """Start a rated game and wait for its first turn; the new game is first in `games`. role, opponent, settings
        or like make it an unrated practice game."""
        seat, reporter = box.player(), box.reporter()
        given = {"role": role, "opponent": opponent, "settings": settings, "like": like, "from_round": from_round}
        order: Json = {name: value for name, value in given.items() if value}  # some hosts send 0 for unset
        if game_family or not like:
            order["game_family"] = game_family or _family_meant(box.settings, role, settings)
        goes_back = bool(like and from_round)
        by_model = player == "model" or (not player and goes_back and seat.tracker.journal.is_models(like or ""))
        # The local rating is the person's, so there a model's game is never a rated one.
        if order.keys() == {"game_family"} and not (by_model and box.settings.local):
            game = await seat.queue(order["game_family"], wait_seconds, by_model=by_model)
            return reporter.lobby(full=full, first=game)
        game = await seat.practice(order, wait_seconds, by_model=by_model)
        if goes_back:
            await reporter.skip_undone(like)
        return reporter.lobby(full=full, first=game, may_be_printed=not has_board(context))

    @box.tool("Games that need a move", OPENS_BOARD, read_only=True)
    async def pending_games(
        context: Context[None, Any],
        offset: Annotated[Count, about("Games to skip, in a list with `more`.")] = 0,
        wait_seconds: Wait = 20,
        full: Full = False,
    ) -> LobbyReply:
        """List your open games, waiting until one needs a move. Use it to resume play."""
        await box.player().wait_for_any_turn(0 if offset else wait_seconds)
        return box.reporter().lobby(full=full, offset=offset, asks_person=takes_forms(context))

    @box.tool("Leave the queue", irreversible=True)
    async def leave_queue(game_family: FamilyName | None = None) -> LobbyReply:
        """Stop waiting for a game, in one family or all. Games that have begun go on."""
        await box.player().leave(game_family)
        return box.reporter().lobby()


def _family_meant(platform: Settings, role: str | None, settings: str | None) -> str:
    """The only family that has the role and the settings, or in the local arena the default one if it has them."""
    fitting = families_fitting(families(platform), role, settings)
    if len(fitting) == 1:
        return fitting[0]
    if platform.local and DEFAULT_FAMILY in fitting:
        return DEFAULT_FAMILY
    raise UsageError(f"queue needs game_family: one of {', '.join(fitting or families(platform))}.")
