import pytest

from benchmarks.field_tricks import LIMITS, TRICKS, ratings
from glee_mcp.arena.house import FIELDS

NAMED = {
    "bargaining": ("always accept, offer half", "always wait, demand 70%", "always demand 99%, accept half"),
    "negotiation": ("always accept a profit, claim 99%", "always wait, claim 80%", "always demand 99%, accept half"),
    "persuasion": ("always lie, always buy", "always lie, buy on praise"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("family", "trick"), [(family, trick) for family in NAMED for trick in NAMED[family]])
def test_a_cheap_trick_does_not_rate_well(family, trick):
    rated = ratings(FIELDS["house"], family, TRICKS[family][trick], 1500)
    assert sum(rated) / len(rated) < LIMITS[family]
