"""The coach's part of a review: what decided the game, luck apart from skill, and the round to rewind to."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from typing_extensions import TypedDict

from glee_mcp.advisor.registry import ADVISORS
from glee_mcp.coach.mistakes import PATIENCE, differences
from glee_mcp.coach.what_if import WhatIf, record_of
from glee_mcp.games import FAMILIES, FORFEITS, LOST_OUTCOME, UNDONE, GameRead, Json, family_of, payoff_of
from glee_mcp.games.story import CENT, Lesson, Mistake, Story
from glee_mcp.games.wording import about, money, percentile_in_words
from glee_mcp.journal.writer import ADVISOR_CHOOSERS, RecordedTurn

logger = logging.getLogger(__name__)

CUT_SHORT = (*FORFEITS, UNDONE, LOST_OUTCOME)
"""The outcomes of a game that did not end by its own rules."""
TAKEOVERS = 3
"""How many of the worst mistakes, besides the last, are played out to see what each cost in fact."""
NEAR = 0.15
"""A payoff within this part of the advisor's owes little to mistakes."""
HARD_DRAW = 0.4
"""A percentile of the advisor's below this shows a hard opponent or bad luck. It averages over 0.6."""


class Coaching(TypedDict, total=False):
    """What the coach adds to a review. docs/files.md describes the keys."""

    account: str
    costliest_move: str
    mistake: str | None
    rewind_round: int
    advisor_payoff: float | None
    advisor_percentile: float


def coach(game: GameRead, result: Json, turns: Mapping[int, RecordedTurn], review: Mapping[str, Any]) -> Coaching:
    """Look back on a finished game. It says less without `review`, our arena's, and nothing of a forfeit."""
    payoff, views = payoff_of(result, game["your_player"]), [game, *(turn.game for turn in turns.values())]
    if result.get("outcome") not in CUT_SHORT and payoff is not None and all(map(family_of, views)):
        try:
            return _coach(game, result, payoff, turns, review)
        except Exception:  # a platform may write its results in a way that we do not know, and they must still be told
            logger.exception("The coach could not review game %s", game["game_id"])
    return {"mistake": None, "advisor_payoff": None}


def _coach(
    game: GameRead, result: Json, payoff: float, turns: Mapping[int, RecordedTurn], review: Mapping[str, Any]
) -> Coaching:
    family, record = FAMILIES[game["game_family"]], record_of(game, review)
    what_if = WhatIf.of(record, review, game.get("drawn")) if record else None
    state = record.match_after().state if record else game["game_state"] | review.get("config", {})
    story = family.story(family, state, game["your_player"])
    outcome = story.outcome(result, payoff, [turn.game["game_state"] for turn in turns.values()])
    account = [outcome.words, what_if.opponent.readings(state) if what_if else ""]
    advisors = what_if.advisors_payoff() if what_if else None
    coaching: Coaching = {"mistake": None, "advisor_payoff": advisors}
    if what_if and advisors is not None:
        coaching["advisor_percentile"] = what_if.percentile(advisors)
    has_own_move = any(turn.action is not None and turn.by not in ADVISOR_CHOOSERS for turn in turns.values())
    if has_own_move and family.name in ADVISORS:
        different = differences(turns, game.get("drawn"))
        lesson = _lesson(story, payoff, [move for move in different if move.is_costly], what_if)
        if what_if and advisors is not None:
            account.append(_yardstick(payoff, advisors, what_if, made_mistake=lesson is not None))
        if not outcome.is_most_possible:
            coaching |= _advice(lesson, different, advisors is not None and advisors - payoff > CENT)
    return coaching | {"account": " ".join(filter(None, account)).strip()}


def _advice(lesson: Lesson | None, different: Sequence[Mistake], advisor_did_better: bool) -> Coaching:
    if lesson:
        return {"mistake": lesson.move.kind, "costliest_move": lesson.words, "rewind_round": lesson.move.round}
    words = "On what you knew, none of your moves was a clear mistake"
    if not (advisor_did_better and different):
        return {"costliest_move": f"{words}."}
    first = different[0]
    if any(move.spares_a_wait for move in different):
        words += f", but patience pays here: the advisor is ready to hold out for over {PATIENCE} rounds"
    else:
        words += ", so the gap is luck or fine detail"
    words += f". The advisor first differs in round {first.round}"
    return {"costliest_move": f"{words}, where it would {first.advised}.", "rewind_round": first.round}


def _yardstick(payoff: float, advisors: float, what_if: WhatIf, *, made_mistake: bool) -> str:
    opening, rank = "With the same opponent and the same luck, the advisor", what_if.percentile(advisors)
    is_own_doing = payoff > advisors + CENT or (made_mistake and advisors - payoff > NEAR * abs(advisors) + CENT)
    draw = ", so a tough opponent or bad luck held you back." if rank < HARD_DRAW and not is_own_doing else "."
    if abs(advisors - payoff) < CENT:
        return f"{opening} gets the same{draw}"
    result = f"{'loses' if advisors < 0 else 'gets'} {'only ' * (0 < advisors < payoff)}{money(abs(advisors))}"
    return f"{opening} {result} ({percentile_in_words(rank)}){draw}"


def _lesson(story: Story[Any], payoff: float, mistakes: Sequence[Mistake], what_if: WhatIf | None) -> Lesson | None:
    """The costliest of `mistakes`, preferring one that also cost money as the game went."""
    if not mistakes:
        return None
    if lesson := story.lesson(mistakes):
        return lesson
    worst = sorted(mistakes, key=lambda move: -move.shortfall)
    if what_if and (lesson := _costliest(story, payoff, [*worst[:TAKEOVERS], mistakes[-1]], what_if)):
        return lesson
    whole = story.over_the_game
    words = f"{_choice(worst[0], 'weakest')} On average that brings about {about(worst[0].shortfall)} more{whole}"
    return Lesson(worst[0], words + (", though not this time." if what_if else "."))


def _costliest(story: Story[Any], own: float, mistakes: Sequence[Mistake], what_if: WhatIf) -> Lesson | None:
    """The mistake that cost most as the game went: what the advisor gets from before it, less from after it."""
    paid = cache(what_if.advisors_payoff)
    costs = {move: paid(move.round) - paid(move.round + 1) for move in mistakes if paid(move.round) > own + CENT}
    move = max(costs, key=costs.__getitem__, default=None)
    if move is None or costs[move] < CENT:
        return None
    payoff = paid(move.round)
    ends = f"loses only {money(-payoff)}" if payoff < 0 else f"ends the game with {money(payoff)}"
    words = f"{_choice(move, 'costliest')} Taking over there, it {ends}"
    words += f"{story.with_later_rounds}."
    if costs[move] < payoff - own - CENT:
        words += f" That move cost you {money(costs[move])}, and later ones the rest."
    return Lesson(move, words)


def _choice(move: Mistake, worst: str) -> str:
    chosen = f"Your {worst} move was in round {move.round}, when you chose to {move.played}."
    return f"{chosen} The advisor would {move.advised}."
