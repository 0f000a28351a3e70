"""What a reply is, as each provider spells it: an answer, an unfinished answer, a refusal or a failure."""

import pytest

from graph_agent.models.chat import Chat
from graph_agent.models.errors import ProviderError
from graph_agent.models.spec import ModelSpec
from graph_agent.models.usage import Spending
from tests.models.providers import KEY, SCHEMA, chat, ending, every_provider, in_turn
from tests.models.serving import Http, completion, scripted_model

pytestmark = [pytest.mark.extras, pytest.mark.usefixtures("provider_settings")]

THOUGHT = 'I could send {"decision": "AcceptOffer"} but that leaves'
UNFINISHED = [
    *((provider, "length") for provider in ("openai", "openrouter", "azure", "ollama")),
    *((provider, "max_tokens") for provider in ("anthropic", "gemini", "bedrock")),
    *((provider, "model_context_window_exceeded") for provider in ("anthropic", "bedrock")),
    ("openai", "model_length"),
]
REFUSED = [
    *((provider, "content_filter") for provider in ("openai", "openrouter", "azure")),
    *(("gemini", reason) for reason in ("SAFETY", "RECITATION", "PROHIBITED_CONTENT")),
    ("openai", "content_filter: PROHIBITED_CONTENT"),
    ("anthropic", "refusal"),
    ("bedrock", "guardrail_intervened"),
    ("bedrock", "content_filtered"),
]
FAILED = [
    *((provider, "error") for provider in ("openai", "openrouter", "azure")),
    ("openai", "insufficient_system_resource"),
    ("anthropic", "schema_enforcement_failed"),
    ("ollama", "unload"),
    ("gemini", "OTHER"),
    ("bedrock", "malformed_model_output"),
]


def changed(change):
    """A completion with `change(body)` applied."""

    def reply(request):
        body = completion(request, THOUGHT)
        change(body)
        return Http(200, body)

    return reply


def error_in_choice(**error):
    return changed(lambda body: body["choices"][0].update(finish_reason="error", error=error))


def error(status, message, headers=None, **more):
    return Http(status, {"error": {"message": message, **more}}, headers or {})


def aws_error(status, name, message):
    return Http(status, {"message": message}, {"x-amzn-ErrorType": name})


@pytest.mark.parametrize("schema", [None, SCHEMA])
@pytest.mark.parametrize(("provider", "reason"), UNFINISHED)
def test_an_unfinished_reply_holds_no_text_is_billed_and_gets_one_warning(provider, reason, schema, caplog):
    with scripted_model(ending(reason, THOUGHT)) as server:
        model = chat(server, provider)
        replies = [model.ask_sync("s", "u", schema) for _ in range(2)]
    assert {(reply.kind, reply.text, reply.usage.tokens) for reply in replies} == {("unfinished", "", 120)}
    assert caplog.text.count("Raise max_tokens") == 1


@pytest.mark.parametrize(("provider", "reason"), REFUSED)
def test_a_filtered_reply_is_a_refusal_and_is_billed(provider, reason):
    with scripted_model(ending(reason, THOUGHT)) as server:
        reply = chat(server, provider).ask_sync("s", "u", SCHEMA)
    assert (reply.kind, reply.text, reply.detail, reply.usage.tokens) == ("refusal", "", reason, 120)


@pytest.mark.parametrize(
    ("provider", "reply", "words"),
    [
        ("openai", changed(lambda body: body["choices"][0]["message"].update(refusal="I can't.")), "I can't"),
        ("openai", error(400, "Your prompt was flagged.", code="invalid_prompt"), "flagged"),
        ("openrouter", error(403, "Your input was flagged", metadata={"reasons": ["harassment"]}), "harassment"),
        ("openrouter", error_in_choice(code=403, message="No.", metadata={"error_type": "refusal"}), "No"),
        ("azure", error(400, "The response was filtered.", code="content_filter"), "was filtered"),
        ("anthropic", error(400, "Output blocked by content filtering policy"), "Output blocked"),
        ("gemini", Http(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "PROHIBITED_CONTENT"),
    ],
)
def test_a_refusal_in_any_other_form_has_the_providers_words(provider, reply, words):
    with scripted_model(in_turn(reply)) as server:
        got = chat(server, provider).ask_sync("s", "u", SCHEMA)
    assert (got.kind, got.text, got.usage.calls) == ("refusal", "", 1) and words in got.detail


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        *((provider, ending(reason, THOUGHT)) for provider, reason in FAILED),
        ("openrouter", error_in_choice(code=502, message="Upstream is down.")),
        ("openai", changed(lambda body: body.update(choices=None, error={"message": "Upstream is down."}))),
        ("ollama", changed(lambda body: body.update(done=False))),
        ("gemini", changed(lambda body: body.pop("candidates"))),
    ],
)
def test_a_failure_inside_an_http_200_is_billed_and_retried(provider, reply):
    with scripted_model(in_turn(reply, "Hello.", reply)) as server:
        model = chat(server, provider, timeout=5)
        got = model.ask_sync("s", "u")
        with pytest.raises(ProviderError, match="is failing"):
            model.ask_sync("s", "u")
    assert (got.text, got.usage.tokens, model.usage.tokens) == ("Hello.", 240, 240 + 360)


@pytest.mark.parametrize(
    ("provider", "reply", "words"),
    [
        ("openrouter", error(402, "Insufficient credits."), "out of credit"),
        ("openrouter", error(403, "Key limit exceeded."), "out of credit"),
        ("anthropic", error(400, "Your credit balance is too low."), "out of credit"),
        ("openai", error(400, "Limit reached.", code="billing_hard_limit_reached"), "out of credit"),
        (
            "openrouter",
            error(400, "Provider returned error", metadata={"raw": '{"error": {"message": "top_k is unknown"}}'}),
            r"top_k is unknown\)\. Change the setting",
        ),
        (
            "openai",
            Http(
                422, {"message": {"detail": [{"loc": ["body", "top_k"], "msg": "Not permitted", "input": "flagged"}]}}
            ),
            r"refused the request \(422 body: top_k: Not permitted\)",
        ),
        ("openai", Http(400, [{"error": {"message": "API key not valid."}}]), "refused the key"),
        ("gemini", error(400, "Expired.", details=[{"reason": "API_KEY_INVALID"}]), "refused the key"),
        ("gemini", error(400, "The input token count (9) exceeds the maximum number of tokens allowed"), "so long"),
        ("azure", error(404, "The API deployment does not exist.", code="DeploymentNotFound"), "not found"),
        ("ollama", Http(400, {"error": "the input length exceeds the context length"}), "so long"),
        ("bedrock", aws_error(403, "AccessDeniedException", "You have no access to the model."), "denied access"),
        ("bedrock", aws_error(403, "UnrecognizedClientException", "The security token is invalid."), "refused the key"),
        ("bedrock", aws_error(400, "ValidationException", "The provided model identifier is invalid."), "not found"),
    ],
)
def test_an_error_is_named_by_its_true_cause(provider, reply, words):
    with scripted_model(lambda request: reply) as server, pytest.raises(ProviderError, match=words):
        chat(server, provider).ask_sync("s", "u")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("openrouter", error(402, "Your in-flight budget is full.", {"Retry-After": "600"})),
        ("gemini", error(429, "You exceeded your current quota.", details=[{"retryDelay": "600s"}])),
        ("ollama", Http(503, {"error": "server busy"}, {"Retry-After": "600"})),
        ("bedrock", Http(424, {"message": "The model failed."}, {"Retry-After": "600"})),
    ],
)
def test_a_provider_that_names_a_time_to_wait_is_only_busy(provider, reply):
    with scripted_model(lambda request: reply) as server, pytest.raises(ProviderError) as raised:
        chat(server, provider).ask_sync("s", "u")
    assert (raised.value.failure.retryable, raised.value.failure.retry_after) == (True, 600)


@every_provider
async def test_an_answer_that_is_empty_only_under_a_schema_ends_the_schema(provider):
    def reply(request):
        body = completion(request, "" if request.has_schema else '<think>{"a": 2}</think> {"a": 1}')
        for choice in body.get("choices", ()):
            choice["message"]["reasoning_content"] = '{"a": 2}'
        return Http(200, body)

    with scripted_model(reply) as server:
        model = chat(server, provider)
        await model.check(Spending(), "s", "u", SCHEMA)
        assert (await model.ask("s", "u", SCHEMA)).text == '{"a": 1}'
    assert [request.has_schema for request in server.requests] == [True, False, False]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (ending("length", THOUGHT), "cut off.*Raise max_tokens"),
        (ending("content_filter", ""), r"withheld by the provider \(content_filter\)"),
        ("<think>Hm.", "empty, or all thinking"),
        (error_in_choice(code=502, message="Upstream is down."), r"is failing \(502 Upstream is down\)"),
    ],
)
async def test_the_check_stops_with_the_cause_if_nothing_usable_comes_back(reply, words):
    with scripted_model(in_turn(reply)) as server, pytest.raises(ProviderError, match=words):
        await chat(server, timeout=2).check(Spending(), "s", "u", SCHEMA)


async def test_the_check_outlasts_a_short_outage_and_one_bad_reply():
    with scripted_model(in_turn(*[Http(503)] * 4, ending("length", THOUGHT), "{}")) as server:
        await chat(server, timeout=5).check(Spending(), "s", "u", SCHEMA)
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    ("provider", "reason", "kind"),
    [
        *((provider, reason, "unfinished") for provider, reason in UNFINISHED[2:7]),
        *((provider, reason, "refusal") for provider, reason in (REFUSED[0], REFUSED[2], REFUSED[3], *REFUSED[7:9])),
    ],
)
def test_a_runnables_message_is_read_like_its_providers_reply(provider, reason, kind):
    with scripted_model(ending(reason, THOUGHT)) as server:
        client = chat(server, provider)._connect()
        client.transport.record()
        reply = Chat(ModelSpec(), client._model).ask_sync("s", "u")
    assert (reply.kind, reply.text) == (kind, "")


@pytest.mark.parametrize("parser", ["StrOutputParser", "JsonOutputParser", "schema"])
def test_a_parser_in_a_runnable_does_not_hide_that_the_reply_was_cut_off(parser):
    from langchain_core import output_parsers
    from langchain_openai import ChatOpenAI

    with scripted_model(ending("length", '{"product_price": 9')) as server:
        model = ChatOpenAI(model="gpt-4o-mini", base_url=server.base_url, api_key=KEY)
        if parser == "schema":
            chain = model.with_structured_output(SCHEMA | {"title": "move"})
        else:
            chain = model | getattr(output_parsers, parser)()
        reply = Chat(ModelSpec(), (lambda given: given["user"]) | chain).ask_sync("s", "u")
    assert (reply.kind, reply.text, reply.usage.tokens) == ("unfinished", "", 120)


def test_a_runnables_failed_message_is_a_failure():
    from langchain_core.messages import AIMessage

    model = Chat(ModelSpec(), lambda given: AIMessage(THOUGHT, response_metadata={"finish_reason": "error"}))
    with pytest.raises(ProviderError, match="ended with 'error'"):
        model.ask_sync("s", "u")
