"""What `tool_used` and `tool_order` ask for."""

from typing import NamedTuple

from syncd.base.wording import counted
from syncd.core.definitions.documents import Document


class ToolTest(NamedTuple):
    """Some calls of a tool, and how many there may be."""

    name: str
    matching: str | None
    least: int
    most: int | None

    def describe_calls(self) -> str:
        if self.matching is None:
            return self.name
        return f"{self.name} matching {self.matching}"

    def describe(self) -> str:
        calls = self.describe_calls()
        if self.most is None:
            return calls if self.least == 1 else f"{calls}, at least {counted(self.least, 'time')}"
        if self.least == self.most:
            return f"{calls}, {counted(self.most, 'time')}"
        if self.least == 0:
            return f"{calls}, at most {counted(self.most, 'time')}"
        return f"{calls}, {self.least:,} to {self.most:,} times"

    def allows_count(self, count: int) -> bool:
        return self.least <= count and (self.most is None or count <= self.most)


def read_tool_test(written: str | Document) -> ToolTest:
    if isinstance(written, str):
        return ToolTest(written, None, 1, None)
    most = int(written["max"]) if "max" in written else None
    least = int(written.get("min", 0 if most == 0 else 1))
    return ToolTest(written["name"], written.get("matching"), least, most)
