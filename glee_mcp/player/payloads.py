"""The platform's replies as types, and the one place where they are validated.

Only what we read is described. Other keys pass through, and a value with one meaning is read as meant.
"""

import json
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, NotRequired, TypeVar, cast

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    OnErrorOmit,
    TypeAdapter,
    ValidationError,
    with_config,
)
from typing_extensions import TypedDict

from glee_mcp.client.errors import BadReplyError
from glee_mcp.games import Json
from glee_mcp.settings import parse_rate_limit
from glee_mcp.text import one_line, redact

Reply = TypeVar("Reply")


@with_config(ConfigDict(extra="allow", coerce_numbers_to_str=True))
class _Lenient(TypedDict):
    pass


def _as_result(given: object) -> object:
    """A result that came as text is either JSON or the bare outcome."""
    if not isinstance(given, str):
        return given
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(given), dict):
            return parsed
    return {"outcome": given} if given else None


def _with_whole_rounds(value: Any, key: str = "") -> Any:
    """A copy in which each round that is written like "3" or 3.0 is an int, in the history too."""
    if isinstance(value, dict):
        return {name: _with_whole_rounds(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_with_whole_rounds(row) for row in value]
    if key in ("round", "max_rounds", "total_rounds"):
        with suppress(ValidationError):
            return _adapter(int).validate_python(value)
    return value


def _as_state(given: object) -> object:
    miswritten = isinstance(given, dict) and isinstance(given.get("round"), str | float)
    return _with_whole_rounds(given) if miswritten else given


Result = Annotated[Json | None, BeforeValidator(_as_result)]


class _State(_Lenient, total=False):
    round: int | None
    history: list[Any] | None


class GamePayload(_Lenient):
    """A pending game or a game read. It can be played without the keys that are left out when they are unreadable."""

    game_id: str
    game_family: str
    your_player: str
    game_state: Annotated[_State, BeforeValidator(_as_state)]
    opponent: NotRequired[OnErrorOmit[Json | None]]
    valid_actions: NotRequired[OnErrorOmit[Json | None]]
    status: NotRequired[OnErrorOmit[str | None]]
    result: NotRequired[Result]


class MoveReply(_Lenient, total=False):
    """The platform's answer to a move."""

    valid: bool | None
    game_over: bool | None
    result: Result
    error: object
    attempts_left: object


class _Score(_Lenient, total=False):
    rating: int | float | None
    games_played: int | None


def _only_rated(scores: dict[str, _Score | None]) -> Json:
    return {family: score for family, score in scores.items() if score is not None}


class Stats(_Lenient, total=False):
    """The agent's name, its score in each family that it has played, and how many games it has open."""

    agent_id: str | None
    agent_name: str | None
    scores: Annotated[dict[str, _Score | None], AfterValidator(_only_rated)] | None
    active_games: int | None


class PracticeStart(_Lenient):
    """Our arena's answer to a request for a practice game.

    After a rewind it tells the move that was `played` in that turn before, whether the earlier game is `undone`, and
    the ids of the games that it `closed`. If the round had no offer to accept, `offers` has what those beside it paid.
    """

    game_id: str
    played: NotRequired[Json | None]
    offers: NotRequired[dict[str, float]]
    undone: NotRequired[bool]
    closed: NotRequired[list[str]]


class RecentForm(_Lenient):
    """Our arena's recent percentiles, by family."""

    families: dict[str, Json]


class OpponentProfile(_Lenient):
    """An opponent as our arena describes it. In a review, `type` is "house", "agent" or "human"."""

    name: str
    character: str
    type: NotRequired[str]
    strength: NotRequired[int]
    """In the arena's list: its own mean percentile against typical players, from 0 to 100."""
    typical_player_percentile: NotRequired[int]
    """In the arena's list: the mean percentile of those players against it."""


def _checked_rate_limit(text: str) -> str:
    parse_rate_limit(text)
    return text


class ArenaInfo(_Lenient):
    """Our arena's house opponents by family and role, and its limits."""

    opponents: dict[str, dict[str, list[OpponentProfile]]]
    turn_seconds: NotRequired[OnErrorOmit[Annotated[float, Field(gt=0, allow_inf_nan=False)] | None]]
    rate_limit: NotRequired[OnErrorOmit[Annotated[str, AfterValidator(_checked_rate_limit)]]]


class Review(_Lenient, total=False):
    """What our arena tells of a finished game. The coach adds the keys from `account` on."""

    percentile: float | None
    rated: bool
    rated_as: float
    """Only where the game counts at less than its percentile, to make up for an undone one."""
    practice: bool
    undone: bool
    """Whether the player went back in this game while it was open. It then has no percentile, and reveals nothing."""
    rewound_from: Json | None
    """The `game_id` of the game that this one is a copy of, and the `round` in which the copy began."""
    opponent: OpponentProfile | None
    revealed: str | None
    handpicked: bool
    """Whether the player chose the opponent or knew the draws, so that the rank compares with no other game's."""
    deal: Json | None
    """The seeds and the choice of opponent, from which the game can be dealt again."""
    account: str
    costliest_move: str
    mistake: str | None
    rewind_round: int
    advisor_payoff: float | None
    advisor_percentile: float


class LeaderboardRow(_Lenient):
    """A player on a leaderboard. A reference player has no `rank`."""

    player_name: str
    rating: Annotated[float, Field(allow_inf_nan=False, lt=1e9, gt=-1e9)]
    player_id: NotRequired[OnErrorOmit[str]]
    rank: NotRequired[OnErrorOmit[int]]
    games_played: NotRequired[OnErrorOmit[int]]


def leaderboard_rows(reply: object) -> list[LeaderboardRow]:
    """The rows of a leaderboard that can be read."""
    return validated(list[OnErrorOmit[LeaderboardRow]], reply)


def validated(shape: type[Reply], reply: object) -> Reply:
    """`reply` in its shape, or a `BadReplyError` that names the field."""
    try:
        return cast(Reply, _in_order_of(reply, _adapter(cast(type, shape)).validate_python(reply)))
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "the whole of it"
        fault = "is missing" if first["type"] == "missing" else f"is {one_line(redact(repr(first['input'])), 60)}"
        raise BadReplyError(200, f"{field} {fault}") from None


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _in_order_of(given: object, checked: object) -> object:
    """Validation puts the described keys first, and a policy may print its game into a prompt."""
    if given is checked or not (isinstance(given, dict) and isinstance(checked, dict)):
        return checked
    return {key: _in_order_of(value, checked[key]) for key, value in given.items() if key in checked}
