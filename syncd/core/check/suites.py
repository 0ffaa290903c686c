"""What is wrong with a suite once the files and the path that it names are known."""

from collections.abc import Iterator, Sequence

from syncd.base.codes import Code
from syncd.base.wording import did_you_mean, some
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.documents import select, select_text
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.paths.build import full_steps
from syncd.core.definitions.paths.model import Document
from syncd.core.definitions.source import Source
from syncd.core.definitions.suites.fixtures import files_named, find_fixture
from syncd.core.formats.problems import Problem

_NAME_IT = "name it from the top of the repository, and see that git does not ignore it"


def missing_inputs(source: Source, references: Sequence[Reference]) -> Iterator[Problem]:
    for kind, name, pointer in references:
        if kind == "input" and not files_named(source, name):
            yield Problem(
                Code.UNKNOWN_REFERENCE,
                f"there is no file or folder `{name}` in the repository",
                _NAME_IT,
                pointer,
            )


def missing_fixtures(
    source: Source, cases_file: str, fixtures: Sequence[Reference]
) -> Iterator[Problem]:
    """Only a warning: the file may be a skill's own, and its other cases can run."""
    if missing := [one.name for one in fixtures if not find_fixture(source, one.name, cases_file)]:
        message = f"{cases_file} names files that are not there, so those cases cannot run: {some(missing, 3)}"
        hint = "add them, or take them out of `files`"
        yield Problem(Code.UNKNOWN_REFERENCE, message, hint, ("cases_file",), severity="warning")


def unknown_steps(suite: Document, name: str, path: Document) -> Iterator[Problem]:
    """Only warnings: a commit that removes a step should show as a case that fails."""
    if is_chain(path):
        yield Problem(
            Code.UNKNOWN_REFERENCE,
            f"{name} is a chain, and has no walk",
            "name a path with steps",
            ("subject", "path"),
        )
        return
    steps = [step["id"] for step in full_steps(path)]
    routes = ("cases.*.assertions.*.visits.*", "cases.*.assertions.*.not.visits.*")
    named = [
        (pointer, step, False) for route in routes for pointer, step in select_text(suite, route)
    ]
    named += [
        ((*at, step), step, True)
        for at, reports in select(suite, "cases.*.reports")
        for step in reports
    ]
    for pointer, step, on_key in named:
        if step not in steps:
            hint = did_you_mean(step, steps, f"its steps are {some(steps)}")
            at = ("cases_file",) if "cases_file" in suite else pointer
            yield Problem(
                Code.UNKNOWN_REFERENCE,
                f"{name} has no step `{step}`",
                hint,
                at,
                on_key,
                severity="warning",
            )
