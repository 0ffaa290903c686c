"""Gathers what a thread's calls are billed, as even a call that ends in an error is paid for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Bill(NamedTuple):
    """What one call used. A model tells its tokens, and an agent its dollars."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    tokens: int | None = None
    cost: float | None = None


_collected: ContextVar[list[Bill] | None] = ContextVar("bills", default=None)


@contextmanager
def collect_bills() -> Iterator[list[Bill]]:
    bills: list[Bill] = []
    token = _collected.set(bills)
    try:
        yield bills
    finally:
        _collected.reset(token)


def report_bill(bill: Bill) -> None:
    bills = _collected.get()
    if bills is not None:
        bills.append(bill)
