"""The page of the person who plays an embedded agent, served on loopback by the agent's own process."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from glee_mcp.arena.agents import local_person
from glee_mcp.arena.http.access import AccessControl
from glee_mcp.arena.http.routes import new_app
from glee_mcp.arena.options import ArenaOptions
from glee_mcp.arena.people.person_seat import PersonSeat, Reasons
from glee_mcp.arena.people.seat_routes import SeatRoutes
from glee_mcp.arena.platform import Arena
from glee_mcp.arena.store import ArenaStore
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.links import SEAT_PAGE, is_key, link_to
from glee_mcp.listening import BackgroundServer, listen_on_loopback, server_config
from glee_mcp.web.responses import loopback_only

TAKEOVER_SECONDS = 1.0
"""How often a process that does not serve the page asks whether the one that does has ended."""


class LocalPage:
    """The person's `seat`, and its page. The key and the port are stored, so a link outlives the process.

    Of several processes with one agent's name, the one that holds the file lock `lock` serves the page for all.
    Make it inside a running event loop. `port` is insisted on; without it, the last one is kept if it is free.
    """

    def __init__(
        self,
        home: Path,
        agent_name: str,
        seed: int | None,
        *,
        lock: Path,
        port: int | None,
        reasons: Reasons,
        on_play: Callable[[str], object],
    ) -> None:
        self._store, self._lock, self._port = ArenaStore(home), FileLock(lock, thread_local=False), port
        self._server: BackgroundServer | None = None
        try:
            self._agent = self._store.agents.embedded(agent_name)
            person, self._key = local_person(self._store, self._agent)
            arena = Arena(self._store, ArenaOptions.embedded(seed))
            self.seat = PersonSeat(arena, person, reasons)
            self._app = new_app()
            SeatRoutes(arena, AccessControl(self._identify, None), reasons, on_play).add_to(self._app)
            self._serve_unless_served()
        except BaseException:
            self._lock.release()
            self._store.close()
            raise
        self._taking_over = asyncio.create_task(self._take_over())

    def link(self, game_id: str) -> str:
        url = f"http://127.0.0.1:{self._store.people.page_port(self._agent.id)}"
        return f"{link_to(url, SEAT_PAGE, self._key)}/{game_id}"

    async def close(self) -> None:
        self._taking_over.cancel()
        self.seat.arena.referee.wakeups.close()
        if self._server:
            await self._server.stop()
        self._lock.release()
        self._store.close()

    def _identify(self, key: str) -> AgentAccount | None:
        return self.seat.person if is_key(key, self._key) else None

    def _serve_unless_served(self) -> None:
        with suppress(Timeout):
            self._lock.acquire(blocking=False)
            listener = listen_on_loopback(self._port, usual=self._store.people.page_port(self._agent.id))
            self._store.people.save_page_port(self._agent.id, listener.getsockname()[1])
            self._server = BackgroundServer(server_config(loopback_only(self._app), shutdown_seconds=1))
            self._server.start(listener)

    async def _take_over(self) -> None:
        while not self._server:
            await asyncio.sleep(TAKEOVER_SECONDS)
            self._serve_unless_served()
