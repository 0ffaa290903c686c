"""Whether a directive with a trigger gives each of its helpers what that needs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from syncd.base.codes import Code
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.templates import fill, names_in, sole_name
from syncd.core.engine.trigger_path import BadArguments, converted, is_required, uses_of
from syncd.core.formats.problems import Pointer, Problem

_OF_EVERY_FIRING = ("trigger.type", "trigger.time", "trigger.commit", "trigger.directive")


def mapping_problems(directive: Document, helpers: Mapping[str, Document]) -> Iterator[Problem]:
    trigger, parameters = directive["trigger"], directive.get("parameters", {})
    earlier: list[str] = []
    for use in uses_of(directive):
        pointer, mapping = ("helpers", use.place), use.written.get("parameters_mapping", {})
        yield from _argument_problems(
            use.written["name"], helpers[use.written["name"]], mapping, parameters, pointer
        )
        known = [
            *parameters,
            *_OF_EVERY_FIRING,
            *earlier,
            *(("error.step", "error.message") * (use.context == "error_handler")),
        ]
        # An event or a poll may bring any key.
        for key, written in (
            mapping.items() if trigger["type"] not in ("event", "condition") else ()
        ):
            for name in names_in(written):
                if name not in known and name.partition(".")[0] not in earlier:
                    hint = did_you_mean(name, known, "add it to this directive's `parameters`")
                    yield Problem(
                        Code.UNKNOWN_REFERENCE,
                        f"nothing gives ${{{name}}} a value",
                        hint,
                        (*pointer, "parameters_mapping", key),
                    )
        earlier.append(use.id)
    if name := trigger.get("poll"):
        yield from _argument_problems(name, helpers[name], {}, parameters, ("trigger", "poll"))
        if "run" not in helpers[name]:
            yield Problem(
                Code.SCHEMA,
                f"{name} has no `run`, so it cannot be polled",
                "give it one",
                ("trigger", "poll"),
                severity="warning",
            )


def _argument_problems(
    name: str, helper: Document, mapping: Document, parameters: Document, pointer: Pointer
) -> Iterator[Problem]:
    taken = {one["name"]: one for one in helper.get("parameters", ())}
    strays = [key for key in mapping if key not in taken]
    for key in strays:
        hint = did_you_mean(key, taken, f"it takes {some(list(taken)) or 'none'}")
        yield Problem(
            Code.UNKNOWN_REFERENCE,
            f"{name} has no parameter `{key}`",
            hint,
            (*pointer, "parameters_mapping", key),
            on_key=True,
        )
    for key, parameter in taken.items():
        if key not in mapping and key not in parameters and is_required(parameter) and not strays:
            hint = f"add {key} to its parameters_mapping, or to this directive's `parameters`"
            yield Problem(Code.SCHEMA, f"{name} needs a value for `{key}`", hint, pointer)
        at = (*pointer, "parameters_mapping", key) if key in mapping else ("parameters", key)
        for value in _known_value(mapping, parameters, key):
            try:
                converted(value, parameter.get("type", "string"), key)
            except BadArguments as error:
                yield Problem(
                    Code.SCHEMA,
                    f"for {name}, {error}",
                    "change the value, or the parameter's type",
                    at,
                )


def _known_value(mapping: Document, parameters: Document, key: str) -> Sequence[object]:
    """Empty where only the firing can tell."""
    if key not in mapping:
        return [parameters[key]] if key in parameters else []
    with suppress(KeyError):
        return [fill(mapping[key], parameters.__getitem__)]
    return ["text"] if isinstance(mapping[key], str) and not sole_name(mapping[key]) else []
