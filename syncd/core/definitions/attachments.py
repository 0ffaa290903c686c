"""The files that a directive takes its text from: `instructions_file`, and a `skill` folder."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.wording import printable
from syncd.core.definitions.documents import Document, omit_keys
from syncd.core.definitions.instructions.generated import is_generated, strip_generated
from syncd.core.definitions.instructions.kinds import read_instruction_file
from syncd.core.definitions.instructions.reach import extract_reach
from syncd.core.definitions.instructions.section import strip_init_section
from syncd.core.definitions.litter import is_litter
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.source import (
    Node,
    OutsideRepository,
    Source,
    join_path,
    resolve,
)
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.text import decode

# `init` writes that import for Claude Code, and it says nothing that AGENTS.md does not.
_NO_INSTRUCTIONS = re.compile(r"(?:@(?:\.\.?/)*AGENTS\.md)?")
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

    @property
    def path(self) -> str:
        """The file as the definition names it, which says what kind of file it is."""
        if self.reference.kind == "skill":
            return join_path(self.reference.name, "SKILL.md")
        return join_path(self.reference.name)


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


def read_attachment(
    source: Source, attachment: Attachment, *, needs_description: bool = True
) -> dict[str, Any]:
    """Return the keys that the file gives its directive. Raises Unreadable.

    With `needs_description`, a skill must state one.
    """
    reference = attachment.reference
    try:
        text = strip_syncds_text(decode(source.read(attachment.file)))
        file = read_instruction_file(attachment.path, text)
    except Unreadable as error:
        raise _refuse_content(attachment, error.problem) from None
    keys = {"description": file.summary, "instructions": file.body} | extract_reach(file)
    if reference.kind != "skill":
        return keys

    if needs_description and not file.description:
        message = f"{attachment.file} has no description in its front matter"
        hint = "start it with three lines: ---, description: ..., ---"
        raise _refuse(reference, Code.SCHEMA, message, hint)
    return keys | {
        "skill_front_matter": file.front_matter.fields | {"description": file.summary},
        "skill_executables": attachment.executables,
    }


def read_whole_file(source: Source, attachment: Attachment) -> dict[str, Any]:
    """Like `read_attachment`, but any text will do, and its front matter is part of it.

    This is how a directive with a description of its own reads its `instructions_file`. Results
    and walks are recorded by that text, so it must stay as it is.
    """
    try:
        text = strip_generated(decode(source.read(attachment.file)))
    except Unreadable as error:
        raise _refuse_content(attachment, error.problem) from None
    try:
        reach = extract_reach(read_instruction_file(attachment.path, text))
    except Unreadable:
        reach = {}
    return {"instructions": text} | reach


def strip_syncds_text(text: str) -> str:
    """Remove the sections that `init` and `export` add to a person's file."""
    return strip_init_section(strip_generated(text))


def is_only_syncds_text(text: str) -> bool:
    """Return whether a file has nothing that a person wrote."""
    return is_generated(text) or bool(_NO_INSTRUCTIONS.fullmatch(strip_syncds_text(text).strip()))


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


def _refuse_content(attachment: Attachment, problem: Problem) -> Unreadable:
    line = problem.place[0] if problem.place else 1
    message = f"{attachment.file}:{line}: {problem.message}"
    return _refuse(attachment.reference, problem.code, message, problem.hint)


def _refuse(reference: Reference, code: str, message: str, hint: str) -> Unreadable:
    return Unreadable(Problem(code, message, hint, reference.pointer))
