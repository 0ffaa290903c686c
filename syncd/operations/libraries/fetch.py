"""Takes the files of a library from its repository, or refuses it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.replies.core import Diagnostic
from syncd.base.wording import counted, printable, some
from syncd.core.check.libraries.choose import Chosen, choose_files
from syncd.core.definitions.layout import TOP_FOLDERS
from syncd.core.definitions.libraries.manifest import Copy, build_copy
from syncd.core.definitions.source import OutsideRepository, join_path, list_parents, resolve
from syncd.repo.checkout import Checkout
from syncd.repo.editing.transaction import describe_diagnostic
from syncd.storage.git.addresses import Address
from syncd.storage.git.filters import is_pointer
from syncd.storage.git.foreign import ForeignRepository
from syncd.storage.git.foreign_tree import ForeignTree

MOST_FILES = 5_000
MOST_BYTES = 32 * 2**20

_LONGEST_NAME_BYTES = 255
_LONGEST_PATH_BYTES = 1024
# Each of these leaves the folder, or means `.git`, on some file system.
_UNSAFE_NAME = re.compile(r"[. ]*|(\.git|git~1)[. ]*(:.*)?|.*\\.*", re.IGNORECASE)
_SETTINGS_LEFT_OUT = ("models", "services", "agents", "libraries")
_ASK_ITS_OWNER = "mend it in the library's repository, or give another revision"


class Fetched(NamedTuple):
    """A library at one commit, ready to be written."""

    url: str
    rev: str | None
    commit: str
    copy: Copy
    executables: frozenset[str]
    left_out: list[str]


def fetch_library(checkout: Checkout, address: Address, rev: str | None, seconds: float) -> Fetched:
    with ForeignRepository(checkout.location, address, seconds).fetch(rev) as tree:
        label = f"{address.shown} at {tree.commit[:10]}"
        with checkout.memo.in_use() as memo:
            chosen = choose_files(tree, memo)
        _require_no_submodule(label, tree, chosen)
        require_sound(label, chosen.problems)
        _require_safe_names(label, chosen.files)
        targets = {path: _find_target(label, tree, path) for path in chosen.files}
        _require_small(label, [tree.sizes[target] for target in targets.values()])
        contents = {path: _read_file(label, tree, target) for path, target in targets.items()}
        nodes = tree.files("")
        return Fetched(
            url=address.shown,
            rev=rev,
            commit=tree.commit,
            copy=build_copy(chosen.settings, contents),
            executables=frozenset(path for path in targets if nodes[targets[path]].is_executable),
            left_out=list(_list_left_out(tree, chosen)),
        )


def require_timeout(seconds: float) -> None:
    if not seconds > 0:
        raise UsageError(Code.BAD_NUMBER, f"the timeout cannot be {seconds}", "give some seconds")


def refuse_library(label: str, why: str, hint: str = _ASK_ITS_OWNER) -> Refusal:
    return Refusal(Code.BAD_LIBRARY, f"{label} cannot be a library: {why}", hint)


def _require_no_submodule(label: str, tree: ForeignTree, chosen: Chosen) -> None:
    """Refuse a submodule among the definitions or in a skill, since part would be missing."""
    folders = {join_path(chosen.settings.root, folder) for folder in TOP_FOLDERS}
    folders |= {path.rpartition("/")[0] for path in chosen.files if path.endswith("/SKILL.md")}
    for submodule in tree.submodules:
        if folders.intersection([submodule, *list_parents(submodule)]):
            hint = "commit its files there, or add that repository as a library of its own"
            raise refuse_library(label, f"{printable(submodule)} is a submodule", hint)


def require_sound(label: str, diagnostics: list[Diagnostic]) -> None:
    errors = [found for found in diagnostics if found["severity"] == "error"]
    if errors:
        first = errors[0].copy()
        first["file"] += f":{first['line']}"
        why = f"it has {counted(len(errors), 'error')}: {describe_diagnostic(first)}"
        message = f"{label} cannot be a library: {why}"
        raise Refusal(Code.BAD_LIBRARY, message, _ASK_ITS_OWNER, diagnostics=errors)


def _require_safe_names(label: str, files: Iterable[str]) -> None:
    """Refuse names that some clone could not check out, whatever this file system allows."""
    spellings: dict[str, str] = {}
    for file in files:
        if not _is_safe(file):
            raise refuse_library(label, f"{file[:200]!a} is not a safe name for a file")
        for path in (*list_parents(file), file):
            first = spellings.setdefault(unicodedata.normalize("NFC", path).casefold(), path)
            if first != path:
                raise refuse_library(label, f"{first} and {path} are one name on macOS and Windows")


def _is_safe(file: str) -> bool:
    has_hidden_character = any(
        unicodedata.category(letter) in ("Cc", "Cf", "Cs") for letter in file
    )
    if has_hidden_character or len(file.encode()) > _LONGEST_PATH_BYTES:
        return False
    return not any(
        _UNSAFE_NAME.fullmatch(name) or len(name.encode()) > _LONGEST_NAME_BYTES
        for name in file.split("/")
    )


def _find_target(label: str, tree: ForeignTree, path: str) -> str:
    """Return the file that holds a path's content. A copy has no links."""
    try:
        target, node = resolve(tree, path)
    except OutsideRepository:
        raise refuse_library(label, f"{path} is a link that leads out of it") from None
    if node is None or node.kind != "file":
        raise refuse_library(label, f"{path} is a link to no file")
    return target


def _require_small(label: str, sizes: list[int]) -> None:
    if len(sizes) > MOST_FILES:
        excess = f"{len(sizes):,} files, and the limit is {MOST_FILES:,}"
    elif sum(sizes) > MOST_BYTES:
        excess = f"{sum(sizes):,} bytes, and the limit is {MOST_BYTES // 2**20} MiB"
    else:
        return
    hint = "split the library, or move large files out of its skills and fixtures"
    raise Refusal(Code.TOO_LARGE, f"a copy of {label} would have {excess}", hint)


def _read_file(label: str, tree: ForeignTree, path: str) -> bytes:
    content = tree.read(path)
    if is_pointer(content):
        hint = "syncd fetches nothing from Git LFS; commit the file itself there"
        raise refuse_library(label, f"{printable(path)} is in Git LFS", hint)
    return content


def _list_left_out(tree: ForeignTree, chosen: Chosen) -> Iterator[str]:
    for key in _SETTINGS_LEFT_OUT:
        if chosen.config.get(key):
            yield f"its {key}: {some(sorted(chosen.config[key]))}"
    if chosen.config.get("require"):
        yield f"its {counted(len(chosen.config['require']), 'rule')} under `require`"
    if tree.submodules:
        yield f"its submodules: {some([*map(printable, tree.submodules)])}"
