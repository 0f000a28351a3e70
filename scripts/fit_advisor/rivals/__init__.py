"""Opponents for fitting only. They are loose where the house is tight, so that the advisor does not learn one field.

Each draws its numbers from wide ranges around what the 2026 competition's logs and papers report.
"""

import random
from collections.abc import Sequence
from dataclasses import replace

from glee_mcp.arena.house import FIELDS, Field
from glee_mcp.arena.house.opponents import OpponentKind, OpponentMix
from glee_mcp.games import PLATFORM_FAMILIES
from scripts.fit_advisor.rivals import bargainers, negotiators, persuaders

MIXES = {"bargaining": bargainers.MIX, "negotiation": negotiators.MIX, "persuasion": persuaders.MIX}


def randomised_field(seed: int, rival_share: float | None = None) -> Field:
    """A varied house with rivals mixed in: `rival_share` of the seats, or else between 30% and 70%."""
    house = FIELDS["house"].varied(seed)
    share = random.Random(seed).uniform(0.3, 0.7) if rival_share is None else rival_share

    def seat(ours: Sequence[OpponentKind], theirs: Sequence[OpponentKind]) -> list[OpponentKind]:
        parts = ((ours, 1 - share), (theirs, share))
        return [replace(kind, share=kind.share * part) for kinds, part in parts if part for kind in kinds]

    def mixed(ours: OpponentMix, theirs: OpponentMix) -> OpponentMix:
        return OpponentMix(seat(ours.first, theirs.first), seat(ours.second, theirs.second))

    mixes = {family: mixed(house.mixes[family], MIXES[family]) for family in PLATFORM_FAMILIES}
    return Field("randomised", f"{house.version}+rivals", mixes, frozen=False)
