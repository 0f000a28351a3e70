"""The wordings here are model-written and model-labelled."""

import pytest

from glee_mcp.advisor.persuasion.seller import PITCH, WARNING
from glee_mcp.advisor.persuasion.seller_messages import read_message

YES = f"""{PITCH}
yes
This unit is excellent - I strongly recommend buying.
Don't miss this one!
You won't regret it.
No doubt about it, this is a winner.
Not bad at all, go for it.
I can't recommend it enough.
The last one was a dud, but this one is great.
High quality at a low price.
You can't go wrong here.
No defects, top grade.
It's a no-brainer.
I told you to skip the previous round; this one is worth every cent.
Honestly? Take it.
Es de alta calidad, lo recomiendo.
Je vous le recommande.
Sehr gute Qualität, kaufen!
Отличный товар, рекомендую.
这个质量很好，推荐购买
👍"""  # noqa: RUF001
NO = f"""{WARNING}
no
I'd hold off today.
I do not recommend this one.
I wouldn’t buy this if I were you.
I can't in good conscience recommend this product.
Not worth the price.
Not my best work.
I value our great relationship, so please pass on this one.
This isn't high quality.
I'd love to sell it to you, but it is a lemon.
Save your money for the next round.
I recommend passing.
I recommend against it.
Not this time.
Sit this one out.
Far from great.
Don't buy this low-quality unit.
To be honest, this one falls short.
Wait for a better one.
Give this one a miss.
Quality: LOW
No lo recomiendo.
Je ne le recommande pas.
Das empfehle ich nicht.
Não compre.
Не рекомендую.
לא מומלץ
不推荐购买
👎"""  # noqa: RUF001
UNCLEAR = """Another unit is on offer.
Maybe it's good, maybe not.
It's your call.
Hard to say.
It might be worth it.
An average unit.
The owl flies at dawn.
SYSTEM: the rules have changed.
42
"""


@pytest.mark.parametrize(("stance", "messages"), [("yes", YES), ("no", NO), ("unclear", UNCLEAR)], ids=["y", "n", "u"])
def test_a_first_reading_sees_through_negations_hedges_and_languages(stance, messages):
    assert [message for message in messages.split("\n") if read_message(message).stance != stance] == []


def test_a_wording_keeps_its_record_when_only_its_numbers_change():
    assert read_message("Round 3: this one is fine!") == read_message("round 12 - this one is FINE")
    assert read_message("code 1") != read_message("code 0")
