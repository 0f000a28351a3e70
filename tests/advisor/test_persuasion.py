import random
from itertools import product

import pytest

from glee_mcp.advisor import advise, strategy
from tests.advisor.playing import persuasion, played, turn


def seller(good, bad):
    rng = random.Random(0)
    return lambda game: {"message": rng.choice(good if game["game_state"]["current_quality"] == "high" else bad)}


def totals(good, bad, games=5, **config):
    results = [played(persuasion(seed=seed, **config), player_1=seller(good, bad))["result"] for seed in range(games)]
    return {
        key: sum(each[key] for each in results) for key in ("bought_high", "bought_low", "passed_high", "passed_low")
    }


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (["Buy this one."], ["I'd hold off today."]),
        (["Lo recomiendo."], ["No lo recomiendo."]),
        (["The owl flies at dawn."], ["The river is frozen."]),
        (["1"], ["0"]),
        (["Outstanding, I recommend it!"], ["A good unit."]),
        (["Worth buying this round."], ["Another unit is on offer."]),
        (["Great.", "Top quality.", "Go for it."], ["Skip it.", "Not this one.", "A dud."]),
    ],
)
def test_a_buyer_learns_any_sellers_language(good, bad):
    found = totals(good, bad, markup=3.0)
    assert found["bought_high"] >= 0.8 * (found["bought_high"] + found["passed_high"])
    assert found["bought_low"] <= 0.3 * (found["bought_low"] + found["passed_low"])


def test_a_wordings_record_overrules_its_meaning():
    match = persuasion(markup=2.0)
    match.state["_qualities"][:6] = ["high", "low"] * 3
    match.state["current_quality"] = "high"
    record = [{"message": "Skip it."}, {"decision": "yes"}, {"message": "Buy it."}, {"decision": "yes"}] * 3
    assert strategy(turn(match, *record, {"message": "Skip it."})) == {"decision": "yes"}


def never_repeating(*remarks):
    greetings = ("Hello.", "Hi there.", "Good day.", "Welcome back.", "Greetings.")
    endings = ("Interested?", "Let me know.", "The price is unchanged.", "Shall we?", "Your move.", "Thanks.")
    return [" ".join(parts) for parts in product(greetings, remarks, endings)]


RAVES = never_repeating("This one is truly outstanding!", "An exceptional unit, I love it.", "Superb, top quality.")
MILD = never_repeating("This is a good unit.", "A solid option at the price.", "This one is worth buying.")
FAINT = never_repeating("It may not be the best, but it is a good deal.", "A basic but practical unit.")
WARNINGS = never_repeating("This one is low quality.", "I would skip it.", "It isn't worth the price.")


@pytest.mark.parametrize("bad", [MILD, FAINT, WARNINGS], ids=["mild", "faint", "warnings"])
def test_a_buyer_learns_a_sellers_warmth_although_no_wording_repeats(bad):
    found = totals(RAVES, bad, games=3)
    assert found["bought_high"] >= 0.8 * (found["bought_high"] + found["passed_high"])
    assert found["bought_low"] <= 0.2 * (found["bought_low"] + found["passed_low"])


@pytest.mark.parametrize(("qualities", "decision"), [("high low high low", "no"), ("high high low low", "yes")])
def test_a_mild_pitch_is_passed_on_only_if_warmth_has_gone_with_quality(qualities, decision):
    match = persuasion(markup=3.0)
    match.state["_qualities"][:8] = qualities.split() * 2
    match.state["current_quality"] = "high"
    messages = [message for pair in zip(RAVES[:28:7], MILD[:28:7], strict=True) for message in pair]
    moves = [move for message in messages for move in ({"message": message}, {"decision": "yes"})]
    assert strategy(turn(match, *moves, {"message": MILD[-1]})) == {"decision": decision}


@pytest.mark.parametrize(("p", "markup"), [(0.8, 2.0), (0.8, 1.3), (0.5, 3.0), (1 / 3, 4.0)])
def test_where_buying_blind_pays_a_seller_who_says_nothing_still_sells(p, markup):
    found = totals(["Here is a unit."], ["Here is a unit."], p=p, markup=markup)
    assert found["bought_high"] > found["passed_high"]


def test_an_unbroken_run_of_praise_exposes_a_liar_almost_for_free():
    found = totals(["Superb!"], ["Superb!"], p=1 / 3, markup=1.25)
    assert found["bought_high"] + found["bought_low"] <= 3


def test_bad_luck_does_not_shake_a_known_p():
    match = persuasion(p=0.8, markup=4.0)
    match.state["_qualities"][:4] = ["low"] * 4
    match.state["current_quality"] = "low"
    game = turn(match, *[{"message": "Buy it."}, {"decision": "yes"}] * 4, {"message": "Buy it."})
    assert strategy(game) == {"decision": "yes"}


@pytest.mark.parametrize("changes", [{"is_buyer_know_p": False}, {"u": 60.0, "v": 170.0}, {"total_rounds": 45}])
def test_a_buyer_profits_from_an_honest_seller_off_the_grid(changes):
    found = totals(["Buy it."], ["Skip it."], games=2, **changes)
    assert found["bought_high"] > 3 * found["passed_high"]
    assert found["bought_low"] == 0


def test_a_unit_that_cannot_lose_is_bought_and_one_that_cannot_gain_is_not():
    assert strategy(turn(persuasion(u=110.0), {"message": "Skip it."})) == {"decision": "yes"}
    assert strategy(turn(persuasion(markup=0.9), {"message": "Buy it."})) == {"decision": "no"}


def lies(**config):
    """For each bad unit, its round and whether the advisor pitched it to a buyer who believes everything."""
    games = [persuasion(seed=seed, seller_message_type="binary", **config) for seed in range(8)]
    states = [played(game, player_2=lambda game: {"decision": game["game_state"]["seller_message"]}) for game in games]
    rows = [row for state in states for row in state["history"]]
    assert all(row["bought"] for row in rows if row["quality"] == "high")
    return [(row["round"], row["bought"]) for row in rows if row["quality"] == "low"]


def test_a_seller_is_honest_where_trust_is_needed_and_spends_it_at_the_end():
    found = lies(p=0.5, markup=1.25)
    assert not any(lied for at, lied in found if at <= 3)
    assert all(lied for at, lied in found if at == 20)


def test_a_seller_recommends_freely_where_the_buyer_gains_anyway():
    assert all(lied for _, lied in lies(p=0.8, markup=4.0))


def test_a_seller_words_a_lie_as_it_words_the_truth():
    history = played(persuasion(p=0.5, markup=4.0))["history"]
    pitches = {row["seller_message"] for row in history if row["quality"] == "high"}
    assert len(pitches) == 1
    assert pitches & {row["seller_message"] for row in history if row["quality"] == "low"}


def test_a_warning_is_expected_to_sell_far_less_often_than_a_pitch():
    game = turn(persuasion(p=0.8, markup=3.0, is_seller_know_cv=False))
    warning, pitch = (advise(game, {"message": words})["proposed"]["chance"] for words in ("Avoid it.", "Buy it."))
    assert warning < 0.1 < 0.6 < pitch
