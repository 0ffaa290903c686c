"""A flow is an interaction of the directive that it leaves. One from `*` makes its target available from anywhere."""

from typing import Any

from syncd.base.replies.core import Value
from syncd.core.definitions.conditions.model import Comparison
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.state import KEY_RULE, is_key, is_value, literal
from syncd.core.formats.scalars import read_plain
from syncd.exchange.aifp.fields import Fields, misfit, text, unless, whole
from syncd.exchange.drafts import Draft, without_empty
from syncd.exchange.sources import Unconvertible

ANYWHERE = "*"
_LONGEST_LINE = 80


def interaction(target: str, fields: Fields) -> Document:
    when = _condition(fields)
    return without_empty(
        {
            "directive": target,
            "relation": unless(fields.take("flow_type", text), "triggers"),
            "when": when,
            "priority": unless(fields.take("priority", whole), 0),
            "description": fields.take("description", text),
            "metadata": fields.rest,
        }
    )


def offer_from_anywhere(draft: Draft, offers: list[Document]) -> None:
    """A directive has one condition and one priority, so `metadata` also says which flow had which."""
    draft.document["available_when"] = _either([offer.get("when", True) for offer in offers])
    if priority := max(offer.get("priority", 0) for offer in offers):
        draft.document["priority"] = priority
    told = {"directive", "metadata"} | ({"when", "priority"} if len(offers) == 1 else set())
    for offer in offers:
        own = {key: value for key, value in offer.items() if key not in told}
        rest = offer.get("metadata", {})
        if details := own | (rest if own.keys().isdisjoint(rest) else {"metadata": rest}):
            draft.preserve("flows_from_anywhere", details)


def _either(conditions: list[Any]) -> Any:
    distinct = list({repr(condition): condition for condition in conditions}.values())
    if True in distinct:
        return True
    if len(distinct) == 1:
        return distinct[0]
    if (
        all(isinstance(one, str) for one in distinct)
        and len(line := " or ".join(distinct)) <= _LONGEST_LINE
    ):
        return line
    return {"any": distinct}


def _condition(fields: Fields) -> str | dict[str, Value] | None:
    """A flow whose condition cannot be read is not converted: without it, the flow would always be offered."""
    if fields.rest.keys().isdisjoint(("condition_key", "condition_value")):
        return None
    key = fields.need("condition_key", _key)
    value = fields.need("condition_value", _value) if "condition_value" in fields.rest else True
    line = key if value is True else f"{key} == {literal(value)}"
    # A key such as `in` or `true` means something else in a line of text, and so does an escaped newline.
    try:
        parsed = parse_condition(line)
        return line if isinstance(parsed, Comparison) and parsed.accepts(value) else {key: value}
    except ConditionError:
        return {key: value}


def _key(written: object) -> str:
    if not is_key(key := text(written).strip()):
        raise Unconvertible(misfit(written, "a state key").message, KEY_RULE)
    return key


def _value(written: Any) -> Value:
    """Text is a boolean or a number where it spells one exactly: `3` is a number, and `007` and `1.10` are not."""
    if not is_value(written):
        raise misfit(written, "text, a number, true or false")
    found = read_plain(written.strip()) if isinstance(written, str) else None
    if isinstance(found, bool) or (
        isinstance(found, int | float) and literal(found) == written.strip()
    ):
        return found
    value: Value = written
    return value
