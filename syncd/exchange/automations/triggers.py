"""What sets a directive off."""

import re
from typing import Any

from syncd.core.definitions.conditions.model import keys_of
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.paths.model import Document
from syncd.core.formats.csv import as_key
from syncd.exchange.automations import schedules
from syncd.exchange.automations.entry import Conversion
from syncd.exchange.automations.fields import as_truth, by_key
from syncd.exchange.drafts import Draft, as_name, shown
from syncd.exchange.sources import Unconvertible

_KEYS = (
    "time",
    "days",
    "day_of_month",
    "timezone",
    "cron",
    "every",
    "missed",
    "event",
    "when",
    "poll",
)
_TYPES = {kind: kind for kind in ("time", "event", "condition", "manual")}
_TYPES |= dict.fromkeys(("schedule", "scheduled", "cron", "daily", "interval"), "time")
_QUOTED = r"""('(?>(?:[^'\\]|\\.)*)'|"(?>(?:[^"\\]|\\.)*)")"""
_RESPELLINGS = (
    (r"(?i)([\w.]+) is not (?:none|null)\b", r"exists(\1)"),
    (r"(?i)([\w.]+) is (?:none|null)\b", r"not exists(\1)"),
    (r"(?<![=!<>])=(?!=)", "=="),
    (r" ?&& ?", " and "),
    (r" ?\|\| ?", " or "),
    (r"\b(?:AND|OR|NOT)\b", lambda word: word[0].lower()),
)


def take_trigger(fields: dict[str, Any], conversion: Conversion) -> Document | None:
    """Takes the trigger's fields out of `fields`, whether they stand under `trigger` or beside it."""
    nested = fields.pop("trigger", {})
    given = by_key(nested) if isinstance(nested, dict) else {"type": nested}
    for key in _KEYS:
        if key in fields and given.setdefault(key, fields[key]) != fields.pop(key):
            raise Unconvertible(
                f"`{key}` is given both in `trigger` and beside it", "keep one of them"
            )
    if not given:
        return None
    kind = _type_of(given)
    trigger = {"type": kind}
    if kind != "manual":
        trigger |= {"time": _time, "event": _event, "condition": _condition}[kind](
            given, conversion
        )
    for key, value in given.items():
        conversion.keep(f"trigger_{key}", value)
        what = f"a trigger of type {kind} cannot take `{key}`, which is kept in `metadata`"
        conversion.cannot(what, "if it limits the firings, test it in a validation helper")
    return trigger


def _type_of(given: dict[str, Any]) -> str:
    if "type" in given:
        written = given.pop("type")
        if (kind := _TYPES.get(as_key(str(written)).removesuffix("_based"))) is None:
            raise Unconvertible(
                f"{shown(written)} is not a type of trigger",
                "write time, event, condition or manual",
            )
        return kind
    if "event" in given:
        return "event"
    if re.fullmatch(
        r"\d{1,2}(?::\d\d){0,2} ?(?:[ap]m)?", str(given.get("when")).strip(), re.IGNORECASE
    ):
        raise Unconvertible(
            f"`when` is for a condition, and {shown(given['when'])} is a time",
            "put it under `time`",
        )
    return "condition" if "when" in given and given.keys().isdisjoint(("time", "cron")) else "time"


def _time(given: dict[str, Any], conversion: Conversion) -> Document:
    if (
        "time" in given
        and "every" in given
        and as_key(str(given["every"])) in ("day", "daily", "1_day")
    ):
        del given["every"]
    ways = [key for key in ("time", "cron", "every") if key in given]
    if len(ways) != 1:
        cause = (
            f"it has both `{ways[0]}` and `{ways[1]}`"
            if ways
            else "its schedule does not say at what time"
        )
        raise Unconvertible(cause, "give one of `time`, `cron` and `every`")
    trigger: Document
    if "time" in given:
        trigger = _on_days(schedules.time_of_day(given.pop("time")), given, conversion)
    elif "cron" in given:
        trigger = {"cron": schedules.cron(given.pop("cron"))}
    else:
        trigger = {"every": schedules.seconds(given.pop("every"))}
    if "timezone" in given and "every" in trigger:
        conversion.keep("timezone", given.pop("timezone"))  # An interval is as long in any zone.
    elif "timezone" in given:
        trigger["timezone"] = schedules.time_zone(given.pop("timezone"))
    if as_truth("daylight_savings", given.get("daylight_savings", True)):
        given.pop("daylight_savings", None)
    if "missed" in given:
        trigger["missed"] = as_key(str(given.pop("missed")))
    return trigger


def _on_days(time: str, given: dict[str, Any], conversion: Conversion) -> Document:
    key = "day_of_month" if "day_of_month" in given else "days"
    words = schedules.day_words(given.pop(key, ""))
    dates = schedules.days_of_month(words)
    if dates is None and key == "day_of_month":
        raise Unconvertible(
            f"{shown(' '.join(words))} is not a day of the month", "write numbers from 1 to 31"
        )
    if dates is None:
        days = schedules.days_of_week(words)
        return {"time": time} | ({"days": days} if 0 < len(days) < 7 else {})
    listed = ",".join(map(str, dates))
    if key == "days" and dates[-1] <= 7 and all(word.isdigit() for word in words):
        if not re.search(
            r"\b(?:(?:each|every|the) month|monthly)\b",
            str(conversion.draft.document),
            re.IGNORECASE,
        ):
            hint = "name the days, as in mon, or put the number under `day_of_month`"
            raise Unconvertible(f"day `{listed}` may be of the week or of the month", hint)
        conversion.remarks.append(
            f"day {listed} was read as a day of the month, since the description says so"
        )
    return {"cron": f"{int(time[3:])} {int(time[:2])} {listed} * *"}


def _event(given: dict[str, Any], conversion: Conversion) -> Document:
    if "event" not in given:
        raise Unconvertible("its trigger names no event", "add `event`")
    trigger: Document = {"event": "_".join(str(given.pop("event")).split())}
    if "source" in given:
        conversion.keep("event_source", source := given.pop("source"))
        conversion.remarks.append(
            f"syncd does not listen to {source}; have it run `syncd emit {trigger['event']}`"
        )
    if "when" in given:
        trigger["when"] = _when(given.pop("when"), conversion, is_of_event=True)
    return trigger


def _condition(given: dict[str, Any], conversion: Conversion) -> Document:
    if "when" not in given:
        raise Unconvertible("its trigger has no condition", "add `when`")
    trigger: Document = {"when": _when(given.pop("when"), conversion, is_of_event=False)}
    if "poll" in given:
        trigger["poll"] = as_name(given.pop("poll"))
    else:
        trigger["poll"] = name = f"{conversion.draft.name}_poll"
        keys = (
            ", ".join(keys_of(parse_condition(trigger["when"])))
            or "the values that the condition tests"
        )
        poll = {"description": f"Report {keys} as a JSON object.", "return_type": "object"}
        conversion.helpers.append(
            Draft("helper", name, "", poll | {"implementation_status": "not_implemented"})
        )
        what = "the source does not say where the condition's values come from"
        conversion.cannot(what, f"give the helper {name} a `run` that reports them as JSON")
    if "every" in given:
        trigger["every"] = schedules.seconds(given.pop("every"))
    return trigger


def _when(written: Any, conversion: Conversion, is_of_event: bool) -> Any:
    condition = _respelled(written, is_of_event) if isinstance(written, str) else written
    try:
        if not isinstance(condition, str | dict | bool):
            raise ConditionError("it is neither text nor a map", "")
        parse_condition(condition)
    except ConditionError as error:
        conversion.keep("condition", written)
        what = f"the condition in `metadata.condition` cannot be expressed ({error.message})"
        conversion.cannot(
            what, "replace `when: false` with one that compares keys with fixed values"
        )
        return False
    return condition


def _respelled(text: str, is_of_event: bool) -> str:
    parts = re.split(_QUOTED, text.translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")))
    for at in range(0, len(parts), 2):
        parts[at] = re.sub(r"\s+", " ", parts[at])
        for pattern, replacement in _RESPELLINGS:
            parts[at] = re.sub(pattern, replacement, parts[at])
        if is_of_event:  # `emit` gives an event's values under their own names.
            parts[at] = re.sub(r"(?<![\w.])event\.", "", parts[at])
    return "".join(parts)
