"""The rules of a family: what the referee does, and what a player can tell from a view."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeGuard, cast

from glee_mcp.games.menu import Menu
from glee_mcp.games.state import State, View
from glee_mcp.games.types import PLAYERS, Action, Json, Move, Player
from glee_mcp.games.wording import money
from glee_mcp.text import letters

if TYPE_CHECKING:
    from pydantic import TypeAdapter


class AmountName(NamedTuple):
    """How one of a move's amounts is spoken of."""

    words: str
    """To a person, such as "the price"."""
    help: str
    """To a model, in the schema of the `move` tool."""


class Rules(ABC, Generic[View]):
    """It keeps nothing: every method is given what it needs.

    A `config` holds the fixed fields of a `game_state`, the hidden ones too. A `state` is the referee's whole
    `game_state`; its keys that start with `_` are shown to no player. A `view` is one player's `game_state`, from our
    referee or from the platform.
    """

    name: str
    roles: tuple[str, str]
    """What player_1 and player_2 are called, in lower case."""
    view_type: type[View]
    amounts: Mapping[str, AmountName] = {}
    """Every amount that a move can have, by its key."""
    counters_in_two_moves = False
    """Whether a counteroffer is a rejection and then an offer, which a player may still give as one move."""

    # The referee's side

    @abstractmethod
    def start(self, config: Json, seed: int) -> View:
        """The state before the first move. All chance in the game follows from `seed`."""

    @abstractmethod
    def apply(self, state: View, move: Action, response_time_ms: int) -> None:
        """Play a move that the turn's menu has checked."""

    @abstractmethod
    def view(self, state: View, player: Player) -> View:
        """What `player` may see, sharing nothing with `state`."""

    def first_state(self, phase: str, fields: Json) -> View:
        """A state with these fields after those with which every family's begins."""
        return cast(View, {"game_family": self.name, "round": 1, "phase": phase, "current_player": "player_1"} | fields)

    # The player's side

    def can_read(self, view: object, me: Player) -> TypeGuard[View]:
        """Whether a `game_state` from outside is a view of this family. No other method checks that again."""
        try:
            self._view_adapter.validate_python(view, strict=True)
        except ValueError:  # which pydantic's ValidationError is
            return False
        return self.is_whole(cast(View, view), me)

    def is_whole(self, view: View, me: Player) -> bool:
        """Whether a view has the optional keys that its seat and its phase call for."""
        return True

    @abstractmethod
    def menu(self, view: View) -> Menu | None:
        """What the player on turn may do; None in a phase that has no move, or that we do not know."""

    @abstractmethod
    def moves(self, view: View) -> list[Move]:
        """Every move so far that the view shows, in order."""

    @abstractmethod
    def payoff_if_closed(self, view: View, me: Player, move: Action) -> float | None:
        """The most that `move` pays `me` if it ends in a deal; None if it neither makes nor takes an offer."""

    def opponent_message(self, view: View, me: Player) -> str | None:
        """The opponent's free text that belongs to this turn."""
        last = self.moves(view)[-1:]
        return next((move.action.get("message") or None for move in last if move.player != me), None)

    def qualities(self, view: View) -> Mapping[int, str]:
        """What chance drew for each round that the view shows it for, such as a unit's quality."""
        return {}

    def last_round(self, view: View) -> int | None:
        """None if no last round is announced."""
        return cast(State, view).get("max_rounds")

    def pot(self, view: View) -> float | None:
        """What a move's amounts are parts of, so that one can be given as a percentage."""
        return None

    def accepted_amounts(self, view: View) -> Mapping[str, object]:
        """The amounts of the offer on the table, which an acceptance may repeat without counting as a counteroffer."""
        return next((move.action for move in reversed(self.moves(view))), {})

    def next_own_turn(self, view: View, move: Action) -> View | None:
        """The view after `move`, if the game goes on and the same player is at once on turn again."""
        return None

    def reply_can_end(self, view: View, me: Player) -> bool:
        """Whether the rules let the opponent end the game before `me`, who moves in `view`, is on turn again."""
        return True

    def caution(self, view: View, me: Player, move: Action) -> str:
        """A warning if a legal move is probably not what was meant; else empty."""
        return ""

    def loss_in_words(self, loss: float) -> str:
        """Why a move that can lose this much is refused."""
        return f"That deal would lose you {money(loss)}. Without a deal you get $0."

    def role(self, player: str) -> str:
        return self.roles[player != "player_1"]

    def title(self, player: str) -> str:
        """The role as a name, such as "Bidder 1"."""
        return self.role(player).replace("_", " ").title()

    def seat(self, role: str) -> Player | None:
        """The player that `role` names, such as "Bob" or "player_2"; None if this family has no such role."""
        return next((each for each in PLAYERS if letters(role) in (letters(each), letters(self.role(each)))), None)

    @cached_property
    def _view_adapter(self) -> "TypeAdapter[View]":
        from pydantic import TypeAdapter  # which would be a third of the start of each policy's process

        return TypeAdapter(self.view_type)


def with_message(move: Action, message: object) -> Action:
    return {**move, "message": cast(str, message)} if message else move
