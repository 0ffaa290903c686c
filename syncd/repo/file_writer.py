"""Adds files to the work tree for `init` and `import`, and keeps what the user wrote."""

import json
import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import numbered
from syncd.core.definitions.config import leaves_repository
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.layout import FOLDERS, TOP_FOLDERS, Layout
from syncd.core.definitions.read import read_document
from syncd.core.definitions.source import join_path
from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.text import decode_verbatim, encode_like
from syncd.repo.editing.refusals import read_sound_config
from syncd.repo.library_files import require_own_file

_SPARE_ROOT = "instructions"
_MOST_FILES_SAMPLED = 20
_CONFIG = """\
format: 1

# The folder that holds directives/, paths/ and evals/.
root: {root}

# Patterns, as in .gitignore, for YAML in those folders that is not syncd's.
ignore: []

# To fail the review of code that no walk made, say which files need one, and of which paths:
# require:
#   - files: ["src/**"]
#     paths: [fix_bug, add_feature]
#     follow_up: {{path: small_change, max_lines: 20}}
"""


class FileWriter:
    """Writes files in one work tree, and lists what became of each. Paths are from its top.

    Making one writes `.syncd.yaml` if there is none. `left_out` has the files that a sparse
    checkout lacks: writing one of them would replace the user's file, unseen.
    """

    def __init__(self, top: str, root: str | None = None, left_out: Collection[str] = ()) -> None:
        self.top = top
        self.written: list[str] = []
        self.updated: list[str] = []
        self.removed: list[str] = []
        self.kept: list[str] = []
        self.left_alone: list[str] = []
        self.warnings: list[str] = []
        self._left_out = left_out
        self.layout = Layout({})  # Until there is a configuration to read.

        self._require_checked_out(CONFIG_FILE)
        wanted_root = None if root is None else _normalise_root(root)
        if not self.exists(CONFIG_FILE):
            self.add(CONFIG_FILE, draft_config(top, left_out, wanted_root))
        self.layout = self._read_layout()
        if wanted_root not in (None, self.layout.root):
            raise Refusal(
                Code.ALREADY_INITIALISED,
                f"{CONFIG_FILE} already sets root to {self.layout.root}",
                "edit `root` there, and move the folders",
            )

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.top, path))

    def read(self, path: str) -> bytes | None:
        return files.read(os.path.join(self.top, path))

    def add(self, path: str, content: bytes) -> bool:
        """Write a new file, and return True. One that is there is kept."""
        require_own_file(self.layout, path)
        if path not in self._left_out and files.create(
            files.resolve_inside(self.top, path), content
        ):
            self.written.append(path)
            return True
        self.kept.append(path)
        return False

    def put(self, path: str, content: bytes) -> None:
        """Write a file, in place of any that is there."""
        require_own_file(self.layout, path)
        if path in self._left_out:
            self.kept.append(path)
            return
        file = files.resolve_inside(self.top, path)
        before = files.read(file)
        if before == content:
            return
        files.replace(file, content)
        if before is None:
            self.written.append(path)
        elif path not in self.written and path not in self.updated:
            self.updated.append(path)

    def edit_text(self, path: str, change: Callable[[str], str]) -> None:
        """Change a user's file in its own encoding, or leave it alone if that is not safe.

        A change that leaves no text removes the file.
        """
        content = self.try_edit(path, change)
        try:
            if content:
                self.put(path, content)
            elif content is not None:
                os.unlink(os.path.join(self.top, path))
                self.removed.append(path)
        except OSError as error:
            self._leave_alone(path, f"{error.strerror}; mend that and run this again")

    def try_edit(self, path: str, change: Callable[[str], str]) -> bytes | None:
        """Return what `edit_text` would write. After a failure, the file is left alone for good."""
        if path in self.left_alone:
            return None
        try:
            self._require_checked_out(path)
            return draft_edit(self.top, path, change)
        except Refusal as refusal:
            self._leave_alone(path, str(refusal))
            return None

    def edit_json(self, path: str, change: Callable[[Jsonc], None]) -> None:
        """Change a user's JSON file, and keep its comments and layout."""

        def change_text(text: str) -> str:
            document = Jsonc(text)
            change(document)
            return document.text

        self.edit_text(path, change_text)

    def make_folders(self) -> None:
        for folder in TOP_FOLDERS:
            os.makedirs(
                files.resolve_inside(self.top, join_path(self.layout.root, folder)), exist_ok=True
            )

    def find_definitions(self) -> dict[tuple[str, str], str]:
        """Return the path of each definition that is there, by its kind and name."""
        paths = list(self._left_out)
        for folder in self.layout.folders():
            for file in sorted(Path(self.top, folder).rglob("*")):
                paths.append(file.relative_to(self.top).as_posix())

        definitions = {}
        for path in paths:
            slot = self.layout.slot(path)
            if slot:
                definitions[slot.kind, slot.name] = path
        return definitions

    def _leave_alone(self, path: str, why: str) -> None:
        self.left_alone.append(path)
        self.warnings.append(f"{path} was left alone: {why}")

    def _require_checked_out(self, path: str) -> None:
        if path in self._left_out:
            raise Refusal(
                Code.NOT_CHECKED_OUT,
                f"{path} is outside this sparse checkout",
                "bring it in with `git sparse-checkout add`, and run this again",
            )

    def _read_layout(self) -> Layout:
        content = files.read(files.resolve_inside(self.top, CONFIG_FILE)) or b""
        return Layout(read_sound_config(content))


def draft_config(top: str, left_out: Collection[str], root: str | None = None) -> bytes:
    """Return the content of a first `.syncd.yaml`. Writes nothing."""
    root = root or _choose_root(Path(top), left_out)
    return _CONFIG.format(root=_quote_for_yaml(root)).encode()


def draft_edit(top: str, path: str, change: Callable[[str], str]) -> bytes | None:
    """Return a file's content after a change, or None if that changes nothing. Writes nothing."""
    try:
        content = files.read(files.resolve_inside(top, path)) or b""
        before = decode_verbatim(content)
        after = change(before)
        if after == before:
            return None
        return encode_like(after, content) if after else b""
    except OSError as error:
        why, hint = str(error.strerror), "mend that and run this again"
    except UnicodeError:
        why, hint = "it is not UTF-8", "save it as that, and run this again"
    except (ValueError, RecursionError) as error:
        why, hint = f"it cannot be read ({error})", "mend it and run this again"
    raise Refusal(Code.BROKEN_CONFIG, why, hint)


def _normalise_root(root: str) -> str:
    folder = join_path(root.replace("\\", "/"))
    if leaves_repository(folder):
        raise UsageError(
            Code.BAD_ROOT,
            f"{root} is outside the work tree",
            "name a folder from the repository's top",
        )
    return folder


def _quote_for_yaml(folder: str) -> str:
    if re.fullmatch(r"\.|[a-z.][a-z_./-]{4,}", folder):
        return folder
    return json.dumps(folder, ensure_ascii=False)


def _choose_root(top: Path, left_out: Collection[str]) -> str:
    """Choose the top, or a new folder if directives/, paths/ or evals/ is in other use."""
    unseen = {path.partition("/")[0] for path in left_out}
    if not any(folder in unseen or _is_taken(top / folder) for folder in TOP_FOLDERS):
        return "."
    names = numbered(_SPARE_ROOT, "{}-{}")
    return next(name for name in names if name not in unseen and not os.path.lexists(top / name))


def _is_taken(folder: Path) -> bool:
    """Return whether `folder` is in other use. Definitions written before `init` do not count."""
    if folder.is_symlink() or not folder.is_dir():
        return os.path.lexists(folder)
    visible = [
        file for file in folder.rglob("*") if file.is_file() and not file.name.startswith(".")
    ]
    if not visible:
        return False
    kind = next(kind for kind, name in FOLDERS.items() if name == folder.name)
    sample = [file for file in visible if file.suffix in (".yaml", ".yml")][:_MOST_FILES_SAMPLED]
    valid = [file for file in sample if _is_definition(kind, file)]
    return not valid or len(valid) < len(sample) / 2


def _is_definition(kind: str, file: Path) -> bool:
    _, problems = read_document(kind, file.read_bytes())
    return not problems
