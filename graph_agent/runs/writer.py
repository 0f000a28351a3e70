"""Writing a run folder, which is readable at every moment and never takes the place of anything else."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count, islice, takewhile
from typing import Self

from filelock import FileLock, Timeout

from glee_mcp.errors import StoreError, UsageError
from glee_mcp.games import Json
from glee_mcp.storage import HOME, make_private_folder
from glee_mcp.text import csv_cell
from graph_agent.analysis.types import EvalSummary
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.runs import games_file, moves_file
from graph_agent.runs.calls_file import call_line
from graph_agent.runs.csv_rows import csv_line
from graph_agent.runs.files import full_path, looks_like_policy
from graph_agent.runs.manifest import (
    CALLS,
    CHECKPOINT,
    DRAFT,
    GAMES,
    LOCK,
    MANIFEST,
    MOVES,
    REPORT,
    SKIPPED,
    Manifest,
    PolicyRecord,
)

DRAWS_AT_ONCE = 200
_WORK_FILES = (LOCK, DRAFT, "checkpoint.lock", CHECKPOINT, f"{CHECKPOINT}-wal", f"{CHECKPOINT}-shm")
_WRITTEN = (*_WORK_FILES, MANIFEST, GAMES, MOVES, CALLS, REPORT)


class RunWriter:
    """Holds a folder for one run. Inside `with`, call `begin`, then `add` in the plan's order, then `finish`.

    Entering refuses a folder that has anything but an unfinished run. Leaving removes a run that has nothing to lose:
    one with no game and no call, an unfinished import, or one that has ended and was not to be kept. `by` has the keys
    that its summary is split by, and `setting` is what chose the folder. A finished run of fewer `games` may be
    extended.
    """

    def __init__(
        self, name: str | os.PathLike[str], by: Sequence[str] = (), setting: str = "--out", games: int = 0
    ) -> None:
        self.path, self._by, self.setting = full_path(name), by, setting
        self.command: str | None = None
        self._games = games
        self.note = ""
        """What to tell, after an interruption, of an earlier run that waits too."""
        if not os.fspath(name) or looks_like_policy(self.path):
            raise UsageError(f"--out takes the folder to write, not '{os.fspath(name)}'. Name one, such as runs/first.")
        self.interrupted: Manifest | None = None
        """The run that the folder held, if it has games or calls. It is finished only if it is to be extended."""
        self.next_position = 0
        self.reply_ids: set[str] = set()
        """Of the calls that are written. A reply that comes from the checkpoint again is no new call."""
        self._manifest: Manifest | None = None
        self._lock = FileLock(self.path / LOCK, thread_local=False)
        self._rows, self._checksum = 0, 0.0

    def __enter__(self) -> Self:
        with self.writing():
            self._unfinished_run()  # before the lock, which is a file too
            self._is_new = not self.path.exists()
            if self.setting == HOME:
                make_private_folder(self.path)
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise UsageError(f"A run is going on in {self.path}. Wait for it, or name another folder.") from None
            try:
                found = self._unfinished_run()
                self.interrupted = found if self._has_results() else None
            except BaseException:
                self._lock.release()
                raise
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError):
            if (run := self._manifest) and not run.finished and not self._has_to_stay(run.plan):
                self._remove(CALLS, GAMES, MOVES, REPORT, SKIPPED, MANIFEST)
        self._lock.release()
        with suppress(OSError):
            if not (self.path / CHECKPOINT).exists():
                self._remove(LOCK)
            if self._is_new or self.setting == HOME:
                self.path.rmdir()  # only if it is empty

    def begin(self, plan: Plan, policies: Sequence[PolicyRecord] = (), extra_keys: Sequence[str] = ()) -> None:
        """Start the files anew, apart from the calls. Each of the configurations' `extra_keys` gets a column."""
        self.refuse_other_plan(plan)
        self._manifest, self._extra_keys = Manifest(plan, policies, self._by, command=self.command), extra_keys
        with self.writing():
            self._manifest.write(self.path)
            self._remove(REPORT, SKIPPED)
            self._write(GAMES, csv_line([*games_file.columns(plan), *extra_keys, "row"]), "w")
            self._write(MOVES, csv_line(moves_file.columns()), "w")

    def add(self, results: Iterable[PlayedDraw]) -> None:
        """Append scenarios. It holds only a few at a time, so `results` can be a whole run's."""
        assert self._manifest
        plan, results = self._manifest.plan, iter(results)
        while batch := list(islice(results, DRAWS_AT_ONCE)):
            games = [cells for result in batch for cells in games_file.game_cells(plan, result, self._extra_keys)]
            for number, cells in enumerate(games, self._rows + 1):
                cells.append(number)
            with self.writing():  # the moves first, so that every game in the files has them
                self._write(MOVES, moves_file.move_lines(batch))
                self._write(GAMES, "".join(map(csv_line, games)))
            self.next_position = batch[-1].position + 1
            self._rows += len(games)
            for row in (row for result in batch for row in result.scores):
                self._checksum += games_file.checksum(row)

    def add_in_order(self, results: Iterable[PlayedDraw]) -> None:
        """Append draws for as long as each is the next of the plan."""
        expected = count(self.next_position)
        self.add(takewhile(lambda result: result.position == next(expected), results))

    def add_calls(self, calls: Sequence[Json]) -> None:
        lines = []
        for call in calls:
            if call["reply_id"] not in self.reply_ids:
                lines.append(call_line(call))
                self.reply_ids.update(filter(None, [call["reply_id"]]))
        if lines:
            with self.writing():
                self._write(CALLS, "".join(lines))

    def write_skipped(self, skipped: Iterable[tuple[str, str]]) -> None:
        """List the folders of an import that gave no game, each with its reason."""
        with self.writing():
            lines = (csv_line([*map(csv_cell, row)]) for row in (("folder", "reason"), *skipped))
            self._write(SKIPPED, "".join(lines), "w")

    def finish(self, summary: EvalSummary, page: str) -> None:
        """Write the report and the summary. A run that a limit has stopped stays unfinished."""
        assert self._manifest
        whole = summary["stopped"] is None
        ended = replace(self._manifest, finished=whole, rows=self._rows, checksum=self._checksum, summary=dict(summary))
        with self.writing():
            self._write(REPORT, page, "w")
            ended.write(self.path)
        self._manifest = ended

    @property
    def extends(self) -> bool:
        return bool(self.interrupted and self.interrupted.finished)

    def refuse_other_plan(self, plan: Plan) -> None:
        if self.interrupted and self.interrupted.plan.identity() != plan.identity():
            had = self.interrupted.plan.differences(plan)
            raise self.taken(f"an unfinished run with other options or policies: it had {had}. Repeat its command")

    def taken(self, by: str) -> UsageError:
        return UsageError(f"{self.path} holds {by}, or name another folder with --out.")

    def _unfinished_run(self) -> Manifest | None:
        if self.path.exists() and not self.path.is_dir():
            raise UsageError(f"--out takes a folder, and {self.path} is a file. Name a new or empty folder.")
        if link := next((name for name in _WRITTEN if (self.path / name).is_symlink()), None):
            raise self.taken(f"a link, {link}, through which a run would write elsewhere. Put a copy in its place")
        if not (self.path / MANIFEST).exists():
            if other := next((each for each in self.path.glob("*") if each.name not in _WORK_FILES), None):
                raise UsageError(f"{self.path} is not empty: it has {other.name}. Name a new or empty folder.")
            return None
        found = Manifest.read(self.path)
        if found.finished and found.plan.games >= self._games:
            raise self.taken(
                f"a finished run. Read it with `glee-agent report`, extend it with --games over {found.plan.games:,}"
            )
        return found

    def _has_to_stay(self, plan: Plan) -> bool:
        return not plan.dataset and (self._has_results() if plan.keeps_moves else (self.path / CHECKPOINT).exists())

    def _has_results(self) -> bool:
        return self.has_calls() or (self.path / CHECKPOINT).exists() or self.has_games()

    def has_calls(self) -> bool:
        return (self.path / CALLS).exists()

    def has_games(self) -> bool:
        with suppress(FileNotFoundError), (self.path / GAMES).open("rb") as games:
            return bool(games.readline() and games.readline())
        return False

    def _write(self, name: str, text: str, mode: str = "a") -> None:
        if mode == "a" and not (self.path / (GAMES if name == CALLS else name)).exists():
            gone = self.path / name if self.path.exists() else self.path
            raise StoreError(
                f"{gone} was deleted or moved while the run was going on. Leave a run's files until it ends."
            )
        with (self.path / name).open(mode, encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.write(text)

    def _remove(self, *names: str) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"Cannot write {error.filename or self.path}: {error.strerror}. Give {self.setting} a folder that you "
                "can "
                "write to, with room, and close any program that has its files open."
            ) from None
