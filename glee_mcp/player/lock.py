"""One process plays a key at a time, since its queues, its turns and its request budget are one."""

import hashlib
import os
from contextlib import suppress
from datetime import UTC, datetime

from filelock import FileLock, Timeout

from glee_mcp.player.errors import KeyInUseError
from glee_mcp.settings import Settings
from glee_mcp.storage import make_private_folder, store_error
from glee_mcp.text import one_line


def identity(settings: Settings) -> str:
    """What tells one player from another on a platform: a name, or a digest that does not give the key away."""
    if settings.api_key is None:
        return settings.name
    return hashlib.sha256(settings.api_key.encode()).hexdigest()[:16]


class KeyLock:
    """A file lock on a key. The system drops it when its process dies, so none is ever left stale."""

    def __init__(self, settings: Settings, *, unattended: bool) -> None:
        self.held = False
        self._exclusive = unattended or not settings.local
        """Chats in the embedded arena share a name freely: they have no clock to lose to."""
        self._holder = "glee-agent" if unattended else "an MCP host"
        name = hashlib.sha256(identity(settings).encode()).hexdigest()[:16]
        self._path = settings.home / "locks" / f"{name}.lock"
        self._lock = FileLock(self._path, thread_local=False)
        self._what, self._fix = "this key", "use another key"
        if settings.local:
            self._what, self._fix = f"as '{identity(settings)}'", "set another GLEE_AGENT_NAME"

    @property
    def excludes_others(self) -> bool:
        return self.held and self._exclusive

    def take(self) -> None:
        if self._exclusive:
            try:
                make_private_folder(self._path.parent)
                self._lock.acquire(blocking=False)
                since = datetime.now(UTC).isoformat(timespec="seconds")
                holder = f"{self._holder}, server process {os.getpid()}, since {since}"
                self._path.with_suffix(".txt").write_text(holder, encoding="utf-8")
            except Timeout:
                raise KeyInUseError(
                    f"Another process is playing {self._what} ({self.holder()}). Let it finish, or {self._fix}."
                ) from None
            except OSError as error:
                raise store_error(self._path, error) from None
        self.held = True

    def release(self) -> None:
        self.held = False
        self._lock.release(force=True)

    def holder(self) -> str:
        with suppress(OSError):
            return one_line(self._path.with_suffix(".txt").read_text(encoding="utf-8", errors="replace"))
        return "unknown"
