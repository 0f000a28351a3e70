"""A player's settings and the proxy rule, as they reach each provider."""

import pytest

from glee_mcp.errors import UsageError
from graph_agent.models import integrations
from graph_agent.models.errors import ProviderError
from graph_agent.models.spec import ModelSpec
from tests.models.providers import SCHEMA, chat, every_provider, refusal
from tests.models.serving import Http, completion, free_port, scripted_model

pytestmark = [pytest.mark.extras, pytest.mark.usefixtures("provider_settings")]

NOVA_EFFORT = "additionalModelRequestFields.reasoningConfig.maxReasoningEffort"


def sent(provider, user="u", **spec):
    with scripted_model(lambda request: "{}") as server:
        chat(server, provider, **spec).ask_sync("s", user, SCHEMA)
    [request] = server.requests
    return request


def at(body, path):
    for key in path.split("."):
        body = body[key]
    return body


@pytest.mark.parametrize(
    ("provider", "model", "effort", "path", "value"),
    [
        ("openai", "o4-mini", "low", "reasoning_effort", "low"),
        ("azure", "mine", "high", "reasoning_effort", "high"),
        ("openrouter", "a/b", "low", "reasoning.effort", "low"),
        ("anthropic", "claude-sonnet-4-6", "low", "output_config.effort", "low"),
        ("anthropic", "claude-sonnet-4-6", "none", "thinking.type", "disabled"),
        ("ollama", "gpt-oss", "high", "think", "high"),
        ("ollama", "qwen3", "none", "think", False),
        ("gemini", "gemini-2.5-flash", "medium", "generationConfig.thinkingConfig.thinking_budget", 8192),
        ("gemini", "gemini-3-flash-preview", "low", "generationConfig.thinkingConfig.thinking_level", "LOW"),
        ("bedrock", "openai.gpt-oss-20b-1:0", "low", "additionalModelRequestFields.reasoning_effort", "low"),
        *(
            ("bedrock", f"{region}amazon.nova-2-lite-v1:0", "low", NOVA_EFFORT, "low")
            for region in ("", "us.", "global.")
        ),
    ],
)
def test_the_reasoning_effort_is_in_the_providers_own_spelling(provider, model, effort, path, value):
    request = sent(provider, model=model, reasoning_effort=effort)
    assert at(request, path) == value and request.has_schema


@pytest.mark.parametrize(
    ("provider", "model", "effort"),
    [
        ("bedrock", "amazon.nova-micro-v1:0", "low"),
        ("bedrock", "us.xai.grok-4.6", "low"),
        ("bedrock", "us.amazon.nova-2-lite-v1:0", "none"),
        ("gemini", "gemini-3-flash-preview", "none"),
    ],
)
def test_an_effort_that_the_model_would_not_get_is_refused(provider, model, effort):
    with pytest.raises(UsageError, match="reasoning_effort"):
        sent(provider, model=model, reasoning_effort=effort)


@pytest.mark.parametrize(
    "setting",
    [
        {"reasoning_effort": "hard"},
        {"provider": "gemini", "reasoning_effort": "max"},
        {"context_window": True},
        {"context_window": 1000, "max_tokens": 1000},
        {"request_fields": "top_p=1"},
        {"request_fields": {"top_p": float("nan")}},
        {"request_fields": {"stream": True}},
    ],
)
def test_a_bad_setting_is_refused_by_name(setting):
    with pytest.raises(UsageError, match=list(setting)[-1]):
        ModelSpec(**setting)


@every_provider
def test_request_fields_are_merged_into_the_body(provider):
    tables = {"anthropic": "output_config", "ollama": "options", "gemini": "generationConfig"}
    table = (tables | {"bedrock": "inferenceConfig"}).get(provider, "response_format")
    plain = sent(provider)
    expected = plain | {"top": 1, table: plain[table] | {"inner": 2}}
    assert sent(provider, request_fields={"top": 1, table: {"inner": 2}}) == expected


@pytest.mark.parametrize(
    ("provider", "refused", "taken", "words"),
    [
        ("openai", "max_completion_tokens", "max_tokens", "max_completion_tokens: Extra inputs are not permitted"),
        ("azure", "max_completion_tokens", "max_tokens", "max_completion_tokens: Extra inputs are not permitted"),
        ("openai", "max_tokens", "max_completion_tokens", "Unsupported parameter: 'max_tokens'."),
    ],
)
def test_the_token_limit_goes_by_the_name_that_the_server_takes(provider, refused, taken, words):
    with scripted_model(lambda request: refusal(422, words) if refused in request else "{}") as server:
        model = chat(server, provider, max_tokens=50)
        assert [model.ask_sync("s", "u", SCHEMA).text for _ in range(2)] == ["{}", "{}"]
    assert len(server.requests) <= 3 and server.requests[-1][taken] == 50 and server.requests[-1].has_schema


@pytest.mark.parametrize(("tokens", "stated", "window"), [(4800, None, 16_384), (20_000, None, 65_536), (9, 999, 999)])
def test_ollamas_window_holds_the_prompt(tokens, stated, window):
    request = sent("ollama", "word" * tokens, context_window=stated)
    assert (request["options"]["num_ctx"], request["truncate"]) == (window, False)


@every_provider
def test_a_prompt_past_a_stated_window_is_not_sent(provider):
    with scripted_model(lambda request: "{}") as server, pytest.raises(ProviderError, match="context_window of 4,096"):
        chat(server, provider, context_window=4096).ask_sync("s", "word" * 4800)
    assert not server.requests


def test_a_prompt_that_fills_the_window_by_the_servers_own_count_is_no_answer():
    def reply(request):
        return Http(200, completion(request, "{}", prompt_eval_count=4096))

    with scripted_model(reply) as server, pytest.raises(ProviderError, match="so long a prompt"):
        chat(server, "ollama", context_window=4096).ask_sync("s", "1 2 " * 2000)


@every_provider
@pytest.mark.parametrize("scheme", ["http", "socks5", "socks"])
def test_a_model_on_this_machine_is_never_asked_through_a_proxy(provider, scheme, monkeypatch, caplog):
    with scripted_model(lambda request: "Proxy.") as proxy, scripted_model(lambda request: "Model.") as server:
        address = proxy.base_url.removesuffix("/v1").replace("http", scheme)
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "OPENAI_PROXY", "ANTHROPIC_PROXY"):
            monkeypatch.setenv(name, address)
            monkeypatch.setenv(name.lower(), address)
        monkeypatch.delenv("NO_PROXY")
        monkeypatch.delenv("no_proxy", raising=False)
        assert chat(server, provider).ask_sync("s", "u").text == "Model."
    assert not caplog.text


@every_provider
def test_a_client_takes_the_proxy_that_the_rule_gives(provider, monkeypatch):
    with scripted_model(lambda request: "Proxy.") as proxy, scripted_model(lambda request: "Model.") as server:
        monkeypatch.setattr(integrations, "proxy_for", lambda url: proxy.base_url.removesuffix("/v1"))
        assert chat(server, provider).ask_sync("s", "u").text == "Proxy."
        monkeypatch.setattr(integrations, "proxy_for", lambda url: f"socks5://127.0.0.1:{free_port()}")
        with pytest.raises((ProviderError, UsageError), match="ALL_PROXY"):
            chat(server, provider, timeout=2).ask_sync("s", "u")
    assert not server.requests
