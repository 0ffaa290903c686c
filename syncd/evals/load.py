"""Finds a suite in a revision by its name."""

import re
from collections.abc import Collection

from syncd.base.codes import Code
from syncd.base.errors import Refusal
from syncd.base.hints import Call, Hint
from syncd.base.wording import nearest
from syncd.evals.histories import split_history
from syncd.evals.suite import Suite
from syncd.repo.lookup import split_kind, suggest_name
from syncd.repo.revision import Revision


def resolve_suite_name(typed: str, known: list[str]) -> str:
    """Return the suite that the user named, as NAME or suite:NAME."""
    _, name = split_kind(typed, ("suite",))
    if name in known:
        return name
    # The user may have typed the suite's file.
    stem = re.sub(r"\.(ya?ml|md|json)$", "", name.rpartition("/")[2])
    look = Hint(
        Call("list", "suites"),
        " shows what there is",
        for_agent="`find` searches the suites by words",
    )
    hint = suggest_name(stem, known, look)
    raise Refusal(Code.NOT_FOUND, f"there is no suite `{name}`", hint)


def names_case(typed: str, suites: Collection[str]) -> bool:
    """Return whether this is meant as SUITE/CASE. It may also be a file, such as evals/a.yaml."""
    history, slash, case = typed.removeprefix("suite:").partition("/")
    suite, _ = split_history(history)
    if not slash or suite in suites:
        return bool(slash)
    return not case.endswith((".yaml", ".yml", ".md")) and nearest(suite, suites) is not None


def load_suite(revision: Revision, name: str) -> Suite:
    """Return a suite that the revision has. Raises Refusal if it is broken or has no subject."""
    fault = revision.broken("suite").get(split_history(name)[0])
    if not fault:
        return Suite(revision, name)
    check = Call("check")
    if not revision.is_work_tree:
        check = check.with_options(rev=(revision.commit or "HEAD")[:10])
    message = f"the suite {name} cannot run: {fault}"
    raise Refusal(Code.BROKEN_DEFINITION, message, Hint(check, " shows what to mend"))


def find_runnable_suite(revision: Revision, name: str) -> Suite | None:
    """Return the suite, or None if it is absent, broken or without a subject."""
    if split_history(name)[0] not in revision.names("suite"):
        return None
    try:
        return Suite(revision, name)
    except Refusal:
        return None
