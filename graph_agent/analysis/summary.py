"""A run's result as plain JSON: what `evaluate` returns, `--json` prints, and the tables and the report show."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from math import comb

from glee_mcp.arena.house import Field, game_rating
from glee_mcp.games import FAMILIES
from glee_mcp.statistics import FEWEST_FOR_VERDICT, Mean, average
from graph_agent.analysis.standings import standings
from graph_agent.analysis.tally import SITUATION, FamilyTally, PairTally, Tally
from graph_agent.analysis.types import (
    AdjustedRating,
    Comparison,
    CostlySituation,
    Difference,
    EvalSummary,
    FamilyRating,
    FaultTotal,
    PolicyRating,
    Rating,
    Uncertainty,
    WorstGame,
)
from graph_agent.analysis.worst_games import told
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.scores import Score
from graph_agent.models.reply_counts import ReplyOutcome, reply_counts
from graph_agent.models.usage import Usage
from graph_agent.policies.move_counts import summed

FORMAT = 1
POINTS = game_rating(1) - game_rating(0)
"""Rating points between the lowest percentile and the highest."""
COSTLIEST = 5
LISTED_CAUSES = 10


def summarise(tally: Tally, usage: Sequence[Usage], stopped: str | None) -> EvalSummary:
    plan = tally.plan
    policies = [_policy(*parts, plan.house) for parts in zip(plan.names, tally.records, usage, strict=True)]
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
        "standings": standings(policies[: len(plan.tested)], comparisons),
        "skipped": [],
        "gate": None,
        "policies": policies[: len(plan.tested)],
        "comparisons": comparisons,
        "by_keys": tally.groups.keys,
        "by": tally.groups.group_records(),
        "effects": tally.groups.effect_records(),
        "usage": sum(usage, Usage()).totals(),
    }
    if plan.dataset:
        summary["dataset"] = plan.dataset
    if tally.myopic_games:
        summary["myopic_games"] = tally.myopic_games
    if plan.has_rival:
        summary["rival"] = policies[-1]
    if plan.round_robin:
        summary["head_to_head"] = [_comparison(tally, *pair, head_to_head=True) for pair in plan.pairs()]
    return summary


def add_adjusted(summary: EvalSummary, estimate: Callable[[str, int, int | None], Mean | None]) -> None:
    """`estimate` takes a family, a policy's place, and the place of one to subtract or None."""

    def rating(found: Mean | None) -> AdjustedRating:
        points, uncertainty = _in_points(found, game_rating(0))
        return {"rating": points, **uncertainty}

    places = {policy["name"]: place for place, policy in enumerate(summary["policies"])}
    for policy in summary["policies"]:
        estimates = [estimate(family, places[policy["name"]], None) for family in policy["families"]]
        policy["adjusted"] = rating(average(estimates))
        for figures, found in zip(policy["families"].values(), estimates, strict=True):
            figures["adjusted"] = rating(found)
    for pair in summary["comparisons"]:
        names = pair["first"], pair["second"]
        estimates = [estimate(family, places[names[0]], places[names[1]]) for family in pair["families"]]
        for part, found in zip([pair, *pair["families"].values()], [average(estimates), *estimates], strict=True):
            part["adjusted"] = _difference(names, found, comb(len(places), 2), [part["deals"]])


def _policy(name: str, records: dict[str, FamilyTally], usage: Usage, house: Field | None) -> PolicyRating:
    overall = average([record.percentile.estimate() for record in records.values()])
    faults = [
        FaultTotal(family=family, kind=each.kind, example=each.example, first_game=each.first_game, count=each.count)
        for family, record in records.items()
        for each in record.causes.values()
    ]
    replies = sum((record.replies for record in records.values()), Counter[ReplyOutcome]())
    policy: PolicyRating = {
        "name": name,
        **_rating(overall, sum(record.percentile.games for record in records.values())),  # type: ignore[typeddict-item]
        "deals": sum(record.percentile.samples for record in records.values()),
        "families": {family: _family(record) for family, record in records.items()},
        "costliest": _costliest(records, narrow_only=True),
        "largest_costs": _costliest(records, narrow_only=False),
        "faults": sorted(faults, key=lambda fault: -fault["count"])[:LISTED_CAUSES],
        "worst_games": [_worst_game(*game, house) for record in records.values() for game in record.worst.items()],
        "usage": usage.totals(),
        "replies": reply_counts(replies),
    }
    if moves := summed(record.moves for record in records.values()):
        policy["moves"] = moves
    return policy


def _family(record: FamilyTally) -> FamilyRating:
    breakdown: dict[str, dict[str, Rating]] = {}
    for dimension, _ in record.breakdown:
        breakdown.setdefault(dimension, {})
    for (dimension, label), cell in sorted(record.breakdown.items()):
        breakdown[dimension][label] = _rating(cell.estimate(), cell.games)
    breakdown.pop(SITUATION, None)

    def mean(name: str) -> float | None:
        games = record.counts["played"] - record.undefined[name]
        return round(record.sums[name] / games, 4) if games else None

    figures: FamilyRating = {
        **_rating(record.percentile.estimate(), record.percentile.games),  # type: ignore[typeddict-item]
        "deal_rate": mean("deal_rate"),
        "efficiency": mean("efficiency"),
        "fairness": mean("fairness"),
        "own_gain": mean("own_gain"),
        "undefined": {name: record.undefined[name] for name in ("efficiency", "fairness")},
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


def _rating(estimate: Mean | None, games: int) -> Rating:
    points, uncertainty = _in_points(estimate, game_rating(0))
    stderr, interval, deals = uncertainty["stderr"], uncertainty["interval"], estimate.samples if estimate else 0
    return {"rating": points, "stderr": stderr, "interval": interval, "games": games, "deals": deals}


def _in_points(estimate: Mean | None, zero: float = 0, comparisons: int = 1) -> tuple[float | None, Uncertainty]:
    if estimate is None:
        return None, {"stderr": None, "interval": None}
    value, margin = zero + POINTS * estimate.mean, estimate.raw_margin(comparisons)
    return round(value, 1), {
        "stderr": None if estimate.stderr is None else round(POINTS * estimate.stderr, 1),
        "interval": None if margin is None else [round(value + side * POINTS * margin, 1) for side in (-1, 1)],
    }


def _costliest(records: dict[str, FamilyTally], *, narrow_only: bool) -> list[CostlySituation]:
    """Where the policy rates clearly below its own level, and how many points that takes off the family."""
    found: dict[object, CostlySituation] = {}
    for family, record in records.items():
        whole = record.percentile
        for (dimension, label), mean in record.breakdown.items():
            estimate = mean.estimate()
            if not estimate or mean.samples < FEWEST_FOR_VERDICT // 2 or mean.games == whole.games:
                continue
            is_wanted = dimension == SITUATION or not narrow_only
            if is_wanted and estimate.mean + (estimate.raw_margin() or 0) < whole.total / whole.games - 1e-9:
                elsewhere = (whole.total - mean.total) / (whole.games - mean.games)
                cost = round(POINTS * (elsewhere - whole.total / whole.games))
                words = label if narrow_only else situation(dimension, label)
                # The same games under a longer name say nothing new.
                same = family, label if narrow_only else (mean.games, mean.total)
                if same not in found or len(words) < len(found[same]["situation"]):
                    found[same] = {"family": family, "situation": words, **_rating(estimate, mean.games), "cost": cost}
    return sorted(found.values(), key=lambda each: -each["cost"])[:COSTLIEST]


def situation(dimension: str, label: str) -> str:
    """A label of a breakdown, in words that need no heading."""
    label = re.sub(r"_(?=\d$)", " ", label) if dimension != "opponent" else label
    return {"role": f"as {label}", "opponent": f"against {label}"}.get(dimension, label)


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
        **told(row.record, row.player, house),
    }


def _comparison(tally: Tally, first: int, second: int, head_to_head: bool = False) -> Comparison:
    """Game by game on the games that both played. In a family with none, each one's own games count, unpaired."""
    plan, tallies = tally.plan, tally.head_to_head if head_to_head else tally.pairs
    names, pairs = (plan.names[first], plan.names[second]), comb(len(plan.tested), 2)
    estimates: dict[str, Mean | None] = {}
    deals: dict[str, int] = {}
    for family in plan.families:
        pair = tallies.get((first, second, family)) or PairTally()
        deals[family] = pair.deals
        if pair.deals or head_to_head:
            estimates[family] = (pair.shared if pair.deals else pair.apart).difference()
        else:
            own = (tally.records[policy][family].percentile for policy in (first, second))
            estimates[family] = pair.apart.difference_of(*own)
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
        "families": {family: _difference(names, estimates[family], pairs, [deals[family]]) for family in estimates},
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
    points, uncertainty = _in_points(estimate, comparisons=pairs)
    return {
        "difference": points,
        "stderr": uncertainty["stderr"],
        "interval": uncertainty["interval"],
        "better": better,
        "verdict": verdict,
        "judged": margin is not None,
        "paired": paired,
        "deals": sum(deals),
    }
