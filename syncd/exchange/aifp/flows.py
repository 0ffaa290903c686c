"""Converts flows.

A flow becomes an interaction of the directive that it leaves. One from `*` is an offer: it makes
its target available from anywhere.
"""

from typing import Any

from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import Comparison
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.documents import Document
from syncd.core.definitions.state import KEY_RULE, format_literal, is_key, is_value
from syncd.core.formats.scalars import read_plain
from syncd.exchange.aifp.fields import Fields, explain_mismatch, read_integer, read_text
from syncd.exchange.drafts import Draft, drop_empty, read_name
from syncd.exchange.problems import Unconvertible, quote

_ANYWHERE = "*"
_LONGEST_LINE = 80


def read_flow_source(written: object) -> str | None:
    """Return the directive that a flow leaves, or None for one from anywhere."""
    return None if written == _ANYWHERE else read_name(written)


def build_interaction(target: str, fields: Fields) -> Document:
    when = _take_condition(fields)
    interaction = {
        "directive": target,
        "relation": fields.take("flow_type", read_text, unless="triggers"),
        "when": when,
        "priority": fields.take("priority", read_integer, unless=0),
        "description": fields.take("description", read_text),
        "metadata": fields.rest,
    }
    return drop_empty(interaction)


def apply_offers(draft: Draft, offers: list[Document]) -> None:
    """Make a directive available from anywhere, on the condition of any of these flows."""
    conditions = [offer.get("when", True) for offer in offers]
    draft.document["available_when"] = _join_conditions(conditions)
    priority = max(offer.get("priority", 0) for offer in offers)
    if priority:
        draft.document["priority"] = priority

    # A directive has one condition and one priority, so `metadata` says which flow had which.
    omitted = {"directive", "metadata"}
    if len(offers) == 1:
        omitted |= {"when", "priority"}
    for offer in offers:
        details = {key: value for key, value in offer.items() if key not in omitted}
        metadata = offer.get("metadata", {})
        if details.keys().isdisjoint(metadata):
            details |= metadata
        else:
            details["metadata"] = metadata
        if details:
            draft.append_to_metadata("flows_from_anywhere", details)


def has_offer(directive: Document, offer: Document) -> bool:
    """Return whether a directive is available on an offer's condition already."""
    when = offer.get("when", True)
    available_when = directive.get("available_when")
    if available_when in (True, when):
        return True
    if isinstance(available_when, str):
        return when in available_when.split(" or ")
    return isinstance(available_when, dict) and when in available_when.get("any", ())


def _join_conditions(conditions: list[Any]) -> Any:
    distinct = list({repr(condition): condition for condition in conditions}.values())
    if True in distinct:
        return True
    if len(distinct) == 1:
        return distinct[0]
    if all(isinstance(condition, str) for condition in distinct):
        line = " or ".join(distinct)
        if len(line) <= _LONGEST_LINE:
            return line
    return {"any": distinct}


def _take_condition(fields: Fields) -> str | dict[str, Value] | None:
    """Take a flow's condition. Raises if it is unreadable, or the flow would always be offered."""
    if "condition_key" not in fields.rest and "condition_value" not in fields.rest:
        return None
    key = fields.take_required("condition_key", _read_key)
    value: Value = True
    if "condition_value" in fields.rest:
        value = fields.take_required("condition_value", _read_value)
    line = key if value is True else f"{key} == {format_literal(value)}"
    return line if _tests_for_value(line, value) else {key: value}


def _tests_for_value(line: str, value: Value) -> bool:
    # A key such as `in` or `true` means something else in a line, and so does an escaped newline.
    try:
        condition = parse_condition(line)
    except ConditionError:
        return False
    return isinstance(condition, Comparison) and condition.accepts(value)


def _read_key(written: object) -> str:
    key = read_text(written).strip()
    if not is_key(key):
        raise Unconvertible(f"{quote(written)} is not a state key", KEY_RULE)
    return key


def _read_value(written: Any) -> Value:
    """Read a state value. Text is a number if it spells one exactly: `3`, not `007` or `1.10`."""
    if not is_value(written):
        raise explain_mismatch(written, "text, a number, true or false")
    value: Value = written
    if not isinstance(value, str):
        return value
    scalar = read_plain(value.strip())
    if isinstance(scalar, bool):
        return scalar
    if isinstance(scalar, int | float) and format_literal(scalar) == value.strip():
        return scalar
    return value
