"""Read the files to propose, and refuse any that is not a plain file of a definition here."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import clipped, some
from syncd.core.check.catalog import Catalog
from syncd.proposals.ownership import Ownership
from syncd.repo.check import load_catalog
from syncd.repo.checkout import Checkout
from syncd.repo.library_files import require_own_file
from syncd.storage.git import sources
from syncd.storage.git.commit import write_filtered_blob
from syncd.storage.git.objects import FOLDER, LINK, SUBMODULE
from syncd.storage.git.status import is_ignored, list_uncommitted
from syncd.storage.git.store import Store
from syncd.storage.git.trees import Blobs

Names = Sequence[str | os.PathLike[str]]
Files = Names | Mapping[str, str | None]
_Contents = dict[str, bytes | None]  # None removes the file.

_LONGEST_NAME_BYTES = 255
_GIT_FOLDERS = (".git", "git~1")  # The second is the short name that Windows gives the first.
_GIVE_A_PATH = "give a path such as directives/greet.yaml"


def store_files(checkout: Checkout, files: Files, before: Catalog, base: str) -> Blobs:
    """Write each file's content to git, and return its blob, or None for a file to remove."""
    store = checkout.store
    if not files:
        raise UsageError(Code.USAGE, "there is no file to propose", "name at least one")
    if isinstance(files, Mapping):
        contents = _encode_texts(store, files, base)
    else:
        contents = _read_files(checkout, files, before, base)
    for file in contents:
        require_own_file(before.layout, file)
        if any(folder.as_posix() in contents for folder in Path(file).parents):
            raise _refusal(file, "its folder is also given as a file", "leave one of them out")
    blobs = {
        file: None if content is None else write_filtered_blob(store, file, content)
        for file, content in contents.items()
    }
    _require_owned(checkout, blobs, before, base)
    return blobs


def require_no_link(store: Store, commit: str, file: str) -> None:
    """Refuse a file that in `commit` is not a plain file, or lies behind a link or a submodule."""
    tree = store.find_tree(commit)
    *folders, name = file.split("/")
    for folder in folders:
        item = store.items(tree).get(folder)
        if item is None:
            return
        if item.mode != FOLDER:
            hint = "propose a file that is in this repository itself"
            raise _refusal(file, f"in git, {folder} is not a folder", hint)
        tree = item.id
    item = store.items(tree).get(name)
    if item and item.mode in (FOLDER, LINK, SUBMODULE):
        raise _refusal(file, "in git, it is a link or a folder", "commit this change with git")


def _require_owned(checkout: Checkout, blobs: Blobs, before: Catalog, base: str) -> None:
    others = [file for file in blobs if not before.layout.slot(file)]
    if not others:
        return
    store = checkout.store
    after = load_catalog(checkout, sources.with_blobs(store, sources.Committed(store, base), blobs))
    ownership = Ownership(before, after)
    for file in others:
        if not ownership.has(file):
            hint = (
                f"only YAML files under {', '.join(before.layout.folders())} can be proposed, with "
                "the skills, Markdown and cases that they or `include` name; commit others with git"
            )
            raise _refusal(file, "it belongs to no definition", hint)


def _encode_texts(store: Store, texts: Mapping[str, str | None], base: str) -> _Contents:
    contents: _Contents = {}
    for name, text in texts.items():
        file = _make_relative(store, name)
        _require_committable(store, file, base)
        if file in contents:
            raise UsageError(Code.USAGE, f"{file} is given twice", "give each file once")
        contents[file] = None if text is None else text.encode()
    return contents


def _read_files(checkout: Checkout, names: Names, before: Catalog, base: str) -> _Contents:
    contents: _Contents = {}
    for file in _expand_folders(checkout, names, before):
        _require_committable(checkout.store, file, base)
        contents[file] = _read_file(checkout.store, file)
    return contents


def _expand_folders(checkout: Checkout, names: Names, before: Catalog) -> Iterator[str]:
    """Yield each named file, and for a folder the uncommitted files of definitions in it."""
    store = checkout.store
    head = sources.Committed(store, store.head().commit)
    for name in names:
        path = _make_relative(store, os.fsdecode(name))
        if not _is_folder(store, head, path):
            yield path
            continue
        changed = list_uncommitted(store.location, [] if path == "." else [path])
        ownership = Ownership(before, load_catalog(checkout, sources.open_work_tree(store)))
        yield from filter(ownership.has, changed)
        others = [file for file in changed if not ownership.has(file)]
        if others:
            checkout.warn(f"only definitions are proposed, so this leaves out {some(others, 3)}")


def _is_folder(store: Store, head: sources.Committed, path: str) -> bool:
    """Return whether `path` is a folder in the work tree, or was one before it was deleted."""
    on_disk = os.path.join(store.location.top, path)
    if os.path.lexists(on_disk):
        return os.path.isdir(on_disk) and not os.path.islink(on_disk)
    node = head.node(path)
    return node is not None and node.kind == "folder"


def _make_relative(store: Store, name: str) -> str:
    """Return a file's path from the top of the worktree."""
    if not _is_file_name(name):
        raise _refusal(repr(name), "that cannot name a file", _GIVE_A_PATH)
    top = store.location.top
    path = Path(os.path.normpath(os.path.join(top, name)))
    # The way to the worktree may go through links. From its top on, none is followed.
    for folder in (*reversed(path.parents), path):
        if os.path.realpath(folder) == os.path.realpath(top):
            return posixpath.normpath(path.relative_to(folder).as_posix())
    raise _refusal(name, "it is outside the repository", _GIVE_A_PATH)


def _is_file_name(name: str) -> bool:
    if not name or not name.isprintable():
        return False
    return all(len(part) <= _LONGEST_NAME_BYTES for part in os.fsencode(name).split(b"/"))


def _require_committable(store: Store, file: str, base: str) -> None:
    is_in_git_folder = any(part.lower() in _GIT_FOLDERS for part in file.split("/"))
    if file == "." or "\\" in file or is_in_git_folder:
        raise _refusal(file, "it belongs to no definition", _GIVE_A_PATH)
    require_no_link(store, base, file)
    if is_ignored(store.location, file):
        raise _refusal(file, "git ignores it", "see .gitignore, or choose another name")


def _read_file(store: Store, file: str) -> bytes | None:
    """Read a file of the work tree, or return None if it has been deleted."""
    path = os.path.normpath(os.path.join(store.location.top, file))
    if os.path.realpath(path) != path:
        hint = "propose the file that it leads to"
        raise _refusal(file, "it is a link, or lies behind one", hint)
    if os.path.isfile(path):
        return Path(path).read_bytes()
    if os.path.lexists(path):
        raise _refusal(file, "it is not a plain file", "put a file there")
    # A file that a sparse checkout leaves out has not been deleted.
    source = sources.open_work_tree(store)
    return source.read(file) if source.node(file) else None


def _refusal(file: str, why: str, hint: str) -> Refusal:
    return Refusal(Code.NOT_A_DEFINITION, f"cannot propose {clipped(file, 200)}: {why}", hint)
