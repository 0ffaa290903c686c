"""Compares a plan with the files that are there, and says what may be done about each."""

import posixpath
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from syncd.core.definitions.instructions import generated
from syncd.core.definitions.source import Source
from syncd.core.export.copies import digest_copy, parse_copies
from syncd.core.export.formats import FOLDERS
from syncd.core.export.outputs import Form, Output
from syncd.core.export.placement import SHARED_FILES, is_in_skill_or_subproject
from syncd.core.export.sections import INDEX_FOLDER
from syncd.core.export.tree import AuthoredFiles, list_folders_above
from syncd.core.formats.text import decode_loosely, decode_verbatim, encode_like, find_line_end

State = Literal["current", "missing", "stale", "orphaned", "edited", "blocked"]

# In these states a file holds something of a person's.
HANDS_OFF = ("edited", "blocked")


class Comparison(NamedTuple):
    path: str
    state: State
    form: Form
    skill: str | None
    wanted: Output | None


def list_output_folders(tree: AuthoredFiles) -> list[str]:
    """Return the real paths of the folders in which whole files are generated."""
    return sorted(set(filter(None, map(tree.resolve, [*FOLDERS, INDEX_FOLDER]))))


class EarlierExport:
    """What earlier exports left. `source` is the tree's, with any files that git ignores."""

    def __init__(self, source: Source, tree: AuthoredFiles) -> None:
        self._source = source
        self._tree = tree
        self._digests: dict[str, str] = {}  # Of the copies, as they were written.
        self._skills: dict[str, str] = {}
        self._forms: dict[str, Form] = {}
        for folder in list_output_folders(tree):
            self._find_files(folder)
        for path in self._list_shared_files():
            if generated.find_section(self._read(path)):
                self._forms[path] = "section"

    @cached_property
    def clients(self) -> set[str]:
        """The clients that they were for."""
        marked = [path for path, form in self._forms.items() if form != "copy"]
        return {name for path in marked for name in generated.list_marked_clients(self._read(path))}

    def compare(self, outputs: Mapping[str, Output]) -> list[Comparison]:
        comparisons = []
        for path in sorted({*outputs, *self._forms}):
            wanted = outputs.get(path)
            form = wanted.form if wanted else self._forms[path]
            skill = wanted.skill if wanted else self._skills.get(path)
            state = self._judge(path, form, wanted)
            comparisons.append(Comparison(path, state, form, skill, wanted))
        return comparisons

    def _judge(self, path: str, form: Form, wanted: Output | None) -> State:
        node = self._source.node(path)
        parents = [self._source.node(folder[:-1]) for folder in list_folders_above(path)[1:]]
        if any(parent and parent.kind != "folder" for parent in parents):
            return "blocked"
        if node is None or (node.kind == "folder" and not self._source.files(path)):
            return "missing"
        if node.kind != "file":
            return "blocked"
        content = self._source.read(path)
        if form == "copy":
            return self._judge_copy(path, content, wanted, is_executable=node.is_executable)
        return judge_text(content, form, wanted)

    def _judge_copy(
        self, path: str, content: bytes, wanted: Output | None, *, is_executable: bool
    ) -> State:
        digest = digest_copy(content)
        if wanted and digest == digest_copy(wanted.content):
            return "current" if is_executable == wanted.is_executable else "stale"
        if path not in self._digests:
            return "blocked"
        if digest != self._digests[path]:
            return "edited"
        return "stale" if wanted else "orphaned"

    def _find_files(self, folder: str) -> None:
        files = [path for path, node in self._source.files(folder).items() if node.kind == "file"]
        for path in files:
            parent, name = posixpath.split(path)
            is_in_skill = name in ("SKILL.md", generated.COPIES_FILE)
            is_in_place = (posixpath.dirname(parent) if is_in_skill else parent) == folder
            if not is_in_place or not generated.has_file_mark(self._read(path)):
                continue
            self._forms[path] = "file"
            if is_in_skill:
                self._skills[path] = parent
            if name == generated.COPIES_FILE:
                self._find_copies(parent)

    def _find_copies(self, skill: str) -> None:
        digests = parse_copies(self._read(f"{skill}/{generated.COPIES_FILE}"))
        for path in self._source.files(skill):
            digest = digests.get(path.removeprefix(skill + "/"))
            if digest:
                self._forms[path] = "copy"
                self._digests[path] = digest
                self._skills[path] = skill

    def _list_shared_files(self) -> Iterator[str]:
        for path in sorted({*self._tree.nodes, *SHARED_FILES}):
            if posixpath.basename(path) not in SHARED_FILES:
                continue
            if is_in_skill_or_subproject(path, self._tree):
                continue
            real = self._tree.resolve(path)
            node = self._source.node(real) if real else None
            if real and node and node.kind == "file":
                yield real

    def _read(self, path: str) -> str:
        return decode_loosely(self._source.read(path))


def judge_text(content: bytes, form: Form, wanted: Output | None) -> State:
    """Judge a file that has a mark, or a marked section, or should have."""
    try:
        text = decode_verbatim(content).replace("\r\n", "\n")
    except UnicodeDecodeError:
        return "blocked"
    if form == "section":
        section = generated.find_section(text)
        if section is None:
            return "missing"
        is_edited = section.is_edited
        text = text[section.start : section.end]
    elif generated.has_file_mark(text):
        is_edited = generated.is_file_edited(text)
    else:
        return "blocked"
    if is_edited:
        return "edited"
    if wanted is None:
        return "orphaned"
    return "current" if text.encode() == wanted.content else "stale"


def put_section(content: bytes, wanted: Output | None) -> bytes | None:
    """Return a file with its section replaced, added or taken out. None if nothing is left."""
    text = decode_verbatim(content)
    if wanted is None:
        rest = generated.strip_generated(text)
        return encode_like(rest, content) if rest.strip() else None
    newline = find_line_end(text)
    new = wanted.content.decode().replace("\n", newline)
    old = generated.find_section(text)
    if old:
        return encode_like(text[: old.start] + new + text[old.end :], content)
    if text:
        text += newline if text.endswith("\n") else newline * 2
    return encode_like(text + new, content)
