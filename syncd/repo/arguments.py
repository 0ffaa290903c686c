"""Checks the keys and values that a caller gives, before anything is recorded."""

import json
from collections.abc import Callable, Mapping

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Value
from syncd.base.wording import nearest
from syncd.core.definitions.paths.model import ReportedKey, Step
from syncd.core.definitions.state import (
    KEY_RULE,
    State,
    Unquoted,
    is_key,
    is_number,
    is_value,
    literal,
    same,
)
from syncd.core.formats.scalars import read_plain
from syncd.walks.position import report_of

MAX_STATE_BYTES = 256 * 1024
MAX_WORDS_BYTES = 64 * 1024

Mask = Callable[[str], str]


def require_key(key: str) -> None:
    if not is_key(key):
        raise UsageError(Code.BAD_KEY, f"`{key}` is not a state key", KEY_RULE)


def settle(given: Mapping[str, Value] | None, mask: Mask) -> dict[str, Value]:
    values = {}
    for key, value in (given or {}).items():
        require_key(key)
        typed = _typed(value, None)
        if typed is None or not is_value(typed):
            hint = f"a value is true, false, a number or text; for empty text write {key}='\"\"'; to remove it, unset it"
            raise UsageError(Code.BAD_VALUE, f"`{key}` needs a value that a state can hold", hint)
        values[key] = mask(typed) if isinstance(typed, str) else typed
    return values


def maskings(given: Mapping[str, Value] | None, mask: Mask) -> list[str]:
    """Conditions and commands see the masked value, so whoever gave it must know."""
    return [
        f"the value of {key} looks like a secret, so it is recorded and used as {mask(value)!r}"
        for key, value in (given or {}).items()
        if isinstance(value, str) and mask(value) != value
    ]


def input_warnings(given: Mapping[str, Value] | None, mask: Mask) -> list[str]:
    """Warnings for what is masked, and for values such as 1.10 and 007, which were more likely meant as text."""
    return maskings(given, mask) + [
        f"{key}={value} is the number {read!r}; for text, write {key}='\"{value}\"'"
        for key, value in (given or {}).items()
        if isinstance(value, Unquoted)
        and is_number(read := read_plain(value))
        and repr(read) != value
    ]


def settle_report(step: Step, given: Mapping[str, Value], mask: Mask) -> dict[str, Value]:
    """The report of a success, with defaults filled in. Refuses with all that is wrong at once."""
    wanted = step.directive.reports
    faults, values = [], {}
    for key in given:
        if key not in wanted:
            guess = nearest(key, wanted)
            faults.append(
                f"`{key}` is not a key that it reports"
                + (f" (did you mean `{guess}`?)" if guess else "")
            )
    for key, report in wanted.items():
        value = _typed(given[key], report) if key in given else report.default
        if value is None:
            faults.append(f"`{key}` is missing")
        elif not report.accepts(value):
            faults.append(
                f"`{key}` must be {report.wanted}, not {literal(value) if is_value(value) else json.dumps(value)}"
            )
        else:
            values[key] = (
                mask(value) if isinstance(value, str) and report.type == "string" else value
            )
    if faults:
        keys = "; ".join(f"{key} as {report.wanted}" for key, report in wanted.items())
        hint = (
            f"with --set KEY=VALUE, report {keys}"
            if wanted
            else "this step reports nothing; put words in --note"
        )
        message = f"the report for {step.id} is not valid: {'; '.join(faults)}"
        raise Refusal(
            Code.BAD_REPORT, message, hint, step=step.id, report=report_of(step.directive)
        )
    return values


def clean_text(text: str | None, what: str, mask: Mask) -> str | None:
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


def _typed(value: Value, report: ReportedKey | None) -> Value | None:
    if not isinstance(value, Unquoted):
        return value
    spelling = str(value)
    read = read_plain(spelling)
    # Where text is wanted, an unquoted scalar keeps its spelling, as it does in a file.
    if spelling and report and not report.accepts(read) and report.accepts(spelling):
        return spelling
    return read


def could_mean(given: Value, recorded: Value, mask: Mask) -> bool:
    """Whether a value that is given again is the one that was recorded."""
    readings = [given, _typed(given, None)]
    return any(same(mask(one) if isinstance(one, str) else one, recorded) for one in readings)
