"""What a turn allows. Refereeing, mending, `expects` and a model's output schema all read the one `Menu`."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, cast

from glee_mcp.games.types import MAX_MESSAGE_LENGTH, Action, IllegalMove, Json, ValidActions
from glee_mcp.games.wording import figure, listed

SUM_TOLERANCE = 1e-9
"""How far, relatively, the parts of a total may miss it."""
_RANDOM_MESSAGES = ("I recommend this one.", "I would skip this one.", "Here is my offer.", "Think it over.")


@dataclass(frozen=True, slots=True)
class Amount:
    """A number that a move takes. It is never negative."""

    name: str
    maximum: float = math.inf
    only_with: str | None = None
    """The decision that this amount goes with, if only one takes it."""
    optional: bool = False


@dataclass(frozen=True)
class Menu:
    """The legal moves of one turn: its decisions, its amounts and whether it takes a message."""

    type: str
    fields: Mapping[str, str]
    """The platform's prose about each key. With `type`, it makes `valid_actions`."""
    decisions: tuple[str, ...] = ()
    amounts: tuple[Amount, ...] = ()
    total: float | None = None
    """What the amounts must sum to."""
    message: Literal["off", "optional", "required"] = "off"
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Other words for a decision, in lower-case letters only."""

    def valid_actions(self) -> ValidActions:
        return {"type": self.type, "fields": dict(self.fields)}

    def amounts_with(self, decision: str | None) -> list[Amount]:
        return [amount for amount in self.amounts if amount.only_with in (None, decision)]

    def check(self, action: object) -> Action:
        """Referee a move as the platform does: exact spellings, JSON numbers, and extra keys ignored."""
        if not isinstance(action, dict):
            raise IllegalMove("The action must be an object")
        move: Json = {}
        if self.decisions:
            if action.get("decision") not in self.decisions:
                raise IllegalMove(f"'decision' must be {listed(self.decisions, 'or')}")
            move["decision"] = action["decision"]
        if self.amounts:
            self._check_amounts(action, move)
        message = action.get("message")
        if self.message == "required" or (self.message == "optional" and message is not None):
            move["message"] = _checked_message(message)
        return cast(Action, move)

    def expects(self) -> dict[str, str]:
        """The arguments of a legal move, each with its bounds in a few words."""
        expects = {"decision": " | ".join(self.decisions)} if self.decisions else {}
        for amount in self.amounts:
            bounds = "0 or more" if amount.maximum == math.inf else f"0 to {figure(amount.maximum)}"
            if amount.only_with:
                bounds += f", only with {amount.only_with}"
            elif amount.optional:
                bounds += ", optional"
            expects[amount.name] = bounds
        if self.total is not None:
            expects[self.amounts[-1].name] += f"; the two sum to {figure(self.total)}"
        if self.message != "off":
            expects["message"] = f"{self.message}, up to {MAX_MESSAGE_LENGTH} characters"
        return expects

    @cached_property  # since every prompt ends in it
    def spelled_out(self) -> str:
        return ", ".join(f"{name} ({bounds})" for name, bounds in self.expects().items())

    def json_schema(self) -> Json:
        """A flat schema of this turn's move, with one plain type a property."""
        properties: Json = {}
        required = []
        if self.decisions:
            properties["decision"] = {"type": "string", "enum": list(self.decisions)}
            required.append("decision")
        expects = self.expects()
        for amount in self.amounts:
            properties[amount.name] = {"type": "number", "minimum": 0, "description": expects[amount.name]}
            if amount.maximum < math.inf:
                properties[amount.name]["maximum"] = amount.maximum
            if not amount.only_with and not amount.optional:
                required.append(amount.name)
        if self.message != "off":
            properties["message"] = {"type": "string", "description": expects["message"]}
        if self.message == "required":
            required.append("message")
        return {"title": "move", "type": "object", "properties": properties, "required": required}

    def _check_amounts(self, action: Json, move: Json) -> None:
        amounts = self.amounts_with(move.get("decision"))
        for amount in amounts:
            if action.get(amount.name) is not None:
                move[amount.name] = checked_number(amount.name, action[amount.name])
            elif not amount.optional:
                names = listed([each.name for each in amounts if not each.optional], "and")
                raise IllegalMove(f"{amount.only_with or 'Offer'} must include {names}")
        if self.total is not None:
            if abs(sum(move[amount.name] for amount in amounts) - self.total) > SUM_TOLERANCE * self.total:
                raise IllegalMove(f"Gains must sum to {figure(self.total)}")
            return
        for amount in amounts:
            if move.get(amount.name, 0) > amount.maximum:
                raise IllegalMove(f"'{amount.name}' must be at most {figure(amount.maximum)}")


def checked_number(name: str, value: object, subject: str = "") -> float:
    """`value` as an amount. A refusal calls it `subject`, or else by its key `name` as the platform does."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise IllegalMove(f"{subject or repr(name)} must be a number")
    try:
        number = float(value) + 0.0  # -0.0 becomes 0.0
    except OverflowError:
        number = math.inf
    if not 0 <= number < math.inf:
        raise IllegalMove(f"{subject or repr(name)} must be finite and not negative")
    return number


def _checked_message(message: object) -> str:
    if not isinstance(message, str):
        raise IllegalMove("'message' must be text")
    if len(message) > MAX_MESSAGE_LENGTH:
        raise IllegalMove(f"'message' has {len(message)} characters, and the limit is {MAX_MESSAGE_LENGTH}")
    try:
        return message.encode().decode()  # plain text, also of a subclass
    except UnicodeEncodeError:
        raise IllegalMove("'message' has half of a surrogate pair, which is not text") from None


def random_move(menu: Menu, view: Mapping[str, Any], rng: random.Random) -> Action:
    """Any decision alike, and amounts uniform in their bounds; a price is at most twice a value in view."""
    move: Json = {"decision": rng.choice(menu.decisions)} if menu.decisions else {}
    amounts = menu.amounts_with(move.get("decision"))
    for amount in amounts:
        top = amount.maximum
        if top == math.inf:
            top = 2 * max((value for key, value in view.items() if key.endswith("_value")), default=100)
        if not amount.optional or rng.random() < 0.5:
            move[amount.name] = min(round(rng.uniform(0, top), 2), top)
    if menu.total is not None:
        move[amounts[1].name] = menu.total - move[amounts[0].name]
    if menu.message != "off":
        move["message"] = rng.choice(_RANDOM_MESSAGES)
    return cast(Action, move)
