"""A run's result as plain JSON: what `evaluate` returns, `--json` prints, and the tables and the report show."""

from collections.abc import Sequence
from dataclasses import asdict

from glee_mcp.arena.house import game_rating
from glee_mcp.games import FAMILIES, Json
from graph_agent.evaluation.deals import Deal
from graph_agent.evaluation.plan import Plan, Row
from graph_agent.evaluation.statistics import Estimate, average
from graph_agent.evaluation.tally import MEASURES, SITUATION, Duel, Record, Tally
from graph_agent.usage import Usage

FORMAT = 1
POINTS = game_rating(1) - game_rating(0)
"""Rating points between the lowest percentile and the highest."""
FEWEST_DEALS = 20
"""For a verdict. With fewer, most paired differences are 0, and the interval comes out too narrow."""
COSTLIEST = 5
LISTED_CAUSES = 10


def summarise(tally: Tally, usage: Sequence[Usage], stopped: str | None) -> Json:
    plan = tally.plan
    policies = [_policy(*parts) for parts in zip(plan.names, tally.records, usage, strict=True)]
    summary = {
        "format": FORMAT,
        "field": plan.field,
        "field_version": plan.field_version,
        "round_robin": plan.round_robin,
        "seed": plan.seed,
        "games": plan.games,
        "stopped": stopped,
        "policies": policies,
        "comparisons": [_comparison(plan, pair, duels, len(tally.duels)) for pair, duels in tally.duels.items()],
        "usage": asdict(sum(usage, Usage())),
    }
    if plan.round_robin:
        met = tally.head_to_head
        summary["head_to_head"] = [_comparison(plan, pair, duels, len(met)) for pair, duels in met.items()]
    return summary


def _policy(name: str, records: dict[str, Record], usage: Usage) -> Json:
    overall = average([record.percentile.estimate() for record in records.values()])
    costly = [situation for family, record in records.items() for situation in _costly(family, record)]
    faults = [{"family": family, **asdict(c)} for family, record in records.items() for c in record.causes.values()]
    return {
        "name": name,
        **_rating(overall, sum(record.percentile.games for record in records.values())),
        "families": {family: _family(record) for family, record in records.items()},
        "costliest": sorted(costly, key=lambda situation: -situation["cost"])[:COSTLIEST],
        "faults": sorted(faults, key=lambda fault: -fault["count"])[:LISTED_CAUSES],
        "worst_games": [_worst_game(*game) for record in records.values() for game in record.worst.items()],
        "usage": asdict(usage),
    }


def _family(record: Record) -> Json:
    breakdown: Json = {}
    for dimension, _ in record.breakdown:
        breakdown.setdefault(dimension, {})
    for (dimension, label), mean in sorted(record.breakdown.items()):
        breakdown[dimension][label] = _rating(mean.estimate(), mean.games)
    breakdown.pop(SITUATION, None)
    defined = {name: record.counts["played"] - record.undefined[name] for name in MEASURES}
    return {
        **_rating(record.percentile.estimate(), record.percentile.games),
        **{name: round(record.sums[name] / games, 4) if games else None for name, games in defined.items()},
        "undefined": {name: record.undefined[name] for name in ("efficiency", "fairness")},
        "illegal_moves": record.counts["illegal"],
        "exceptions": record.counts["exception"],
        "timeouts": record.counts["timeout"],
        "forfeits": record.counts["forfeits"],
        "void": record.counts["void"],
        "breakdown": breakdown,
    }


def _rating(estimate: Estimate | None, games: int) -> Json:
    return {**_in_points("rating", estimate, game_rating(0)), "games": games}


def _in_points(key: str, estimate: Estimate | None, zero: float = 0, comparisons: int = 1) -> Json:
    if estimate is None:
        return {key: None, "stderr": None, "interval": None}
    value, margin = zero + POINTS * estimate.value, estimate.margin(comparisons)
    return {
        key: round(value, 1),
        "stderr": None if estimate.stderr is None else round(POINTS * estimate.stderr, 1),
        "interval": None if margin is None else [round(value + side * POINTS * margin, 1) for side in (-1, 1)],
    }


def _costly(family: str, record: Record) -> list[Json]:
    """Where the policy rates clearly below its own level, and how many points that takes off the family."""
    whole, found = record.percentile, []
    for (dimension, label), mean in record.breakdown.items():
        estimate = mean.estimate()
        if dimension != SITUATION or not estimate or mean.deals < FEWEST_DEALS // 2 or mean.games == whole.games:
            continue
        if estimate.value + (estimate.margin() or 0) < whole.total / whole.games - 1e-9:
            elsewhere = (whole.total - mean.total) / (whole.games - mean.games)
            cost = POINTS * (elsewhere - whole.total / whole.games)
            found.append({"family": family, "situation": label, **_rating(estimate, mean.games), "cost": round(cost)})
    return found


def _worst_game(dealt: Deal, row: Row) -> Json:
    assert row.replay and row.percentile is not None
    faults = list(dict.fromkeys(map(tuple, row.faults)))[-LISTED_CAUSES:]
    return {
        "family": dealt.family,
        "game": dealt.number,
        "game_id": row.game_id,
        "role": FAMILIES[dealt.family].role(row.player),
        "opponent": row.opponent,
        "config": dealt.config,
        "payoff": row.payoff,
        "percentile": round(row.percentile, 4),
        "faults": [{"kind": kind, "round": at, "cause": cause} for kind, at, cause in faults],
        **row.replay,
    }


def _comparison(plan: Plan, pair: tuple[int, int], duels: dict[str, Duel], pairs: int) -> Json:
    names = plan.names[pair[0]], plan.names[pair[1]]
    estimates = {family: duel.pairing.difference(duel.first, duel.second) for family, duel in duels.items()}
    return {
        "first": names[0],
        "second": names[1],
        **_difference(names, average(list(estimates.values())), pairs),
        "families": {family: _difference(names, estimate, pairs) for family, estimate in estimates.items()},
    }


def _difference(names: tuple[str, str], estimate: Estimate | None, pairs: int) -> Json:
    """The first policy's house rating less the second's."""
    better = None
    margin = estimate.margin(pairs) if estimate else None
    if estimate is None or margin is None or estimate.deals < FEWEST_DEALS:
        verdict = "too few rated games to tell"
    elif abs(estimate.value) > margin + 1e-9:
        better = names[estimate.value < 0]
        verdict = f"{better} is better"
    else:
        verdict = "no clear difference" if margin else "the same in every game"
    return {**_in_points("difference", estimate, comparisons=pairs), "better": better, "verdict": verdict}
