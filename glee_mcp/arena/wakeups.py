"""Waking the requests that wait for a change in a person's games."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable


class Wakeups:
    """The waiting requests of one process, by account. A wait costs nothing until it ends."""

    def __init__(self) -> None:
        self._waiting: defaultdict[int | None, set[asyncio.Future[None]]] = defaultdict(set)
        self.closed = False

    def waiting(self, account: int) -> int:
        return len(self._waiting[account])

    async def wait(self, account: int, seconds: float, other: asyncio.Future[None]) -> None:
        """Return at the account's next change, when `other` is done, or after `seconds`."""
        changed = asyncio.get_running_loop().create_future()
        self._waiting[account].add(changed)
        try:
            await asyncio.wait([changed, other], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._waiting[account].discard(changed)

    def notify(self, accounts: Iterable[int | None]) -> None:
        """The waiters run at the next await, so after the transaction that made the change."""
        for account in accounts:
            for changed in self._waiting.pop(account, ()):
                changed.set_result(None)

    def close(self) -> None:
        """End every wait, so that the server can stop at once."""
        self.closed = True
        self.notify(list(self._waiting))
