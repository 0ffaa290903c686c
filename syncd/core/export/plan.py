"""Plans every file of an export, from what people wrote and the list of clients."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from syncd.core.definitions.instructions.generated import COPIES_FILE, mark_file
from syncd.core.export.formats.fields import name_lost_fields
from syncd.core.export.formats.place import Draft, Place
from syncd.core.export.formats.skills import add_policy
from syncd.core.export.items import Item
from syncd.core.export.outputs import Note, Output, format_copies
from syncd.core.export.placement import (
    WITHOUT_MANUAL_SKILLS,
    Option,
    choose_options,
    list_options,
    list_shared_files,
)
from syncd.core.export.readers import (
    AGENTS_FILE,
    CLAUDE_FILE,
    CLIENT_TITLES,
    OVERRIDE_FILE,
    Readers,
    find_import_followers,
)
from syncd.core.export.relocate import Move
from syncd.core.export.sections import Sections
from syncd.core.export.tree import Tree


class Plan:
    """`too_long` names the rules that Codex has no room for."""

    def __init__(
        self,
        items: list[Item],
        tree: Tree,
        clients: Collection[str],
        new_files: set[str],
        too_long: set[str],
    ) -> None:
        self.outputs: dict[str, Output] = {}  # By their real paths.
        self.notes: list[Note] = []
        self._tree = tree
        self._clients = set(clients)
        self._readers = Readers(tree, new_files)
        self._too_long = too_long
        self._by_holder = {real: item for item in items for real in self._list_holders(item)}
        self._versions: dict[tuple[str, str | None], list[Item]] = defaultdict(list)
        for item in items:
            if item.known_as:
                self._versions[item.role, item.known_as].append(item)
        self.sections = Sections(tree, self._readers)
        for item in items:
            self._add_item(item)

    def finish(self) -> None:
        self.outputs.update(self.sections.list_outputs())
        if "codex" in self._clients:
            for file in self.sections.list_cut_off():
                limit = f"{self._readers.codex_limit:,} bytes"
                message = f"stops reading after {limit}; raise project_doc_max_bytes"
                self.notes.append(Note("codex", file, file, message))
        for file in self.sections.files:
            hidden = file.removesuffix(AGENTS_FILE) + CLAUDE_FILE
            is_lost = hidden not in self._by_holder and "opencode" not in self._readers.find(hidden)
            if file.endswith(AGENTS_FILE) and is_lost and self._hides(file, hidden):
                message = f"reads the new {file} in its place; add it to `include`"
                self.notes.append(Note("opencode", hidden, hidden, message))

    def _hides(self, new_file: str, old_file: str) -> bool:
        return self._tree.has(old_file) and not self._tree.has(new_file)

    def _list_holders(self, item: Item) -> Iterator[str]:
        return filter(None, map(self._tree.resolve, item.holders))

    def _add_item(self, item: Item) -> None:
        having = self._readers.find(*item.holders)
        if item.kind.pattern == AGENTS_FILE and self._is_overridden(item.file):
            having.add("codex")
        for version in self._versions[item.role, item.known_as]:
            owners = self._readers.find(*version.holders) - having
            self._note(item, owners, f"has its own version, {version.file}")
            having |= owners

        fits_codex = item.name not in self._too_long
        options = list(list_options(item, self._tree, self._readers, fits_codex=fits_codex))
        lacking = self._clients - having
        chosen = choose_options(options, lacking, having & self._clients)
        served = {client for option in chosen for client in option.serves}
        self._note(item, lacking - served, "reads no file that could hold it")
        written = [option for option in chosen if self._add_option(item, option)]
        self._note_repeats(item, written, having)

    def _is_overridden(self, file: str) -> bool:
        return self._tree.has(posixpath.join(posixpath.dirname(file), OVERRIDE_FILE))

    def _add_option(self, item: Item, option: Option) -> bool:
        """Add what an option calls for, unless the item has nothing to say to its readers."""
        path = self._find_free_path(item, option)
        move = Move(
            self._tree,
            path,
            keeps_imports=option.serves <= find_import_followers(path),
            is_loaded=lambda real: self._is_loaded(real, item, option),
        )
        if option.place and option.place.is_for_skills:
            move = move._replace(copies=_map_skill_files(item, path))
        text = move.rewrite(item.text, item.file)
        if not text and item.role == "rule":
            return False

        if option.place:
            self._add_file(item, option, option.place, move, text)
        elif option.form == "section":
            self._add_section(item, option, text)
        else:
            self.sections.add_pointer(path, item, item.file, option.serves)
            reason = "cannot load a rule by a pattern" if item.applies_to else "has no room for it"
            self._note(item, option.serves, f"{reason}, so {path} tells the model to read it")
        return True

    def _find_free_path(self, item: Item, option: Option) -> str:
        """Number a file whose name another directive's file has."""
        path = option.path
        number = 1
        while option.place and self._tree.resolve(path) in self._by_holder:
            number += 1
            path = option.place.pattern.format(f"{item.name}-{number}")
        return path

    def _is_loaded(self, real: str, item: Item, option: Option) -> bool:
        """Return whether an imported file is a rule that the readers have wherever the item is."""
        other = self._by_holder.get(real)
        if other is not None:
            return other.role == "rule" and other.applies_to in ((), item.applies_to)
        is_shared = real in (AGENTS_FILE, CLAUDE_FILE)
        return is_shared and option.serves <= self._readers.find(real)

    def _add_section(self, item: Item, option: Option, text: str) -> None:
        self.sections.add_text(option.path, item, text, option.serves)
        for loss in name_lost_fields(item):
            self._note(item, option.serves, loss)
        if "/" in option.path and "codex" in option.serves:
            # Codex loads a nested file only if it was started in that folder.
            for path, readers in list_shared_files("", self._tree, self._readers):
                if "codex" in readers:
                    self.sections.add_pointer(path, item, option.path, ["codex"])

    def _add_file(self, item: Item, option: Option, place: Place, move: Move, text: str) -> None:
        path = move.destination
        if place.is_for_skills:
            item = item._replace(name=posixpath.basename(posixpath.dirname(path)))
        draft = place.write(item, text)
        for loss in draft.losses:
            self._note(item, option.serves, loss)
        is_markdown = not path.endswith(".toml")
        marked = mark_file(
            draft.head, draft.body, item.file, option.serves, is_markdown=is_markdown
        )
        # Only the place's own folder is followed. A link below it is a person's.
        real = (self._tree.resolve(place.folder) or place.folder) + path.removeprefix(place.folder)
        skill = posixpath.dirname(real) if place.is_for_skills else None
        self.outputs[real] = Output("file", marked.encode(errors="replace"), item.file, skill)
        if skill:
            self._add_copies(item, option, draft, move, skill)

    def _add_copies(self, item: Item, option: Option, draft: Draft, move: Move, skill: str) -> None:
        copies = {name: self._copy_file(real, move) for name, real in item.skill_files.items()}
        if draft.needs_policy:
            add_policy(copies)
        copies.pop(COPIES_FILE, None)
        for name, content in copies.items():
            real = item.skill_files.get(name)
            is_executable = real is not None and self._tree.nodes[real].is_executable
            output = Output("copy", content, real or item.file, skill, is_executable)
            self.outputs[f"{skill}/{name}"] = output
        if copies:
            listing = format_copies(copies, item.file, option.serves).encode(errors="replace")
            self.outputs[f"{skill}/{COPIES_FILE}"] = Output("file", listing, item.file, skill)

    def _copy_file(self, real: str, move: Move) -> bytes:
        content = self._tree.source.read(real)
        if not real.endswith(".md"):
            return content
        text = content.decode(errors="surrogateescape")
        rewritten = move._replace(destination=move.copies[real]).rewrite_links(text, real)
        return rewritten.encode(errors="surrogateescape")

    def _note_repeats(self, item: Item, written: list[Option], having: set[str]) -> None:
        readers = Counter(client for option in written for client in option.readers)
        if item.is_manual:
            for option in written:
                if option.place and option.place.is_for_skills:
                    message = f"reads {option.path} too, and may offer it to the model"
                    self._note(item, option.readers & WITHOUT_MANUAL_SKILLS, message)
        # A client keeps one of two skills with the same name.
        if item.role == "rule":
            twice = {client for client in readers if readers[client] > 1 or client in having}
            # Whoever it was first written for is in use, exported for or not.
            for client in sorted(twice & {*self._clients, *item.kind.clients[:1]}):
                files = " and ".join(option.path for option in written if client in option.readers)
                message = f"gets it twice, since it also reads {files}"
                self.notes.append(Note(client, item.definition, item.file, message))

    def _note(self, item: Item, clients: Collection[str], message: str) -> None:
        for client in CLIENT_TITLES:
            if client in clients and client in self._clients:
                self.notes.append(Note(client, item.definition, item.file, message))


def _map_skill_files(item: Item, skill_file: str) -> dict[str, str]:
    """Return the new path of each of a skill's files and folders, by its real one."""
    folder = posixpath.dirname(skill_file)
    paths = {item.file: skill_file}
    for name, real in item.skill_files.items():
        paths[real] = f"{folder}/{name}"
        is_in_subfolder = "/" in name and real.endswith(name)
        if is_in_subfolder:
            paths[posixpath.dirname(real)] = posixpath.dirname(paths[real])
    return paths


def make_plan(items: list[Item], tree: Tree, clients: Collection[str]) -> Plan:
    """Plan again while a plan changes its own grounds: a new file hides one, or a limit is met."""
    new_files: set[str] = set()
    too_long: set[str] = set()
    while True:
        plan = Plan(items, tree, clients, set(new_files), set(too_long))
        added = set(plan.sections.files) - new_files
        dropped = plan.sections.shrink_for_codex() if "codex" in clients else set()
        if not added and not dropped:
            plan.finish()
            return plan
        new_files |= added
        too_long |= dropped
