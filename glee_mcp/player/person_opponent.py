"""The person whom the player faces in the local arena: their seat and their link."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from glee_mcp.errors import UsageError
from glee_mcp.games import GameView, Json
from glee_mcp.journal.writer import Journal
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.settings import Settings
from glee_mcp.storage import make_private_folder, store_error

if TYPE_CHECKING:
    from glee_mcp.arena.people.local_page import LocalPage


class PersonOpponent:
    """Serves the person's page from its first use until `close`. `on_play` gets the id of a game that they changed."""

    def __init__(
        self, settings: Settings, journal: Journal, port: int | None, on_play: Callable[[str], object]
    ) -> None:
        self._settings, self._journal, self._port, self._on_play = settings, journal, port, on_play
        self._marker = settings.page_marker
        self._page: LocalPage | None = None

    def plays_in(self, game: TrackedGame) -> bool:
        """Whether this person has the game's other seat."""
        opponent = game.payload.get("opponent")
        return self._settings.local and opponent is not None and opponent.get("type") == "human"

    def has_form(self, game: TrackedGame) -> bool:
        """Whether a host that has forms is to ask the person for their moves in this game."""
        return self.plays_in(game) and not game.person_uses_page

    def turn(self, game: TrackedGame) -> GameView:
        """The game as the person sees it."""
        seat = self.page().seat
        return seat.arena.game(seat.person, game.id)

    def move(self, game: TrackedGame, round_number: int, move: Json, *, allow_loss: bool) -> None:
        """Play the person's move. One that is refused costs no attempt."""
        from glee_mcp.arena.errors import RequestRefused

        try:
            self.page().seat.move(game.id, round_number, move, allow_loss)
        except RequestRefused as refusal:
            raise UsageError(str(refusal)) from None

    def page(self) -> "LocalPage":
        if self._page is None:
            from glee_mcp.arena.people.local_page import LocalPage

            self._page = LocalPage(
                self._settings.home,
                self._settings.name,
                self._settings.seed,
                lock=self._marker.with_suffix(".lock"),
                port=self._port,
                reasons=self._journal.reasons,
                on_play=self._on_play,
            )
        return self._page

    def expect_visits(self) -> None:
        """Serve the page, and have the next server do so as it starts."""
        try:
            make_private_folder(self._marker.parent)
            self._marker.touch()
        except OSError as error:
            raise store_error(self._marker, error) from None
        self.page()

    async def close(self) -> None:
        page, self._page = self._page, None
        if page:
            if not page.seat.overview()["open"]:
                self._marker.unlink(missing_ok=True)
            await page.close()
