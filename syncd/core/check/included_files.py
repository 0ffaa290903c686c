"""Finds the files that `include` names."""

from collections.abc import Callable, Iterator

from syncd.base.canonical import hash_values
from syncd.base.codes import Code
from syncd.base.wording import printable
from syncd.core.check.entry import FileProblems, Memo
from syncd.core.check.instructions.wording import make_warning
from syncd.core.definitions.constants import CONFIG_FILE
from syncd.core.definitions.instructions.generated import COPIES_FILE
from syncd.core.definitions.instructions.inclusion import Inclusion
from syncd.core.definitions.parsed import Summary
from syncd.core.definitions.source import (
    OutsideRepository,
    Source,
    join_path,
    list_parents,
    resolve,
)
from syncd.core.formats.problems import Place, Problem

_EXCLUDE = "or leave it out with a `!` pattern under `include` in .syncd.yaml"


class IncludeSearch:
    """Looks for the paths that matter to `include`, and never twice in the same folder."""

    def __init__(self, inclusion: Inclusion, memo: Memo) -> None:
        self._inclusion = inclusion
        self._memo = memo
        self._key = hash_values("include", inclusion.patterns)

    def enters(self, folder: str) -> bool:
        return self._inclusion.may_include_under(folder)

    def takes(self, path: str, *, is_file: bool) -> bool:
        return self._inclusion.concerns(path, is_file=is_file)

    def recall(self, folder: str, tree: str, search: Callable[[], list[str]]) -> list[str]:
        key = f"{self._key} {tree} {folder!a}"
        summary = self._memo.recall(key, lambda: Summary([], [], {"paths": search()}))
        return list(summary.facts["paths"])


def hash_found(paths: list[str]) -> str:
    """Hash what a search found, to tell whether another commit has the same paths."""
    return hash_values([*map(ascii, paths)])


class IncludedFiles:
    """The included files among the paths that a search found. Problems go in `file_problems`."""

    def __init__(self, source: Source, inclusion: Inclusion, file_problems: FileProblems) -> None:
        self._source = source
        self._inclusion = inclusion
        self._file_problems = file_problems

    def collect(self, found: list[str]) -> list[str]:
        """Return the files in order. A skill stands as its SKILL.md, for all that it holds."""
        files = sorted(file for path in found for file in self._expand(path, ()))
        included = [file for file in files if self._inclusion.includes(file)]
        self._warn_of_unused_patterns(included)
        generated = _list_folders_with(COPIES_FILE, files)
        skills = _list_folders_with("SKILL.md", included)
        own = [file for file in included if not _lies_in(file, generated)]
        return [file for file in own if file.endswith("/SKILL.md") or not _lies_in(file, skills)]

    def _expand(
        self, path: str, entered: tuple[str, ...], real_path: str | None = None
    ) -> Iterator[str]:
        """Yield a file, or the files behind a link. `entered` are the folders on the way here."""
        node = self._source.node(real_path or path)
        if printable(path) != path:
            self._warn(path, "this file's name is not UTF-8", f"rename it, {_EXCLUDE}")
        elif node is None:
            message = f"{path} is a submodule, and the files in one are not included"
            self._warn_in_config(message, f"copy in what you need, {_EXCLUDE}")
        elif node.kind == "file":
            yield path
        else:
            yield from self._follow_link(path, entered)

    def _follow_link(self, link: str, entered: tuple[str, ...]) -> Iterator[str]:
        try:
            target, node = resolve(self._source, link)
        except OutsideRepository:
            self._warn_of_link(link, "this link leads out of the repository, so it is not read")
            return
        if node is None:
            self._warn_of_link(link, "this link leads to nothing that git has")
        elif node.kind == "file":
            yield link
        elif target and target not in entered and not link.startswith(target + "/"):
            for real_path, inner in self._source.files(target).items():
                path = link + real_path[len(target) :]
                if self._inclusion.concerns(path, is_file=inner.kind == "file"):
                    yield from self._expand(path, (*entered, target), real_path)

    def _warn_of_link(self, link: str, message: str) -> None:
        """Warn of a link that could have led to instructions."""
        roots = self._inclusion.roots
        holds_root = any(f"{root}/".startswith(f"{link}/") for root in roots)
        files = (link, join_path(link, "SKILL.md"))
        if holds_root or any(map(self._inclusion.includes, files)):
            self._warn(link, message, f"point it at something in the repository, {_EXCLUDE}")

    def _warn_of_unused_patterns(self, included: list[str]) -> None:
        for index, pattern in enumerate(self._inclusion.patterns):
            if pattern.startswith("!") or any(map(Inclusion([pattern]).includes, included)):
                continue
            message = f"`{pattern}` includes no Markdown file and no skill"
            hint = "write it as in .gitignore, and see that git does not ignore the files"
            self._warn_in_config(message, hint, index)

    def _warn(self, file: str, message: str, hint: str) -> None:
        problem = make_warning(Code.NOT_READ, message, hint, Place(1))
        self._file_problems[file] = [problem]

    def _warn_in_config(self, message: str, hint: str, *index: int) -> None:
        problem = Problem(Code.NOT_READ, message, hint, ("include", *index), severity="warning")
        self._file_problems.setdefault(CONFIG_FILE, []).append(problem)


def _list_folders_with(name: str, files: list[str]) -> set[str]:
    """Return the folders, apart from the top, that hold such a file."""
    return {file.removesuffix(f"/{name}") for file in files if file.endswith(f"/{name}")}


def _lies_in(file: str, folders: set[str]) -> bool:
    return not folders.isdisjoint(list_parents(file))
