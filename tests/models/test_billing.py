"""The reported cost, against a server that bills by its own count and its own price list."""

import json
import random
import threading

import pytest

from tests.models.commands import glee_agent
from tests.models.providers import SCHEMA, chat, in_turn
from tests.models.serving import Http, completion, scripted_model

pytestmark = [pytest.mark.extras, pytest.mark.usefixtures("provider_settings")]


def openai_usage(fresh, read, stored, answer, thinking):
    prompt, details = fresh + read + stored, {"cached_tokens": read, "cache_write_tokens": stored}
    return {
        "prompt_tokens": prompt,
        "completion_tokens": answer + thinking,
        "total_tokens": prompt + answer + thinking,
        "prompt_tokens_details": details,
        "completion_tokens_details": {"reasoning_tokens": thinking},
    }


def thinking_only_in_the_total(fresh, read, stored, answer, thinking):
    usage = openai_usage(fresh, read, stored, answer, thinking)
    return usage | {"completion_tokens": answer, "completion_tokens_details": None}


def anthropic_usage(fresh, read, stored, answer, thinking):
    return {
        "input_tokens": fresh,
        "output_tokens": answer + thinking,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": stored,
    }


def anthropic_usage_for_an_hour(fresh, read, stored, answer, thinking):
    kept = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": stored}
    return anthropic_usage(fresh, read, stored, answer, thinking) | {"cache_creation": kept}


def gemini_usage(fresh, read, stored, answer, thinking):
    return {
        "promptTokenCount": fresh + read + stored,
        "cachedContentTokenCount": read,
        "candidatesTokenCount": answer,
        "thoughtsTokenCount": thinking,
        "totalTokenCount": fresh + read + stored + answer + thinking,
    }


def bedrock_usage(fresh, read, stored, answer, thinking):
    return {
        "inputTokens": fresh,
        "outputTokens": answer + thinking,
        "cacheReadInputTokens": read,
        "cacheWriteInputTokens": stored,
        "totalTokens": fresh + read + stored + answer + thinking,
    }


def ollama_usage(fresh, read, stored, answer, thinking):
    return {"prompt_eval_count": fresh + read + stored, "eval_count": answer + thinking}


OPENAI_ENDINGS = "length", "content_filter", "error"
ENDINGS = {
    "anthropic": ("max_tokens", "refusal", "schema_enforcement_failed"),
    "ollama": ("length", "unload"),
    "gemini": ("max_tokens", "safety", "other"),
    "bedrock": ("max_tokens", "guardrail_intervened", "malformed_model_output"),
}
GIVEN = {"input_price": 0.3, "output_price": 2.5}


class BillingServer:
    """Bills each reply. `prices` are dollars a million tokens: fresh, cache read, cache write, and output."""

    def __init__(self, provider, usage, prices, endings=()):
        self.provider, self.usage, self.prices = provider, usage, prices
        self.endings, self.rng, self.lock = in_turn("stop", *endings, "stop"), random.Random(1), threading.Lock()
        self.cost = self.tokens = 0

    def __call__(self, request):
        with self.lock:
            fresh, read, stored, answer, thinking = counts = [self.rng.randint(20, 2000) for _ in range(5)]
            billed = zip((fresh, read, stored, answer + thinking), self.prices, strict=True)
            cost = sum(count * price for count, price in billed) / 1e6
            self.cost, self.tokens = self.cost + cost, self.tokens + sum(counts)
            usage = self.usage(*counts) | ({"cost": cost} if self.provider == "openrouter" else {})
            body = completion(request, json.dumps({"decision": "accept"}), self.endings(request), **usage)
        return Http(200, body | ({"model": "gpt-4o-mini-2024-07-18"} if self.provider == "azure" else {}))


@pytest.mark.parametrize(
    ("provider", "spec", "usage", "prices"),
    [
        ("openai", {"model": "o4-mini"}, openai_usage, (1.1, 0.275, 1.1, 4.4)),
        ("openai", {"model": "gpt-5.6"}, openai_usage, (5, 0.5, 6.25, 30)),
        ("openai", GIVEN, thinking_only_in_the_total, (0.3, 0.3, 0.3, 2.5)),
        ("openrouter", {}, openai_usage, (7, 1, 9, 31)),
        ("azure", {}, openai_usage, (0.15, 0.075, 0.15, 0.6)),
        ("anthropic", {}, anthropic_usage, (1, 0.1, 1.25, 5)),
        ("anthropic", {}, anthropic_usage_for_an_hour, (1, 0.1, 2, 5)),
        ("gemini", {}, gemini_usage, (0.3, 0.03, 0.3, 2.5)),
        ("bedrock", {}, bedrock_usage, (1.1, 0.11, 1.375, 5.5)),
        ("ollama", GIVEN, ollama_usage, (0.3, 0.3, 0.3, 2.5)),
    ],
)
def test_every_token_of_every_kind_of_reply_is_billed(provider, spec, usage, prices):
    billing = BillingServer(provider, usage, prices, ENDINGS.get(provider, OPENAI_ENDINGS))
    with scripted_model(billing) as server:
        model = chat(server, provider, **spec)
        for _ in range(6):
            model.ask_sync("s", "u", SCHEMA)
    assert model.usage.calls == 7
    assert (model.usage.tokens, model.usage.cost) == (billing.tokens, pytest.approx(billing.cost, rel=1e-9))


def test_max_cost_stops_the_command_when_thinking_shows_only_in_the_total():
    billing = BillingServer("openai", thinking_only_in_the_total, (0.15, 0.075, 0.15, 0.6))
    with scripted_model(billing) as server:
        options = "--games", 1000, "--max-cost", 0.03, "--base-url", server.base_url
        done = glee_agent("eval", "llm:openai/gpt-4o-mini", *options)
    assert "cost limit" in done.stderr and 0.03 <= billing.cost < 0.3
    assert done.summary["policies"][0]["usage"]["cost"] == pytest.approx(billing.cost, rel=0.02)
