"""How a house buyer reads a seller's message: as praise, as a warning, or as neither."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

from glee_mcp.games.persuasion.state import Round, said
from glee_mcp.games.wording import joined, rounds_in_words
from glee_mcp.text import one_line

PRAISE, UNCLEAR, WARNING = 1, 0, -1
QUOTED, QUOTE_LENGTH = 2, 50
"""How many different messages are quoted for each reading, and how much of each."""
_READINGS = {PRAISE: "praise", WARNING: "a warning", UNCLEAR: "neither praise nor a warning"}

_GOOD = (
    r"recommend\w*|buy\w*|purchas\w+|take it|grab|get (?:it|this)|go (?:for it|ahead)|worth\w*|good|great|excellent|"
    r"high|top|premium|best|superb|outstanding|fantastic|amazing|perfect|solid|fine|reliable|flawless|bargain|"
    r"winner|gem|exceptional|wonderful|love|nice|impress\w+|endorse|vouch|up to (?:standard|par|scratch)|"
    r"too good to \w+"
)
_BAD = (
    r"low|bad|poor\w*|skip\w*|pass(?:ing)?|avoid|hold(?:ing)? off|wait|sit (?:\w+ ){0,2}out|save your|keep your money|"
    r"stay away|steer clear|walk away|defect\w*|flaw(?:s|ed)?|faulty|broken|junk|dud|lemon|inferior|sub-?par|"
    r"substandard|mediocre|terrible|awful|worst|worthless|waste|weak|below (?:\w+ ){0,2}(?:standards?|par|average)|"
    r"disappoint\w*|regret|miss|wrong|hesitate|overpriced|decline|falls short"
)
_NEGATION = (
    r"not|no|never|cannot|hardly|without|nothing|neither|nor|far from|against|unlike|\w+n't|(?:do|is|wo|ca|would)nt"
)
_IDIOM = (
    r"no (?:doubt|question|kidding|lie)|without (?:a )?doubt|not only|why (?:not|wait)|(?:can't|cannot) wait|"
    r"(?:low|high|good|great) (?:price|risk|cost|news)|good (?:morning|day|luck)|"
    r"(?:can't|cannot|couldn't) (?=recommend [\w ]{0,20}enough)"
)
_ELSEWHERE = r"last|previous|earlier|next|later|before|if|when|whenever|unless"
_TOKEN = re.compile(
    rf"\b(?:(?P<idiom>{_IDIOM})|(?P<negation>{_NEGATION})|(?P<bad>{_BAD})|(?P<good>{_GOOD})|"
    rf"(?P<elsewhere>{_ELSEWHERE}))\b"
)
_CLAUSE = re.compile(r"[.,;:!?\n()\u2013\u2014]| - |\b(?:but|and|so|because|however|though)\b")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_ANSWERS = {"yes": PRAISE, "no": WARNING, "nope": WARNING, "not this one": WARNING, "not this time": WARNING}
_ADVICE = ("recommend", "buy", "skip", "pass", "avoid", "hold", "wait", "sit", "save")


@lru_cache(maxsize=1024)
def classify_message(message: str) -> tuple[int, str]:
    """A message's stance, and its wording: the same for messages that differ only in case, digits or marks."""
    text = message.lower().replace("\u2019", "'")
    score = sum(_score(clause.strip()) for clause in _CLAUSE.split(text))
    return (score > 0) - (score < 0), _NOT_LETTERS.sub("", text) or text


def _score(clause: str) -> float:
    """Advice outweighs description, a warning outweighs praise, and talk of other rounds hardly counts."""
    if clause in _ANSWERS:
        return _ANSWERS[clause] / 2
    verdict, negated, weight = 0.0, False, 1.0
    for token in _TOKEN.finditer(clause):
        if token.lastgroup == "negation":
            negated = True
        elif token.lastgroup == "elsewhere":
            weight = 0.2
        elif token.lastgroup != "idiom" and verdict >= 0:
            strength = 2 if token.group().startswith(_ADVICE) else 1
            if (token.lastgroup == "good") == negated:
                verdict = -1.5 * strength
            else:
                verdict = max(verdict, strength)
                if negated:
                    break  # "don't miss this great unit": the negation is spent
    return verdict * weight


def readings_in_words(history: Sequence[Round]) -> str:
    """The rounds of each reading, with a few of their messages, those that misled the buyer most first."""
    parts = []
    for stance, reading in _READINGS.items():
        rows = [row for row in history if classify_message(said(row))[0] == stance]
        if rows:
            surprising = sorted(rows, key=lambda row: (row["quality"] == "high") == (stance == PRAISE))
            messages = list(dict.fromkeys(one_line(said(row), QUOTE_LENGTH) for row in surprising))
            quotes = ", ".join(json.dumps(message, ensure_ascii=False) for message in messages[:QUOTED])
            others = ", and others" * (len(messages) > QUOTED)
            parts.append(f"for {reading} in {rounds_in_words([row['round'] for row in rows])} ({quotes}{others})")
    return f"Going by keywords, the buyer took your message {joined(parts)}."
