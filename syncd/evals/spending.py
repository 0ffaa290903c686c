"""Counts the tokens and the dollars that an eval spends, and holds it to `--max-cost`."""

import math
import threading
from typing import Literal, NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.evals import Spend, Spent
from syncd.core.engine.scores.usage import sum_if_known
from syncd.core.render.usage import format_dollars
from syncd.effects.model_prices import has_price
from syncd.effects.models import ModelSpec

Role = Literal["subject", "judge"]

_COST_OF_ROUNDING = 1e-12


class _Charge(NamedTuple):
    calls: int
    tokens: int | None
    cost: float | None


class Purse:
    """The dollars that one command may spend, over all its suites. Thread-safe."""

    def __init__(self, limit: float | None = None) -> None:
        if limit is not None and not (math.isfinite(limit) and limit > 0):
            message = f"the most that an eval may cost cannot be {limit:g}"
            raise UsageError(Code.BAD_NUMBER, message, "give US dollars above 0, such as 2.50")
        self.limit = limit
        self.spent = 0.0  # Of the calls whose cost is known.
        self._lock = threading.Lock()

    @property
    def is_empty(self) -> bool:
        return not self.can_spare(0)

    def can_spare(self, dollars: float) -> bool:
        """Return whether anything would be left after spending so much."""
        return self.limit is None or self.spent + dollars < self.limit - _COST_OF_ROUNDING

    def pay(self, dollars: float) -> None:
        with self._lock:
            self.spent += dollars

    def require_price(self, model: ModelSpec) -> None:
        """Raise Refusal if there is a limit, and this model's calls could not count toward it."""
        if self.limit is None or has_price(model):
            return
        remedy = "give it `price: {input: N, output: N}` in .syncd.yaml"
        if "command" in model.config:
            remedy = "a command reports no tokens; if it is free, give it a `price` of 0 and 0"
        raise _refuse_unknown_cost(f"the model {model.name} has no known price", remedy)

    def require_money(self) -> None:
        if self.is_empty:
            spent = format_dollars(self.spent)
            message = f"stopped after {spent}, at the limit of {format_dollars(self.limit or 0)}"
            hint = "what ran is recorded, and the rest is stale; run it again to go on"
            raise Refusal(Code.TOO_COSTLY, message, hint)


class Meter:
    """Counts the calls that one suite's eval makes, and pays for them. Thread-safe."""

    def __init__(self, purse: Purse) -> None:
        self.purse = purse
        self._calls: dict[Role, list[_Charge]] = {"subject": [], "judge": []}
        self._unpriced: Role | None = None

    @property
    def must_stop(self) -> bool:
        return self.purse.limit is not None and (self.purse.is_empty or bool(self._unpriced))

    def count_call(
        self, role: Role, tokens: int | None, cost: float | None, calls: int = 1
    ) -> None:
        self._calls[role].append(_Charge(calls, tokens, cost))
        if cost is None:
            self._unpriced = role
        else:
            self.purse.pay(cost)

    def require_room(self) -> None:
        """Raise Refusal if no more calls may be made."""
        self.purse.require_money()
        if self.must_stop:
            remedy = "what ran is recorded; have it report its tokens or its cost"
            raise _refuse_unknown_cost(f"stopped, as the {self._unpriced} gave no cost", remedy)

    def report(self) -> Spent:
        return Spent(subject=self._sum_calls("subject"), judge=self._sum_calls("judge"))

    def _sum_calls(self, role: Role) -> Spend | None:
        charges = self._calls[role]
        if not charges:
            return None
        return Spend(
            calls=sum(charge.calls for charge in charges),
            tokens=sum_if_known([charge.tokens for charge in charges]),
            cost=sum_if_known([charge.cost for charge in charges]),
        )


def _refuse_unknown_cost(why: str, remedy: str) -> Refusal:
    hint = Hint(f"{remedy}, or leave out ", Option("max_cost"))
    return Refusal(Code.UNKNOWN_COST, f"{why}, so no limit on cost can be kept", hint)
