"""The coach's part of a review: what decided the game, luck apart from skill, and the round to rewind to."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from glee_mcp.arena.house.calibrated.persuasion import BeliefBuyer
from glee_mcp.coach.mistakes import Difference, differences
from glee_mcp.coach.outcome import CENT, FinishedGame, outcome_of, unit_payoff
from glee_mcp.coach.readings import readings_in_words
from glee_mcp.coach.replay import Replay
from glee_mcp.games import GameRead, Json, family_of, payoff_of
from glee_mcp.games.wording import about, money, percentile_in_words, rounds_in_words
from glee_mcp.journal.writer import ADVISOR_CHOOSERS, RecordedTurn

logger = logging.getLogger(__name__)

PLAYED_OUT = ("agreement", "no_deal", "walked_away", "completed", "sold")
"""The outcomes of a game that ended by its own rules."""
TAKEOVERS = 3
"""How many of the worst mistakes, besides the last, are played out to see what each cost in fact."""
NEAR = 0.15
"""A payoff within this part of the advisor's owes little to mistakes."""
HARD_DRAW = 0.4
"""A percentile of the advisor's below this shows a hard opponent or bad luck. It averages over 0.6."""


class Coaching(TypedDict, total=False):
    """What the coach adds to a review. docs/journal.md describes the keys."""

    account: str
    costliest_move: str
    mistake: str | None
    rewind_round: int
    advisor_payoff: float | None
    advisor_percentile: float


class _Lesson(NamedTuple):
    """The move to learn from, and why, in words."""

    move: Difference
    words: str


def coach(game: GameRead, result: Json, turns: Mapping[int, RecordedTurn], review: Mapping[str, Any]) -> Coaching:
    """Look back on a finished game. It says less without `review`, our arena's, and nothing of a forfeit."""
    payoff, views = payoff_of(result, game["your_player"]), [game, *(turn.game for turn in turns.values())]
    if result.get("outcome") in PLAYED_OUT and payoff is not None and all(map(family_of, views)):
        try:
            return _coach(game, result, payoff, turns, review)
        except Exception:  # a platform may write its results in a way that we do not know, and they must still be told
            logger.exception("The coach could not review game %s", game["game_id"])
    return {"mistake": None, "advisor_payoff": None}


def _coach(
    game: GameRead, result: Json, payoff: float, turns: Mapping[int, RecordedTurn], review: Mapping[str, Any]
) -> Coaching:
    name, me = game["game_family"], game["your_player"]
    replay = Replay.of(game, review)
    state = replay.as_played().state if replay else game["game_state"] | review.get("config", {})
    finished = FinishedGame(name, me, state, result, payoff, turns)
    outcome, account = outcome_of(finished), []
    if replay and isinstance(replay.opponent, BeliefBuyer) and state["seller_message_type"] == "text":
        account.append(readings_in_words(finished.state["history"]))
    advisors = replay.advisors_payoff() if replay else None
    coaching: Coaching = {"mistake": None, "advisor_payoff": advisors}
    if replay and advisors is not None:
        coaching["advisor_percentile"] = replay.percentile(advisors)
    if any(turn.action is not None and turn.by not in ADVISOR_CHOOSERS for turn in turns.values()):
        different = differences(turns)
        lesson = _lesson(finished, [move for move in different if move.is_mistake], replay)
        if replay and advisors is not None:
            account.append(_yardstick(payoff, advisors, replay, made_mistake=lesson is not None))
        if not outcome.is_most_possible:
            coaching |= _advice(lesson, different, advisors is not None and advisors - payoff > CENT)
    return coaching | {"account": " ".join([outcome.words, *account]).strip()}


def _advice(lesson: _Lesson | None, different: Sequence[Difference], advisor_did_better: bool) -> Coaching:
    if lesson:
        return {"mistake": lesson.move.kind, "costliest_move": lesson.words, "rewind_round": lesson.move.round}
    words = "On what you knew, none of your moves was a clear mistake"
    if not (advisor_did_better and different):
        return {"costliest_move": f"{words}."}
    first = different[0]
    words += f", so the gap is luck or fine detail. The advisor first differs in round {first.round}"
    return {"costliest_move": f"{words}, where it would {first.advised}.", "rewind_round": first.round}


def _yardstick(payoff: float, advisors: float, replay: Replay, *, made_mistake: bool) -> str:
    opening, rank = "With the same opponent and the same luck, the advisor", replay.percentile(advisors)
    is_own_doing = payoff > advisors + CENT or (made_mistake and advisors - payoff > NEAR * abs(advisors) + CENT)
    draw = ", so a tough opponent or bad luck held you back." if rank < HARD_DRAW and not is_own_doing else "."
    if abs(advisors - payoff) < CENT:
        return f"{opening} gets the same{draw}"
    result = f"{'loses' if advisors < 0 else 'gets'} {'only ' * (0 < advisors < payoff)}{money(abs(advisors))}"
    return f"{opening} {result} ({percentile_in_words(rank)}){draw}"


def _lesson(game: FinishedGame, mistakes: Sequence[Difference], replay: Replay | None) -> _Lesson | None:
    """The costliest of `mistakes`, preferring one that also cost money as the game went."""
    if not mistakes:
        return None
    if game.family == "persuasion" and game.me == "player_2":
        return _buyers_lesson(game, mistakes)
    worst = sorted(mistakes, key=lambda move: -move.shortfall)
    if replay and replay.opponent and (lesson := _costliest(game, [*worst[:TAKEOVERS], mistakes[-1]], replay)):
        return lesson
    whole = " over the whole game" * (game.family != "first-price-auction")
    words = f"{_choice(worst[0], 'weakest')} On average that brings about {about(worst[0].shortfall)} more{whole}"
    return _Lesson(worst[0], words + (", though not this time." if replay and replay.opponent else "."))


def _costliest(game: FinishedGame, mistakes: Sequence[Difference], replay: Replay) -> _Lesson | None:
    """The mistake that cost most as the game went: what the advisor gets from before it, less from after it."""
    paid = cache(lambda from_round: replay.advisors_payoff(from_round) or 0.0)
    costs = {
        move: paid(move.round) - paid(move.round + 1) for move in mistakes if paid(move.round) > game.payoff + CENT
    }
    move = max(costs, key=costs.__getitem__, default=None)
    if move is None or costs[move] < CENT:
        return None
    payoff = paid(move.round)
    ends = f"loses only {money(-payoff)}" if payoff < 0 else f"ends the game with {money(payoff)}"
    words = f"{_choice(move, 'costliest')} Taking over there, it {ends}"
    words += ", counting the later rounds." if game.family == "persuasion" else "."
    if costs[move] < payoff - game.payoff - CENT:
        words += f" That move cost you {money(costs[move])}, and later ones the rest."
    return _Lesson(move, words)


def _choice(move: Difference, worst: str) -> str:
    chosen = f"Your {worst} move was in round {move.round}, when you chose to {move.played}."
    return f"{chosen} The advisor would {move.advised}."


def _buyers_lesson(game: FinishedGame, mistakes: Sequence[Difference]) -> _Lesson:
    """The purchases or the passes, whichever cost more, with the sum of what those very units paid."""
    qualities = {row["round"]: row["quality"] for row in game.state["history"] if "quality" in row}
    lessons = []
    for kind, sign in (("bought_doubtful", -1), ("passed_promising", 1)):
        if not (moves := [move for move in mistakes if move.kind == kind]):
            continue
        words = f"On what you knew, the advisor would {moves[0].advised} in {rounds_in_words([m.round for m in moves])}"
        if any(move.round not in qualities for move in moves):
            lessons.append((0.0, _Lesson(moves[0], f"{words}, where the odds were against your choice.")))
            continue
        costs = [sign * unit_payoff(game.state, qualities[move.round]) for move in moves]
        first = next((move for move, cost in zip(moves, costs, strict=True) if cost > 0), moves[0])
        choice = "buying" if sign < 0 else "passing"
        cost = f"cost you {money(sum(costs))}" if sum(costs) > CENT else "was against the odds, but you were lucky"
        lessons.append((sum(costs), _Lesson(first, f"{words}, where {choice} {cost}.")))
    lesson = max(lessons, key=lambda each: each[0])[1]
    lost_in = {row["round"] for row in game.state["history"] if row["bought"] and row.get("buyer_payoff", 0) < 0}
    if lost_in and lost_in.isdisjoint(move.round for move in mistakes):
        return lesson._replace(words=f"The units that lost you money were bad luck, not clear mistakes. {lesson.words}")
    return lesson
