"""The tools of one game: `game_state`, `move` and `autoplay`."""

from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from glee_mcp.errors import UsageError
from glee_mcp.games import GameReply, IllegalMove, Json
from glee_mcp.games.mending import unwrap
from glee_mcp.server.arguments import (
    AS_CHOICE,
    MAX_WAIT_SECONDS,
    Count,
    Flag,
    Full,
    Text,
    Wait,
    about,
    with_move_arguments,
)
from glee_mcp.server.host import attribution_of, takes_forms
from glee_mcp.server.toolbox import OPENS_BOARD, Toolbox
from glee_mcp.settings import now

ROUND_HELP = "The `round` of the turn that you answer."
STYLE_HELP = (
    "Default advisor. A persuasion buyer: follow (buy what the seller recommends), always or never buy. "
    "A seller: honest, or always recommend."
)


def add_tools(box: Toolbox) -> None:
    @box.tool("Read a game", OPENS_BOARD, read_only=True)
    async def game_state(
        context: Context[None, Any], game_id: Text, wait_seconds: Wait = 0, full: Full = False
    ) -> GameReply | InputRequiredResult:
        """Read one game, open or finished. With wait_seconds, wait for your turn or the end."""
        player, give_up = box.player(), now() + wait_seconds
        game = await player.game(game_id, whole=full)
        asks_person = takes_forms(context) and player.person.has_form(game)
        if wait_seconds and asks_person and game.status == "waiting" and not game.sending:
            from glee_mcp.server.person_form import ask_person

            if question := await ask_person(player, game, context):
                return question
            await player.game(game_id)
        else:
            await player.wait_for_turn(game, give_up - now())
        return await box.reporter().game(game, full=full, asks_person=takes_forms(context))

    # It opens no board: one board follows a whole game.
    @box.tool("Make a move", irreversible=True)
    @with_move_arguments(described=True)
    async def move(
        context: Context[None, Any],
        game_id: Text,
        round: Annotated[Count | None, Field(description=ROUND_HELP, json_schema_extra={"needed": True})] = None,
        *,
        allow_loss: Annotated[Flag, about("Permit a deal at a loss.")] = False,
        wait_seconds: Wait = 20,
        full: Full = False,
        action: SkipJsonSchema[object] = None,  # the whole move in glee-sdk's form, which needs no round
        **parts: object,
    ) -> GameReply:
        """Play your turn with the arguments in its `expects`. Returns your next turn or the result. It is checked
        before it is sent, and repeating it is safe. In a person's game, ask them for the move. To answer a bargaining
        offer with your own, give decision=reject and a gain. 'Counter at 70' is the person's own part, as 70% of the
        pot. Gains are money: of 10000, send 7000, never 70."""
        from glee_mcp.player.notices import note_what_a_move_may_miss

        if round is None and action is None:
            raise UsageError(f"move needs round: {ROUND_HELP}")
        player, given = box.player(), _whole_move(parts, action)
        game = player.tracker.find(game_id)
        # The person is asked by game_state, never here, so waiting for their answer would be in vain.
        asks_person = takes_forms(context) and player.person.has_form(game or await player.game(game_id))
        wait = 0 if asks_person else wait_seconds
        game = await player.move(game_id, round, given, attribution_of(context), allow_loss=allow_loss, wait=wait)
        note_what_a_move_may_miss(player, game, given)
        return await box.reporter().game(game, full=full, asks_person=asks_person)

    @box.tool("Hand the game over", irreversible=True, idempotent=False)
    async def autoplay(
        game_id: Text,
        style: Annotated[
            Literal["advisor", "follow", "always", "never", "honest"], AS_CHOICE, about(STYLE_HELP)
        ] = "advisor",
        rounds: Annotated[Count, about("Stop after this many rounds. Default: play to the end.")] = 0,
    ) -> GameReply:
        """Let the advisor, or the person's simple rule such as 'buy whenever he recommends it', play this game's
        turns, and tell what happened. Use it only when asked to."""
        game = await box.player().autoplay(game_id, style, rounds or None, MAX_WAIT_SECONDS)
        return await box.reporter().game(game)


def _whole_move(parts: Json, action: object) -> Json:
    """The move that was given in parts, or as one `action`, or both."""
    from glee_mcp.player.errors import IllegalMoveError

    given = {key: value for key, value in parts.items() if value is not None}
    if action is None:
        return given
    try:
        inner = unwrap(action, [])
    except IllegalMove as refusal:
        advice = "Pass the move's arguments beside game_id and round."
        raise IllegalMoveError(IllegalMove(f"{refusal}.", advice)) from None
    beside = {key: value for key, value in given.items() if value != ""}
    if twice := [key for key, value in beside.items() if inner.get(key, value) != value]:
        raise UsageError(f"{twice[0]} is given twice, in action and beside it. Give it once.")
    return inner | beside
