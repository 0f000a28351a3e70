"""Seating a plan's policies in a game, and turning the finished game into rows."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from contextvars import copy_context
from functools import partial
from typing import NamedTuple

from glee_mcp.arena.house import FIELDS
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Json
from graph_agent.analysis.worst_games import WorstGames, replay_of
from graph_agent.evaluation.game import Seat, SeatCall, SimulatedGame
from graph_agent.evaluation.plan import PROVIDER_REFUSAL, GameRow, Lineup, Plan
from graph_agent.evaluation.scenarios import Scenario
from graph_agent.plumbing.threads import in_thread, run_inline
from graph_agent.policies.base import Policy
from graph_agent.policies.loading import worker_for
from graph_agent.policies.runner import Attempt, Fault, InlineRunner, PolicyRunner
from graph_agent.policies.workers import report


class LineupPlayer:
    """Plays single games of a plan. `runners` is keyed by a policy's place in the plan."""

    def __init__(self, plan: Plan, runners: Mapping[int, PolicyRunner]) -> None:
        self._plan, self._runners, self._house = plan, runners, FIELDS[plan.field]
        self._worst: dict[tuple[int, str], WorstGames[None]] = defaultdict(WorstGames)
        self.calls: list[Json] = []
        """If the plan `keeps_moves`, the model calls that nobody has taken from here yet."""

    def start(self, scenario: Scenario, lineup: Lineup) -> SimulatedGame:
        """The lineup's game, before its first move."""
        scenario = scenario.under(lineup.condition)
        game = SimulatedGame(scenario, self._house, *self._seats(scenario, lineup.policies))
        if self._plan.keeps_moves:
            game.moves = []
            for policy, seat in zip(lineup.policies, game.seats.values(), strict=True):
                if seat.runner.policy.kind == "model":
                    labels = {"match_id": _match_id(game), "policy": self._plan.names[policy], "player": seat.player}
                    labels_of_game = {"family": scenario.family, "game": scenario.number}
                    seat.on_calls = partial(self._keep_calls, labels | labels_of_game)
        return game

    def _keep_calls(self, labels: Json, calls: list[SeatCall]) -> None:
        for call in calls:
            line: Json = {**labels, **call, **call["usage"], "cut_off_from": None}
            del line["usage"], line["calls"]
            self.calls.append(line)

    async def play(
        self, position: int, scenario: Scenario, lineup: Lineup, made: deque[Attempt] | None = None
    ) -> list[GameRow]:
        """A row for each policy of the lineup."""
        game = self.start(scenario, lineup)
        await game.play(made)
        scenario, seats = game.scenario, list(game.seats.values())
        match, family, rows = game.match, FAMILIES[scenario.family], list[GameRow]()
        measures, scale = family.measures(match.state), family.scale(scenario.config)
        match_id = _match_id(game)
        void = game.ended_by_refusal()
        for policy, rival, seat in zip(lineup.policies, lineup.policies[::-1], seats, strict=True):
            percentile, payoff = None if void else game.percentile(seat.player), match.payoff(seat.player)
            worst = self._worst[policy, scenario.family]
            keep = percentile is not None and worst.offer(percentile, position, seat.game_id, None)
            row = GameRow(
                policy,
                seat.game_id,
                seat.player,
                game.opponent.name if game.opponent else self._plan.names[rival],
                PROVIDER_REFUSAL if void else match.state["result"]["outcome"],
                match.state["round"],
                payoff,
                match.payoff(OTHER[seat.player]),
                percentile,
                game.forfeited_by(seat.player) and not void,
                seat.faults,
                *measures,
                payoff / scale,
                replay_of(match, seat.player, game.opponent) if keep else None,
                seat.replies,
                lineup.condition,
                match_id,
                moves=game.moves_without_keys() if game.moves and not rows else (),
                move_counts=seat.move_counts(),
            )
            rows.append(row)
        return rows

    def _seats(self, scenario: Scenario, policies: Sequence[int]) -> list[Seat]:
        names = [self._plan.names[policy] for policy in policies]
        players = PLAYERS if self._plan.round_robin else (scenario.player, OTHER[scenario.player])
        # A policy may key its memory on the id, so no two conditions share one.
        condition = [repr(scenario.config)] if self._plan.settings else []
        seats = [
            Seat(
                player,
                scenario.game_id("\n".join([player] * len(names[1:]) + names + condition)),
                self._runners[policy],
                unassisted=self._plan.unassisted and self._runners[policy].policy.kind != "built_in",
            )
            for player, policy in zip(players, policies, strict=False)
        ]
        # Each process's generators are seeded once a game, and no two alike.
        drawing = [seat for seat in seats if self._is_seeded(seat.runner)]
        for seat, source in zip(drawing, seats, strict=False):
            if seat is drawing[0] or seat.runner.worker is not drawing[0].runner.worker:
                seat.seed = int(source.game_id[:8], 16)
        return seats

    def _is_seeded(self, runner: PolicyRunner) -> bool:
        """Not an async function beside a plain one: its games start in the middle of the other's."""
        if runner.policy.kind != "async":
            return runner.policy.kind == "function"
        return not any(
            each.policy.kind == "function" and each.worker is runner.worker for each in self._runners.values()
        )


def _match_id(game: SimulatedGame) -> str:
    return f"{game.scenario.family}-{game.scenario.number}-{next(iter(game.seats.values())).game_id[-12:]}"


ReportedAttempt = tuple[int, Fault | None, float, object]
"""A policy's place, and its attempt's fault, seconds and move. A plain tuple pickles fastest."""


class FinishedGame(NamedTuple):
    """What `play_in_place` reports of a game."""

    scenario: Scenario
    rows: list[GameRow]


async def play_in_place(plan: Plan, policies: Mapping[int, Policy], games: Sequence[tuple[int, Lineup]]) -> None:
    """A job that plays whole games one after another, with no event loop and if possible no journey for each move.

    It reports each attempt, so that its caller can take a game over if a call hangs or crashes.
    """

    def report_attempt(place: int, attempt: Attempt) -> None:
        report((place, attempt.fault, attempt.seconds, attempt.decision.action))

    async def play() -> None:
        report(None)
        scenario, drawn = None, None
        for position, lineup in games:
            if scenario is None or position != drawn:
                scenario, drawn = plan.scenario(position), position
            report(FinishedGame(scenario, await player.play(position, scenario, lineup)))

    runners = {
        place: InlineRunner(
            policy, plan.turn_seconds, worker=worker_for(policy, None), on_attempt=partial(report_attempt, place)
        )
        for place, policy in policies.items()
    }
    player = LineupPlayer(plan, runners)
    # With no event loop on its thread, a function may call `asyncio.run`. The context holds where reports go.
    await in_thread(copy_context().run, run_inline, play())
