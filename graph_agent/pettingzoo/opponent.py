"""A policy in the other seat of an environment."""

import zlib

from glee_mcp.settings import RetryPolicy, load_settings
from graph_agent.evaluation.game import SimulatedGame
from graph_agent.models.usage import Spending
from graph_agent.plumbing.progress import Progress
from graph_agent.plumbing.threads import run_blocking, run_inline
from graph_agent.policies.generators import generators_restored
from graph_agent.policies.loading import PolicySpec, load_policy, worker_for
from graph_agent.policies.runner import InlineRunner, PolicyRunner
from graph_agent.policies.workers import Worker


class PolicyOpponent:
    """A loaded policy and its runner, with the attempts and the time limit that it has in `eval`."""

    def __init__(self, spec: PolicySpec) -> None:
        self._spec = spec
        seconds = load_settings(local=True).turn_seconds
        self._policy, self._worker, self._news = load_policy(spec), Worker(), Progress(with_status=False)
        try:
            run_blocking(self._policy.check(Spending()))
        except BaseException:
            self.close()
            raise
        self.name = self._policy.name
        self.runner = (InlineRunner if self._policy.kind == "built_in" else PolicyRunner)(
            self._policy,
            seconds,
            retry=RetryPolicy.for_outage(seconds),
            worker=worker_for(self._policy, self._worker),
            on_attempt=lambda attempt: attempt.fault.show_traceback(self.name, self._news) if attempt.fault else None,
        )

    def __reduce__(self) -> tuple[object, ...]:
        return PolicyOpponent, (self._spec,)  # a copy loads its own

    def play(self, game: SimulatedGame) -> None:
        """Make its moves in `game`, until the other seat is on turn, or tell it that the game is over."""
        [seat] = game.seats.values()
        if self._policy.kind == "built_in":
            run_inline(game.play())
            return
        # The caller draws from the global generators too, so each turn is seeded and then puts them back.
        seat.seed = zlib.crc32(f"{seat.game_id}/{len(seat.chosen_by)}".encode())
        with generators_restored():
            run_blocking(game.play())
        if game.match.over and game.forfeited_by(seat.player):
            self._news.say(f"{self.name} forfeited a game, which is void: {seat.faults[-1].cause}", once="forfeit")

    def close(self) -> None:
        self._worker.close()
        self._policy.close()
