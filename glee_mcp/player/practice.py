"""Starting a practice game in our arena."""

from typing import cast

from glee_mcp.client.errors import BadRequestError, NotAPlayerError, NotFoundError, UncertainError
from glee_mcp.errors import FAMILY_NOT_DEALT, UsageError
from glee_mcp.games import FAMILIES, OTHER, Action, Json, moves_so_far
from glee_mcp.games.wording import joined, money
from glee_mcp.player.connection import PlatformConnection
from glee_mcp.player.errors import UnknownGameError
from glee_mcp.player.payloads import PracticeStart
from glee_mcp.player.poller import Poller
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.text import one_line


async def start_practice(connection: PlatformConnection, poller: Poller, request: Json, person: bool) -> PracticeStart:
    """Have the arena start the game that `request` asks for, or raise why it cannot. It is not safe to repeat."""
    if await connection.retried(connection.arena_info) is None:
        chosen = " and ".join(key for key in request if key != "game_family")
        raise UsageError(f"Only our arena has practice games. Leave out {chosen}.")
    try:
        return await connection.start_practice({**request, "person": person})
    except NotFoundError:
        like = one_line(request.get("like"), 60)
        raise UnknownGameError(f"There is no such game as '{like}'. past_games lists yours.") from None
    except (BadRequestError, NotAPlayerError) as refusal:
        if refusal.code == FAMILY_NOT_DEALT:
            raise
        raise UsageError(one_line(refusal.message, 900)) from None
    except UncertainError:
        await connection.retried(poller.poll)  # the game may have begun, and no open join would bring it to light
        raise


def person_note(game: TrackedGame) -> str:
    """What to tell the model as its game against the person begins."""
    me = game.payload["your_player"]
    mine, theirs = (FAMILIES[game.family].role(player) for player in (me, OTHER[me]))
    return (
        f"You play {mine}: choose your own moves, and keep your private values and plans to yourself. The person plays "
        f"{theirs}, never through you. Give them `link` before you wait. The game is unrated."
    )


def practice_note(game: TrackedGame, request: Json, started: PracticeStart, *, by_model: bool) -> str:
    """What to tell the person about a new practice game: after a rewind, where it is and what was played there."""
    asked = request.get("from_round")
    if asked is None and by_model:
        return "You play this game as yourself: choose every move, with no advise or autoplay and without asking."
    if asked is None:
        against = f" against '{one_line(request['opponent'], 40)}'" if "opponent" in request else ""
        return f"This is a practice game{against}, which does not count toward your leaderboard rating."
    words = [f"Back in round {game.round}, in a practice game with a new id."]
    if game.round < asked:
        words.append(f"You had no turn in round {asked}.")
    if played := started.get("played"):
        from glee_mcp.advisor.advice import explain

        words.append(f"Last time you chose to {explain(game.payload).phrase(cast(Action, played))}.")
    elif own := [at for at, by, _, *_ in moves_so_far(game.payload) if by == game.payload["your_player"]]:
        words.append(f"You had not moved here yet; your last move was in round {own[-1]}.")
    if offers := started.get("offers"):
        each = [f"round {at} ({'losing' if pays < 0 else 'paying'} {money(abs(pays))})" for at, pays in offers.items()]
        words.append(f"You could have accepted in {joined(each, 'or')}, not in round {asked}.")
    words.append(f"The earlier game {'is closed and unrated' if started.get('undone') else 'keeps its result'}.")
    if set(started.get("closed", ())) - {request["like"]}:
        words.append("This replaces your last what-if.")
    return " ".join(words)
