"""Reading the games of a checkpoint in the formats 1 to 4."""

from collections.abc import Iterator, Sequence
from typing import Any

from glee_mcp.games import FAMILIES, MEASURES, PLAYERS, Measures, Move
from graph_agent.evaluation.scores import UNFINISHED, Score

_FIELDS = (
    *("policy", "game_id", "player", "opponent", "outcome", "rounds", "payoff", "opponent_payoff", "percentile"),
    *("forfeited", "faults", "deal_rate", "efficiency", "fairness", "own_gain", "replay", "replies", "condition"),
    *("match_id", "moves", "move_counts"),
)
"""Of a row in format 4. An earlier one ends sooner."""


def old_scores(family: str, rows: Sequence[Sequence[Any]]) -> Iterator[tuple[Score, list[Move] | None]]:
    """Each row's score, and its game's moves if they were kept."""
    seats = {FAMILIES[family].role(player): player for player in PLAYERS}
    logs: dict[str, list[Move]] = {}
    for row in rows:
        fields = dict(zip(_FIELDS, row, strict=False))
        replay, log = fields.pop("replay"), fields.pop("moves", None)
        if family == "negotiation" and (fields["fairness"] or 0) < 0:  # format 1 did not clip it
            fields["fairness"] = 0.0
        measures = Measures(*(fields.pop(name, None) for name in MEASURES))
        score = Score(**fields, measures=Measures() if fields["outcome"] in UNFINISHED else measures)
        if log:
            logs[score.match_id] = [Move(at, player, action, by, *rest) for at, player, by, action, *rest in log]
        moves = logs.get(score.match_id)
        if replay and not moves:
            moves = [Move(each["round"], seats[each["role"]], each["move"]) for each in replay["moves"]]
        yield score, moves
