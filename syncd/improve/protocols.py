"""What the search and the decision need of the world."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from syncd.base.replies.evals import Run
from syncd.improve.allowance import Expense
from syncd.improve.prompt import Example

Texts = Mapping[str, str]  # Instructions, by directive.

# A look that is never taken, so its estimate is that of running every case.
NEW_LOOK = "new"


class Trial(NamedTuple):
    """Some cases, under some instructions."""

    texts: Texts
    cases: Sequence[str]
    # Names a look at the held-out cases. Each look has outputs of its own.
    look: str = ""
    # Pruning must not inherit the lucky outputs by which a search chose the text.
    purpose: Literal["search", "prune"] = "search"


class Trials(Protocol):
    """Runs cases. An attempt that has been graded is never made again."""

    def check(self, texts: Texts) -> None:
        """Raise Unusable if these instructions could not be proposed."""

    def estimate(self, trial: Trial) -> Expense:
        """Return what is still to be paid for a trial."""

    def run(self, trial: Trial) -> list[Run]:
        """Finish a trial, charge for it, and return its runs. Raises BudgetSpent."""

    def read(self, trial: Trial) -> list[Run]:
        """Return a trial's runs as they stand."""

    def read_example(self, run: Run) -> Example: ...

    def list_looks(self, cases: Sequence[str]) -> list[str]:
        """Return the looks that anyone has taken at these cases, the oldest first."""


class Proposer(Protocol):
    def estimate(self, prompt: str) -> Expense: ...

    def ask(self, prompt: str) -> str:
        """Return a whole reply, and charge for it. Raises Unusable."""
