"""The rows of `games.csv` and of `--csv`: one for each policy in each match."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from glee_mcp.arena.house import game_rating
from glee_mcp.games import FAMILIES, SETTING_KEYS, settings_of
from glee_mcp.text import csv_cell
from graph_agent.evaluation.plan import GameRow, Plan, ScenarioResult
from graph_agent.evaluation.results.files import writing

NO_MOVE_COLUMNS = {"no_move": "replies_no_move", "unfinished": "replies_unfinished", "refusal": "replies_refused"}
COLUMNS = (
    *("policy", "family", "game", "seed", "field", "field_version", "game_id", "player", "role", "opponent"),
    *("opponent_seed", "chance_seed", "config", "outcome", "rounds", "payoff", "opponent_payoff", "percentile"),
    *("house_rating", "forfeited", "illegal_moves", "exceptions", "cause"),
    *("deal_rate", "efficiency", "fairness", "own_gain"),
    *("match_id", "condition", "faults", "replies", *NO_MOVE_COLUMNS.values(), *SETTING_KEYS),
)


def write_csv(path: Path, plan: Plan, results: Iterable[ScenarioResult]) -> None:
    with writing(path) as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        writer.writerows(cells for result in results for cells in game_cells(plan, result))


def game_cells(plan: Plan, result: ScenarioResult, extra_keys: Sequence[str] = ()) -> Iterator[list[object]]:
    """Each row's `COLUMNS`, and then the `extra_keys` of its configuration."""
    scenario, seeded = result.scenario, plan.dataset is None
    family, meets_house = scenario.family, seeded and not (plan.round_robin or plan.has_rival)
    seeds = scenario.opponent_seed if meets_house else None, scenario.chance_seed if seeded else None
    where = family, scenario.number, plan.seed if seeded else None, plan.field, plan.field_version
    configs = [
        (json.dumps(config), [*map(settings_of(family, config).get, SETTING_KEYS), *map(config.get, extra_keys)])
        for config in scenario.conditions or [scenario.config]
    ]
    for row in result.rows:
        kinds, (config, settings) = [kind for kind, _, _ in row.faults], configs[row.condition]
        yield [
            *(csv_cell(plan.names[row.policy]), *where, csv_cell(row.game_id), row.player),
            *(FAMILIES[family].role(row.player), csv_cell(row.opponent), *seeds, config, row.outcome, row.rounds),
            *(row.payoff, row.opponent_payoff, row.percentile),
            None if row.percentile is None else round(game_rating(row.percentile), 1),
            *(int(row.forfeited), kinds.count("illegal"), kinds.count("exception")),
            csv_cell(row.faults[-1][2]) if row.faults else None,
            *(row.deal_rate, row.efficiency, row.fairness, row.own_gain, csv_cell(row.match_id), row.condition),
            json.dumps(row.faults) if row.faults else None,
            *(len(row.replies), *map(row.replies.count, NO_MOVE_COLUMNS)),
            *(settings if seeded else map(csv_cell, settings)),
        ]


def checksum(row: GameRow) -> float:
    """A number that an edit of the row's figures changes, and that a spreadsheet's nine digits leave all but alone."""
    figures = row.payoff, row.percentile, row.deal_rate, row.efficiency, row.fairness, row.own_gain
    return sum(map(math.atan, filter(None, figures)))  # bounded, so that no absurd payoff drowns the others
