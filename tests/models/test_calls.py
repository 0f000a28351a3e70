"""The record of each request to a model."""

import json
from pathlib import Path

import pytest

from glee_mcp.arena.house import FIELDS
from glee_mcp.settings import RetryPolicy
from graph_agent import LangChainNegotiationAgent
from graph_agent.evaluation.draws import draw_game
from graph_agent.evaluation.game import Seat, SimulatedGame
from graph_agent.models.calls import CallScope
from graph_agent.models.errors import ProviderError
from graph_agent.policies.loading import load_policy, worker_for
from graph_agent.policies.runner import PolicyRunner
from tests.models.games import buyer_offered, player
from tests.models.providers import KEY, chat, ending, every_provider, in_turn, refusal
from tests.models.serving import SILENCE, Http, completion, scripted_model

pytestmark = pytest.mark.usefixtures("provider_settings")
WALK = {"decision": "WalkAway"}


def buyers_game(policy):
    seat = Seat("player_2", "g", PolicyRunner(policy, 20, retry=RetryPolicy(0, 0, 1), worker=worker_for(policy, None)))
    calls = []
    seat.on_call = calls.append
    return SimulatedGame(draw_game(0, "negotiation", 1).scenario, FIELDS["house"], seat), calls


async def test_a_seat_keeps_each_call_with_its_attempt_and_refusal():
    thought = f"<think>My key is {KEY}</think>{json.dumps(WALK)}"
    agent, asked = player("Hmm.", TimeoutError("slow"), {"decision": "maybe"}, thought, api_key=KEY)
    game, calls = buyers_game(agent)
    await game.play()
    assert [(call["attempt"], call["kind"], bool(call["refusal"])) for call in calls] == [
        (1, "answer", True),
        (2, "failure", False),
        (2, "answer", True),
        (3, "answer", False),
    ]
    assert [{each["role"]: each["content"] for each in call["messages"]} for call in calls] == asked
    assert calls[-1]["reply"] == thought.replace(KEY, "[key]")
    assert sum(call["usage"]["input_tokens"] for call in json.loads(json.dumps(calls))) == agent.usage.input_tokens


async def test_the_calls_of_an_outage_that_ends_the_game_are_kept():
    game, calls = buyers_game(player(TimeoutError("slow"))[0])
    with pytest.raises(ProviderError):
        await game.play()
    assert [call["kind"] for call in calls] == ["failure", "failure"]


@pytest.mark.extras
@every_provider
async def test_every_try_is_a_call_with_what_the_model_wrote(provider):
    limit = {"anthropic": "max_tokens", "gemini": "max_tokens", "bedrock": "max_tokens"}.get(provider, "length")
    replies = in_turn(refusal(503, "overloaded"), ending(limit, "I would"))
    with scripted_model(replies) as server, CallScope() as scope:
        await chat(server, provider, timeout=5).ask("Be firm.", "Move.", {"type": "object", "properties": {}})
    assert [(call["kind"], call["reply"]) for call in scope.calls] == [("failure", ""), ("unfinished", "I would")]
    assert "overloaded" in scope.calls[0]["detail"] and scope.calls[1]["usage"]["output_tokens"] == 20


@pytest.mark.extras
@pytest.mark.parametrize("provider", ["openai", "anthropic", "ollama", "gemini", "bedrock"])
async def test_thinking_that_comes_apart_from_the_text_is_kept(provider):
    def reply(request):
        body = completion(request, "Yes.")
        if provider == "openai":
            body["choices"][0]["message"]["reasoning_content"] = "Hmm."
        elif provider == "anthropic":
            body["content"].insert(0, {"type": "thinking", "thinking": "Hmm.", "signature": "s"})
        elif provider == "ollama":
            body["message"]["thinking"] = "Hmm."
        elif provider == "gemini":
            body["candidates"][0]["content"]["parts"].insert(0, {"text": "Hmm.", "thought": True})
        else:
            body["output"]["message"]["content"].insert(0, {"reasoningContent": {"reasoningText": {"text": "Hmm."}}})
        return Http(200, body)

    with scripted_model(reply) as server, CallScope() as scope:
        await chat(server, provider).ask("", "Move.")
    assert [(call["thinking"], call["reply"]) for call in scope.calls] == [("Hmm.", "Yes.")]


@pytest.mark.extras
async def test_a_request_that_was_given_up_is_a_call():
    with scripted_model(in_turn(WALK, SILENCE)) as server:
        agent, turn = LangChainNegotiationAgent(model="m", base_url=server.base_url), buyer_offered(110)
        await agent.decide(turn)
        attempt = await PolicyRunner(agent, 0.2).attempt(turn, turn.copy())
    assert [call["kind"] for call in attempt.decision.calls] == ["failure"]


@pytest.mark.slow
async def test_calls_come_back_from_an_agent_in_a_users_file():
    source = f"import graph_agent\nstrategy = graph_agent.LangChainNegotiationAgent(runnable=lambda given: {WALK})"
    Path("mine.py").write_text(source, encoding="utf-8")
    policy = load_policy("mine.py")
    try:
        game, calls = buyers_game(policy)
        await game.play()
    finally:
        policy.close()
    assert [json.loads(call["reply"]) for call in calls] == [WALK]
