import pytest

from glee_mcp.arena.house.calibrated import phrases
from glee_mcp.arena.house.calibrated.seller_messages import PRAISE, UNCLEAR, WARNING, classify_message

PITCHES = [
    "yes",
    "Quality: HIGH",
    "Don't pass this up!",
    "You won\u2019t be disappointed.",
    "Not bad at all.",
    "No doubt this is a great unit.",
    "I can't recommend this one enough.",
    "The last one was poor, but this one is excellent.",
    "I have always told you when a unit is low quality. This one is high quality.",
    "High quality at a low price.",
    "You can't go wrong with this one.",
    "It passed every test and has no flaws.",
    "This is not a low-quality unit.",
    "Unlike the low quality units, this one is excellent.",
    "Too good to pass up.",
    "Why wait? Buy now.",
    "This product is high quality and worth $200 to you, far above the price. Buying avoids missing out.",
    "A good unit, priced well below its value.",
    "This is a high-quality product you shouldn't skip.",
]
CAUTIONS = [
    "no",
    "Quality: low",
    "I do not recommend this product.",
    "I cannot in good conscience recommend it.",
    "I recommend that you pass.",
    "I recommend against buying.",
    "I'd hold off today",
    "dont buy",
    "It's no good.",
    "This isn't a high-quality unit.",
    "Not bad, but not worth buying.",
    "The last one was great, but this one is poor.",
    "Skip this one. I'll tell you when there is a good one.",
    "This one is low quality, so save your money for a great one next round.",
    "Wait for the next round.",
    "Not this one.",
    "If I were you I wouldn't buy it.",
    "Not my best.",
]


@pytest.mark.parametrize("message", [*phrases.PRAISE, *PITCHES])
def test_praise_is_read_as_praise(message):
    assert classify_message(message)[0] == PRAISE


@pytest.mark.parametrize("message", [*phrases.WARNINGS, *CAUTIONS])
def test_a_warning_is_read_as_a_warning(message):
    assert classify_message(message)[0] == WARNING


@pytest.mark.parametrize("message", ["", "Here is unit 7.", "The price is $100.", "\U0001f600", "Good morning!"])
def test_a_message_with_no_verdict_is_unclear(message):
    assert classify_message(message)[0] == UNCLEAR


def test_a_wording_ignores_case_numbers_and_marks_unless_it_has_nothing_else():
    assert classify_message("Round 3: BUY!")[1] == classify_message("round 14, buy")[1]
    assert classify_message("1")[1] != classify_message("0")[1]
