"""Converts what sets a directive off: a time, an event or a condition."""

import re
from typing import Any

from syncd.base.hints import Call, Hint
from syncd.core.definitions.conditions.model import list_condition_keys
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.documents import Document
from syncd.core.formats.csv import normalize_key
from syncd.exchange.automations import schedules
from syncd.exchange.automations.conditions import convert_condition
from syncd.exchange.automations.conversion import Conversion
from syncd.exchange.automations.fields import normalize_fields, read_boolean
from syncd.exchange.drafts import Draft, read_name
from syncd.exchange.problems import Unconvertible, quote

_TRIGGER_KEYS = (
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
_TIME_OF_DAY = re.compile(r"\d{1,2}(?::\d\d){0,2} ?(?:[ap]m)?", re.IGNORECASE)
_MONTHLY = re.compile(r"\b(?:(?:each|every|the) month|monthly)\b", re.IGNORECASE)

Settings = dict[str, Any]  # what the source says of a trigger, and has not been taken yet


def take_trigger(fields: dict[str, Any], conversion: Conversion) -> Document | None:
    """Take a trigger out of `fields`, whether its keys stand under `trigger` or beside it."""
    settings = _take_settings(fields)
    if not settings:
        return None
    kind = _read_type(settings.pop("type")) if "type" in settings else _infer_type(settings)
    trigger: Document = {"type": kind}
    if kind == "time":
        trigger |= _take_time_trigger(settings, conversion)
    elif kind == "event":
        trigger |= _take_event_trigger(settings, conversion)
    elif kind == "condition":
        trigger |= _take_condition_trigger(settings, conversion)
    for key, value in settings.items():
        conversion.draft.set_metadata(f"trigger_{key}", value)
        conversion.add_gap(
            f"a trigger of type {kind} cannot take `{key}`, which is kept in `metadata`",
            "if it limits the firings, test it in a validation helper",
        )
    return trigger


def _take_settings(fields: dict[str, Any]) -> Settings:
    nested = fields.pop("trigger", {})
    settings = normalize_fields(nested) if isinstance(nested, dict) else {"type": nested}
    for key in _TRIGGER_KEYS:
        if key not in fields:
            continue
        value = fields.pop(key)
        if settings.setdefault(key, value) != value:
            message = f"`{key}` is given both in `trigger` and beside it"
            raise Unconvertible(message, "keep one of them")
    return settings


def _read_type(written: object) -> str:
    word = normalize_key(str(written)).removesuffix("_based")
    if word not in _TYPES:
        hint = "write time, event, condition or manual"
        raise Unconvertible(f"{quote(written)} is not a type of trigger", hint)
    return _TYPES[word]


def _infer_type(settings: Settings) -> str:
    if "event" in settings:
        return "event"
    if "when" not in settings:
        return "time"
    if _TIME_OF_DAY.fullmatch(str(settings["when"]).strip()):
        message = f"`when` is for a condition, and {quote(settings['when'])} is a time"
        raise Unconvertible(message, "put it under `time`")
    return "time" if "time" in settings or "cron" in settings else "condition"


def _take_time_trigger(settings: Settings, conversion: Conversion) -> Document:
    trigger = _take_schedule(settings, conversion)
    if "timezone" in settings:
        zone = settings.pop("timezone")
        if "every" in trigger:
            conversion.draft.set_metadata("timezone", zone)  # An interval is as long in any zone.
        else:
            trigger["timezone"] = schedules.read_time_zone(zone)
    # syncd always follows summer time, so only a `no` is left over to be reported.
    if read_boolean("daylight_savings", settings.get("daylight_savings", True)):
        settings.pop("daylight_savings", None)
    if "missed" in settings:
        trigger["missed"] = normalize_key(str(settings.pop("missed")))
    return trigger


def _take_schedule(settings: Settings, conversion: Conversion) -> Document:
    is_daily = normalize_key(str(settings.get("every"))) in ("day", "daily", "1_day")
    if is_daily and "time" in settings:
        del settings["every"]
    keys = [key for key in ("time", "cron", "every") if key in settings]
    hint = "give one of `time`, `cron` and `every`"
    if not keys:
        raise Unconvertible("its schedule does not say at what time", hint)
    if len(keys) > 1:
        raise Unconvertible(f"it has both `{keys[0]}` and `{keys[1]}`", hint)
    if "cron" in settings:
        return {"cron": schedules.read_cron(settings.pop("cron"))}
    if "every" in settings:
        return {"every": schedules.read_seconds(settings.pop("every"))}
    return _take_time_and_days(settings, conversion)


def _take_time_and_days(settings: Settings, conversion: Conversion) -> Document:
    time = schedules.read_time_of_day(settings.pop("time"))
    if "day_of_month" in settings:
        words = schedules.split_days(settings.pop("day_of_month"))
        dates = schedules.read_days_of_month(words)
        if dates is None:
            message = f"{quote(' '.join(words))} is not a day of the month"
            raise Unconvertible(message, "write numbers from 1 to 31")
        return _schedule_monthly(time, dates)

    words = schedules.split_days(settings.pop("days", ""))
    dates = schedules.read_days_of_month(words)
    if dates is None:
        days = schedules.read_days_of_week(words)
        return {"time": time, "days": days} if 0 < len(days) < 7 else {"time": time}
    could_be_weekdays = max(dates) <= 7 and all(word.isdigit() for word in words)
    if could_be_weekdays:
        _require_monthly(dates, conversion)
    return _schedule_monthly(time, dates)


def _require_monthly(dates: list[int], conversion: Conversion) -> None:
    """Refuse numbers that may be days of the week, unless the directive speaks of the month."""
    listed = ",".join(map(str, dates))
    if not _MONTHLY.search(str(conversion.draft.document)):
        hint = "name the days, as in mon, or put the number under `day_of_month`"
        raise Unconvertible(f"day `{listed}` may be of the week or of the month", hint)
    warning = f"day {listed} was read as a day of the month, since the description says so"
    conversion.warnings.append(warning)


def _schedule_monthly(time: str, dates: list[int]) -> Document:
    hour, minute = map(int, time.split(":"))
    return {"cron": f"{minute} {hour} {','.join(map(str, dates))} * *"}


def _take_event_trigger(settings: Settings, conversion: Conversion) -> Document:
    if "event" not in settings:
        raise Unconvertible("its trigger names no event", "add `event`")
    event = "_".join(str(settings.pop("event")).split())
    trigger: Document = {"event": event}
    if "source" in settings:
        source = settings.pop("source")
        conversion.draft.set_metadata("event_source", source)
        warning = Hint(f"syncd does not listen to {source}; have it run ", Call("emit", event))
        conversion.warnings.append(warning)
    if "when" in settings:
        trigger["when"] = convert_condition(settings.pop("when"), conversion, is_on_event=True)
    return trigger


def _take_condition_trigger(settings: Settings, conversion: Conversion) -> Document:
    if "when" not in settings:
        raise Unconvertible("its trigger has no condition", "add `when`")
    when = convert_condition(settings.pop("when"), conversion, is_on_event=False)
    trigger: Document = {"when": when}
    if "poll" in settings:
        trigger["poll"] = read_name(settings.pop("poll"))
    else:
        trigger["poll"] = _add_poll_helper(when, conversion)
    if "every" in settings:
        trigger["every"] = schedules.read_seconds(settings.pop("every"))
    return trigger


def _add_poll_helper(when: Any, conversion: Conversion) -> str:
    """Add a helper for the user to implement, and return its name."""
    name = f"{conversion.draft.name}_poll"
    keys = ", ".join(list_condition_keys(parse_condition(when)))
    helper = {
        "description": f"Report {keys or 'the values that the condition tests'} as a JSON object.",
        "return_type": "object",
        "implementation_status": "not_implemented",
    }
    conversion.helpers.append(Draft("helper", name, helper))
    conversion.add_gap(
        "the source does not say where the condition's values come from",
        f"give the helper {name} a `run` that reports them as JSON",
    )
    return name
