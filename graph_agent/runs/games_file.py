"""The rows of `games.csv` and of `--csv`: one for each policy in each match."""

import csv
import json
import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from glee_mcp.arena.house import game_rating
from glee_mcp.games import FAMILIES, MEASURES, PLAYERS, Json, Measures, setting_keys, settings_of
from glee_mcp.text import csv_cell
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw, Score
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.policies.move_counts import MoveCounts, move_counts
from graph_agent.runs.csv_rows import Record, optional_number, whole
from graph_agent.runs.files import writing

NO_MOVE_COLUMNS: dict[ReplyOutcome, str] = {
    "no_move": "replies_no_move",
    "unfinished": "replies_unfinished",
    "refusal": "replies_refused",
}
MOVE_COLUMNS = {
    "total": "moves",
    "not_chosen": "moves_not_chosen",
    "deadlock": "moves_deadlock",
    "only_candidate": "moves_only_candidate",
    "losses_refused": "losses_refused",
    "hybrid": "moves_hybrid",
}
"""By the keys of `MoveCounts`. They are empty unless the policy is a model player."""
_COLUMNS = (
    *("policy", "family", "game", "seed", "field", "field_version", "game_id", "player", "role", "opponent"),
    *("opponent_seed", "chance_seed", "config", "outcome", "rounds", "payoff", "opponent_payoff", "percentile"),
    *("house_rating", "forfeited", "illegal_moves", "exceptions", "cause", *MEASURES),
    *("match_id", "condition", "faults", "replies", *NO_MOVE_COLUMNS.values(), *MOVE_COLUMNS.values()),
)
READ_COLUMNS = (
    *("row", "policy", "family", "game", "game_id", "player", "opponent", "config", "outcome", "rounds", "payoff"),
    *("opponent_payoff", "percentile", "forfeited", "match_id", "condition", "faults", "replies"),
    *(*NO_MOVE_COLUMNS.values(), *(name for name in MOVE_COLUMNS.values() if name != "moves_hybrid")),
)
"""Not the measures, of which an earlier release wrote fewer. The checksum tells if one was removed."""


class CsvRow(NamedTuple):
    """A row of `games.csv`, read back."""

    number: int
    """The column `row`, which counts from 1 in the order of writing."""
    family: str
    game: int
    config: Json
    row: Score


def columns(plan: Plan) -> list[str]:
    return [*_COLUMNS, *setting_keys(), *["weight"] * bool(plan.chosen)]


def write_csv(path: Path, plan: Plan, results: Iterable[PlayedDraw]) -> None:
    with writing(path) as file:
        writer = csv.writer(file)
        writer.writerow(columns(plan))
        writer.writerows(cells for result in results for cells in game_cells(plan, result))


def game_cells(plan: Plan, result: PlayedDraw, extra_keys: Sequence[str] = ()) -> Iterator[list[object]]:
    """Each row's `columns`, and then the `extra_keys` of its configuration."""
    scenario, family = result.draw.scenario, result.draw.family
    seeds, seeded = (scenario.opponent_seed if plan.meets_house else None, scenario.chance_seed), plan.dataset is None
    where = family, result.draw.number, plan.seed if seeded else None, plan.field, plan.field_version
    configs = [
        (json.dumps(config), [*map(settings_of(family, config).get, setting_keys()), *map(config.get, extra_keys)])
        for config in (each.config for each in result.draw.conditions)
    ]
    for row in result.scores:
        kinds, (config, settings) = [kind for kind, _, _ in row.faults], configs[row.condition]
        yield [
            *(csv_cell(plan.names[row.policy]), *where, csv_cell(row.game_id), row.player),
            *(FAMILIES[family].role(row.player), csv_cell(row.opponent), *seeds, config, row.outcome, row.rounds),
            *(row.payoff, row.opponent_payoff, row.percentile),
            None if row.percentile is None else round(game_rating(row.percentile), 1),
            *(int(row.forfeited), kinds.count("illegal"), kinds.count("exception")),
            csv_cell(row.faults[-1][2]) if row.faults else None,
            *(*row.measures, csv_cell(row.match_id), row.condition),
            json.dumps(row.faults) if row.faults else None,
            *(len(row.replies), *map(row.replies.count, NO_MOVE_COLUMNS)),
            *map(dict(row.move_counts or {}).get, MOVE_COLUMNS),
            *(settings if seeded else map(csv_cell, settings)),
            *(plan.chosen[result.position][1:] if plan.chosen else ()),
        ]


def checksum(row: Score) -> float:
    """A number that an edit of the row changes, and that a spreadsheet's nine digits leave all but alone."""
    words = row.policy, row.player, csv_cell(row.opponent), csv_cell(row.match_id), row.outcome, row.condition
    weight = 1 + zlib.crc32(ascii((words, bool(row.forfeited), len(row.faults))).encode()) / 2**32
    figures = row.payoff, row.percentile, *row.measures
    return weight * sum(map(math.atan, filter(None, figures)), 1.0)  # bounded: no absurd payoff drowns the others


def row_parser(plan: Plan) -> Callable[[Record], CsvRow]:
    """The inverse of `game_cells`. It raises `ValueError` or `LookupError` for a cell that it cannot read."""
    places = {str(csv_cell(name)): place for place, name in enumerate(plan.names)}
    families, players = {family: family for family in plan.families}, {str(player): player for player in PLAYERS}

    def parse(record: Record) -> CsvRow:
        replies = [outcome for outcome, name in NO_MOVE_COLUMNS.items() for _ in range(whole(record[name]))]
        replies += ["move"] * (whole(record["replies"]) - len(replies))
        opponent = record["opponent"]
        row = Score(
            policy=places[record["policy"]],
            game_id=record["game_id"],
            player=players[record["player"]],
            opponent=plan.names[places[opponent]] if opponent in places else opponent,
            outcome=record["outcome"],
            rounds=whole(record["rounds"]),
            payoff=float(record["payoff"]),
            opponent_payoff=float(record["opponent_payoff"]),
            percentile=optional_number(record["percentile"]),
            forfeited=bool(whole(record["forfeited"])),
            faults=[(kind, at, cause) for kind, at, cause in json.loads(record["faults"] or "[]")],
            measures=Measures(*(optional_number(record.get(name, "")) for name in MEASURES)),
            replies=replies,
            condition=whole(record["condition"]),
            match_id=record["match_id"],
            move_counts=_move_counts(record) if record["moves"] else None,
        )
        config = dict(json.loads(record["config"]))
        return CsvRow(whole(record["row"]), families[record["family"]], whole(record["game"]), config, row)

    return parse


def _move_counts(record: Record) -> MoveCounts:
    total, not_chosen, deadlock, only, losses, hybrid = (
        whole(record.get(name) or "0") for name in MOVE_COLUMNS.values()
    )
    chosen_by = {"model": total - not_chosen - hybrid, "hybrid": hybrid, "deadlock": deadlock, "only_candidate": only}
    return move_counts(chosen_by, losses)
