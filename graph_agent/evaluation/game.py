"""One game of policies against the field or each other, refereed and scored as the platform would."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from glee_mcp.arena.house import Field, Opponent
from glee_mcp.games import FORFEITS, Action, GameRecord, GameView, Json, Move, Player, Scenario, game_percentile, play
from glee_mcp.text import one_line, redact
from graph_agent.evaluation.scores import GameFault
from graph_agent.models.calls import ModelCall
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.policies.attempts import Attempt, Fault
from graph_agent.policies.move_counts import BY_MODELS, MoveCounts, move_counts
from graph_agent.policies.runner import PolicyRunner
from graph_agent.policies.unassisted import as_unassisted

MAX_REFUSALS = 3
"""By the provider, in one turn. A filter may pass another reply, but never a prompt that it objects to."""


class SeatCall(ModelCall):
    """A model call, with its place in a game."""

    move: int
    """Which of the seat's moves it was for, from 1."""
    round: int
    attempt: int
    """Which attempt at that move, from 1. The calls that met an outage have the number of the one that followed."""
    refusal: str | None
    """Why the referee refused the reply or its move, if it did."""


@dataclass(slots=True)
class Seat:
    """A policy's side of a game."""

    player: Player
    game_id: str
    runner: PolicyRunner
    seed: int | None = None
    """For the global random generators, until its first move has used it."""
    faults: list[GameFault] = field(default_factory=list)
    replies: list[ReplyOutcome] = field(default_factory=list)
    chosen_by: list[str] = field(default_factory=list)
    """For each of its moves in order, `Decision.chosen_by`."""
    on_call: Callable[[SeatCall], None] = lambda call: None
    """Takes each of its model's calls, also those that met an outage."""
    unassisted: bool = False
    losses_refused: int = 0

    def move_counts(self) -> MoveCounts | None:
        has_model = self.runner.policy.kind == "model" or self.replies or not BY_MODELS.isdisjoint(self.chosen_by)
        return move_counts(Counter(self.chosen_by), self.losses_refused) if has_model else None

    def report_calls(self, attempt: Attempt, round_number: int, number: int) -> None:
        """Pass on the calls of attempt `number` at its present move."""
        calls, fault = attempt.decision.calls, attempt.fault
        for call in calls:
            refusal = one_line(fault, 1000) if fault and fault.kind == "illegal" and call is calls[-1] else None
            move = len(self.chosen_by) + 1
            self.on_call(SeatCall(**call, move=move, round=round_number, attempt=number, refusal=refusal))


class SimulatedGame:
    """A game with no platform. Policies take `seats`, the caller moves for `stepped`, and the house fills the rest."""

    def __init__(self, scenario: Scenario, house: Field, *seats: Seat, stepped: tuple[Player, ...] = ()) -> None:
        self.scenario, self.field = scenario, house
        self.seats = {seat.player: seat for seat in seats}
        self.match = scenario.start()
        self.opponent: Opponent | None = None
        if len(taken := (*self.seats, *stepped)) == 1:
            self.opponent = house.opponent_in(scenario._replace(player=taken[0]))
        self._judged = {seat.player: self.match.to_judge(seat.game_id, seat.player) for seat in seats}
        self._house_seats = {self.opponent.player: self.opponent.move} if self.opponent else {}

    async def play(self, made: deque[Attempt] | None = None) -> None:
        """Play to the end, a `stepped` player's turn or an outage, starting with the attempts `made` elsewhere."""
        while seat := self.play_house_moves():
            await self._take_turn(seat, made)
        for seat in self.seats.values() if self.match.over else ():
            if seat.runner.policy.learns:
                view = self._view_of(seat, self.match.state)
                await seat.runner.tell_result(view, view["game_state"]["result"])
            seat.runner.end_game(seat.game_id)

    def _view_of(self, seat: Seat, state: Json) -> GameView:
        judged = self.match.to_judge(seat.game_id, seat.player)
        judged["game_state"] = self.match.family.view(state, seat.player)
        return judged

    def play_house_moves(self) -> Seat | None:
        """Play on until a policy is on turn, and return its seat; None at the end, or on a `stepped` player's turn."""
        match = play(self.match, self._house_seats)
        return None if match.over else self.seats.get(match.on_turn)

    async def _take_turn(self, seat: Seat, made: deque[Attempt] | None) -> None:
        """Ask until the seat has moved or forfeited."""
        match, runner, judged = self.match, seat.runner, self._judged[seat.player]
        if runner.worker and not self.opponent:
            # Its process must not get what is hidden from a rival. No move is judged by the history, which is long.
            judged = self._view_of(seat, match.state | {"history": []})
        refused, failures, outages, refusals = None, 0, 0, 0
        while not match.over:
            if made:
                attempt = runner.with_limit_named(made.popleft())
            else:
                turn = match.pending(seat.game_id)
                name = seat.game_id, len(seat.chosen_by), failures
                attempt = await runner.attempt(
                    judged, as_unassisted(turn) if seat.unassisted else turn, refused, seed=seat.seed, name=name
                )
            (decision, fault, _), seat.seed = attempt, None
            if decision.calls:
                seat.report_calls(attempt, match.state["round"], failures + 1)
            if fault and fault.kind == "outage":
                await runner.wait_out(attempt, outages := outages + 1)
                continue
            if reply := attempt.reply:
                seat.replies.append(reply)
            if fault is None:
                seat.chosen_by.append(decision.chosen_by)
                match.play_checked(cast(Action, decision.action), 0, decision.chosen_by)
                return
            self._keep_fault(seat, fault, decision.chosen_by)
            failures, refusals = failures + 1, refusals + (fault.kind == "refusal")
            if fault.kind == "timeout" or refusals == MAX_REFUSALS:
                match.forfeit("timeout")
            elif fault.kind != "refusal":  # on the platform a strategy that keeps raising runs out of time
                match.refuse("invalid_moves_exceeded" if fault.kind == "illegal" else "timeout")
                refused = attempt if runner.can_repair(attempt) else None

    def _keep_fault(self, seat: Seat, fault: Fault, chosen_by: str) -> None:
        at, cause = self.match.state["round"], one_line(fault)
        seat.faults.append(GameFault(fault.kind, at, cause))
        seat.losses_refused += fault.subkind == "loss"
        if self.match.log is not None:
            self.match.log.append(Move(at, seat.player, {}, chosen_by, None, fault.kind, cause))

    def record(self) -> GameRecord:
        """The game so far, with any key in a message hidden."""
        scenario = self.scenario if self.opponent else self.scenario._replace(opponent_seed=None)
        record = GameRecord.of(scenario, self.match)
        said = "\n".join([move.action.get("message", "") for move in record.moves if move.chosen_by != "house"])
        if not said.strip() or redact(said) == said:  # one call for the game, since a call costs more than a move
            return record
        return record._replace(moves=list(map(_without_keys, record.moves)))

    def ended_by_refusal(self) -> bool:
        """Whether the forfeit that ended the game was forced by a model's provider."""
        seats = self.seats.values()
        return any(self.forfeited_by(seat.player) and seat.faults[-1].kind == "refusal" for seat in seats)

    def forfeited_by(self, player: Player) -> bool:
        return self.match.state["result"]["outcome"] in FORFEITS and self.match.on_turn == player

    def percentile(self, player: Player) -> float | None:
        """The payoff's rank within its configuration and role; None if the other side's forfeit voids the game."""
        rank = partial(self.field.percentile, self.scenario.family, self.scenario.config, player)
        return game_percentile(self.match, player, rank)


def _without_keys(move: Move) -> Move:
    action = move.action
    return move._replace(action={**action, "message": redact(action["message"])}) if "message" in action else move
