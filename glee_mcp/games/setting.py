"""One setting of a family: what it can be, how it is read, and how it is spoken of."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any

from glee_mcp.games.types import ROUND_CAP

SettingValue = bool | int | float | str

OPEN = "open"
"""The `max_rounds` of a game with no announced limit."""
MAX_AMOUNT = 1_000_000_000

_NUMBER = re.compile(r"\$?((?:0|[1-9]\d{0,15})(?:\.\d{0,20})?(?:e[+-]?\d\d?)?|\.\d{1,20}|\d{1,9}/[1-9]\d{0,8})(%?)")
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


@dataclass(frozen=True)
class Setting:
    """A number from `least` to `most`, or one of `words`."""

    meaning: str
    told: Callable[[Any], str]
    """A value as a clause, such as "the pot is $100"."""
    least: float = math.inf
    most: float = -math.inf
    whole: bool = False
    words: Mapping[str, SettingValue] = field(default_factory=dict)
    default: SettingValue = True
    """What a configuration means by leaving it out."""
    shown_by: str | None = None
    """If a game can hide the value from a seat: the switch that shows it to both."""
    stifling: SettingValue | None = None
    """The value that leaves two players no messages or no second round."""

    def read(self, given: object) -> SettingValue | None:
        """The value that `given` means, or None if it is out of range."""
        text = str(OPEN if given is None else given).strip().lower()
        if text in self.words:
            return self.words[text]
        if isinstance(given, Real) and not isinstance(given, bool):
            number = given
        elif (found := _NUMBER.fullmatch(text)) and not (found[2] and self.most > 1):
            number = Fraction(found[1]) / (100 if found[2] else 1)
        else:
            return None
        if not (number <= self.most and self.least <= float(number)) or (self.whole and number % 1):
            return None
        return float(number) if number % 1 or self.most == 1 else round(float(number))

    def allowed(self) -> str:
        words = [spelt(value) for value in dict.fromkeys(self.words.values())]
        if self.least <= self.most:
            words.insert(0, f"a {'whole ' * self.whole}number from {self.least:,} to {self.most:,}")
        return " or ".join(words)


def switch(meaning: str, on: str, off: str, *, stifling: bool | None = None) -> Setting:
    return Setting(meaning, lambda is_on: on if is_on else off, words=_TRUTH, stifling=stifling)


def rounds(meaning: str = "the last round", *, may_be_open: bool = False, stifling: int | None = 1) -> Setting:
    def told(last: SettingValue) -> str:
        return "no last round is announced" if last == OPEN else f"round {last} is the last"

    words = dict.fromkeys((OPEN, "none", "unlimited") if may_be_open else (), OPEN)
    return Setting(meaning, told, 1, ROUND_CAP, whole=True, words=words, default=OPEN, stifling=stifling)


def spelt(value: SettingValue) -> str:
    return str(value).lower().removesuffix(".0")
