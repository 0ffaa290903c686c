"""Checks a suite's tests of an agent against its subject, and against the names that they use."""

from collections.abc import Collection, Iterator, Sequence

from syncd.base.codes import Code
from syncd.base.wording import counted, did_you_mean
from syncd.core.definitions.documents import Document, select, skip_negations
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.suites.trigger_cases import count_trigger_cases, has_agent_subject
from syncd.core.formats.pointers import Pointer
from syncd.core.formats.problems import Problem
from syncd.core.formats.tool_calls import fold_skill_name

NAMED_KINDS = {"follows": "path", "skill_used": "skill"}
_USE_AN_AGENT = "give the suite `subject: {agent: NAME}`"


def summarise_agent_tests(suite: Document) -> Summary:
    """Return what the subject cannot be tested for, and the paths and skills that are named.

    These are warnings, since `eval --with` may bring another subject.
    """
    tests = _list_tests(suite)
    problems = list(_check_trigger_cases(suite))
    if not has_agent_subject(suite):
        has_folder = "command" in suite.get("subject", {})
        for (kind, _), pointer in tests.items():
            if kind == "follows" or (kind == "changes_only" and not has_folder):
                message = f"this subject cannot be tested for `{kind}`, so that will be an error"
                problems.append(_warn(Code.LIKELY_MISTAKE, message, _USE_AN_AGENT, pointer))
    references = [
        Reference(NAMED_KINDS[kind], name, pointer)
        for (kind, name), pointer in tests.items()
        # A command has skills of its own.
        if kind in NAMED_KINDS and has_agent_subject(suite)
    ]
    return Summary(problems, references)


def check_tested_names(
    references: Sequence[Reference], paths: Collection[str], skills: Collection[str]
) -> Iterator[Problem]:
    """Warn of unknown names. A commit that removes a path should show as a case that fails."""
    folded_skills = set(map(fold_skill_name, [*skills, *paths]))  # A skill may start a path.
    for kind, name, pointer in references:
        if kind == "path" and name not in paths:
            hint = did_you_mean(name, paths, "name a path with steps")
        elif kind == "skill" and fold_skill_name(name) not in folded_skills:
            hint = did_you_mean(name, skills, "name a directive, or a skill by the name it states")
        else:
            continue
        yield _warn(Code.UNKNOWN_REFERENCE, f"there is no {kind} `{name}`", hint, pointer)


def _check_trigger_cases(suite: Document) -> Iterator[Problem]:
    count = count_trigger_cases(suite)
    if not count:
        return
    pointer = ("cases_file",) if "cases_file" in suite else ("cases",)
    if not has_agent_subject(suite):
        message = (
            f"`should_trigger` is not tested in {counted(count, 'case')}, "
            "as only an agent chooses its skills"
        )
        yield _warn(Code.NOT_READ, message, _USE_AN_AGENT, pointer)
    elif not suite.get("directives"):
        message = "`should_trigger` needs a skill, and the suite names none"
        yield _warn(Code.LIKELY_MISTAKE, message, "list the skill under `directives`", pointer)


def _list_tests(suite: Document) -> dict[tuple[str, str], Pointer]:
    """Return where each test first stands, by its kind and the name that it uses."""
    tests: dict[tuple[str, str], Pointer] = {}
    for outer, written in select(suite, "cases.*.assertions.*"):
        pointer, assertion = skip_negations(written, outer)
        for kind in (*NAMED_KINDS, "changes_only"):
            if isinstance(assertion, dict) and kind in assertion:
                name = assertion[kind] if kind in NAMED_KINDS else ""
                place = ("cases_file",) if "cases_file" in suite else (*pointer, kind)
                tests.setdefault((kind, name), place)
    return tests


def _warn(code: Code, message: str, hint: str, pointer: Pointer) -> Problem:
    return Problem(code, message, hint, pointer, severity="warning")
