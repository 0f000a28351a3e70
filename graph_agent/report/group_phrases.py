"""The records of `--by` in words, the same in the terminal and in the report."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from glee_mcp.games import MEASURES, SHARES, Json
from graph_agent.analysis.sums import FIGURES
from graph_agent.analysis.types import Difference, MeasureDifference
from graph_agent.report import phrases

TITLES = {name: phrases.title(name) for name in FIGURES}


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
    known = [key for key in dict.fromkeys(keys) if record.get(key) is not None]
    return ", ".join(f"{key} " * named + spelt(record[key]) for key in known) or "all games"


def as_role(effect: Json) -> str:
    return f"as {phrases.title(effect['role']).title()}" if effect["role"] else "overall"


def as_effect(differences: Mapping[str, Difference | MeasureDifference]) -> Json:
    """Two policies' differences by name, as a flat record like that of an effect."""
    record: Json = {"baseline": None}
    for name, each in differences.items():
        low, high = each["interval"] or (None, None)
        record |= {name: each["difference"], f"{name}_stderr": each["stderr"], f"{name}_deals": each["deals"]}
        record |= {f"{name}_low": low, f"{name}_high": high}
    return record


def who(record: Json) -> str:
    return f"{record['policy']} in {record['family']}"


def change(effect: Json) -> str:
    return f"{effect['key']} {spelt(effect['value'])} minus {spelt(effect['baseline'])}"


def number(record: Json, name: str) -> str:
    """A measure. An effect has a sign."""
    text = "-" if record[name] is None else _size(name, record[name])
    return f"+{text}" if "baseline" in record and not text.startswith("-") else text


def with_margin(record: Json, name: str, sign: str = "+/-") -> str:
    """A measure, with the longer side of its 95% interval; or with its ends, where that side would pass 0 or 1."""
    value, low, high = (record[name + suffix] for suffix in ("", "_low", "_high"))
    if low is None:
        return number(record, name)
    margin = max(value - low, high - value)
    if name in SHARES and "baseline" not in record and margin > min(value, 1 - value):
        return f"{number(record, name)} ({low:.2f}-{high:.2f})"
    return f"{number(record, name)} {sign}{_size(name, margin)}"


def is_clear(effect: Json, name: str) -> bool:
    return effect[f"{name}_low"] is not None and (effect[f"{name}_low"] > 0 or effect[f"{name}_high"] < 0)


def defined(records: Sequence[Json]) -> list[str]:
    """The figures that any of the records has."""
    return [name for name in FIGURES if any(record.get(name) is not None for record in records)]


def left_out(records: Sequence[Json]) -> list[str]:
    """For each family, the games or pairs of games that its figures are not of."""
    notes = []
    for family, own in split(records, lambda record: record["family"]).items():
        is_effect = "baseline" in own[0]
        whole = [record for record in own if not (is_effect and record["role"])] or own
        names = [name for name in MEASURES if name == "own_gain" or name in defined(own)]
        counts = {name: sum(record[f"{name}_undefined"] for record in whole) for name in names}
        parts = [f"all but {own[0]['only']}"] if own[0]["only"] else []
        if parts := parts + phrases.undefined(family, counts, "pair" if is_effect else "game"):
            notes.append(f"Left out in {family}: {'; '.join(parts)}.")
    return notes


def _size(name: str, value: float) -> str:
    return str(round(value)) if name == "rating" else phrases.measure(round(value, 3) + 0.0)
