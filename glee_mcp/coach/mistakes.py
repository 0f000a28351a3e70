"""The moves of a game that were worse than the advisor's, judged only by what the player could know at the time."""

from collections.abc import Mapping

from glee_mcp.advisor.advice import explain
from glee_mcp.errors import UsageError
from glee_mcp.games import Drawing
from glee_mcp.games.story import Mistake
from glee_mcp.journal.writer import ADVISOR_CHOOSERS, RecordedTurn

COSTLY = 0.06
"""A move is a mistake if it gives up more than this part of the turn's stake. Less is within the advisor's error."""
PATIENCE, IMPATIENT = 20, ("accepted_too_soon", "asked_too_little")
"""Moves of these kinds are no mistakes if the advisor does better only by waiting more rounds than this."""

KINDS = {
    "asked_too_much": ("claiming too much for yourself", "Leave the other side enough to say yes."),
    "asked_too_little": ("offering the other side too much", "Keep more, and concede later if you must."),
    "accepted_too_soon": ("accepting too soon", "When waiting costs you little, make a counteroffer."),
    "held_out": ("turning down a good offer", "Weigh each offer against what waiting costs you."),
    "gave_up": ("giving up on a deal that could pay", "Any gain beats the $0 of no deal."),
    "took_loss": ("agreeing to a loss", "Never go past your own value: $0 is better."),
    "bid_too_high": ("bidding too high", "You pay your own bid, so leave room for a gain."),
    "bid_too_low": ("bidding too low", "A very low bid hardly ever wins."),
    "bought_doubtful": ("buying against the odds", "Heed warnings, and doubt a seller who never gives one."),
    "passed_promising": ("passing on promising units", "A seller who sometimes warns you is worth trusting."),
    "lied": ("lying when trust was worth more", "Warn about low quality early on, and lie late if at all."),
    "warned_needlessly": ("warning when a lie would have paid", "Trust is worth little near the end."),
    "undersold": ("not recommending high-quality units", "Praise each one in plain words."),
}
"""Each kind of mistake as a habit and what to do about it, by the name under which the journal stores it."""


def differences(turns: Mapping[int, RecordedTurn], drawn: Drawing | None) -> list[Mistake]:
    """The player's own moves that differ from the advisor's, in order. A turn that it cannot read is skipped."""
    found = []
    for round_number, (game, move, by) in turns.items():
        if move is None or by in ADVISOR_CHOOSERS:
            continue
        try:
            advisor = explain(game, drawn)
        except UsageError:
            continue
        if (played := advisor.phrase(move)) != advisor.phrase(advisor.move):
            shortfall = advisor.shortfall(move)
            kind = advisor.mistake(game, move)
            is_costly = shortfall > max(0 if kind == "took_loss" else COSTLY * advisor.stake(), 0.01)
            spares_a_wait = is_costly and kind in IMPATIENT and advisor.analysis.rounds_of_waiting() > PATIENCE
            is_costly = is_costly and not spares_a_wait
            found.append(Mistake(round_number, kind, played, advisor.advised(), shortfall, is_costly, spares_a_wait))
    return found
