"""Fill `${key}` in a gate's criteria. A value stays plain text, wherever it lands.

A command's arguments are filled as it starts, by `effects/arguments.py`.
"""

import glob
import json
import os
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from syncd.core.definitions.patterns import check_json_schema, check_regex
from syncd.core.definitions.suites.assertions import (
    Assertion,
    describe_assertion,
    get_assertion_kind,
)
from syncd.core.definitions.templates import (
    fill_text,
    find_placeholders,
    format_as_text,
    get_sole_placeholder,
)
from syncd.core.formats.problems import Problem
from syncd.effects.place import Place
from syncd.effects.runtime import EffectError
from syncd.grading.criteria import Criterion

# How a value is written into each kind of test that is a text.
_ESCAPES: dict[str, Callable[[str], str]] = {
    "equals": str,
    "contains": str,
    "icontains": str,
    "regex": re.escape,
    "file_exists": glob.escape,
    "judge": lambda value: json.dumps(value, ensure_ascii=False),
}


def fill_criterion(criterion: Criterion, place: Place, state_keys: Collection[str]) -> Criterion:
    """Return a criterion with its values. Raises EffectError if it could then test nothing.

    A name that is neither in the state nor one of the path's `state_keys` stays as it is written.
    """
    assertion = _Filler(place, state_keys).fill_assertion(criterion.assertion)
    return criterion._replace(assertion=assertion, text=describe_assertion(assertion))


class _Filler:
    def __init__(self, place: Place, state_keys: Collection[str]) -> None:
        self._values = place.values
        self._folder = place.folder
        self._state_keys = state_keys

    def fill_assertion(self, assertion: Assertion) -> Assertion:
        kind = get_assertion_kind(assertion)
        written = assertion[kind]
        filled: Any
        if kind == "not":
            return assertion | {kind: self.fill_assertion(written)}
        if kind == "json_schema":
            filled = self._fill_schema(written)
        elif kind in _ESCAPES:
            filled = self._fill_text(written, _ESCAPES[kind])
        else:
            return assertion
        if filled != written:
            self._require_sound(kind, written, filled)
        return assertion | {kind: filled}

    def _fill_text(self, text: str, escape: Callable[[str], str]) -> str:
        def spell(name: str) -> str:
            if name in self._values:
                return escape(format_as_text(self._values[name]))
            if name in self._state_keys:
                hint = "have this step or an earlier one report it"
                raise EffectError(f"${{{name}}} is not in the state", hint)
            return f"${{{name}}}"

        return fill_text(text, spell)

    def _fill_schema(self, schema: Any, keyword: str = "") -> Any:
        if isinstance(schema, list):
            return [self._fill_schema(item, keyword) for item in schema]
        if isinstance(schema, dict):
            escape_key = re.escape if keyword == "patternProperties" else str
            return {
                self._fill_text(key, escape_key): self._fill_schema(value, key)
                for key, value in schema.items()
            }
        if not isinstance(schema, str):
            return schema
        name = get_sole_placeholder(schema)
        if keyword in ("const", "enum") and name and name in self._values:
            return self._values[name]
        return self._fill_text(schema, re.escape if keyword == "pattern" else str)

    def _require_sound(self, kind: str, written: Any, filled: Any) -> None:
        names = dict.fromkeys(f"${{{name}}}" for name in find_placeholders(written))
        subject = f"with the value of {', '.join(names)}"
        problems: Iterable[Problem] = ()
        if kind == "json_schema":
            problems = check_json_schema(filled, ())
        elif kind == "regex":
            problems = check_regex(filled, ())
        for problem in problems:
            raise EffectError(f"{subject}, {problem.message}", "report another")
        if kind in ("contains", "icontains", "regex") and not filled:
            raise EffectError(f"{subject}, `{kind}` has nothing to look for", "report some text")
        if kind == "file_exists" and not self._is_inside_folder(filled):
            hint = "name a file from the top of the repository"
            raise EffectError(f"{subject}, `{filled}` is no file of the work", hint)

    def _is_inside_folder(self, name: str) -> bool:
        if "\0" in name:
            return False
        top = os.path.realpath(self._folder)
        file = os.path.realpath(os.path.join(top, name))
        if not file.startswith(os.path.join(top, "")):
            return False
        return os.path.relpath(file, top).split(os.sep)[0].lower() != ".git"
