"""Checks a suite against the files and the path that it names."""

from collections.abc import Iterator, Sequence

from syncd.base.codes import Code
from syncd.base.wording import some
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.documents import Document, select, select_text
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.paths.build import expand_steps
from syncd.core.definitions.source import Source
from syncd.core.definitions.suites.fixtures import find_fixture, find_input_files
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem

_VISIT_ROUTES = ("cases.*.assertions.*.visits.*", "cases.*.assertions.*.not.visits.*")


def check_inputs(source: Source, references: Sequence[Reference]) -> Iterator[Problem]:
    for kind, name, pointer in references:
        if kind == "input" and not find_input_files(source, name):
            message = f"there is no file or folder `{name}` in the repository"
            hint = "name it from the top of the repository, and see that git does not ignore it"
            yield Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer)


def check_fixtures(
    source: Source, cases_file: str, references: Sequence[Reference]
) -> Iterator[Problem]:
    """Warn of missing fixtures. The file may be a skill's own, and its other cases can run."""
    yield from check_inputs(source, references)
    fixtures = [reference.name for reference in references if reference.kind == "fixture"]
    missing = [name for name in fixtures if not find_fixture(source, name, cases_file)]
    if missing:
        yield Problem(
            Code.UNKNOWN_REFERENCE,
            f"{cases_file} names files that are not there, "
            f"so those cases cannot run: {some(missing, 3)}",
            "add them, or take them out of `files`",
            ("cases_file",),
            severity="warning",
        )


def check_subject_path(suite: Document, name: str, path: Document) -> Iterator[Problem]:
    """Check that the path `name` has the steps that the suite's cases name.

    A missing step is only a warning: a commit that removes one should show as a case that fails.
    """
    if is_chain(path):
        message = f"{name} is a chain, and has no walk"
        hint = "name a path with steps"
        yield Problem(Code.UNKNOWN_REFERENCE, message, hint, ("subject", "path"))
        return
    steps = [step["id"] for step in expand_steps(path)]

    def check_step(step: str, pointer: Pointer, *, on_key: bool) -> Iterator[Problem]:
        if step not in steps:
            yield Problem(
                Code.UNKNOWN_REFERENCE,
                f"{name} has no step `{step}`",
                f"its steps are {some(steps)}",
                ("cases_file",) if "cases_file" in suite else pointer,
                on_key=on_key,
                severity="warning",
            ).suggest(step, steps)

    for route in _VISIT_ROUTES:
        for pointer, step in select_text(suite, route):
            yield from check_step(step, pointer, on_key=False)
    for pointer, reports in select(suite, "cases.*.reports"):
        for step in reports:
            yield from check_step(step, (*pointer, step), on_key=True)
