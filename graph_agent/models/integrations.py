"""LangChain's chat model for each provider, and how each is asked for structured output."""

from typing import TYPE_CHECKING

from pydantic import SecretStr

from glee_mcp.errors import missing_extra
from glee_mcp.games import Json
from graph_agent.models.spec import Endpoint, ModelSpec

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

NO_KEY = "none"
"""Sent where there is no key: given none, each provider's client would take one from the environment."""
ANTHROPIC_MAX_TOKENS = 8192
"""Anthropic requires a limit. This leaves a thinking model room, and bounds the price of one move."""


def chat_model(spec: ModelSpec, endpoint: Endpoint) -> "BaseChatModel":
    """The provider's client, with its own retries off. Building it contacts nothing."""
    key = endpoint.key or NO_KEY
    common: Json = {"model": spec.model, "temperature": spec.temperature, "base_url": endpoint.url}
    hosted: Json = {**common, "api_key": SecretStr(key), "timeout": spec.timeout, "max_retries": 0}
    try:
        if spec.provider == "ollama":
            from langchain_ollama import ChatOllama

            client = {"timeout": spec.timeout, "headers": {"authorization": f"Bearer {key}"}}
            return ChatOllama(**common, num_predict=spec.max_tokens, client_kwargs=client)
        if spec.provider == "anthropic":
            from langchain_anthropic import ChatAnthropic

            return ChatAnthropic(**hosted, max_tokens_to_sample=spec.max_tokens or ANTHROPIC_MAX_TOKENS)
        from langchain_openai import ChatOpenAI

        # LangChain picks the Responses API by the model's name, and only OpenAI itself is sure to have it.
        responses = None if endpoint.url.startswith("https://api.openai.com/") else False
        return ChatOpenAI(**hosted, max_completion_tokens=spec.max_tokens, use_responses_api=responses)
    except ImportError:
        raise missing_extra("langchain", f"The model {spec}") from None


def call_options(provider: str, schema: Json | None) -> Json:
    """The keyword arguments of one `invoke`."""
    # Streamed, a reply that never ends would never time out.
    options: Json = {"stream": False} if provider == "ollama" else {}
    if schema is not None:
        named = {"name": schema.get("title", "reply"), "strict": True, "schema": _strict(schema)}
        options["response_format"] = {"type": "json_schema", "json_schema": named}
    return options


def _strict(schema: Json) -> Json:
    """A flat schema as strict mode wants it: every property required, with null for one that may be left out."""
    required = schema.get("required", ())
    properties = {
        name: rules if name in required else {"anyOf": [rules, {"type": "null"}]}
        for name, rules in schema.get("properties", {}).items()
    }
    return {**schema, "properties": properties, "required": list(properties), "additionalProperties": False}
