"""Checks that a directive with a trigger gives each of its helpers what that needs."""

from collections.abc import Iterator, Mapping, Sequence

from syncd.base.codes import Code
from syncd.base.wording import some
from syncd.core.definitions.documents import Document
from syncd.core.definitions.templates import fill_placeholders, find_placeholders
from syncd.core.engine.helper_uses import HelperUse, list_helper_uses
from syncd.core.engine.helper_values import BadArguments, convert_argument, gives_text, is_required
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem

_FIRING_KEYS = ("trigger.type", "trigger.time", "trigger.commit", "trigger.directive")
_ERROR_KEYS = ("error.step", "error.message")
_POLL_POINTER = ("trigger", "poll")


def check_trigger(directive: Document, helpers: Mapping[str, Document]) -> Iterator[Problem]:
    trigger = directive["trigger"]
    parameters = directive.get("parameters", {})
    may_bring_any_key = trigger["type"] in ("event", "condition")
    earlier_steps: list[str] = []
    for use in list_helper_uses(directive):
        pointer = ("helpers", use.position)
        helper = helpers[use.helper]
        yield from _check_arguments(use.helper, helper, use.mapping, parameters, pointer)
        if not may_bring_any_key:
            yield from _check_placeholders(use, parameters, earlier_steps)
        earlier_steps.append(use.id)

    polled = trigger.get("poll")
    if polled:
        yield from _check_arguments(polled, helpers[polled], {}, parameters, _POLL_POINTER)
        if "run" not in helpers[polled]:
            message = f"{polled} has no `run`, so it cannot be polled"
            yield Problem(Code.SCHEMA, message, "give it one", _POLL_POINTER, severity="warning")


def _check_placeholders(
    use: HelperUse, parameters: Document, earlier_steps: Sequence[str]
) -> Iterator[Problem]:
    """Find each `${name}` that will have no value when the helper runs."""
    known = [*parameters, *_FIRING_KEYS, *earlier_steps]
    if use.context == "error_handler":
        known += _ERROR_KEYS
    for key, template in use.mapping.items():
        for name in find_placeholders(template):
            if name in known or name.partition(".")[0] in earlier_steps:
                continue
            yield Problem(
                Code.UNKNOWN_REFERENCE,
                f"nothing gives ${{{name}}} a value",
                "add it to this directive's `parameters`",
                ("helpers", use.position, "parameters_mapping", key),
            ).suggest(name, known)


def _check_arguments(
    name: str, helper: Document, mapping: Document, parameters: Document, pointer: Pointer
) -> Iterator[Problem]:
    """Find the arguments of the helper `name` that are unknown, missing or of the wrong type."""
    declared = {parameter["name"]: parameter for parameter in helper.get("parameters", ())}
    unknown = [key for key in mapping if key not in declared]
    for key in unknown:
        yield Problem(
            Code.UNKNOWN_REFERENCE,
            f"{name} has no parameter `{key}`",
            f"it takes {some(list(declared)) or 'none'}",
            (*pointer, "parameters_mapping", key),
            on_key=True,
        ).suggest(key, declared)

    for key, parameter in declared.items():
        if key in mapping:
            at = (*pointer, "parameters_mapping", key)
            yield from _check_template(name, parameter, mapping[key], parameters, at)
        elif key in parameters:
            yield from _check_type(name, parameter, parameters[key], ("parameters", key))
        elif is_required(parameter) and not unknown:
            hint = f"add {key} to its parameters_mapping, or to this directive's `parameters`"
            yield Problem(Code.SCHEMA, f"{name} needs a value for `{key}`", hint, pointer)


def _check_template(
    name: str, parameter: Document, template: object, parameters: Document, pointer: Pointer
) -> Iterator[Problem]:
    """Check the type that a template gives, unless only a firing can tell."""
    try:
        value = fill_placeholders(template, parameters.__getitem__)
    except KeyError:
        if not gives_text(template):
            return
        value = "text"
    yield from _check_type(name, parameter, value, pointer)


def _check_type(
    name: str, parameter: Document, value: object, pointer: Pointer
) -> Iterator[Problem]:
    try:
        convert_argument(value, parameter)
    except BadArguments as error:
        hint = "change the value, or the parameter's type"
        yield Problem(Code.SCHEMA, f"for {name}, {error}", hint, pointer)
