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
    yield from _diff_libraries(old.get("libraries", {}), new.get("libraries", {}))
    worded = (*_SECTIONS, "records", "require", "include", "libraries")
    yield from diff_fields(old, new, defaults=_DEFAULTS, apart_from=worded)


def _diff_libraries(old: Document, new: Document) -> Iterator[Difference]:
    for name in old:
        if name not in new:
            yield Difference(f"the library {name} is removed")
    for name, pin in new.items():
        if name in old:
            yield from _diff_pin(f"the library {name}", old[name], pin)
        else:
            yield Difference(
                f"the library {name} is new, from {pin['url']} at {pin['commit'][:10]}"
            )


def _diff_pin(library: str, old: Document, new: Document) -> Iterator[Difference]:
    if old["url"] != new["url"]:
        yield Difference(f"{library} now comes from {new['url']}, not {old['url']}")
    old_rev = old.get("rev", "HEAD")
    new_rev = new.get("rev", "HEAD")
    if old_rev != new_rev:
        yield Difference(f"{library} now follows {new_rev}, not {old_rev}")
    if old["commit"] != new["commit"]:
        yield Difference(f"{library} moves from {old['commit'][:10]} to {new['commit'][:10]}")
    elif old["digest"] != new["digest"]:
        yield Difference(f"{library} has another copy, though its commit is the same")


def diff_include(old: Document, new: Document, dropped: list[str]) -> Iterator[Difference]:
    """Compare the patterns. `dropped` are the old revision's files that the new ones miss."""
    before = old.get("include", ())
    after = new.get("include", ())
    yield from diff_sets(before, after, "include gains", "include loses")
    if dropped:
        yield Difference(f"it no longer includes {some(dropped)}", weakens=True)
