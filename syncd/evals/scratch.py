"""The folder that one attempt works in, and what the subject leaves there."""

import base64
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any

from syncd.base.wording import some
from syncd.core.definitions.source import under
from syncd.effects.commands import Place
from syncd.effects.runtime import EffectError
from syncd.effects.secrets import Masker
from syncd.evals.source_tree import SourceTree
from syncd.evals.suite import Case, Suite

Files = dict[str, dict[str, Any]]

_MOST_BYTES = 2**20
_MOST_FILES = 200
_NOT_INSIDE = re.compile(r"^(?:/|\.\.?(?:/|$))|[\\\0]")
_BASE64 = re.compile(r"(?>(?:[A-Za-z0-9+/]{4})*)(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


class Scratch(ExitStack):
    """Made on first use, since most attempts of a model never need one."""

    def __init__(self, suite: Suite, case: Case, root: SourceTree, baseline: bool) -> None:
        super().__init__()
        self._suite, self._case, self._root, self._baseline = suite, case, root, baseline
        self._place: Place | None = None
        self._before: dict[str, tuple[int, ...]] = {}

    @property
    def root_used(self) -> str | None:
        return self._place.root if self._place else None

    def place(self, made: Mapping[str, Any] | None = None) -> Place:
        """With `made`, a new folder is put as the subject left it."""
        if self._place is None:
            if made and (
                lost := [name for name, file in made.get("files", {}).items() if "omitted" in file]
            ):
                message = f"this case shares its output with another, and {some(lost, 3)} could not be kept for it"
                raise EffectError(message, "run `syncd eval` again")
            top = self.enter_context(
                tempfile.TemporaryDirectory(prefix="syncd-", ignore_cleanup_errors=True)
            )
            folder, root = os.path.join(os.path.realpath(top), "work"), self._root.path()
            os.mkdir(folder)
            for name, (file, _) in self._case.files.items():
                shutil.copy2(os.path.join(root, file), _ready(folder, name))
            variables = {"SYNCD_INSTRUCTIONS": self._write_instructions(top, root)}
            self._place = Place(folder, root, variables, self._case.document.get("state", {}))
            self._before = dict(_listing(folder))
            if made:
                _restore(folder, made)
        return (
            self._place._replace(values=made["walk"]["state"])
            if made and "walk" in made
            else self._place
        )

    def left_behind(self, mask: Masker) -> dict[str, Any]:
        """For the transcript: the files that are new, changed or gone."""
        folder = self.place().folder
        after = dict(_listing(folder))
        changed = sorted(
            (name for name in after if after[name] != self._before.get(name)), key=_visible_first
        )
        files: Files = {}
        room = _MOST_BYTES
        for name in changed[:_MOST_FILES]:
            mode, size, _ = after[name]
            shown = name.encode(errors="replace").decode()
            if not stat.S_ISREG(mode) or size > room or shown != name or not mode & stat.S_IRUSR:
                files[shown] = {
                    "omitted": "it is too large" if size > room else "it is not a plain file"
                }
                continue
            room -= size
            files[name] = _stored(os.path.join(folder, name), mask) | (
                {"executable": True} if mode & 0o100 else {}
            )
        if len(changed) > _MOST_FILES:
            files["..."] = {"omitted": f"it stands for {len(changed) - _MOST_FILES:,} more files"}
        return {"files": files, "removed": sorted(self._before.keys() - after.keys())}

    def _write_instructions(self, top: str, root: str) -> str:
        """A skill's other files lie beside its instructions, as they do in the repository."""
        folder = os.path.join(top, "instructions")
        for directive in () if self._baseline else self._suite.directives.values():
            for name in directive.get("skill_files", ()):
                shutil.copy(
                    os.path.join(root, under(directive["skill"], name)), _ready(folder, name)
                )
        with open(file := _ready(folder, "SKILL.md"), "w", encoding="utf-8") as stream:
            stream.write("" if self._baseline else self._suite.instructions)
        return file


def has_sound_files(made: Mapping[str, Any]) -> bool:
    def is_sound(file: Any) -> bool:
        if not isinstance(file, dict) or not all(
            isinstance(file[key], str) for key in file.keys() - {"executable"}
        ):
            return False
        return (
            "text" in file or "omitted" in file or bool(_BASE64.fullmatch(file.get("base64", "?")))
        )

    files, removed = made.get("files", {}), made.get("removed", [])
    has_names = isinstance(removed, list) and all(isinstance(name, str) for name in removed)
    return has_names and isinstance(files, dict) and all(map(is_sound, files.values()))


def can_be_restored(made: Mapping[str, Any]) -> bool:
    files = made.get("files", {})
    # A fetched transcript is anyone's work, and must not name a place outside the folder.
    names = [*files, *made.get("removed", ())]
    is_inside = all(name == under(name) and not _NOT_INSIDE.search(name) for name in names)
    return is_inside and not any("omitted" in file for file in files.values())


def _restore(folder: str, made: Mapping[str, Any]) -> None:
    for name in made.get("removed", ()):
        if os.path.isfile(file := os.path.join(folder, name)):
            os.unlink(file)
    for name, kept in made.get("files", {}).items():
        with open(file := _ready(folder, name), "wb") as stream:
            stream.write(
                kept["text"].encode() if "text" in kept else base64.b64decode(kept["base64"])
            )
        os.chmod(file, 0o755 if kept.get("executable") else 0o644)


def _stored(file: str, mask: Masker) -> dict[str, Any]:
    with open(file, "rb") as stream:
        content = stream.read()
    try:
        if b"\0" not in content:
            return {"text": content.decode()}
    except UnicodeDecodeError:
        pass
    if mask(loosely := content.decode("latin-1")) != loosely:
        return {"omitted": "it holds a secret"}
    return {"base64": base64.b64encode(content).decode()}


def _visible_first(name: str) -> tuple[bool, str]:
    return any(
        part.startswith((".", "__pycache__", "node_modules")) for part in name.split("/")
    ), name


def _ready(folder: str, name: str) -> str:
    file = os.path.join(folder, name)
    os.makedirs(os.path.dirname(file), exist_ok=True)
    return file


def _listing(folder: str) -> Iterator[tuple[str, tuple[int, ...]]]:
    for parent, folders, names in os.walk(folder):
        for name in (
            *names,
            *(one for one in folders if os.path.islink(os.path.join(parent, one))),
        ):
            found = os.lstat(file := os.path.join(parent, name))
            yield (
                os.path.relpath(file, folder).replace(os.sep, "/"),
                (found.st_mode, found.st_size, found.st_mtime_ns),
            )
