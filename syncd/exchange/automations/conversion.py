"""One entry of a source, as far as it has been converted."""

from dataclasses import dataclass, field

from syncd.base.hints import Hint
from syncd.base.replies.imports import ImportProblem
from syncd.exchange.automations.read import Entry
from syncd.exchange.drafts import Draft
from syncd.exchange.problems import Unconvertible


@dataclass
class Conversion:
    entry: Entry
    draft: Draft
    helpers: list[Draft] = field(default_factory=list)  # those that its actions and poll gave
    gaps: list[ImportProblem] = field(default_factory=list)  # what keeps it from being activated
    warnings: list[str | Hint] = field(default_factory=list)

    @property
    def drafts(self) -> list[Draft]:
        return [self.draft, *self.helpers]

    def add_gap(self, what: str, remedy: str) -> None:
        """Note something that could not be converted, and list it in `unsupported`."""
        # The remedy goes in the file too, since that is where the user will be when they need it.
        note = f"{what}; {remedy}"
        if note in self.draft.document.get("unsupported", ()):
            return
        if self.draft.kind == "directive":
            self.draft.document.setdefault("unsupported", []).append(note)
        error = Unconvertible(
            f"imported, but it cannot be activated: {what}",
            f"{remedy}; then take this out of its `unsupported`",
        )
        self.gaps.append(error.to_problem(self.entry.file, _label(self.entry, self.draft.name)))

    def refuse(self, error: Unconvertible) -> ImportProblem:
        return refuse_entry(self.entry, self.draft.name, error)


def refuse_entry(entry: Entry, name: str | None, error: Unconvertible) -> ImportProblem:
    """Return the problem that says why an entry is left out."""
    return error.with_prefix("not imported: ").to_problem(entry.file, _label(entry, name))


def _label(entry: Entry, name: str | None) -> str | None:
    parts = []
    if entry.line:
        parts.append(f"line {entry.line}")
    if name:
        parts.append(f"({name})")
    return " ".join(parts) or None
