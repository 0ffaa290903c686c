"""Matches a past iteration's results with a suite's cases, and rebuilds each case as it was."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.cases.aliases import CASE_NAMES
from syncd.core.definitions.suites.cases.field_aliases import CaseReader
from syncd.core.definitions.suites.cases.unread import UnreadFields
from syncd.core.formats.csv import Row
from syncd.core.formats.schema import is_valid
from syncd.exchange.skills.fields import Fields, as_object, find_text, slugify
from syncd.exchange.skills.results import Result


class CurrentCases:
    """A suite's cases as they are today, by their ids and by the names that workspaces use."""

    def __init__(self, cases: Sequence[Document]) -> None:
        self._by_name = {name: case for case in cases for name in _list_other_names(case)}
        self._by_name |= {case["id"]: case for case in cases}

    def get(self, case_id: str) -> Document:
        """Return a case, or an empty one if the suite has none of that id."""
        return self._by_name.get(case_id, {})

    def find_id(self, name: str) -> str:
        """Return the id of the case that a workspace calls `name`, or else that name."""
        case = self.get(name) or self.get(slugify(name).removeprefix("eval-"))
        return str(case.get("id", name))

    def group_results(self, results: Sequence[Result]) -> dict[str, list[Result]]:
        """Return the results of each case id, with the baseline's last."""
        groups = defaultdict(list)
        for result in results:
            groups[self.find_id(result.case)].append(result)
        for group in groups.values():
            group.sort(key=lambda result: result.setup.is_baseline)
        return groups


def rebuild_case(results: list[Result]) -> Document:
    """Return a case as it was when it had these results."""
    metadata: Fields = {}
    for result in reversed(results):
        metadata |= result.metadata
    stated, _ = CaseReader(lambda _: None, UnreadFields()).read(Row(metadata, None), 1)
    case: Document = {
        key: stated[key]
        for key in ("category", "prompt", "expected_output")
        if isinstance(stated.get(key), str)
    }
    # Its assertions are those that were graded, which its own description does not always list.
    described = {
        assertion["description"]: assertion
        for assertion in stated.get("assertions", ())
        if _is_described_check(assertion)
    }
    texts = [verdict.text for verdict in results[0].verdicts]
    case["assertions"] = [described.get(text, text) for text in texts]
    return case


def _list_other_names(case: Document) -> list[str]:
    metadata = as_object(case.get("metadata"))
    names = [slugify(find_text(metadata, key) or "") for key in CASE_NAMES]
    return [name for name in names if name]


def _is_described_check(assertion: Any) -> bool:
    """Return whether an assertion is one valid check of an output, with a description."""
    if not isinstance(assertion, dict) or len(assertion) != 2:
        return False
    if "description" not in assertion or "state" in assertion:
        return False
    return is_valid("suite", {"cases": [{"id": "1", "assertions": [assertion]}]})
