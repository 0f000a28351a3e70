"""Cuts a message into clauses, and finds the vocabulary's phrases in each."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Generic, NamedTuple, TypeVar

from glee_mcp.advisor.persuasion.vocabulary import CUES, OBJECTS, SYMBOLS, TOPICS, Cue, Topic

Kind = TypeVar("Kind", bound=str)

_SPELLING = {**dict.fromkeys(map(ord, "'`\u2018\u2019\u02bc\u200b\ufe0f")), **dict.fromkeys(map(ord, "*_"), " ")}
_SENTENCE = re.compile(r"([^.!?\n\u3002]+)([.!?\n\u3002]*)")
_BREAK = re.compile(
    r"[,;:()|\u2013\u2014]| -+ |--"
    r"|\b((?<!nothing )(?<!anything )but|however|yet|though|although|while|whereas|pero|mais|aber)\b"
    r"|\b(?:(?<!bells )and|because|since|which)\b"
    r"|\b(?<!not )so(?= (?:i|id|im|you|please|dont|do|lets|we|its?|skip|buy)\b)"
    r"|(?<=^no)(?= (?:this|its?|i|dont|do|not|skip|pass)\b)"
)
"""Where a clause ends. Its one group is a word of contrast."""
_ALTHOUGH, _BUT = frozenset(("although", "though", "while")), frozenset(("but", "yet"))
_ASKS = frozenset(("would", "will", "shall", "do", "are", "is", "can", "want", "care", "ready", "interested", "why"))
LONGEST = 40
"""A clause is cut after this many words, so that the time to read a message grows only with its length."""
MOST_SYMBOLS = 50
"""How many emoji and the like are read in one message."""
STEM = 3
"""The fewest letters before a `*`."""


class Found(NamedTuple, Generic[Kind]):
    """A phrase in a clause: its kind, and the places of its first word and of the word after it."""

    kind: Kind
    start: int
    end: int


class Clause(NamedTuple):
    """The words between two commas or conjunctions, with the phrases that were found in them."""

    words: Sequence[str]
    cues: Sequence[Found[Cue]]
    topics: Sequence[Found[Topic]]
    continues: bool
    """Whether it goes on from the clause before, with no full stop or "but" between them."""
    concedes: bool
    """Whether it follows an "although", or comes before a "but"."""
    asks: bool


class PhraseBook(Generic[Kind]):
    """Finds the phrases of some word lists in a clause: from left to right, and the longest where two begin alike."""

    def __init__(self, lists: Mapping[Kind, str]) -> None:
        self._kinds = {words: kind for kind, entries in lists.items() for words in _phrases(entries)}
        self._starts = {words[:length] for words in self._kinds for length in range(1, len(words) + 1)}
        self._stems = {words[0][:-1]: kind for words, kind in self._kinds.items() if words[0].endswith("*")}
        self._heads = {stem[:STEM] for stem in self._stems}

    def find(self, words: tuple[str, ...]) -> list[Found[Kind]]:
        found: list[Found[Kind]] = []
        for start, word in enumerate(words):
            if found and start < found[-1].end:
                continue
            longest, end = None, start + 1
            while end <= len(words) and (phrase := words[start:end]) in self._starts:
                if phrase in self._kinds:
                    longest = Found(self._kinds[phrase], start, end)
                end += 1
            if not longest and word[:STEM] in self._heads:
                stems = (word[:length] for length in range(min(len(word), 12), STEM - 1, -1))
                longest = next((Found(self._stems[s], start, start + 1) for s in stems if s in self._stems), None)
            if longest:
                found.append(longest)
        return found


def plain(text: str) -> str:
    """The text in lower case, without accents or apostrophes."""
    letters = text.casefold().replace("\u00b4", "")
    if not letters.isascii():
        letters = "".join(c for c in unicodedata.normalize("NFKD", letters) if not unicodedata.combining(c))
    return letters.replace("'", "").replace("\u2019", "")


def clauses_of(text: str) -> Iterator[Clause]:
    """The clauses of a `plain` text. Markdown is dropped, and a number other than 0 becomes `#`."""
    cues, topics, symbols, meanings = _books()
    text = re.sub(r"~~[^~]*~~", " ", text).translate(_SPELLING).replace("%", " percent ")
    text = re.sub(r"\b(?:9|10) ?/ ?10\b", " superb ", re.sub(r"\b[0-3] ?/ ?10\b", " poor ", text))
    text = re.sub(r"\d(?:[,.]?\d)*", lambda number: " 0 " if number[0] == "0" else " # ", text.replace("#", " "))
    if not text.isascii():
        text = symbols.sub(lambda symbol: f" {meanings[symbol[0]]}, ", text, count=MOST_SYMBOLS)
    for sentence, stop in _SENTENCE.findall(text):
        pieces = _BREAK.split(sentence.strip())
        parts, contrasts = pieces[::2], [None, *pieces[1::2], None]
        filled = [place for place, part in enumerate(parts) if part.strip()]
        continues, asks = False, False
        for place, following in zip(filled, [*filled[1:], len(parts)], strict=False):
            concedes = contrasts[place] in _ALTHOUGH or not _BUT.isdisjoint(contrasts[place + 1 : following + 1])
            said = re.findall(r"\w+|#", parts[place])
            for words in (tuple(said[start : start + LONGEST]) for start in range(0, len(said), LONGEST)):
                asks = "?" in stop and (asks or following == len(parts) or words[0] in _ASKS)
                yield Clause(words, cues.find(words), topics.find(words), continues, concedes, asks)
            continues = not any(contrasts[place + 1 : following + 1])


@cache
def _books() -> tuple[PhraseBook[Cue], PhraseBook[Topic], re.Pattern[str], dict[str, str]]:
    meanings = {symbol: word for word, symbols in SYMBOLS.items() for symbol in plain(symbols).split()}
    symbols = re.compile("|".join(sorted(meanings, key=len, reverse=True)))
    return PhraseBook(CUES), PhraseBook(TOPICS), symbols, meanings


def _phrases(entries: str) -> Iterator[tuple[str, ...]]:
    """Every phrase that a word list stands for."""
    for entry in plain(entries).split():
        for choices in product(*(_choices(slot) for slot in entry.split("_"))):
            yield sum(choices, ())


@cache
def _choices(slot: str) -> list[tuple[str, ...]]:
    special: dict[str, list[tuple[str, ...]]] = {"?": [()], "@": list(_phrases(OBJECTS)) if "@" in slot else []}
    return [words for choice in slot.split("/") for words in special.get(choice, [(choice,)])]
