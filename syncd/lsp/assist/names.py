"""Which names belong at a place in a file, and which steps a path has."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from syncd.core.definitions.agents import list_agent_names
from syncd.core.definitions.constants import END, KINDS
from syncd.core.definitions.documents import select, select_text
from syncd.core.definitions.libraries.pins import qualify_name
from syncd.core.definitions.paths.build import default_step_id
from syncd.core.formats.pointers import KeyPath
from syncd.lsp.assist.cursor import Cursor, compile_match
from syncd.lsp.assist.facts import Facts

STEP_ROUTES = ("steps.*", "steps.*.directive", "steps.*.path")
_MAX_STEPS = 500


class Name(NamedTuple):
    """A name, and the definition whose description explains it, if there is one."""

    text: str
    kind: str
    source: tuple[str, str] | None = None


def list_names(kind: str, cursor: Cursor, facts: Facts) -> list[Name]:
    if kind in KINDS:
        # Among thousands of names, most are ruled out before anything is built for them.
        names = sorted(filter(compile_match(cursor.word_before), facts.list_names(kind)))
        return [Name(name, kind, (kind, name)) for name in names]
    if kind == "target":
        return [*list_own_steps(cursor).values(), Name(END, "step")]
    if kind == "step":
        return _list_other_steps(cursor, facts)
    return [Name(name, kind) for name in _list_ids(kind, cursor, facts)]


def list_own_steps(cursor: Cursor, *, with_cursor: bool = False) -> dict[KeyPath, Name]:
    """List the steps of the path that is being typed, each by the pointer to it.

    The value at the cursor may be half typed, so it counts only `with_cursor`.
    """
    if with_cursor:
        whole = cursor.scalar._replace(text=cursor.before + cursor.after)
        cursor = replace(cursor, others=[*cursor.others, whole])
    sources = {}
    for pointer, name in cursor.select(*STEP_ROUTES).items():
        sources[pointer[:2]] = ("path" if pointer[-1] == "path" else "directive", name)
    ids = {row: default_step_id(name) for row, (_, name) in sources.items()}
    ids |= {pointer[:2]: step_id for pointer, step_id in cursor.select("steps.*.id").items()}
    return {row: Name(step_id, "step", sources.get(row)) for row, step_id in ids.items()}


def list_near_files(cursor: Cursor, facts: Facts) -> list[str]:
    """List the files of the path that is being typed or tested, whose keys matter most."""
    sources = [step.source for step in list_all_steps(cursor, facts) if step.source]
    sources += [("path", name) for name in cursor.select("subject.path").values()]
    files = [facts.find_file(*source) for source in sources]
    return [file for file in files if file]


def _list_other_steps(cursor: Cursor, facts: Facts) -> list[Name]:
    steps = list_all_steps(cursor, facts)
    own = list_own_steps(cursor).get(cursor.pointer[:2])
    return [step for step in steps if step != own]


def list_all_steps(cursor: Cursor, facts: Facts) -> list[Name]:
    """List the steps of this path, or of the one that this suite tests, and those in its calls."""
    steps = list(list_own_steps(cursor).values())
    for path in cursor.select("subject.path").values():
        steps += _read_steps(path, facts, "")
    for step in steps:  # It grows, and the limit ends a circle of calls.
        if step.source and step.source[0] == "path" and len(steps) < _MAX_STEPS:
            steps.extend(_read_steps(step.source[1], facts, f"{step.text}."))
    return steps


def _read_steps(path: str, facts: Facts, prefix: str) -> Iterator[Name]:
    for _, written in select(facts.read("path", path), "steps.*"):
        step = written if isinstance(written, dict) else {"directive": written}
        kind = "path" if "path" in step else "directive"
        for _, name in select_text(step, kind):
            step_id = step.get("id", default_step_id(name))
            yield Name(f"{prefix}{step_id}", "step", (kind, qualify_name(name, path)))


def _list_ids(kind: str, cursor: Cursor, facts: Facts) -> list[str]:
    if kind == "agent":
        return list_agent_names(facts.config)
    if kind in ("model", "service"):
        return cursor.list_keys((f"{kind}s",)) or list(facts.config.get(f"{kind}s", ()))
    if kind == "contract":
        ids = cursor.select("contracts.*.id")
        return [name for pointer, name in ids.items() if pointer[:2] != cursor.pointer[:2]]
    if kind in ("requirement", "criterion"):
        route = "requirements.*.id" if kind == "requirement" else "acceptance_criteria.*.id"
        specification = facts.read("directive", cursor.find_value("specification"))
        specified = [name for _, name in select_text(specification, route)]
        return [*cursor.select(route).values(), *specified]
    return []
