"""The person's seat in a host with no board: their turn as a form, which the host shows them and not the model.

Nothing of that seat, a refusal included, goes into a tool's reply.
"""

import asyncio
import re
from contextlib import suppress
from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from mcp.types.version import is_version_at_least

from glee_mcp.games import FAMILIES, GameView, IllegalMove, Json, LosingMove
from glee_mcp.games.counteroffer import moves_meant
from glee_mcp.player.player import PlatformPlayer
from glee_mcp.player.tracked_game import FormState, TrackedGame
from glee_mcp.web.form import ALLOW_LOSS, form_of

RETURNS_QUESTIONS = "2026-07-28"
"""From this protocol on a server returns its question, and the host repeats the call with the answer."""
ANSWER_SECONDS = 600.0
"""How long a call of an older protocol is held open for the person."""
TRIES = 5
"""The forms of one call. The SDK's client gives up after ten, and a host that fills them in itself would never end."""
_DOTTED_THOUSANDS = re.compile(r"\$?\s*[1-9]\d{0,2}\.\d{3}")


async def ask_person(
    player: PlatformPlayer, game: TrackedGame, context: Context[None, Any]
) -> InputRequiredResult | None:
    """Ask for one turn's move and play it. It returns the question where the host is to call again with the answer."""
    turn = player.person.turn(game)
    view = turn["game_state"]
    # The key alone ties an answer to its turn. A request's state would expire while the person thinks.
    key = f"{game.id}/{view['round']}/{view['phase']}"
    if game.form is None or game.form.key != key:
        game.form = FormState(key)
    form, answers = game.form, context.input_responses
    if answers is None:
        form.tries = 0
    elif not _take(player, game, turn, form, answers.get(key)):
        return None
    while form.tries < TRIES:
        form.tries += 1
        message, schema = form_of(turn, form.problem, may_lose=form.may_lose)
        if is_version_at_least(context.protocol_version or "", RETURNS_QUESTIONS):
            question = ElicitRequest(params=ElicitRequestFormParams(message=message, requested_schema=schema))
            return InputRequiredResult(input_requests={key: question})
        if not _take(player, game, turn, form, await _answer(player, game, context, message, schema)):
            return None
    game.person_is_away = True
    return None


async def _answer(
    player: PlatformPlayer, game: TrackedGame, context: Context[None, Any], message: str, schema: Json
) -> ElicitResult | None:
    """The person's answer; None if the host fails or the time is up, or if they move at the link instead."""
    asking = asyncio.create_task(context.session.elicit_form(message, schema, context.request_context.request_id))
    moving = asyncio.create_task(player.tracker.until(lambda: game.status != "waiting", ANSWER_SECONDS))
    try:
        await asyncio.wait([asking, moving], return_when=asyncio.FIRST_COMPLETED)
        with suppress(MCPError, ValueError):
            return asking.result() if asking.done() else None
        return None
    finally:
        asking.cancel()
        moving.cancel()


def _take(player: PlatformPlayer, game: TrackedGame, turn: GameView, form: FormState, answer: object) -> bool:
    """Play the move of an answer. True if it was not played and the person is to be told why, in another form."""
    if not (isinstance(answer, ElicitResult) and answer.action == "accept"):
        game.person_is_away = True
        return False
    move = dict(answer.content or {})
    allow_loss = move.pop(ALLOW_LOSS, False) is True and form.may_lose
    try:
        _refuse_dotted_thousands(turn, move)
        *_, last = moves_meant(turn, move, allow_loss=allow_loss).moves
    except IllegalMove as refusal:
        form.problem, form.may_lose = refusal.problem, isinstance(refusal, LosingMove)
        return True
    family = FAMILIES[turn["game_family"]]
    in_money = not any("%" in str(move.get(key)) for key in family.amounts)
    warning = family.caution(turn["game_state"], turn["your_player"], last) if in_money else ""
    if warning and warning not in form.problem:
        form.problem = f"{warning} To send it as it is, enter it again."
        return True
    if player.person.turn(game) == turn:  # else they have moved at the link meanwhile
        player.person.move(game, turn["game_state"]["round"], move, allow_loss=allow_loss)
    return False


def _refuse_dotted_thousands(turn: GameView, move: Json) -> None:
    """People write 950.000 for 950,000, and a game against the model cannot be undone."""
    for key in FAMILIES[turn["game_family"]].amounts:
        if _DOTTED_THOUSANDS.fullmatch(typed := str(move.get(key, "")).strip()):
            raise IllegalMove(f"{typed} can mean two amounts. Write {typed.replace('.', ',')} or {typed[:-1]}.")
