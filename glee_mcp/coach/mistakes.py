"""The moves of a game that were worse than the advisor's, judged only by what the player could know at the time."""

from collections.abc import Mapping
from typing import NamedTuple

from glee_mcp.advisor.advice import explain
from glee_mcp.advisor.persuasion.seller import recommends
from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, Action, GameRead
from glee_mcp.journal.writer import ADVISOR_CHOOSERS, RecordedTurn

COSTLY = 0.06
"""A move is a mistake if it gives up more than this part of the turn's stake. Less is within the advisor's error."""


class MistakeKind(NamedTuple):
    """A kind of mistake in words: the habit, and what to do about it."""

    habit: str
    tip: str


KINDS = {
    "asked_too_much": MistakeKind("claiming too much for yourself", "Leave the other side enough to say yes."),
    "asked_too_little": MistakeKind("offering the other side too much", "Keep more, and concede later if you must."),
    "accepted_too_soon": MistakeKind("accepting too soon", "When waiting costs you little, make a counteroffer."),
    "held_out": MistakeKind("turning down a good offer", "Weigh each offer against what waiting costs you."),
    "gave_up": MistakeKind("giving up on a deal that could pay", "Any gain beats the $0 of no deal."),
    "took_loss": MistakeKind("agreeing to a loss", "Never go past your own value: $0 is better."),
    "bid_too_high": MistakeKind("bidding too high", "You pay your own bid, so leave room for a gain."),
    "bid_too_low": MistakeKind("bidding too low", "A very low bid hardly ever wins."),
    "bought_doubtful": MistakeKind("buying against the odds", "Heed warnings, and doubt a seller who never gives one."),
    "passed_promising": MistakeKind(
        "passing on promising units", "A seller who sometimes warns you is worth trusting."
    ),
    "lied": MistakeKind("lying when trust was worth more", "Warn about low quality early on, and lie late if at all."),
    "warned_needlessly": MistakeKind("warning when a lie would have paid", "Trust is worth little near the end."),
    "undersold": MistakeKind("not recommending high-quality units", "Praise each one in plain words."),
}
"""By the name under which the journal stores it."""


class Difference(NamedTuple):
    """A move that was not the advisor's. `played` and `advised` are verb phrases."""

    round: int
    kind: str
    played: str
    advised: str
    shortfall: float
    """How much less money it was expected to bring, over the whole game."""
    is_mistake: bool


def differences(turns: Mapping[int, RecordedTurn]) -> list[Difference]:
    """The player's own moves that differ from the advisor's, in order. A turn that it cannot read is skipped."""
    found = []
    for round_number, (game, move, by) in turns.items():
        if move is None or by in ADVISOR_CHOOSERS:
            continue
        try:
            advisor = explain(game)
        except UsageError:
            continue
        played, advised = advisor.phrase(move), advisor.phrase(advisor.move)
        if played != advised:
            shortfall = advisor.shortfall(move)
            kind = _kind(game, move, advisor.move)
            is_mistake = shortfall > max(0 if kind == "took_loss" else COSTLY * advisor.stake(), 0.01)
            found.append(Difference(round_number, kind, played, advised, shortfall, is_mistake))
    return found


def _kind(game: GameRead, move: Action, advised: Action) -> str:
    family, view, me = FAMILIES[game["game_family"]], game["game_state"], game["your_player"]
    if family.name == "persuasion":
        if me == "player_2":
            return "bought_doubtful" if move["decision"] == "yes" else "passed_promising"
        if recommends(move):
            return "lied"
        return "undersold" if view["current_quality"] == "high" else "warned_needlessly"
    ours, theirs = (family.payoff_if_closed(view, me, each) for each in (move, advised))
    if "bid" in move:
        return "bid_too_high" if move["bid"] > advised["bid"] else "bid_too_low"
    if ours is not None and ours < 0:
        return "took_loss"
    if _decides(move, "accept"):
        return "accepted_too_soon"
    if _decides(move, "walk") or (ours is None and not family.next_own_turn(view, move)):
        return "gave_up"
    if _decides(advised, "accept"):
        return "held_out"
    return "asked_too_little" if (ours or 0) < (theirs or 0) else "asked_too_much"


def _decides(move: Action, decision: str) -> bool:
    """Whether `move` makes this decision, however its family spells it."""
    return move.get("decision", "").lower().startswith(decision)
