"""The calls and the money that one command may still spend."""

from typing import NamedTuple

from syncd.base.wording import counted
from syncd.core.render.usage import format_dollars

GO_ON = "run it again with room for that, and it goes on from here"


class Expense(NamedTuple):
    calls: int = 0
    cost: float = 0  # In US dollars, as far as it is known.

    def plus(self, other: "Expense") -> "Expense":
        return Expense(self.calls + other.calls, self.cost + other.cost)


class BudgetSpent(Exception):
    """The next piece of work does not fit. The message says what it needs."""


class Allowance:
    """Counts every call, whoever makes it. `kept_back` is set aside for later work."""

    def __init__(self, max_calls: int | None = None, max_cost: float | None = None) -> None:
        self.max_calls = max_calls
        self.max_cost = max_cost
        self.spent = Expense()
        self.kept_back = Expense()
        self.is_cost_known = True

    @property
    def known_cost(self) -> float | None:
        """What has been spent, or None if some call had no price."""
        return self.spent.cost if self.is_cost_known else None

    @property
    def cost_left(self) -> float | None:
        if self.max_cost is None:
            return None
        return self.max_cost - self.spent.cost - self.kept_back.cost

    def charge(self, calls: int, cost: float | None) -> None:
        self.spent = self.spent.plus(Expense(calls, cost or 0))
        if calls and cost is None:
            self.is_cost_known = False

    def require(self, expense: Expense, what: str) -> None:
        """Raise BudgetSpent unless `what` fits, beside what is kept back."""
        if not expense.calls:
            return
        needed = expense.plus(self.kept_back)
        if self.kept_back.calls:
            what += ", with the held-out run,"
        if self.max_calls is not None and self.spent.calls + needed.calls > self.max_calls:
            left = max(self.max_calls - self.spent.calls, 0)
            calls = counted(needed.calls, "call")
            raise BudgetSpent(f"{what} needs {calls}, and --max-calls leaves {left:,}")
        if self.max_cost is not None and self.spent.cost + needed.cost > self.max_cost:
            rest = format_dollars(max(self.max_cost - self.spent.cost, 0))
            cost = format_dollars(needed.cost)
            raise BudgetSpent(f"{what} needs about {cost}, and --max-cost leaves {rest}")
