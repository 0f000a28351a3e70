"""A server that goes wrong in mid-run, and says so badly or not at all."""

import json

import pytest

from graph_agent import LangChainNegotiationAgent, evaluate
from graph_agent.models.errors import ProviderError
from graph_agent.models.parsing import ends_in_thinking, trails_off
from tests.models.commands import glee_agent
from tests.models.providers import SCHEMA, chat, ending, in_turn
from tests.models.serving import COMPLETION_TOKENS, Http, completion, scripted_model

MOVE = '{"decision": "AcceptOffer"}'
DOLLAR_A_CALL = {"input_price": 10_000, "output_price": 0}


@pytest.fixture(autouse=True)
def short_turns(monkeypatch):
    monkeypatch.setenv("GLEE_TURN_SECONDS", "3")


def after_the_check(reply):
    return lambda request: {"alice_gain": 1} if request.is_probe else in_turn(reply)(request)


def rate(server, **options):
    agent = LangChainNegotiationAgent(model="m", base_url=server.base_url, timeout=2.5, **DOLLAR_A_CALL)
    return evaluate(agent, games=1, families=["negotiation"], **options)


def only_thinking(request):
    body = completion(request, "")
    body["choices"][0]["message"]["reasoning_content"] = MOVE
    return Http(200, body)


def unbilled(text):
    return lambda request: Http(200, completion(request, text, prompt_tokens=0, completion_tokens=0, total_tokens=0))


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        *((f"I could say {MOVE}{rest}", True) for rest in (" but wait, that", "\n\nHowever,", ' or {"decision": "W')),
        *((f"{MOVE}{rest}", False) for rest in ("", "\n```", " That is my move.", "</answer>", " (final)")),
        ("The answer is 42", False),
    ],
)
def test_text_shows_that_it_was_cut_off(text, cut):
    assert trails_off(text) == cut
    assert ends_in_thinking(f"<think>{text}") and not ends_in_thinking(f"<think>Hm.</think>{text}")


@pytest.mark.extras
@pytest.mark.parametrize(
    ("provider", "reason", "text", "max_tokens", "kind"),
    [
        *((provider, None, f"Say {MOVE} but wait, that", None, "unfinished") for provider in ("openai", "anthropic")),
        ("ollama", "", f"Say {MOVE} but wait, that", None, "unfinished"),
        ("openai", None, f"{MOVE} <think>Or rather.", None, "unfinished"),
        ("openai", None, f"I could say {MOVE}", COMPLETION_TOKENS, "unfinished"),
        ("openai", "stop", f"Say {MOVE} but wait, that", COMPLETION_TOKENS, "unfinished"),
        ("openai", "stop", f"{MOVE} is my move", None, "answer"),
        ("openai", "stop", MOVE, COMPLETION_TOKENS, "answer"),
        ("openai", None, f"Here it is:\n```json\n{MOVE}\n```\n", 100, "answer"),
    ],
)
def test_a_reply_is_unfinished_by_other_signs_than_its_ending(provider, reason, text, max_tokens, kind):
    with scripted_model(ending(reason, text)) as server:
        assert chat(server, provider, max_tokens=max_tokens).ask_sync("s", "u", SCHEMA).kind == kind


@pytest.mark.extras
@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (only_thinking, "empty reply"),
        (" \n", "empty reply"),
        (unbilled("[Error] upstream timed out"), "upstream"),
        (unbilled("Please retry later."), "retry later"),
    ],
)
def test_a_reply_with_nothing_in_it_is_a_failure(reply, words):
    with scripted_model(in_turn(MOVE, reply)) as server:
        model = chat(server, timeout=2)
        model.ask_sync("s", "u", SCHEMA)
        with pytest.raises(ProviderError, match=words):
            model.ask_sync("s", "u", SCHEMA)


@pytest.mark.extras
@pytest.mark.parametrize("reply", [unbilled(MOVE), unbilled("I accept."), "Error: I cannot decide."])
def test_a_models_own_words_are_an_answer_with_or_without_a_bill(reply):
    with scripted_model(in_turn(reply)) as server:
        assert chat(server).ask_sync("s", "u", SCHEMA).kind == "answer"


@pytest.mark.extras
@pytest.mark.parametrize("failure", [Http(401), Http(429, {"error": {"code": "insufficient_quota"}})])
def test_eval_stops_at_once_without_a_key_or_credit_and_says_what_it_used(failure, capsys):
    with scripted_model(after_the_check(failure)) as server, pytest.raises(ProviderError, match=r"Used 2 .* \$1\.0"):
        rate(server)
    assert len(server.requests) == 2 and "Trying again" not in capsys.readouterr().err


@pytest.mark.extras
def test_billed_failures_stop_at_the_cost_limit():
    with scripted_model(after_the_check(ending("error", "x"))) as server:
        summary = rate(server, max_cost=3)
    assert len(server.requests) == 3 and "cost limit" in summary["stopped"] and summary["usage"]["cost"] == 3


@pytest.mark.extras
def test_billed_failures_stop_the_check_at_the_cost_limit():
    with scripted_model(ending("error", "x")) as server:
        assert "cost limit" in rate(server, max_cost=3)["stopped"]
    assert len(server.requests) == 3


@pytest.mark.extras
def test_a_run_that_rated_no_game_prints_its_result_and_fails():
    with scripted_model(after_the_check(ending("content_filter", ""))) as server:
        options = "--base-url", server.base_url, "--games", 1, "--family", "persuasion"
        done = glee_agent("eval", "llm:openai/m", *options, GLEE_TURN_SECONDS="60")
    assert done.returncode == 1 and "No game was rated" in done.stderr
    assert json.loads(done.stdout)["policies"][0]["rating"] is None
