"""One page of a long list."""

from typing import NamedTuple

PAGE_SIZE = 50


class Paging(NamedTuple):
    number: int  # From 1.
    size: int
    total: int

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.offset + self.size, self.total)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.end)


def choose_page(wanted: int, size: int, total: int) -> Paging:
    """Return the nearest page that there is, since a list may shrink under an open page."""
    last = max(1, -(-total // size))
    return Paging(min(max(wanted, 1), last), size, total)
