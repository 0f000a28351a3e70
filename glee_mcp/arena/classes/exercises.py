"""An exercise: the families and settings that a served arena deals under a label."""

import difflib
import json
import sqlite3
from collections import Counter
from dataclasses import replace

from glee_mcp.arena.agents import comparable_name
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.store import to_json
from glee_mcp.errors import UsageError
from glee_mcp.games import OTHER, PLATFORM_FAMILIES, GameSettings, Player
from glee_mcp.storage import transaction
from glee_mcp.text import one_line

_SEATS = """SELECT family, agent_1, agent_2 FROM finished WHERE label = :label UNION ALL
    SELECT family, agent_1, agent_2 FROM running WHERE json_extract(setup, '$.label') = :label"""


def open_exercise(db: sqlite3.Connection, options: ArenaOptions) -> ArenaOptions:
    """Store the exercise of `options`. If they name a known label and no family, they get its families and settings.

    Once a label has a game it keeps them, or its marks would mix two exercises.
    """
    with transaction(db):
        options = replace(options, label=_label_meant(db, options))
        known = db.execute("SELECT families, settings FROM exercises WHERE label = ?", (options.label,)).fetchone()
        if known:
            families, settings = tuple(json.loads(known["families"])), GameSettings(json.loads(known["settings"]))
            if not options.families:
                return replace(options, families=families, settings=settings)
            differs = (set(families), settings) != (set(options.families), options.settings)
            if differs and db.execute(_SEATS, {"label": options.label}).fetchall():
                raise UsageError(
                    f"The label '{options.label}' has games of {', '.join(families)}, with {settings or 'no settings'}."
                    " Leave out --family and --set to go on with it, or choose another label."
                )
        options = replace(options, families=options.families or tuple(PLATFORM_FAMILIES))
        exercise = options.label, to_json(options.families), to_json(options.settings.values)
        db.execute("INSERT OR REPLACE INTO exercises VALUES (?, ?, ?)", exercise)
    return options


def _label_meant(db: sqlite3.Connection, options: ArenaOptions) -> str:
    """The label as it is stored. A new one that looks mistyped is refused, since its games would miss the marks."""
    label, stored = options.label or "", _labels_by_comparable_name(db)
    if comparable_name(label) in stored:
        return stored[comparable_name(label)]
    if not options.families and (near := difflib.get_close_matches(comparable_name(label), stored, 1)):
        raise UsageError(
            f"No exercise has the label '{label}'. Did you mean '{stored[near[0]]}'? For a new one, add --family."
        )
    return label


def known_label(db: sqlite3.Connection, label: str) -> str:
    """The stored label that is this one in any letter case, or a `UsageError` that lists them all."""
    stored = _labels_by_comparable_name(db)
    if comparable_name(label) not in stored:
        labels = one_line(", ".join(stored.values()))
        fix = f"Choose from: {labels}" if stored else "Check GLEE_HOME, or leave out --label"
        raise UsageError(f"No exercise has the label '{label}'. {fix}.")
    return stored[comparable_name(label)]


def _labels_by_comparable_name(db: sqlite3.Connection) -> dict[str, str]:
    return {comparable_name(label): label for label in exercise_labels(db)}


def unlabelled_games_since(db: sqlite3.Connection, label: str) -> int:
    """How many rated games with no label have followed the first game of `label`, before any other label's."""
    query = """WITH own AS (SELECT min(number) AS first, max(number) AS last FROM finished WHERE label = ?)
        SELECT count(*) FROM finished, own
        WHERE served AND label IS NULL AND NOT json_extract(setup, '$.practice') AND number > first AND number <
            coalesce((SELECT min(number) FROM finished WHERE label IS NOT NULL AND number > last), number + 1)"""
    return int(db.execute(query, (label,)).fetchone()[0])


def exercise_labels(db: sqlite3.Connection) -> list[str]:
    """Every label, the latest first."""
    return [row[0] for row in db.execute("SELECT label FROM exercises ORDER BY rowid DESC")]


class SeatRotation:
    """Deals an exercise's seats so that everyone has each about as often."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._leads: dict[str, Counter[tuple[str, int | None]]] = {}
        """By label, and then by family and agent: the games as player_1 minus those as player_2."""

    def take_seat(self, label: str, family: str, agent: int, rival: int | None, drawn: Player) -> Player:
        """The seat of `agent` in a game that starts now. It is the one `drawn` if neither side is owed one."""
        if label not in self._leads:
            games = self._db.execute(_SEATS, {"label": label}).fetchall()
            self._leads[label] = Counter((game["family"], game["agent_1"]) for game in games)
            self._leads[label].subtract((game["family"], game["agent_2"]) for game in games)
        leads = self._leads[label]
        lead = leads[family, agent] - (0 if rival is None else leads[family, rival])
        seat: Player = drawn if not lead else "player_1" if lead < 0 else "player_2"
        for each, its_seat in ((agent, seat), (rival, OTHER[seat])):
            leads[family, each] += 1 if its_seat == "player_1" else -1
        return seat
