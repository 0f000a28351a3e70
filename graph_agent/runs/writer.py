"""Writing a run folder, which is readable at every moment and never takes the place of anything else."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Self

from filelock import FileLock, Timeout

from glee_mcp.errors import GleeError, StoreError, UsageError
from glee_mcp.games import Json
from glee_mcp.storage import HOME, make_private_folder
from glee_mcp.text import csv_cell
from graph_agent.analysis.types import EvalSummary
from graph_agent.evaluation.plan import Plan
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.runs import games_file, moves_file
from graph_agent.runs.calls_file import call_line
from graph_agent.runs.checkpoint import Checkpoint
from graph_agent.runs.csv_rows import csv_line
from graph_agent.runs.files import (
    CALLS,
    CHECKPOINT,
    DRAFT,
    GAMES,
    LOCK,
    MANIFEST,
    MOVES,
    REPORT,
    SKIPPED,
    full_path,
    looks_like_policy,
)
from graph_agent.runs.manifest import Manifest

DRAWS_AT_ONCE = 200
_LOCKS = (LOCK, "checkpoint.lock")
"""Version 0.1 had both."""
_WORK_FILES = (*_LOCKS, DRAFT, CHECKPOINT, f"{CHECKPOINT}-wal", f"{CHECKPOINT}-shm")
_RUN_FILES = (CALLS, GAMES, MOVES, REPORT, SKIPPED, MANIFEST)


def in_batches(results: Iterator[PlayedDraw]) -> Iterator[list[PlayedDraw]]:
    """Few enough to hold, and enough to write at once."""
    while batch := list(islice(results, DRAWS_AT_ONCE)):
        yield batch


class RunWriter:
    """Holds a folder for one run. Inside `with`, call `begin`, then `add` in the plan's order, then `finish`.

    Entering refuses a folder that has anything but an unfinished run. Leaving removes a run that has nothing to lose:
    one with no game and no call, an unfinished import, or one that has ended and was not to be kept. `setting` is what
    chose the folder. A finished run of fewer `games` may be extended.
    """

    def __init__(self, name: str | os.PathLike[str], setting: str = "--out", games: int = 0) -> None:
        self.path, self.setting, self._games = full_path(name), setting, games
        if not os.fspath(name) or looks_like_policy(self.path):
            raise UsageError(f"--out takes the folder to write, not '{os.fspath(name)}'. Name one, such as runs/first.")
        self.note = ""
        """What to tell, after an interruption, of an earlier run that waits too."""
        self.earlier: Manifest | None = None
        """The run that the folder held, if it has games or calls. It is finished only if it is to be extended."""
        self.reply_ids: set[str] = set()
        """Of the calls that are written. A reply that comes from the checkpoint again is no new call."""
        self._manifest: Manifest | None = None
        self._lock = FileLock(self.path / LOCK, blocking=False, thread_local=False)
        self._next_position, self._rows, self._checksum = 0, 0, 0.0

    def __enter__(self) -> Self:
        with self.writing():
            self._earlier_run()  # before the lock, which is a file too
            self._is_new = not self.path.exists()
            if self.setting == HOME:
                make_private_folder(self.path)
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
                found = self._earlier_run()
            except Timeout:
                raise UsageError(f"A run is going on in {self.path}. Wait for it, or name another folder.") from None
            except BaseException:
                self._lock.release()
                raise
            self.earlier = found if self.has_results() or (self.path / CHECKPOINT).exists() else None
        return self

    def __exit__(self, *error: object) -> None:
        waits = (self.path / CHECKPOINT).exists()
        with suppress(OSError):
            run = self._manifest
            if run and not (run.finished or waits or self._has_to_stay(run.plan)):
                self._remove(*_RUN_FILES)
        self._lock.release()
        with suppress(OSError):
            if not waits:
                self._remove(*_LOCKS)
            if self._is_new or self.setting == HOME:
                self.path.rmdir()  # only if it is empty

    @contextmanager
    def checkpoint(self, plan: Plan) -> Iterator[Checkpoint]:
        """If the run fails, the files get all that this has, so that `report` reads what was played."""
        with closing(Checkpoint(self.path / CHECKPOINT, plan, self.setting)) as checkpoint:
            try:
                yield checkpoint
            except BaseException:
                if self._manifest:
                    with suppress(GleeError):
                        self.catch_up(checkpoint)
                raise

    def begin(self, manifest: Manifest, extra_keys: Sequence[str] = ()) -> None:
        """Start the files anew, apart from the calls. Each of the configurations' `extra_keys` gets a column."""
        self._manifest, self._extra_keys = manifest, extra_keys
        with self.writing():
            manifest.write(self.path)
            self._remove(REPORT, SKIPPED)
        self._write(GAMES, csv_line([*games_file.columns(manifest.plan), *extra_keys, "row"]), "w")
        self._write(MOVES, csv_line(moves_file.columns()), "w")

    def add(self, results: Sequence[PlayedDraw]) -> None:
        """Append draws, unless an earlier write has failed and they would leave a gap."""
        assert self._manifest
        if results[0].position != self._next_position:
            return
        plan = self._manifest.plan
        games = [cells for result in results for cells in games_file.game_cells(plan, result, self._extra_keys)]
        lines = [csv_line([*cells, number]) for number, cells in enumerate(games, self._rows + 1)]
        self._write(MOVES, moves_file.move_lines(results))  # first, so that every game in the files has its moves
        self._write(GAMES, "".join(lines))
        self._next_position += len(results)
        self._rows += len(games)
        for row in (row for result in results for row in result.scores):
            self._checksum += games_file.checksum(row)

    def catch_up(self, checkpoint: Checkpoint) -> None:
        for batch in in_batches(checkpoint.results(self._next_position)):
            self.add(batch)

    def add_calls(self, calls: Sequence[Json]) -> None:
        lines = []
        for call in calls:
            if call["reply_id"] not in self.reply_ids:
                lines.append(call_line(call))
                self.reply_ids.update(filter(None, [call["reply_id"]]))
        if lines:
            self._write(CALLS, "".join(lines))

    def write_skipped(self, skipped: Iterable[tuple[str, str]]) -> None:
        """List the folders of an import that gave no game, each with its reason."""
        lines = (csv_line(map(csv_cell, row)) for row in (("folder", "reason"), *skipped))
        self._write(SKIPPED, "".join(lines), "w")

    def finish(self, summary: EvalSummary, page: str) -> None:
        """Write the report and the summary. A run that a limit has stopped stays unfinished."""
        assert self._manifest
        whole = summary["stopped"] is None
        ended = replace(self._manifest, finished=whole, rows=self._rows, checksum=self._checksum, summary=dict(summary))
        self._write(REPORT, page, "w")
        with self.writing():
            ended.write(self.path)
        self._manifest = ended

    def taken(self, by: str) -> UsageError:
        return UsageError(f"{self.path} holds {by}, or name another folder with --out.")

    def _earlier_run(self) -> Manifest | None:
        if self.path.exists() and not self.path.is_dir():
            raise UsageError(f"--out takes a folder, and {self.path} is a file. Name a new or empty folder.")
        if link := next((name for name in (*_WORK_FILES, *_RUN_FILES) if (self.path / name).is_symlink()), None):
            raise self.taken(f"a link, {link}, through which a run would write elsewhere. Put a copy in its place")
        if not (self.path / MANIFEST).exists():
            if other := next((each for each in self.path.glob("*") if each.name not in _WORK_FILES), None):
                raise UsageError(f"{self.path} is not empty: it has {other.name}. Name a new or empty folder.")
            return None
        found = Manifest.read(self.path)
        if found.finished and found.plan.games >= self._games:
            if found.plan.chosen:
                raise self.taken("a finished run of --until-clear. Read it with `glee-agent report`")
            raise self.taken(
                "a finished run. Read it with `glee-agent report`, compare new code with it by naming it as a policy, "
                f"extend it with --games over {found.plan.games:,}"
            )
        return found

    def _has_to_stay(self, plan: Plan) -> bool:
        return plan.keeps_moves and not plan.dataset and self.has_results()

    def has_results(self) -> bool:
        return (self.path / CALLS).exists() or self.has_games()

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
        with (
            self.writing(),
            (self.path / name).open(mode, encoding="utf-8", errors="backslashreplace", newline="") as file,
        ):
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
                "can write to, with room, and close any program that has its files open."
            ) from None
