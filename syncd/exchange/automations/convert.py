"""Entries to directives and helpers. One that cannot be converted is reported, and holds up no other."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from syncd.base.replies.imports import ImportProblem
from syncd.base.wording import did_you_mean, unaccented
from syncd.core.formats import schema as schemas
from syncd.core.formats.scalars import read_plain
from syncd.effects.secrets import Masker
from syncd.exchange.automations import schedules
from syncd.exchange.automations.actions import take_action
from syncd.exchange.automations.entry import Conversion, problem_at
from syncd.exchange.automations.fields import HEADINGS, as_list, as_map, as_truth, by_key
from syncd.exchange.automations.read import Entry
from syncd.exchange.automations.runs import Services
from syncd.exchange.automations.secrets import without_secrets
from syncd.exchange.automations.triggers import take_trigger
from syncd.exchange.drafts import Draft, Key, as_name, shown
from syncd.exchange.sources import Unconvertible

MAX_FIELD = 10_000

# These describe a directive. Any other unknown field may limit when it should fire.
_HARMLESS = re.compile(
    r"(?:note|comment|remark|owner|author|user|id|no|title|label|(?:created|updated)\w*)s?|#|_\w+"
)
_NEEDS = {
    "time": {"time", "cron", "every"},
    "event": {"event"},
    "condition": {"poll"},
    "manual": {"type"},
}


def convert(
    entries: Iterable[Entry], config: dict[str, Any], problems: list[ImportProblem]
) -> list[Conversion]:
    mask = Masker(config)
    done: dict[Key, Conversion] = {}
    for entry in entries:
        name = None
        try:
            fields, secrets = without_secrets(entry.fields, mask)
            name = _name_of(by_key(fields).get("name", entry.implied_name))
            conversion = _convert(entry._replace(fields=fields), name, config.get("services", {}))
            for key in dict.fromkeys(secrets):
                remedy = "have it read from the environment, as with a service's `token_env`"
                conversion.cannot(f"a secret in `{key}` was replaced by [masked]", remedy)
            conversion.draft.render()
            first = done.setdefault(conversion.draft.key, conversion)
            if first.drafts != conversion.drafts:
                where = f"line {first.entry.line} of {first.entry.file}"
                raise Unconvertible(f"{where} has the same name", "rename one of them")
        except Unconvertible as error:
            problems.append(
                problem_at(entry, name, Unconvertible(f"not imported: {error.message}", error.hint))
            )
    _share_helpers(list(done.values()))
    return list(done.values())


def _name_of(written: object) -> str:
    if written is None:
        raise Unconvertible("it has no name", "add `name`")
    return as_name(re.sub(r"[^\w-]+", " ", unaccented(str(written))).strip(" _-") or written)


def _convert(entry: Entry, name: str, services: Services) -> Conversion:
    draft = Draft(
        entry.kind, name, "", {}, Counter([f"{entry.kind}s"]), is_user=entry.kind == "directive"
    )
    conversion = Conversion(entry, draft)
    own = {key: value for key, value in entry.fields.items() if key != "name"}
    if entry.kind == "helper" or (not entry.is_row and _is_native(own)):
        draft.document = own
        if entry.kind == "directive" and "timezone" in own.get("trigger", {}):
            own["trigger"]["timezone"] = schedules.time_zone(own["trigger"]["timezone"])
        return conversion
    fields = by_key({key: value for key, value in own.items() if not key.startswith("_")})
    fields.pop("name", None)
    if "description" not in fields:
        raise Unconvertible("it has no description", "add `description`")
    draft.document["description"] = str(fields.pop("description"))
    _require_short(fields)
    _take_own_keys(fields, conversion)
    if trigger := take_trigger(fields, conversion):
        draft.document["trigger"] = trigger
    take_action(fields, conversion, services)
    if conversion.helpers:
        draft.document.setdefault("trigger", {"type": "manual"})
    if not as_truth("enabled", fields.pop("enabled", True)):
        conversion.cannot("the source has it switched off", "decide whether it should fire")
    for key, value in (
        fields | {key: value for key, value in own.items() if key.startswith("_")}
    ).items():
        conversion.keep(key, value)
        if not _HARMLESS.fullmatch(key):
            remedy = did_you_mean(
                key, HEADINGS, "if it limits the firings, test it in a validation helper"
            )
            conversion.cannot(f"`{key}` means nothing to syncd, and is kept in `metadata`", remedy)
    for helper in conversion.helpers:
        helper.counts["helpers"] = 1
    return conversion


def _require_short(fields: dict[str, Any]) -> None:
    """The patterns that take a trigger or an action apart are not linear in its length."""
    copied = schemas.schema("directive")["properties"].keys() - {"trigger", "parameters"}
    for key, value in fields.items():
        if key not in copied and not _HARMLESS.fullmatch(key) and len(str(value)) > MAX_FIELD:
            hint = "put a long command in a script, and long text in `instructions`"
            raise Unconvertible(f"{shown(key)} is longer than {MAX_FIELD:,} characters", hint)


def _is_native(document: dict[str, Any]) -> bool:
    if not schemas.is_valid("directive", document):
        return False
    return "trigger" not in document or not _NEEDS[document["trigger"]["type"]].isdisjoint(
        document["trigger"]
    )


def _take_own_keys(fields: dict[str, Any], conversion: Conversion) -> None:
    """The keys that a directive has in syncd too. A cell is text, whatever it stands for."""
    document = conversion.draft.document
    for key, rule in schemas.schema("directive")["properties"].items():
        if key not in fields or key == "trigger":
            continue
        value = fields.pop(key)
        if key == "parameters":
            value = as_map(key, value)
        elif isinstance(value, str) and rule.get("type") == "array":
            value = as_list(value)
        elif isinstance(value, str) and rule.get("type") in ("integer", "number"):
            value = value if (number := read_plain(value)) is None else number
        if rule.get("type") == "integer" and isinstance(value, float) and value.is_integer():
            value = int(value)  # A spreadsheet or a data frame may save 12 as 12.0.
        if key == "metadata":
            document["metadata"] = document.get("metadata", {}) | (
                value if isinstance(value, dict) else {key: value}
            )
        elif key in ("priority", "category", "level") and not schemas.is_valid(
            "directive", document | {key: value}
        ):
            conversion.keep(key, value)  # `priority: high` has no bearing on a firing.
            conversion.remarks.append(
                f"`{key}` cannot be {shown(value)} in syncd, so it is kept in `metadata`"
            )
        elif problems := schemas.schema_problems("directive", document | {key: value}):
            raise Unconvertible(f"`{key}`: {problems[0].message}", problems[0].hint)
        else:
            document[key] = value


def _share_helpers(conversions: list[Conversion]) -> None:
    """Rows that name the same action share its helper, which takes what any of them gives."""
    defined = {one.draft.key for one in conversions}
    uses: dict[str, list[Draft]] = {}
    for conversion in conversions:
        conversion.helpers = [
            one for one in conversion.helpers if one.key not in defined or "run" in one.document
        ]
        for helper in conversion.helpers:
            uses.setdefault(helper.name, []).append(helper)
    for named in uses.values():
        full = [one.document for one in named if _how_it_runs(one.document)]
        # One that runs something else is refused later, and must not take the others with it.
        helpers = [
            one
            for one in named
            if not full or _how_it_runs(one.document) in ({}, _how_it_runs(full[0]))
        ]
        merged = _merged([one.document.get("parameters", []) for one in helpers])
        if full:
            # What it runs names its parameters, so another row cannot add to them or leave one out.
            types = {one["name"]: one["type"] for one in merged}
            merged = [one | {"type": types[one["name"]]} for one in full[0].get("parameters", [])]
        for helper in helpers:
            helper.document = (full[0] if full else helper.document) | (
                {"parameters": merged} if merged else {}
            )
    for conversion in conversions:
        bare = (
            one.name
            for one in conversion.helpers
            if "run" not in one.document | one.document.get("metadata", {}) and not conversion.gaps
        )
        conversion.remarks += (
            f"the source does not say what {name} runs, so it is a step for an agent"
            for name in bare
            if not name.endswith("_poll")
        )


def _how_it_runs(helper: dict[str, Any]) -> dict[str, Any]:
    return {key: helper[key] for key in ("run", "metadata") if key in helper}


def _widest(types: list[str]) -> str:
    """Whatever the order of the rows: room=101 and room=hall are both text."""
    if set(types) <= {"integer", "number", "string"}:
        return next(one for one in ("string", "number", "integer") if one in types)
    return types[0]


def _merged(lists: list[list[dict[str, Any]]]) -> list[dict[str, Any]]:
    types: dict[str, list[str]] = {}
    for parameter in (one for parameters in lists for one in parameters):
        types.setdefault(parameter["name"], []).append(parameter["type"])
    return [
        {"name": name, "type": _widest(seen)}
        | ({"required": False} if len(seen) < len(lists) else {})
        for name, seen in types.items()
    ]
