"""Game settings: a checked, partial configuration. What it leaves open is drawn from the family's grid."""

import math
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from numbers import Real

from glee_mcp.errors import UsageError
from glee_mcp.games.family import horizon_fields
from glee_mcp.games.private_values import TOP
from glee_mcp.games.registry import FAMILIES
from glee_mcp.games.types import ROUND_CAP, Json
from glee_mcp.games.wording import figure
from glee_mcp.text import one_line

SettingValue = bool | int | float | str
GivenSettings = Mapping[str, object] | Iterable[str] | str | None
"""Values by key, or texts such as "max_rounds=6, player_1_value=8000"."""

OPEN = "open"
"""The `max_rounds` of a game with no announced limit."""
MAX_AMOUNT = 1_000_000_000
MAX_CONDITIONS = 256

_NEXT_SETTING = re.compile(r"[,;\s]+(?=[A-Za-z_][\w-]*\s*=)")
_GROUPED_DIGITS = re.compile(r"\$?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_NUMBER = re.compile(r"\$?((?:0|[1-9]\d{0,15})(?:\.\d{0,20})?(?:e[+-]?\d\d?)?|\.\d{1,20}|\d{1,9}/[1-9]\d{0,8})(%?)")
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


@dataclass(frozen=True)
class _Range:
    """What a setting can be: a number from `least` to `most`, or one of `words`."""

    least: float = math.inf
    most: float = -math.inf
    whole: bool = False
    words: Mapping[str, SettingValue] = field(default_factory=dict)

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

    def __str__(self) -> str:
        words = [_spelt(value) for value in dict.fromkeys(self.words.values())]
        if self.least <= self.most:
            words.insert(0, f"a {'whole ' * self.whole}number from {self.least:,} to {self.most:,}")
        return " or ".join(words)


_SWITCH = _Range(words=_TRUTH)
_AMOUNT, _DELTA = _Range(1, MAX_AMOUNT), _Range(0.01, 1)
_ROUNDS = _Range(1, ROUND_CAP, whole=True)
_OFFERS = {
    "max_rounds": _Range(1, ROUND_CAP, whole=True, words=dict.fromkeys((OPEN, "none", "unlimited"), OPEN)),
    "complete_information": _SWITCH,
    "messages_allowed": _SWITCH,
}
_PRIVATE_VALUES = {"player_1_value": _Range(0, TOP), "player_2_value": _Range(0, TOP), "max_rounds": _ROUNDS}
_RANGES: dict[str, dict[str, _Range]] = {
    "bargaining": {"money_to_divide": _AMOUNT, "delta_1": _DELTA, "delta_2": _DELTA, **_OFFERS},
    "negotiation": {"player_1_value": _AMOUNT, "player_2_value": _AMOUNT, **_OFFERS},
    "persuasion": {
        "p": _Range(0, 1),
        "v": _AMOUNT,
        "u": _Range(0, MAX_AMOUNT),
        "product_price": _AMOUNT,
        "total_rounds": _ROUNDS,
        "is_seller_know_cv": _SWITCH,
        "is_buyer_know_p": _SWITCH,
        "seller_message_type": _Range(words={"text": "text", "binary": "binary"}),
    },
    "ultimatum": _PRIVATE_VALUES,
    "first-price-auction": _PRIVATE_VALUES,
}
_LINKED_AMOUNTS = {"negotiation": ("player_1_value", "player_2_value"), "persuasion": ("product_price", "v")}
"""If only one of the two is set, the other keeps the ratio that was drawn."""
_SHOWN_BY = {
    **dict.fromkeys(("delta_1", "delta_2", "player_1_value", "player_2_value"), "complete_information"),
    **dict.fromkeys(("v", "u"), "is_seller_know_cv"),
    "p": "is_buyer_know_p",
}
"""The values that a game can hide from a seat, each with the switch that shows it to both."""
_SAMPLE_DRAWS = 200
"""Enough to meet a second value of every setting that a grid varies."""

SETTING_KEYS = tuple(dict.fromkeys(key for ranges in _RANGES.values() for key in ranges))


@dataclass(frozen=True)
class GameSettings:
    """The values of each setting that is set. Each combination of a family's values is one condition."""

    values: Mapping[str, Sequence[SettingValue]] = field(default_factory=dict)

    @classmethod
    def checked(cls, given: GivenSettings, families: Sequence[str], *, several: bool = False) -> "GameSettings":
        """What a user gave, or a `UsageError`. Each setting applies to those of `families` that have it.

        Only with `several` may a setting have more than one value: a list, or texts separated by commas.
        """
        values: dict[str, Sequence[SettingValue]] = {}
        for key, value in given.items() if isinstance(given, Mapping) else _pairs(given):
            key = _as_key(key)
            if key in values:
                example = f" To compare values, write {key}=A,B." if several else ""
                raise UsageError(f"{key} is set twice. Set it once.{example}")
            values[key] = _read(key, value, families, several)
        settings = cls({key: values[key] for key in SETTING_KEYS if key in values})
        for family in families:
            settings._check_together(family)
        return settings

    def __bool__(self) -> bool:
        return bool(self.values)

    def __str__(self) -> str:
        """In the form that `checked` reads."""
        return ", ".join(f"{key}={','.join(map(_spelt, values))}" for key, values in self.values.items())

    def in_words(self) -> str:
        """With "or" between values, so that 1,500 cannot be mistaken for one number."""
        return ", ".join(f"{key} {' or '.join(map(_spelt, values))}" for key, values in self.values.items())

    def conditions(self, family: str) -> list[Json]:
        """Every combination of the family's settings. With none set, that is one empty condition."""
        own = self._own(family)
        return [dict(zip(own, values, strict=True)) for values in product(*own.values())]

    def draw(self, family: str, rng: random.Random) -> list[Json]:
        """One configuration for each condition, all from the same draw."""
        conditions = self.conditions(family) if self.values else [{}]
        while True:
            drawn = FAMILIES[family].draw(rng)
            configs = [_applied(family, drawn, condition) for condition in conditions]
            # The grid shows a negotiation's values only if a deal can pay.
            if family != "negotiation" or not any(map(_is_drawn_hopeless, configs, conditions)):
                return configs

    def drawn_keys(self, family: str) -> list[str]:
        """The family's settings that still differ from one draw to the next."""
        rng = random.Random(0)
        draws = [settings_of(family, self.draw(family, rng)[0]) for _ in range(_SAMPLE_DRAWS)]
        return [key for key in draws[0] if len({each[key] for each in draws}) > 1]

    def hidden_keys(self, family: str) -> list[str]:
        """The settings that are set here, and that some of the family's games hide from a seat."""
        own = self._own(family)
        switches = {"is_buyer_know_p": [True], **own}  # no grid hides p
        return [key for key in own if key in _SHOWN_BY and not all(switches.get(_SHOWN_BY[key], [False]))]

    def without_hidden(self, family: str) -> "GameSettings":
        """These settings, with the family's `hidden_keys` left to the draw."""
        hidden = self.hidden_keys(family)
        return GameSettings({key: values for key, values in self.values.items() if key not in hidden})

    def _own(self, family: str) -> dict[str, Sequence[SettingValue]]:
        return {key: values for key, values in self.values.items() if key in _RANGES.get(family, ())}

    def _check_together(self, family: str) -> None:
        own = self._own(family)
        if (count := math.prod(map(len, own.values()))) > MAX_CONDITIONS:
            raise UsageError(f"These settings make {count:,} conditions. Give fewer values: {MAX_CONDITIONS} at most.")
        if "u" in own:
            worth = min(
                _applied(family, row, each)["v"] for row in FAMILIES[family].grid() for each in self.conditions(family)
            )
            if (highest := max(map(float, own["u"]))) >= worth:
                raise UsageError(
                    f"u, a bad unit's worth, must be below v, a good one's. Here u is {figure(highest)} and v "
                    f"{'is' if 'v' in own else 'can be drawn as'} {figure(worth)}. Lower u, or set a higher v."
                )


def settings_of(family: str, config: Json) -> dict[str, SettingValue]:
    """The value of each of the family's settings in a whole configuration."""
    return {key: config.get(key, OPEN if key == "max_rounds" else True) for key in _RANGES.get(family, ())}


def families_fitting(families: Iterable[str], role: str | None, settings: Iterable[str] | str | None) -> list[str]:
    """Those of `families` that have this role, and every key of these settings."""
    keys = {_as_key(key) for key, _ in _pairs(settings)}
    return [name for name in families if keys <= _RANGES[name].keys() and (not role or FAMILIES[name].seat(role))]


def settings_of_kind(family: str, view: Json) -> GameSettings:
    """The settings of fresh games like the one in `view`: what its player saw, but for the values."""
    seen = {key: value for key, value in settings_of(family, view).items() if key in view or key == "max_rounds"}
    linked = _LINKED_AMOUNTS.get(family, ())
    drawn = {"player_1_value", "player_2_value", *(() if seen.keys() >= set(linked) else linked)}
    return GameSettings({key: [value] for key, value in seen.items() if key not in drawn})


def describe_settings(family: str) -> dict[str, str]:
    """Each of the family's settings, with its range in words."""
    return {key: str(allowed) for key, allowed in _RANGES.get(family, {}).items()}


def _as_key(written: object) -> str:
    return str(written).strip().lower().replace("-", "_")


def _pairs(given: Iterable[str] | str | None) -> list[tuple[str, str]]:
    texts = [given] if isinstance(given, str) or not isinstance(given, Iterable | None) else given or ()
    pairs = []
    for text in (part for each in texts for part in _NEXT_SETTING.split(str(each).strip(" ,;")) if part):
        key, equals, value = text.partition("=")
        if not equals:
            raise UsageError(f"'{one_line(text, 40)}' is no setting. Write KEY=VALUE, such as max_rounds=6.")
        pairs.append((key, value))
    return pairs


def _read(key: str, given: object, families: Sequence[str], several: bool) -> list[SettingValue]:
    ranges = {family: _RANGES[family][key] for family in families if key in _RANGES.get(family, ())}
    if not ranges:
        known = dict.fromkeys(key for family in families for key in _RANGES.get(family, ()))
        owners = [family for family in _RANGES if key in _RANGES[family]]
        elsewhere = f" It belongs to {' and '.join(owners)}." if owners else ""
        raise UsageError(
            f"There is no setting '{one_line(key, 40)}' in {' or '.join(families)}.{elsewhere} "
            f"Choose from: {', '.join(known)}."
        )
    if isinstance(given, str):
        is_one_number = not several and _GROUPED_DIGITS.fullmatch(given.strip())
        parts: list[object] = [given.replace(",", "")] if is_one_number else [*given.split(",")]
    else:
        parts = list(given) if isinstance(given, Iterable) else [given]
    if not parts or (len(parts) > 1 and not several):
        fix = "Write decimals with a point, as in 0.9. Only eval compares several values."
        raise UsageError(f"{key} takes one value here, not '{one_line(given, 40)}'. {fix}")
    values = []
    for part in parts:
        for family, allowed in ranges.items():
            if (value := allowed.read(part)) is None:
                where = f" in {family}" if len(set(map(str, ranges.values()))) > 1 else ""
                commas = " Commas separate values: write 10000 and 0.9." if isinstance(given, str) and parts[1:] else ""
                raise UsageError(f"{key}{where} must be {allowed}, not '{one_line(part, 40)}'.{commas}")
        values.append(value)
    return [value for value in dict.fromkeys(values) if value is not None]


def _applied(family: str, drawn: Json, condition: Json) -> Json:
    if not condition:
        return drawn
    config = drawn | condition
    first, second = _LINKED_AMOUNTS.get(family, ("", ""))
    for fixed, follower in ((first, second), (second, first)):
        if fixed in condition and follower not in condition:
            config[follower] = round(condition[fixed] * drawn[follower] / drawn[fixed], 2)
    if "max_rounds" in condition:
        rounds = config.pop("max_rounds")
        del config["horizon_known"]
        config = horizon_fields(None if rounds == OPEN else rounds) | config
    return config


def _is_drawn_hopeless(config: Json, condition: Json) -> bool:
    is_chosen = "player_1_value" in condition and "player_2_value" in condition
    return bool(
        config["complete_information"] and config["player_1_value"] >= config["player_2_value"] and not is_chosen
    )


def _spelt(value: SettingValue) -> str:
    return str(value).lower().removesuffix(".0")
