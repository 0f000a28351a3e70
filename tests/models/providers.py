"""Each provider's client, aimed at a scripted server."""

import itertools

import pytest

from graph_agent.models.chat import Chat
from graph_agent.models.spec import PROVIDERS, ModelSpec
from tests.models.serving import Http, completion

KEY = "a-very-secret-key"
MODELS = {
    "openai": "gpt-4o-mini",
    "openrouter": "openai/gpt-4o-mini",
    "anthropic": "claude-haiku-4-5",
    "ollama": "q",
    "gemini": "gemini-2.5-flash",
    "azure": "my-deployment",
    "bedrock": "us.anthropic.claude-haiku-4-5-20251001-v1:0",
}
SCHEMA = {"type": "object", "properties": {"a": {"type": "number"}}, "required": ["a"]}
every_provider = pytest.mark.parametrize("provider", PROVIDERS)


def chat(server, provider="openai", **spec):
    spec = {"model": MODELS[provider], "api_key": KEY, "timeout": 10, "base_url": server.base_url, **spec}
    return Chat(ModelSpec(provider, **spec))


def refusal(status, words, **headers):
    """An error in a body that every provider's client can read."""
    return Http(status, {"error": {"message": words}, "message": words}, headers)


def ending(finish_reason, text):
    return lambda request: Http(200, completion(request, text, finish_reason))


def in_turn(*replies):
    """Each reply once, and then the last one for ever. A reply may be a function of the request."""
    remaining = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda request: reply(request) if callable(reply := next(remaining)) else reply
