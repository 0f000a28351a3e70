"""The CPU time that ranking a new configuration takes, and the longest that it keeps a served arena from answering."""

import random
import time
from itertools import pairwise

from glee_mcp.arena.house import FIELDS
from glee_mcp.games import GameSettings

CASES = (
    ("negotiation", "player_1_value=8000, max_rounds=6"),
    ("persuasion", "p=0.37, total_rounds=99"),
    ("ultimatum", "max_rounds=99"),
)

if __name__ == "__main__":
    for family, settings in CASES:
        [config] = GameSettings.checked(settings, [family]).draw(family, random.Random(1))
        FIELDS["house"].is_prepared(family, config)  # it reads the stored table, once for each family
        times = [time.process_time(), *(time.process_time() for _ in FIELDS["house"].prepare(family, config))]
        longest = max(after - before for before, after in pairwise(times))
        print(f"{family}, {settings}: {times[-1] - times[0]:.2f} s, longest step {longest * 1000:.0f} ms")
