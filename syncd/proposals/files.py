"""Which files a proposal may hold, and their content."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from syncd.base.codes import Code
from syncd.base.errors import Refusal, UsageError
from syncd.base.wording import clipped, some
from syncd.core.definitions.layout import Layout
from syncd.repo.checkout import Checkout
from syncd.storage.git import sources
from syncd.storage.git.commit import stored
from syncd.storage.git.proposal_branches import Blobs
from syncd.storage.git.store import FOLDER, LINK, SUBMODULE, Store

Files = Sequence[str | os.PathLike[str]] | Mapping[str, str | None]


def gathered(checkout: Checkout, files: Files, layout: Layout, base: str) -> Blobs:
    store = checkout.store
    if not files:
        raise UsageError(Code.USAGE, "there is no file to propose", "name at least one")
    contents: dict[str, bytes | None] = {}
    if isinstance(files, Mapping):
        for name, text in files.items():
            file = _from_the_top(store, name)
            _require_definition(store, file, layout, base)
            if file in contents:
                raise UsageError(Code.USAGE, f"{file} is given twice", "give each file once")
            contents[file] = None if text is None else text.encode()
    else:
        for file in _listed(checkout, files, layout):
            _require_definition(store, file, layout, base)
            contents[file] = _read(store, file)
    for file in contents:
        if any(folder.as_posix() in contents for folder in Path(file).parents):
            raise _refused(file, "its folder is also given as a file", "leave one of them out")
    return {
        file: None if content is None else stored(store, file, content)
        for file, content in contents.items()
    }


def require_no_link(store: Store, commit: str, file: str) -> None:
    tree = store.tree_of(commit)
    *folders, name = file.split("/")
    for folder in folders:
        if (item := store.items(tree).get(folder)) is None:
            return
        if item.mode != FOLDER:
            raise _refused(
                file,
                f"in git, {folder} is not a folder",
                "propose a file that is in this repository itself",
            )
        tree = item.id
    if (item := store.items(tree).get(name)) and item.mode in (FOLDER, LINK, SUBMODULE):
        raise _refused(file, "in git, it is a link or a folder", "commit this change with git")


def _listed(
    checkout: Checkout, names: Sequence[str | os.PathLike[str]], layout: Layout
) -> Iterator[str]:
    store = checkout.store
    head = sources.Committed(store, store.head().commit)
    for name in names:
        path = _from_the_top(store, os.fsdecode(name))
        on_disk, node = os.path.join(store.location.top, path), head.node(path)
        is_folder = (
            os.path.isdir(on_disk) if os.path.lexists(on_disk) else node and node.kind == "folder"
        )
        if not is_folder or os.path.islink(on_disk):
            yield path
            continue
        changed = sources.uncommitted(store.location, [] if path == "." else [path])
        yield from filter(layout.slot, changed)
        if others := [file for file in changed if not layout.slot(file)]:
            checkout.warn(f"only definitions are proposed, so this leaves out {some(others, 3)}")


def _from_the_top(store: Store, name: str) -> str:
    if not name or not name.isprintable() or max(map(len, os.fsencode(name).split(b"/"))) > 255:
        raise _refused(
            repr(name), "that cannot name a file", "give a path such as directives/greet.yaml"
        )
    path = Path(os.path.normpath(os.path.join(store.location.top, name)))
    # The way to the worktree may go through links. From its top on, none is followed.
    for folder in (*reversed(path.parents), path):
        if os.path.realpath(folder) == os.path.realpath(store.location.top):
            return posixpath.normpath(path.relative_to(folder).as_posix())
    raise _refused(
        name, "it is outside the repository", "give a path such as directives/greet.yaml"
    )


def _require_definition(store: Store, file: str, layout: Layout, base: str) -> None:
    if (
        not layout.slot(file)
        or "\\" in file
        or any(part.lower() in (".git", "git~1") for part in file.split("/"))
    ):
        hint = f"only YAML files under {', '.join(layout.folders())} can be proposed; commit others with git"
        raise _refused(file, "it is not a definition", hint)
    require_no_link(store, base, file)
    if sources.is_ignored(store.location, file):
        raise _refused(file, "git ignores it", "see .gitignore, or choose another name")


def _read(store: Store, file: str) -> bytes | None:
    path = os.path.normpath(os.path.join(store.location.top, file))
    if os.path.realpath(path) != path:
        raise _refused(
            file, "it is a link, or lies behind one", "propose the file that it leads to"
        )
    if os.path.isfile(path):
        with open(path, "rb") as stream:
            return stream.read()
    if os.path.lexists(path):
        raise _refused(file, "it is not a plain file", "put a YAML file there")
    # A file that a sparse checkout leaves out has not been deleted.
    source = sources.work_tree(store)
    return source.read(file) if source.node(file) else None


def _refused(file: str, why: str, hint: str) -> Refusal:
    return Refusal(Code.NOT_A_DEFINITION, f"cannot propose {clipped(file, 200)}: {why}", hint)
