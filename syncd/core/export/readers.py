"""Which clients read a file, given the other files and the settings in the repository."""

import contextlib
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from syncd.core.definitions.instructions import kinds
from syncd.core.definitions.instructions.files import GEMINI_LISTS, OPENCODE_LISTS, Files
from syncd.core.definitions.instructions.imports import COPILOT_IMPORTERS, IMPORT_RULES
from syncd.core.definitions.instructions.loading import read_codex_limit
from syncd.core.definitions.instructions.reach import build_file_scope
from syncd.core.definitions.patterns import check_glob
from syncd.core.export.links import list_imported_files
from syncd.core.export.tree import AuthoredFiles, list_folders_above
from syncd.core.formats.problems import Unreadable

EXPORT_CLIENTS = kinds.CLIENT_TITLES | {"copilot": "Copilot CLI", "vscode": "VS Code"}
AGENTS_FILE = "AGENTS.md"
OVERRIDE_FILE = "AGENTS.override.md"
CLAUDE_FILE = "CLAUDE.md"
GEMINI_FILE = "GEMINI.md"

# The table of kinds has one Copilot. Its command line and VS Code differ in these.
_NOT_FOR_VSCODE = (GEMINI_FILE, ".claude/commands/**/*.md")
_ONLY_FOR_VSCODE = (".github/prompts/**/*.prompt.md",)


class Readers:
    """Finds the clients that read a file.

    `new_files` are the shared files that the export makes, since one may hide another.
    """

    def __init__(self, tree: AuthoredFiles, new_files: Collection[str] = ()) -> None:
        self._tree = tree
        self._files = Files(tree.source)
        self._new_files = new_files
        self._direct: dict[str, set[str]] = {}

    def find(self, *paths: str) -> set[str]:
        """Return the clients that read any of these files, by any link or import."""
        clients: set[str] = set()
        for real in filter(None, map(self._tree.resolve, paths)):
            clients |= self._importers.get(real, set())
            for name in self._tree.list_names(real):
                if name not in self._direct:
                    self._direct[name] = self._find_direct(name)
                clients |= self._direct[name]
        return clients

    @cached_property
    def codex_limit(self) -> int:
        """The bytes of AGENTS.md files that Codex reads, from the top down to its folder."""
        return read_codex_limit(self._files)

    def _find_direct(self, path: str) -> set[str]:
        kind = kinds.find_kind(path)
        clients = set(kind.clients) if kind else set()
        if kind and "copilot" in clients and kind.pattern not in _NOT_FOR_VSCODE:
            clients.add("vscode")
        if kind and kind.pattern in _ONLY_FOR_VSCODE:
            clients.discard("copilot")
        if kind and _is_grouped_skill(path, kind):
            clients -= kinds.WITHOUT_GROUPED_SKILLS

        name = posixpath.basename(path)
        folder = path.removesuffix(name)
        if name == AGENTS_FILE and self._has_claude_file_above(path):
            clients.discard("claude")
        if name == AGENTS_FILE and self._tree.has(folder + OVERRIDE_FILE):
            clients.discard("codex")
        if name == CLAUDE_FILE and self._will_have(folder + AGENTS_FILE):
            clients.discard("opencode")
        if name in self._gemini_files:
            clients.add("gemini")
        elif name == GEMINI_FILE:
            clients.discard("gemini")
        if any(build_file_scope((glob,)).allows(path) for glob in self._opencode_globs):
            clients.add("opencode")
        return clients

    def _will_have(self, path: str) -> bool:
        return path in self._new_files or self._tree.has(path)

    def _has_claude_file_above(self, path: str) -> bool:
        # CLAUDE.local.md does not count, since an export must be the same in every clone.
        files = [folder + CLAUDE_FILE for folder in list_folders_above(path)]
        return any(map(self._tree.has, [*files, f".claude/{CLAUDE_FILE}"]))

    @cached_property
    def _gemini_files(self) -> list[str]:
        return self._files.read_lists(GEMINI_LISTS) or [GEMINI_FILE]

    @cached_property
    def _opencode_globs(self) -> list[str]:
        globs = ["/" + glob.removeprefix("./") for glob in self._files.read_lists(OPENCODE_LISTS)]
        return [glob for glob in globs if not check_glob(glob, ())]

    @cached_property
    def _importers(self) -> dict[str, set[str]]:
        """The clients that get a file by an import, whenever they work in its folder."""
        importers: dict[str, set[str]] = defaultdict(set)
        for path in self._tree.list_instruction_files():
            if "@" not in (self._tree.read(path) or ""):
                continue
            clients = self._find_direct(path) & find_import_followers(path)
            folder = self._find_folder_served(path) if clients else None
            if folder is None:
                continue
            for client in clients:
                for imported in self._follow_imports(path, client):
                    if imported.startswith(folder):
                        importers[imported].add(client)
        return importers

    def _find_folder_served(self, path: str) -> str | None:
        """Return the prefix of the files for which a file is always loaded, if there is one."""
        with contextlib.suppress(Unreadable):
            file = kinds.read_instruction_file(path, self._tree.read(path) or "")
            if file.always_applies:
                return ""
            if file.kind.role == "instructions":
                return file.folder + "/"
        return None

    def _follow_imports(self, path: str, client: str) -> set[str]:
        found: set[str] = set()
        latest: Iterable[str] = [path]
        for _ in range(IMPORT_RULES[client].most_hops):
            latest = {
                real for file in latest for real in list_imported_files(self._tree, file, client)
            }
            found.update(latest)
        return found


def find_import_followers(path: str) -> set[str]:
    """Return the clients that would follow an `@file` in this file, from the file's own folder."""
    kind = kinds.find_kind(path)
    if kind is None or kind.role not in ("instructions", "rule"):
        return set()
    if kind.pattern in COPILOT_IMPORTERS:
        return {"claude", "gemini", "copilot"}
    return {"claude", "gemini"}


def _is_grouped_skill(path: str, kind: kinds.Kind) -> bool:
    """Return whether a skill lies deeper than usual, as in skills/group/name/SKILL.md."""
    folder, wildcard, _ = kind.pattern.partition("**")
    if kind.role != "skill" or not wildcard:
        return False
    return path.rpartition(folder)[2].count("/") > 1
