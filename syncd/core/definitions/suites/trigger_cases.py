"""Trigger cases: prompts that should, or should not, make an agent load a skill."""

import posixpath

from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import TRIGGER_KIND, list_assertions


def has_agent_subject(suite: Document) -> bool:
    return "agent" in suite.get("subject", {})


def is_trigger_only(case: Document) -> bool:
    """Return whether all that a case tests is known once the agent has loaded the skill."""
    if TRIGGER_KIND not in case:
        return False
    return all(TRIGGER_KIND in assertion for assertion in list_assertions(case))


def select_cases(suite: Document) -> list[Document]:
    """List the cases to run. Only an agent chooses its skills, so only it gets trigger tests."""
    if has_agent_subject(suite):
        return [_add_trigger_assertion(case) for case in suite["cases"]]
    return [case for case in suite["cases"] if not is_trigger_only(case)]


def count_trigger_cases(suite: Document) -> int:
    return sum(TRIGGER_KIND in case for case in suite["cases"])


def list_skill_names(name: str, directive: Document) -> list[str]:
    """List the names that a directive may have as a skill: its own, and that in its SKILL.md."""
    if "skill" not in directive:
        return [name]
    stated = directive.get("skill_front_matter", {}).get("name")
    folder = posixpath.basename(posixpath.normpath(directive["skill"]))
    return list(dict.fromkeys([name, stated if isinstance(stated, str) else folder]))


def _add_trigger_assertion(case: Document) -> Document:
    if TRIGGER_KIND not in case:
        return case
    assertions = case.get("assertions") or list_assertions(case)
    return case | {"assertions": [*assertions, {TRIGGER_KIND: case[TRIGGER_KIND]}]}
