"""Times, days, intervals and time zones as people write them. What has two readings is refused, never guessed."""

import re
import unicodedata
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError

from syncd.base.wording import did_you_mean
from syncd.core.definitions.paths.model import WEEK
from syncd.exchange.drafts import shown
from syncd.exchange.sources import Unconvertible

_GROUPS = {
    **dict.fromkeys(("weekday", "workday", "businessday"), WEEK[:5]),
    "weekend": WEEK[5:],
    **dict.fromkeys(("daily", "day", "everyday", "all", "*"), WEEK),
}
_CLOCK = re.compile(
    r"(\d{1,2})(?:[:.h](\d\d)(?::(\d\d)(?:\.0+)?)?)? ?(?:([ap])\.? ?(?:m\.?)?|h|uhr)?", re.ASCII
)
_UNITS = {
    "seconds": 1,
    "secs": 1,
    "minutes": 60,
    "mins": 60,
    "hours": 3600,
    "hrs": 3600,
    "days": 86400,
}
_UNITS |= {"weeks": 604800}
_INTERVALS = {"hourly": "hour", "daily": "day", "weekly": "week"}
_CRON_WORDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}


def _plain(written: object) -> str:
    """Spreadsheets put a narrow space before PM, and word processors a long dash in a range."""
    return " ".join(
        re.sub("[\u2010-\u2015]", "-", unicodedata.normalize("NFKC", str(written))).lower().split()
    )


def time_of_day(written: object) -> str:
    text = _plain(written).removeprefix("at ")
    match = _CLOCK.fullmatch({"noon": "12:00", "midnight": "0:00"}.get(text, text))
    hint = "write one time, as in 21:00 or 9:00 PM; for several, use `cron` or a row for each"
    if not match:
        raise Unconvertible(f"{shown(written)} is not a time of day", hint)
    hour, minute, second, half = int(match[1]), int(match[2] or 0), int(match[3] or 0), match[4]
    if hour > 23 or minute > 59 or (half and not 1 <= hour <= 12):
        raise Unconvertible(f"{shown(written)} is not a time of day", hint)
    if text.isdigit() and 1 <= hour <= 12:
        raise Unconvertible(
            f"the time `{text}` may be morning or evening", f"write {hour}am or {hour}pm"
        )
    if re.fullmatch(r"0\.\d+", text):
        raise Unconvertible(
            f"the time `{text}` may be a spreadsheet's fraction of a day",
            "format the cell as a time",
        )
    if second:
        raise Unconvertible(
            f"the time {shown(written)} has seconds, and a trigger is exact to the minute", hint
        )
    return f"{hour % 12 + 12 * (half == 'p') if half else hour:02}:{minute:02}"


def day_words(written: Any) -> list[str]:
    text = _plain(",".join(map(str, written)) if isinstance(written, list) else written)
    text = re.sub(
        r" ?(?:-|\.\.|\b(?:to|through|thru)\b) ?",
        "-",
        re.sub(r"\b(week|work|business) day", r"\1day", text),
    )
    words = re.split(r"""[\s,;/|&+\[\]"']+""", text)
    return [word for word in words if word not in ("", "and", "every", "on", "only")]


def days_of_week(words: list[str]) -> list[str]:
    chosen: set[str] = set()
    for word in words:
        if group := _GROUPS.get(word.removesuffix("s")):
            chosen.update(group)
        else:
            start, dash, end = word.partition("-")
            first = _day(start)
            span = (_day(end) - first) % 7 if dash else 0
            chosen.update(WEEK[(first + step) % 7] for step in range(span + 1))
    return [day for day in WEEK if day in chosen]


def _day(word: str) -> int:
    start = word.rstrip(".")
    start = start.removesuffix("s") if len(start) > 3 else start
    found = [day for day in WEEK if start and day.startswith(start)]
    if len(found) != 1:
        cause = f"may be {' or '.join(found)}" if found else "is not a day of the week"
        raise Unconvertible(
            f"{shown(word)} {cause}", "write days as in: mon, wed; mon-fri; weekdays; weekends"
        )
    return WEEK.index(found[0])


def days_of_month(words: list[str]) -> list[int] | None:
    """None unless each is a number that a month has."""
    found = [re.fullmatch(r"(0?[1-9]|[12][0-9]|3[01])(?:st|nd|rd|th)?", word) for word in words]
    return sorted({int(match[1]) for match in found if match}) if found and all(found) else None


def seconds(written: object) -> int:
    text = _plain(written).removeprefix("every ")
    if re.fullmatch(r"[0-9]{1,9}", text := text.removesuffix(".0")):
        return int(text)
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,2})?)? ?([a-z]+)", _INTERVALS.get(text, text))
    units = {
        size
        for unit, size in _UNITS.items()
        if match and match[2] != "ms" and unit.startswith(match[2])
    }
    total = float(match[1] or 1) * units.pop() if match and len(units) == 1 else None
    if total is None or total != int(total):
        raise Unconvertible(
            f"{shown(written)} is not an interval", "write seconds, or as in 90s, 15 minutes or 2h"
        )
    return int(total)


def cron(written: object) -> str:
    text = " ".join(str(written).split())
    text = _CRON_WORDS.get(text.lower(), text)
    hint = "write five fields, as in: 0 21 * * mon-fri"
    if len(text.split()) != 5:
        raise Unconvertible(f"the cron expression {shown(written)} does not have five fields", hint)
    try:
        CronSim(text, datetime(2000, 1, 1))
    except CronSimError as error:
        raise Unconvertible(
            f"{shown(written)} is not a cron expression: {str(error).lower()}", hint
        ) from None
    return text


def time_zone(written: object) -> str:
    text = _plain(written).replace(" ", "_")
    if text in ("utc", "gmt", "z"):
        return "UTC"
    if text in _places():
        return _places()[text]
    hint = "name a place, as in America/New_York or Europe/Berlin"
    cities = {zone for key, zone in _places().items() if key.rpartition("/")[2] == text}
    if len(cities) == 1:
        return cities.pop()
    if re.fullmatch(r"[a-z]{1,4}t|(?:utc|gmt)?[-+][\d:]+", text):
        message = f"the time zone {shown(written)} is not one place, and does not say when the clocks change"
        raise Unconvertible(message, hint)
    raise Unconvertible(
        f"there is no time zone {shown(written)}",
        did_you_mean(str(written), _places().values(), hint),
    )


@cache
def _places() -> dict[str, str]:
    """EST and the like are in the database too, as offsets that ignore summer time."""
    return {zone.lower(): zone for zone in sorted(available_timezones()) if "/" in zone}
