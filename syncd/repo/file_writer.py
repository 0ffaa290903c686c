"""The files that `syncd init` writes."""

import json
import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

from syncd.base import files
from syncd.base.bundled import bundled
from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import numbered
from syncd.core.definitions.config import leaves_repository, read_config
from syncd.core.definitions.documents import read_document
from syncd.core.definitions.layout import CONFIG_FILE, FOLDERS, TOP_FOLDERS, Layout
from syncd.core.definitions.source import under
from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.problems import any_error

_SPARE_ROOT = "instructions"
_CONFIG = """\
format: 1

# The folder that holds directives/, paths/ and evals/.
root: {root}

# Patterns, as in .gitignore, for YAML in those folders that is not syncd's.
ignore: []
"""


class FileWriter:
    """Adds files to the work tree. What the user wrote is kept."""

    def __init__(self, top: str, root: str | None = None, left_out: Collection[str] = ()) -> None:
        """`left_out` has the files that a sparse checkout lacks."""
        self.top = top
        self.written: list[str] = []
        self.updated: list[str] = []
        self.kept: list[str] = []
        self.left_alone: list[str] = []
        self.warnings: list[str] = []
        # Writing one of these would replace the user's file, unseen.
        self._left_out = left_out
        self._require_checked_out(CONFIG_FILE)
        wanted = None if root is None else under(root.replace("\\", "/"))
        if wanted is not None and leaves_repository(wanted):
            raise UsageError(
                Code.BAD_ROOT,
                f"{root} is outside the work tree",
                "name a folder from the repository's top",
            )
        if not os.path.lexists(os.path.join(top, CONFIG_FILE)):
            self.add(
                CONFIG_FILE,
                _CONFIG.format(root=_as_yaml(wanted or _free_root(Path(top), left_out))).encode(),
            )
        self.layout = self._read_layout()
        if wanted not in (None, self.layout.root):
            message = f"{CONFIG_FILE} already sets root to {self.layout.root}"
            raise Refusal(
                Code.ALREADY_INITIALISED, message, "edit `root` there, and move the folders"
            )

    def add(self, path: str, content: bytes) -> bool:
        was_written = path not in self._left_out and files.create(
            files.inside(self.top, path), content
        )
        (self.written if was_written else self.kept).append(path)
        return was_written

    def put(self, path: str, content: bytes) -> None:
        """Writes a file that may be there already."""
        if path in self._left_out:
            self.kept.append(path)
            return
        file = files.inside(self.top, path)
        before = files.read(file)
        if before != content:
            files.replace(file, content)
            (self.written if before is None else self.updated).append(path)

    def edit_text(self, path: str, change: Callable[[str], str]) -> None:
        """Changes a file that is the user's, in its own encoding. One that cannot be edited safely is left alone."""
        try:
            self._require_checked_out(path)
            before, encode = files.as_text(files.read(files.inside(self.top, path)) or b"")
            if (after := change(before)) != before:
                self.put(path, encode(after))
        except Refusal as refusal:
            self._leave_alone(path, str(refusal))
        except OSError as error:
            self._leave_alone(path, f"{error.strerror}; mend that and run this again")
        except UnicodeError:
            self._leave_alone(path, "it is not UTF-8; save it as that, and run this again")
        except (ValueError, RecursionError) as error:
            self._leave_alone(path, f"it cannot be read ({error}); mend it and run this again")

    def _leave_alone(self, path: str, why: str) -> None:
        self.left_alone.append(path)
        self.warnings.append(f"{path} was left alone: {why}")

    def edit_json(self, path: str, change: Callable[[Jsonc], None]) -> None:
        def edited(text: str) -> str:
            document = Jsonc(text)
            change(document)
            return document.text

        self.edit_text(path, edited)

    def make_folders(self) -> None:
        for folder in TOP_FOLDERS:
            os.makedirs(files.inside(self.top, under(self.layout.root, folder)), exist_ok=True)

    def defined(self) -> dict[tuple[str, str], str]:
        """The file of each definition that is there, by kind and name."""
        found = {
            (slot.kind, slot.name): path
            for path in self._left_out
            if (slot := self.layout.slot(path))
        }
        for folder in self.layout.folders():
            for file in sorted(Path(self.top, folder).rglob("*")):
                path = file.relative_to(self.top).as_posix()
                if slot := self.layout.slot(path):
                    found[slot.kind, slot.name] = path
        return found

    def add_starter_library(self) -> None:
        defined = self.defined()
        self.add(".syncd/run-test.sh", (bundled("hooks") / "run-test.sh").read_bytes())
        for folder in TOP_FOLDERS:
            for file in sorted(bundled(folder).rglob("*.yaml")):
                path = under(self.layout.root, folder, file.relative_to(bundled(folder)).as_posix())
                slot = self.layout.slot(path)
                if slot and (slot.kind, slot.name) in defined:
                    self.kept.append(defined[slot.kind, slot.name])
                elif not (
                    slot and slot.kind == "suite" and self._tests_another_path(file, defined)
                ):
                    self.add(path, file.read_bytes())

    def _tests_another_path(self, suite: Path, defined: dict[tuple[str, str], str]) -> bool:
        """A starter suite says nothing true of the user's own path of that name."""
        name = read_document("suite", suite.read_bytes())[0]["subject"]["path"]
        own = defined.get(("path", name))
        return (
            own is not None
            and files.read(os.path.join(self.top, own))
            != (bundled("paths") / f"{name}.yaml").read_bytes()
        )

    def _require_checked_out(self, path: str) -> None:
        if path in self._left_out:
            hint = "bring it in with `git sparse-checkout add`, and run this again"
            raise Refusal(Code.NOT_CHECKED_OUT, f"{path} is outside this sparse checkout", hint)

    def _read_layout(self) -> Layout:
        config, problems = read_config(files.read(files.inside(self.top, CONFIG_FILE)) or b"")
        if any_error(problems):
            message = f"{CONFIG_FILE} has an error: {problems[0].message}"
            raise Refusal(
                Code.BROKEN_CONFIG, message, "`syncd check` shows where; mend it and try again"
            )
        return Layout(config)


def _as_yaml(folder: str) -> str:
    return (
        folder
        if re.fullmatch(r"\.|[a-z.][a-z_./-]{4,}", folder)
        else json.dumps(folder, ensure_ascii=False)
    )


def _free_root(top: Path, left_out: Collection[str]) -> str:
    unseen = {path.partition("/")[0] for path in left_out}
    if not any(folder in unseen or _is_taken(top / folder) for folder in TOP_FOLDERS):
        return "."
    names = numbered(_SPARE_ROOT, "{}-{}")
    return next(name for name in names if name not in unseen and not os.path.lexists(top / name))


def _is_taken(folder: Path) -> bool:
    """A folder is free if it is empty, or if its YAML is syncd's own, written before `init` was run."""
    if folder.is_symlink() or not folder.is_dir():
        return os.path.lexists(folder)
    held = [file for file in folder.rglob("*") if file.is_file() and not file.name.startswith(".")]
    kind = next(kind for kind, name in FOLDERS.items() if name == folder.name)
    yamls = [file for file in held if file.suffix in (".yaml", ".yml")][:20]
    sound = [file for file in yamls if not read_document(kind, file.read_bytes())[1]]
    return bool(held) and (not sound or len(sound) * 2 < len(yamls))
