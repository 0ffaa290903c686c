"""Links definitions to each other: duplicate names, unknown references and parent cycles."""

from bisect import bisect
from collections.abc import Callable, Collection, Mapping

from syncd.base.codes import Code
from syncd.base.cycles import describe_cycle, find_parent_cycles
from syncd.base.wording import nearest, some
from syncd.core.check.entry import EntriesByName, Entry
from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.layout import Layout
from syncd.core.definitions.libraries.pins import split_name
from syncd.core.definitions.parsed import Reference
from syncd.core.formats.problems import MAX_SUGGESTIONS, Fix, Problem

_NEIGHBOURS = 100

ListNames = Callable[[str], Collection[str]]  # By kind.


def link_entries(
    entries: list[Entry],
    layout: Layout,
    configured: Mapping[str, Collection[str]],
    other_names: Mapping[str, str],
    list_names: ListNames | None = None,
) -> EntriesByName:
    """Index the entries by name, and add what is wrong with their references to their problems.

    `configured` has the names of services, models and agents, unless they are too broken to say.
    `other_names` leads from a name that an included file could have to the one that it has.
    `list_names` has the names that a hint may suggest, if the entries are only some of them.
    """
    names = _index_names(entries)
    list_names = list_names or names.__getitem__
    checker = _ReferenceChecker(names, layout, configured, other_names, list_names)
    for entry in entries:
        for reference in entry.references:
            lack = checker.explain_lack(entry, reference)
            if lack:
                entry.left_out = lack
                continue
            problem = checker.check(entry, reference)
            if problem:
                entry.problems.append(problem)
    _report_parent_cycles(names["directive"])
    return names


class _ReferenceChecker:
    def __init__(
        self,
        names: EntriesByName,
        layout: Layout,
        configured: Mapping[str, Collection[str]],
        other_names: Mapping[str, str],
        list_names: ListNames,
    ) -> None:
        self._list_names = list_names
        self._names = names
        self._layout = layout
        self._configured = configured
        self._other_names = other_names
        self._suggestions: dict[tuple[str, str], str | None] = {}

    def explain_lack(self, entry: Entry, reference: Reference) -> str | None:
        """Say what a library's definition names that no library brings with it.

        That is no error, or one such definition would keep all the others from being used.
        """
        if entry.library is None:
            return None
        kind, name, _ = reference
        if kind in self._configured and name not in self._configured[kind]:
            return f"`{entry.name}` needs the {kind} `{name}`, under `{kind}s` in .syncd.yaml"
        written = name.partition(".")[2]
        if kind in self._names and "." in written:
            return f"`{entry.name}` uses `{written}`, and a library's own libraries are not copied"
        return None

    def check(self, entry: Entry, reference: Reference) -> Problem | None:
        kind, name, pointer = reference
        if kind in self._configured and name not in self._configured[kind]:
            advice = f"add it under `{kind}s` in .syncd.yaml"
            return self._suggest(reference, self._configured[kind], _report(reference, advice))
        if kind not in self._names:
            return None

        target = self._names[kind].get(name)
        if target is None and kind == "directive" and name in self._other_names:
            actual = self._names[kind][self._other_names[name]]
            hint = f"that file is the directive `{actual.name}`, in {actual.file}; use this name"
            return _report(reference, hint, Fix("respell", name, actual.name))
        if target is None:
            return self._suggest(reference, self._list_names(kind), self._advise(reference))
        if target.is_user and not entry.is_user and entry.kind != "suite":
            message = f"`{name}` is a user {kind}, and a core {entry.kind} cannot refer to it"
            hint = f"move {target.file} out of user/, or move this file in"
            return Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer)
        return None

    def _suggest(self, reference: Reference, known: Collection[str], problem: Problem) -> Problem:
        kind, name, _ = reference
        if (kind, name) not in self._suggestions and len(self._suggestions) < MAX_SUGGESTIONS:
            self._suggestions[kind, name] = nearest(name, _shortlist_names(name, known))
        return problem.respell(name, self._suggestions.get((kind, name)))

    def _advise(self, reference: Reference) -> Problem:
        """Say how to supply a definition that does not exist."""
        kind, name, pointer = reference
        library, own_name = split_name(name)
        if library and library not in self._layout.libraries:
            hint = f"no library `{library}` is pinned in .syncd.yaml; `syncd library add` adds one"
            return _report(reference, hint)
        is_a_step = pointer[0] == "steps" and "edits" not in pointer
        if kind == "directive" and is_a_step and name in self._list_names("path"):
            hint = f"`{name}` is a path; to call it, write the step as `path: {name}`"
            return _report(reference, hint)
        for other_kind in KINDS:
            if name in self._list_names(other_kind):
                hint = f"`{name}` is a {other_kind}, and a {kind} is needed here"
                return _report(reference, hint)
        if library:
            hint = f"the library `{library}` has no {kind} `{own_name}`; name one that it has"
            return _report(reference, hint)
        for other_library in self._layout.libraries:
            if f"{other_library}.{name}" in self._list_names(kind):
                return _report(reference, "").respell(name, f"{other_library}.{name}")
        file = self._layout.file_for(kind, name)
        hint = f"create {file} and `git add` it, or remove this reference"
        return _report(reference, hint, Fix("create", kind, file))


def _report(reference: Reference, hint: str, fix: Fix | None = None) -> Problem:
    kind, name, pointer = reference
    return Problem(Code.UNKNOWN_REFERENCE, f"there is no {kind} `{name}`", hint, pointer, fix=fix)


def _shortlist_names(name: str, known: Collection[str]) -> Collection[str]:
    """Of very many names, keep those that start or end most like this. A typo spares one end."""
    if len(known) <= 10 * _NEIGHBOURS:
        return known
    backwards = _list_neighbours(name[::-1], [each[::-1] for each in known])
    return {*_list_neighbours(name, known), *(each[::-1] for each in backwards)}


def _list_neighbours(name: str, known: Collection[str]) -> list[str]:
    ordered = sorted(known)
    start = max(bisect(ordered, name) - _NEIGHBOURS // 2, 0)
    return ordered[start : start + _NEIGHBOURS]


def _index_names(entries: list[Entry]) -> EntriesByName:
    names: EntriesByName = {kind: {} for kind in KINDS}
    duplicates: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        first = names[entry.kind].setdefault(entry.name, entry)
        if first is not entry:
            duplicates.setdefault((entry.kind, entry.name), [first]).append(entry)
    for namesakes in duplicates.values():
        _report_duplicates(namesakes)
    return names


def _report_duplicates(namesakes: list[Entry]) -> None:
    hint = "a file's stem is its name; rename one of them"
    for entry in namesakes:
        others = some([other.file for other in namesakes if other is not entry])
        message = f"the {entry.kind} `{entry.name}` is also defined in {others}"
        entry.problems.append(Problem(Code.DUPLICATE_NAME, message, hint))


def _report_parent_cycles(directives: dict[str, Entry]) -> None:
    parents = {
        name: reference.name
        for name, entry in directives.items()
        for reference in entry.references
        if reference.pointer[0] == "parent"
    }
    hint = "remove `parent` from one of these directives"
    for cycle in find_parent_cycles(parents):
        for start, name in enumerate(cycle):
            message = f"`{name}` is its own ancestor: {describe_cycle(cycle, start)}"
            directives[name].problems.append(Problem(Code.CYCLE, message, hint, ("parent",)))
