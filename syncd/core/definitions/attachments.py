"""The files that a directive takes its text from: `instructions_file`, and a `skill` folder."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.wording import printable
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.litter import is_litter
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.source import (
    Node,
    OutsideRepository,
    Source,
    join_path,
    resolve,
)
from syncd.core.formats.front_matter import read_front_matter
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.text import decode

# What a directive knows of its skill, and neither a walk nor a chain hands to an agent.
UNPINNED_SKILL_KEYS = ("skill_front_matter", "skill_executables")
# An agent that has been given a skill works the same whatever these say.
_FIELDS_FOR_FINDING_A_SKILL = ("name", "description", "license")
# A skill's own text, its cases and their results are not among its other files.
_TEXT_OR_EVALS = re.compile(r"^(SKILL\.md$|evals\.json$|evals/)|(^|/)iteration[-_]?\d+/")
# Nor, where the whole repository is one skill, are its hidden files and its definitions.
_REPOSITORY_FILE = re.compile(r"^\.|^([^/]+/)?(directives|paths|evals)/.*\.(ya?ml|results\.md)$")


class Attachment(NamedTuple):
    """A file that a definition names."""

    reference: Reference
    file: str  # Where the text is, with links followed.
    id: str  # Of the text, and of which of a skill's files can be run.
    others: dict[str, str]  # The ids of a skill's other files, by their names in its folder.
    executables: list[str]  # The names of those that can be run.


def find_attachment(source: Source, reference: Reference) -> Attachment:
    """Find the file that a reference names. Raises Unreadable."""
    is_skill = reference.kind == "skill"
    path = join_path(reference.name, "SKILL.md") if is_skill else reference.name
    try:
        file, node = resolve(source, path)
        if node is None or node.kind != "file":
            hint = "name it from the top of the repository, and `git add` it"
            raise _refuse(reference, Code.UNKNOWN_REFERENCE, f"there is no file `{path}`", hint)
        others = _list_skill_files(source, reference.name) if is_skill else {}
    except OutsideRepository:
        message = f"`{reference.name}` leads out of the repository"
        hint = "name a file inside it, from its top; links must stay inside too"
        raise _refuse(reference, Code.UNKNOWN_REFERENCE, message, hint) from None
    ids = {name: other.id for name, other in others.items()}
    executables = [name for name, other in others.items() if other.is_executable]
    attachment_id = hash_values(node.id, [*map(printable, executables)]) if executables else node.id
    return Attachment(reference, file, attachment_id, ids, executables)


def read_attachment(source: Source, attachment: Attachment) -> dict[str, Any]:
    """Return the keys that the file gives its directive. Raises Unreadable."""
    reference = attachment.reference
    try:
        text = decode(source.read(attachment.file))
    except Unreadable as error:
        problem = error.problem
        line = problem.place[0] if problem.place else 1
        message = f"{attachment.file}:{line}: {problem.message}"
        raise _refuse(reference, problem.code, message, problem.hint) from None
    if reference.kind != "skill":
        return {"instructions": text}

    front_matter = read_front_matter(text)
    description = front_matter.get_text("description")
    if not description:
        message = f"{attachment.file} has no description in its front matter"
        hint = "start it with three lines: ---, description: ..., ---"
        raise _refuse(reference, Code.SCHEMA, message, hint)
    return {
        "description": description,
        "instructions": front_matter.body,
        "skill_front_matter": front_matter.fields | {"description": description},
        "skill_executables": attachment.executables,
    }


def extract_skill_settings(directive: Document) -> Document:
    """Return what can change how an agent works with a skill, besides its text and files.

    It is empty for a skill with neither settings nor programs.
    """
    fields = omit_keys(directive.get("skill_front_matter", {}), *_FIELDS_FOR_FINDING_A_SKILL)
    settings = {"fields": fields, "executables": directive.get("skill_executables")}
    return {key: value for key, value in settings.items() if value}


def _list_skill_files(source: Source, skill: str) -> dict[str, Node]:
    folder, _ = resolve(source, skill)
    return dict(_walk_skill(source, folder, "", (folder,)))


def _walk_skill(
    source: Source, folder: str, prefix: str, entered: tuple[str, ...]
) -> Iterator[tuple[str, Node]]:
    """Yield a skill's files by name. `entered` are the folders that links led through to here."""
    for path, listed in sorted(source.files(folder).items()):
        name = prefix + path[len(folder) :].lstrip("/")
        is_repositorys = not folder and _REPOSITORY_FILE.search(name)
        if _TEXT_OR_EVALS.search(name) or is_repositorys or is_litter(name):
            continue
        target, node = resolve(source, path) if listed.kind == "link" else (path, listed)
        if node and node.kind == "file":
            yield name, node
        elif node and node.kind == "folder" and not _leads_back(target, entered):
            yield from _walk_skill(source, target, name + "/", (*entered, target))


def _leads_back(target: str, entered: tuple[str, ...]) -> bool:
    """Return whether a linked folder holds, or lies in, one whose files are listed already."""
    inside = f"/{target}/" if target else "/"
    outers = [f"/{folder}/" if folder else "/" for folder in entered]
    return any(inside.startswith(outer) or outer.startswith(inside) for outer in outers)


def _refuse(reference: Reference, code: str, message: str, hint: str) -> Unreadable:
    return Unreadable(Problem(code, message, hint, reference.pointer))
