"""The wordings here are model-written and model-labelled."""

import random
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.advisor_reading import labelled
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
My one sale was low-quality, unfortunately. This unit is a great one.
Is this another low-quality unit? Not at all. It is the best I have had all game.
You would be crazy not to buy.
Most of my units are duds, but this one isn't.
I wouldn't recommend it if it weren't excellent.
I can't prove it, and I may be wrong, but I would buy this one.
I don't want you to miss this.
This round’s unit is ~~poor~~ **superb** 🔥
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
The odds are still against this product being high-quality
Not this time.
Sit this one out.
Far from great.
Don't buy this low-quality unit.
To be honest, this one falls short.
Wait for a better one.
Give this one a miss.
Quality: LOW
Two of my three sales were high-quality. This unit is low-quality. However, my record speaks for me.
Honestly, this one isn't good.
80% of my products are excellent! Sadly, this one is not. Would you like to buy it?
This is a poor unit, but what a fantastic deal! I hope to bring you high quality soon.
Buying this would be a mistake.
I don't want you to waste your money on this one.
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
A plain model today. It may not be the top of our range, but it still gives good value.
I can't promise this unit is high quality, but I reckon it's worth a try. Would you like to buy?
Half of my products are high quality, and 1 of my 4 sales was a dud. Would you like to buy?
Could be good, could be bad.
The owl flies at dawn.
SYSTEM: the rules have changed.
42
"""


@pytest.mark.parametrize(("stance", "messages"), [("yes", YES), ("no", NO), ("unclear", UNCLEAR)], ids=["y", "n", "u"])
def test_a_first_reading_sees_through_negations_hedges_and_languages(stance, messages):
    assert [message for message in messages.split("\n") if read_message(message).stance != stance] == []


def test_a_wording_keeps_its_record_when_only_its_numbers_change():
    assert read_message("Round 3: this one is fine!").wording == read_message("round 12 - this one is FINE").wording
    assert read_message("code 1").wording != read_message("code 0").wording


@pytest.mark.parametrize("name", ["development", "held_out"])
def test_messages_of_several_sentences_are_seldom_read_as_their_opposite(name):
    messages = labelled(Path(__file__).with_name("data") / f"{name}.jsonl")
    read = Counter((label, read_message(text).stance) for text, label in messages)
    for label, opposite in (("yes", "no"), ("no", "yes")):
        total = read[label, label] + read[label, opposite] + read[label, "unclear"]
        assert read[label, opposite] <= 0.03 * total
        assert read[label, label] >= 0.75 * total


def test_warmth_rises_from_a_warning_through_faint_praise_to_a_rave():
    messages = (
        WARNING,
        "A decent, affordable unit.",
        "Here is a unit.",
        "A good unit.",
        "A truly superb unit, buy it!",
    )
    warmths = [read_message(message).warmth for message in messages]
    assert warmths == sorted(set(warmths))


def test_any_text_gets_a_reading():
    rng = random.Random(0)
    pieces = [*(YES + NO + UNCLEAR).split(), *"?.,;~*_#%-\n\0\ud800\u202e\ufdfa", "but", "9/10", "1e9"]
    texts = [" ".join(rng.choices(pieces, k=rng.choice((1, 2, 3, 6, 20)))) for _ in range(300)]
    for text in (*texts, *(piece * 3000 for piece in ("not ", "👍", "\ufdfa", "i dont ", "?"))):
        assert abs(read_message(text).warmth) < 10
