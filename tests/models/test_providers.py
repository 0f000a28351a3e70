"""Each provider's client against a loopback server, with its requests held to the provider's own SDK."""

import asyncio
import json
import pickle
import random
import sys
import threading
import time
import traceback
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest
from pydantic import TypeAdapter

from glee_mcp.errors import UsageError
from glee_mcp.games import FAMILIES, Match, random_move
from graph_agent import LangChainNegotiationAgent
from graph_agent.models.calls import CallScope
from graph_agent.models.chat import Chat
from graph_agent.models.errors import ProviderError
from graph_agent.models.integrations import ProviderClient
from graph_agent.models.spec import PROVIDERS, ModelSpec, find_endpoint
from graph_agent.models.usage import Spending, Usage
from tests.models.providers import KEY, MODELS, SCHEMA, chat, every_provider, in_turn, refusal
from tests.models.serving import SILENCE, Http, completion, free_port, scripted_model

pytestmark = [pytest.mark.extras, pytest.mark.usefixtures("provider_settings")]


def conforms(body, typed_dict):
    """Validate against an SDK's request type, which must know every key. Its iterables validate as they are read."""
    adapter = TypeAdapter(typed_dict)
    checked = adapter.validate_python(body)
    assert set(checked) == set(body)
    assert list(checked["messages"]) == body["messages"]


def check_openai(request):
    from openai.lib._pydantic import _ensure_strict_json_schema
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

    conforms(dict(request), CompletionCreateParamsNonStreaming)
    if "api-key" in request.headers:
        assert request.path == "/openai/deployments/my-deployment/chat/completions?api-version=2025-04-01-preview"
        assert request.headers["api-key"] == KEY
        limit = request["max_completion_tokens"]
    else:
        assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
        limit = request["max_tokens"]
    schema = request["response_format"]["json_schema"]["schema"]
    copy = pickle.loads(pickle.dumps(schema))
    assert _ensure_strict_json_schema(copy, path=(), root=copy) == schema
    return schema, request["temperature"], limit


def check_openrouter(request):
    from openrouter.components import ChatRequest

    checked = ChatRequest.model_validate(dict(request)).model_dump(by_alias=True)
    assert {key: checked[key] for key in request} == request
    assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    return checked["response_format"]["json_schema"]["schema"], checked["temperature"], checked["max_completion_tokens"]


def check_anthropic(request):
    from anthropic import transform_schema
    from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

    # The SDK has dropped its type for the temperature, which only the older models take.
    conforms({key: request[key] for key in request if key != "temperature"}, MessageCreateParamsNonStreaming)
    assert (request.path, request.headers["anthropic-version"]) == ("/v1/messages", "2023-06-01")
    assert request.headers["x-api-key"] == KEY or request.headers["authorization"] == f"Bearer {KEY}"
    schema = request["output_config"]["format"]["schema"]
    assert transform_schema(schema) == schema
    return schema, request["temperature"], request["max_tokens"]


def check_ollama(request):
    from ollama._types import ChatRequest, Options

    # The server has these two fields, and its Python client does not.
    checked = ChatRequest.model_validate(dict(request)).model_dump(exclude_none=True)
    assert checked | {"truncate": False, "shift": False} == request
    assert (request.path, request.headers["authorization"]) == ("/api/chat", f"Bearer {KEY}")
    options = Options(**request["options"])
    return request["format"], options.temperature, options.num_predict


def check_gemini(request):
    from google.genai.types import GenerationConfig

    config = GenerationConfig.model_validate(request["generationConfig"])
    assert request.path == "/v1beta/models/gemini-2.5-flash:generateContent"
    assert (request.headers["x-goog-api-key"], config.response_mime_type) == (KEY, "application/json")
    return config.response_json_schema, config.temperature, config.max_output_tokens


def check_bedrock(request):
    # boto3 has checked the request against Bedrock's own description of it.
    assert request.path == "/model/us.anthropic.claude-haiku-4-5-20251001-v1%3A0/converse"
    assert request.headers["authorization"] == f"Bearer {KEY}"
    schema = json.loads(request["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"])
    assert not any(f'"{keyword}"' in json.dumps(schema) for keyword in ("minimum", "maximum", "maxLength"))
    return schema, request["inferenceConfig"]["temperature"], request["inferenceConfig"]["maxTokens"]


CHECKS = {
    "openai": check_openai,
    "openrouter": check_openrouter,
    "anthropic": check_anthropic,
    "ollama": check_ollama,
    "gemini": check_gemini,
    "azure": check_openai,
    "bedrock": check_bedrock,
}


def one_turn_of_each_kind():
    turns, rng = {}, random.Random(1)
    for name, family in FAMILIES.items():
        for seed in range(12):
            match = Match.start(name, family.draw(rng), seed)
            while not match.over:
                menu = family.menu(match.state)
                move = random_move(menu, match.state, rng)
                turns[name, menu.type, *menu.expects()] = match.pending("g"), move
                match.play(move)
    return turns.values()


@every_provider
async def test_the_request_for_every_kind_of_turn_is_valid_by_the_providers_own_sdk(provider, monkeypatch):
    monkeypatch.setenv(PROVIDERS[provider].key_variables[0], KEY)
    with scripted_model(lambda request: move) as server:
        agent = LangChainNegotiationAgent(
            provider=provider, model=MODELS[provider], base_url=server.base_url, max_tokens=300
        )
        for game, move in one_turn_of_each_kind():
            decision = await agent.decide(game)
            assert (decision.action, agent.usage.tokens) == (move, 120 * len(server.requests))
            schema, temperature, max_tokens = CHECKS[provider](server.requests[-1])
            assert (temperature, max_tokens, server.requests[-1].system) == (0.4, 300, agent.system_prompt)
            jsonschema.validate(dict.fromkeys(schema["required"]) | move, schema)


@every_provider
@pytest.mark.parametrize(("status", "words"), [(401, "refused the key"), (404, "not found"), (400, "refused the req")])
async def test_the_check_fails_on_a_wrong_key_or_name_without_showing_the_key(provider, status, words):
    with scripted_model(lambda request: refusal(status, f"Bad: {KEY}\x1b[2J\nreally")) as server:
        with pytest.raises(ProviderError, match=words) as raised:
            await chat(server, provider).check(Spending(), "s", "u", SCHEMA)
        assert len(server.requests) == (2 if status == 400 else 1)
    assert KEY not in "".join(traceback.format_exception(raised.value)) and str(raised.value).isprintable()


@every_provider
async def test_the_check_fails_where_no_server_listens(provider):
    spec = ModelSpec(provider, MODELS[provider], api_key=KEY, base_url=f"http://127.0.0.1:{free_port()}", timeout=5)
    with pytest.raises(ProviderError, match="cannot be reached"):
        await Chat(spec).check(Spending(), "s", "u", SCHEMA)


@every_provider
def test_a_client_never_fetches_a_key_from_the_environment_by_itself(provider, monkeypatch):
    others = "ANTHROPIC_AUTH_TOKEN", "AZURE_OPENAI_AD_TOKEN", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"
    for name in (*(name for each in PROVIDERS.values() for name in each.key_variables), *others):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    with scripted_model(lambda request: "Hello.") as server:
        monkeypatch.setenv("OPENAI_API_BASE", f"{server.base_url}/elsewhere")
        spec = ModelSpec(provider, MODELS[provider], base_url=server.base_url)
        withheld = replace(find_endpoint(spec), key=None, aws_credentials=None)
        assert ProviderClient(spec, withheld).send("", "Hi.", None).message.text == "Hello."
    assert KEY not in str(server.requests[0].headers) and "elsewhere" not in server.requests[0].path


def test_bedrock_signs_with_an_access_key_from_a_dotenv_file():
    Path(".env").write_text(f"AWS_ACCESS_KEY_ID=AKIAMADEUP\nAWS_SECRET_ACCESS_KEY={KEY}", encoding="utf-8")
    with scripted_model(lambda request: "Hello.") as server:
        arn = "arn:aws:bedrock:us-east-1:1:application-inference-profile/mine"
        assert chat(server, "bedrock", api_key=None, model=arn).ask_sync("s", "u").text == "Hello."
    assert server.requests[0].headers["authorization"].startswith("AWS4-HMAC-SHA256 Credential=AKIAMADEUP/")


@pytest.mark.parametrize(
    ("provider", "module"),
    [("gemini", "langchain_google_genai"), ("azure", "langchain_openai"), ("bedrock", "langchain_aws")],
)
def test_a_missing_import_names_the_extra(provider, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with scripted_model(lambda request: "") as server, pytest.raises(UsageError, match=rf"\.\[{provider}\]"):
        chat(server, provider).ask_sync("s", "u")


@every_provider
def test_a_busy_provider_is_tried_again(provider):
    with scripted_model(in_turn(Http(429, headers={"Retry-After": "0"}), Http(502, "<html>"), "Hello.")) as server:
        reply = chat(server, provider).ask_sync("s", "u")
    assert (reply.text, reply.usage.calls, reply.usage.tokens) == ("Hello.", 3, 120)


@pytest.mark.parametrize(
    ("reply", "requests", "words"),
    [
        (Http(500), 3, "is failing"),
        (Http(429, headers={"Retry-After": "600"}), 1, "is failing"),
        (Http(429, headers={"Retry-After": "3600"}), 1, "long cap"),
        ("x" * 2_000_000, 1, "2,000,000 characters, where the limit is 1,000,000"),
        (Http(429, {"error": {"message": "Pay.", "code": "insufficient_quota"}}), 1, "out of credit"),
        (Http(200, "<html>Log in</html>"), 3, "no reply"),
        (Http(200, {"error": {"message": "upstream"}}), 3, r"is failing \(upstream\)"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_retries_end(reply, requests, words):
    with scripted_model(lambda request: reply) as server, pytest.raises(ProviderError, match=words):
        (model := chat(server)).ask_sync("s", "u", SCHEMA)
    assert len(server.requests) == model.usage.calls == requests


def test_a_reply_past_the_limit_is_billed_and_not_kept():
    with scripted_model(lambda request: "x" * 2_000_000) as server, CallScope() as scope:
        with pytest.raises(ProviderError, match="too long a reply"):
            (model := chat(server)).ask_sync("s", "u")
        assert model.usage.tokens == 120 and len(json.dumps(scope.calls)) < 1000


@pytest.mark.parametrize("status", [429, 200])
def test_a_time_of_reset_in_the_body_is_the_wait(status):
    metadata = {"headers": {"X-RateLimit-Reset": str(round(1000 * (time.time() + 500)))}}
    error = {"message": "Rate limit exceeded: free-models-per-min.", "code": 429, "metadata": metadata}
    with scripted_model(in_turn(Http(status, {"error": error}))) as server, pytest.raises(ProviderError) as raised:
        chat(server, "openrouter").ask_sync("s", "u")
    assert len(server.requests) == 1 and 400 < raised.value.retry_after < 501 and not raised.value.is_permanent


def over_googles_quota(name):
    details = [{"violations": [{"quotaId": name}]}, {"retryDelay": "0s"}]
    return Http(429, {"error": {"code": 429, "message": "You exceeded your current quota. " * 20, "details": details}})


@pytest.mark.parametrize(
    ("provider", "reply", "cap"),
    [
        ("openrouter", refusal(429, "Rate limit exceeded: free-models-per-day. Add 10 credits"), "models-per-day"),
        ("gemini", over_googles_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "RequestsPerDay"),
        ("bedrock", refusal(429, "Too many tokens per day, please wait before trying again."), "tokens per day"),
    ],
)
def test_a_daily_cap_is_named_and_not_waited_for(provider, reply, cap):
    with scripted_model(in_turn(reply)) as server, pytest.raises(ProviderError, match=f"daily.*{cap}") as raised:
        chat(server, provider).ask_sync("s", "u", SCHEMA)
    assert len(server.requests) == 1 and raised.value.is_permanent


def test_googles_quota_for_a_minute_is_waited_for():
    with scripted_model(in_turn(over_googles_quota("GenerateRequestsPerMinutePerProject"), "Hello.")) as server:
        assert chat(server, "gemini").ask_sync("s", "u").text == "Hello."


@pytest.mark.parametrize("path", ["deployments/my-deployment/chat/completions", "responses"])
def test_azure_takes_the_target_address_of_its_portal_and_explains_a_404(path):
    with scripted_model(in_turn("Hello.", refusal(404, "Resource not found"))) as server:
        target = f"{server.base_url.removesuffix('/v1')}/openai/{path}?api-version=2025-01-01-preview"
        model = chat(server, "azure", base_url=target)
        assert model.ask_sync("s", "u").text == "Hello."
        with pytest.raises(ProviderError, match="must be a deployment"):
            model.ask_sync("s", "u")
    assert server.requests[0].path.endswith("/my-deployment/chat/completions?api-version=2025-01-01-preview")


@every_provider
async def test_silence_is_the_providers_failure(provider):
    with scripted_model(lambda request: SILENCE) as server, pytest.raises(ProviderError, match="gave no answer"):
        await chat(server, provider, timeout=0.3).ask("s", "u")


@every_provider
def test_a_model_without_structured_output_is_asked_for_text_from_then_on(provider):
    def reply(request):
        return refusal(400, "Unknown field.") if request.has_schema else "Hello."

    with scripted_model(reply) as server:
        model = chat(server, provider)
        assert [model.ask_sync("s", "u", SCHEMA).usage.calls for _ in range(2)] == [2, 1]


@pytest.mark.parametrize(("provider", "model"), [("openai", "o3"), ("anthropic", "claude-sonnet-5-5")])
def test_a_model_that_refuses_a_temperature_plays_at_its_own(provider, model, caplog):
    def reply(request):
        return refusal(400, "Unsupported parameter: 'temperature'") if "temperature" in request else "Hello."

    with scripted_model(reply) as server:
        assert chat(server, provider, model=model).ask_sync("s", "u", SCHEMA).text == "Hello."
    assert {"response_format", "output_config"} & set(server.requests[-1])
    assert "refuses the temperature" in caplog.text


async def test_anthropics_thinking_is_not_read_as_the_answer():
    def reply(request):
        body = completion(request, '{"decision": "WalkAway"}')
        body["content"].append({"type": "thinking", "thinking": '{"decision": "AcceptOffer"}', "signature": ""})
        return Http(200, body)

    with scripted_model(reply) as server:
        assert (await chat(server, "anthropic").ask("s", "u")).text == '{"decision": "WalkAway"}'


@pytest.mark.parametrize(
    ("provider", "spec", "reported", "cost"),
    [
        ("openai", {}, {}, (100 * 0.15 + 20 * 0.6) / 1e6),
        ("openai", {}, {"prompt_tokens_details": {"cached_tokens": 100}}, (100 * 0.075 + 20 * 0.6) / 1e6),
        ("anthropic", {}, {}, (100 * 1 + 20 * 5) / 1e6),
        ("openrouter", {"model": "brand/new"}, {"cost": 0.25}, 0.25),
        ("ollama", {"input_price": 2, "output_price": 10}, {}, (100 * 2 + 20 * 10) / 1e6),
    ],
)
async def test_a_known_price_lets_a_cost_limit_pass(provider, spec, reported, cost):
    with scripted_model(lambda request: Http(200, completion(request, "{}", **reported))) as server:
        model = chat(server, provider, **spec)
        await model.check(Spending(max_cost=1), "s", "u", SCHEMA)
    assert model.usage == Usage(1, 100, 20, pytest.approx(cost))


async def test_a_cost_limit_with_an_unknown_price_is_refused():
    with scripted_model(lambda request: "{}") as server:
        await chat(server, model="mine").check(Spending(token_budget=10), "s", "u", SCHEMA)
        with pytest.raises(UsageError, match="no known price"):
            await chat(server, model="mine").check(Spending(max_cost=1), "s", "u", SCHEMA)


async def test_an_answer_that_comes_too_late_is_still_billed():
    arrived, release = threading.Event(), threading.Event()
    with scripted_model(lambda request: arrived.set() or (release.wait() and "Late.")) as server:
        model = chat(server)
        asking = asyncio.create_task(model.ask("s", "u"))
        await asyncio.to_thread(arrived.wait)
        asking.cancel()
        await asyncio.wait([asking])
        release.set()
        async with asyncio.timeout(30):
            while not model.usage.tokens:
                await asyncio.sleep(0.01)
    assert (model.usage.calls, pickle.loads(pickle.dumps(model)).usage.tokens) == (1, 120)


def test_one_refused_request_does_not_end_structured_output_that_has_worked():
    with scripted_model(in_turn("{}", refusal(400, "The context is too long."), "{}", "{}")) as server:
        model = chat(server)
        for _ in range(3):
            model.ask_sync("s", "u", SCHEMA)
    assert ["response_format" in request for request in server.requests] == [True, True, False, True]
