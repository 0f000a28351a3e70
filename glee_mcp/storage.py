"""Versioned SQLite stores in WAL mode, which several processes can share."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from glee_mcp.errors import StoreError

BUSY_SECONDS = 10.0
HOME = "GLEE_HOME"


def open_store(path: Path, migrations: Sequence[Sequence[str]], folder_setting: str = HOME) -> sqlite3.Connection:
    """Open or create a store, and bring it to the newest format.

    `migrations[n]` holds the statements that take format n to n + 1; the format is SQLite's `user_version`.
    A released entry is never edited. The connection commits each statement unless it is in `transaction`.
    An error tells the user to change `folder_setting`, the setting that chose the store's folder.
    """
    try:
        make_private_folder(path.parent)
        with ExitStack() as on_failure:
            db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            on_failure.callback(db.close)
            db.row_factory = sqlite3.Row
            refuse_newer(db, path, len(migrations), folder_setting)
            _use_wal(db)
            # In WAL mode this survives a killed process; only a power cut can undo the last commits.
            db.execute("PRAGMA synchronous = NORMAL")
            with transaction(db):
                for version in range(refuse_newer(db, path, len(migrations), folder_setting), len(migrations)):
                    for statement in migrations[version]:
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {version + 1}")
            on_failure.pop_all()
    except (OSError, sqlite3.Error) as error:
        raise store_error(path, error, folder_setting) from None
    return db


def make_private_folder(path: Path) -> None:
    """Make it, and any folder above it that is missing, for its owner alone. One that exists is left as it is."""
    for folder in reversed([each for each in (path, *path.parents) if not each.is_dir()]):
        folder.mkdir(0o700, exist_ok=True)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All or nothing, holding the write lock from the start. Never await inside it."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def store_error(path: Path, error: OSError | sqlite3.Error, folder_setting: str = HOME) -> StoreError:
    if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
        return damaged(path, error, folder_setting)
    cause = getattr(error, "strerror", None) or error
    return StoreError(f"Cannot write {path}: {cause}. Set {folder_setting} to a folder that you can write to.")


def damaged(path: Path, cause: object, folder_setting: str = HOME) -> StoreError:
    return StoreError(f"{path} is damaged ({cause}). Move it aside, or set {folder_setting} to another folder.")


def refuse_newer(db: sqlite3.Connection, path: Path, newest: int, folder_setting: str = HOME) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > newest:
        raise StoreError(
            f"{path} has format {version}, and this glee-mcp reads up to {newest}. "
            f"Upgrade glee-mcp, or set {folder_setting} to another folder."
        )
    return version


def _use_wal(db: sqlite3.Connection) -> None:
    # Switching the journal mode ignores the busy timeout, so two first starts can collide here.
    give_up = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.02)
