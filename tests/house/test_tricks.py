import pytest

from benchmarks.field_tricks import LIMITS, TRICKS, ratings
from glee_mcp.arena.house import FIELDS

BEST = {
    "bargaining": "always accept, demand 60%",
    "negotiation": "always demand 70%",
    "persuasion": "always lie, in new words for each dud, buy on praise",
}
"""Each family's highest-rated trick. The default suite plays these, and the slow suite all the others."""

CASES = [
    pytest.param(family, trick, marks=() if trick == BEST[family] else pytest.mark.slow)
    for family, tricks in TRICKS.items()
    for trick in {BEST[family]: None, **tricks}
]


@pytest.mark.parametrize(("family", "trick"), CASES)
def test_no_cheap_trick_rates_well(family, trick):
    rated = ratings(FIELDS["house"], family, TRICKS[family][trick], 1500)
    assert sum(rated) / len(rated) < LIMITS[family]
