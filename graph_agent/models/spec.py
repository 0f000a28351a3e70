"""Which model to ask, where, and with which key."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from glee_mcp.errors import UsageError
from glee_mcp.settings import Sources, is_loopback, parse_key, parse_url
from glee_mcp.text import one_line


class Provider(NamedTuple):
    url: str
    key_variable: str
    url_variables: tuple[str, ...]
    surplus_path: str
    """A pattern for the end of a pasted address that the provider's client adds itself."""
    max_temperature: float = 2


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_API_KEY", ("OPENAI_BASE_URL", "OPENAI_API_BASE"), "/chat/completions"
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", ("OPENROUTER_BASE_URL",), "/chat/completions"
    ),
    "anthropic": Provider(
        "https://api.anthropic.com", "ANTHROPIC_API_KEY", ("ANTHROPIC_BASE_URL",), "/v1(/messages)?", 1
    ),
    "ollama": Provider("http://127.0.0.1:11434", "OLLAMA_API_KEY", ("OLLAMA_HOST",), "/(v1|api|api/chat)"),
}
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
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
    """How hard a thinking model thinks: one of `EFFORTS`. None leaves it to the provider."""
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
        if self.reasoning_effort is not None and self.reasoning_effort not in EFFORTS:
            raise UsageError(f"reasoning_effort must be one of: {', '.join(EFFORTS)}.")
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
    url: str
    key: str | None = field(repr=False)
    key_advice: str
    """What to tell the user if the server refuses the key."""


def find_endpoint(spec: ModelSpec) -> Endpoint:
    """The address and the key. A provider's key goes only where the user has paired it, or to this machine."""
    provider, found = PROVIDERS[spec.provider], Sources()
    url_variable = next((name for name in provider.url_variables if found.get(name)), provider.url_variables[0])
    preset = found.get(url_variable)
    if preset and spec.provider == "ollama" and "://" not in preset:
        preset = f"http://{preset}" if re.search(r":\d+(/|$)", preset) else f"http://{preset}:11434"
    preset = preset and _address(spec.provider, preset, f"{url_variable} (from {found.source(url_variable)})")
    url = _address(spec.provider, spec.base_url, "base_url") if spec.base_url else preset or provider.url

    if spec.api_key:
        try:
            return Endpoint(url, parse_key(spec.api_key.strip()), "Check the api_key that was given.")
        except ValueError as error:
            raise UsageError(f"api_key {error}") from None
    variable = spec.api_key_env or provider.key_variable
    key, source = found.parsed(variable, parse_key, None), found.source(variable)
    own = _origin(url) == _origin(provider.url)
    if not key:
        advice = f"Set {variable} in the environment or in .env."
        if spec.api_key_env or (own and spec.provider != "ollama"):
            raise UsageError(f"{spec} needs a key. {advice}")
        return Endpoint(url, None, advice)

    # Anyone's folder may be the working folder, and its .env must not redirect a key that is kept elsewhere.
    url_source = found.source(url_variable)
    preset_is_trusted = url_source == source or not url_source == found.folder_file != found.home_file
    paired = (spec.api_key_env and spec.base_url) or (url == preset and preset_is_trusted)
    if own or paired or is_loopback(urlsplit(url).hostname or ""):
        return Endpoint(url, key, f"Check {variable} (from {source}).")
    return Endpoint(
        url,
        None,
        f"{variable} was not sent to this other server. If the key is meant for it, set {url_variable} to its "
        "address in the same place as the key, or name the key's variable as api_key_env in a player file.",
    )


def _address(provider: str, text: str, name: str) -> str:
    try:
        return re.sub(f"{PROVIDERS[provider].surplus_path}$", "", parse_url(text.strip()))
    except ValueError as error:
        raise UsageError(f"{name} {error}") from None


def _origin(url: str) -> tuple[str, str]:
    return urlsplit(url)[:2]
