"""What changed in `.syncd.yaml`."""

from collections.abc import Iterator

from syncd.base.wording import some
from syncd.core.definitions.documents import Document
from syncd.core.definitions.require import build_rules
from syncd.core.diff.differences import Difference, diff_fields, diff_rows, diff_sets
from syncd.core.diff.require import diff_rules

_DEFAULTS = {"root": ".", "format": 1}
_SECTIONS = {"models": "the model", "agents": "the agent", "services": "the service"}
_RECORDS_DEFAULTS = {"remote": "origin", "push": "results"}


def diff_config(old: Document, new: Document) -> Iterator[Difference]:
    for section, noun in _SECTIONS.items():
        yield from diff_rows(old.get(section, {}), new.get(section, {}), noun, diff_fields)
    yield from diff_fields(
        old.get("records", {}), new.get("records", {}), "records.", defaults=_RECORDS_DEFAULTS
    )
    yield from diff_rules(build_rules(old), build_rules(new))
    yield from diff_fields(
        old, new, defaults=_DEFAULTS, apart_from=(*_SECTIONS, "records", "require", "include")
    )


def diff_include(old: Document, new: Document, dropped: list[str]) -> Iterator[Difference]:
    """Compare the patterns. `dropped` are the old revision's files that the new ones miss."""
    before = old.get("include", ())
    after = new.get("include", ())
    yield from diff_sets(before, after, "include gains", "include loses")
    if dropped:
        yield Difference(f"it no longer includes {some(dropped)}", weakens=True)
