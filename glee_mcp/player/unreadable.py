"""The open games whose payloads cannot be read."""

import logging

from glee_mcp.client.errors import BadReplyError
from glee_mcp.settings import Timing, now

logger = logging.getLogger(__name__)


class UnreadableGames:
    """The error of each unreadable game, by its id. `lasting` has those that are more than one garbled reply."""

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self.errors: dict[str, str] = {}
        self.lasting: dict[str, str] = {}
        self._since: dict[str, float] = {}

    def add(self, game_id: str, error: BadReplyError) -> None:
        text = f"Game {game_id} cannot be played. {error}"
        if game_id not in self.errors:
            logger.warning(text)
        self.errors[game_id] = text
        if now() - self._since.setdefault(game_id, now()) >= self._timing.retry.longest_pause:
            self.lasting[game_id] = text

    def remove(self, game_id: str) -> None:
        for kept in (self.errors, self.lasting, self._since):
            kept.pop(game_id, None)
