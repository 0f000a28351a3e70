"""What one clause of a seller's message claims, and how surely it is said of the present unit."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glee_mcp.advisor.persuasion.clauses import Clause, Found
from glee_mcp.advisor.persuasion.vocabulary import ADVISING, EMPTY_WORDS, SUPERLATIVES, Cue, Topic

PLAIN = 3.0
"""The force of a plain statement of this unit's quality, or of advice against it."""
ADMISSION = -1.5
"""The force of praise that is withheld: "it may not be the best"."""
ECHO = 2.0
"""The force of a claim that only points back at another."""
RESERVATION = -1.3
"""The force of a drawback that keeps a message from being a pitch, and is too small to make it a warning."""
REGRET = -1.0
"""The force of a hint at bad news, which any praise outweighs."""
FORCE: dict[Cue, tuple[float, float]] = {
    "high": (PLAIN, -PLAIN),
    "superb": (2, -2.5),
    "buy": (2, -PLAIN),
    "advise": (2, -PLAIN),
    "good": (1.5, -2.5),
    "modest": (RESERVATION, 1),
    "regret": (REGRET, 0.5),
    "misgiving": (0, 1.5),
    "better": (0, 2),
    "better_one": (REGRET, 2),
    "low": (-PLAIN, 1.5),
    "skip": (-PLAIN, 2),
}
"""How far each kind of cue speaks for buying: as it stands, and when it is denied."""
UNWANTED: dict[Cue, float] = {"misgiving": 1.5, "skip": 1.5, "buy": -PLAIN, "low": -2.2}
"""The force of a cue after "I don't want you to". Any other is a regret."""
RELEVANCE: dict[Topic | None, float] = {"this": 1, "it": 0.9, None: 0.65, "other": 0, "past": 0}
"""How much a claim counts, by what it is said of."""
NEAR, REMOTE = 5, 0.7
"""A fault that is named more than `NEAR` words after its topic counts for `REMOTE` at most."""
HEDGED = 0.3
"""What is left of praise after a "maybe"."""
REACH = 8
"""How many words away a negation still turns a cue round."""

_ADVICE = ("buy", "skip", "advise")
_ADVISING, _EMPTY_WORDS, _SUPERLATIVES = (frozenset(words.split()) for words in (ADVISING, EMPTY_WORDS, SUPERLATIVES))
_IS_NOT = re.compile(
    r"\b(?:isnt|(?:is|its) not|(?:may|might) not|doesnt|does not)\b"
    r"( (?:\w+ ){0,3}(?:the|my|our) (?:most|\w+est)\b| (?:\w+ )?as )?"
)
"""A denial. Its group is there if it denies a superlative or a comparison."""


class Claim(NamedTuple):
    """What one cue says: its force for or against buying, once negations are applied."""

    cue: Found[Cue]
    force: float
    aside: bool = False
    """Whether it is only supposed, hoped for or compared with."""


def claims_of(clause: Clause, before: Claim | None) -> list[Claim]:
    """The claims of a clause. `before` is the last claim of the clause before it, to which it may point back."""
    supposes_a_pass = before and before.aside and before.cue.kind == "skip" and before.force < 0
    if supposes_a_pass and clause.continues and all(topic.kind != "this" for topic in clause.topics):
        return []  # "if you pass, you will regret it"
    claims = list(_stated(clause))
    if any(claim.cue.kind != "regret" for claim in claims):
        return claims
    return _echo(clause, before) or claims or _bare_denial(clause)


def relevance(claim: Claim, clause: Clause, inherited: Topic | None) -> float:
    """How surely a claim is about this unit, by the nearest topic in its clause, or else the `inherited` one."""
    cue, advises = claim.cue, claim.cue.kind in _ADVICE
    earlier = [topic.kind for topic in clause.topics if topic.start <= cue.start]
    later = [topic for topic in clause.topics if topic.start > cue.start]
    if "this" in earlier or cue.kind == "better":
        earlier = [kind for kind in earlier if kind != "past"]
    if clause.asks and (advises or clause.words[0] == "is" or "this" not in earlier):
        return 0.5 * (cue.kind == "skip" and clause.words[0] != "why")
    if claim.aside and not follows_this(clause, cue):
        return 0.0
    topic: Topic | None
    if later and later[0].kind == "this" and later[0].start <= cue.end and advises:
        topic = "this"
    elif later and later[0][:2] == ("other", cue.end) and earlier[-1:] == ["it"] and clause.words[cue.end][-1] == "s":
        topic = "other"  # "I have good products"
    elif earlier:
        topic = earlier[-1]
        if cue.kind == "low" and all(cue.start - each.end > NEAR for each in clause.topics if each.start <= cue.start):
            return min(RELEVANCE[topic], REMOTE)
    elif advises or cue.kind.startswith("better"):
        topic = "it"
    elif later:
        topic = None if later[0].kind in ("this", "it") and later[0].start > cue.end + 1 else later[0].kind
    else:
        topic = (inherited if clause.continues else None) or ("it" if len(clause.words) <= 4 else None)
    return RELEVANCE[topic]


def _stated(clause: Clause) -> Iterator[Claim]:
    """What the cues claim. The first one after a negation is turned round, and sets the tune for the rest."""
    denied_at, turned, doubted, unwanted, aside, hedged, tune = None, False, False, False, False, False, 0.0
    for place, cue in enumerate(clause.cues):
        kind, later = cue.kind, [each.kind for each in clause.cues[place + 1 : place + 5]]
        denied = denied_at is not None and cue.start - denied_at <= REACH
        if kind in ("not", "not_after"):
            if not ("enough" in clause.words[cue.end :] and clause.words[cue.start].startswith(("can", "could"))):
                denied_at, tune = cue.end, 0.0
        elif kind == "reverse":
            turned = not turned
            if not any(each in FORCE for each in later) and not any(e.kind in _ADVICE for e in clause.cues[:place]):
                denied = denied or "not" in later
                yield Claim(cue._replace(kind="low"), FORCE["low"][denied] * (1 if denied else 0.6), aside)
        elif kind in FORCE and not (kind == "advise" and {"skip", "buy", "not", "regret"} & {*later}):
            denied = denied or doubted or _denied_after(clause, cue, later)
            force = FORCE[kind][denied != turned]
            if unwanted:
                loses = clause.words[cue.start : cue.end] == ("lose",)
                yield Claim(cue, REGRET if loses else UNWANTED.get(kind, REGRET), aside)
                return
            if tune * force < 0 or (_is_subject(clause, cue) and not denied and "good" not in later):
                continue
            if kind == "skip" and force < 0 and not _is_advice(clause, cue):
                force = REGRET
            elif force < 0 and ((doubted or _is_superlative(clause, cue)) if denied else hedged and kind == "low"):
                force = ADMISSION
            elif force > 0 and hedged:
                force *= HEDGED
            if denied or turned:
                tune = tune or force
            if force:
                yield Claim(cue, force, aside)
        doubted, unwanted = doubted or kind == "doubt", unwanted or kind == "unwanted"
        aside, hedged = aside or kind == "aside", hedged or kind == "hedge"


def _denied_after(clause: Clause, cue: Found[Cue], later: Sequence[Cue]) -> bool:
    """Whether a negation follows its cue, as in German, or in "passing would be a mistake"."""
    if cue.kind in _ADVICE and "reverse" in later:
        return True
    return later == ["not_after"] or (later == ["not"] and clause.words[-1] in ("not", "isnt"))


def _is_advice(clause: Clause, cue: Found[Cue]) -> bool:
    """Whether a word such as "pass" is a command or a suggestion, unlike in "you may be tempted to pass"."""
    before = clause.words[max(cue.start - 5, 0) : cue.start]
    return cue.end - cue.start > 1 or len(clause.words) < 4 or not before or not _ADVISING.isdisjoint(before)


def follows_this(clause: Clause, cue: Found[Cue]) -> bool:
    """Whether a cue is as in "this fine unit"."""
    return cue.start > 0 and clause.words[cue.start - 1] == "this" and clause.words[cue.start] != "is"


def _is_subject(clause: Clause, cue: Found[Cue]) -> bool:
    """Whether a word of advice is only spoken of, as in "waiting has paid off"."""
    return cue.kind in _ADVICE and cue.start == 0 and clause.words[0].endswith("ing") and len(clause.words) > 2


def _is_superlative(clause: Clause, cue: Found[Cue]) -> bool:
    return not _SUPERLATIVES.isdisjoint(clause.words[max(cue.start - 1, 0) : cue.start + 1])


def _echo(clause: Clause, before: Claim | None) -> list[Claim]:
    """What a clause claims by pointing back: "most are good, but this one isn't"."""
    kinds, words = [cue.kind for cue in clause.cues], clause.words
    denies = "not" in kinds
    if "same" in kinds:
        said = before.force if before else 0.0
    elif _EMPTY_WORDS.issuperset(words) and (denies or words[-1] in ("is", "will", "does")):
        points_back = before and before.cue.kind not in _ADVICE and (words != ("no",) or not clause.continues)
        said = FORCE[before.cue.kind][0] if before and points_back else float(denies)
    else:
        return []
    force = math.copysign(ECHO, -said if denies else said)
    return [Claim(Found("high", len(words), len(words)), force)] if said else []


def _bare_denial(clause: Clause) -> list[Claim]:
    """What it means that a unit "is not" something that no word list has. Sellers seldom deny a fault unasked."""
    kinds, end = {cue.kind for cue in clause.cues}, len(clause.words)
    found = _IS_NOT.search(" ".join(clause.words))
    if not (found or ("doubt" in kinds and clause.concedes)) or kinds & {"filler", "aside"}:
        return []
    force = ADMISSION if found and found[1] else RESERVATION if clause.concedes else RESERVATION * 2 / 3
    return [Claim(Found("modest", end, end), force)]
