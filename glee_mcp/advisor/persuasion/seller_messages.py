"""Reads a seller's message as yes, no or unclear, by keywords. A wording's record can overrule that later."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from glee_mcp.games import MAX_MESSAGE_LENGTH

MessageStance = Literal["yes", "no", "unclear"]

# Text is matched in lower case, without accents or apostrophes. A trailing * stands for any ending.
_PRAISE = """
    yes yep yeah recommend* buy buying purchase good great high highest excellent worth worthwhile premium top solid
    best bargain perfect superb outstanding fantastic amazing wonderful exceptional superior winner gem keeper love
    grab flawless strong reliable endorse* vouch beauty quality_item quality_product quality_unit take_it take_this
    go_for go_ahead green_light thumbs_up real_deal snap_* first_rate first_class stand_behind pays_off pay_off proud
    up_to_standard up_to_scratch up_to_par the_one for_you impress* suggest advise happy pleased confident
    si oui ja sim recom* compr* buen* bon bonne bom boa buon* alta haute hoh* hochwertig* gut gute* empf* kauf*
    achet* conseill* consigli* excelente* excellent* ottim* otim* lohnt vale vaut aanrader goed* polecam
    да рекоменд* покуп* купи* бери* хорош* отличн* высок* советую כן ממליץ מומלץ טוב* מעולה גבוהה نعم انصح جيد* ممتاز*
"""
_WARNING = """
    nope nah skip* pass passing avoid* low lower bad poor dud lemon junk defect* faulty flaw flawed flaws inferior
    subpar substandard terrible awful worst worthless overpriced disappoint* regret* miss wait waiting decline beware
    warn* weak broken rubbish garbage trash waste wrong unfortunately sadly sorry shoddy mediocre lousy discourage
    hold_off hold_on_to hold_back sit_this sit_it sit_out steer_clear stay_away walk_away save_your keep_your
    leave_it leave_this think_twice thumbs_down red_flag high_risk falls_short fall_short below let_this_one_go
    advise_against recommend_against advise_you_against better_off look_elsewhere next_time let_you_down
    mal mala malo mauvais* baja baixa bassa basse faible schlecht* niedrig* minderwertig* evit* sconsigli* deconseill*
    abraten rate_ab finger_weg ruim scadente defectuos* slecht* odradzam
    плох* низк* пропуст* брак* גרוע* נמוכה דלג سيء* سيئ* ردي*
"""
_NEGATION = """
    not no never dont doesnt didnt isnt arent wasnt wont wouldnt cant cannot couldnt shouldnt hardly barely without
    nothing neither nor far_from less_than anything_but non ne pas nao nicht kein* nein niet nie не нет לא אל لا
"""
_HEDGE = """
    maybe perhaps might possibly unsure uncertain average so_so okay ok your_call up_to_you not_sure not_certain
    hard_to_say hard_to_tell cant_say cannot_say cant_promise no_promises no_guarantee* mixed gamble either_way
    who_knows or_not high_or_low good_or_bad quiza* tal_vez peut_etre vielleicht forse talvez возможно אולי
"""
_SURE_THING = """
    no_brainer couldnt_be_better cant_beat never_been_better doesnt_get_better recommend_it_enough
    recommend_this_enough recommend_this_one_enough nothing_but
"""
_FILLER = """
    no_doubt without_a_doubt without_doubt no_question not_only why_not no_lie not_lying no_kidding low_price
    low_risk high_price to_be_honest good_news good_luck good_faith good_conscience best_regards
"""
_ELSEWHERE = "last_round last_one last_time last_unit previous* earlier next_round next_one future later"
# Scripts without spaces, and symbols. The longer form of a pair, such as "not good", is tried first.
_MARKS = {
    "warning": """
        不推荐 不建议 不要买 别买 不好 不值 低质 质量差 很差
        低品質 しません できません 買わない 悪 비추 않 마세요 👎 ❌ 🚫
    """,
    "praise": "不错 推荐 高质 优质 很好 值得 高品質 おすすめ お勧め 良い 추천 좋 👍 ✅",
}

WARNING_WEIGHT = 1.6
"""How many words of praise one warning outweighs: sellers pad a warning with kind words, and never the reverse."""
REACH = 6
"""How many words away a negation still turns a cue round."""


def _pattern(words: str) -> str:
    phrases = sorted(_plain(words).split(), key=len, reverse=True)
    return "|".join(phrase.replace("_", " ").replace("*", r"\w*") for phrase in phrases)


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in letters if not unicodedata.combining(c) and c not in "'\u2019").replace("-", " ")


@lru_cache(maxsize=1)
def _cues() -> re.Pattern[str]:
    # Order matters: an idiom is found before the words that it is made of.
    lists = {"sure": _SURE_THING, "filler": _FILLER, "hedge": _HEDGE, "elsewhere": _ELSEWHERE}
    lists |= {"warning": _WARNING, "negation": _NEGATION, "praise": _PRAISE}
    words = "|".join(f"(?P<{kind}>{_pattern(cues)})" for kind, cues in lists.items())
    marks = "|".join(f"(?P<{kind}_mark>{_pattern(cues)})" for kind, cues in _MARKS.items())
    return re.compile(rf"\b(?:{words})\b|{marks}")


class MessageReading(NamedTuple):
    stance: MessageStance
    wording: str
    """The same for messages that differ only in case, spacing or the numbers among their words."""


@lru_cache(maxsize=2048)
def read_message(message: str) -> MessageReading:
    text = _plain(message[:MAX_MESSAGE_LENGTH])
    score, hedged = 0.0, False
    for turn, part in enumerate(re.split(r"\b(?:but(?<!nothing but)(?<!anything but)|however|pero|mais|aber)\b", text)):
        for clause in re.split(r"[.,;:!?\n\u2013\u2014\u3002\uff0c\uff01]| and | because | so (?!so)", part):
            lean, hedge = _clause(clause)
            score += lean * (2 if turn else 1)
            hedged |= hedge
    stance: MessageStance = "no" if score < 0 else "yes" if score > (1 if hedged else 0) else "unclear"
    words = re.findall(r"[^\W\d_]+", text)
    return MessageReading(stance, " ".join(words) if len(words) > 2 else " ".join(text.split()))


def is_pitch(message: object) -> bool:
    """Whether a message is anything but a warning."""
    return read_message(str(message or "")).stance != "no"


def _clause(clause: str) -> tuple[float, bool]:
    """How far a clause leans toward buying, and whether it hedges."""
    found = [(match.lastgroup or "", clause.count(" ", 0, match.start())) for match in _cues().finditer(clause)]
    kinds = [kind for kind, _ in found]
    if "sure" in kinds:
        return 1.0, False
    if "warning_mark" in kinds:
        return -WARNING_WEIGHT, False
    leans = {at: -1 if kind == "warning" else 1 for kind, at in found if kind.startswith(("praise", "warning"))}
    negations = [at for kind, at in found if kind == "negation"]
    if "elsewhere" in kinds and not re.search(r"\b(this|wait|save|hold)\b", clause):
        return 0.0, False
    if negations and not leans:
        return (-WARNING_WEIGHT if len(clause.split()) <= 3 and "hedge" not in kinds else 0.0), "hedge" in kinds
    if negations:
        # French wraps its verb in two negations, and German puts one after it, so only the first counts.
        after = [at for at in leans if 0 < at - negations[0] <= REACH]
        turned = after[0] if after else max((at for at in leans if at < negations[0]), default=None)
        if turned is not None and leans[turned] > 0:
            return -WARNING_WEIGHT, False
        if turned is not None:
            leans[turned] = 1
    warns = any(lean < 0 for lean in leans.values())
    return (-WARNING_WEIGHT if warns else float(min(len(leans), 2))), "hedge" in kinds
