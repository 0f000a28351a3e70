"""Who is at the served arena now: a person whose page is open, or a program that asks for its turns."""

from collections.abc import Callable

from glee_mcp.arena.store.agents import AgentAccount

PAGE_SECONDS = 5.0
"""The longest that an open page takes from one answer to its next request."""
PROGRAM_SECONDS = 60.0
"""A program that has used up its rate limit can be silent for this long."""


class Presence:
    """It is only in memory, so after a restart nobody is here until they ask again."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now, self._started = now, now()
        self._until: dict[tuple[int, bool], float] = {}
        """By account, and by whether on its page."""

    def saw(self, agent: AgentAccount, held_seconds: float = 0) -> None:
        """Note a request, which may be held for so long."""
        key, seconds = (agent.id, agent.on_page), PAGE_SECONDS if agent.on_page else PROGRAM_SECONDS
        self._until[key] = max(self._until.get(key, 0), self._now() + held_seconds + seconds)

    def released(self, person: int, page_closed: bool) -> None:
        """Note that the last held request of the person's pages has ended."""
        self._until[person, True] = min(self._until[person, True], self._now() + (0 if page_closed else PAGE_SECONDS))

    def has(self, account: int, on_page: bool) -> bool:
        return self._now() < self._until.get((account, on_page), 0)

    def everyone(self) -> set[int]:
        now = self._now()
        return {account for (account, _), until in self._until.items() if now < until}

    def seconds_away(self, person: int) -> float:
        return self._now() - self._until.get((person, True), self._started)
