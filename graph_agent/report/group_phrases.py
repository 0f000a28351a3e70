"""The records of `--by` in words, the same in the terminal and in the report."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from glee_mcp.games import FAMILIES, Json, counted
from graph_agent.analysis.groups import GROUP_MEASURES
from graph_agent.evaluation.scores import MYOPIC
from graph_agent.report import phrases

TITLES = {name: name.replace("_", " ") for name in GROUP_MEASURES}


def split(records: Iterable[Json], heading: Callable[[Json], str]) -> dict[str, list[Json]]:
    """The records under each heading, in their order."""
    parts = defaultdict(list)
    for record in records:
        parts[heading(record)].append(record)
    return dict(parts)


def spelt(value: object) -> str:
    """As it is typed after `--set`."""
    return (
        str(value).lower() if isinstance(value, bool) else f"{value:.10g}" if isinstance(value, float) else str(value)
    )


def combination(record: Json, keys: Sequence[str], *, named: bool = True) -> str:
    """The record's value of each key that it has."""
    return ", ".join(f"{key} " * named + spelt(record[key]) for key in keys if record[key] is not None) or "all games"


def who(record: Json) -> str:
    return f"{record['policy']} in {record['family']}"


def change(effect: Json) -> str:
    return f"{effect['key']} {spelt(effect['value'])} minus {spelt(effect['baseline'])}"


def number(record: Json, name: str, suffix: str = "") -> str:
    """A measure, or an end of its interval. An effect has a sign."""
    value = record[name + suffix]
    if value is None:
        return "-"
    text = _size(name, value)
    if suffix and "baseline" in record and value < 0 and is_clear(record, name):
        return f"-{text.lstrip('-')}"  # also if it rounds to zero, or the interval would seem to hold that
    return f"+{text}" if "baseline" in record and not text.startswith("-") else text


def with_margin(record: Json, name: str, sign: str = "+/-") -> str:
    """A measure, with the longer side of its 95% interval if it has one."""
    value, low, high = (record[name + suffix] for suffix in ("", "_low", "_high"))
    return number(record, name) + ("" if low is None else f" {sign}{_size(name, max(value - low, high - value))}")


def interval(record: Json, name: str) -> str:
    has_one = record[f"{name}_low"] is not None
    return f"{number(record, name, '_low')} to {number(record, name, '_high')}" if has_one else "-"


def is_clear(effect: Json, name: str) -> bool:
    return effect[f"{name}_low"] is not None and (effect[f"{name}_low"] > 0 or effect[f"{name}_high"] < 0)


def finding(effect: Json, name: str) -> str:
    """What an effect shows, and of which pairs it is if some are left out."""
    if effect[name] is None:
        return "undefined"
    if effect[f"{name}_low"] is None:
        words = "too few deals to tell"
    elif is_clear(effect, name):
        words = "higher" if effect[name] > 0 else "lower"
    else:
        words = "no change" if effect[f"{name}_low"] == effect[f"{name}_high"] else "no clear effect"
    undefined = effect[f"{name}_undefined"]
    return f"{words}, in {counted(effect['pairs'] - undefined, 'pair')}" if undefined else words


def left_out(records: Sequence[Json]) -> list[str]:
    """For each measure that is undefined in some of the games, or pairs of games, what its figures are of."""
    notes = []
    for family, own in split(records, lambda record: record["family"]).items():
        for name, title in TITLES.items():
            undefined = sum(record[f"{name}_undefined"] for record in own)
            if not undefined or all(record[name] is None for record in own):
                continue
            if "baseline" in own[0]:
                so = "its effect is that in the pairs in which both games have it"
            else:
                so = f"its means leave out {phrases.games(undefined)}"
            when = _undefined_when(family, name, any(record.get(MYOPIC) for record in own))
            notes.append(f"In {family}, {title} is undefined {when}, so {so}.")
    return notes


def _undefined_when(family: str, name: str, has_myopic: bool) -> str:
    if when := FAMILIES[family].undefined_when.get(name):
        return when
    return "with a myopic buyer or in a void game" if has_myopic and name == "rating" else "in a void game"


def _size(name: str, value: float) -> str:
    return str(round(value)) if name == "rating" else phrases.measure(round(value, 3) + 0.0)
