"""Finds how a suite or a gate was weakened from outside its own file."""

from collections.abc import Iterable, Iterator, Mapping

from syncd.base.replies.reviews import Weakening
from syncd.base.wording import some
from syncd.core.definitions.chains.model import Gate
from syncd.core.definitions.commands.scripts import SCRIPT_REACH
from syncd.core.definitions.layout import compile_file_patterns
from syncd.core.definitions.suites.assertions import Assertion, strip_negations
from syncd.core.definitions.templates import fill_text
from syncd.core.diff.differences import diff_fields
from syncd.core.diff.revisions import RevisionDiff
from syncd.core.diff.whole_paths import WholePath
from syncd.core.engine.flat_path import group_by_call
from syncd.effects.models import ModelSpec
from syncd.evals.suite import Suite, find_judge
from syncd.gates.needs import list_automatic_criteria, list_commands
from syncd.gates.scripts import is_written_by_a_step
from syncd.repo.revision import Revision
from syncd.review.whole_paths import load_whole_path


def find_suite_weakenings(old: Suite, new: Suite) -> Iterator[str]:
    if not _replaces_setting(old, new, "subject"):
        yield from _find_model_swap("subject", old.subject.model, new.subject.model)
    if new.is_judged and not _replaces_setting(old, new, "judge"):
        yield from _find_model_swap("judge", old.judge, new.judge)
    assertions = [criterion.assertion for case in old.cases for criterion in case.criteria]
    inputs = _list_changed_inputs(old.revision, new.revision, assertions)
    scripts = list_changed_files(_list_check_files(old), _list_check_files(new))
    scripts = sorted({*scripts, *inputs} - set(old.subject.own_files()))
    if scripts:
        yield f"a file that its checks depend on has changed: {some(scripts)}"
    fixtures = list_changed_files(old.fixture_files(), new.fixture_files())
    if fixtures:
        yield f"a file that its cases are given has changed: {some(fixtures)}"


def list_weakened_gates(base: Revision, head: Revision, diff: RevisionDiff) -> Iterator[Weakening]:
    base_paths = set(base.names("path"))
    for name in head.names("path"):
        former_name = diff.former.get(("path", name), name)
        if former_name in base_paths:
            for text in _find_gate_weakenings(base, head, former_name, name):
                yield Weakening(kind="path", name=name, text=text, diff=None)


def _find_gate_weakenings(
    base: Revision, head: Revision, former_name: str, name: str
) -> Iterator[str]:
    """Yield how a path's gates were weakened. `former_name` is its name at the base."""
    old = load_whole_path(base, former_name)
    new_gates = load_whole_path(head, name).index_gates().values()
    if any(_needs_judge(gate) for gate in new_gates):
        yield from _find_model_swap("judge", find_judge(base), find_judge(head))

    new_commands = {
        _blank_keys(command.arguments) for gate in new_gates for command in list_commands(gate)
    }
    changed: set[str] = set()
    for gate in _list_own_gates(old, head):
        checks = [criterion.assertion for criterion in list_automatic_criteria(gate)]
        changed.update(_list_changed_inputs(base, head, checks))
        for command in list_commands(gate):
            if _blank_keys(command.arguments) in new_commands:
                before = base.command(command.arguments, reach=SCRIPT_REACH).inputs
                after = head.command(command.arguments, reach=SCRIPT_REACH).inputs
                changed.update(_list_changed_scripts(gate, before, after))
    changed = {
        file for file in changed if not is_written_by_a_step(file, old.document, old.directives)
    }
    if changed:
        yield f"a file that its gates run has changed or gone: {some(sorted(changed))}"


def list_changed_files(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """Return the files that are on both sides, with different ids."""
    return [file for file, blob in before.items() if after.get(file, blob) != blob]


def _blank_keys(arguments: Iterable[str]) -> tuple[str, ...]:
    """A command stays the same one when a key in it is renamed."""
    return tuple(fill_text(argument, lambda _: "${}") for argument in arguments)


def _list_changed_inputs(base: Revision, head: Revision, checks: Iterable[Assertion]) -> set[str]:
    """Return the files that changed, came or went under the `inputs` that the base's checks name.

    The head is not asked for its own list, since a branch could shorten that too.
    """
    names = sorted({name for check in checks for name in strip_negations(check).get("inputs", ())})
    return {file for file, _ in base.find_inputs(names).items() ^ head.find_inputs(names).items()}


def _replaces_setting(old: Suite, new: Suite, key: str) -> bool:
    """Return whether the suite's own file dropped a setting, which is reported as its change."""
    return key in old.document and old.document[key] != new.document.get(key)


def _find_model_swap(role: str, old: ModelSpec | None, new: ModelSpec | None) -> Iterator[str]:
    if old is None:
        return
    if new is None:
        yield f"it has no {role} now; that was {old.label}"
    elif old.identity != new.identity:
        fields = diff_fields(old.identity, new.identity, apart_from=["files"])
        files = list_changed_files(old.identity.get("files", {}), new.identity.get("files", {}))
        details = [change.text for change in fields] + [f"{file} has changed" for file in files]
        yield f"its {role} is swapped: {'; '.join(details) or 'it runs other files'}"


def _list_check_files(suite: Suite) -> dict[str, str]:
    """Return every file that a check may run, with its id, but for the subject's own."""
    under_test = suite.subject.own_files()
    return {
        file: blob
        for command in suite.check_commands()
        for file, blob in command.inputs.items()
        if file not in under_test
    }


def _list_own_gates(old: WholePath, head: Revision) -> list[Gate]:
    """List a path's old gates, but for those of called paths that are reviewed by themselves."""
    gates = old.index_gates()
    if "calls" not in old.document:
        return list(gates.values())
    served = set(head.names("path"))
    reviewed: set[str] = set()
    for call_id, steps in group_by_call(old.document).items():
        if old.document["calls"][call_id]["path"] in served:
            reviewed.update(steps)
    return [gate for step, gate in gates.items() if step not in reviewed]


def _needs_judge(gate: Gate) -> bool:
    return gate.is_enabled and any(criterion.method == "judge" for criterion in gate.criteria)


def _list_changed_scripts(
    gate: Gate, before: Mapping[str, str], after: Mapping[str, str]
) -> list[str]:
    """Return a check's scripts that changed or went. A deliverable is meant to change."""
    changed = [file for file, blob in before.items() if after.get(file) != blob]
    is_deliverable = compile_file_patterns(list(gate.deliverables))
    if is_deliverable is None:
        return changed
    return [file for file in changed if not is_deliverable(file)]
