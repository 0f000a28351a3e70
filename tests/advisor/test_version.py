import hashlib
import json
import random

from glee_mcp.advisor import VERSION, strategy
from glee_mcp.games import FAMILIES
from tests.games.playouts import playout

DIGESTS = {
    "advisor-1": "adbfe96e8271ce4f",
    "advisor-2": "2b698a2a0c83d97f",
    "advisor-3": "7b669c3393bf6400",
    "advisor-4": "39c4c3dfb8f877a8",
    "advisor-5": "6d5e44ff9769f746",
    "advisor-6": "43067b16ef5b4d3d",
}
"""When the advisor's moves change, give it a new VERSION and add its digest here."""


def test_the_advisors_moves_change_only_with_its_version():
    moves = [
        strategy(match.pending("game"))
        for name in ("bargaining", "negotiation", "persuasion", "ultimatum", "first-price-auction")
        for seed in range(4)
        for match in playout(name, FAMILIES[name].draw(random.Random(seed)), seed, stubborn=seed == 0)
        if not match.over
    ]
    assert hashlib.sha256(json.dumps(moves, sort_keys=True).encode()).hexdigest()[:16] == DIGESTS[VERSION]
