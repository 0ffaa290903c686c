"""One entry of a source, as far as it has been converted."""

from dataclasses import dataclass, field
from typing import Any

from syncd.base.replies.imports import ImportProblem
from syncd.exchange.automations.read import Entry
from syncd.exchange.drafts import Draft
from syncd.exchange.sources import Unconvertible


@dataclass
class Conversion:
    entry: Entry
    draft: Draft
    helpers: list[Draft] = field(default_factory=list)
    gaps: list[Unconvertible] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def drafts(self) -> list[Draft]:
        return [self.draft, *self.helpers]

    def keep(self, key: str, value: Any) -> None:
        self.draft.document.setdefault("metadata", {})[key] = value

    def cannot(self, what: str, remedy: str) -> None:
        """The remedy goes in the file too, since that is where the user will be when they need it."""
        told = f"{what}; {remedy}"
        if told not in self.draft.document.get("unsupported", ()):
            if self.draft.kind == "directive":
                self.draft.document.setdefault("unsupported", []).append(told)
            message = f"imported, but it cannot be activated: {what}"
            self.gaps.append(
                Unconvertible(message, f"{remedy}; then take this out of its `unsupported`")
            )

    def problem(self, error: Unconvertible) -> ImportProblem:
        return problem_at(self.entry, self.draft.name, error)

    def refusal(self, message: str, hint: str) -> ImportProblem:
        return self.problem(Unconvertible(f"not imported: {message}", hint))


def problem_at(entry: Entry, name: str | None, error: Unconvertible) -> ImportProblem:
    parts = [f"line {entry.line}" if entry.line else "", f"({name})" if name else ""]
    return error.problem(entry.file, " ".join(parts).strip() or None)
