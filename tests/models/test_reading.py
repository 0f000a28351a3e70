import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glee_mcp.games import FAMILIES
from graph_agent.models.parsing import strip_thinking
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Usage
from graph_agent.policies.base import NoMove
from graph_agent.policies.llm.questions import MoveQuestion
from tests.models.games import buyer_offered, first_turn

COUNTER = {"decision": "RejectOffer", "product_price": 90, "message": "It's {90}."}
PRIVATE = "I could pay up to 120, but I will not say so."
TEXT = json.dumps(COUNTER)
ACCEPT = '{"decision": "AcceptOffer"}'


def read(reply, game=None):
    return MoveQuestion(game or buyer_offered(110), 400).read(Reply(strip_thinking(reply), Usage())).action


@pytest.mark.parametrize(
    "reply",
    [
        TEXT,
        f"```json\n{TEXT}\n```",
        f"I'd say {{roughly}} this: {TEXT} That's my move :}}",
        f"<think>Maybe {ACCEPT}? Or {{'decision': it's hard</think>\n{TEXT}",
        f"Maybe {ACCEPT}, or {{'decision'...\n</think>{TEXT}",
        f"{TEXT}<thinking>Or rather {ACCEPT}</thinking>",
        f"A draft: {ACCEPT}. On reflection: {TEXT}",
        f'{TEXT} with {{"confidence": 0.9}}',
        f"[{TEXT}]",
        repr(COUNTER),
        """{'decision': 'RejectOffer', 'product_price': 90, 'message': 'It\\'s {90}.', 'sure': True}""",
        """{Decision: "RejectOffer", // it's low\n product_price: 9e1, message: "It's {90}.", bid: null,}""",
        json.dumps({"message": "It's {90}.", "action": "RejectOffer", "payload": {"product_price": 90}}),
        json.dumps({"message": "", "action": "decision", "payload": COUNTER}),
        json.dumps({"action": COUNTER, "reasoning": "My value is 120."}),
        json.dumps({"type": "decision", "fields": COUNTER}),
        json.dumps({**COUNTER, "allow_loss": True}),
        json.dumps({**COUNTER, "reasoning": PRIVATE, "message": f"{PRIVATE} It's {{90}}."}),
        json.dumps({**COUNTER, "message": "<think>My value is 120.</think> It's {90}."}),
        json.dumps({**COUNTER, "message": "My value is 120.</think>It's {90}. <reasoning>and more"}),
    ],
)
def test_a_move_is_read_as_models_write_it(reply):
    assert read(reply) == COUNTER


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ({"message": "Hi.", "action": "submit_bid", "payload": {"bid": 3}}, {"message": "Hi.", "bid": 3}),
        ({"message": "Hi.", "action": "message_only", "payload": {}}, {"message": "Hi."}),
        ({"message": "Hi.", "bid": None}, {"message": "Hi."}),
        ({"message": "Hi.", "action": "submit_bid", "payload": {"amount": 3}}, None),
        ({"decision": "accept"}, None),
    ],
)
def test_a_bid_that_cannot_be_read_is_not_taken_for_chat(reply, move):
    game = first_turn("first-price-auction", FAMILIES["first-price-auction"].draw(random.Random(1)))
    action = read(json.dumps(reply), game)
    assert action == move if move else isinstance(action, NoMove)


def test_the_name_of_an_offer_is_no_decision():
    assert read('{"action": "submit_offer", "payload": {"product_price": 90}}') == {"product_price": 90}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I accept.",
        '{"decision": "RejectOffer", "product_price": 9',
        '{"decision": "RejectOffer", "product_price": 1,200}',
        '{"decision": "RejectOffer", "product_price": 100 - 10}',
        '{"decision": "RejectOffer", "product_price": NaN}',
        '{"action": "accept", "payload": {"product_price": 90}',
        f'You wrote {ACCEPT}, but I say {{"decision": "Rej',
        f"<think>I could answer {ACCEPT}",
        '{"error": "overloaded"}',
        '{"a":' * 20_000 + "1" + "}" * 20_000,
        '{"</think>' * 5_000,
    ],
    ids=lambda reply: reply[:60],
)
def test_a_broken_or_unfinished_answer_is_not_guessed_at(reply):
    assert isinstance(read(reply), NoMove)


@settings(max_examples=60)
@given(st.text("a {}\"'\\/:,\n\0\xe9\u2028\U0001f600"), st.floats(0, 1e300), st.booleans())
def test_any_valid_json_move_is_read_unchanged(message, price, ascii_only):
    move = {"decision": "RejectOffer", "product_price": price, "message": message.strip()}
    assert read(f"Here it is: {json.dumps(move, ensure_ascii=ascii_only)}") == move


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*"{}[]\"':,\\\n1-.\0", '"message"', "<think>", "</think>", "//", "null", "payload"])))
def test_no_reply_breaks_the_reader(pieces):
    assert isinstance(read("".join(pieces)), dict | NoMove)
