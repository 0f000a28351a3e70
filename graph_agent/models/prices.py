"""What a call costs: as the user says, or by the list that `genai-prices` ships. Nothing is fetched."""

from contextlib import suppress

from graph_agent.models.spec import ModelSpec


def cost_of(spec: ModelSpec, input_tokens: int, output_tokens: int, *, url: str = "", cached: int = 0) -> float | None:
    """US dollars, or None if the price is unknown. `cached` is the part of the input read from a prompt cache."""
    if spec.input_price is not None and spec.output_price is not None:
        return (input_tokens * spec.input_price + output_tokens * spec.output_price) / 1e6
    try:
        from genai_prices import Usage, calc_price
    except ImportError:
        return None
    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=min(cached, input_tokens))
    if url:
        with suppress(LookupError, ValueError):
            return float(calc_price(usage, spec.model, provider_api_url=url).total_price)
    # An unlisted server that answers to a listed name is taken for a proxy in front of that provider.
    with suppress(LookupError, ValueError):
        return float(calc_price(usage, spec.model, provider_id=spec.provider).total_price)
    return None
