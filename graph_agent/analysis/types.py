"""The shape of what `evaluate` returns and `eval --json` prints. A figure that too few games leave open is None."""

from typing import NotRequired

from typing_extensions import TypedDict

from glee_mcp.games import Json
from graph_agent.analysis.worst_games import ToldGame
from graph_agent.models.reply_counts import ReplyCounts
from graph_agent.models.usage import UsageTotals
from graph_agent.policies.move_counts import MoveCounts


class Uncertainty(TypedDict):
    stderr: float | None
    interval: list[float] | None


class Points(Uncertainty):
    """An estimate of a house rating."""

    rating: float | None


class Rating(Points):
    games: int
    deals: int


class AdjustableRating(Rating):
    adjusted: NotRequired[Points]
    """With `--adjust`: another estimate of the same rating, with most of the luck of the deal taken out."""


class FamilyRating(AdjustableRating):
    deal_rate: float | None
    efficiency: float | None
    fairness: float | None
    own_gain: float | None
    opening_ask: float | None
    concession: float | None
    lie_rate: float | None
    trust: float | None
    undefined: dict[str, int]
    theory: dict[str, float | None]
    """For each measure, theory's mean over the same games, if it has an answer for them all."""
    only: str | None
    """The kind of games to which the settings narrowed the draw."""
    illegal_moves: int
    """Every attempt that the referee sent back, whatever `sent_back` says of it."""
    sent_back: NotRequired[dict[str, int]]
    """With a model, those that broke no rule: `no_move`, `unfinished` and `loss`."""
    exceptions: int
    timeouts: int
    forfeits: int
    void: int
    void_by_refusal: int
    breakdown: dict[str, dict[str, Rating]]


class CostlySituation(Rating):
    family: str
    situation: str
    cost: int
    gap: int
    """The points in these games, of which `cost` is the part in the family's rating."""
    behind: str | None
    """The policy that got them. None for a lone one, which is held to its own other games."""


class FaultTotal(TypedDict):
    family: str
    kind: str
    example: str
    first_game: int
    count: int


class WorstGame(ToldGame):
    family: str
    game: int
    game_id: str
    match_id: str
    role: str
    opponent: str
    config: Json
    payoff: float
    percentile: float
    faults: list[Json]


class PolicyRating(AdjustableRating):
    name: str
    families: dict[str, FamilyRating]
    costliest: list[CostlySituation]
    largest_costs: list[CostlySituation]
    """As `costliest`, but with whole roles, opponents and kinds of configuration too."""
    faults: list[FaultTotal]
    worst_games: list[WorstGame]
    usage: UsageTotals
    replies: ReplyCounts
    moves: NotRequired[MoveCounts]


class Difference(Uncertainty):
    difference: float | None
    better: str | None
    verdict: str
    judged: bool
    """Whether there were enough rated games for a verdict."""
    paired: bool
    deals: int
    """Those that both played."""
    adjusted: NotRequired["Difference"]
    """With `--adjust`, the same figures again."""


class MeasureDifference(Uncertainty):
    """Over the games in which both policies have the measure."""

    difference: float | None
    deals: int


class FamilyDifference(Difference):
    measures: dict[str, MeasureDifference]


class Comparison(Difference):
    first: str
    second: str
    families: dict[str, FamilyDifference]


class MergedRun(TypedDict):
    """One of several runs in a report."""

    folder: str
    policies: list[str]
    deals: int
    setting: str
    stopped: str | None


class Standing(TypedDict):
    place: int | None
    name: str
    rating: float | None
    clearly_below_leader: bool | None
    """None for the leader, and where the games are too few to tell."""


class SkippedEntrant(TypedDict):
    name: str
    cause: str


class GateFailure(TypedDict):
    condition: str
    judged: bool
    """False if the run cannot tell whether the condition holds."""
    reason: str


class Gate(TypedDict):
    """The outcome of `--fail-if`."""

    conditions: list[str]
    passed: bool
    failures: list[GateFailure]


class UntilClear(TypedDict):
    settled: bool
    games: int
    """Those that the verdict rests on."""


class EvalSummary(TypedDict):
    """The result of `evaluate`. docs/files.md lists each key."""

    format: int
    field: str
    field_version: str
    round_robin: bool
    seed: int
    games: int
    settings: dict[str, list[bool | int | float | str]]
    role: str | None
    unassisted: bool
    opponent: str | None
    stopped: str | None
    standings: list[Standing]
    skipped: list[SkippedEntrant]
    gate: Gate | None
    policies: list[PolicyRating]
    comparisons: list[Comparison]
    by_keys: list[str]
    by: list[Json]
    """A flat record for each policy, family and combination of the keys' values."""
    effects: list[Json]
    """A flat record for each paired effect of a setting's value, and for that in each role."""
    usage: UsageTotals
    head_to_head: NotRequired[list[Comparison]]
    rival: NotRequired[PolicyRating]
    """The policy that was given as the opponent."""
    no_calls_seen: NotRequired[list[str]]
    learners: NotRequired[list[str]]
    """The policies that learn, whose intervals are approximate."""
    edited: NotRequired[list[str]]
    """The policies whose file changed before version 0.1 resumed the run."""
    dataset: NotRequired[str]
    """Where the games come from, if they were imported."""
    myopic_games: NotRequired[int]
    """The imported games that count in no figure but those of `by`, and there only with the key `is_myopic`."""
    until_clear: NotRequired[UntilClear]
    """With `--until-clear`. Then the one comparison is the only result."""
    runs: NotRequired[list[MergedRun]]
    """In a report on several runs."""
    shared_deals: NotRequired[int]
