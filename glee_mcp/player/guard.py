"""Moving with no caller: just before a turn times out, and in games on autoplay."""

import logging

from glee_mcp.games import GuardMove, LosingMove
from glee_mcp.player.autoplay import Autoplay, advised_move
from glee_mcp.player.sender import MoveSender
from glee_mcp.player.tracked_game import TrackedGame
from glee_mcp.player.tracker import GameTracker
from glee_mcp.settings import Timing

logger = logging.getLogger(__name__)


class Guard:
    """Lets the advisor move when a turn is about to time out, and makes the moves of a game on autoplay."""

    def __init__(self, sender: MoveSender, tracker: GameTracker, timing: Timing, *, on: bool) -> None:
        self._sender, self._tracker, self._timing, self._on = sender, tracker, timing, on
        self.unreported: list[GuardMove] = []
        """The moves made against the clock that no reply has told of yet."""

    async def watch(self) -> None:
        """Start each move as it falls due. It runs until it is cancelled."""
        while True:
            waits = []
            for game in list(self._tracker.games.values()):
                if game.status != "your_turn" or not game.playing or game.sending:
                    continue
                if autoplay := game.running_autoplay:
                    self._autoplay(game, autoplay)
                left = self._sender.seconds_left(game)
                if self._on and left is not None and game.advised_round != game.round:
                    wait = left - self._timing.guard
                    if wait <= 1e-6:
                        self._move_in_time(game)
                    # The budget's wait is part of the time left, and can grow with no change in the tracker.
                    waits.append(min(max(wait, 0.0), self._timing.longest_gap))
            await self._tracker.change(min(waits, default=None))

    def _move_in_time(self, game: TrackedGame) -> None:
        game.advised_round = game.round
        try:
            move, attribution, _ = advised_move(game.payload, "guard")
        except Exception as error:
            logger.warning("The advisor has no move in game %s: %s", game.id, error)
            return
        self.unreported.append({"game_id": game.id, "round": game.round})
        self._sender.start(game, [move], attribution)

    def _autoplay(self, game: TrackedGame, autoplay: Autoplay) -> None:
        """Start the turn's move, or hand the game back to the host."""
        failed = f"{autoplay.chooser} could not play this turn, so autoplay has stopped."
        if autoplay.moves.pop(game.round, None) is not None:  # its move did not get through
            game.notes.append(failed)
        elif not autoplay.is_done(game.round):
            try:
                move, attribution = autoplay.choose(game.payload)
            except LosingMove as refusal:
                game.notes += [failed, refusal.problem]
            except Exception as error:
                logger.warning("Autoplay has no move in game %s: %s", game.id, error)
                game.notes.append(failed)
            else:
                self._sender.start(game, [move], attribution)
                return
        autoplay.stopped = True
        self._tracker.notify()
