"""Adds up the tokens and the cost of a conversation."""

from collections.abc import Iterable
from functools import lru_cache, reduce
from typing import NamedTuple

from syncd.core.formats.atif import MOST_DOLLARS, MOST_TOKENS, FinalMetrics, Metrics
from syncd.effects.prices import Usage, estimate_cost


class Charge(NamedTuple):
    """What one or more calls of a model used."""

    model: str | None
    usage: Usage
    cost: float | None = None  # As the client gave it. Clients give 0 for a price that they lack.
    calls: int = 1

    def to_metrics(self) -> Metrics:
        usage = _limit_tokens(self.usage)
        return Metrics(
            prompt_tokens=usage.prompt,
            completion_tokens=usage.completion,
            cached_tokens=usage.cache_read,
            cost_usd=self.cost or None,
        )


class Bill(NamedTuple):
    usage: Usage | None
    at_least: float  # The cost of those charges that have a price.
    is_complete: bool
    is_estimate: bool

    @property
    def cost(self) -> float | None:
        return self.at_least if self.is_complete and self.at_least else None

    def to_metrics(self, steps: int) -> FinalMetrics:
        is_estimate = self.is_estimate and self.cost is not None
        return FinalMetrics(
            total_prompt_tokens=self.usage.prompt if self.usage else None,
            total_completion_tokens=self.usage.completion if self.usage else None,
            total_cached_tokens=self.usage.cache_read if self.usage else None,
            total_cost_usd=self.cost,
            total_steps=steps,
            extra={"cost_is_estimate": is_estimate},
        )


def add_up(charges: Iterable[Charge]) -> Bill:
    real = [charge for charge in charges if any(charge.usage) or charge.cost]
    if not real:
        return Bill(None, 0, is_complete=False, is_estimate=False)
    costs = [charge.cost or _estimate(charge) for charge in real]
    return Bill(
        usage=_limit_tokens(reduce(Usage.plus, (charge.usage for charge in real))),
        at_least=min(round(sum(filter(None, costs)), 10), MOST_DOLLARS),
        is_complete=all(costs),
        is_estimate=not all(charge.cost for charge in real),
    )


@lru_cache(maxsize=4096)  # A limit on cost has all of a conversation added up after each call.
def _estimate(charge: Charge) -> float | None:
    return estimate_cost(charge.model, charge.usage, max(charge.calls, 1))


def _limit_tokens(usage: Usage) -> Usage:
    return Usage(*(min(count, MOST_TOKENS) for count in usage))
