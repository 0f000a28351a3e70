"""What a request used and costs: as the user says, or by the list that `genai-prices` ships. Nothing is fetched."""

import math
from contextlib import suppress
from typing import NamedTuple

from glee_mcp.games import Json
from graph_agent.models.responses import Response, as_dict
from graph_agent.models.spec import PROVIDERS, ModelSpec

CHARACTERS_PER_TOKEN = 4
"""OpenAI's rule of thumb for English. It keeps a budget working with a server that reports no tokens."""


class Tokens(NamedTuple):
    """The tokens of one request. Thinking is part of `output`, and the three cache counts are parts of `input`."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, at a higher price."""


def tokens_of(response: Response) -> Tokens:
    """The tokens that a provider reported: by LangChain's names, or by the provider's where LangChain has none."""
    usage = _usage(response) | (getattr(response.message, "usage_metadata", None) or {})
    for details in [value for value in usage.values() if isinstance(value, dict)]:
        usage = details | usage

    def count(*names: str) -> int:
        return next((round(number) for name in names if (number := _amount(usage.get(name)))), 0)

    read = count("input_tokens", "prompt_tokens", "promptTokenCount")
    written = count("output_tokens", "completion_tokens", "candidatesTokenCount")
    thinking = count("reasoning", "reasoning_tokens", "thoughtsTokenCount")
    cached = count("cache_read", "cached_tokens", "prompt_cache_hit_tokens", "cachedContentTokenCount")
    for_an_hour = count("ephemeral_1h_input_tokens")
    stored = count("ephemeral_5m_input_tokens") + for_an_hour
    stored = stored or count("cache_creation", "cache_write_tokens", "cache_creation_input_tokens")
    # Some servers leave the cache out of the prompt's count, and some leave thinking out of all but the total.
    read += cached + stored if cached + stored > read else 0
    written += thinking if thinking > written else 0
    unlisted = count("total_tokens", "totalTokenCount") - read if read else 0
    return Tokens(read, max(written, unlisted), cached, stored, for_an_hour)


def billed_tokens(response: Response, prompt: str) -> Tokens:
    """Those that were reported, or else an estimate if there is a reply."""
    tokens = tokens_of(response)
    if (tokens.input and tokens.output) or (text := response.text()) is None:
        return tokens
    written = tokens.output or estimated_tokens(text + response.thinking())
    return tokens._replace(input=tokens.input or estimated_tokens(prompt), output=written)


def estimated_tokens(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


def billed_cost(response: Response) -> float | None:
    """US dollars, where the reply states them, as OpenRouter's does."""
    usage = _usage(response)
    cost = _amount(usage.get("cost"))
    if cost is not None and usage.get("is_byok"):  # then `cost` is only OpenRouter's fee
        cost += _amount(as_dict(usage.get("cost_details")).get("upstream_inference_cost")) or 0
    return cost


def cost_of(spec: ModelSpec, tokens: Tokens, *, url: str = "", served_by: str = "") -> float | None:
    """US dollars, or None if the price is unknown. `served_by` is the model that the reply names."""
    if spec.input_price is not None and spec.output_price is not None:
        return (tokens.input * spec.input_price + tokens.output * spec.output_price) / 1e6
    # Azure is asked by a deployment's name, and Google serves some names with a newer model.
    model = served_by if served_by and spec.provider in ("azure", "gemini") else spec.model
    # An unlisted server that answers to a listed name is taken for a proxy in front of that provider.
    listed_as = PROVIDERS[spec.provider].price_list or spec.provider
    return listed_cost(model, tokens, *[{"provider_api_url": url}] * bool(url), {"provider_id": listed_as})


def listed_cost(model: str, tokens: Tokens, *providers: Json) -> float | None:
    """By the first of `providers` that lists the model. Each is a way to name one to `genai-prices`."""
    try:
        from genai_prices import Usage, calc_price
    except ImportError:
        return None
    usage = Usage(**{f"{name}_tokens": count for name, count in tokens._asdict().items()})
    for provider in providers:
        with suppress(LookupError, ValueError):
            return float(calc_price(usage, model, **provider).total_price)
    return None


def _usage(response: Response) -> Json:
    fields = response.fields()
    return as_dict(fields.get("usage") or fields.get("usageMetadata") or fields.get("token_usage"))


def _amount(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < math.inf else None
