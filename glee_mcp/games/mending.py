"""Turning what a player meant into what the platform takes, before anything is sent."""

import difflib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, cast

from glee_mcp.games.family import AnyFamily
from glee_mcp.games.menu import SUM_TOLERANCE, Menu, checked_number
from glee_mcp.games.registry import action_keys, all_amounts
from glee_mcp.games.state import State, is_last_round
from glee_mcp.games.turn import family_of, menu_of, round_of
from glee_mcp.games.types import Action, GameView, IllegalMove, Json, LosingMove
from glee_mcp.games.wording import figure, money

COUNTER_WORDS = ("reject", "rejectoffer", "counter", "counteroffer", "offer", "propose")
"""The decisions, as plain words, that a player may give with the amounts of a counteroffer."""

_DECISION_WORDS = {"accept": "an acceptance", "reject": "a rejection", "walkaway": "walking away"}
"""Notes and refusals reach a person, so they use these words. A refusal's `advice` has the keys."""
_NEEDS_MESSAGE = (
    "This turn needs a message, not a yes or no. Write one such as 'I recommend this one' or 'I do not recommend it'"
)

# Commas only as thousands separators, so that "1,5" and "1.200,50" are refused and not guessed at.
_WRITTEN_NUMBER = re.compile(
    r"\$?\s*([1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)\s*([kK]?)", re.ASCII
)
_PERCENTAGE = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*%", re.ASCII)
_DUST_SHARE, _DUST_MONEY = 1e-6, 0.005
"""A sum that misses by less than both a millionth of the pot and half a cent was meant to be right."""


class Mended(NamedTuple):
    """A legal move, and a sentence for each thing that was changed to make it one."""

    action: Action
    notes: list[str]


def mend(game: GameView, action: object, *, allow_loss: bool = False, drop_extras: bool = False) -> Mended:
    """The legal move that `action` can only mean in a pending game, and what was changed to get there.

    Anything else raises `IllegalMove`, with the legal move spelled out. With `drop_extras`, keys that this
    move does not take are left out, perhaps with no note, as the platform would ignore them.
    """
    family = family_of(game)
    menu = family.menu(game["game_state"]) if family else None
    notes: list[str] = []
    try:
        if family is None or menu is None:
            given = cast(Action, unwrap(action, notes))
            return Mended(given, [*notes, "Sent unchecked: this version does not know the turn."])
        move = _if_flawless(menu, action, drop_extras)
        move = move or menu.check(_Mender(game, family, menu, unwrap(action, notes), notes, drop_extras).move())
    except IllegalMove as refusal:
        legal = f"A legal move now has: {menu.spelled_out}." if menu else ""
        raise IllegalMove(f"{refusal}.", legal) from None
    payoff = None if allow_loss else family.payoff_if_closed(game["game_state"], game["your_player"], move)
    if payoff is not None and payoff < 0:
        raise LosingMove(family.loss_in_words(-payoff), "Choose another move.")
    return Mended(move, notes)


def unwrap(action: object, notes: list[str]) -> Json:
    """The action as a flat dict, from an object, a JSON string, or an echo of `valid_actions`."""
    if isinstance(action, str):
        with suppress(ValueError, RecursionError):
            action = json.loads(action)
    if not isinstance(action, Mapping):
        raise IllegalMove(f"A move is an object of arguments, not {_shown(action)}")
    if isinstance(action.get("fields"), Mapping) and set(action) <= {"type", "fields"}:
        notes.append("Took the move out of its {type, fields} wrapper.")
        action = action["fields"]
    return {str(key): value for key, value in action.items() if value is not None}


def is_blank(game: GameView, action: Json) -> bool:
    """Whether `action` holds no move: nothing but the zeros with which some hosts fill every amount."""
    menu = menu_of(game)
    zeros = {key for key, value in action.items() if is_zero_amount(key, value)}
    taken = {amount.name for amount in menu.amounts} if menu else zeros
    return not action or (zeros == action.keys() and bool(zeros - taken))


def is_zero_amount(key: str, value: object) -> bool:
    return not isinstance(value, bool) and value in (0, "0", "0.0") and key in all_amounts()


def plain_word(said: object) -> str:
    """A decision in lower case, without spaces and punctuation."""
    return re.sub(r"[\s_'.!-]", "", str(said).lower())


def _if_flawless(menu: Menu, action: object, drop_extras: bool) -> Action | None:
    """The move, if there is nothing to mend in it. Nearly all of a program's are so; this is their fast path."""
    try:
        move = menu.check(action)
    except IllegalMove:
        return None
    adds_up = menu.total is None or sum(cast(Json, move)[amount.name] for amount in menu.amounts) == menu.total
    is_whole = move == action or (drop_extras and move.items() <= cast(Json, action).items())
    return move if is_whole and adds_up and move.get("message", "none").strip() else None


def _shown(value: object) -> str:
    text = json.dumps(value) if isinstance(value, bool) else ascii(value)
    return text if len(text) <= 40 else text[:37] + "..."


def _words(key: str) -> str:
    """A key of a move in words, for a person."""
    return all_amounts()[key].words if key in all_amounts() else f"the {key}"


def _subject(amount: str) -> str:
    """An amount's key in words that can begin a sentence."""
    words = _words(amount)
    return words[0].upper() + words[1:]


class _Mender:
    """Reads one given move against one menu, noting each change."""

    def __init__(
        self, game: GameView, family: AnyFamily, menu: Menu, given: Json, notes: list[str], drop_extras: bool
    ) -> None:
        self.game, self.family, self.menu, self.notes, self.drop_extras = game, family, menu, notes, drop_extras
        # Hosts send an unset option as "". Where a message is all there is to a move, an empty one is silence.
        self.given = {key: value for key, value in given.items() if not isinstance(value, str) or value.strip()}
        if not drop_extras:
            self._drop_filled_in_zeros()
        if menu.message == "required" and "message" in given and (drop_extras or not self.given):
            self.given["message"] = given["message"]

    def move(self) -> Json:
        if not self.drop_extras:
            self._refuse_unknown_keys()
        move: Json = {}
        if self.menu.decisions:
            move["decision"] = self._decision()
        for amount in self.menu.amounts_with(move.get("decision")):
            if amount.name in self.given:
                move[amount.name] = self._number(amount.name)
                if self.menu.total is None and move[amount.name] > amount.maximum:
                    raise IllegalMove(f"{_subject(amount.name)} must be at most {money(amount.maximum)}")
            elif amount.only_with and not amount.optional:
                raise IllegalMove("A rejection must include a counteroffer, so name a price or walk away")
        if self.menu.total is not None and move:
            self._complete_sum(move, self.menu.total)
        if self.menu.message != "off" and "message" in self.given:
            move["message"] = self.given["message"]
        elif self.menu.message == "required":
            raise IllegalMove(_NEEDS_MESSAGE)
        for key in self.given:
            if key not in move and key in action_keys():
                self._drop(key, move)
        return move

    def _drop_filled_in_zeros(self) -> None:
        """Hosts also send an unset amount as 0, which it is taken for wherever the turn has no such amount."""
        zeros = [key for key, value in self.given.items() if is_zero_amount(key, value)]
        unset = [key for key in zeros if all(amount.name != key for amount in self.menu.amounts)]
        if not unset:
            return
        self.given = {key: value for key, value in self.given.items() if key not in unset}
        self.notes.append("Left out each amount of 0 that this turn does not take: there, 0 means unset.")
        for amount in self.menu.amounts:
            if amount.only_with and amount.name in zeros:
                if "decision" not in self.given:
                    raise IllegalMove("This turn needs a decision")
                if amount.optional and self._meant(self.given["decision"]) == amount.only_with:
                    raise IllegalMove(f"Among other zeros, {amount.name} 0 may be unset or a counteroffer")

    def _refuse_unknown_keys(self) -> None:
        for key in self.given:
            if key not in action_keys():
                close = difflib.get_close_matches(key[:40], list(self.menu.expects()), n=1, cutoff=0.5)
                raise IllegalMove(f"{_shown(key)} is no argument" + (f" (meant '{close[0]}'?)" if close else ""))

    def _decision(self) -> str:
        said = self.given.get("decision")
        if isinstance(said, str) and said in self.menu.decisions:
            return str(said)
        if said is None:
            for amount in self.menu.amounts:
                if amount.only_with and amount.name in self.given:
                    self.notes.append(f"Read {_words(amount.name)} alone as a rejection with that counteroffer.")
                    return amount.only_with
            raise IllegalMove("This turn needs a decision")
        meant = self._meant(said)
        if meant is None:
            raise IllegalMove(f"{_shown(said)} is no decision of this turn")
        self.notes.append(f"Read {_shown(said)} as {_DECISION_WORDS.get(meant.lower().removesuffix('offer'), meant)}.")
        return meant

    def _meant(self, said: object) -> str | None:
        """The decision that `said` is a spelling of, if any."""
        spellings = {decision.lower(): decision for decision in self.menu.decisions} | dict(self.menu.synonyms)
        return spellings.get(plain_word(said)) if isinstance(said, str) else None

    def _number(self, name: str) -> float:
        value = self.given[name]
        text = value.strip() if isinstance(value, str) and len(value) < 50 else ""
        if match := _PERCENTAGE.fullmatch(text):
            number = round(float(match[1]) * self._whole(name) / 100, 8)
        elif match := _WRITTEN_NUMBER.fullmatch(text):
            number = checked_number(name, float(match[1].replace(",", "")) * (1000 if match[2] else 1), _subject(name))
        if match:
            if text != figure(number):
                self.notes.append(f"Read {_words(name)}, {_shown(value)}, as {money(number)}.")
            return number
        if not isinstance(value, int | float | str):
            with suppress(TypeError, ValueError):
                value = float(value)  # numpy's numbers, Decimal, Fraction
        try:
            return checked_number(name, value, _subject(name))
        except IllegalMove as refusal:
            raise IllegalMove(f"{refusal}, not {_shown(value)}") from None

    def _whole(self, name: str) -> float:
        """What a percentage in the amount `name` is a part of."""
        if (whole := self.family.pot(self.game["game_state"])) is None:
            raise IllegalMove(f"{_subject(name)} must be an amount of money, not a percentage")
        return whole

    def _complete_sum(self, move: Json, total: float) -> None:
        kept, rest = (amount.name for amount in self.menu.amounts)
        if kept not in move:
            kept, rest = rest, kept
        if rest in move:
            miss = abs(move[kept] + move[rest] - total)
            if miss == 0:
                return
            if miss > max(SUM_TOLERANCE * total, min(_DUST_SHARE * total, _DUST_MONEY)):
                raise IllegalMove(f"The gains sum to {figure(move[kept] + move[rest])}, not {figure(total)}")
            move[kept] = min(move[kept], float(total))
        elif move[kept] > total:
            raise IllegalMove(f"{_subject(kept)} is more than the whole {money(total)}")
        move[rest] = round(total - move[kept], 8)
        if move[kept] + move[rest] != total:
            # The larger part is at least half the total, so the second subtraction is exact.
            move[rest] = total - move[kept]
            move[kept] = total - move[rest]
        self.notes.append(f"In your offer, {_subject(rest)} is the rest, {money(move[rest])}.")

    def _drop(self, key: str, move: Json) -> None:
        """Leave out a key that this move does not take, unless it gives the move a second meaning."""
        if key == "message":
            self.notes.append("Left out the message: this move cannot carry one.")
            return
        if not self.drop_extras and (refusal := self._second_meaning(key, move)):
            raise IllegalMove(refusal)
        self.notes.append(f"Left out {_words(key)}: this move does not take it.")

    def _second_meaning(self, key: str, move: Json) -> str | None:
        """Why an extra key makes the move ambiguous; None if it can safely be left out."""
        view = self.game["game_state"]
        decision = move.get("decision", "").lower()
        if is_zero_amount(key, self.given[key]):
            return None
        if key == "decision":
            names_the_turn = str(self.given[key]).lower() in ("offer", "propose", self.menu.type)
            if self.menu.type == "offer" and round_of(self.game) > 1:  # the offer that follows one's own rejection
                names_the_turn |= plain_word(self.given[key]) in COUNTER_WORDS
            turn = "an offer" if self.menu.type == "offer" else f"a {self.menu.type}"
            refusal = f"There is no offer to answer now: this turn is {turn}, not a decision"
            return None if names_the_turn or not self.menu.amounts else refusal
        if decision.startswith("accept"):
            if self._number(key) == self.family.accepted_amounts(view).get(key):
                return None
            return f"Accepting takes the offer as it stands, so leave out {key}"
        if decision == "reject" and is_last_round(cast(State, view)):
            return f"No round is left for a counteroffer, and a rejection ends the game, so leave out {key}"
        if decision == "reject" and not self.menu.amounts:
            return "A rejection and a counteroffer are two moves here: reject now, and propose in your next move"
        refusal = f"{_subject(key)} does not belong in this move, so leave out {key}"
        return None if decision in ("rejectoffer", "walkaway") else refusal
