"""What to tell a user of the faults in a library, which are not theirs to mend."""

from collections.abc import Iterable

from syncd.base.codes import Code
from syncd.core.check.entry import EntriesByName, Entry
from syncd.core.formats.problems import Problem


def keep_errors(library: str, problems: Iterable[Problem]) -> list[Problem]:
    """Drop the warnings about one of a library's files, and say where an error can be mended."""
    errors = []
    for problem in problems:
        if problem.code == Code.LIBRARY_EDITED:
            errors.append(problem)
        elif problem.severity == "error":
            where = f"this file is a copy, so change the library `{library}` and update it here"
            errors.append(problem._replace(hint=f"{problem.hint}; {where}"))
    return errors


def report_unserved_uses(entries: Iterable[Entry], names: EntriesByName) -> None:
    """A library's definition may be left out with no error, so what needs it must have one."""
    for entry in entries:
        if entry.library or not entry.left_out:
            continue
        for kind, name, pointer in entry.references:
            used = names.get(kind, {}).get(name)
            if used and used.library and used.left_out:
                message = f"the {kind} `{name}` is not served: {used.left_out}"
                hint = "supply what it lacks, or use another"
                entry.problems.append(Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer))
