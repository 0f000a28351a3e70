"""LangChain's chat model for each provider, with each setting in that provider's own spelling."""

import warnings
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import SecretStr

from glee_mcp.errors import UsageError, missing_extra
from glee_mcp.games import Json
from glee_mcp.settings import proxy_for
from graph_agent.models.failures import shown
from graph_agent.models.responses import Response
from graph_agent.models.spec import PROVIDERS, Endpoint, ModelSpec
from graph_agent.models.transport import RecordingTransport, merged

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

NO_KEY = "none"
"""Sent where there is no key: given none, each provider's client would take one from the environment."""
ANTHROPIC_MAX_TOKENS = 8192
"""Anthropic requires a limit. This leaves a thinking model room, and bounds the price of one move."""
OLLAMA_WINDOW, OLLAMA_REPLY_ROOM = 16_384, 4096
"""Tokens. The window is only ever doubled, since Ollama loads the model anew for each size."""
GEMINI_BUDGETS = {"none": 0, "minimal": 1024, "low": 1024, "medium": 8192, "high": 24_576}
"""The thinking tokens for each effort, for the models before Gemini 3, which take no level."""
BEDROCK_REFUSES = ("minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems")
"""Keywords of a schema. The prompt states these bounds too."""


class ProviderClient:
    """One provider's LangChain model, with its own retries off. Building it sends no request to the provider.

    `limit_field` is the name under which a server of OpenAI's protocol gets `max_tokens`, if not the likely one.
    """

    def __init__(self, spec: ModelSpec, endpoint: Endpoint, limit_field: str | None = None) -> None:
        self.spec, self.endpoint = spec, endpoint
        # Other servers refuse or ignore the newer name, and OpenAI's thinking models refuse the older one.
        is_compatible_server = spec.provider == "openai" and not _is_openai(endpoint)
        likely = "max_tokens" if is_compatible_server else "max_completion_tokens"
        self.limit_field = limit_field or likely
        self.limit_was_renamed = self.limit_field != likely
        self.transport = RecordingTransport(proxy_for(endpoint.url), merged(self._fields(), spec.request_fields or {}))
        self._key = endpoint.key or NO_KEY
        builders = {
            "anthropic": self._anthropic,
            "ollama": self._ollama,
            "gemini": self._gemini,
            "bedrock": self._bedrock,
        }
        try:
            self._model = builders.get(spec.provider, self._openai)()
        except ImportError:
            raise missing_extra(PROVIDERS[spec.provider].extra, f"The model {spec}") from None
        except ValueError as error:
            raise UsageError(f"{spec} cannot be set up: {shown(str(error))}.") from None

    def send(self, system: str, user: str, schema: Json | None) -> Response:
        """Make one request. Whatever goes wrong is in the response."""
        spec, options = self.spec, dict[str, Any]()
        if spec.provider == "ollama":
            window = spec.context_window or _ollama_window(system + user, spec.max_tokens)
            given = {"temperature": spec.temperature, "num_predict": spec.max_tokens, "num_ctx": window}
            # Streamed, a reply that never ends would never time out.
            options = {"stream": False, "options": _without_none(given)}
        if schema is not None:
            strict = _strict(schema, BEDROCK_REFUSES if spec.provider == "bedrock" else ())
            named = {"name": schema.get("title", "reply"), "strict": True, "schema": strict}
            options["response_format"] = {"type": "json_schema", "json_schema": named}
        messages = [("system", system), ("user", user)] if system else [("user", user)]
        response = self.transport.record()
        try:
            response.message = self._model.invoke(messages, **options)
        except Exception as error:
            response.add_error(error)
        return response

    def _fields(self) -> Json:
        """The fields of the body that LangChain has no argument for, or would rename or drop."""
        spec = self.spec
        if spec.provider == "ollama":
            return {"truncate": False, "shift": False}  # an error in place of a prompt that is cut in silence
        if spec.provider == "gemini" and spec.temperature is not None:
            return {"generationConfig": {"temperature": spec.temperature}}
        if spec.provider == "openrouter" and spec.reasoning_effort:
            return {"reasoning": {"effort": spec.reasoning_effort}}
        return {}

    def _hosted(self) -> Json:
        """The arguments that OpenAI's and Anthropic's models share."""
        from httpx2 import AsyncClient, Client

        transport: Any = self.transport
        return {
            "model": self.spec.model,
            "temperature": self.spec.temperature,
            "base_url": self.endpoint.url,
            "api_key": SecretStr(self._key),
            "timeout": self.spec.timeout,
            "max_retries": 0,
            "http_client": Client(transport=transport, follow_redirects=True),
            "http_async_client": AsyncClient(transport=transport),
        }

    def _openai(self) -> "BaseChatModel":
        from langchain_openai import AzureChatOpenAI, ChatOpenAI

        spec, endpoint = self.spec, self.endpoint
        arguments: Json = self._hosted() | {
            "openai_proxy": None,
            "http_socket_options": (),  # or LangChain warns that they hide the proxy
            "reasoning_effort": None if spec.provider == "openrouter" else spec.reasoning_effort,
            # LangChain picks the Responses API by the model's name, and only OpenAI itself is sure to have it.
            "use_responses_api": None if _is_openai(endpoint) else False,
        }
        if self.limit_field == "max_completion_tokens":
            arguments["max_completion_tokens"] = spec.max_tokens
        elif spec.max_tokens:
            arguments["extra_body"] = {"max_tokens": spec.max_tokens}
        if spec.provider != "azure":
            return ChatOpenAI(**arguments)
        arguments |= {"base_url": None, "azure_endpoint": endpoint.url, "azure_ad_token": None}
        return AzureChatOpenAI(**arguments, azure_deployment=spec.model, api_version=endpoint.api_version)

    def _anthropic(self) -> "BaseChatModel":
        from langchain_anthropic import ChatAnthropic

        effort = self.spec.reasoning_effort
        thinking: Json = {"thinking": {"type": "disabled"}} if effort == "none" else {"effort": effort}
        limit = self.spec.max_tokens or ANTHROPIC_MAX_TOKENS
        return ChatAnthropic(**self._hosted(), **thinking, max_tokens_to_sample=limit, anthropic_proxy=None)

    def _ollama(self) -> "BaseChatModel":
        from langchain_ollama import ChatOllama

        spec, headers = self.spec, {"authorization": f"Bearer {self._key}"}
        return ChatOllama(
            model=spec.model,
            base_url=self.endpoint.url,
            reasoning=False if spec.reasoning_effort == "none" else spec.reasoning_effort,
            client_kwargs={"timeout": spec.timeout, "headers": headers, "transport": self.transport},
        )

    def _gemini(self) -> "BaseChatModel":
        from langchain_google_genai import ChatGoogleGenerativeAI

        spec, effort = self.spec, self.spec.reasoning_effort
        by_budget = "gemini-2." in spec.model
        if effort == "none" and not by_budget:
            raise ValueError("its thinking cannot be turned off. Set reasoning_effort to minimal or low")
        thinking: Json = {"thinking_budget": GEMINI_BUDGETS[effort]} if effort and by_budget else {}
        return ChatGoogleGenerativeAI(
            **(thinking or {"thinking_level": effort}),
            model=spec.model,
            temperature=None,
            max_tokens=spec.max_tokens,
            base_url=self.endpoint.url,
            api_key=SecretStr(self._key),
            timeout=spec.timeout,
            max_retries=1,  # Google counts the first try
            vertexai=False,  # which would look for Google's default credentials
            use_interactions_api=False,
            client_args={"transport": self.transport},
        )

    def _bedrock(self) -> "BaseChatModel":
        from langchain_aws import ChatBedrockConverse

        spec, client = self.spec, self._boto_client()
        arguments: Json = {"model": spec.model, "client": client, "bedrock_client": client, "disable_streaming": True}
        arguments |= {"max_tokens": spec.max_tokens, "temperature": spec.temperature}
        if spec.model.startswith("arn:"):  # or LangChain asks AWS which model that is
            arguments |= {"provider": "unknown", "base_model": spec.model}
        with warnings.catch_warnings(action="ignore"):  # of an effort that it drops
            model = ChatBedrockConverse(**arguments, reasoning_effort=spec.reasoning_effort)  # type: ignore[arg-type]
        if spec.reasoning_effort and not model.additional_model_request_fields:
            raise ValueError("it takes no reasoning_effort. Give its own thinking fields as request_fields")
        return model

    def _boto_client(self) -> Any:
        from boto3 import Session
        from botocore import UNSIGNED
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError

        endpoint, transport, proxy = self.endpoint, self.transport, self.transport.proxy
        if proxy and proxy.startswith("socks"):
            raise ValueError("boto3 has no SOCKS support. Set HTTPS_PROXY to an http proxy, in place of ALL_PROXY")
        signs = endpoint.aws_credentials is not None
        config = Config(
            signature_version="v4" if signs else UNSIGNED,
            proxies={"http": proxy, "https": proxy} if proxy else {},
            connect_timeout=self.spec.timeout,
            read_timeout=self.spec.timeout,
            retries={"total_max_attempts": 1},
            max_pool_connections=100,
        )
        try:
            session = Session(**(endpoint.aws_credentials or {}), region_name=endpoint.aws_region)
            if signs and session.get_credentials() is None:
                raise UsageError(f"{self.spec} needs a key. {endpoint.key_advice}")
            client = session.client("bedrock-runtime", endpoint_url=endpoint.url, config=config)
        except BotoCoreError as error:
            raise ValueError(str(error)) from None
        authorization = {} if signs else {"Authorization": f"Bearer {self._key}"}

        def before_signing(params: Json, **_: object) -> None:
            params["body"] = transport.with_fields(params["body"])
            params["headers"].update(authorization)

        client.meta.events.register("before-call.bedrock-runtime.Converse", before_signing)
        return client


def _is_openai(endpoint: Endpoint) -> bool:
    return f".{urlsplit(endpoint.url).hostname}".endswith(".api.openai.com")


def _ollama_window(prompt: str, max_tokens: int | None) -> int:
    """A window that holds the prompt even at two bytes a token, and the reply."""
    window = OLLAMA_WINDOW
    while window < len(prompt.encode(errors="replace")) / 2 + (max_tokens or OLLAMA_REPLY_ROOM):
        window *= 2
    return window


def _without_none(given: Json) -> Json:
    return {name: value for name, value in given.items() if value is not None}


def _strict(schema: Json, left_out: tuple[str, ...]) -> Json:
    """A flat schema as strict mode wants it: every property required, with null for one that may be left out."""
    required = schema.get("required", ())
    properties = {}
    for name, given in schema.get("properties", {}).items():
        rules = {keyword: rule for keyword, rule in given.items() if keyword not in left_out}
        properties[name] = rules if name in required else {"anyOf": [rules, {"type": "null"}]}
    return {**schema, "properties": properties, "required": list(properties), "additionalProperties": False}
