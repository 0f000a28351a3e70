"""Which model to ask, where, and with which key."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from glee_mcp.errors import UsageError
from glee_mcp.settings import Sources, is_loopback, parse_key, parse_url
from glee_mcp.text import one_line

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
AZURE_API_VERSION = "2025-04-01-preview"
"""A dated version that has both output schemas and reasoning effort."""
_API_VERSION = re.compile(r"\?api-version=([\w.-]+)\s*$")
"""How a deployment's target address ends in Azure's portal."""


class Provider(NamedTuple):
    """Where a provider is, which variables it is set up with, and which settings it takes."""

    url: str
    """Empty where each customer or region has its own."""
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...]
    surplus_path: str
    """A pattern for the end of a pasted address that the provider's client adds itself."""
    max_temperature: float = 2
    efforts: tuple[str, ...] = EFFORTS
    extra: str = "langchain"
    price_list: str = ""
    """Its name in `genai-prices`, if that is another."""
    not_found_advice: str = "Check the model's name, and the address."


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        "/chat/completions",
        not_found_advice="Check the model's name, and the address (most end in /v1).",
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",), ("OPENROUTER_BASE_URL",), "/chat/completions"
    ),
    "anthropic": Provider(
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        ("ANTHROPIC_BASE_URL",),
        "/v1(/messages)?",
        max_temperature=1,
        efforts=("none", *EFFORTS[2:]),
    ),
    "ollama": Provider("http://127.0.0.1:11434", ("OLLAMA_API_KEY",), ("OLLAMA_HOST",), "/(v1|api|api/chat)"),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        ("GOOGLE_GEMINI_BASE_URL",),
        "/v1(beta)?(/openai)?",
        efforts=EFFORTS[:5],
        extra="gemini",
        price_list="google",
    ),
    "azure": Provider(
        "",
        ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
        ("AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"),
        "(/v1|/openai(/(v1|deployments|responses)(/.*)?)?)",
        extra="azure",
        not_found_advice="The name after azure/ must be a deployment of this resource. Check the API version too.",
    ),
    "bedrock": Provider(
        "",
        ("AWS_BEARER_TOKEN_BEDROCK",),
        ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL"),
        "/v1",
        max_temperature=1,
        efforts=("none", *EFFORTS[2:]),
        extra="bedrock",
        price_list="aws",
    ),
}
_OWN_FIELDS = ("model", "messages", "contents", "input", "system", "stream")


@dataclass(frozen=True)
class ModelSpec:
    provider: str = "openai"
    model: str = "gpt-4o-mini"
    temperature: float | None = 0.4
    api_key: str | None = field(default=None, repr=False)
    base_url: str | None = None
    max_tokens: int | None = None
    api_key_env: str | None = None
    """The variable that holds the key, for a server that is not the provider's own."""
    timeout: float = 300
    """Seconds for one answer, with its retries."""
    input_price: float | None = None
    """US dollars a million tokens, where the price list lacks the model or is wrong."""
    output_price: float | None = None
    reasoning_effort: str | None = None
    """How hard a thinking model thinks: one of its provider's `efforts`. None leaves it to the provider."""
    context_window: int | None = None
    """The tokens that the model can read and write in one request. A longer prompt is refused."""
    request_fields: Mapping[str, object] | None = field(default=None, hash=False)
    """Further fields of the request's body, as the provider spells them."""

    def __post_init__(self) -> None:
        if not isinstance(self.provider, str) or self.provider not in PROVIDERS:
            raise UsageError(
                f"There is no provider '{one_line(self.provider, 40)}'. Choose from: {', '.join(PROVIDERS)}; "
                "any OpenAI-compatible server is openai with a base_url."
            )
        if not isinstance(self.model, str) or not self.model.strip() or not self.model.isprintable():
            raise UsageError("model must be a model's name, like gpt-4o-mini.")
        check_range("temperature", self.temperature, 0, PROVIDERS[self.provider].max_temperature)
        check_range("max_tokens", self.max_tokens, 1, 10_000_000, whole=True)
        check_range("timeout", self.timeout, 0.001, 1_000_000)
        check_range("input_price", self.input_price, 0, 10_000)
        check_range("output_price", self.output_price, 0, 10_000)
        if (self.input_price is None) != (self.output_price is None):
            raise UsageError("input_price and output_price go together. Give both, in US dollars a million tokens.")
        if self.api_key_env is not None and not re.fullmatch(r"(?!GLEE_)[A-Z][A-Z0-9_]*", self.api_key_env):
            raise UsageError("api_key_env must be the name of the variable with the model's key, like GROQ_API_KEY.")
        if self.base_url:
            _address(self.provider, self.base_url, "base_url")
        efforts = PROVIDERS[self.provider].efforts
        if self.reasoning_effort is not None and self.reasoning_effort not in efforts:
            raise UsageError(f"reasoning_effort must be one of: {', '.join(efforts)}.")
        check_range("context_window", self.context_window, 256, 100_000_000, whole=True)
        if self.context_window and (self.max_tokens or 0) >= self.context_window:
            raise UsageError("max_tokens must be below context_window, which holds the prompt too.")
        if self.request_fields is not None:
            object.__setattr__(self, "request_fields", _checked_fields(self.request_fields))

    def __str__(self) -> str:
        return f"{self.provider}/{self.model}"


def _checked_fields(fields: Mapping[str, object]) -> dict[str, object]:
    """A copy of `request_fields` as plain JSON."""
    try:
        copy: dict[str, object] = json.loads(json.dumps({**fields}, allow_nan=False))
    except (TypeError, ValueError):
        raise UsageError('request_fields must be a table of JSON values, like {"top_p": 0.9}.') from None
    if taken := [name for name in _OWN_FIELDS if name in copy]:
        raise UsageError(f"request_fields cannot set '{taken[0]}', which each request sets itself. Remove it.")
    return copy


def check_range(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    """Refuse a setting that is given and is no number in its range."""
    if value is None:
        return
    number = value if isinstance(value, int if whole else int | float) and not isinstance(value, bool) else math.nan
    if not low <= number <= high:
        raise UsageError(f"{name} must be a {'whole ' if whole else ''}number from {low:,} to {high:,}.")


@dataclass(frozen=True)
class Endpoint:
    """A provider's address, and what a request there is authorised with."""

    url: str
    key: str | None = field(repr=False)
    key_advice: str
    """What to tell the user if the server refuses the key."""
    api_version: str | None = None
    aws_region: str | None = None
    aws_credentials: dict[str, str] | None = field(default=None, repr=False)
    """The arguments of the boto3 session that signs requests in place of a key. Empty, boto3 finds its own."""


def find_endpoint(spec: ModelSpec) -> Endpoint:
    """The address and the key. A provider's key goes only where the user has paired it, or to this machine."""
    provider, found = PROVIDERS[spec.provider], Sources()
    region = _aws_region(spec, found) if spec.provider == "bedrock" else None
    own_url = f"https://bedrock-runtime.{region}.amazonaws.com" if region else provider.url
    url_variable = _first_set(found, *provider.url_variables)
    preset = found.get(url_variable)
    pasted = _API_VERSION.search(spec.base_url or preset or "")
    if preset and spec.provider == "ollama" and "://" not in preset:
        preset = f"http://{preset}" if re.search(r":\d+(/|$)", preset) else f"http://{preset}:11434"
    preset = preset and _address(spec.provider, preset, f"{url_variable} (from {found.source(url_variable)})")
    url = _address(spec.provider, spec.base_url, "base_url") if spec.base_url else preset or own_url
    if not url:
        raise UsageError(f"{spec} needs an address. Set {url_variable}, like https://NAME.openai.azure.com.")
    version = found.get(_first_set(found, "AZURE_OPENAI_API_VERSION", "AZURE_API_VERSION", "OPENAI_API_VERSION"))
    version = pasted[1] if pasted else version or AZURE_API_VERSION
    endpoint = partial(Endpoint, url, api_version=version, aws_region=region)

    if spec.api_key:
        try:
            return endpoint(parse_key(spec.api_key.strip()), "Check the api_key that was given.")
        except ValueError as error:
            raise UsageError(f"api_key {error}") from None
    variable = spec.api_key_env or _first_set(found, *provider.key_variables)
    key = found.parsed(variable, parse_key, None)
    signs = region and not key and not spec.api_key_env
    own, local = _origin(url) == _origin(own_url), is_loopback(urlsplit(url).hostname or "")
    if signs:
        variable = "AWS_ACCESS_KEY_ID"
    elif not key:
        advice = f"Set {variable} in the environment or in .env."
        if spec.api_key_env or (own and spec.provider != "ollama") or (spec.provider == "azure" and not local):
            raise UsageError(f"{spec} needs a key. {advice}")
        return endpoint(None, advice)

    # Anyone's folder may be the working folder, and its .env must not redirect a key that is kept elsewhere.
    source, url_source = found.source(variable), found.source(url_variable)
    preset_is_trusted = url_source == source or not url_source == found.folder_file != found.home_file
    paired = (spec.api_key_env and spec.base_url) or (url == preset and preset_is_trusted)
    if not (own or paired or local):
        return endpoint(
            None,
            f"{variable} was not sent to this other server. If the key is meant for it, set {url_variable} to its "
            "address in the same place as the key, or name the key's variable as api_key_env in a player file.",
        )
    if signs:
        advice = "Check AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
        return endpoint(None, advice, aws_credentials=_aws_credentials(found))
    return endpoint(key, f"Check {variable} (from {source}).")


def _first_set(found: Sources, *variables: str) -> str:
    """The variable that is set, or the first if none is."""
    return next((name for name in variables if found.get(name)), variables[0])


def _aws_region(spec: ModelSpec, found: Sources) -> str:
    region = found.get(_first_set(found, "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_REGION_NAME")) or ""
    if not re.fullmatch(r"[a-z]+(-[a-z]+)+-\d+", region):  # it becomes part of the address
        raise UsageError(f"{spec} needs a region. Set AWS_REGION to one like us-east-1.")
    return region


def _aws_credentials(found: Sources) -> dict[str, str]:
    """The access key with the parts that are set in the same place, or else the profile."""
    source = found.source("AWS_ACCESS_KEY_ID")
    if source is None:
        return {"profile_name": profile} if (profile := found.get("AWS_PROFILE")) else {}
    if found.source("AWS_SECRET_ACCESS_KEY") != source:
        raise UsageError(f"AWS_ACCESS_KEY_ID is set (from {source}). Set AWS_SECRET_ACCESS_KEY in the same place.")
    names = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
    return {name.lower(): found.parsed(name, parse_key, "") for name in names if found.source(name) == source}


def _address(provider: str, text: str, name: str) -> str:
    text = _API_VERSION.sub("", text) if provider == "azure" else text
    try:
        return re.sub(f"{PROVIDERS[provider].surplus_path}$", "", parse_url(text.strip()))
    except ValueError as error:
        raise UsageError(f"{name} {error}") from None


def _origin(url: str) -> tuple[str, str]:
    return urlsplit(url)[:2]
