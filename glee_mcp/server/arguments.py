"""Each tool's arguments, as a model that gives both the schema and the check.

Hosts send numbers as text, ids as numbers and unset options as "" or null, and all are read as meant. `true` for a
number and a misspelt name are refused, which the MCP library's own check would let through.
"""

import difflib
import json
from collections.abc import Mapping
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, WithJsonSchema

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.games.mending import ACTION_KEYS
from glee_mcp.server.schemas import input_schema
from glee_mcp.text import one_line

MAX_TEXT_LENGTH = 200
MAX_WAIT_SECONDS = 25
"""Claude Desktop drops a call after about a minute, even one that succeeded."""
SETTINGS_HELP = (
    'Practice: "key=value, ..."; the rest is drawn. Bargaining: money_to_divide, delta_1, delta_2 (0.9 loses 10% a '
    "round). Negotiation: player_1_value (seller's), player_2_value (buyer's). Both: max_rounds (or open), "
    "complete_information, messages_allowed. Persuasion: product_price, p, v, total_rounds."
)


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or len(str(value)) > MAX_TEXT_LENGTH:
        raise ValueError("not a short text")
    return str(value).strip()


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("not a number")
    if not 0 <= (number := float(value) if isinstance(value, str) else value) <= 1e9:
        raise ValueError("out of range")
    return number


FamilyName = TypeVar("FamilyName", bound=str)
"""Stands for the `Literal` of the families that the platform has."""
_AS_CHOICE, _AS_NUMBER = BeforeValidator(lambda value: _text(value).lower()), BeforeValidator(_number)

Text = Annotated[str, BeforeValidator(_text)]
Flag = Annotated[bool, BeforeValidator(lambda value: {"true": True, "false": False}.get(str(value).lower()))]
Full = Annotated[Flag, Field(description="Add `raw`, with the whole history.")]
Wait = Annotated[float, Field(ge=0, le=MAX_WAIT_SECONDS, description="Default 20."), _AS_NUMBER]
Count = Annotated[int, _AS_NUMBER]
# The parts of a move are taken as given, since only the game can check them.
MoveText = Annotated[object, WithJsonSchema({"type": "string"})]
MoveNumber = Annotated[object, WithJsonSchema({"type": "number"})]


class Arguments(BaseModel):
    """The arguments of a tool that takes none, and the base of all others."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    @classmethod
    def read(cls, tool: str, given: Mapping[str, Any]) -> Self:
        """The checked arguments, or a `UsageError` that names the first wrong one and its fix."""
        values = cls._without_unset(given)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            wrong = [str(each["loc"][0]) for each in error.errors() if each["loc"]]
        # A misspelt name also leaves an argument missing, so what was given is blamed first.
        name = next(name for name in (*values, *wrong) if name in wrong or name not in cls.model_fields)
        raise UsageError(_refusal(tool, input_schema(cls)["properties"], name, values))

    @classmethod
    def _without_unset(cls, given: Mapping[str, Any]) -> Json:
        # An empty part of a move stays: where a message is the whole move, it means silence.
        kept_empty = cls.model_fields.keys() & ACTION_KEYS
        return {
            name: value for name, value in given.items() if value is not None and (value != "" or name in kept_empty)
        }


class QueueArguments(Arguments, Generic[FamilyName]):
    game_family: Annotated[FamilyName, _AS_CHOICE] | None = Field(None, description="Send bargaining if none is named.")
    role: Text | None = Field(None, description="Practice: the seat that move plays: alice or bob; seller or buyer.")
    opponent: Text | None = Field(
        None, description="Practice: easy, hard, a name from help, or person: you against your user."
    )
    settings: Text | None = Field(None, description=SETTINGS_HELP)
    like: Text | None = Field(None, description="Practice: the id of a game to try again.")
    from_round: Annotated[int, _AS_NUMBER] | None = Field(
        None,
        description="With like: the round to play anew; to undo, the game's `undo_round`. An open game ends unrated.",
    )
    wait_seconds: Wait = 20
    full: Full = False


class PendingGamesArguments(Arguments):
    offset: Count = Field(0, description="Games to skip, in a list with `more`.")
    wait_seconds: Wait = 20
    full: Full = False


class GameArguments(Arguments):
    game_id: Text


class GameStateArguments(GameArguments):
    wait_seconds: Wait = Field(0, description="Default 0.")
    full: Full = False


class MoveArguments(GameArguments):
    round: Annotated[int, _AS_NUMBER] | None = Field(description="The `round` of the turn that you answer.")
    decision: MoveText = Field(None, description="One of those in `expects`.")
    alice_gain: MoveNumber = Field(None, description='Bargaining: Alice\'s part in money. Text like "60%" works too.')
    bob_gain: MoveNumber = Field(None, description="Bargaining: Bob's part. One of the two is enough.")
    product_price: MoveNumber = Field(None, description="Negotiation: your offer or counteroffer.")
    my_share: MoveNumber = Field(None, description="Ultimatum: the part of 100 that you keep.")
    bid: MoveNumber = Field(None, description="Auction: your sealed bid.")
    message: MoveText = Field(None, description="What the opponent reads.")
    allow_loss: Flag = Field(False, description="Permit a deal at a loss.")
    wait_seconds: Wait = 20
    full: Full = False
    action: object = Field(None, exclude=True)
    """The whole move in the SDK's form, which needs no `round`. The schema does not advertise it."""

    @classmethod
    def _without_unset(cls, given: Mapping[str, Any]) -> Json:
        values = super()._without_unset(given)
        return {"round": None} | values if "action" in values else values


class AdviseArguments(GameArguments):
    decision: MoveText = None
    alice_gain: MoveNumber = None
    bob_gain: MoveNumber = None
    product_price: MoveNumber = None
    my_share: MoveNumber = None
    bid: MoveNumber = None
    message: MoveText = None


class AutoplayArguments(GameArguments):
    style: Annotated[Literal["advisor", "follow", "always", "never", "honest"], _AS_CHOICE] = Field(
        "advisor",
        description="Default advisor. A persuasion buyer: follow (buy what the seller recommends), always or never "
        "buy. A seller: honest, or always recommend.",
    )
    rounds: Count = Field(0, description="Stop after this many rounds. Default: play to the end.")


class FamilyArguments(Arguments, Generic[FamilyName]):
    game_family: Annotated[FamilyName, _AS_CHOICE] | None = None


class PastGamesArguments(FamilyArguments[FamilyName], Generic[FamilyName]):
    limit: Annotated[int, Field(ge=1, le=100, description="Default 10."), _AS_NUMBER] = 10


class HelpArguments(Arguments):
    topic: MoveText = Field(None, description="A game family (its rules), scoring, opponents or leaderboard.")


def _refusal(tool: str, properties: Json, name: str, values: Json) -> str:
    if name not in properties:
        close = difflib.get_close_matches(name[:40], properties, n=1, cutoff=0.5)
        hint = f"Did you mean {close[0]}? " if close else ""
        return f"{tool} has no argument '{one_line(name, 40)}'. {hint}It takes: {', '.join(properties) or 'none'}."
    schema = properties[name]
    choices = f"one of {', '.join(schema['enum'])}" if "enum" in schema else ""
    if name not in values:
        hint = choices or schema.get("description", "").rstrip(".")
        return f"{tool} needs {name}" + (f": {hint}." if hint else ".")
    kinds = {"boolean": "true or false", "integer": "a whole number", "number": "a number"}
    wanted = choices or kinds.get(schema["type"], f"text of at most {MAX_TEXT_LENGTH} characters")
    if "maximum" in schema:
        wanted += f" from {schema['minimum']:g} to {schema['maximum']:g}"
    return f"{name} must be {wanted}, not {one_line(json.dumps(values[name], default=str), 60)}."
