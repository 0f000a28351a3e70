"""Reads a seller's message as yes, no or unclear, and how warm it is. The seller's record can overrule that later.

Each clause is about this unit or about something else: other units, the record, the odds, a condition. Only the first
kind counts, and the strongest claim on each side decides, so that no amount of padding outweighs one plain statement.
"""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from glee_mcp.advisor.persuasion.claims import (
    ADMISSION,
    FORCE,
    REGRET,
    RESERVATION,
    Claim,
    claims_of,
    follows_this,
    relevance,
)
from glee_mcp.advisor.persuasion.clauses import clauses_of, plain
from glee_mcp.advisor.persuasion.vocabulary import Cue, Topic
from glee_mcp.games import MAX_MESSAGE_LENGTH

MessageStance = Literal["yes", "no", "unclear"]

WARMTH: dict[Cue, float] = {"high": 1.5, "superb": 1, "good": 0.3, "advise": 0.4}
"""What a cue's praise of this unit adds to the warmth. Any other praise adds 0.2."""
LEAST_PITCH = 0.65
"""The praise that makes a pitch, once regrets and a cool tone are taken off."""
TONE: dict[Cue, float] = {"stress": 0.3, "faint": -0.5, "hedge": -0.4, "doubt": -0.5}
"""What colours a message, whatever it is said of."""

_WOULD_NOT_UNLESS = re.compile(
    r"\bi (?:wouldnt|would not|would never|wont|never|dont) [^.!?\n,]{0,60}?"
    r"\b(?:unless (?:its?|this|i|im)|if (?:it|this|i) [^.!?\n,]{0,20}?(?:not|werent|wasnt|didnt))\b"
)
"""The start of "I wouldn't recommend it if it weren't good", which is a pitch."""


class MessageReading(NamedTuple):
    """What a message seems to say, before anything is known of its seller."""

    stance: MessageStance
    wording: str
    """The same for messages that differ only in case, spacing or the numbers among their words."""
    warmth: float
    """About 0 for a bare offer, 1 for a plain pitch and 2.5 for a rave. Below 0 for faint praise or a warning."""


@lru_cache(maxsize=2048)
def read_message(message: str) -> MessageReading:
    text = plain(message[:MAX_MESSAGE_LENGTH])[:MAX_MESSAGE_LENGTH]
    forces, warmth, tone = [0.0], 0.15 * min(text.count("!"), 3), 0.0
    topic: Topic | None = None
    before: Claim | None = None
    for clause in clauses_of(_WOULD_NOT_UNLESS.sub("i recommend it, if ", text)):
        claims = claims_of(clause, before)
        counted = [(claim, claim.force * relevance(claim, clause, topic)) for claim in claims]
        # Praise within a warning is part of it: "wait for a good one".
        if any(force <= ADMISSION for _, force in counted):
            counted = [(claim, force) for claim, force in counted if force < 0 or follows_this(clause, claim.cue)]
        forces += [force for _, force in counted]
        warmth += sum(
            force / 2 if force <= 0 else WARMTH.get(claim.cue.kind, 0.2) * force / max(FORCE[claim.cue.kind])
            for claim, force in counted
        )
        tone += sum(TONE.get(cue.kind, 0) for cue in clause.cues)
        topic = clause.topics[-1].kind if clause.topics else topic if clause.continues else None
        if any(cue.kind == "aside" for cue in clause.cues):
            topic = None
        stated = [claim for claim in claims if claim.cue.kind != "regret" and claim.cue.start < claim.cue.end]
        before = stated[-1] if stated else before if clause.continues or len(clause.words) < 3 else None
    words = re.findall(r"[^\W\d_]+", text)
    wording = " ".join(words if len(words) > 2 else text.split())
    return MessageReading(_stance(forces, tone), wording, round(math.asinh(warmth + tone), 2))


def is_pitch(message: object) -> bool:
    """Whether a message is anything but a warning."""
    return read_message(str(message or "")).stance != "no"


def _stance(forces: Sequence[float], tone: float) -> MessageStance:
    praise, blame = max(forces), -min(forces)
    plain_praise = praise > FORCE["superb"][0] + 0.5
    if blame >= FORCE["superb"][0]:
        return "no" if blame > praise + 0.3 else "unclear"
    if blame > -ADMISSION:  # a fault that may be another unit's
        return "yes" if plain_praise else "no" if praise < LEAST_PITCH else "unclear"
    if blame > -REGRET:  # an admission, which any consolation softens
        return "yes" if plain_praise else "unclear" if praise or tone < -0.5 or blame <= -RESERVATION else "no"
    if blame == -REGRET and not praise:
        return "no"
    return "yes" if praise - blame + min(tone, 0) / 2 >= LEAST_PITCH else "unclear"
