"""What there is to export: rules, skills, commands and subagents, in no client's format."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from syncd.base.canonical import hash_values
from syncd.base.wording import numbered, unaccented
from syncd.core.check.catalog import Catalog
from syncd.core.check.entry import Entry
from syncd.core.definitions.chains.model import is_chain
from syncd.core.definitions.documents import Document
from syncd.core.definitions.instructions.globs import convert_glob
from syncd.core.definitions.instructions.kinds import (
    DOCUMENT,
    InstructionFile,
    Kind,
    read_instruction_file,
)
from syncd.core.definitions.instructions.section import strip_init_section
from syncd.core.definitions.instructions.skill_faults import MAX_NAME_LENGTH
from syncd.core.export.tree import AuthoredFiles

Role = Literal["rule", "skill", "command", "subagent"]

_ROOM_FOR_A_NUMBER = 4
_PERSONAL_FILE = "CLAUDE.local.md"

_HOW_TO_WALK = """\
This work follows the syncd path `{name}`. Do not infer a workflow of your own.

1. Before your first edit, call the `start` tool of the `syncd` MCP server, \
with the path `{name}`. If a walk is already under way, call `next` instead.
2. Do the step that it gives you, and report it with `done`. The reply is the next step.
3. Go on until the walk completes. If it waits for a person, tell the user and stop.

Without the tools, run `syncd start {name}`, `syncd next` and `syncd done STEP`.
"""
_HOW_TO_CLAIM = """\
This work follows the syncd chain `{name}`. Do not infer a workflow of your own.

1. Call the `start` tool of the `syncd` MCP server, with the path `{name}`, unless it has begun.
2. Take a contract with `claim`, do it, and report it with `done`.
3. Go on until none is ready. If one waits for a person, tell the user and stop.

Without the tools, run `syncd start {name}`, `syncd claim` and `syncd done CONTRACT`.
"""


class Item(NamedTuple):
    """One directive or path. A rule with no `applies_to` always applies."""

    role: Role
    name: str  # Valid for a skill, and so for any client's file.
    definition: str  # The name that syncd knows it by.
    description: str
    text: str
    file: str  # Where the text is. Its links start from there.
    kind: Kind = DOCUMENT
    known_as: str | None = None  # The name by which people invoke it, in any version.
    holders: tuple[str, ...] = ()  # The files in which a client would find it as it is.
    applies_to: tuple[str, ...] = ()
    is_manual: bool = False
    fields: Mapping[str, Any] = {}  # What else its front matter says.
    skill_files: Mapping[str, str] = {}  # Their real paths, by their names in its folder.


def list_items(catalog: Catalog, tree: AuthoredFiles) -> list[Item]:
    """List what can be exported, each with a name that no other of its sort has."""
    items = []
    for entry in sorted(catalog.entries, key=_rank_entry):
        if entry.left_out:
            continue
        if entry.kind == "path":
            items.append(_describe_path(entry, catalog.document(entry)))
        elif entry.kind == "directive":
            items += _describe_directive(entry, catalog.document(entry), tree)
    return _make_names_unique(items)


def _rank_entry(entry: Entry) -> tuple[bool, str, str]:
    """Where names clash, the repository's own definition keeps its name, and not a library's."""
    return entry.library is not None, entry.kind, entry.name


def _describe_path(entry: Entry, path: Document) -> Item:
    steps = _HOW_TO_CLAIM if is_chain(path) else _HOW_TO_WALK
    purpose = path.get("description", "").strip()
    if purpose[-1:].isalnum():
        purpose += "."
    return Item(
        role="skill",
        name=_convert_name(entry.name),
        definition=entry.name,
        description=f"{purpose} Use this to start the workflow {entry.name}.".strip(),
        text=steps.format(name=entry.name),
        file=entry.file,
    )


def _describe_directive(entry: Entry, directive: Document, tree: AuthoredFiles) -> Iterator[Item]:
    linked = _read_linked_file(entry, tree)
    role = _choose_role(entry, directive, linked)
    if role is None or (linked and linked.kind.pattern == _PERSONAL_FILE):
        return
    globs = () if directive.get("always_applies") else directive.get("applies_to", ())
    item = Item(
        role=role,
        name=_convert_name(entry.name),
        definition=entry.name,
        description=directive.get("description", ""),
        text=directive.get("instructions") or directive.get("description", ""),
        file=entry.file,
        applies_to=tuple(pattern for glob in globs for pattern in convert_glob(glob)),
        is_manual=directive.get("manual_only", False),
    )
    if linked is None or entry.attachment is None:
        yield item
        return

    holders = (entry.attachment.file, *entry.copies)
    if role == "rule" and linked.kind.role not in ("rule", "instructions"):
        holders = ()  # A client that has it as a skill does not load it unasked.
    if entry.library:
        holders = ()  # No client looks in a library's copy.
    known_as = None
    if role != "rule" and role == linked.kind.role:
        known_as = linked.name
    folder = posixpath.dirname(linked.path)
    files = {file: tree.resolve(posixpath.join(folder, file)) for file in entry.attachment.others}
    yield item._replace(
        name=_convert_name(known_as or entry.name),
        known_as=known_as,
        text=linked.body,
        file=entry.attachment.file,
        kind=linked.kind,
        holders=holders,
        fields=linked.unread,
        skill_files={file: real for file, real in files.items() if real},
    )


def _read_linked_file(entry: Entry, tree: AuthoredFiles) -> InstructionFile | None:
    if entry.attachment is None:
        return None
    text = strip_init_section(tree.read(entry.attachment.file) or "")
    return read_instruction_file(entry.attachment.path, text)


def _choose_role(entry: Entry, directive: Document, linked: InstructionFile | None) -> Role | None:
    """Return None for a plain step, which reaches an agent through its walk."""
    kind = linked.kind if linked else DOCUMENT
    is_manual = directive.get("manual_only")
    if directive.get("always_applies") and not is_manual:
        return "rule"
    if kind.role in ("skill", "command", "subagent"):
        return kind.role
    if is_manual:
        return "command"
    if directive.get("applies_to"):
        return "rule"
    # What a model loads when the description fits its task is a skill, by any other name.
    return "skill" if entry.is_included or kind is not DOCUMENT else None


def _convert_name(name: str) -> str:
    """Return a valid name for a skill: lower-case letters and digits, with single hyphens."""
    valid = "-".join(re.findall(r"[a-z0-9]+", unaccented(name)))
    return valid[:MAX_NAME_LENGTH].rstrip("-") or f"item-{hash_values(name)[:8]}"


def _make_names_unique(items: list[Item]) -> list[Item]:
    """Number the names that clash. Skills and commands share theirs, and real skills go first."""
    taken: set[tuple[str, str]] = set()
    named = []
    for item in sorted(items, key=lambda item: item.kind.role != "skill"):
        sort = "skill" if item.role == "command" else item.role
        name = item.name
        if (sort, name) in taken:
            stem = name[: MAX_NAME_LENGTH - _ROOM_FOR_A_NUMBER].rstrip("-")
            name = next(free for free in numbered(stem, "{}-{}") if (sort, free) not in taken)
        taken.add((sort, name))
        named.append(item._replace(name=name))
    return named
