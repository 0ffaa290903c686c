"""What is wrong with a trigger, or with how a helper is run, as far as its own file shows."""

from collections.abc import Iterator
from datetime import datetime

from syncd.base.codes import Code
from syncd.core.definitions.constants import CONTEXTS
from syncd.core.definitions.documents import Document, select, select_text
from syncd.core.definitions.templates import find_placeholders
from syncd.core.formats.pointers import KeyPath
from syncd.core.formats.problems import Problem

_ALLOWED_KEYS = {
    "time": ("time", "days", "cron", "every", "timezone", "missed"),
    "event": ("event", "when"),
    "condition": ("when", "poll", "every"),
    "manual": (),
}
_REQUIRED_KEYS = {"event": ("event",), "condition": ("poll", "when")}
_SCHEDULES = ("time", "cron", "every")
_SCHEDULES_BY_OPTION = {"days": ("time",), "timezone": ("time", "cron")}


def check_trigger(directive: Document) -> Iterator[Problem]:
    """Check a directive whose trigger fits its schema."""
    trigger = directive["trigger"]
    yield from _check_keys(trigger)
    if trigger["type"] == "time":
        yield from _check_schedule(trigger)
        if "cron" in trigger:
            yield from _check_cron(trigger["cron"])
        if "timezone" in trigger:
            yield from _check_timezone(trigger["timezone"])
    for pointer, context in select_text(directive, "helpers.*.execution_context"):
        if context not in CONTEXTS:
            message = f"a helper would never run in the context `{context}`"
            otherwise = f"with a trigger, use one of: {', '.join(CONTEXTS)}"
            yield Problem(Code.SCHEMA, message, otherwise, pointer).suggest(context, CONTEXTS)


def check_helper_run(helper: Document) -> Iterator[Problem]:
    """Check the placeholders in a helper's command or request."""
    parameters = [name for _, name in select_text(helper, "parameters.*.name")]
    for route in ("run.command.*", "run.http.path", "run.http.json"):
        for pointer, value in select(helper, route):
            for name in dict.fromkeys(find_placeholders(value)):
                yield from _check_placeholder(name, pointer, parameters)


def _check_placeholder(name: str, pointer: KeyPath, parameters: list[str]) -> Iterator[Problem]:
    is_environment_variable = name.isupper() and pointer[:2] == ("run", "command")
    if pointer == ("run", "command", 0) and name != "SYNCD_ROOT":
        message = "a parameter cannot name the program"
        yield Problem(Code.SCHEMA, message, "write the program itself", pointer)
    elif name not in parameters and not is_environment_variable:
        otherwise = f"add it to `parameters`, or write $${{{name}}} for that very text"
        message = f"there is no parameter `{name}`"
        yield Problem(Code.UNKNOWN_REFERENCE, message, otherwise, pointer).suggest(name, parameters)


def _check_keys(trigger: Document) -> Iterator[Problem]:
    kind = trigger["type"]
    for key in trigger:
        if key != "type" and key not in _ALLOWED_KEYS[kind]:
            message = f"a trigger of the type {kind} has no `{key}`"
            problem = Problem(Code.SCHEMA, message, "remove it", ("trigger", key), on_key=True)
            yield problem.offer_removal()
    for key in _REQUIRED_KEYS.get(kind, ()):
        if key not in trigger:
            message = f"a trigger of the type {kind} needs `{key}`"
            yield Problem(Code.SCHEMA, message, f"add `{key}`", ("trigger",))


def _check_schedule(trigger: Document) -> Iterator[Problem]:
    schedules = [key for key in _SCHEDULES if key in trigger]
    if len(schedules) != 1:
        message = "a time trigger has one of `time`, `cron` and `every`"
        pointer = ("trigger", schedules[1]) if schedules else ("trigger",)
        yield Problem(Code.SCHEMA, message, "give exactly one", pointer, on_key=True)
        return
    [schedule] = schedules
    for option, suitable in _SCHEDULES_BY_OPTION.items():
        if option in trigger and schedule not in suitable:
            message = f"`{option}` means nothing with `{schedule}`"
            problem = Problem(Code.SCHEMA, message, "remove it", ("trigger", option), on_key=True)
            yield problem.offer_removal()


def _check_cron(expression: str) -> Iterator[Problem]:
    from cronsim import CronSim, CronSimError

    try:
        if len(expression.split()) != 5:
            raise CronSimError("it does not have five fields")
        CronSim(expression, datetime(2000, 1, 1))
    except (CronSimError, ValueError) as error:
        message = f"this is not a cron expression that ever fires: {str(error).lower()}"
        hint = 'write minute, hour, day, month and weekday, as in "0 21 * * 1-5"'
        yield Problem(Code.SCHEMA, message, hint, ("trigger", "cron"))


def _check_timezone(name: str) -> Iterator[Problem]:
    from importlib.resources import files

    # The package's list and not the machine's, so that every machine agrees.
    zones = (files("tzdata") / "zones").read_text("utf-8").split()
    if name in zones:
        return
    by_name = {zone.lower(): zone for zone in zones}
    by_city = {zone.lower().rpartition("/")[2]: zone for zone in zones}
    match = (by_name | by_city).get(name.lower().replace(" ", "_"))
    hint = "name a place, such as Europe/Berlin"
    problem = Problem(Code.SCHEMA, f"there is no time zone `{name}`", hint, ("trigger", "timezone"))
    yield problem.respell(name, match) if match else problem.suggest(name, zones)
