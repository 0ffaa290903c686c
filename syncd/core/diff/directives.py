"""What changed in a directive or a helper function."""

from collections.abc import Iterable, Iterator
from functools import partial

from syncd.base.wording import free_name, some
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.constants import POLL_SECONDS, REACH_KEYS, SECTIONS, WEEK
from syncd.core.definitions.documents import Document
from syncd.core.definitions.paths.build import build_report, expand_helpers
from syncd.core.definitions.paths.model import ReportedKey
from syncd.core.definitions.state import format_literal
from syncd.core.diff.differences import (
    Difference,
    diff_barrier,
    diff_fields,
    diff_list_fields,
    diff_prose,
    diff_rows,
    diff_sets,
    is_same_condition,
)
from syncd.core.diff.scopes import diff_edits
from syncd.core.diff.specifications import diff_specification

_KEYS_WITH_OWN_WORDS = (
    "available_when",
    "edits",
    "helpers",
    "instructions",
    "instructions_file",
    "interactions",
    "invalidates_state",
    "keywords",
    "produces_state",
    "reports_state",
    "requires_state",
    "skill",
    "skill_executables",
    "skill_files",
    "skill_front_matter",
    "trigger",
    *REACH_KEYS,
    *SECTIONS,
)
_DEFAULTS = {"priority": 0, "confidence_threshold": 0, "source_type": "manual"}
_HELPER_DEFAULTS = {"implementation_status": "not_implemented"}
_HELPER_USE_DEFAULTS = {"execution_context": "execution", "is_required": True, "retries": 0}
_INTERACTION_DEFAULTS = {"relation": "triggers", "priority": 0}


def diff_directive(old: Document, new: Document) -> Iterator[Difference]:
    yield from _diff_state(old, new)
    yield from diff_specification(old, new)
    yield from diff_edits(old, new)
    yield from diff_prose("instructions", old.get("instructions", ""), new.get("instructions", ""))
    yield from _diff_skill_files(old.get("skill_files", {}), new.get("skill_files", {}))
    yield from _diff_skill_settings(old, new)
    yield from _diff_availability(old, new)
    yield from _diff_trigger(old.get("trigger"), new.get("trigger"))

    yield from _diff_helper_uses(_index_helpers(old), _index_helpers(new))

    weakening = []
    if new.get("confidence_threshold", 0) < old.get("confidence_threshold", 0):
        weakening.append("confidence_threshold")
    yield from diff_fields(
        old, new, defaults=_DEFAULTS, weakening=weakening, apart_from=_KEYS_WITH_OWN_WORDS
    )


def diff_helper(old: Document, new: Document) -> Iterator[Difference]:
    before = {parameter["name"]: parameter for parameter in old.get("parameters", ())}
    after = {parameter["name"]: parameter for parameter in new.get("parameters", ())}
    diff_parameter = partial(diff_fields, defaults={"type": "string"})
    yield from diff_rows(before, after, "the parameter", diff_parameter)
    yield from diff_fields(old, new, defaults=_HELPER_DEFAULTS, apart_from=["parameters"])


def _diff_state(old: Document, new: Document) -> Iterator[Difference]:
    """Compare what a directive needs of the state, and what it does to it."""
    yield from diff_barrier(old, new, "requires_state", "it", "requires")
    # A fact that is not withdrawn goes on meeting requirements after it has stopped being true.
    yield from diff_list_fields(old, new, {"invalidates_state": "invalidates"})
    yield from diff_sets(
        _list_products(old), _list_products(new), "it now produces", "it no longer produces"
    )
    yield from diff_rows(
        _index_reports(old), _index_reports(new), "the report of", _diff_report, loss_weakens=True
    )


def _diff_report(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    # A default answers for an agent that says nothing.
    weakening = ["default"] if "default" in new else []
    if _accepts_more(build_report(old), build_report(new)):
        weakening.append("type")
    return diff_fields(old, new, prefix, weakening=weakening)


def _accepts_more(old: ReportedKey, new: ReportedKey) -> bool:
    """Return whether `new` takes a value that `old` refused."""
    if isinstance(new.type, tuple):
        return not all(map(old.accepts, new.type))
    if new.type == "boolean":
        return not (old.accepts(True) and old.accepts(False))
    return new.type != old.type and (old.type, new.type) != ("number", "count")


def _diff_helper_uses(old: dict[str, Document], new: dict[str, Document]) -> Iterator[Difference]:
    for name in old | new:
        before = {name: old[name]} if name in old else {}
        after = {name: new[name]} if name in new else {}
        was_required = old.get(name, {}).get("is_required", True)
        yield from diff_rows(before, after, "the helper", _diff_use, loss_weakens=was_required)


def _diff_use(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    weakening = ["is_required", "execution_context"] if old.get("is_required", True) else []
    if new.get("retries", 0) > old.get("retries", 0):
        weakening.append("retries")
    return diff_fields(old, new, prefix, defaults=_HELPER_USE_DEFAULTS, weakening=weakening)


def _diff_skill_files(old: dict[str, str], new: dict[str, str]) -> Iterator[Difference]:
    yield from diff_sets(old, new, "its skill gains", "its skill loses")
    changed = [name for name in new if name in old and old[name] != new[name]]
    if changed:
        yield Difference(f"its skill changes {some(changed)}")


def _diff_skill_settings(old: Document, new: Document) -> Iterator[Difference]:
    """Compare two skills' front matter and file modes. Not every snapshot has them."""
    if "skill_front_matter" not in old or "skill_front_matter" not in new:
        return
    before = old["skill_front_matter"]
    after = new["skill_front_matter"]
    # The directive's own description is compared already, and is usually this one.
    is_shared = after["description"] == new["description"]
    yield from diff_fields(
        before, after, "its skill's ", apart_from=["description"] if is_shared else []
    )
    kept = old.get("skill_files", {}).keys() & new.get("skill_files", {}).keys()
    yield from diff_sets(
        [name for name in old.get("skill_executables", ()) if name in kept],
        [name for name in new.get("skill_executables", ()) if name in kept],
        "its skill can now run",
        "its skill can no longer run",
    )


def _diff_availability(old: Document, new: Document) -> Iterator[Difference]:
    """Compare how a directive is found and offered, and which others it leads to."""
    yield from diff_sets(
        old.get("keywords", ()),
        new.get("keywords", ()),
        "it gains the keywords",
        "it loses the keywords",
    )
    yield from _diff_condition(
        "available_when", old.get("available_when", False), new.get("available_when", False)
    )
    yield from diff_rows(
        _index_interactions(old),
        _index_interactions(new),
        "the interaction with",
        _diff_interaction,
    )


def _diff_interaction(old: Document, new: Document, prefix: str) -> Iterator[Difference]:
    yield from _diff_condition(f"{prefix}when", old.get("when", True), new.get("when", True))
    yield from diff_fields(old, new, prefix, defaults=_INTERACTION_DEFAULTS, apart_from=["when"])


def _diff_trigger(old: Document | None, new: Document | None) -> Iterator[Difference]:
    if not old or not new or old["type"] != new["type"]:
        yield from diff_fields({"trigger": old}, {"trigger": new})
        return
    defaults = {"missed": "skip", "every": POLL_SECONDS if old["type"] == "condition" else None}
    yield from diff_fields(
        _pad_time(old),
        _pad_time(new),
        "the trigger's ",
        defaults=defaults,
        apart_from=("days", "when"),
    )
    old_days = old.get("days", WEEK)
    new_days = new.get("days", WEEK)
    yield from diff_sets(old_days, new_days, "it now also fires on", "it no longer fires on")
    yield from _diff_condition(
        "the trigger's condition", old.get("when", True), new.get("when", True)
    )


def _diff_condition(label: str, old: object, new: object) -> Iterator[Difference]:
    if not is_same_condition(old, new):
        yield Difference(f"{label} is now {parse_condition(new)}, not {parse_condition(old)}")


def _pad_time(trigger: Document) -> Document:
    """Spell 9:00 as 09:00."""
    if "time" not in trigger:
        return trigger
    return trigger | {"time": trigger["time"].zfill(5)}


def _list_products(directive: Document) -> list[str]:
    return [
        f"{key}={format_literal(value)}"
        for key, value in directive.get("produces_state", {}).items()
    ]


def _index_reports(directive: Document) -> dict[str, Document]:
    return {
        key: report if isinstance(report, dict) else {"type": report}
        for key, report in directive.get("reports_state", {}).items()
    }


def _index_interactions(directive: Document) -> dict[str, Document]:
    return _index_repeatable(directive.get("interactions", ()), "directive")


def _index_helpers(directive: Document) -> dict[str, Document]:
    numbered = enumerate(expand_helpers(directive), 1)
    return _index_repeatable([{"sequence_order": order} | use for order, use in numbered], "name")


def _index_repeatable(rows: Iterable[Document], key: str) -> dict[str, Document]:
    """Index rows by a name that may stand in the list several times, numbering the repeats."""
    index: dict[str, Document] = {}
    for row in rows:
        index[free_name(row[key], index, "{} ({})")] = row
    return index
