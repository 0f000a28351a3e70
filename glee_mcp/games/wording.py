"""Small phrases that the families share."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from glee_mcp.games.state import State
from glee_mcp.games.types import ROUND_CAP

LATE_ROUND = 90
"""From this round on, a game with no announced limit warns that it may be cut off early."""


def figure(number: float) -> str:
    """A number as it would be typed into a move."""
    return f"{number:.15g}"


@lru_cache(maxsize=1024)
def money(amount: float) -> str:
    if abs(amount) >= 1e15:
        return f"${amount:.3g}"
    digits = f"{abs(amount):,.2f}".removesuffix(".00")
    return f"-${digits}" if amount < 0 and digits != "0" else f"${digits}"


def about(amount: float, beside: float | None = None) -> str:
    """An estimate in money: to three digits, or to as many as keep it on its own side of the amount `beside`."""
    for digits in range(3, 16):
        short = float(f"{amount:.{digits}g}")
        if beside is None or (short > beside, short < beside) == (amount > beside, amount < beside):
            break
    return money(short)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(part: float) -> str:
    """A part from 0 to 1, which is never rounded to none or all."""
    if 0 < part < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < part < 1 else f"{part:.0%}"


def percentile_in_words(percentile: float) -> str:
    """A percentile from 0 to 1 as people know it, from 0 to 100."""
    return f"percentile {percentile * 100:.0f}"


def percentile_explained(percentile: float) -> str:
    return f"{percentile_in_words(percentile)}, where 50 is typical and 100 is best"


def rounds_in_words(rounds: Sequence[int]) -> str:
    """Rising round numbers with their runs shortened, such as "rounds 1-4, 6 and 7"."""
    parts = []
    for _, pairs in groupby(enumerate(rounds), key=lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    return f"round{'s' * (len(rounds) > 1)} {joined(parts)}"


def joined(words: Sequence[str], last: str = "and") -> str:
    *most, final = words
    return f"{', '.join(most)} {last} {final}" if most else final


def listed(words: Sequence[str], last: str) -> str:
    return joined([f"'{word}'" for word in words], last)


def horizon(view: State) -> str:
    if "max_rounds" in view:
        return f"Round {view['round']} of {view['max_rounds']}."
    sooner = " (the live platform may stop a few rounds sooner)" if view["round"] >= LATE_ROUND else ""
    return f"Round {view['round']} of at most {ROUND_CAP}{sooner}."
