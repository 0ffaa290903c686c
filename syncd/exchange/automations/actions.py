"""An action as a helper, and the directive's use of it."""

import re
from typing import Any

from syncd.base.wording import nearest
from syncd.core.definitions.layout import NAME
from syncd.core.definitions.paths.model import Document
from syncd.core.formats.csv import as_key
from syncd.exchange.automations import placeholders, runs, schedules
from syncd.exchange.automations.entry import Conversion
from syncd.exchange.automations.fields import as_map, by_key
from syncd.exchange.drafts import Draft, without_empty
from syncd.exchange.sources import Unconvertible

_KEYS = ("command", "script", "url", "service", "endpoint", "method", "timeout")
_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def take_action(fields: dict[str, Any], conversion: Conversion, services: runs.Services) -> None:
    """Takes the action's fields out of `fields`. Those that stand beside it are its own, as a table has no nesting."""
    written = fields.pop("action", fields.pop("actions", []) if "action" not in fields else [])
    actions = [_as_action(one) for one in (written if isinstance(written, list) else [written])]
    if len(actions) <= 1 and (beside := {key: fields.pop(key) for key in _KEYS if key in fields}):
        action = actions[0] if actions else {}
        fields |= {key: beside.pop(key) for key in beside.keys() & action.keys()}
        actions = [beside | action]
    given = [_take_values(action) for action in actions]
    if actions and not any(given):
        given = [_own_values(conversion.draft.document)] * len(actions)
    if not actions:
        _refuse_gaps(conversion)
    for number, (action, values) in enumerate(zip(actions, given, strict=True), 1):
        name = f"{conversion.draft.name}_action" + f"_{number}" * (len(actions) > 1)
        _add_helper(action, values, name, conversion, services)


def _refuse_gaps(conversion: Conversion) -> None:
    for key, value in conversion.draft.document.get("parameters", {}).items():
        if placeholders.has_gap(value):
            what = (
                f"the parameter `{key}` has a placeholder, and there is no action to fill it in for"
            )
            conversion.cannot(
                what, "give the directive a helper, and move the value to its `parameters_mapping`"
            )


def _own_values(directive: Document) -> dict[str, Any]:
    """A directive's parameters are never filled in, so one with a gap moves to the mapping, which is."""
    own = directive.get("parameters", {})
    values = {
        key: own.pop(key) if placeholders.has_gap(own[key]) else f"${{{key}}}" for key in list(own)
    }
    if not own:
        directive.pop("parameters", None)
    return values


def _as_action(written: Any) -> dict[str, Any]:
    if isinstance(written, dict):
        # In AIFP's form, `service` beside `api` is a part of that API.
        has_both = "api" in written and "service" in written
        return by_key(
            {
                "api_service" if has_both and key == "service" else key: one
                for key, one in written.items()
            }
        )
    text = str(written)
    if request := re.fullmatch(r"(?:(GET|POST|PUT|PATCH|DELETE) )?(https?://\S+)", text):
        return without_empty({"method": request[1], "url": request[2]})
    return {"name" if NAME.fullmatch(text) else "description": text}


def _add_helper(
    action: dict[str, Any],
    values: dict[str, Any],
    name: str,
    conversion: Conversion,
    services: runs.Services,
) -> None:
    directive = conversion.draft.document
    own = directive.get("parameters", {})
    names = _parameter_names(values or own)
    mapping = {
        names[key]: placeholders.in_value(value, conversion) for key, value in values.items()
    }
    mapping = mapping or {names[key]: f"${{{key}}}" for key in own}
    types = {key: _type_of(value, own) for key, value in mapping.items()}
    given_name = action.pop("name", None)
    if given_name and not NAME.fullmatch(str(given_name)):
        action.setdefault("description", given_name)
    elif given_name and given_name != conversion.draft.name:
        name = str(given_name)
    described = _described(action, name if name == given_name else None) or directive["description"]
    helper = {
        "description": action.pop("description", described),
        "parameters": [{"name": key, "type": kind} for key, kind in types.items()],
        "implementation_status": "generated",
    }
    helper |= _how_to_run(action, name, names, conversion, services)
    conversion.helpers.append(Draft("helper", name, "", without_empty(helper)))
    directive.setdefault("helpers", []).append(
        without_empty({"name": name, "parameters_mapping": mapping})
    )


def _take_values(action: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    if "args" in action and action.keys().isdisjoint(("command", "script")):
        values["args"] = action.pop("args")
    for key in ("parameters", "kwargs", "json", "body", "data"):
        if isinstance(action.get(key), dict) or (key == "parameters" and key in action):
            values |= as_map(key, action.pop(key))
    if empty := [key for key, value in values.items() if value is None]:
        raise Unconvertible(f"the parameter `{empty[0]}` has no value", "give it one, or remove it")
    return values


def _parameter_names(values: dict[str, Any]) -> dict[str, str]:
    names: dict[str, str] = {}
    for key in values:
        name = re.sub(r"^(?=\d|$)|\W", "_", key, flags=re.ASCII)
        while name in names.values():
            name += "_"
        names[key] = name
    return names


def _type_of(value: Any, parameters: dict[str, Any]) -> str:
    if isinstance(value, str) and (whole := re.fullmatch(r"\$\{([^}]*)\}", value)):
        value = parameters.get(whole[1])
    return _TYPES.get(type(value), "string")


def _described(action: dict[str, Any], name: str | None) -> str | None:
    if "function" in action or "api_service" in action:
        parts = (
            action.get(key) for key in ("service", "api_service", "method", "module", "function")
        )
        return f"Call {'.'.join(str(part) for part in parts if part)}."
    return as_key(name).replace("_", " ").capitalize() + "." if name else None


def _how_to_run(
    action: dict[str, Any],
    name: str,
    names: dict[str, str],
    conversion: Conversion,
    services: runs.Services,
) -> Document:
    """`run`, and in `metadata` whatever the source says that is not in it."""
    known, base = list(names.values()), ""
    run: Document = {}
    try:
        if "command" in action or "script" in action:
            run = {
                "command": placeholders.in_run(runs.take_command(action, known), known, conversion)
            }
            if unused := [one for one in known if f"${{{one}}}" not in str(run)]:
                conversion.cannot(
                    f"the command is not given `{unused[0]}`",
                    f"add ${{{unused[0]}}} to {name}'s `run`",
                )
        elif "url" in action or "endpoint" in action:
            target = str(action.get("url") or action.get("endpoint"))
            body = {key: f"${{{one}}}" for key, one in names.items() if f"{{{one}}}" not in target}
            request, base = runs.take_request(action, body, services)
            run = {
                "http": request
                | {"path": placeholders.in_run(request["path"], known, conversion, is_path=True)}
            }
    except Unconvertible as error:
        conversion.cannot(error.message, error.hint)
        return {"metadata": action}
    if not run:
        _refuse_limits(action, name, conversion)
        return {"metadata": action}
    if "timeout" in action:
        run |= {"timeout": schedules.seconds(action.pop("timeout"))}
    action.pop("type", None)
    for key in action:
        conversion.cannot(
            f"the action's `{key}` is only kept in the `metadata` of {name}",
            "work it into its `run`",
        )
    if base and (service := request["service"]) not in services:
        what = f"the service `{service}` is not configured"
        setting = f"`services: {{{service}: {{base_url: {base}, token_env: VARIABLE}}}}`"
        remedy = (
            f"add {setting} to .syncd.yaml, and move `run` out of `metadata` in the helper {name}"
        )
        guess = nearest(service, services)
        conversion.cannot(what, f"did you mean `{guess}`? If not, {remedy}" if guess else remedy)
        return {"metadata": action | {"run": run}}
    return {"run": run, "metadata": action}


def _refuse_limits(action: dict[str, Any], name: str, conversion: Conversion) -> None:
    """An agent can work from the name of a call, but a condition beside it would not stop a firing."""
    for key in action:
        if key not in ("type", "service", "api_service", "method", "module", "function"):
            conversion.cannot(
                f"the action's `{key}` is only kept in the `metadata` of {name}",
                "say it in the helper",
            )
