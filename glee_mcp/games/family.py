"""The interface of a family of games, and helpers for writing one."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from glee_mcp.games.menu import Menu
from glee_mcp.games.types import PLAYERS, Action, Json, Player
from glee_mcp.text import letters


class Family(ABC):
    """The rules and the words of one family. It keeps nothing: every method is given what it needs.

    A `config` holds the fixed fields of a `game_state`, the hidden ones too. A `state` is the referee's
    whole `game_state`, as JSON; its keys that start with `_` are shown to no player. A `view` is one player's
    `game_state`, from our referee or from the platform.
    """

    name: str
    roles: tuple[str, str]
    """What player_1 and player_2 are called, in lower case."""
    rules: str
    """The whole rulebook, for a player who was told nothing else."""
    configs: Sequence[Json]

    # The referee's side

    def grid(self) -> Sequence[Json]:
        """The configurations that games are drawn from and ranked within. Do not change them."""
        return self.configs

    def draw(self, rng: random.Random) -> Json:
        return dict(rng.choice(self.grid()))

    def allows_deal(self, config: Json) -> bool:
        """Whether the players' values leave room for a deal that pays both."""
        return True

    @abstractmethod
    def start(self, config: Json, seed: int) -> Json:
        """The state before the first move. All chance in the game follows from `seed`."""

    @abstractmethod
    def apply(self, state: Json, move: Action, response_time_ms: int) -> None:
        """Play a move that the turn's menu has checked."""

    @abstractmethod
    def view(self, state: Json, player: Player) -> Json:
        """What `player` may see, sharing nothing with `state`."""

    @abstractmethod
    def reveal(self, state: Json, player: Player) -> str:
        """What was hidden from `player`, in words, for after the game. Empty if nothing was."""

    # The player's side

    @abstractmethod
    def menu(self, view: Json) -> Menu | None:
        """What the player on turn may do; None in a phase that has no move, or that we do not know."""

    @abstractmethod
    def situation(self, view: Json, me: Player) -> str:
        """The role, what is known and hidden, and what is at stake. It has none of the opponent's text."""

    @abstractmethod
    def opponent_message(self, view: Json, me: Player) -> str | None:
        """The opponent's free text that belongs to this turn."""

    @abstractmethod
    def moves(self, view: Json) -> list[tuple[int, Player, Action]]:
        """Every move so far that the view shows, in order, as (round, player, move)."""

    @abstractmethod
    def payoff_if_closed(self, view: Json, me: Player, move: Action) -> float | None:
        """The most that `move` pays `me` if it ends in a deal; None if it neither makes nor takes an offer."""

    def accepted_amounts(self, view: Json) -> Mapping[str, object]:
        """The amounts of the offer on the table, which an acceptance may repeat without counting as a counteroffer."""
        return next((move for _, _, move in reversed(self.moves(view))), {})

    def next_own_turn(self, view: Json, move: Action) -> Json | None:
        """The view after `move`, if the game goes on and the same player is at once on turn again."""
        return None

    def reply_can_end(self, view: Json, me: Player) -> bool:
        """Whether the rules let the opponent end the game before `me`, who moves in `view`, is on turn again."""
        return True

    def ending(self, me: Player, result: Json) -> str | None:
        """How the game ended, where the words that all families share would say too little."""
        return None

    def first_turn(self, phase: str) -> Json:
        """The fields with which every family's first state begins."""
        return {"game_family": self.name, "round": 1, "phase": phase, "current_player": "player_1"}

    def role(self, player: str) -> str:
        return self.roles[player != "player_1"]

    def seat(self, role: str) -> Player | None:
        """The player that `role` names, such as "Bob" or "player_2"; None if this family has no such role."""
        return next((each for each in PLAYERS if letters(role) in (letters(each), letters(self.role(each)))), None)


def finish(state: Json, result: Json) -> None:
    state["phase"] = "completed"
    state["result"] = result


def zero_payoffs(outcome: str, **details: object) -> Json:
    return {"player_1_payoff": 0, "player_2_payoff": 0, "outcome": outcome, **details}


def is_last_round(view: Json) -> bool:
    """Whether the announced horizon ends with this round."""
    return bool(view["round"] >= view.get("max_rounds", float("inf")))


def horizon_fields(max_rounds: int | None) -> Json:
    return {"horizon_known": False} if max_rounds is None else {"max_rounds": max_rounds, "horizon_known": True}


def with_message(move: Action, offer: Json) -> Action:
    return {**move, "message": offer["message"]} if offer.get("message") else move
