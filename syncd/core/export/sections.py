"""The marked sections of AGENTS.md and its like, for clients that have no files for rules."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from syncd.base.wording import clipped
from syncd.core.definitions.instructions.generated import mark_file, mark_section
from syncd.core.export.formats.fields import describe
from syncd.core.export.items import Item
from syncd.core.export.outputs import Output
from syncd.core.export.readers import AGENTS_FILE, OVERRIDE_FILE, Readers
from syncd.core.export.tree import AuthoredFiles, list_folders_above

INDEX_FOLDER = ".agents/syncd"

_ORIGIN = "the rules"
_INDEX_HEADING = """\
## More rules

Read each of these files when its line says so, and follow it. Paths are from the top of the \
repository.
"""


@dataclass
class _Section:
    texts: dict[str, str] = field(default_factory=dict)  # By the rule's name.
    index: list[str] = field(default_factory=list)
    clients: set[str] = field(default_factory=set)
    has_index_file: bool = False


class Sections:
    """Collects the sections, by the real paths of their files."""

    def __init__(self, tree: AuthoredFiles, readers: Readers) -> None:
        self._tree = tree
        self._readers = readers
        self._sections: dict[str, _Section] = defaultdict(_Section)

    @property
    def files(self) -> list[str]:
        return sorted(self._sections)

    def add_text(self, path: str, item: Item, text: str, clients: Collection[str]) -> None:
        self._open(path, clients).texts[item.name] = text

    def add_pointer(self, path: str, item: Item, target: str, clients: Collection[str]) -> None:
        when = "Before any work"
        if item.applies_to:
            when = f"Before you work on files that match {_list_patterns(item.applies_to)}"
        line = f"- {when}, read {_as_code(target)}: {clipped(describe(item), 120)}\n"
        # In a file that a client expands, `@` would begin an import.
        self._open(path, clients).index.append(line.replace(" @", " \\@"))

    def list_outputs(self) -> Iterator[tuple[str, Output]]:
        for path in self.files:
            section = self._sections[path]
            yield path, Output("section", self._format(path).encode(), _ORIGIN)
            if section.has_index_file:
                text = mark_file("", _format_index(section), _ORIGIN, section.clients)
                yield _name_index_file(path), Output("file", text.encode(), _ORIGIN)

    def shrink_for_codex(self) -> set[str]:
        """Drop the longest rules until Codex would read the rest, and return their names."""
        dropped: set[str] = set()
        for codex_files in self._list_codex_groups():
            self._move_index_to_file(codex_files)
            dropped |= self._drop_longest(codex_files)
        return dropped

    def list_cut_off(self) -> list[str]:
        """List the files whose section lies past Codex's limit, however short it is made."""
        groups = self._list_codex_groups()
        limit = self._readers.codex_limit
        too_long = {
            path
            for codex_files in groups
            if self._measure(codex_files) > limit
            for path in codex_files
        }
        return sorted(too_long & set(self._sections))

    def _move_index_to_file(self, codex_files: list[str]) -> None:
        """Keep a long index from crowding out the rules that always apply."""
        limit = self._readers.codex_limit
        for section in self._list_sections(codex_files):
            is_long = len(_format_index(section).encode()) > limit // 8
            if is_long and self._measure(codex_files) > limit:
                section.has_index_file = True

    def _drop_longest(self, codex_files: list[str]) -> set[str]:
        excess = self._measure(codex_files) - self._readers.codex_limit
        sections = self._list_sections(codex_files)
        sizes = [
            (len(text.encode()), name)
            for section in sections
            for name, text in section.texts.items()
        ]
        dropped = set()
        for size, name in sorted(sizes, reverse=True):
            if excess <= 0:
                break
            for section in sections:
                section.texts.pop(name, None)
            dropped.add(name)
            excess -= size
        return dropped

    def _list_sections(self, paths: list[str]) -> list[_Section]:
        return [self._sections[path] for path in paths if path in self._sections]

    def _open(self, path: str, clients: Collection[str]) -> _Section:
        section = self._sections[self._tree.resolve(path) or path]
        section.clients.update(clients)
        return section

    def _format(self, path: str) -> str:
        section = self._sections[path]
        parts = list(section.texts.values())
        if section.has_index_file:
            file = _as_code(_name_index_file(path))
            parts.append(
                f"Before any work, read {file}. It says which rules apply to which files.\n"
            )
        elif section.index:
            parts.append(_format_index(section))
        return mark_section("\n".join(parts), section.clients)

    def _list_codex_groups(self) -> list[list[str]]:
        """List the files that Codex joins, for each folder that it may be started in."""
        paths = {*self._tree.nodes, *self._sections}
        names = (AGENTS_FILE, OVERRIDE_FILE)
        ends = sorted(path for path in paths if posixpath.basename(path) in names)
        return [list(map(self._find_codex_file, list_folders_above(end))) for end in ends]

    def _find_codex_file(self, folder: str) -> str:
        name = OVERRIDE_FILE if self._tree.has(folder + OVERRIDE_FILE) else AGENTS_FILE
        return self._tree.resolve(folder + name) or folder + name

    def _measure(self, codex_files: list[str]) -> int:
        texts = [(self._tree.read(path) or "").rstrip("\n") + "\n\n" for path in codex_files]
        texts += [self._format(path) for path in codex_files if path in self._sections]
        # With room for a checkout that ends its lines with CRLF.
        return sum(len(text.encode()) + text.count("\n") for text in texts)


def _format_index(section: _Section) -> str:
    return f"{_INDEX_HEADING}\n{''.join(section.index)}"


def _name_index_file(path: str) -> str:
    stem = posixpath.basename(path).removesuffix(".md").lower()
    return f"{INDEX_FOLDER}/{stem}-index.md"


def _list_patterns(patterns: tuple[str, ...]) -> str:
    wanted = [_as_code(pattern) for pattern in patterns if not pattern.startswith("!")]
    excepted = [_as_code(pattern[1:]) for pattern in patterns if pattern.startswith("!")]
    words = " or ".join(wanted)
    return f"{words} but not {' or '.join(excepted)}" if excepted else words


def _as_code(text: str) -> str:
    text = text.replace("\n", " ")
    return f"`` {text} ``" if "`" in text else f"`{text}`"
