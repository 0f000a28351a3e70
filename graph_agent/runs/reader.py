"""Reading a run folder back into its plan and its results, in memory that does not grow with the run."""

import math
import os
import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import groupby

from glee_mcp.errors import StoreError
from glee_mcp.games import IllegalMove, Move, Scenario
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.scores import UNFINISHED, PlayedDraw, Score, WorstGames
from graph_agent.models.usage import Usage
from graph_agent.runs import games_file, moves_file
from graph_agent.runs.calls_file import read_calls
from graph_agent.runs.csv_rows import ChangedFile, read_records
from graph_agent.runs.files import GAMES, MOVES, full_path
from graph_agent.runs.games_file import CsvRow
from graph_agent.runs.manifest import Manifest

ROUNDING = 2e-8
"""How far a spreadsheet's rounding can move one row's checksum."""


class KeptRun:
    """A run in a folder, which may be unfinished or still going on."""

    def __init__(self, name: str | os.PathLike[str]) -> None:
        self.path = full_path(name)
        self.manifest = Manifest.read(self.path)
        self.plan = self.manifest.plan
        self.draws = 0
        """How many `results` has given."""
        self.moves_error: Exception | None = None
        """Why `results` has no record for one of the worst games, if it lacks any."""

    def rows(self) -> Iterator[CsvRow]:
        """In the file's order, and not checked for completeness."""
        parse = games_file.row_parser(self.plan)
        return read_records(self.path / GAMES, games_file.READ_COLUMNS, parse, growing=self.manifest.rows is None)

    def moves(self, match_ids: Collection[str]) -> dict[str, list[Move]]:
        """By match. One from whose middle a move is missing has none."""
        steps: dict[str, list[tuple[int, Move]]] = defaultdict(list)
        for match_id, step, move in read_records(
            self.path / MOVES,
            moves_file.needed_columns(self.plan.families),
            lambda record: moves_file.parse_move(record) if record["match_id"] in match_ids else None,
            growing=self.manifest.rows is None,
        ):
            steps[match_id].append((step, move))
        moves: dict[str, list[Move]] = {match_id: [] for match_id in match_ids}
        for match_id, found in steps.items():
            found.sort(key=lambda each: each[0])
            if [step for step, _ in found] == list(range(1, len(found) + 1)):
                moves[match_id] = [move for _, move in found]
        return moves

    def match(self, rows: Sequence[CsvRow], moves: Sequence[Move]) -> PlayedDraw:
        """One game with the scores of `rows`, each with its record. Moves that do not lead to them are refused."""
        draw, first = self._draw(rows), rows[0].row
        scenario = self.plan.scenario_of(draw, first.condition)
        scores = [each.row.with_moves(scenario, moves) for each in rows]
        if not (moves if self.plan.dataset else _leads_to_result(scores[0])):
            sign = "are missing" if self.plan.dataset else "do not lead to its result"
            raise ChangedFile(self.path / MOVES, f"the moves of {first.match_id} {sign}")
        return PlayedDraw(0, draw, scores)

    @cached_property
    def usage(self) -> list[Usage]:
        """Each policy's: as the run summed it up, or before that by its calls."""
        usage = dict.fromkeys(self.plan.names, Usage())
        if summary := self.manifest.summary:
            for policy in (*summary["policies"], *([summary["rival"]] if "rival" in summary else ())):
                usage[policy["name"]] = Usage(**policy["usage"])
        else:
            for call in read_calls(self.path):
                usage[call["policy"]] += Usage(1, call["input_tokens"], call["output_tokens"], call["cost"])
        return list(usage.values())

    def results(self) -> Iterator[PlayedDraw]:
        """The whole draws in the plan's order, however the file is sorted. The worst games have their records."""
        with self._sorting() as db:
            db.execute("CREATE TABLE rows (number INTEGER, row BLOB)")
            db.executemany("INSERT INTO rows VALUES (?, ?)", ((r.number, pickle.dumps(r)) for r in self.rows()))
            db.execute("CREATE INDEX in_order ON rows (number)")
            yield from self._with_records(
                lambda: (pickle.loads(row) for (row,) in db.execute("SELECT row FROM rows ORDER BY number"))
            )

    def results_with_records(self) -> Iterator[PlayedDraw]:
        """`results`, in which every score has its record."""
        columns = moves_file.needed_columns(self.plan.families)
        moves = read_records(self.path / MOVES, columns, moves_file.parse_move, growing=False)
        with self._sorting() as db:
            db.execute("CREATE TABLE moves (match, step, move, PRIMARY KEY (match, step)) WITHOUT ROWID")
            db.executemany("REPLACE INTO moves VALUES (?, ?, ?)", ((*key, pickle.dumps(move)) for *key, move in moves))
            for position, draw, scores in self.results():
                for place, score in enumerate(scores):
                    found = db.execute("SELECT move FROM moves WHERE match = ? ORDER BY step", [score.match_id])
                    scenario = self.plan.scenario_of(draw, score.condition)
                    scores[place] = score.with_moves(scenario, [pickle.loads(move) for (move,) in found])
                yield PlayedDraw(position, draw, scores)

    @contextmanager
    def _sorting(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect("")) as db:  # a temporary file
                yield db
        except sqlite3.Error as error:
            raise StoreError(f"Cannot sort {self.path}'s files: {error}. Make room for temporary files.") from None

    def _with_records(self, in_order: Callable[[], Iterator[CsvRow]]) -> Iterator[PlayedDraw]:
        worst: dict[tuple[int, str], WorstGames[CsvRow]] = defaultdict(WorstGames)
        for position, rows in self._whole_draws(self._checked(in_order())):
            for each in rows:
                worst[each.row.policy, each.family].offer(each.row.percentile, position, each.row.game_id, each)
        chosen, recorded = [each for games in worst.values() for each in games.items()], dict[int, Score]()
        try:
            moves = self.moves({each.row.match_id for each in chosen})
        except ValueError as error:
            self.moves_error, chosen = error, []
        for each in chosen:
            try:
                [recorded[each.number]] = self.match([each], moves[each.row.match_id]).scores
            except ChangedFile as error:
                self.moves_error = error
        self.draws = 0
        for position, rows in self._whole_draws(in_order()):
            self.draws += 1
            yield PlayedDraw(position, self._draw(rows), [recorded.get(each.number, each.row) for each in rows])

    def _checked(self, rows: Iterator[CsvRow]) -> Iterator[CsvRow]:
        path, count, checksum = self.path / GAMES, 0, 0.0
        for count, each in enumerate(rows, 1):
            if each.number != count:
                sign = f"row {count:,} is missing" if each.number > count else f"row {each.number:,} is there twice"
                raise ChangedFile(path, sign)
            checksum += games_file.checksum(each.row)
            yield each
        if self.manifest.rows not in (None, count):
            raise ChangedFile(path, f"it has {count:,} rows, and the run wrote {self.manifest.rows:,}")
        if self.manifest.checksum is not None and not abs(checksum - self.manifest.checksum) <= ROUNDING * count:
            raise ChangedFile(path, "some of its cells differ from what the run wrote")

    def _whole_draws(self, rows: Iterator[CsvRow]) -> Iterator[tuple[int, list[CsvRow]]]:
        plan = self.plan
        if plan.dataset:
            for position, (_, group) in enumerate(groupby(rows, lambda each: each.row.match_id)):
                if len(match := list(group)) > 1 or self.manifest.finished:
                    yield position, match
            return
        sizes = {family: sum(len(game.policies) for game in games) for family, games in plan.lineups.items()}
        for (family, game), group in groupby(rows, lambda each: (each.family, each.game)):
            if len(played := list(group)) == sizes[family]:
                yield plan.position_of(family, game), played
            elif self.manifest.rows is not None or next(rows, None):  # only a growing file's last one can be cut short
                raise ChangedFile(self.path / GAMES, f"game {game} of {family} has {len(played)} rows")

    def _draw(self, rows: Sequence[CsvRow]) -> Draw:
        """Drawn again where that is possible, since a spreadsheet rounds the seeds."""
        first = rows[0]
        if self.plan.dataset:
            return Draw(0, first.game, [Scenario(first.family, first.config, first.row.player)])
        draw = self.plan.draw(self.plan.position_of(first.family, first.game))
        with suppress(IndexError):
            if all(each.config == draw.conditions[each.row.condition].config for each in rows):
                return draw
        raise ChangedFile(self.path / GAMES, f"row {first.number:,} has a config that the plan does not deal")


def _leads_to_result(score: Score) -> bool:
    assert score.record
    try:
        match = score.record.match_after()
    except IllegalMove:
        return False
    if match.over:
        return math.isclose(match.payoff(score.player), score.payoff, rel_tol=1e-6, abs_tol=0.02)
    return score.outcome in UNFINISHED
