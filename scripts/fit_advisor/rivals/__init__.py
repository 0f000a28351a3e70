"""Opponents for fitting only. They are loose where the house is tight, so that the advisor does not learn one field.

Each draws its numbers from wide ranges around what the 2026 competition's logs and papers report.
"""

import random
from collections.abc import Sequence
from dataclasses import replace

from glee_mcp.arena.house import FIELDS, Field
from glee_mcp.arena.house.opponents import OpponentKind, OpponentMix
from scripts.fit_advisor.rivals import bargainers, crowd, negotiators, persuaders

MIXES = {
    "bargaining": (bargainers.MIX, crowd.MIX),
    "negotiation": (negotiators.MIX, crowd.MIX),
    "persuasion": (persuaders.MIX,),
}


def randomised_field(seed: int) -> Field:
    """A varied house with rivals in 30% to 70% of the seats. A family's mixes of rivals share those evenly."""
    house, share = FIELDS["house"].varied(seed), random.Random(seed).uniform(0.3, 0.7)

    def seat(ours: Sequence[OpponentKind], theirs: Sequence[Sequence[OpponentKind]]) -> list[OpponentKind]:
        parts = [(ours, 1 - share), *((kinds, share / len(theirs)) for kinds in theirs)]
        return [replace(kind, share=kind.share * part) for kinds, part in parts for kind in kinds]

    def mixed(ours: OpponentMix, theirs: Sequence[OpponentMix]) -> OpponentMix:
        firsts, seconds = [mix.first for mix in theirs], [mix.second for mix in theirs]
        return OpponentMix(seat(ours.first, firsts), seat(ours.second, seconds))

    mixes = {family: mixed(house.mixes[family], rivals) for family, rivals in MIXES.items()}
    return Field("randomised", f"{house.version}+rivals", mixes, frozen=False)
