"""Checks that a file's links and imports lead to something that its client will read."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from syncd.base.codes import Code
from syncd.base.wording import clipped, printable
from syncd.core.check.instructions.tree import Tree
from syncd.core.check.instructions.wording import make_warning, name_clients
from syncd.core.definitions.instructions.files import Files
from syncd.core.definitions.instructions.imports import IMPORT_RULES
from syncd.core.definitions.instructions.kinds import find_kind
from syncd.core.definitions.instructions.mentions import Mention
from syncd.core.definitions.source import join_path
from syncd.core.formats.problems import Problem

_DOCUMENT = re.compile(r"\.(md|mdc|mdx|markdown|txt|rst)$", re.IGNORECASE)
_DATA = re.compile(r"\.(json|jsonc|ya?ml|toml)$")
_ENDING = re.compile(r"\.[a-z]{1,6}$")


def find_importer(path: str) -> str | None:
    """Return the client that a file is written for, if that loads the file's imports with it."""
    kind = find_kind(path)
    return kind.importer if kind else None


class TargetChecker:
    """Checks what one file names. `importer` is the client that follows its imports."""

    def __init__(self, files: Files, tree: Tree, path: str, importer: str | None) -> None:
        self._files = files
        self._tree = tree
        self._path = path
        self._importer = importer

    def check_link(self, link: Mention) -> Iterator[Problem]:
        if not any(map(self._may_exist, self._list_readings(link.path))):
            message = f"this link leads to `{clipped(link.path, 100)}`, and there is no such file"
            yield make_warning(Code.DEAD_LINK, message, self._suggest(link.path, ""), link.place)

    def check_imports(self, imports: list[Mention]) -> Iterator[Problem]:
        live = []
        for mention in imports:
            readings = self._list_readings(mention.path)
            found = next(filter(self._files.find, readings), None)
            if found and re.search(r"[./]|^[A-Z]{4}", mention.path):  # Not @name, a person.
                live.append(mention)
                yield from self._check_form(mention, found)
            elif self._is_meant_as_file(mention.path) and not any(map(self._may_exist, readings)):
                message = f"`@{clipped(mention.path, 100)}` imports nothing: there is no such file"
                yield make_warning(
                    Code.DEAD_IMPORT, message, self._suggest(mention.path, "@"), mention.place
                )
        kind = find_kind(self._path)
        if live and kind and kind.ignores_imports:
            clients = name_clients(kind.ignores_imports)
            message = f"this file's `@` imports do not reach the model in {clients}"
            hint = "put the text itself here, or write a link and say when to read it"
            yield make_warning(Code.DEAD_IMPORT, message, hint, live[0].place)

    def _check_form(self, mention: Mention, file: str) -> Iterator[Problem]:
        if self._importer is None:
            return
        client = name_clients([self._importer])
        if file not in self._list_beside(mention.path):
            message = f"{client} looks for `@{mention.path}` in this file's folder, not at the top"
            yield make_warning(
                Code.DEAD_IMPORT, message, f"write `@{self._relate(file)}`", mention.place
            )
        elif not IMPORT_RULES[self._importer].accepts(mention):
            message = f"{client} does not follow `@{mention.path}` as it is written here"
            hint = f"write `@./{mention.path.removeprefix('./')}` on a line by itself"
            yield make_warning(Code.DEAD_IMPORT, message, hint, mention.place)

    def _is_meant_as_file(self, path: str) -> bool:
        """Tell a path from a package such as @types/node, or a decorator such as @app.route."""
        if path.startswith(("./", "../")) or _DOCUMENT.search(path):
            return True
        first, _, rest = path.partition("/")
        if not rest:
            return bool(_DATA.search(path))
        return bool(_ENDING.search(rest)) and any(map(self._exists, self._list_readings(first)))

    @cached_property
    def _folders(self) -> list[str]:
        """The file's folder and, if it is a link, that of its target."""
        real_path = self._files.find(self._path) or self._path
        return list(dict.fromkeys(map(posixpath.dirname, (self._path, real_path))))

    def _list_beside(self, path: str) -> list[str]:
        return [join_path(folder, path.lstrip("/")) for folder in self._folders]

    def _list_readings(self, path: str) -> list[str]:
        """List where an agent would look: beside the file, and then from the top."""
        from_top = join_path(path.lstrip("/"))
        beside = self._list_beside(path)
        return beside if from_top.startswith("..") else [*beside, from_top]

    def _exists(self, path: str) -> bool:
        return self._files.resolve(path)[1] is not None

    def _may_exist(self, path: str) -> bool:
        return self._exists(path) or self._tree.is_out_of_sight(path)

    def _relate(self, file: str) -> str:
        return printable(posixpath.relpath(f"/{file}", f"/{self._folders[-1]}"))

    def _suggest(self, path: str, prefix: str) -> str:
        namesake = self._tree.find_namesake(path)
        if namesake:
            return f"did you mean `{prefix}{self._relate(namesake)}`?"
        if prefix:
            return (
                "correct the path, or `git add` the file; if it is no import, put it in backticks"
            )
        return "correct the path, `git add` the file, or remove the link"
