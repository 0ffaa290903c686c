"""What is wrong with a trigger, or with how a helper is run, as far as its own file shows."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from syncd.base.codes import Code
from syncd.base.wording import did_you_mean
from syncd.core.definitions.documents import select, select_text
from syncd.core.definitions.triggers.model import CONTEXTS
from syncd.core.definitions.templates import names_in
from syncd.core.formats.problems import Problem

_KEYS = {
    "time": ("time", "days", "cron", "every", "timezone", "missed"),
    "event": ("event", "when"),
    "condition": ("when", "poll", "every"),
    "manual": (),
}
_NEEDS = {"event": ("event",), "condition": ("poll", "when")}


def trigger_problems(directive: dict[str, Any]) -> Iterator[Problem]:
    """For a trigger that fits its schema."""
    trigger = directive["trigger"]
    kind = trigger["type"]
    for key in trigger:
        if key != "type" and key not in _KEYS[kind]:
            yield Problem(
                Code.SCHEMA,
                f"a trigger of the type {kind} has no `{key}`",
                "remove it",
                ("trigger", key),
                on_key=True,
            )
    for key in _NEEDS.get(kind, ()):
        if key not in trigger:
            yield Problem(
                Code.SCHEMA,
                f"a trigger of the type {kind} needs `{key}`",
                f"add `{key}`",
                ("trigger",),
            )
    if kind == "time":
        yield from _time_problems(trigger)
    for pointer, context in select_text(directive, "helpers.*.execution_context"):
        if context not in CONTEXTS:
            hint = did_you_mean(
                context, CONTEXTS, f"with a trigger, use one of: {', '.join(CONTEXTS)}"
            )
            yield Problem(
                Code.SCHEMA, f"a helper would never run in the context `{context}`", hint, pointer
            )


def run_problems(helper: dict[str, Any]) -> Iterator[Problem]:
    known = [name for _, name in select_text(helper, "parameters.*.name")]
    for route in ("run.command.*", "run.http.path", "run.http.json"):
        for pointer, written in select(helper, route):
            for name in dict.fromkeys(names_in(written)):
                if pointer[1:] == ("command", 0) and name != "SYNCD_ROOT":
                    yield Problem(
                        Code.SCHEMA,
                        "a parameter cannot name the program",
                        "write the program itself",
                        pointer,
                    )
                elif name not in known and not (name.isupper() and pointer[1] == "command"):
                    hint = did_you_mean(
                        name,
                        known,
                        f"add it to `parameters`, or write $${{{name}}} for that very text",
                    )
                    yield Problem(
                        Code.UNKNOWN_REFERENCE, f"there is no parameter `{name}`", hint, pointer
                    )


def _time_problems(trigger: dict[str, Any]) -> Iterator[Problem]:
    ways = [key for key in ("time", "cron", "every") if key in trigger]
    if len(ways) != 1:
        pointer = ("trigger", *ways[1:2])
        yield Problem(
            Code.SCHEMA,
            "a time trigger has one of `time`, `cron` and `every`",
            "give exactly one",
            pointer,
            on_key=True,
        )
    for key, goes_with in (("days", ("time",)), ("timezone", ("time", "cron"))):
        if key in trigger and len(ways) == 1 and ways[0] not in goes_with:
            yield Problem(
                Code.SCHEMA,
                f"`{key}` means nothing with `{ways[0]}`",
                "remove it",
                ("trigger", key),
                on_key=True,
            )
    if "cron" in trigger:
        from cronsim import CronSim, CronSimError

        try:
            if len(trigger["cron"].split()) != 5:
                raise CronSimError("it does not have five fields")
            CronSim(trigger["cron"], datetime(2000, 1, 1))
        except (CronSimError, ValueError) as error:
            hint = 'write minute, hour, day, month and weekday, as in "0 21 * * 1-5"'
            yield Problem(
                Code.SCHEMA,
                f"this is not a cron expression that ever fires: {str(error).lower()}",
                hint,
                ("trigger", "cron"),
            )
    if "timezone" in trigger:
        from importlib.resources import files

        # The package's list and not the machine's, so that every machine agrees.
        zones = (files("tzdata") / "zones").read_text("utf-8").split()
        if trigger["timezone"] not in zones:
            spellings = {zone.lower(): zone for zone in zones} | {
                zone.lower().rpartition("/")[2]: zone for zone in zones
            }
            match = spellings.get(trigger["timezone"].lower().replace(" ", "_"))
            hint = (
                f"did you mean `{match}`?"
                if match
                else did_you_mean(trigger["timezone"], zones, "name a place, such as Europe/Berlin")
            )
            yield Problem(
                Code.SCHEMA,
                f"there is no time zone `{trigger['timezone']}`",
                hint,
                ("trigger", "timezone"),
            )
