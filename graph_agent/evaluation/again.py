"""Playing a kept match again on the calling thread, with no clock, so that a debugger can stop in the policy."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from glee_mcp.games import Action, Json, Move, PendingGame, Player
from glee_mcp.settings import RetryPolicy
from graph_agent.evaluation.game import SimulatedGame
from graph_agent.evaluation.lineups import LineupPlayer, seed_from
from graph_agent.evaluation.plan import Lineup, Plan
from graph_agent.evaluation.scores import PlayedDraw
from graph_agent.plumbing.progress import Progress
from graph_agent.plumbing.threads import run_inline
from graph_agent.policies.attempts import Attempt
from graph_agent.policies.base import Decision, Policy
from graph_agent.policies.loading import worker_for
from graph_agent.policies.runner import InlineRunner, PolicyRunner

_QUITTING = ("BdbQuit", "KeyboardInterrupt", "CancelledError")
"""What a policy raises at the debugger's `quit` and at Ctrl+C. In a run each is a fault, and it is asked again."""


class RecordedPolicy(Policy):
    """Makes the moves that one side made in a kept match. If it `had_seed`, the other side had one of its own."""

    name, kind, inline, may_lose = "recorded", "built_in", True, True

    def __init__(self, moves: Sequence[Move], player: Player, had_seed: bool) -> None:
        self.had_seed = had_seed
        self._actions = (move.action for move in moves if move.player == player and not move.fault)

    async def decide(self, game: PendingGame) -> Decision:
        return Decision(next(self._actions, None), "recorded")


class _RecordEnded(Exception):
    """The recorded side has no move that answers the game as it now stands."""


def play_again(
    plan: Plan, kept: PlayedDraw, player: Player, policy: Policy, other: Policy | None, news: Progress
) -> tuple[SimulatedGame, list[Json]]:
    """A match's second playing and its model calls. It is not over if the recorded side's moves stopped applying.

    `policy` sits as `player`, with the game's id and seeds. `other` has the other seat, unless the house does.
    """
    before = kept.scores[0].record
    assert before

    def show_fault(attempt: Attempt) -> None:
        if attempt.fault and attempt.fault.exception in _QUITTING:
            raise KeyboardInterrupt
        if attempt.fault:
            attempt.fault.show_traceback(policy.name, news)

    def check_record(attempt: Attempt) -> None:
        if attempt.fault or first_difference(before.moves, game.record().moves):
            raise _RecordEnded

    blocks = policy.kind in ("function", "built_in")
    retry = RetryPolicy.for_outage(plan.turn_seconds)
    runners: dict[int, PolicyRunner] = {}
    for row in kept.scores:
        if row.player == player:
            runners[row.policy] = (InlineRunner if blocks else PolicyRunner)(policy, retry=retry, on_attempt=show_fault)
        elif isinstance(other, RecordedPolicy):
            runners[row.policy] = InlineRunner(other, on_attempt=check_record)
        elif other:
            runners[row.policy] = InlineRunner(other, plan.turn_seconds, worker=worker_for(other, None))
    calls: list[Json] = []
    lineups = LineupPlayer(replace(plan, keeps_moves=True), runners, calls.append)
    game = lineups.start(kept.draw, Lineup(tuple(row.policy for row in kept.scores), kept.scores[0].condition))
    if isinstance(other, RecordedPolicy) and other.had_seed:
        game.seats[player].seed = seed_from(game.seats[player].game_id)
    with suppress(_RecordEnded):
        if blocks:  # with no event loop, since a plain function may start its own
            run_inline(game.play())
        else:
            asyncio.run(game.play())
    return game, calls


def first_difference(before: Sequence[Move], now: Sequence[Move]) -> tuple[Move, Move] | None:
    """The first pair of moves that differ. A failed attempt counts only if it ended the game."""
    for old, new in zip(_decisive(before), _decisive(now), strict=False):
        if bool(old.fault) != bool(new.fault) or not _is_same(old.action, new.action):
            return old, new
    return None


def _decisive(moves: Sequence[Move]) -> list[Move]:
    return [move for move in moves if not move.fault or move is moves[-1]]


def _is_same(old: Action, new: Action) -> bool:
    """To the nine digits that a spreadsheet keeps."""
    values: Json = dict(new)
    return old.keys() == new.keys() and all(
        math.isclose(value, values[key], rel_tol=1e-9) if isinstance(value, float) else value == values[key]
        for key, value in old.items()
    )
