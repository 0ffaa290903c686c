"""Turns an entry's actions into helpers, and into the directive's uses of them."""

import re
from typing import Any

from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import NAME
from syncd.core.formats.csv import normalize_key
from syncd.exchange.automations.conversion import Conversion
from syncd.exchange.automations.fields import normalize_fields, read_map
from syncd.exchange.automations.helper_run import RunConverter
from syncd.exchange.automations.placeholders import convert_in_mapping, has_placeholder
from syncd.exchange.automations.requests import Services
from syncd.exchange.drafts import Draft, drop_empty
from syncd.exchange.problems import Unconvertible

_ACTION_KEYS = ("command", "script", "url", "service", "endpoint", "method", "timeout")
_VALUE_KEYS = ("parameters", "kwargs", "json", "body", "data")
_CALL_KEYS = ("service", "api_service", "method", "module", "function")
_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_REQUEST = re.compile(r"(?:(GET|POST|PUT|PATCH|DELETE) )?(https?://\S+)")
_SOLE_PLACEHOLDER = re.compile(r"\$\{([^}]*)\}")

Action = dict[str, Any]


def convert_actions(fields: dict[str, Any], conversion: Conversion, services: Services) -> None:
    """Take the actions out of `fields`, and add a helper for each."""
    actions = _take_actions(fields)
    if not actions:
        _report_unfilled_parameters(conversion)
        return
    values_by_action = [_take_values(action) for action in actions]
    if not any(values_by_action):
        values_by_action = [_pass_on_parameters(conversion.draft.document)] * len(actions)
    for number, (action, values) in enumerate(zip(actions, values_by_action, strict=True), 1):
        default_name = f"{conversion.draft.name}_action"
        if len(actions) > 1:
            default_name += f"_{number}"
        _add_helper(action, values, default_name, conversion, services)


def _take_actions(fields: dict[str, Any]) -> list[Action]:
    written = fields.pop("action" if "action" in fields else "actions", [])
    if not isinstance(written, list):
        written = [written]
    actions = [_read_action(item) for item in written]
    if len(actions) > 1:
        return actions

    # A table has no nesting, so the fields that stand beside a lone action are its own.
    action = actions[0] if actions else {}
    beside = {key: fields.pop(key) for key in _ACTION_KEYS if key in fields}
    if not beside:
        return actions
    fields |= {key: beside.pop(key) for key in list(beside) if key in action}
    return [beside | action]


def _read_action(written: Any) -> Action:
    if isinstance(written, dict):
        if "api" in written and "service" in written:
            # In AIFP's form, `service` beside `api` is a part of that API.
            written = {
                "api_service" if key == "service" else key: value for key, value in written.items()
            }
        return normalize_fields(written)
    text = str(written)
    request = _REQUEST.fullmatch(text)
    if request:
        return drop_empty({"method": request[1], "url": request[2]})
    return {"name": text} if NAME.fullmatch(text) else {"description": text}


def _take_values(action: Action) -> dict[str, Any]:
    """Take the values that an action is to be called with."""
    values: dict[str, Any] = {}
    if "args" in action and "command" not in action and "script" not in action:
        values["args"] = action.pop("args")
    for key in _VALUE_KEYS:
        if key in action and (key == "parameters" or isinstance(action[key], dict)):
            values |= read_map(key, action.pop(key))
    for key, value in values.items():
        if value is None:
            raise Unconvertible(f"the parameter `{key}` has no value", "give it one, or remove it")
    return values


def _pass_on_parameters(directive: Document) -> dict[str, Any]:
    """Return the values that hand a directive's own parameters to its helper."""
    parameters = directive.get("parameters", {})
    values = {}
    for key in list(parameters):
        if has_placeholder(parameters[key]):
            # A directive's parameters are never filled in, so it moves to the mapping, which is.
            values[key] = parameters.pop(key)
        else:
            values[key] = f"${{{key}}}"
    if not parameters:
        directive.pop("parameters", None)
    return values


def _report_unfilled_parameters(conversion: Conversion) -> None:
    for key, value in conversion.draft.document.get("parameters", {}).items():
        if has_placeholder(value):
            conversion.add_gap(
                f"the parameter `{key}` has a placeholder, "
                "and there is no action to fill it in for",
                "give the directive a helper, and move the value to its `parameters_mapping`",
            )


def _add_helper(
    action: Action,
    values: dict[str, Any],
    default_name: str,
    conversion: Conversion,
    services: Services,
) -> None:
    directive = conversion.draft.document
    own_parameters = directive.get("parameters", {})
    parameter_names = _name_parameters(values or own_parameters)
    if values:
        mapping = {
            parameter_names[key]: convert_in_mapping(value, conversion)
            for key, value in values.items()
        }
    else:
        mapping = {parameter_names[key]: f"${{{key}}}" for key in own_parameters}

    given_name = _take_name(action, conversion.draft.name)
    name = str(given_name or default_name)
    description = _describe_action(action, given_name) or directive["description"]
    helper = {
        "description": action.pop("description", description),
        "parameters": [
            {"name": key, "type": _infer_type(value, own_parameters)}
            for key, value in mapping.items()
        ],
        "implementation_status": "generated",
    }
    helper |= RunConverter(name, parameter_names, conversion, services).convert(action)
    conversion.helpers.append(Draft("helper", name, drop_empty(helper)))
    use = drop_empty({"name": name, "parameters_mapping": mapping})
    directive.setdefault("helpers", []).append(use)


def _take_name(action: Action, directive_name: str) -> object:
    """Take an action's name, and return it if the helper can have it."""
    name = action.pop("name", None)
    if name and not NAME.fullmatch(str(name)):
        action.setdefault("description", name)
        return None
    return None if name == directive_name else name


def _describe_action(action: Action, name: object) -> str | None:
    if "function" in action or "api_service" in action:
        call = ".".join(str(action[key]) for key in _CALL_KEYS if action.get(key))
        return f"Call {call}."
    if isinstance(name, str) and name:
        return normalize_key(name).replace("_", " ").capitalize() + "."
    return None


def _name_parameters(values: dict[str, Any]) -> dict[str, str]:
    """Return a distinct identifier for each key."""
    names: dict[str, str] = {}
    for key in values:
        name = re.sub(r"^(?=\d|$)|\W", "_", key, flags=re.ASCII)
        while name in names.values():
            name += "_"
        names[key] = name
    return names


def _infer_type(value: Any, parameters: dict[str, Any]) -> str:
    placeholder = _SOLE_PLACEHOLDER.fullmatch(value) if isinstance(value, str) else None
    if placeholder:
        value = parameters.get(placeholder[1])
    return _TYPES.get(type(value), "string")
