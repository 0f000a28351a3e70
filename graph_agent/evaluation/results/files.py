"""The files that a run writes: checked before it starts, and a CSV row for each game."""

import csv
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from glee_mcp.arena.house import game_rating
from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, Json
from glee_mcp.text import csv_cell
from graph_agent.evaluation.plan import GameRow, Plan, ScenarioResult
from graph_agent.evaluation.scenarios import Scenario

COLUMNS = (
    *("policy", "family", "game", "seed", "field", "field_version", "game_id", "player", "role", "opponent"),
    *("opponent_seed", "chance_seed", "config", "outcome", "rounds", "payoff", "opponent_payoff", "percentile"),
    *("house_rating", "forfeited", "illegal_moves", "exceptions", "cause"),
    *("deal_rate", "efficiency", "fairness", "own_gain"),
)


def checked_output(option: str, name: str | os.PathLike[str] | None) -> Path | None:
    """Refuse now what could not be written after the games. An existing file stays as it is until then."""
    if name is None:
        return None
    path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path's raises on an unknown user)
    if path.suffix.lower() in (".py", ".toml") or ".py:" in path.name:
        raise UsageError(f"{option} takes the file to write, and {path.name} looks like a policy. Name another.")
    existed = os.path.lexists(path)
    with writing(path, "a"):
        pass
    if not existed:
        path.unlink()
    return path


@contextmanager
def writing(path: Path, mode: str = "w") -> Iterator[TextIO]:
    try:
        with path.open("a" if mode == "a" else "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Name a file in a folder that exists.") from None


def write_csv(path: Path, plan: Plan, results: Iterable[ScenarioResult]) -> None:
    with writing(path) as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for result in results:
            for row in result.rows:
                cells = _cells(plan, result.scenario.under(row.condition), row)
                writer.writerow({name: csv_cell(value) for name, value in cells.items()})


def _cells(plan: Plan, scenario: Scenario, row: GameRow) -> Json:
    kinds = [kind for kind, _, _ in row.faults]
    return {
        **{name: value for name, value in row._asdict().items() if name in COLUMNS},
        "policy": plan.names[row.policy],
        "family": scenario.family,
        "game": scenario.number,
        "seed": plan.seed,
        "field": plan.field,
        "field_version": plan.field_version,
        "role": FAMILIES[scenario.family].role(row.player),
        "opponent_seed": None if plan.round_robin or plan.has_rival else scenario.opponent_seed,
        "chance_seed": scenario.chance_seed,
        "config": json.dumps(scenario.config),
        "house_rating": None if row.percentile is None else round(game_rating(row.percentile), 1),
        "forfeited": int(row.forfeited),
        "illegal_moves": kinds.count("illegal"),
        "exceptions": kinds.count("exception"),
        "cause": row.faults[-1][2] if row.faults else None,
    }
