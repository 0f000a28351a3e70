"""The advisor moving by itself: just before a turn times out, and in games handed to it."""

import logging
from collections.abc import Callable

from glee_mcp.games import Action, GuardMove, mend
from glee_mcp.journal.writer import Attribution
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.player.tracker import GameTracker
from glee_mcp.settings import Timing

logger = logging.getLogger(__name__)


class Guard:
    """Lets the advisor move when a turn is about to time out, and on every turn of a game on autoplay."""

    def __init__(
        self,
        tracker: GameTracker,
        timing: Timing,
        seconds_left: Callable[[TrackedGame], float | None],
        start_moves: Callable[[TrackedGame, list[Action], Attribution], object],
        *,
        on: bool,
    ) -> None:
        self._tracker, self._timing, self._on = tracker, timing, on
        self._seconds_left, self._start_moves = seconds_left, start_moves
        self._unreported: list[GuardMove] = []

    def take_moves(self) -> list[GuardMove]:
        """The moves made against the clock that have not been reported yet. Each is returned once."""
        moves, self._unreported = self._unreported, []
        return moves

    async def watch(self) -> None:
        """Start each move as it falls due. It runs until it is cancelled."""
        while True:
            waits = []
            for game in list(self._tracker.games.values()):
                if game.status != "your_turn" or not game.playing or game.sending:
                    continue
                if game.advised_round == game.round:
                    if game.autoplay:  # its move did not get through, so the game goes back to the host
                        game.autoplay, game.advised_round = False, None
                        game.notes.append("The advisor could not play this turn, so autoplay has stopped.")
                        self._tracker.notify()
                elif game.autoplay:
                    self._move(game, "advisor")
                elif self._on and self._timing.has_clock:
                    wait = (self._seconds_left(game) or 0.0) - self._timing.guard
                    if wait <= 1e-6:
                        self._move(game, "guard")
                    # The budget's wait is part of the time left, and can grow with no change in the tracker.
                    waits.append(min(max(wait, 0.0), self._timing.longest_gap))
                if game.status == "your_turn" and game.autoplay:
                    waits.append(0.0)
            await self._tracker.change(min(waits, default=None))

    def _move(self, game: TrackedGame, by: str) -> None:
        from glee_mcp.advisor import advise

        game.advised_round = game.round
        try:
            advice = advise(game.payload)
            move = mend(game.payload, advice["move"]).action
        except Exception as error:
            logger.warning("The advisor has no move in game %s: %s", game.id, error)
            return
        if by == "guard":
            self._unreported.append({"game_id": game.id, "round": game.round})
        self._start_moves(game, [move], Attribution(by, advice["why"]))
