"""What a family of games must say about itself."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from glee_mcp.games.menu import Menu
from glee_mcp.games.types import ROUND_CAP, Action, Json, Player


class Family(ABC):
    """The rules and the words of one family. It keeps nothing: every method is given what it needs.

    A `config` holds the fixed fields of a `game_state`, the hidden ones too. A `state` is the referee's
    whole `game_state`, as JSON; its keys that start with `_` are for nobody's eyes. A `view` is one player's
    `game_state`, from our referee or from the platform.
    """

    name: str
    roles: tuple[str, str]
    """What player_1 and player_2 are called, in lower case."""
    rules: str
    """The whole rulebook, for a player who was told nothing else."""

    # The referee's side

    @abstractmethod
    def grid(self) -> Sequence[Json]:
        """The configurations that games are drawn from and ranked within. Do not change them."""

    def draw(self, rng: random.Random) -> Json:
        return dict(rng.choice(self.grid()))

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
        """The amounts that an acceptance may repeat without getting a second meaning: those of the last move."""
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

    def role(self, player: str) -> str:
        return self.roles[player != "player_1"]


def finish(state: Json, result: Json) -> None:
    state["phase"] = "completed"
    state["result"] = result


def zeros(outcome: str, **details: object) -> Json:
    return {"player_1_payoff": 0, "player_2_payoff": 0, "outcome": outcome, **details}


def is_last_round(view: Json) -> bool:
    """Whether the announced horizon ends with this round."""
    return bool(view["round"] >= view.get("max_rounds", float("inf")))


def out_of_rounds(state: Json) -> Json | None:
    """The result of a rejection now, if no round is left after it."""
    if is_last_round(state):
        return zeros("no_deal")
    if "max_rounds" not in state and state["round"] >= ROUND_CAP:
        return zeros("no_deal", round_cap_reached=True)
    return None


def horizon_fields(max_rounds: int | None) -> Json:
    return {"horizon_known": False} if max_rounds is None else {"max_rounds": max_rounds, "horizon_known": True}


def offers_view(state: Json, hidden: str | None) -> Json:
    """A copy of the state of a game of alternating offers, without the field `hidden`."""
    view = state.copy()
    if hidden:
        del view[hidden]
    view["history"] = [{**row, "offer": row["offer"].copy()} for row in state["history"]]
    for key in ("last_offer", "result"):
        if view.get(key):
            view[key] = view[key].copy()
    return view


def with_message(move: Action, offer: Json) -> Action:
    return {**move, "message": offer["message"]} if offer.get("message") else move
