"""Rewrites what a library's definitions name, so that it means the same in this repository."""

import json
import re
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

from syncd.core.definitions.commands.scripts import UNDER_THE_ROOT, may_name_a_file
from syncd.core.definitions.constants import KINDS
from syncd.core.definitions.documents import Document, omit_keys, select_text
from syncd.core.definitions.libraries.commands import CommandUse, list_checks, list_command_uses
from syncd.core.definitions.libraries.pins import library_folder
from syncd.core.definitions.libraries.shell_scripts import rewrite_words
from syncd.core.definitions.parsed import Reference
from syncd.core.definitions.source import join_path
from syncd.core.formats.pointers import Pointer

FILE_KINDS = ("file", "skill", "cases", "input")

# With these, a definition would act in a repository whose people never asked it to.
_SELF_STARTING_KEYS = ("applies_to", "always_applies", "run_on")
# Where a reference leads that climbs out of the copy. A copy has nothing of that name.
_NOWHERE = ".git"


class Library:
    """One pinned library: its name, its folder here, and the files of its copy."""

    def __init__(self, name: str, files: Collection[str], own_names: Collection[str] = ()) -> None:
        self.name = name
        self.folder = library_folder(name)
        self._files = files
        self._own_names = own_names  # Of its definitions, without its own in front.

    def qualify(self, name: str) -> str:
        return f"{self.name}.{name}"

    def locate(self, file: str) -> str:
        """Return where one of the library's files lies in this repository."""
        located = join_path(self.folder, file.replace("\\", "/"))
        is_inside = f"{located}/".startswith(f"{self.folder}/")
        return located if is_inside else join_path(self.folder, _NOWHERE)

    def rewrite_reference(self, reference: Reference) -> Reference:
        """Models, services and agents keep their names, as only this repository has any."""
        if reference.kind in KINDS:
            return reference._replace(name=self.qualify(reference.name))
        if reference.kind in FILE_KINDS:
            return reference._replace(name=self.locate(reference.name))
        return reference

    def rewrite_document(self, written: Document, references: Iterable[Reference]) -> Document:
        """Return a definition as it is served. `references` are its own, already rewritten."""
        document: Document = _copy_deeply(written)
        self._rewrite_checks(document)
        for kind, name, pointer in references:
            if kind in (*KINDS, *FILE_KINDS) and not _is_rewritten_elsewhere(pointer):
                _set_value(document, pointer, name)
        return document

    def rewrite_cases(self, cases: list[Document], written_suite: Document) -> list[Document]:
        suite = {"cases": _copy_deeply(cases), "inputs": _list_inputs(written_suite)}
        self._rewrite_checks(suite)
        return list(suite["cases"])

    @staticmethod
    def drop_self_starting_keys(document: Document) -> Document:
        return omit_keys(document, *_SELF_STARTING_KEYS)

    def _rewrite_checks(self, document: Document) -> None:
        suite_inputs = _list_inputs(document)
        for use in list_command_uses(document):
            self._rewrite_command(use, suite_inputs)
        for check in list_checks(document):
            if isinstance(check.get("follows"), str):
                check["follows"] = self.qualify(check["follows"])
            # A skill may also be called by the name that it states, which stays as it is.
            skill = check.get("skill_used")
            if isinstance(skill, str) and skill in self._own_names:
                check["skill_used"] = self.qualify(skill)

    def _rewrite_command(self, use: CommandUse, suite_inputs: list[str]) -> None:
        """Point a command at the copy's files. Any other word is about the user's work."""
        inputs = _list_inputs(use.holder)
        scripts = [word for word in use.list_scripts() if self._has_file(word)]
        rooted = [file for file in use.list_rooted_files() if self._has_file(file)]
        named = tuple(join_path(name) + "/" for name in (*inputs, *suite_inputs))

        def point_at_copy(word: str, position: int) -> str:
            is_input = may_name_a_file(word, position) and f"{join_path(word)}/".startswith(named)
            return self.locate(word) if word in scripts or is_input else word

        code = use.find_shell_code()
        words = []
        for position, word in enumerate(use.holder["command"]):
            if position == code:
                pointed = rewrite_words(word, partial(point_at_copy, position=0))
            else:
                pointed = point_at_copy(word, position)
            words.append(UNDER_THE_ROOT.sub(self._rewrite_rooted_file, pointed))
        use.holder["command"] = words
        # Approval covers a gate's `inputs`, so an update of its script has to be approved too.
        if use.is_check and (inputs or scripts or rooted):
            use.holder["inputs"] = list(dict.fromkeys(map(self.locate, inputs + scripts + rooted)))

    def _rewrite_rooted_file(self, match: re.Match[str]) -> str:
        if not self._has_file(match[1]):
            return match[0]
        return match[0].removesuffix(match[1]) + self.locate(match[1])

    def _has_file(self, word: str) -> bool:
        return join_path(word) in self._files


def _list_inputs(holder: Document) -> list[str]:
    return [name for _, name in select_text(holder, "inputs.*")]


def _is_rewritten_elsewhere(pointer: Pointer) -> bool:
    """A check's `inputs` go with its command. A case's `files` keep their names in its folder."""
    return len(pointer) > 2 and pointer[-2] in ("inputs", "files")


def _copy_deeply(value: Any) -> Any:
    """Unlike `deepcopy`, this parts the values that YAML aliases share."""
    return json.loads(json.dumps(value))


def _set_value(document: Any, pointer: Pointer, value: str) -> None:
    *parents, last = pointer
    for key in parents:
        document = document[key]
    document[last] = value
