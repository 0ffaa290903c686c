"""Subjects: what answers a suite's cases. There is one file for each kind.

A new kind of subject touches:

1. a new file here, with a class that follows `Subject` in protocol.py;
2. one line of `_KINDS` below;
3. `subject` in schemas/suite.schema.json.

The agent lies above this package, in agents/subject/. So it comes with the revision, to which
operations/retry.py hands it.

Nothing else in syncd.evals or syncd.review asks which kind a subject is. syncd.core cannot import
these classes, so it takes every kind but a path to be like a command. One that differs also needs:

- a rule in core/definitions/suites/rules.py, if its cases have no `prompt`;
- its default in core/diff/suites.py, if it is deterministic;
- a reference in core/definitions/parse.py, if it names another definition.
"""

from collections.abc import Callable, Mapping

from syncd.core.definitions.documents import Document
from syncd.evals.subjects.command import CommandSubject
from syncd.evals.subjects.model import ModelSubject
from syncd.evals.subjects.path import PathSubject
from syncd.evals.subjects.protocol import Subject
from syncd.repo.revision import Revision

# By the key that names the kind in a suite's `subject`.
_KINDS: dict[str, Callable[[Revision, Document, Mapping[str, str]], Subject]] = {
    "model": ModelSubject,
    "command": CommandSubject,
    "path": PathSubject,
}


def build_subject(
    revision: Revision, suite: str, settings: Document, inputs: Mapping[str, str]
) -> Subject:
    """Build what a suite's `subject` names. `inputs` are the suite's files, with their ids."""
    if "agent" in settings:
        agent: Subject = revision.build_agent_subject(revision, suite, settings, inputs)
        return agent
    [kind] = settings.keys() & _KINDS.keys()  # The schema allows exactly one.
    return _KINDS[kind](revision, settings, inputs)
