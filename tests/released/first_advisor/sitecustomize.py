"""Makes the advisor play the first release's moves, in every process that has this folder on its PYTHONPATH.

The advisor gets stronger from release to release. With its moves held still, everything else that goes into `eval`'s
numbers can be compared with the first release's. A turn that the release did not meet gets today's move.
"""

import hashlib
import json
import os
from pathlib import Path

from glee_mcp.advisor.registry import ADVISORS

RECORDING = os.environ.get("RECORD_MOVES_IN")
"""A file to which the advisor's own moves are added instead."""
MOVES = {} if RECORDING else json.loads((Path(__file__).parents[1] / "data/eval/moves.json").read_bytes())


def as_released(analyse):
    def analysis(view, me):
        found = analyse(view, me)
        turn = hashlib.sha256(json.dumps([view, me], sort_keys=True).encode()).hexdigest()[:12]
        if RECORDING:
            with Path(RECORDING).open("a", encoding="utf-8") as log:
                print(json.dumps([turn, found.move]), file=log)
        found.move = MOVES.get(turn, found.move)
        return found

    return analysis


ADVISORS.update({family: as_released(ADVISORS[family]) for family in ("bargaining", "negotiation", "persuasion")})
