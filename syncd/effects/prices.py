"""Estimates what tokens cost, from the prices that come with genai-prices. It fetches nothing."""

import math
from typing import NamedTuple


class Usage(NamedTuple):
    """The tokens of one or more calls of a model."""

    prompt: int = 0  # With those that were read from a cache, or written to one.
    completion: int = 0  # With those of its thinking.
    cache_read: int = 0
    cache_write: int = 0

    def plus(self, other: "Usage") -> "Usage":
        return Usage(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


def estimate_cost(model: str | None, usage: Usage, calls: int = 1) -> float | None:
    """Return the list price of some calls in US dollars, or None if the model has none.

    The model may have its provider before it, as in `anthropic/claude-sonnet-4-5`.
    """
    if not model:
        return None
    # A long prompt may have a higher rate, which the sum of many short ones must not get.
    mean = Usage(*(math.ceil(count / calls) for count in usage))
    provider, _, name = model.partition("/")
    price = _look_up(name, provider, mean) if name else None
    price = price or _look_up(model.rpartition("/")[2], None, mean)
    return price and price * calls


def _look_up(model: str, provider: str | None, usage: Usage) -> float | None:
    import genai_prices

    try:
        tokens = genai_prices.Usage(
            input_tokens=usage.prompt,
            output_tokens=usage.completion,
            cache_read_tokens=usage.cache_read,
            cache_write_tokens=usage.cache_write,
        )
        price = genai_prices.calc_price(tokens, model, provider_id=provider)
    except (LookupError, ValueError):
        return None
    return float(price.total_price) or None
