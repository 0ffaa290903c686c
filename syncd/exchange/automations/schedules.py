"""Reads times, days, intervals and time zones as people write them.

What has two readings is refused, and never guessed.
"""

import re
import unicodedata
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError

from syncd.base.wording import did_you_mean
from syncd.core.definitions.constants import WEEK
from syncd.exchange.problems import Unconvertible, quote

_NAMED_TIMES = {"noon": "12:00", "midnight": "0:00"}
_CLOCK = re.compile(
    r"(?P<hour>\d{1,2})(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.0+)?)?)?"
    r" ?(?:(?P<half>[ap])\.? ?(?:m\.?)?|h|uhr)?",
    re.ASCII,
)
_TIME_HINT = "write one time, as in 21:00 or 9:00 PM; for several, use `cron` or a row for each"

_DAY_GROUPS = {
    **dict.fromkeys(("weekday", "workday", "businessday"), WEEK[:5]),
    "weekend": WEEK[5:],
    **dict.fromkeys(("daily", "day", "everyday", "all", "*"), WEEK),
}
_RANGE_WORD = re.compile(r" ?(?:-|\.\.|\b(?:to|through|thru)\b) ?")
_DAY_SEPARATOR = re.compile(r"""[\s,;/|&+\[\]"']+""")
_FILLER_WORDS = ("", "and", "every", "on", "only")
_DAY_OF_MONTH = re.compile(r"(0?[1-9]|[12][0-9]|3[01])(?:st|nd|rd|th)?")

_SECONDS_BY_UNIT = {
    "seconds": 1,
    "secs": 1,
    "minutes": 60,
    "mins": 60,
    "hours": 3600,
    "hrs": 3600,
    "days": 86400,
    "weeks": 604800,
}
_NAMED_INTERVALS = {"hourly": "hour", "daily": "day", "weekly": "week"}
_INTERVAL = re.compile(r"(?P<amount>[0-9]{1,9}(?:\.[0-9]{1,2})?)? ?(?P<unit>[a-z]+)")

_NAMED_CRONS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
_ABBREVIATION_OR_OFFSET = re.compile(r"[a-z]{1,4}t|(?:utc|gmt)?[-+][\d:]+")


def read_time_of_day(written: object) -> str:
    """Return a time as HH:MM."""
    text = _normalize(written).removeprefix("at ")
    match = _CLOCK.fullmatch(_NAMED_TIMES.get(text, text))
    if not match or not _is_on_the_clock(match):
        raise Unconvertible(f"{quote(written)} is not a time of day", _TIME_HINT)
    hour = int(match["hour"])
    if text.isdigit() and 1 <= hour <= 12:
        message = f"the time `{text}` may be morning or evening"
        raise Unconvertible(message, f"write {hour}am or {hour}pm")
    if re.fullmatch(r"0\.\d+", text):
        message = f"the time `{text}` may be a spreadsheet's fraction of a day"
        raise Unconvertible(message, "format the cell as a time")
    if int(match["second"] or 0):
        message = f"the time {quote(written)} has seconds, and a trigger is exact to the minute"
        raise Unconvertible(message, _TIME_HINT)
    if match["half"] == "a":
        hour = hour % 12
    elif match["half"] == "p":
        hour = hour % 12 + 12
    return f"{hour:02}:{match['minute'] or '00'}"


def _is_on_the_clock(time: re.Match[str]) -> bool:
    hours = range(1, 13) if time["half"] else range(24)
    return int(time["hour"]) in hours and int(time["minute"] or 0) < 60


def split_days(written: Any) -> list[str]:
    """Return one word for each day, range of days or group of days."""
    if isinstance(written, list):
        written = ",".join(map(str, written))
    text = re.sub(r"\b(week|work|business) day", r"\1day", _normalize(written))
    text = _RANGE_WORD.sub("-", text)
    return [word for word in _DAY_SEPARATOR.split(text) if word not in _FILLER_WORDS]


def read_days_of_week(words: list[str]) -> list[str]:
    days: set[str] = set()
    for word in words:
        days.update(_DAY_GROUPS.get(word.removesuffix("s")) or _read_day_range(word))
    return [day for day in WEEK if day in days]


def _read_day_range(word: str) -> list[str]:
    """Read one day, or a range, which may wrap around as `fri-mon` does."""
    start, dash, end = word.partition("-")
    first = _read_day_index(start)
    last = _read_day_index(end) if dash else first
    length = (last - first) % 7 + 1
    return [WEEK[(first + offset) % 7] for offset in range(length)]


def _read_day_index(word: str) -> int:
    prefix = word.rstrip(".")
    if len(prefix) > 3:
        prefix = prefix.removesuffix("s")
    days = [day for day in WEEK if prefix and day.startswith(prefix)]
    if len(days) == 1:
        return WEEK.index(days[0])
    cause = f"may be {' or '.join(days)}" if days else "is not a day of the week"
    hint = "write days as in: mon, wed; mon-fri; weekdays; weekends"
    raise Unconvertible(f"{quote(word)} {cause}", hint)


def read_days_of_month(words: list[str]) -> list[int] | None:
    """Return the days in order, or None unless each word is a number that a month has."""
    days = set()
    for word in words:
        match = _DAY_OF_MONTH.fullmatch(word)
        if not match:
            return None
        days.add(int(match[1]))
    return sorted(days) or None


def read_seconds(written: object) -> int:
    text = _normalize(written).removeprefix("every ").removesuffix(".0")
    if re.fullmatch(r"[0-9]{1,9}", text):
        return int(text)
    seconds = _measure_interval(_NAMED_INTERVALS.get(text, text))
    if seconds is None or not seconds.is_integer():
        hint = "write seconds, or as in 90s, 15 minutes or 2h"
        raise Unconvertible(f"{quote(written)} is not an interval", hint)
    return int(seconds)


def read_timeout(written: object) -> int | float:
    """Read seconds, which unlike those of an interval need not be whole."""
    text = _normalize(written)
    # A spreadsheet may write a decimal comma. Three digits after one could be thousands.
    text = re.sub(r"^([0-9]+),([0-9]{1,2})(?![0-9])", r"\1.\2", text)
    number = re.fullmatch(r"([0-9]{0,9}\.?[0-9]{1,9}) ?(ms|millis(?:econds?)?)?", text)
    if number:
        seconds = float(number[1]) / (1000 if number[2] else 1)
    else:
        seconds = _measure_interval(text) or read_seconds(written)
    return int(seconds) if seconds == int(seconds) else seconds


def _measure_interval(text: str) -> float | None:
    match = _INTERVAL.fullmatch(text)
    if not match:
        return None
    sizes = {size for unit, size in _SECONDS_BY_UNIT.items() if unit.startswith(match["unit"])}
    if len(sizes) != 1:
        return None
    return float(match["amount"] or 1) * sizes.pop()


def read_cron(written: object) -> str:
    text = " ".join(str(written).split())
    text = _NAMED_CRONS.get(text.lower(), text)
    hint = "write five fields, as in: 0 21 * * mon-fri"
    if len(text.split()) != 5:
        raise Unconvertible(f"the cron expression {quote(written)} does not have five fields", hint)
    try:
        CronSim(text, datetime(2000, 1, 1))
    except CronSimError as error:
        message = f"{quote(written)} is not a cron expression: {str(error).lower()}"
        raise Unconvertible(message, hint) from None
    return text


def read_time_zone(written: object) -> str:
    text = _normalize(written).replace(" ", "_")
    if text in ("utc", "gmt", "z"):
        return "UTC"
    zones = _load_zones()
    if text in zones:
        return zones[text]
    by_city = [zone for key, zone in zones.items() if key.rpartition("/")[2] == text]
    if len(by_city) == 1:
        return by_city[0]

    hint = "name a place, as in America/New_York or Europe/Berlin"
    if _ABBREVIATION_OR_OFFSET.fullmatch(text):
        message = (
            f"the time zone {quote(written)} is not one place, "
            "and does not say when the clocks change"
        )
        raise Unconvertible(message, hint)
    hint = did_you_mean(str(written), zones.values(), hint)
    raise Unconvertible(f"there is no time zone {quote(written)}", hint)


@cache
def _load_zones() -> dict[str, str]:
    """Return the zones that are places, by their names in lower case."""
    # EST and the like are in the database too, as offsets that ignore summer time.
    return {zone.lower(): zone for zone in sorted(available_timezones()) if "/" in zone}


def _normalize(written: object) -> str:
    # Spreadsheets put a narrow space before PM, and word processors a long dash in a range.
    text = unicodedata.normalize("NFKC", str(written))
    text = re.sub("[\u2010-\u2015]", "-", text)
    return " ".join(text.lower().split())
