"""The situations in which a policy loses the most points."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glee_mcp.statistics import FEWEST_FOR_VERDICT, RunningMean
from graph_agent.analysis.sums import POINTS, rating_of
from graph_agent.analysis.tally import SITUATION, WHOLE, Cell, FamilyTally, Tally
from graph_agent.analysis.types import CostlySituation

COSTLIEST = 5
FEWEST_DEALS = FEWEST_FOR_VERDICT // 2


class _Gap(NamedTuple):
    """By how much the percentiles of a cell's games clearly fall short, and the part of all games that they are."""

    cell: Cell
    own: RunningMean
    size: float
    share: float
    behind: str | None = None


def costs(tally: Tally, policy: int, *, narrow_only: bool) -> list[CostlySituation]:
    """Against the best other policy of each situation, in the same games. With none, against its own other games."""
    found: dict[object, CostlySituation] = {}
    for family, record in tally.records[policy].items():
        gaps = _behind_others(record, policy, tally.plan.names) if record.pairs else _below_own_level(record)
        largest = {situation(*gap.cell): gap for gap in sorted(gaps, key=lambda gap: gap.size)}
        for words in sorted(largest, key=len, reverse=True):  # the same games under a longer name say nothing new
            cell, own, size, share, behind = largest[words]
            if cell[0] == SITUATION or not narrow_only:
                found[family, own.games, own.total, size] = {
                    "family": family,
                    "situation": words,
                    **rating_of(own),
                    "cost": round(POINTS * size * share),
                    "gap": round(POINTS * size),
                    "behind": behind,
                }
    return sorted(found.values(), key=lambda each: -each["cost"])[:COSTLIEST]


def situation(dimension: str, label: str) -> str:
    """A label of a breakdown, in words that need no heading."""
    label = re.sub(r"_(?=\d$)", " ", label) if dimension not in ("opponent", SITUATION) else label
    return {"role": f"as {label}", "opponent": f"against {label}"}.get(dimension, label)


def _behind_others(record: FamilyTally, policy: int, names: Sequence[str]) -> Iterator[_Gap]:
    """A gap must allow for the number of cells searched, unless the other policy is clearly ahead in the family."""
    cells = sum(len(pair.gaps) for pair in record.pairs.values())
    for other, pair in record.pairs.items():
        sign, whole = 1 if other < policy else -1, pair.changes.means["rating"]
        is_ahead = sign * whole.total > 0 and (lead := whole.estimate()) and lead.differs_from_zero(len(record.pairs))
        for cell, gaps in pair.gaps.items():
            estimate, share = gaps.estimate(), gaps.games / whole.games
            if not estimate or gaps.samples < FEWEST_DEALS or (share == 1 and cell[0] != "role"):
                continue
            if sign * estimate.mean > (estimate.raw_margin(1 if is_ahead else cells) or 0) + 1e-9:
                yield _Gap(cell, record.breakdown[cell], sign * estimate.mean, share, names[other])


def _below_own_level(record: FamilyTally) -> Iterator[_Gap]:
    for cell, mean in record.winnable.items():
        estimate, whole = mean.estimate(), record.winnable[WHOLE]
        if estimate and mean.samples >= FEWEST_DEALS and mean.games < whole.games:
            size = (whole.total - mean.total) / (whole.games - mean.games) - estimate.mean
            if estimate.mean + (estimate.raw_margin() or 0) < whole.total / whole.games - 1e-9:
                yield _Gap(cell, mean, size, mean.games / record.percentile.games)
