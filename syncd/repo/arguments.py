"""Checks the keys and values that a caller gives, before anything is recorded."""

import json
from collections.abc import Callable, Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.hints import Hint, Option
from syncd.base.replies.core import Value
from syncd.base.wording import nearest
from syncd.core.definitions.paths.model import ReportedKey, Step
from syncd.core.definitions.state import (
    KEY_RULE,
    State,
    Unquoted,
    format_literal,
    is_key,
    is_number,
    is_value,
)
from syncd.core.formats.scalars import read_plain, same

MAX_STATE_BYTES = 256 * 1024
MAX_WORDS_BYTES = 64 * 1024

Mask = Callable[[str], str]


def require_key(key: str) -> None:
    if not is_key(key):
        raise UsageError(Code.BAD_KEY, f"`{key}` is not a state key", KEY_RULE)


def read_values(given: Mapping[str, Value] | None, mask: Mask) -> dict[str, Value]:
    """Validate keys and values for the state, and mask any secrets in them."""
    values = {}
    for key, value in (given or {}).items():
        require_key(key)
        typed = _infer_type(value, None)
        if typed is None or not is_value(typed):
            hint = (
                "a value is true, false, a number or text; "
                f"for empty text write {key}='\"\"'; to remove it, unset it"
            )
            raise UsageError(Code.BAD_VALUE, f"`{key}` needs a value that a state can hold", hint)
        values[key] = mask(typed) if isinstance(typed, str) else typed
    return values


def masking_warnings(given: Mapping[str, Value] | None, mask: Mask) -> list[str]:
    """Warn of each value that is masked, as conditions and commands then see the mask."""
    return [
        f"the value of {key} looks like a secret, so it is recorded and used as {mask(value)!r}"
        for key, value in (given or {}).items()
        if isinstance(value, str) and mask(value) != value
    ]


def input_warnings(given: Mapping[str, Value] | None, mask: Mask) -> list[str]:
    """Warn of what is masked, and of numbers such as 1.10 and 007 that may be meant as text."""
    warnings = masking_warnings(given, mask)
    for key, value in (given or {}).items():
        if not isinstance(value, Unquoted):
            continue
        number = read_plain(value)
        if is_number(number) and repr(number) != value:
            warnings.append(
                f"{key}={value} is the number {number!r}; for text, write {key}='\"{value}\"'"
            )
    return warnings


def read_report(step: Step, given: Mapping[str, Value], mask: Mask) -> dict[str, Value]:
    """Validate the report of a success, and fill in defaults. A refusal names every fault."""
    wanted = step.directive.reports
    faults = [_describe_unknown_key(key, wanted) for key in given if key not in wanted]
    values: dict[str, Value] = {}
    for key, report in wanted.items():
        value = _infer_type(given[key], report) if key in given else report.default
        if value is None:
            faults.append(f"`{key}` is missing")
        elif not report.accepts(value):
            found = format_literal(value) if is_value(value) else json.dumps(value)
            faults.append(f"`{key}` must be {report.wanted}, not {found}")
        elif isinstance(value, str) and report.type == "string":
            values[key] = mask(value)
        else:
            values[key] = value
    if faults:
        raise Refusal(
            Code.BAD_REPORT,
            f"the report for {step.id} is not valid: {'; '.join(faults)}",
            _suggest_report(wanted),
            step=step.id,
            report=step.directive.describe_reports(),
        )
    return values


def _describe_unknown_key(key: str, wanted: Mapping[str, ReportedKey]) -> str:
    fault = f"`{key}` is not a key that it reports"
    guess = nearest(key, wanted)
    return f"{fault} (did you mean `{guess}`?)" if guess else fault


def _suggest_report(wanted: Mapping[str, ReportedKey]) -> Hint:
    if not wanted:
        return Hint("this step reports nothing; put words in ", Option("note"))
    keys = "; ".join(f"{key} as {report.wanted}" for key, report in wanted.items())
    return Hint("with ", Option("set", "KEY=VALUE"), f", report {keys}")


def clean_text(text: str | None, what: str, mask: Mask) -> str | None:
    """Mask a note or a reason, which `what` names. A blank one counts as none."""
    if text is None or not text.strip():
        return None
    if len(text.encode()) > MAX_WORDS_BYTES:
        raise Refusal(
            Code.TOO_LARGE,
            f"the {what} is over {MAX_WORDS_BYTES // 1024} KiB",
            "put it in a file, and name that",
        )
    return mask(text)


def require_small(state: State) -> None:
    if len(json.dumps(state, ensure_ascii=False).encode()) > MAX_STATE_BYTES:
        hint = "every record holds the whole state; put long text in a file, and name that"
        raise Refusal(
            Code.TOO_LARGE, f"the state would be over {MAX_STATE_BYTES // 1024} KiB", hint
        )


def _infer_type(value: Value, report: ReportedKey | None) -> Value | None:
    if not isinstance(value, Unquoted):
        return value
    spelling = str(value)
    read = read_plain(spelling)
    # Where text is wanted, an unquoted scalar keeps its spelling, as it does in a file.
    if spelling and report and not report.accepts(read) and report.accepts(spelling):
        return spelling
    return read


def could_mean(given: Value, recorded: Value, mask: Mask) -> bool:
    """Tell whether a value that is given again is the one that was recorded."""
    readings = [given, _infer_type(given, None)]
    masked = [mask(reading) if isinstance(reading, str) else reading for reading in readings]
    return any(same(reading, recorded) for reading in masked)
