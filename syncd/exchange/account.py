"""An import's account of its sources: each file and field is read, or named with the reason.

An import says what it read. The account finds the rest by itself, so none can be forgotten.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from syncd.base.replies.imports import Imported, ImportProblem, Unread
from syncd.base.wording import printable
from syncd.core.definitions.instructions.kinds import find_kind
from syncd.core.definitions.litter import is_litter
from syncd.exchange.problems import Unconvertible

# Nothing in these is the user's own, so each is named as a whole.
TOOL_FOLDERS = (".venv", "venv", "node_modules", "__MACOSX", "__pycache__")
IS_HIDDEN = "it is hidden, and hidden files may hold keys"
FOR_THE_CLIENT = "it stays in the file for clients, and syncd does not act on it"
DESCRIBES_THE_FILE = "it lies outside the file's records"


class Account:
    """What became of the files in an import's sources.

    A problem is something to mend in the source. What is unread is sound, but has no effect.
    """

    def __init__(self) -> None:
        self.problems: list[ImportProblem] = []
        self._unread: dict[tuple[str, str | None], str] = {}
        self._read: set[Path] = set()
        self._folders: dict[Path, Callable[[Path], str]] = {}

    def cover(self, folder: str | Path, explain: Callable[[Path], str]) -> None:
        """Answer for all the files in a folder. `explain` says why one of them was not read."""
        self._folders.setdefault(Path(os.path.realpath(folder)), explain)

    def mark_read(self, files: Iterable[str | Path]) -> None:
        self._read.update(Path(os.path.realpath(file)) for file in files)

    def add_error(self, file: str | Path, error: Unconvertible, record: str | None = None) -> None:
        """Add a problem, unless the account has the same one."""
        problem = error.to_problem(str(file), record)
        if problem not in self.problems:
            self.problems.append(problem)

    def add_unread(self, file: str | Path, reason: str, field: str | None = None) -> None:
        """Name a field, or a whole file or folder. The first reason for each counts."""
        self._unread.setdefault((str(file), field), reason)

    def build_reply(self, nouns: Iterable[str]) -> Imported:
        """Close the account, and return the reply of an import that wrote nothing."""
        self._add_the_rest()
        unread: list[Unread] = [
            {"file": printable(file), "field": field and printable(field), "reason": reason}
            for (file, field), reason in self._unread.items()
        ]
        return {
            "counts": dict.fromkeys(nouns, 0),
            "written": [],
            "unchanged": [],
            "kept": [],
            "problems": sorted(self.problems, key=lambda problem: problem["file"]),
            "unread": sorted(unread, key=lambda item: item["file"]),
            "copies": [],
        }

    def _add_the_rest(self) -> None:
        named = [file for file, field in self._unread if field is None]
        named += [problem["file"] for problem in self.problems]
        settled = self._read | {_resolve_folder(file) for file in named}
        for top, explain in self._folders.items():
            for path in _walk_unsettled(top, settled):
                reason = self._explain_link(path) or _explain_by_name(path) or explain(path)
                if Path(os.path.realpath(path)) not in self._read:
                    self.add_unread(path, reason)

    def _explain_link(self, path: Path) -> str | None:
        if not path.is_symlink():
            return None
        target = Path(os.path.realpath(path))
        if not os.path.exists(target):
            return "it is a link that leads nowhere"
        if not any(target.is_relative_to(folder) for folder in self._folders):
            return "it is a link that leads out of the source"
        return "it is a link to another folder of the source" if target.is_dir() else None


def _walk_unsettled(top: Path, settled: set[Path]) -> Iterator[Path]:
    """Yield the files, links and tools' folders that are not settled, nor in a folder that is."""
    if top in settled:
        return
    for folder_name, subfolders, files in os.walk(top):
        folder = Path(folder_name)
        to_enter = []
        for name in sorted([*files, *subfolders]):
            path = folder / name
            if name == ".git" or path in settled:
                continue
            if name in subfolders and name not in TOOL_FOLDERS and not path.is_symlink():
                to_enter.append(name)
            else:
                yield path
        subfolders[:] = to_enter


def _explain_by_name(path: Path) -> str | None:
    if path.name in TOOL_FOLDERS or is_litter(path.name):
        return "a tool put it there"
    kind = find_kind(path.as_posix())
    if kind and kind.role != "skill":
        return "it is another kind of instruction file, which `syncd import instructions` reads"
    return None


def _resolve_folder(file: str) -> Path:
    """Return a path as a walk would meet it: if it is a link itself, that is not followed."""
    folder, name = os.path.split(os.path.abspath(file))
    return Path(os.path.realpath(folder), name)
