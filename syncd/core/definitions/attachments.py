"""The files that a directive takes its text from: `instructions_file`, and a `skill` folder."""

import re
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.source import (
    OutsideRepository,
    Source,
    find_file_id,
    join_path,
    resolve,
)
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.text import decode

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
# A skill's own text, its cases and their results are not among its other files.
_TEXT_OR_EVALS = re.compile(r"^(SKILL\.md$|evals\.json$|evals/)|(^|/)iteration[-_]?\d+/")
# Nor, where the whole repository is one skill, are its hidden files and its definitions.
_REPOSITORY_FILE = re.compile(r"^\.|^([^/]+/)?(directives|paths|evals)/.*\.(ya?ml|results\.md)$")


class Attachment(NamedTuple):
    """A file that a definition names."""

    reference: Reference
    file: str  # Where the text is, with links followed.
    id: str
    others: dict[str, str]  # The ids of a skill's other files, by their names in its folder.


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
    return Attachment(reference, file, node.id, others)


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

    front_matter = _FRONT_MATTER.match(text)
    description = _read_description(front_matter[1] or "") if front_matter else None
    if front_matter is None or not description:
        message = f"{attachment.file} has no description in its front matter"
        hint = "start it with three lines: ---, description: ..., ---"
        raise _refuse(reference, Code.SCHEMA, message, hint)
    return {"description": description, "instructions": text[front_matter.end() :].lstrip("\n")}


def _list_skill_files(source: Source, skill: str) -> dict[str, str]:
    folder, _ = resolve(source, skill)
    ids = {}
    for path, node in sorted(source.files(folder).items()):
        name = path[len(folder) :].lstrip("/")
        if _TEXT_OR_EVALS.search(name) or (not folder and _REPOSITORY_FILE.search(name)):
            continue
        file_id = find_file_id(source, path, node)
        if file_id is not None:
            ids[name] = file_id
    return ids


def _read_description(front_matter: str) -> str | None:
    from syncd.core.formats.yaml.read import read_yaml

    try:
        fields, _ = read_yaml(front_matter)
    except Unreadable:
        # Agents accept a description that holds an unquoted colon, so many skills have one.
        line = re.search(r"^description:[ \t]*(\S.*)$", front_matter, re.MULTILINE)
        return line[1].strip() if line else None
    if not isinstance(fields, dict) or fields.get("description") is None:
        return None
    return str(fields["description"]).strip()


def _refuse(reference: Reference, code: str, message: str, hint: str) -> Unreadable:
    return Unreadable(Problem(code, message, hint, reference.pointer))
