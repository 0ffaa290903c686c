"""What a call to a configured model costs: by its own `price`, or else by the list of prices."""

from functools import cache

from syncd.core.engine.scores.usage import apply_price
from syncd.effects.models import ModelSpec
from syncd.effects.prices import Usage, estimate_cost


def price_call(
    spec: ModelSpec, input_tokens: float | None, output_tokens: float | None, calls: int = 1
) -> float | None:
    """Return what these tokens cost in US dollars, or None if that is not known."""
    if "price" in spec.config:
        return apply_price(spec.config["price"], input_tokens, output_tokens)
    model = spec.config.get("model")
    if input_tokens is None or output_tokens is None or not _is_listed(model):
        return None
    return estimate_cost(model, Usage(int(input_tokens), int(output_tokens)), calls)


def has_price(spec: ModelSpec) -> bool:
    """Return whether its calls can have a known cost. A command reports no tokens."""
    tokens = None if "command" in spec.config else 1000
    return price_call(spec, tokens, tokens) is not None


@cache
def _is_listed(model: str | None) -> bool:
    """To look for a model that has no price is slow, so it is done once."""
    return estimate_cost(model, Usage(1000, 1000)) is not None
