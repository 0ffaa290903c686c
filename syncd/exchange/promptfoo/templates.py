"""promptfoo's templates are Nunjucks. Of that, syncd has the plain `{{name}}`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from syncd.core.definitions.suites.variables import VARIABLE, find_variables
from syncd.core.definitions.templates import list_texts
from syncd.exchange.problems import Unconvertible, quote

_OTHER_SYNTAX = re.compile(r"\{[{%#].{0,40}")


def require_plain(value: Any) -> None:
    """Raise Unconvertible if any text in a value has more of Nunjucks than `{{name}}`."""
    for _, text in list_texts(value, ()):
        other = _OTHER_SYNTAX.search(VARIABLE.sub("x", text))
        if other:
            message = f"{quote(other[0])} is more than a plain {{{{name}}}}"
            raise Unconvertible(message, "give the finished text as a var")
    for name in find_variables(value):
        if name.startswith(("env.", "_conversation")):
            message = f"{{{{{name}}}}} is filled only as promptfoo runs"
            raise Unconvertible(message, "give the text as a var, or use `turns`")


def render(value: Any, values: Mapping[str, str]) -> Any:
    """Fill texts as promptfoo does: nothing is escaped, and a missing var is empty."""
    if isinstance(value, list):
        return [render(item, values) for item in value]
    if not isinstance(value, str):
        return value
    return VARIABLE.sub(lambda match: values.get(match["name"], ""), value)


def format_value(value: Any) -> str:
    """Write a value as JavaScript would, but a map as JSON."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        return ",".join(map(format_value, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return format_json(value)


def format_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
