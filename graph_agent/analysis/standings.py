"""The policies from best to worst, and who is clearly below the leader."""

import math
from collections.abc import Sequence
from statistics import fmean

from graph_agent.analysis.types import Comparison, PolicyRating, Standing


def standings(policies: Sequence[PolicyRating], comparisons: Sequence[Comparison]) -> list[Standing]:
    """Equal ratings share a place. A policy with no overall rating has none, and comes last."""
    ranked = sorted(policies, key=_order)
    leader, ratings = ranked[0]["name"], [policy["rating"] for policy in ranked]
    against_leader = {
        each["second"] if each["first"] == leader else each["first"]: each
        for each in comparisons
        if leader in (each["first"], each["second"])
    }
    table: list[Standing] = []
    for policy, rating in zip(ranked, ratings, strict=True):
        comparison = against_leader.get(policy["name"])
        table.append(
            {
                "place": None if rating is None else ratings.index(rating) + 1,
                "name": policy["name"],
                "rating": rating,
                "clearly_below_leader": comparison["better"] == leader if comparison and comparison["judged"] else None,
            }
        )
    return table


def _order(policy: PolicyRating) -> tuple[bool, float]:
    if policy["rating"] is not None:
        return False, -policy["rating"]
    known = [figures["rating"] for figures in policy["families"].values() if figures["rating"] is not None]
    return True, -fmean(known) if known else math.inf
