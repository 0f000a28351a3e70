"""Game settings: a checked, partial configuration. What it leaves open is drawn from the family's grid."""

import math
import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import Any

from glee_mcp.errors import UsageError
from glee_mcp.games.registry import FAMILIES
from glee_mcp.games.setting import OPEN, SettingValue, spelt
from glee_mcp.games.state import horizon_fields
from glee_mcp.games.types import Drawing, Json
from glee_mcp.text import one_line

GivenSettings = Mapping[str, object] | Iterable[str] | str | None
"""Values by key, or texts such as "max_rounds=6, player_1_value=8000"."""

MAX_CONDITIONS = 256

_NEXT_SETTING = re.compile(r"[,;\s]+(?=[A-Za-z_][\w-]*\s*=)")
_GROUPED_DIGITS = re.compile(r"\$?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_SAMPLE_DRAWS = 200
"""Enough to meet a second value of every setting that a grid varies."""


def setting_keys(families: Iterable[str] = FAMILIES) -> list[str]:
    """The settings that any of these families has."""
    return list(dict.fromkeys(key for name in families for key in FAMILIES[name].settings))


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
        settings = cls({key: values[key] for key in setting_keys() if key in values})
        for family in families:
            settings._check_together(family)
        return settings

    def __bool__(self) -> bool:
        return bool(self.values)

    def __str__(self) -> str:
        """In the form that `checked` reads."""
        return ", ".join(f"{key}={','.join(map(spelt, values))}" for key, values in self.values.items())

    def in_words(self) -> str:
        """With "or" between values, so that 1,500 cannot be mistaken for one number."""
        return ", ".join(f"{key} {' or '.join(map(spelt, values))}" for key, values in self.values.items())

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
            if not any(map(FAMILIES[family].must_redraw, configs, conditions)):
                return configs

    def drawn_keys(self, family: str) -> list[str]:
        """The family's settings that still differ from one draw to the next."""
        rng = random.Random(0)
        draws = [settings_of(family, self.draw(family, rng)[0]) for _ in range(_SAMPLE_DRAWS)]
        return [key for key in draws[0] if len({each[key] for each in draws}) > 1]

    def hidden_keys(self, family: str) -> list[str]:
        """The settings that are set here, and that some of the family's games hide from a seat."""
        own = self._own(family)
        settings = FAMILIES[family].settings

        def can_hide(key: str) -> bool:
            if (switch := settings[key].shown_by) is None:
                return False
            return not all(own.get(switch) or [config.get(switch, True) for config in FAMILIES[family].grid()])

        return list(filter(can_hide, own))

    def without_hidden(self, family: str) -> "GameSettings":
        """These settings, with the family's `hidden_keys` left to the draw."""
        hidden = self.hidden_keys(family)
        return GameSettings({key: values for key, values in self.values.items() if key not in hidden})

    def _own(self, family: str) -> dict[str, Sequence[SettingValue]]:
        return {key: values for key, values in self.values.items() if key in FAMILIES[family].settings}

    def _check_together(self, family: str) -> None:
        own = self._own(family)
        if (count := math.prod(map(len, own.values()))) > MAX_CONDITIONS:
            raise UsageError(f"These settings make {count:,} conditions. Give fewer values: {MAX_CONDITIONS} at most.")
        configs = (_applied(family, row, each) for row in FAMILIES[family].grid() for each in self.conditions(family))
        FAMILIES[family].check_settings(configs, own)


def settings_of(family: str, config: Mapping[str, Any]) -> dict[str, SettingValue]:
    """The value of each of the family's settings in a whole configuration."""
    return {key: config.get(key, setting.default) for key, setting in FAMILIES[family].settings.items()}


def families_fitting(families: Iterable[str], role: str | None, settings: Iterable[str] | str | None) -> list[str]:
    """Those of `families` that have this role, and every key of these settings."""
    keys = {_as_key(key) for key, _ in _pairs(settings)}
    return [
        name for name in families if keys <= FAMILIES[name].settings.keys() and (not role or FAMILIES[name].seat(role))
    ]


def settings_of_kind(family: str, view: Json) -> GameSettings:
    """The settings of fresh games like the one in `view`: what its player saw, but for the values."""
    seen = _seen_settings(family, view)
    linked = FAMILIES[family].linked_settings
    drawn = {"player_1_value", "player_2_value", *(() if seen.keys() >= set(linked) else linked)}
    return GameSettings({key: [value] for key, value in seen.items() if key not in drawn})


def chances_of_hidden(family: str, view: Mapping[str, Any], key: str, drawn: Drawing) -> Mapping[float, float]:
    """The chance of each value of the setting `key`, which `view` hides. Empty if it was chosen, and so can be any."""
    if key in drawn["chosen"]:
        return {}
    seen = tuple(_seen_settings(family, view).items())
    return _chances(family, seen, key, tuple(drawn["chosen"]), drawn["deal_possible"])


@lru_cache(maxsize=64)
def _chances(
    family: str, seen: tuple[tuple[str, SettingValue], ...], key: str, chosen: tuple[str, ...], deal_possible: bool
) -> Mapping[float, float]:
    condition = {name: value for name, value in seen if name in chosen}
    counts = Counter(
        config[key]
        for config in (_applied(family, row, condition) for row in FAMILIES[family].grid())
        if settings_of(family, config).items() >= set(seen)
        and (not deal_possible or FAMILIES[family].allows_deal(config))
    )
    return {value: count / counts.total() for value, count in counts.items()}


def _seen_settings(family: str, view: Mapping[str, Any]) -> dict[str, SettingValue]:
    return {key: value for key, value in settings_of(family, view).items() if key in view or key == "max_rounds"}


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
    ranges = {family: FAMILIES[family].settings[key] for family in families if key in FAMILIES[family].settings}
    if not ranges:
        known = setting_keys(families)
        owners = [name for name, family in FAMILIES.items() if key in family.settings]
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
        for family, setting in ranges.items():
            if (value := setting.read(part)) is None:
                where = f" in {family}" if len({each.allowed() for each in ranges.values()}) > 1 else ""
                commas = " Commas separate values: write 10000 and 0.9." if isinstance(given, str) and parts[1:] else ""
                raise UsageError(f"{key}{where} must be {setting.allowed()}, not '{one_line(part, 40)}'.{commas}")
        values.append(value)
    return [value for value in dict.fromkeys(values) if value is not None]


def _applied(family: str, drawn: Json, condition: Json) -> Json:
    if not condition:
        return drawn
    config = drawn | condition
    first, second = FAMILIES[family].linked_settings or ("", "")
    for fixed, follower in ((first, second), (second, first)):
        if fixed in condition and follower not in condition:
            config[follower] = round(condition[fixed] * drawn[follower] / drawn[fixed], 2)
    if "max_rounds" in condition:
        rounds = config.pop("max_rounds")
        config.pop("horizon_known", None)
        config = horizon_fields(None if rounds == OPEN else rounds) | config
    return config
