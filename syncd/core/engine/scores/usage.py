"""The arithmetic of tokens and cost. What is not known is None, and so is any sum that has it."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

_Amount = TypeVar("_Amount", int, float)

_TOKENS_IN_A_PRICE = 1_000_000


def apply_price(
    price: Mapping[str, float] | None, input_tokens: float | None, output_tokens: float | None
) -> float | None:
    """Return the dollars that tokens cost at a model's `price`."""
    if price is None:
        return None
    if not price["input"] and not price["output"]:
        return 0.0  # However many tokens it took.
    if input_tokens is None or output_tokens is None:
        return None
    return (input_tokens * price["input"] + output_tokens * price["output"]) / _TOKENS_IN_A_PRICE


def sum_if_known(parts: Sequence[_Amount | None]) -> _Amount | None:
    """Return the sum, or None if there are no parts, or one is not a number."""
    known: list[_Amount] = [part for part in parts if isinstance(part, int | float)]
    if not parts or len(known) < len(parts):
        return None
    return sum(known)
