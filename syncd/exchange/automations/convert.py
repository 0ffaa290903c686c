"""Turns entries into directives and helpers."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from syncd.base.replies.imports import ImportProblem
from syncd.base.wording import did_you_mean, unaccented
from syncd.core.formats.scalars import read_plain
from syncd.core.formats.schema import check_schema, is_valid, load_schema
from syncd.effects.secrets import MASK, Masker
from syncd.exchange.automations.actions import convert_actions
from syncd.exchange.automations.conversion import Conversion, refuse_entry
from syncd.exchange.automations.fields import (
    HEADINGS,
    normalize_fields,
    read_boolean,
    read_list,
    read_map,
)
from syncd.exchange.automations.read import Entry
from syncd.exchange.automations.requests import Services
from syncd.exchange.automations.schedules import read_time_zone
from syncd.exchange.automations.secrets import mask_secrets
from syncd.exchange.automations.shared_helpers import share_helpers
from syncd.exchange.automations.triggers import take_trigger
from syncd.exchange.drafts import Draft, Key, read_name, transliterate
from syncd.exchange.problems import Unconvertible, quote

_LONGEST_FIELD = 10_000

# These describe a directive. Any other unknown field may limit when it should fire.
_HARMLESS_KEY = re.compile(
    r"(?:note|comment|remark|owner|author|user|id|no|title|label|(?:created|updated)\w*)s?|#|_\w+"
)
# `priority: high` is not valid in syncd, and has no bearing on a firing.
_KEYS_THAT_MAY_BE_INVALID = ("priority", "category", "level")
# A trigger in syncd's own form has one of these keys, by its type.
_NATIVE_TRIGGER_KEYS = {
    "time": {"time", "cron", "every"},
    "event": {"event"},
    "condition": {"poll"},
    "manual": {"type"},
}


def convert_entries(
    entries: Iterable[Entry], config: dict[str, Any], problems: list[ImportProblem]
) -> list[Conversion]:
    """Convert entries. One that cannot be converted is reported, and holds up no other."""
    mask = Masker(config)
    services = config.get("services", {})
    by_key: dict[Key, Conversion] = {}
    for entry in entries:
        name = None
        try:
            masked = mask_secrets(entry.fields, mask)
            written_name = normalize_fields(masked.value).get("name", entry.implied_name)
            name = _make_name(written_name)
            conversion = _convert_entry(entry._replace(fields=masked.value), name, services)
            if not _keep_words(str(written_name)).isascii():
                conversion.draft.set_metadata("name", written_name)
            _report_secrets(masked.keys, conversion)
            conversion.draft.render()  # Raises if it is not valid.
            first = by_key.setdefault(conversion.draft.key, conversion)
            if first.drafts != conversion.drafts:
                message = f"line {first.entry.line} of {first.entry.file} has the same name"
                raise Unconvertible(message, "rename one of them")
        except Unconvertible as error:
            problems.append(refuse_entry(entry, name, error))
    conversions = list(by_key.values())
    share_helpers(conversions)
    for conversion in conversions:
        _warn_of_agent_steps(conversion)
    return conversions


def _make_name(written: object) -> str:
    if written is None:
        raise Unconvertible("it has no name", "add `name`")
    words = _keep_words(str(written))
    if not words.isascii():
        words = _keep_words(transliterate(str(written)))
    return read_name(words or written)


def _keep_words(text: str) -> str:
    return re.sub(r"[^\w-]+", " ", unaccented(text)).strip(" _-")


def _convert_entry(entry: Entry, name: str, services: Services) -> Conversion:
    is_directive = entry.kind == "directive"
    draft = Draft(entry.kind, name, {}, counts=Counter([f"{entry.kind}s"]), is_user=is_directive)
    conversion = Conversion(entry, draft)
    written = {key: value for key, value in entry.fields.items() if key != "name"}
    if not is_directive:
        draft.document = written
    elif not entry.is_row and _is_native(written):
        draft.document = written
        trigger = written.get("trigger", {})
        if "timezone" in trigger:
            trigger["timezone"] = read_time_zone(trigger["timezone"])
    else:
        _convert_fields(written, conversion, services)
    return conversion


def _is_native(document: dict[str, Any]) -> bool:
    """Return whether a document is a directive in syncd's own form."""
    if not is_valid("directive", document):
        return False
    if "trigger" not in document:
        return True
    trigger = document["trigger"]
    return any(key in trigger for key in _NATIVE_TRIGGER_KEYS[trigger["type"]])


def _convert_fields(written: dict[str, Any], conversion: Conversion, services: Services) -> None:
    private = {key: value for key, value in written.items() if key.startswith("_")}
    fields = normalize_fields({key: written[key] for key in written if key not in private})
    fields.pop("name", None)
    if "description" not in fields:
        raise Unconvertible("it has no description", "add `description`")
    document = conversion.draft.document
    document["description"] = str(fields.pop("description"))
    _require_short(fields)
    _copy_native_keys(fields, conversion)

    trigger = take_trigger(fields, conversion)
    if trigger:
        document["trigger"] = trigger
    convert_actions(fields, conversion, services)
    if conversion.helpers:
        document.setdefault("trigger", {"type": "manual"})
    for helper in conversion.helpers:
        helper.counts["helpers"] = 1

    if not read_boolean("enabled", fields.pop("enabled", True)):
        conversion.add_gap("the source has it switched off", "decide whether it should fire")
    _keep_unknown_fields(fields | private, conversion)


def _require_short(fields: dict[str, Any]) -> None:
    """Refuse a long trigger or action. The patterns that read one are not linear in its length."""
    copied_keys = load_schema("directive")["properties"].keys() - {"trigger", "parameters"}
    for key, value in fields.items():
        if key in copied_keys or _HARMLESS_KEY.fullmatch(key):
            continue
        if len(str(value)) > _LONGEST_FIELD:
            hint = "put a long command in a script, and long text in `instructions`"
            raise Unconvertible(f"{quote(key)} is longer than {_LONGEST_FIELD:,} characters", hint)


def _copy_native_keys(fields: dict[str, Any], conversion: Conversion) -> None:
    """Move the keys that a directive has in syncd too, but for `trigger`, into the draft."""
    for key, rule in load_schema("directive")["properties"].items():
        if key not in fields or key == "trigger":
            continue
        written = fields.pop(key)
        if key == "parameters":
            _set_key(key, read_map(key, written), conversion)
        elif key == "metadata":
            metadata = conversion.draft.document.setdefault("metadata", {})
            metadata |= written if isinstance(written, dict) else {key: written}
        else:
            _set_key(key, _coerce(written, rule.get("type")), conversion)


def _coerce(value: Any, json_type: object) -> Any:
    """Return a value as the type that its key wants. A cell is text, whatever it stands for."""
    if isinstance(value, str) and json_type == "array":
        return read_list(value)
    if isinstance(value, str) and json_type in ("integer", "number"):
        number = read_plain(value)
        if number is not None:
            value = number
    if json_type == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)  # A spreadsheet or a data frame may save 12 as 12.0.
    return value


def _set_key(key: str, value: Any, conversion: Conversion) -> None:
    document = conversion.draft.document
    problems = check_schema("directive", document | {key: value})
    if not problems:
        document[key] = value
    elif key in _KEYS_THAT_MAY_BE_INVALID:
        conversion.draft.set_metadata(key, value)
        warning = f"`{key}` cannot be {quote(value)} in syncd, so it is kept in `metadata`"
        conversion.warnings.append(warning)
    else:
        raise Unconvertible(f"`{key}`: {problems[0].message}", problems[0].hint)


def _keep_unknown_fields(fields: dict[str, Any], conversion: Conversion) -> None:
    for key, value in fields.items():
        conversion.draft.set_metadata(key, value)
        if not _HARMLESS_KEY.fullmatch(key):
            conversion.add_gap(
                f"`{key}` means nothing to syncd, and is kept in `metadata`",
                did_you_mean(
                    key, HEADINGS, "if it limits the firings, test it in a validation helper"
                ),
            )


def _report_secrets(keys: list[str], conversion: Conversion) -> None:
    for key in dict.fromkeys(keys):
        conversion.add_gap(
            f"a secret in `{key}` was replaced by {MASK}",
            "have it read from the environment, as with a service's `token_env`",
        )


def _warn_of_agent_steps(conversion: Conversion) -> None:
    if conversion.gaps:
        return
    for helper in conversion.helpers:
        has_run = "run" in helper.document or "run" in helper.document.get("metadata", {})
        if not has_run and not helper.name.endswith("_poll"):
            conversion.warnings.append(
                f"the source does not say what {helper.name} runs, so it is a step for an agent"
            )
