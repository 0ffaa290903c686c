"""Finishes cases: gives them what their suite has for all, and fills in their `vars`.

It is done once, as a suite is loaded, so that keys, diffs and reviews see only finished cases.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.suites.assertions import word_expectation
from syncd.core.definitions.suites.variables import Filler, find_variables

_TEXT_KEYS = ("prompt", "turns", "expected_output")


class Shared(NamedTuple):
    """What a suite gives all its cases."""

    prompt: str | None = None
    assertions: Sequence[Any] = ()

    @property
    def is_empty(self) -> bool:
        return not self.prompt and not self.assertions


NOTHING_SHARED = Shared()


def read_shared(suite: Any) -> Shared:
    """Read what a suite shares. What has the wrong shape is passed over."""
    if not isinstance(suite, dict):
        return NOTHING_SHARED
    prompt = suite.get("prompt")
    assertions = suite.get("assertions")
    return Shared(
        prompt if isinstance(prompt, str) else None,
        assertions if isinstance(assertions, list) else (),
    )


def finish_suite(suite: Document, cases: Sequence[Any]) -> Document:
    """Return a suite with these cases, finished, in place of what it shares."""
    shared = read_shared(suite)
    finished = [finish_case(case, shared) for case in cases]
    return omit_keys(suite, "prompt", "assertions") | {"cases": finished}


def finish_case(case: Any, shared: Shared) -> Any:
    """Return a case as it is run. Its own assertions come first, so they keep their places."""
    if not needs_finishing(case, shared):
        return case
    return fill_case(merge_case(case, shared), read_vars(case))


def needs_finishing(case: Any, shared: Shared) -> bool:
    if not isinstance(case, dict):
        return False
    return "vars" in case or "turns" in case or not shared.is_empty


def merge_case(case: Document, shared: Shared) -> Document:
    merged = dict(case)
    turns = case.get("turns")
    if "prompt" not in case and shared.prompt:
        merged["prompt"] = shared.prompt
    elif "prompt" not in case and turns and isinstance(turns, list):
        merged["prompt"], *merged["turns"] = turns
    if merged.get("turns") == []:
        del merged["turns"]
    own = case.get("assertions", [])
    if shared.assertions and isinstance(own, list):
        own = own or _list_implied_assertions(case, shared)
        merged["assertions"] = [*own, *shared.assertions]
    return merged


def _list_implied_assertions(case: Document, shared: Shared) -> list[str]:
    """Hold a case against its expected output, unless the suite's assertions test that text."""
    expected = case.get("expected_output")
    if not isinstance(expected, str) or not expected.strip():
        return []
    values = read_vars(case)
    tested = [values.get(name, "").strip() for name in find_variables(list(shared.assertions))]
    return [] if expected.strip() in tested else [word_expectation(expected)]


def read_vars(case: Document) -> dict[str, str]:
    values = case.get("vars")
    if not isinstance(values, dict):
        return {}
    return {name: value for name, value in values.items() if isinstance(value, str)}


def fill_case(case: Document, values: dict[str, str]) -> Document:
    filler = Filler(values)
    filled = case | {key: filler.fill(case[key]) for key in _TEXT_KEYS if key in case}
    if isinstance(case.get("assertions"), list):
        filled["assertions"] = [filler.fill_assertion(item) for item in case["assertions"]]
    state = case.get("state", {})
    if filler.state and isinstance(state, dict):
        filled["state"] = state | filler.state
    return filled
