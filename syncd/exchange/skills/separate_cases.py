"""Finds the cases of a skill that has no evals.json, such as evaluations/NAME.json."""

import re
from pathlib import Path

from syncd.core.definitions.documents import Document
from syncd.core.definitions.suites.assertions import list_assertions
from syncd.core.definitions.suites.cases.rows import JSON_SUFFIXES, TABLE_SUFFIXES
from syncd.core.definitions.suites.cases.rules import parse_cases
from syncd.core.definitions.suites.cases.unread import is_about_triggers
from syncd.core.definitions.suites.trigger_cases import is_trigger_only
from syncd.core.formats.problems import has_error
from syncd.exchange.problems import Unconvertible
from syncd.exchange.skills.fields import as_object, find_text, slugify
from syncd.exchange.sources import read_bytes, read_json

CASES_SUFFIXES = JSON_SUFFIXES + TABLE_SUFFIXES

_EVALS = r"(?:(?:trigger[-_.])?eval(?:uation)?s?|tests?|cases|triggers?)"
_AFFIX = re.compile(rf"^{_EVALS}[-_.]|[-_.]{_EVALS}$")


def may_hold_cases(file: Path) -> bool:
    """Return whether a file's name or place is one that people give to cases."""
    if file.suffix.lower() not in CASES_SUFFIXES:
        return False
    names = (file.stem, file.parent.name, file.parent.parent.name)
    if is_about_triggers(file.stem) or is_about_triggers(file.parent.name):
        return True
    return bool(_AFFIX.search(file.stem)) or any(re.fullmatch(_EVALS, name) for name in names)


def list_owner_names(file: Path) -> set[str]:
    """Return the names of the skill that a file may be about: the one it states, or its own."""
    stated = slugify(read_stated_skill(file))
    if stated:
        return {stated}
    return {slugify(name) for name in (file.stem, _AFFIX.sub("", file.stem), file.parent.name)}


def read_stated_skill(file: Path) -> str:
    try:
        fields = as_object(read_json(file).value)
    except Unconvertible:
        return ""  # It is reported when it is linked.
    return find_text(fields, "skill_name", "skill") or ""


def holds_sound_cases(file: Path) -> bool:
    """Return whether a file passes `check`, and tests what a skill does and not when it starts."""
    cases = _read_sound_cases(file)
    return not is_about_triggers(file.stem) and any(map(list_assertions, cases))


def holds_trigger_cases(file: Path) -> bool:
    """Return whether a file passes `check`, and tests only when a skill starts."""
    cases = _read_sound_cases(file)
    return bool(cases) and all(map(is_trigger_only, cases))


def _read_sound_cases(file: Path) -> list[Document]:
    try:
        summary, cases = parse_cases(file.name, read_bytes(file), is_path=False)
    except Unconvertible:
        return []
    return [] if has_error(summary.problems) else cases
