"""How many of a model's replies held no move, and the warning for a run in which most did not."""

from collections import Counter
from typing import Literal

from typing_extensions import TypedDict

ReplyOutcome = Literal["move", "no_move", "unfinished", "refusal"]
"""A reply with a move, legal or not; an answer without one; a reply that was cut off; a refusal by the provider."""


class ReplyCounts(TypedDict):
    """A model's replies in a run. Those `without_move` include the `unfinished` and the `refused` ones."""

    total: int
    without_move: int
    unfinished: int
    refused: int
    mostly_without_move: bool


def reply_counts(outcomes: Counter[ReplyOutcome]) -> ReplyCounts:
    without_move = outcomes.total() - outcomes["move"]
    return ReplyCounts(
        total=outcomes.total(),
        without_move=without_move,
        unfinished=outcomes["unfinished"],
        refused=outcomes["refusal"],
        mostly_without_move=without_move > outcomes["move"],
    )


def no_move_warning(name: str, counts: ReplyCounts | None, wanted: str = "move") -> str | None:
    """What to say before the result of the model `name`, if most of its replies lacked what was `wanted`."""
    if not counts or not counts["mostly_without_move"]:
        return None
    words = [
        f"Warning: {counts['without_move']:,} of {counts['total']:,} replies of {name} held no {wanted}, "
        "so the result says little about its skill."
    ]
    if counts["unfinished"]:
        words.append(f"Cut off at the token limit: {counts['unfinished']:,}. Raise max_tokens; thinking counts too.")
    if counts["refused"]:
        words.append(f"Refused by the provider: {counts['refused']:,}.")
    return " ".join(words)
