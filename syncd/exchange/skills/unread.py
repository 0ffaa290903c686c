"""Says why `import skill` did not read a file, or a field of a skill or of its history."""

from collections.abc import Sequence
from pathlib import Path

from syncd.core.definitions.suites.cases.read import list_unread_fields
from syncd.core.definitions.suites.cases.unread import ABOUT_TRIGGERS, is_about_triggers
from syncd.exchange.account import IS_HIDDEN, Account
from syncd.exchange.problems import Unconvertible
from syncd.exchange.skills.find import ITERATION, Skill
from syncd.exchange.skills.separate_cases import (
    holds_sound_cases,
    holds_trigger_cases,
    may_hold_cases,
)
from syncd.exchange.sources import read_bytes


def cover_skills(account: Account, paths: Sequence[str], skills: Sequence[Skill]) -> None:
    """Have the account answer for the folders that were named, and those that skills brought."""
    skill_folders = {skill.folder for skill in skills if skill.has_instructions}
    workspaces = {workspace for skill in skills for workspace in skill.workspaces}

    def explain(file: Path) -> str:
        if not workspaces.isdisjoint(file.parents) and _is_in_an_iteration(file):
            return "of a past iteration, only results and feedback are recorded"
        if file.name == "SKILL.md":
            return "it is a snapshot or a fixture, and no skill of its own"
        reason = _explain_cases(file) if may_hold_cases(file) else None
        if reason:
            return reason
        home = next((folder for folder in file.parents if folder in skill_folders), None)
        if home is None:
            return "it is no part of a skill"
        return _explain_in_skill(file.relative_to(home).parts)

    for folder in [*map(Path, paths), *sorted(skill_folders), *sorted(workspaces)]:
        if folder.is_dir():
            account.cover(folder, explain)


def _is_in_an_iteration(file: Path) -> bool:
    return any(ITERATION.fullmatch(part) for part in file.parts)


def _explain_in_skill(parts: tuple[str, ...]) -> str:
    if parts[0] == "evals":
        return "it lies among a skill's evals, and no case names it"
    if any(part.startswith(".") for part in parts):
        return IS_HIDDEN
    return "git ignores it, or it belongs to a workspace"


def _explain_cases(file: Path) -> str | None:
    if holds_sound_cases(file) or holds_trigger_cases(file):
        return "it holds cases that no skill took; list it under a suite's `cases_file`"
    if _is_about_triggers(file):
        return f"it seems to be about triggers, and {ABOUT_TRIGGERS}"
    if file.parent.name.startswith("eval"):
        return "it has an error, or no case with an assertion; name it as a source to see which"
    return None


def _is_about_triggers(file: Path) -> bool:
    try:
        fields = list_unread_fields(file.name, read_bytes(file))
    except Unconvertible:
        return False
    return is_about_triggers(file.stem) or any(field.reason == ABOUT_TRIGGERS for field in fields)
