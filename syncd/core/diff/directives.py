"""What changed in a directive or a helper function."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from syncd.base.wording import free_name, some
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.paths.build import full_helpers
from syncd.core.definitions.paths.model import POLL_SECONDS, SECTIONS, WEEK, Document
from syncd.core.definitions.state import literal
from syncd.core.diff.differences import (
    Difference,
    demand_changes,
    field_changes,
    is_same_condition,
    keyed_changes,
    prose_change,
    set_changes,
)
from syncd.core.diff.specifications import specification_changes

_WORDED = (
    *(
        "instructions",
        "instructions_file",
        "skill",
        "skill_files",
        "keywords",
        "interactions",
        "available_when",
    ),
    *(
        "requires_state",
        "invalidates_state",
        "produces_state",
        "reports_state",
        "helpers",
        "trigger",
        *SECTIONS,
    ),
)
_DEFAULTS = {"priority": 0, "confidence_threshold": 0, "source_type": "manual"}
_USE_DEFAULTS = {"execution_context": "execution", "is_required": True}


def directive_changes(old: Document, new: Document) -> Iterator[Difference]:
    yield from demand_changes(
        old.get("requires_state", True), new.get("requires_state", True), "it", "requires"
    )
    # A fact that is no longer withdrawn goes on meeting requirements after it has stopped being true.
    invalidated = old.get("invalidates_state", ()), new.get("invalidates_state", ())
    yield from set_changes(
        *invalidated, "it now invalidates", "it no longer invalidates", loss_weakens=True
    )
    yield from set_changes(
        _produced(old), _produced(new), "it now produces", "it no longer produces"
    )
    yield from keyed_changes(_reports(old), _reports(new), "the report of", _report_changes)
    yield from specification_changes(old, new)
    yield from prose_change(
        "instructions", old.get("instructions", ""), new.get("instructions", "")
    )
    yield from _skill_changes(old.get("skill_files", {}), new.get("skill_files", {}))
    yield from set_changes(
        old.get("keywords", ()),
        new.get("keywords", ()),
        "it gains the keywords",
        "it loses the keywords",
    )
    yield from _offer_changes(
        old.get("available_when", False), new.get("available_when", False), "available_when"
    )
    yield from keyed_changes(_links(old), _links(new), "the interaction with", _link_changes)
    yield from _trigger_changes(old.get("trigger"), new.get("trigger"))
    yield from keyed_changes(
        _uses(old), _uses(new), "the helper", partial(_row_changes, _USE_DEFAULTS)
    )
    is_bolder = new.get("confidence_threshold", 0) < old.get("confidence_threshold", 0)
    yield from field_changes(
        old, new, "", _DEFAULTS, ["confidence_threshold"] * is_bolder, apart_from=_WORDED
    )


def helper_changes(old: Document, new: Document) -> Iterator[Difference]:
    parameters = [{one["name"]: one for one in side.get("parameters", ())} for side in (old, new)]
    yield from keyed_changes(
        parameters[0], parameters[1], "the parameter", partial(_row_changes, {"type": "string"})
    )
    defaults = {"implementation_status": "not_implemented"}
    yield from field_changes(old, new, defaults=defaults, apart_from=["parameters"])


def _trigger_changes(old: Document | None, new: Document | None) -> Iterator[Difference]:
    if not (old and new) or old["type"] != new["type"]:
        yield from field_changes({"trigger": old}, {"trigger": new})
        return
    defaults = {"missed": "skip", "every": POLL_SECONDS if old["type"] == "condition" else None}
    was, now = (
        side | ({"time": side["time"].zfill(5)} if "time" in side else {}) for side in (old, new)
    )
    yield from field_changes(was, now, "the trigger's ", defaults, apart_from=("days", "when"))
    yield from set_changes(
        old.get("days", WEEK),
        new.get("days", WEEK),
        "it now also fires on",
        "it no longer fires on",
    )
    yield from _offer_changes(
        old.get("when", True), new.get("when", True), "the trigger's condition"
    )


def _skill_changes(old: dict[str, str], new: dict[str, str]) -> Iterator[Difference]:
    yield from set_changes(old, new, "its skill gains", "its skill loses")
    if changed := [name for name in new if name in old and old[name] != new[name]]:
        yield Difference(f"its skill changes {some(changed)}")


def _report_changes(old: Document, new: Document, owner: str) -> Iterator[Difference]:
    """A default answers for an agent that says nothing."""
    return field_changes(old, new, owner, weakening=["default"] * ("default" in new))


def _row_changes(
    defaults: dict[str, Any], old: Document, new: Document, owner: str
) -> Iterator[Difference]:
    return field_changes(old, new, owner, defaults)


def _produced(directive: Document) -> list[str]:
    return [f"{key}={literal(value)}" for key, value in directive.get("produces_state", {}).items()]


def _reports(directive: Document) -> dict[str, Document]:
    return {
        key: one if isinstance(one, dict) else {"type": one}
        for key, one in directive.get("reports_state", {}).items()
    }


def _links(directive: Document) -> dict[str, Document]:
    return _numbered([(link["directive"], link) for link in directive.get("interactions", ())])


def _uses(directive: Document) -> dict[str, Document]:
    uses = enumerate(full_helpers(directive), 1)
    return _numbered([(use["name"], {"sequence_order": number} | use) for number, use in uses])


def _numbered(rows: list[tuple[str, Document]]) -> dict[str, Document]:
    """One name may stand in a list several times."""
    found: dict[str, Document] = {}
    for name, row in rows:
        found[free_name(name, found, "{} ({})")] = row
    return found


def _link_changes(old: Document, new: Document, owner: str) -> Iterator[Difference]:
    yield from _offer_changes(old.get("when", True), new.get("when", True), f"{owner}when")
    yield from field_changes(
        old, new, owner, {"relation": "triggers", "priority": 0}, apart_from=["when"]
    )


def _offer_changes(old: object, new: object, what: str) -> Iterator[Difference]:
    if not is_same_condition(old, new):
        yield Difference(f"{what} is now {parse_condition(new)}, not {parse_condition(old)}")
