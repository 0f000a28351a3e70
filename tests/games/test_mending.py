from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glee_mcp.games import FAMILIES, IllegalMove, Match, mend
from glee_mcp.games.registry import action_keys
from tests.games.playouts import match_of, playout

OFFER = match_of("bargaining", money_to_divide=10_000, messages_allowed=False).pending("g")
ANSWER = match_of("bargaining", [{"alice_gain": 60, "bob_gain": 40}], money_to_divide=100).pending("g")
BUYER = {"player_2_value": 120, "messages_allowed": True}
HAGGLE = match_of("negotiation", [{"product_price": 110}], max_rounds=10, **BUYER).pending("g")
LAST = match_of("negotiation", [{"product_price": 130}], max_rounds=1, **BUYER).pending("g")
SPLIT = match_of("ultimatum", [{"my_share": 60}]).pending("g")
ZEROS = dict.fromkeys(("alice_gain", "bob_gain", "product_price", "my_share", "bid"), 0)
PITCH = match_of("persuasion", seller_message_type="text").pending("g")


@pytest.mark.parametrize(
    ("game", "said", "meant"),
    [
        (HAGGLE, {"decision": "accept"}, {"decision": "AcceptOffer"}),
        (HAGGLE, {"decision": "walk away"}, {"decision": "WalkAway"}),
        (HAGGLE, {"decision": "AcceptOffer", "product_price": 110}, {"decision": "AcceptOffer"}),
        (HAGGLE, {"product_price": 0}, {"decision": "RejectOffer", "product_price": 0}),
        (ANSWER, {"decision": "REJECT"}, {"decision": "reject"}),
        (LAST, {"decision": "RejectOffer", "product_price": 100}, {"decision": "RejectOffer"}),
        (OFFER, {"alice_gain": "$1,200", "bob_gain": 8800}, {"alice_gain": 1200, "bob_gain": 8800}),
        (OFFER, {"bob_gain": "60%"}, {"alice_gain": 4000, "bob_gain": 6000}),
        (OFFER, {"alice_gain": "33.3 %", "bob_gain": "66.7%"}, {"alice_gain": 3330, "bob_gain": 6670}),
        (ANSWER, {"decision": "accept", "bob_gain": "40%"}, {"decision": "accept"}),
        (SPLIT, {"my_share": "99.5%"}, {"decision": "reject", "my_share": 99.5}),
        (OFFER, {"bob_gain": 0}, {"alice_gain": 10_000, "bob_gain": 0}),
        (OFFER, {"bob_gain": Fraction(1, 2)}, {"alice_gain": 9999.5, "bob_gain": 0.5}),
        (OFFER, {"alice_gain": 7000, "bob_gain": 2999.9999999}, {"alice_gain": 7000, "bob_gain": 3000}),
        (OFFER, {"alice_gain": 1, "bob_gain": 9999, "message": "hi"}, {"alice_gain": 1, "bob_gain": 9999}),
        (ANSWER, {"type": "decision", "fields": {"decision": "accept"}}, {"decision": "accept"}),
        (ANSWER, ZEROS | {"decision": "accept"}, {"decision": "accept"}),
        (ANSWER, ZEROS | {"decision": "reject", "bid": "0", "my_share": 0.0}, {"decision": "reject"}),
        (HAGGLE, ZEROS | {"decision": "AcceptOffer"}, {"decision": "AcceptOffer"}),
        (HAGGLE, ZEROS | {"decision": "RejectOffer"}, {"decision": "RejectOffer", "product_price": 0}),
        (HAGGLE, ZEROS | {"product_price": 90}, {"decision": "RejectOffer", "product_price": 90}),
        (OFFER, ZEROS | {"decision": "", "alice_gain": 10_000}, {"alice_gain": 10_000, "bob_gain": 0}),
        (PITCH, ZEROS | {"message": "Buy"}, {"message": "Buy"}),
        (SPLIT, ZEROS | {"decision": "walkaway"}, {"decision": "walkaway"}),
    ],
)
def test_what_has_one_meaning_is_mended_with_a_note(game, said, meant):
    action, notes = mend(game, said)
    assert action == meant
    assert notes


@pytest.mark.parametrize(
    ("game", "said", "why"),
    [
        (OFFER, {"alice_gain": 5000, "bob_gain": 4999}, "sum to 9999, not 10000"),
        (OFFER, {"alice_gain": float("nan")}, "finite"),
        (OFFER, {"alice_gain": "NaN"}, "must be a number"),
        (OFFER, {"alice_gain": True}, "not true"),
        (OFFER, {"alice_gain": "1,5"}, "must be a number"),
        (OFFER, {"alice_gain": "101%"}, "more than the whole"),
        (OFFER, {"alice_gain": "-5%"}, "must be a number"),
        (OFFER, {"alice_gain": "60%", "bob_gain": "50%"}, "sum to 11000"),
        (OFFER, {"decision": "reject", "alice_gain": 60}, "an offer, not a decision"),
        (HAGGLE, {"product_price": "60%"}, "not a percentage"),
        (OFFER, {"alice_gain": 10_001}, "more than the whole"),
        (OFFER, {"alice_gian": 5000}, "meant 'alice_gain'"),
        (OFFER, {"decision": "accept"}, "an offer, not a decision"),
        (OFFER, {"type": "offer", "fields": OFFER["valid_actions"]["fields"]}, "must be a number"),
        (ANSWER, {"decision": "reject", "alice_gain": 40, "bob_gain": 60}, "two moves"),
        (ANSWER, {"decision": "accept", "alice_gain": 40}, "as it stands"),
        (OFFER, ZEROS | {"alice_gain": 6000}, "sum to 6000"),
        (ANSWER, ZEROS | {"decision": "reject", "bob_gain": 100}, "two moves"),
        (ANSWER, {"decision": "accept", "alice_gain": False}, "must be a number"),
        (HAGGLE, ZEROS, "needs a decision"),
        (SPLIT, ZEROS | {"decision": "Reject"}, "my_share 0 may be unset or a counteroffer"),
        (ANSWER, "accept", "object of arguments"),
        (HAGGLE, {"decision": "RejectOffer"}, "must include a counteroffer"),
        (HAGGLE, {"decision": "accept", "product_price": 100}, "as it stands"),
        (PITCH, {"message": "x" * 2001}, "limit is 2000"),
        (PITCH, {"message": "\ud83d"}, "surrogate"),
        (PITCH, {"decision": "yes", "message": ""}, "needs a message"),
    ],
)
def test_the_rest_is_refused_with_the_legal_move_spelled_out(game, said, why):
    with pytest.raises(IllegalMove, match=f"{why}.* A legal move now has: "):
        mend(game, said)


@pytest.mark.parametrize(("game", "move"), [(LAST, {"decision": "AcceptOffer"}), (HAGGLE, {"product_price": 130})])
def test_a_loss_needs_allow_loss(game, move):
    with pytest.raises(IllegalMove, match=r"lose you \$10"):
        mend(game, move)
    assert move.items() <= mend(game, move, allow_loss=True).action.items()


def test_a_programs_extra_keys_are_dropped_as_the_platform_would_ignore_them():
    said = {"decision": "reject", "alice_gain": 40, "thought": "low"}
    assert mend(ANSWER, said, drop_extras=True).action == {"decision": "reject"}


@given(st.floats(0, 10_000))
def test_mended_gains_sum_exactly(gain):
    action = mend(OFFER, {"alice_gain": gain}).action
    assert action["alice_gain"] + action["bob_gain"] == 10_000
    assert action["alice_gain"] == pytest.approx(gain, abs=1e-9)


WORDS = ["accept", "Reject", "RejectOffer", "walkaway", "yes", "NO", "buy", "", "$1,200", "50", "1e999", "offer", "7%"]
VALUES = st.one_of(
    st.sampled_from(WORDS), st.integers(0, 100), st.floats(), st.booleans(), st.none(), st.text(max_size=5)
)


@settings(max_examples=400)
@given(
    st.sampled_from(list(FAMILIES.values())),
    st.randoms(use_true_random=True),
    st.lists(st.dictionaries(st.sampled_from(action_keys()), VALUES, max_size=2), min_size=3, max_size=3),
    st.booleans(),
)
def test_whatever_mending_lets_through_the_referee_takes_unchanged(family, rng, attempts, drop_extras):
    for _, match in zip(range(4), playout(family.name, family.draw(rng), 1), strict=False):
        for attempt in [] if match.over else attempts:
            try:
                action = mend(match.pending("g"), attempt, allow_loss=True, drop_extras=drop_extras).action
            except IllegalMove:
                continue
            assert Match(family, {**match.state, "history": list(match.state["history"])}).play(action) == action
