"""A host's config on disk: read once, backed up, and replaced whole or not at all."""

import codecs
import os
import shutil
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

from glee_mcp.errors import GleeError, UsageError
from glee_mcp.text import read_text


class ConfigFile:
    """One host's config file, as it was when it was read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._raw = self._read()
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path and its rights.") from None
        self.exists = self._raw is not None
        self.text = read_text(path).lstrip("\ufeff") if self.exists else ""

    def holds(self, text: str) -> bool:
        """Whether the file is this text already, in the encoding that hosts read."""
        return text == self.text and (self._raw or b"").replace(b"\r", b"") == text.encode()

    def is_utf8(self, *, or_with_bom: bool) -> bool:
        raw = (self._raw or b"").removeprefix(codecs.BOM_UTF8 if or_with_bom else b"")
        return raw.splitlines() == self.text.encode().splitlines()

    def replace(self, text: str) -> Path | None:
        """Write UTF-8 with no BOM and the file's own line ends. Returns the backup, if there was a file."""
        import tempfile

        if b"\r" in (self._raw or b""):
            text = text.replace("\n", "\r\n")
        target = Path(os.path.realpath(self.path))
        if self.exists and not os.access(target, os.W_OK):
            raise UsageError(f"{self.path} is read-only. Make it writable, or add what --dry-run prints by hand.")
        draft = None
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            handle, name = tempfile.mkstemp(".tmp", target.name + ".", target.parent)
            draft = Path(name)
            _write(handle, text.encode())
            backup = None
            if self._raw is not None:
                self._give_rights(draft)
                backup = self._back_up(self._raw)
            if self._read() != self._raw:  # Claude Code rewrites its config all the time
                raise GleeError(f"Another program changed {self.path} just now, so it was left alone. Try again.")
            draft.replace(target)
            return backup
        except OSError as error:
            raise UsageError(
                f"Cannot write {self.path}: {error.strerror}. Nothing was changed. "
                "Check the folder's rights and free space, or name another file with --config."
            ) from None
        finally:
            if draft:
                draft.unlink(missing_ok=True)

    def _read(self) -> bytes | None:
        if self.path.exists() and not self.path.is_file():
            raise UsageError(f"{self.path} is not a file. Give --config the host's config file.")
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None

    def _back_up(self, raw: bytes) -> Path:
        """Copy the file, never over an earlier backup.

        The copy goes beside a link and not beside its target, which may be in a public repository.
        """
        for number in count():
            backup = self.path.with_name(self.path.name + (f".{number}.bak" if number else ".bak"))
            if not os.path.lexists(backup):
                break
            with suppress(OSError):
                if not backup.is_symlink() and backup.read_bytes() == raw:
                    return backup
        handle = os.open(backup, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o600)
        try:
            _write(handle, raw)
            self._give_rights(backup)
        except OSError:
            backup.unlink()
            raise
        return backup

    def _give_rights(self, copy: Path) -> None:
        if sys.platform != "win32":
            with suppress(OSError):  # only root can give a file away, and only root needs to
                status = self.path.stat()
                os.chown(copy, status.st_uid, status.st_gid)
        shutil.copymode(self.path, copy)


def _write(handle: int, data: bytes) -> None:
    with os.fdopen(handle, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(handle)
