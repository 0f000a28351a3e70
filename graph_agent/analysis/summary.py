"""A run's result as plain JSON: what `evaluate` returns, `--json` prints, and the tables and the report show."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import comb, inf
from statistics import fmean
from typing import cast

from glee_mcp.arena.house import Field
from glee_mcp.games import FAMILIES, MEASURES
from glee_mcp.statistics import FEWEST_FOR_VERDICT, Mean, average
from graph_agent.analysis.costs import costs
from graph_agent.analysis.sums import in_points, rating_of
from graph_agent.analysis.tally import SITUATION, WHOLE, FamilyTally, PairTally, Tally
from graph_agent.analysis.types import (
    Comparison,
    Difference,
    EvalSummary,
    FamilyDifference,
    FamilyRating,
    PolicyRating,
    Rating,
    Standing,
    WorstGame,
)
from graph_agent.analysis.worst_games import told
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.scores import Score
from graph_agent.models.reply_counts import ReplyOutcome, reply_counts
from graph_agent.models.usage import Usage
from graph_agent.policies.move_counts import summed

FORMAT = 1
LISTED_CAUSES = 10


def summarise(tally: Tally, usage: Sequence[Usage], stopped: str | None) -> EvalSummary:
    plan = tally.plan
    policies = [_policy(tally, place, used) for place, used in enumerate(usage)]
    comparisons = [_comparison(tally, *pair) for pair in plan.pairs()]
    summary: EvalSummary = {
        "format": FORMAT,
        "field": plan.field,
        "field_version": plan.field_version,
        "round_robin": plan.round_robin,
        "seed": plan.seed,
        "games": plan.games,
        "settings": {key: list(values) for key, values in plan.settings.values.items()},
        "role": plan.role,
        "unassisted": plan.unassisted,
        "opponent": plan.names[-1] if plan.has_rival else plan.opponent_kind,
        "stopped": stopped,
        "standings": _standings(policies[: len(plan.tested)], comparisons),
        "skipped": [],
        "gate": None,
        "policies": policies[: len(plan.tested)],
        "comparisons": comparisons,
        "by_keys": tally.groups.keys,
        "by": tally.groups.group_records(),
        "effects": tally.groups.effect_records(),
        "usage": sum(usage, Usage()).totals(),
    }
    figures = {policy["name"]: policy["families"] for policy in policies}
    for record in (*summary["by"], *summary["effects"]):
        record["only"] = figures[record["policy"]][record["family"]]["only"]
    if plan.learners:
        summary["learners"] = list(plan.learners)
    if plan.dataset:
        summary["dataset"] = plan.dataset
    if tally.myopic_games:
        summary["myopic_games"] = tally.myopic_games
    if plan.has_rival:
        summary["rival"] = policies[-1]
    if plan.round_robin:
        summary["head_to_head"] = [_comparison(tally, *pair, head_to_head=True) for pair in plan.pairs()]
    return summary


def add_adjusted(summary: EvalSummary, estimate: Callable[[str, int], Mean | None]) -> None:
    """`estimate` takes a family and a policy's place. Pairing has adjusted the differences already, so they stay."""
    for place, policy in enumerate(summary["policies"]):
        estimates = {family: estimate(family, place) for family in policy["families"]}
        policy["adjusted"] = in_points(average([*estimates.values()]))
        for family, figures in policy["families"].items():
            figures["adjusted"] = in_points(estimates[family])
    for pair in summary["comparisons"]:
        for part in (pair, *pair["families"].values()):
            part["adjusted"] = cast(Difference, {k: v for k, v in part.items() if k in Difference.__required_keys__})


def _policy(tally: Tally, place: int, usage: Usage) -> PolicyRating:
    plan, records, chosen = tally.plan, tally.records[place], dict(tally.plan.settings.values)
    overall = average([record.percentile.estimate() for record in records.values()])
    faults = [each for record in records.values() for each in record.causes.values()]
    replies = sum((record.replies for record in records.values()), Counter[ReplyOutcome]())
    policy: PolicyRating = {
        "name": plan.names[place],
        **in_points(overall),  # type: ignore[typeddict-item]
        "games": sum(record.percentile.games for record in records.values()),
        "deals": sum(record.percentile.samples for record in records.values()),
        "families": {
            family: _family(record, FAMILIES[family].only_draws(chosen)) for family, record in records.items()
        },
        "costliest": costs(tally, place, narrow_only=True),
        "largest_costs": costs(tally, place, narrow_only=False),
        "faults": sorted(faults, key=lambda fault: -fault["count"])[:LISTED_CAUSES],
        "worst_games": [_worst_game(*game, plan.house) for record in records.values() for game in record.worst.items()],
        "usage": usage.totals(),
        "replies": reply_counts(replies),
    }
    if moves := summed(record.moves for record in records.values()):
        policy["moves"] = moves
    return policy


def _family(record: FamilyTally, only: str | None) -> FamilyRating:
    breakdown: dict[str, dict[str, Rating]] = {dimension: {} for dimension, _ in record.breakdown}
    for (dimension, label), cell in sorted(record.breakdown.items()):
        breakdown[dimension][label] = rating_of(cell)
    for dimension in (SITUATION, WHOLE[0]):
        breakdown.pop(dimension, None)
    columns = record.sums.columns()
    figures: FamilyRating = {
        **rating_of(record.percentile),
        **{name: columns[name] for name in MEASURES},  # type: ignore[typeddict-item]
        "undefined": {name: columns[f"{name}_undefined"] for name in MEASURES},
        "theory": {name: columns[f"{name}_theory"] for name in MEASURES},
        "only": None if record.counts["hopeless"] else only,  # the settings of merged runs may be another policy's
        "illegal_moves": record.counts["illegal"],
        "exceptions": record.counts["exception"],
        "timeouts": record.counts["timeout"],
        "forfeits": record.counts["forfeits"],
        "void": record.counts["void"],
        "void_by_refusal": record.counts["void_by_refusal"],
        "breakdown": breakdown,
    }
    if record.moves:
        replies, losses = record.replies, record.moves["losses_refused"]
        figures["sent_back"] = {"no_move": replies["no_move"], "unfinished": replies["unfinished"], "loss": losses}
    return figures


def _standings(policies: Sequence[PolicyRating], comparisons: Sequence[Comparison]) -> list[Standing]:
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
    return True, -fmean(known) if known else inf


def _worst_game(draw: Draw, row: Score, house: Field | None) -> WorstGame:
    assert row.record and row.percentile is not None
    scenario = row.record.scenario
    faults = list(dict.fromkeys(map(tuple, row.faults)))[-LISTED_CAUSES:]
    return {
        "family": scenario.family,
        "game": draw.number,
        "game_id": row.game_id,
        "match_id": row.match_id,
        "role": FAMILIES[scenario.family].role(row.player),
        "opponent": row.opponent,
        "config": scenario.config,
        "payoff": row.payoff,
        "percentile": round(row.percentile, 4),
        "faults": [{"kind": kind, "round": at, "cause": cause} for kind, at, cause in faults],
        **told(row.record, row.player, house, row.faults),
    }


def _comparison(tally: Tally, first: int, second: int, head_to_head: bool = False) -> Comparison:
    """Game by game on the games that both played. In a family with none, each one's own games count, unpaired."""
    plan, tallies = tally.plan, tally.head_to_head if head_to_head else tally.pairs
    names, pairs = (plan.names[first], plan.names[second]), comb(len(plan.tested), 2)
    estimates: dict[str, Mean | None] = {}
    deals: dict[str, int] = {}
    families: dict[str, FamilyDifference] = {}
    for family in plan.families:
        pair = tallies.get((first, second, family)) or PairTally()
        deals[family] = pair.deals
        if pair.deals or head_to_head:
            estimates[family] = (pair.shared if pair.deals else pair.apart).difference()
        else:
            own = (tally.records[policy][family].percentile for policy in (first, second))
            estimates[family] = pair.apart.difference_of(*own)
        fractional = tally.records[first][family].sums.fractional | tally.records[second][family].sums.fractional
        measures = {name: pair.changes.difference(name, fractional) for name in MEASURES}
        families[family] = {**_difference(names, estimates[family], pairs, [pair.deals]), "measures": measures}
    # In merged runs, one of the two may not have entered a family that others played.
    counted = [
        family
        for family in plan.families
        if all(tally.records[policy][family].counts for policy in (first, second))
        or not any(records[family].counts for records in tally.records)
    ]
    overall = average([estimates[family] for family in counted])
    return {
        "first": names[0],
        "second": names[1],
        **_difference(names, overall, pairs, [deals[family] for family in counted]),
        "families": families,
    }


def _difference(names: tuple[str, str], estimate: Mean | None, pairs: int, deals: list[int]) -> Difference:
    """The first policy's house rating less the second's. `deals` has those that they shared in each family."""
    paired, better = bool(deals) and all(deals), None
    margin = estimate.raw_margin(pairs) if estimate and estimate.samples >= FEWEST_FOR_VERDICT else None
    if estimate is None or margin is None:
        verdict = "too few rated games to tell"
    else:
        better = names[estimate.mean < 0] if estimate.differs_from_zero(pairs) else None
        verdict = f"{better} is better" if better else "no clear difference"
        if not paired:
            verdict += " (unpaired)"
        elif not better and not margin:
            verdict = "the same in every game"
    points = in_points(estimate, 0, pairs)
    return {
        "difference": points["rating"],
        "stderr": points["stderr"],
        "interval": points["interval"],
        "better": better,
        "verdict": verdict,
        "judged": margin is not None,
        "paired": paired,
        "deals": sum(deals),
    }
