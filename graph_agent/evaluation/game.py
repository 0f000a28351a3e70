"""One game of policies against the field or each other, refereed and scored as the platform would."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from glee_mcp.arena.house import Field, Opponent
from glee_mcp.games import FORFEITS, OTHER, Action, GameView, Match, PendingGame, Player, game_percentile
from glee_mcp.text import one_line, redact
from graph_agent.evaluation.plan import GameFault, MoveTuple
from graph_agent.evaluation.scenarios import Scenario
from graph_agent.models.calls import ModelCall
from graph_agent.models.reply_counts import ReplyOutcome
from graph_agent.policies.move_counts import MoveCounts, move_counts
from graph_agent.policies.runner import Attempt, Fault, PolicyRunner
from graph_agent.policies.unassisted import as_unassisted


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
    calls: list[SeatCall] = field(default_factory=list)
    """Its model's calls, also those of a turn that an outage ended."""
    on_calls: Callable[[list[SeatCall]], None] | None = None
    """Takes each turn's calls at its end, in the place of `calls`."""
    unassisted: bool = False
    losses_refused: int = 0

    def move_counts(self) -> MoveCounts | None:
        is_model = self.runner.policy.kind == "model"
        return move_counts(Counter(self.chosen_by), self.losses_refused) if is_model else None

    def keep_calls(self, round_number: int, attempts: list[Attempt]) -> None:
        """Add the calls of the turn that it is on."""
        move, number = len(self.chosen_by) + 1, 1
        for decision, fault, _ in attempts:
            refusal = one_line(fault, 1000) if fault and fault.kind == "illegal" else None
            self.calls += [
                SeatCall(
                    **call,
                    move=move,
                    round=round_number,
                    attempt=number,
                    refusal=refusal if call is decision.calls[-1] else None,
                )
                for call in decision.calls
            ]
            number += not (fault and fault.kind == "outage")
        if self.on_calls:
            self.on_calls(self.calls)
            self.calls = []


class SimulatedGame:
    """A game with no platform. Policies take `seats`, the caller moves for `stepped`, and the house fills the rest."""

    def __init__(self, scenario: Scenario, house: Field, *seats: Seat, stepped: tuple[Player, ...] = ()) -> None:
        self.scenario, self.field = scenario, house
        self.seats = {seat.player: seat for seat in seats}
        self.match = Match.start(scenario.family, scenario.config, scenario.chance_seed)
        self.moves: list[MoveTuple] | None = None
        """Set it to a list to have every move and failed attempt added."""
        self.opponent: Opponent | None = None
        if len(taken := (*self.seats, *stepped)) == 1:
            player = OTHER[taken[0]]
            self.opponent = house.opponent(
                scenario.family, player, scenario.config, scenario.opponent_seed, scenario.opponent_kind
            )

    async def play(self, made: deque[Attempt] | None = None) -> None:
        """Play to the end, a `stepped` player's turn or an outage, starting with the attempts `made` elsewhere."""
        match = self.match
        turns = {
            player: (
                GameView(
                    game_id=seat.game_id, game_family=match.family.name, your_player=player, game_state=match.state
                ),
                partial(self._unassisted_turn if seat.unassisted else match.pending, seat.game_id),
            )
            for player, seat in self.seats.items()
        }
        while seat := self.play_house_moves():
            view, fresh_copy = turns[seat.player]
            log: list[Attempt] | None = [] if seat.runner.policy.kind == "model" else None
            try:
                attempts = await seat.runner.take_turn(view, fresh_copy, seed=seat.seed, made=made, log=log)
            finally:
                if log:
                    seat.keep_calls(match.state["round"], log)
            seat.seed = None
            for attempt in attempts:
                decision, fault, _ = attempt
                if decision.usage and attempt.reply:
                    seat.replies.append(attempt.reply)
                if self.moves is not None:
                    action = cast(Action, {} if fault else decision.action)
                    self.moves.append(self._as_kept(action, decision.chosen_by, fault))
                if fault:
                    seat.faults.append(GameFault(fault.kind, match.state["round"], one_line(fault)))
                    seat.losses_refused += fault.subkind == "loss"
                else:
                    seat.chosen_by.append(decision.chosen_by)
                    match.family.apply(match.state, cast(Action, decision.action), 0)  # the runner has checked it
            if fault:  # on the platform a strategy that keeps raising sends nothing, and its clock runs out
                match.forfeit("invalid_moves_exceeded" if fault.kind == "illegal" else "timeout")
        for seat in self.seats.values() if match.over else ():
            seat.runner.end_game(seat.game_id)

    def play_house_moves(self) -> Seat | None:
        """Play on until a policy is on turn, and return its seat; None at the end, or on a `stepped` player's turn."""
        match, state = self.match, self.match.state
        while "result" not in state:
            player = state["current_player"]
            if self.opponent is None or player != self.opponent.player:
                return self.seats.get(player)
            at, quality = state["round"], state.get("current_quality")
            action = match.play(self.opponent.move(match.view(player)))
            if self.moves is not None:
                self.moves.append((at, player, "house", action, quality, None, None))
        return None

    def _unassisted_turn(self, game_id: str) -> PendingGame:
        return as_unassisted(self.match.pending(game_id))

    def _as_kept(self, action: Action, chosen_by: str, fault: Fault | None) -> MoveTuple:
        state = self.match.state
        kind, cause = (fault.kind, one_line(fault)) if fault else (None, None)
        return state["round"], state["current_player"], chosen_by, action, state.get("current_quality"), kind, cause

    def moves_without_keys(self) -> list[MoveTuple]:
        """`moves`, with any key in a policy's message hidden."""
        moves = self.moves or []
        said = "\n".join([move[3].get("message", "") for move in moves if move[2] != "house"])
        if not said.strip() or redact(said) == said:  # one call for the game, since a call costs more than a move
            return moves
        return [
            (*move[:3], {**move[3], "message": redact(move[3]["message"])}, *move[4:]) if "message" in move[3] else move
            for move in moves
        ]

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
