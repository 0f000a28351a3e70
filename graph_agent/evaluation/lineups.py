"""Seating a plan's policies in a game, and turning the finished game into scores."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from functools import partial
from itertools import groupby
from operator import itemgetter

from glee_mcp.arena.house import FIELDS
from glee_mcp.games import OTHER, PLAYERS, Json, Scenario
from glee_mcp.settings import RetryPolicy
from graph_agent.evaluation.draws import Draw
from graph_agent.evaluation.game import Seat, SeatCall, SimulatedGame
from graph_agent.evaluation.plan import Lineup, Plan
from graph_agent.evaluation.scores import PROVIDER_REFUSAL, PlayedDraw, Score, WorstGames
from graph_agent.models.recorder import Account
from graph_agent.plumbing.threads import in_thread, run_inline
from graph_agent.policies.attempts import Attempt, Fault
from graph_agent.policies.base import Policy
from graph_agent.policies.loading import worker_for
from graph_agent.policies.runner import InlineRunner, PolicyRunner
from graph_agent.policies.workers import report


class LineupPlayer:
    """Plays single games of a plan. `runners` is keyed by a policy's place in the plan."""

    def __init__(self, plan: Plan, runners: Mapping[int, PolicyRunner], on_call: Callable[[Json], None]) -> None:
        self._plan, self._runners, self._house = plan, runners, FIELDS[plan.field]
        self._worst: dict[tuple[int, str], WorstGames[None]] = defaultdict(WorstGames)
        self._on_call = on_call

    def start(self, draw: Draw, lineup: Lineup) -> SimulatedGame:
        """The lineup's game, before its first move."""
        scenario = draw.conditions[lineup.condition]
        game = SimulatedGame(scenario, self._house, *self._seats(draw, scenario, lineup.policies))
        match_id = _match_id(draw, game)
        if self._plan.keeps_moves:
            game.match.log = []
        for policy, seat in zip(lineup.policies, game.seats.values(), strict=True):
            seat.on_call = partial(self._pass_on_call, draw, match_id, policy, seat.player)
        return game

    def _pass_on_call(self, draw: Draw, match_id: str, policy: int, player: str, call: SeatCall) -> None:
        line: Json = {"match_id": match_id, "policy": self._plan.names[policy], "player": player}
        line |= {"family": draw.family, "game": draw.number, **call, **call["usage"], "cut_off_from": None}
        del line["usage"], line["calls"]
        self._on_call(line)

    async def play(self, position: int, draw: Draw, lineup: Lineup, made: deque[Attempt] | None = None) -> PlayedDraw:
        """The draw with only this game, and a score for each policy of the lineup."""
        game = self.start(draw, lineup)
        await game.play(made)
        match_id, void = _match_id(draw, game), game.ended_by_refusal()
        scores: list[Score] = []
        for policy, rival, seat in zip(lineup.policies, lineup.policies[::-1], game.seats.values(), strict=True):
            percentile = None if void else game.percentile(seat.player)
            opponent = game.opponent.name if game.opponent else self._plan.names[rival]
            is_bad = self._worst[policy, draw.family].offer(percentile, position, seat.game_id, None)
            score = Score.of(
                game.match,
                policy,
                seat.game_id,
                seat.player,
                opponent,
                percentile,
                record=game.record() if is_bad or (self._plan.keeps_moves and not scores) else None,
                match_id=match_id,
                condition=lineup.condition,
                forfeited=game.forfeited_by(seat.player) and not void,
                faults=seat.faults,
                replies=seat.replies,
                move_counts=seat.move_counts(),
            )
            scores.append(score._replace(outcome=PROVIDER_REFUSAL) if void else score)
        return PlayedDraw(position, draw, scores)

    def _seats(self, draw: Draw, scenario: Scenario, policies: Sequence[int]) -> list[Seat]:
        names = [self._plan.names[policy] for policy in policies]
        players = PLAYERS if self._plan.round_robin else (scenario.player, OTHER[scenario.player])
        # A policy may key its memory on the id, so no two conditions share one.
        condition = [repr(scenario.config)] if self._plan.settings else []
        seats = [
            Seat(
                player,
                draw.game_id("\n".join([player] * len(names[1:]) + names + condition)),
                self._runners[policy],
                unassisted=self._plan.unassisted and self._runners[policy].policy.kind != "built_in",
            )
            for player, policy in zip(players, policies, strict=False)
        ]
        # Each process's generators are seeded once a game, and no two alike.
        drawing = [seat for seat in seats if self._is_seeded(seat.runner)]
        for seat, source in zip(drawing, seats, strict=False):
            if seat is drawing[0] or seat.runner.worker is not drawing[0].runner.worker:
                seat.seed = seed_from(source.game_id)
        return seats

    def _is_seeded(self, runner: PolicyRunner) -> bool:
        """Not an async function beside a plain one: its games start in the middle of the other's."""
        if runner.policy.kind != "async":
            return runner.policy.kind == "function"
        return not any(
            each.policy.kind == "function" and each.worker is runner.worker for each in self._runners.values()
        )


def seed_from(game_id: str) -> int:
    return int(game_id[:8], 16)


def _match_id(draw: Draw, game: SimulatedGame) -> str:
    return f"{draw.family}-{draw.number}-{next(iter(game.seats.values())).game_id[-12:]}"


ReportedAttempt = tuple[int, Fault | None, float, object]
"""A policy's place, and its attempt's fault, seconds and move. A plain tuple pickles fastest."""


async def play_in_place(
    plan: Plan, policies: Mapping[int, Policy], accounts: Sequence[Account], games: Sequence[tuple[int, Lineup]]
) -> None:
    """A job that plays whole games one after another, with no event loop and if possible no journey for each move.

    It reports each model call, and each attempt, so that its caller can take a game over if a call hangs or crashes.
    """

    def report_attempt(place: int, attempt: Attempt) -> None:
        report((place, attempt.fault, attempt.seconds, attempt.decision.action))

    async def play() -> None:
        report(None)
        for position, of_one_draw in groupby(games, itemgetter(0)):
            draw = plan.draw(position)
            for _, lineup in of_one_draw:
                report(await player.play(position, draw, lineup))

    runners = {
        place: InlineRunner(
            policy,
            plan.turn_seconds,
            retry=RetryPolicy.for_outage(plan.turn_seconds),
            worker=worker_for(policy, None),
            on_attempt=partial(report_attempt, place),
            account=accounts[place],
        )
        for place, policy in policies.items()
    }
    player = LineupPlayer(plan, runners, report)
    # With no event loop on its thread, a function may call `asyncio.run`. The context holds where reports go.
    await in_thread(copy_context().run, run_inline, play())
