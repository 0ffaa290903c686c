"""Plans every file of an export, from what people wrote and the list of clients."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from syncd.core.definitions.instructions.generated import mark_file
from syncd.core.export.copies import list_copies, map_skill_files
from syncd.core.export.formats.fields import name_lost_fields
from syncd.core.export.formats.file_format import Format
from syncd.core.export.items import Item
from syncd.core.export.outputs import Note, Output
from syncd.core.export.placement import (
    WITHOUT_MANUAL_SKILLS,
    Placement,
    choose_placements,
    list_placements,
    list_shared_files,
)
from syncd.core.export.readers import (
    AGENTS_FILE,
    CLAUDE_FILE,
    EXPORT_CLIENTS,
    OVERRIDE_FILE,
    Readers,
)
from syncd.core.export.relocate import Relocation
from syncd.core.export.sections import Sections
from syncd.core.export.tree import AuthoredFiles, list_folders_above


class Plan(NamedTuple):
    outputs: dict[str, Output]  # By their real paths.
    notes: list[Note]


class _Planner:
    """One try at a plan. `too_long` names the rules that Codex has no room for."""

    def __init__(
        self,
        items: list[Item],
        tree: AuthoredFiles,
        clients: Collection[str],
        new_files: set[str],
        too_long: set[str],
    ) -> None:
        self._outputs: dict[str, Output] = {}
        self._notes: list[Note] = []
        self._tree = tree
        self._clients = set(clients)
        self._readers = Readers(tree, new_files)
        self._too_long = too_long
        self._by_holder = {real: item for item in items for real in self._list_holders(item)}
        self._source_folders = {
            folder for real in self._by_holder for folder in list_folders_above(real)
        }
        self._versions: dict[tuple[str, str | None], list[Item]] = defaultdict(list)
        for item in items:
            if item.known_as:
                self._versions[item.role, item.known_as].append(item)
        self.sections = Sections(tree, self._readers)

    def finish(self) -> Plan:
        self._outputs.update(self.sections.list_outputs())
        if "codex" in self._clients:
            self._note_codex_limit()
        self._note_hidden_claude_files()
        return Plan(self._outputs, self._notes)

    def _note_codex_limit(self) -> None:
        for file in self.sections.list_cut_off():
            limit = f"{self._readers.codex_limit:,} bytes"
            message = f"stops reading after {limit}; raise project_doc_max_bytes"
            self._notes.append(Note("codex", file, file, message))

    def _note_hidden_claude_files(self) -> None:
        for file in self.sections.files:
            hidden = file.removesuffix(AGENTS_FILE) + CLAUDE_FILE
            is_lost = hidden not in self._by_holder and "opencode" not in self._readers.find(hidden)
            if file.endswith(AGENTS_FILE) and is_lost and self._hides(file, hidden):
                message = f"reads the new {file} in its place; add it to `include`"
                self._notes.append(Note("opencode", hidden, hidden, message))

    def _hides(self, new_file: str, old_file: str) -> bool:
        return self._tree.has(old_file) and not self._tree.has(new_file)

    def _list_holders(self, item: Item) -> Iterator[str]:
        return filter(None, map(self._tree.resolve, item.holders))

    def add_item(self, item: Item) -> None:
        having = self._readers.find(*item.holders)
        if item.kind.pattern == AGENTS_FILE and self._is_overridden(item.file):
            having.add("codex")
        for version in self._versions[item.role, item.known_as]:
            owners = self._readers.find(*version.holders) - having
            self._note(item, owners, f"has its own version, {version.file}")
            having |= owners

        fits_codex = item.name not in self._too_long
        placements = list_placements(item, self._tree, self._readers, fits_codex=fits_codex)
        lacking = self._clients - having
        chosen = choose_placements(placements, lacking, having & self._clients)
        served = {client for placement in chosen for client in placement.serves}
        self._note(item, lacking - served, "reads no file that could hold it")
        written = [placement for placement in chosen if self._add_placement(item, placement)]
        self._note_repeats(item, written, having)

    def _is_overridden(self, file: str) -> bool:
        return self._tree.has(posixpath.join(posixpath.dirname(file), OVERRIDE_FILE))

    def _add_placement(self, item: Item, placement: Placement) -> bool:
        """Add what a placement calls for, unless the item has nothing to say to its readers."""
        path = self._find_free_path(item, placement)
        relocation = Relocation(
            self._tree,
            path,
            readers=placement.serves,
            is_loaded=lambda real: self._is_loaded(real, item, placement),
        )
        if placement.file_format and placement.file_format.is_for_skills:
            relocation = relocation._replace(copies=map_skill_files(item, path))
        text = relocation.rewrite(item.text, item.file)
        if not text and item.role == "rule":
            return False

        if placement.file_format:
            self._add_file(item, placement, placement.file_format, relocation, text)
        elif placement.form == "section":
            self._add_section(item, placement, text)
        else:
            self.sections.add_pointer(path, item, item.file, placement.serves)
            reason = "cannot load a rule by a pattern" if item.applies_to else "has no room for it"
            self._note(item, placement.serves, f"{reason}, so {path} tells the model to read it")
        return True

    def _find_free_path(self, item: Item, placement: Placement) -> str:
        """Number a file whose name another directive's file has."""
        path = placement.path
        number = 1
        while placement.file_format and self._is_taken(path, placement.file_format):
            number += 1
            path = placement.file_format.pattern.format(f"{item.name}-{number}")
        return path

    def _is_taken(self, path: str, file_format: Format) -> bool:
        real = self._tree.resolve(path)
        if real in self._by_holder:
            return True
        if not real or not file_format.is_for_skills:
            return False
        # A generated skill would hide any source that lies below it.
        return posixpath.dirname(real) + "/" in self._source_folders

    def _is_loaded(self, real: str, item: Item, placement: Placement) -> bool:
        """Return whether an imported file is a rule that the readers have wherever the item is."""
        other = self._by_holder.get(real)
        if other is not None:
            return other.role == "rule" and other.applies_to in ((), item.applies_to)
        is_shared = real in (AGENTS_FILE, CLAUDE_FILE)
        return is_shared and placement.serves <= self._readers.find(real)

    def _add_section(self, item: Item, placement: Placement, text: str) -> None:
        self.sections.add_text(placement.path, item, text, placement.serves)
        for loss in name_lost_fields(item):
            self._note(item, placement.serves, loss)
        if "/" in placement.path and "codex" in placement.serves:
            # Codex loads a nested file only if it was started in that folder.
            for path, readers in list_shared_files("", self._tree, self._readers):
                if "codex" in readers:
                    self.sections.add_pointer(path, item, placement.path, ["codex"])

    def _add_file(
        self,
        item: Item,
        placement: Placement,
        file_format: Format,
        relocation: Relocation,
        text: str,
    ) -> None:
        path = relocation.destination
        if file_format.is_for_skills:
            item = item._replace(name=posixpath.basename(posixpath.dirname(path)))
        draft = file_format.write(item, text)
        for loss in draft.losses:
            self._note(item, placement.serves, loss)
        is_markdown = not path.endswith(".toml")
        marked = mark_file(
            draft.head, draft.body, item.file, placement.serves, is_markdown=is_markdown
        )
        # Only the format's own folder is followed. A link below it is a person's.
        folder = self._tree.resolve(file_format.folder) or file_format.folder
        real = folder + path.removeprefix(file_format.folder)
        skill = posixpath.dirname(real) if file_format.is_for_skills else None
        self._outputs[real] = Output("file", marked.encode(errors="replace"), item.file, skill)
        if skill:
            copies = list_copies(item, relocation, skill, needs_policy=draft.needs_policy)
            self._outputs.update(copies)

    def _note_repeats(self, item: Item, written: list[Placement], having: set[str]) -> None:
        readers = Counter(client for placement in written for client in placement.readers)
        if item.is_manual:
            for placement in written:
                if placement.file_format and placement.file_format.is_for_skills:
                    message = f"reads {placement.path} too, and may offer it to the model"
                    self._note(item, placement.readers & WITHOUT_MANUAL_SKILLS, message)
        # A client keeps one of two skills with the same name.
        if item.role == "rule":
            twice = {client for client in readers if readers[client] > 1 or client in having}
            # Whoever it was first written for is in use, exported for or not.
            for client in sorted(twice & {*self._clients, *item.kind.clients[:1]}):
                files = " and ".join(
                    placement.path for placement in written if client in placement.readers
                )
                message = f"gets it twice, since it also reads {files}"
                self._notes.append(Note(client, item.definition, item.file, message))

    def _note(self, item: Item, clients: Collection[str], message: str) -> None:
        for client in EXPORT_CLIENTS:
            if client in clients and client in self._clients:
                self._notes.append(Note(client, item.definition, item.file, message))


def make_plan(items: list[Item], tree: AuthoredFiles, clients: Collection[str]) -> Plan:
    """Plan again while a plan changes its own grounds: a new file hides one, or a limit is met."""
    new_files: set[str] = set()
    too_long: set[str] = set()
    while True:
        planner = _Planner(items, tree, clients, set(new_files), set(too_long))
        for item in items:
            planner.add_item(item)
        added = set(planner.sections.files) - new_files
        dropped = planner.sections.shrink_for_codex() if "codex" in clients else set()
        if not added and not dropped:
            return planner.finish()
        new_files |= added
        too_long |= dropped
