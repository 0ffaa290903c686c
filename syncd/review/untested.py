"""Finds the changes that no suite exercises, so that its results say nothing of them."""

from collections.abc import Iterator
from typing import NamedTuple

from syncd.base.replies.reviews import Change, Untested
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.paths.build import WALKED_PATHS, expand_steps
from syncd.core.definitions.paths.calls import restore_written
from syncd.core.definitions.source import join_path
from syncd.core.diff.changes import describe_change
from syncd.core.diff.revisions import RevisionDiff
from syncd.evals.load import find_runnable_suite
from syncd.evals.suite import Suite
from syncd.repo.revision import Revision

# What a suite of a path exercises. Its walk runs no gate, and reads no text.
_WALKED_KEYS = {
    "directive": {"requires_state", "invalidates_state", "produces_state", "reports_state"},
    "path": {
        "steps",
        "applies_when",
        "invariant",
        "max_retries",
        "max_visits",
        "id",
        "directive",
        "path",
        "required",
        "branches",
        "next_on_success",
        "next_on_failure",
        "waits_for",
    },
}
_FRONT_MATTER = "skill_front_matter"
_GUIDANCE_KEYS = ("skill_files", "skill_executables", _FRONT_MATTER, "workflow", "roadblocks")


class _Part(NamedTuple):
    """A key of a definition, or one file of its skill."""

    key: str
    file: str | None = None  # By its name in the skill's folder.

    @property
    def label(self) -> str:
        return self.file or self.key


def find_untested(diff: RevisionDiff, head: Revision) -> Iterator[Untested]:
    """Yield each definition that HEAD has added or changed, with the parts that nothing tests."""
    suites = {name: find_runnable_suite(head, name) for name in _list_affected_suites(diff)}
    runnable = [suite for suite in suites.values() if suite]
    for change in filter(_is_testable, diff.changes):
        kind = change["kind"]
        name = change["name"]
        new = head.document(kind, name)
        users = [suite for suite in runnable if f"suite:{suite.name}" in change["affects"]]
        parts = _list_changed_parts(kind, name, diff.load_before(kind, name), new)
        for suite in users:
            parts = [part for part in parts if not _exercises(suite, kind, name, new, part)]
        if parts:
            yield _describe_untested(change, new, parts, users)


def _is_testable(change: Change) -> bool:
    is_for_agents = change["kind"] in ("directive", "path", "helper")
    return is_for_agents and change["change"] in ("added", "changed", "mended")


def _describe_untested(
    change: Change, document: Document, parts: list[_Part], users: list[Suite]
) -> Untested:
    name = change["name"]
    is_read = change["kind"] == "directive" and any(_reads(suite, name) for suite in users)
    return Untested(
        kind=change["kind"],
        name=name,
        parts=[part.label for part in parts],
        suites=[suite.name for suite in users],
        is_guidance=is_read and any(_is_guidance(part, document) for part in parts),
    )


def _list_affected_suites(diff: RevisionDiff) -> list[str]:
    labels = {label for change in diff.changes for label in change["affects"]}
    return sorted(label.removeprefix("suite:") for label in labels if label.startswith("suite:"))


def _list_changed_parts(kind: str, name: str, old: Document | None, new: Document) -> list[_Part]:
    """List the parts whose meaning has changed. A new definition's label is no part of its own."""
    new = restore_written(new)  # What a called path brings is that path's change.
    if old is None:
        old = {key: new[key] for key in ("description", _FRONT_MATTER) if key in new}
        if old == new:
            return [_Part("description")]
    old = _omit_licence(restore_written(old))
    new = _omit_licence(new)
    keys = dict.fromkeys([*new, *old])
    for step in _list_steps(new) + _list_steps(old):
        keys |= dict.fromkeys(omit_keys(step, *_WALKED_KEYS["path"]))  # The rest count as `steps`.

    parts = []
    for key in omit_keys(keys, "metadata", WALKED_PATHS):
        if key == "skill_files":
            parts += _list_changed_skill_files(old.get(key, {}), new.get(key, {}))
        elif _has_changed(kind, name, old, new, key):
            parts.append(_Part(key))
    return parts


def _omit_licence(document: Document) -> Document:
    """Leave out a skill's licence, which changes neither how an agent finds it nor its work."""
    if _FRONT_MATTER not in document:
        return document
    return document | {_FRONT_MATTER: omit_keys(document[_FRONT_MATTER], "license")}


def _list_changed_skill_files(old: dict[str, str], new: dict[str, str]) -> list[_Part]:
    changed = [file for file in old | new if old.get(file) != new.get(file)]
    return [_Part("skill_files", file) for file in sorted(changed)]


def _has_changed(kind: str, name: str, old: Document, new: Document, key: str) -> bool:
    """Return whether one key, of a definition or of its steps, has changed in meaning."""
    if key in ("steps", "contracts"):
        return old.get(key) != new.get(key)
    reverted = _revert(old, new, key)
    if "steps" in new:
        old_steps = {step["id"]: step for step in _list_steps(old)}
        steps = [_revert(old_steps.get(step["id"], {}), step, key) for step in _list_steps(new)]
        reverted["steps"] = steps
    return bool(describe_change(kind, name, reverted, new))


def _revert(old: Document, new: Document, key: str) -> Document:
    reverted = omit_keys(new, key)
    if key in old:
        reverted[key] = old[key]
    return reverted


def _list_steps(document: Document) -> list[Document]:
    return expand_steps(document) if "steps" in document else []


def _exercises(suite: Suite, kind: str, name: str, document: Document, part: _Part) -> bool:
    if f"{kind}:{name}" in suite.subject.list_definitions():
        return part.key in _WALKED_KEYS[kind]
    if kind != "directive" or not _reads(suite, name):
        return False
    has_folder = suite.subject.has_skill_folder
    if part.file:
        file = join_path(document.get("skill", ""), part.file)
        return has_folder or file in suite.fixture_files()
    if part.key in ("description", _FRONT_MATTER) and suite.subject.installs_directives:
        return "skill" in document or not document.get("instructions")
    if part.key == "skill_executables":
        return has_folder
    if part.key == "description":
        return not document.get("instructions")  # It stands in for them.
    return part.key == "instructions"


def _reads(suite: Suite, directive: str) -> bool:
    return suite.subject.reads_instructions and directive in suite.directives


def _is_guidance(part: _Part, directive: Document) -> bool:
    """Return whether a part tells an agent what to do, as instructions do."""
    if part.key == "description":
        return "skill" in directive  # An agent picks a skill by it.
    return part.key in _GUIDANCE_KEYS
