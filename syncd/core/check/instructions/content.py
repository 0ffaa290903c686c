"""Checks one file of instructions by itself, and lists what it names outside itself."""

from collections.abc import Iterator
from json import detect_encoding
from typing import Any

from syncd.base.codes import Code
from syncd.core.check.instructions.characters import check_characters
from syncd.core.check.instructions.wording import make_warning, name_clients
from syncd.core.definitions.instructions.generated import is_generated, strip_generated
from syncd.core.definitions.instructions.kinds import (
    CLIENTS,
    SCOPE_KEYS,
    InstructionFile,
    read_instruction_file,
)
from syncd.core.definitions.instructions.mentions import Mention, list_imports, list_links
from syncd.core.definitions.instructions.skill_faults import (
    CLAUDE_DESCRIPTION_LENGTH,
    list_skill_faults,
)
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.formats.problems import MAX_PROBLEMS, Place, Problem, Unreadable
from syncd.core.formats.text import decode_loosely


def summarise_content(path: str, content: bytes) -> Summary:
    """Return a file's own faults, and its references of the kinds `link`, `import` and `glob`."""
    text = decode_loosely(content)
    if is_generated(text):
        return Summary([], [])
    text = strip_generated(text, keep_lines=True)
    problems = list(check_characters(text))
    try:
        file = read_instruction_file(path, text)
    except Unreadable:  # The catalog reports it.
        return Summary(problems, [])
    problems += _check_description(file)
    if file.kind.role == "skill":
        problems += _check_skill(file, content)
    problems += _check_readers(file, content)
    return Summary(problems, _list_references(file, text))


def pack_mention(kind: str, mention: Mention) -> Reference:
    """Put a mention in a reference's pointer, since the memo stores only a Summary."""
    return Reference(kind, mention.path, (*mention.place, mention.before, mention.after))


def unpack_mention(reference: Reference) -> Mention:
    pointer: list[Any] = list(reference.pointer)
    line, column, end_column, before, after = pointer
    return Mention(reference.name, Place(line, column, end_column), before, after)


def _check_description(file: InstructionFile) -> Iterator[Problem]:
    front = file.front_matter
    place = Place(front.find_line("description"))
    field = front.spellings.get("description")
    if field and field.is_cut_by_yaml and file.kind.scope_key != "globs":
        message = "clients cut this description short at ` #`, which starts a comment in YAML"
        yield make_warning(
            Code.LIKELY_MISTAKE, message, "put the description in double quotes", place
        )
    length = len(file.description) + len(front.get_text("when_to_use"))
    is_listed = "claude" in file.kind.clients and file.kind.role in ("skill", "command")
    if is_listed and length > CLAUDE_DESCRIPTION_LENGTH:
        message = (
            f"Claude Code lists only {CLAUDE_DESCRIPTION_LENGTH:,} characters "
            "of `description` and `when_to_use`"
        )
        hint = f"they have {length:,}; move the detail into the body"
        yield make_warning(Code.CLIENT_LIMIT, message, hint, place)


def _check_skill(skill: InstructionFile, content: bytes) -> Iterator[Problem]:
    # One that lies where no client looks is there to be installed for any.
    readers = skill.kind.clients or CLIENTS
    for fault in list_skill_faults(skill, content):
        clients = [client for client in fault.rejected_by if client in readers]
        if clients:
            message = f"{name_clients(clients)} would leave this skill out, as {fault.cause}"
        elif fault.breaks_standard:
            message = f"a strict client would reject this skill, as {fault.cause}"
        else:
            continue
        yield make_warning(Code.INVALID_SKILL, message, fault.remedy, Place(fault.line))


def _check_readers(file: InstructionFile, content: bytes) -> Iterator[Problem]:
    is_utf_8 = detect_encoding(content).startswith("utf-8")
    if file.kind.clients and file.kind.role != "skill" and not is_utf_8:
        message = "most clients read only UTF-8, and would garble this file"
        yield make_warning(Code.NOT_READ, message, "save it as UTF-8", Place(1))
    is_stray = file.kind.role == "document" and not file.path.endswith("/README.md")
    if is_stray and "/.cursor/rules/" in f"/{file.path}":
        message = "Cursor reads only .mdc files in this folder"
        yield make_warning(Code.NOT_READ, message, "end its name with .mdc", Place(1))


def _list_references(file: InstructionFile, text: str) -> list[Reference]:
    first_line = file.front_matter.body_line
    links = list_links(file.body, first_line)[:MAX_PROBLEMS]
    imports = list_imports(file.body, first_line)[:MAX_PROBLEMS]
    references = [pack_mention("link", link) for link in links]
    references += [pack_mention("import", found) for found in imports]
    if not file.always_applies:
        for glob in file.globs:
            references.append(pack_mention("glob", Mention(glob, _find_glob(file, glob, text))))
    return references


def _find_glob(file: InstructionFile, glob: str, text: str) -> Place:
    front = file.front_matter
    keys = [key for key in front.spellings if glob in front.spellings[key].written]
    scope_keys = [key for key in keys if key in SCOPE_KEYS]
    first = front.find_line(scope_keys[0]) if scope_keys else 1
    lines = text.split("\n", front.body_line)[first - 1 : front.body_line]
    for number, line in enumerate(lines, first):
        if glob in line:
            column = line.index(glob) + 1
            return Place(number, column, column + len(glob))
    return Place(first)
