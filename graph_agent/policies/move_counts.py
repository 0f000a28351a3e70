"""How many of a model player's moves its model did not choose, and how many losing ones it was not allowed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NotRequired, cast

from typing_extensions import TypedDict

from glee_mcp.games import counted

_IN_ITS_PLACE = {
    "deadlock": "by the deadlock script",
    "only_candidate": "as the advisor's only candidate",
    "fallback": "by the advisor as its stand-in",
    "guard": "by the guard",
}
BY_MODELS = frozenset(("model", "hybrid", "deadlock", "only_candidate"))


class MoveCounts(TypedDict):
    """A model player's moves. `not_chosen` is the sum of the four counts after it."""

    total: int
    not_chosen: int
    deadlock: int
    only_candidate: int
    fallback: int
    guard: int
    losses_refused: int
    """Legal moves that were sent back because they would lose money. They are no part of `total`."""
    hybrid: NotRequired[int]
    """Those that the model chose among the advisor's candidates."""


def move_counts(chosen_by: Mapping[str, int], losses_refused: int) -> MoveCounts:
    """From the number of moves for each `Decision.chosen_by`. Those of a user's code around the player are not its."""
    others = {name: chosen_by.get(name, 0) for name in _IN_ITS_PLACE}
    sums = {"total": sum(chosen_by.values()) - chosen_by.get("policy", 0), "not_chosen": sum(others.values())}
    hybrid = {"hybrid": chosen_by["hybrid"]} if chosen_by.get("hybrid") else {}
    return cast(MoveCounts, {**sums, **others, "losses_refused": losses_refused, **hybrid})


def summed(parts: Iterable[MoveCounts | None]) -> MoveCounts | None:
    """None if every part is."""
    total = Counter[str]()
    for part in filter(None, parts):
        total.update(cast(Mapping[str, int], part))
    return cast(MoveCounts, dict(total)) if total else None


def moves_in_words(name: str, counts: MoveCounts) -> str:
    by_name = cast(Mapping[str, int], counts)
    causes = ", ".join(f"{by_name[key]:,} {words}" for key, words in _IN_ITS_PLACE.items() if by_name[key])
    among = f"; {counts['hybrid']:,} chosen among the advisor's" if "hybrid" in counts else ""
    helped = " So its rating includes our help." if causes or among or counts["losses_refused"] else ""
    return (
        f"{name}: {counts['not_chosen']:,} of {counted(counts['total'], 'move')} not chosen by the model"
        f"{f' ({causes})' if causes else ''}{among}; {counted(counts['losses_refused'], 'losing move')} refused."
        f"{helped}"
    )
