"""The files that a directive takes its text from: `instructions_file`, and a `skill` folder."""

import re
from typing import Any, NamedTuple

from syncd.base.codes import Code
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.source import OutsideRepository, Source, resolve, under
from syncd.core.formats.problems import Problem, Unreadable
from syncd.core.formats.text import decode

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_NOT_THE_SKILLS = re.compile(r"^(SKILL\.md$|evals\.json$|evals/)|(^|/)iteration[-_]?\d+/")
# Where the whole repository is one skill.
_THE_REPOSITORYS = re.compile(r"^\.|^([^/]+/)?(directives|paths|evals)/.*\.(ya?ml|results\.md)$")


class Attachment(NamedTuple):
    reference: Reference
    file: str  # where the text is, with links followed
    id: str
    others: dict[str, str]  # a skill's other files, from their names in its folder to their ids


def find_attachment(source: Source, reference: Reference) -> Attachment:
    is_skill = reference.kind == "skill"
    named = under(reference.name, "SKILL.md") if is_skill else reference.name
    try:
        file, node = resolve(source, named)
        if node is None or node.kind != "file":
            hint = "name it from the top of the repository, and `git add` it"
            raise Unreadable(
                Problem(
                    Code.UNKNOWN_REFERENCE, f"there is no file `{named}`", hint, reference.pointer
                )
            )
        others = _skill_files(source, resolve(source, reference.name)[0]) if is_skill else {}
    except OutsideRepository:
        message = f"`{reference.name}` leads out of the repository"
        hint = "name a file inside it, from its top; links must stay inside too"
        raise Unreadable(
            Problem(Code.UNKNOWN_REFERENCE, message, hint, reference.pointer)
        ) from None
    return Attachment(reference, file, node.id, others)


def read_attachment(source: Source, attachment: Attachment) -> dict[str, Any]:
    """The keys that the file gives its directive."""
    try:
        text = decode(source.read(attachment.file))
    except Unreadable as error:
        problem = error.problem
        message = f"{attachment.file}:{(problem.place or [1])[0]}: {problem.message}"
        raise Unreadable(
            Problem(problem.code, message, problem.hint, attachment.reference.pointer)
        ) from None
    if attachment.reference.kind != "skill":
        return {"instructions": text}
    front = _FRONT_MATTER.match(text)
    description = _description(front.group(1) or "") if front else None
    if front is None or not description:
        hint = "start it with three lines: ---, description: ..., ---"
        message = f"{attachment.file} has no description in its front matter"
        raise Unreadable(Problem(Code.SCHEMA, message, hint, attachment.reference.pointer))
    return {"description": description, "instructions": text[front.end() :].lstrip("\n")}


def _skill_files(source: Source, folder: str) -> dict[str, str]:
    files = {}
    for path, node in sorted(source.files(folder).items()):
        name = path[len(folder) :].lstrip("/")
        if not _NOT_THE_SKILLS.search(name) and (folder or not _THE_REPOSITORYS.search(name)):
            target = resolve(source, path)[1] if node.kind == "link" else node
            if target and target.kind == "file":
                files[name] = target.id
    return files


def _description(front_matter: str) -> str | None:
    from syncd.core.formats.yaml.read import read_yaml

    try:
        fields = read_yaml(front_matter)[0]
    except Unreadable:
        # Agents accept skills whose description holds an unquoted colon, so many are written that way.
        line = re.search(r"^description:[ \t]*(\S.*)$", front_matter, re.MULTILINE)
        return line.group(1).strip() if line else None
    found = fields.get("description") if isinstance(fields, dict) else None
    return None if found is None else str(found).strip()
