"""Links definitions to each other: duplicate names, unknown references and parent cycles."""

from collections.abc import Collection, Mapping

from syncd.base.codes import Code
from syncd.base.cycles import cycles
from syncd.base.wording import nearest, some
from syncd.core.check.entry import Entry
from syncd.core.definitions.layout import Layout
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.paths.model import KINDS
from syncd.core.formats.problems import Problem

Names = dict[str, dict[str, Entry]]

# Each suggestion compares one name with all the others, which is too slow to do thousands of times.
_MOST_SUGGESTIONS = 50


def link(entries: list[Entry], layout: Layout, configured: Mapping[str, Collection[str]]) -> Names:
    """Adds to each entry's problems. `configured` has the services and models, unless they are too broken to say."""
    names = _names(entries)
    suggestions: dict[tuple[str, str], str | None] = {}

    def suggest(reference: Reference, known: Collection[str]) -> str | None:
        key = (reference.kind, reference.name)
        if key not in suggestions and len(suggestions) < _MOST_SUGGESTIONS:
            suggestions[key] = nearest(reference.name, known)
        return f"did you mean `{suggestions[key]}`?" if suggestions.get(key) else None

    for entry in entries:
        for reference in entry.references:
            kind, name, pointer = reference
            message = f"there is no {kind} `{name}`"
            if kind in configured and name not in configured[kind]:
                hint = (
                    suggest(reference, configured[kind]) or f"add it under `{kind}s` in .syncd.yaml"
                )
            elif kind not in names:
                continue
            elif name not in names[kind]:
                hint = suggest(reference, names[kind]) or _how_to_supply(reference, names, layout)
            elif names[kind][name].is_user and not entry.is_user and entry.kind != "suite":
                message = f"`{name}` is a user {kind}, and a core {entry.kind} cannot refer to it"
                hint = f"move {names[kind][name].file} out of user/, or move this file in"
            else:
                continue
            entry.problems.append(Problem(Code.UNKNOWN_REFERENCE, message, hint, pointer))
    _find_parent_cycles(names["directive"])
    return names


def _names(entries: list[Entry]) -> Names:
    names: Names = {kind: {} for kind in KINDS}
    clashes: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        first = names[entry.kind].setdefault(entry.name, entry)
        if first is not entry:
            clashes.setdefault((entry.kind, entry.name), [first]).append(entry)
    for (kind, name), group in clashes.items():
        for entry in group:
            others = some([other.file for other in group if other is not entry])
            message = f"the {kind} `{name}` is also defined in {others}"
            entry.problems.append(
                Problem(
                    Code.DUPLICATE_NAME, message, "a file's stem is its name; rename one of them"
                )
            )
    return names


def _how_to_supply(reference: Reference, names: Names, layout: Layout) -> str:
    if (stem := reference.name.rpartition("/")[2].partition(".")[0]) != reference.name:
        return f"a reference is a name, with no folder and no .yaml: `{stem}`"
    for kind, known in names.items():
        if reference.name in known:
            return f"`{reference.name}` is a {kind}, and a {reference.kind} is needed here"
    return f"create {layout.file_for(reference.kind, reference.name)} and `git add` it, or remove this reference"


def _find_parent_cycles(directives: dict[str, Entry]) -> None:
    parents = {
        name: reference.name
        for name, entry in directives.items()
        for reference in entry.references
        if reference.pointer[0] == "parent"
    }
    for cycle in cycles(parents):
        for place, name in enumerate(cycle):
            chain = [cycle[(place + offset) % len(cycle)] for offset in range(min(len(cycle), 20))]
            shown = " -> ".join([*chain, *(["..."] if len(cycle) > len(chain) else []), name])
            hint = "remove `parent` from one of these directives"
            directives[name].problems.append(
                Problem(Code.CYCLE, f"`{name}` is its own ancestor: {shown}", hint, ("parent",))
            )
