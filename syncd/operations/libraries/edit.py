"""One edit of the libraries: their copies and pins are written together, or not at all."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import NamedTuple

from syncd.base import files
from syncd.base.codes import Code
from syncd.base.errors import Fault, Refusal
from syncd.base.hints import Call, Hint, Run
from syncd.base.wording import did_you_mean
from syncd.core.definitions.config import read_config
from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import CONFIG_FILE
from syncd.core.definitions.libraries.pins import library_folder
from syncd.core.definitions.source import Node, Source
from syncd.core.formats import schema as schemas
from syncd.core.formats.text import decode
from syncd.core.formats.yaml.edit import NotRewritable, rewrite_yaml
from syncd.core.formats.yaml.read import read_yaml
from syncd.operations.libraries.fetch import Fetched
from syncd.operations.libraries.folder import CopyFolder
from syncd.repo.check import read_work_tree_to_edit
from syncd.repo.checkout import Checkout
from syncd.repo.editing.transaction import hold_edit_lock
from syncd.storage.git import sources
from syncd.storage.git.disk import Loaded

# What each library is to become. None removes it.
Wanted = Mapping[str, Fetched | None]


class Pin(NamedTuple):
    url: str
    rev: str | None
    commit: str
    digest: str


class Pins:
    """The libraries that the work tree's `.syncd.yaml` names."""

    def __init__(self, checkout: Checkout) -> None:
        self.file = files.resolve_inside(checkout.location.top, CONFIG_FILE)
        content = files.read(self.file)
        if content is None:
            message = f"the work tree has no {CONFIG_FILE}"
            raise Refusal(Code.NOT_INITIALISED, message, Hint(Run("init")))
        self.content = content
        config, problems = read_config(content)
        errors = [problem for problem in problems if problem.severity == "error"]
        if errors:
            hint = Hint(Call("check"), " shows where; mend it and try again")
            message = f"{CONFIG_FILE} has an error: {errors[0].message}"
            raise Refusal(Code.BROKEN_CONFIG, message, hint)
        self.by_name = {
            name: Pin(pin["url"], pin.get("rev"), pin["commit"], pin["digest"])
            for name, pin in config.get("libraries", {}).items()
        }

    def require(self, name: str) -> Pin:
        if name not in self.by_name:
            otherwise = Hint(Call("library list"), " shows what there is")
            hint = did_you_mean(name, self.by_name, otherwise)
            raise Refusal(Code.NOT_FOUND, f"there is no library `{name}`", hint)
        return self.by_name[name]

    def rewrite(self, wanted: Wanted) -> bytes:
        """Return the file with other pins, and with its comments and layout."""
        shape = schemas.load_shape("config")
        config: Document = read_yaml(decode(self.content), shape)[0]
        pins = dict(config.get("libraries", {}))
        for name, fetched in wanted.items():
            if fetched:
                pins[name] = _describe_pin(make_pin(fetched))
            else:
                del pins[name]
        config = config | {"libraries": pins}
        if not pins:
            del config["libraries"]
        try:
            return rewrite_yaml(self.content, config, shape, block_maps=True)
        except NotRewritable as error:
            message = f"cannot write {CONFIG_FILE}: {error}"
            raise Refusal(Code.CANNOT_EDIT, message, "write `libraries` out in full") from None


class LibraryEdit:
    def __init__(self, checkout: Checkout, *, dry_run: bool) -> None:
        self.pins = Pins(checkout)
        self._checkout = checkout
        self._dry_run = dry_run
        self._folders: dict[str, CopyFolder] = {}
        self._hashes: dict[str, dict[str, str]] = {}

    def open_folder(self, name: str) -> CopyFolder:
        folder = CopyFolder(self._checkout.location, name)
        folder.require_writable()
        if not self._dry_run:
            if name not in self.pins.by_name:
                folder.tidy()  # What a killed `remove` moved aside must not come back.
            else:
                folder.undo_unpinned_swap(self.pins.by_name[name].digest)
            folder.recover()
        self._folders[name] = folder
        self._hashes[name] = folder.hash_files()
        return folder

    @cached_property
    def before(self) -> Source:
        return read_work_tree_to_edit(self._checkout)

    def preview(self, wanted: Wanted) -> Source:
        """Return the work tree as it would be. Nothing is written."""
        store = self._checkout.store
        contents = {CONFIG_FILE: self.pins.rewrite(wanted)}
        executables = set()
        replaced: list[str] = []
        for name, fetched in wanted.items():
            folder = library_folder(name)
            replaced += self.before.files(folder)
            if fetched:
                contents |= {f"{folder}/{path}": text for path, text in fetched.copy.files.items()}
                executables |= {f"{folder}/{path}" for path in fetched.executables}

        def load(path: str) -> Loaded:
            if path not in contents:
                return None
            node = Node("file", store.hash_blob(contents[path]), path in executables)
            return node, lambda _: contents[path]

        return sources.Overlay(self.before, [*replaced, *contents], load)

    def write(self, wanted: Wanted) -> None:
        """Write the copies, then the pins. After a kill, each is whole: either old or new."""
        config = self.pins.rewrite(wanted)
        try:
            with ExitStack() as undo:
                for name, fetched in wanted.items():
                    undo.callback(self._folders[name].recover)
                    self._folders[name].prepare(fetched)
                self._require_untouched(wanted)
                for name in wanted:
                    self._folders[name].swap()
                    undo.callback(self._folders[name].swap_back)
                if config != self.pins.content:
                    self._folders[next(iter(wanted))].replace_file(self.pins.file, config)
                undo.pop_all()
        except OSError as error:
            message = f"cannot write {error.filename or 'the library'}: {error.strerror}"
            hint = "nothing was changed; check permissions and free space"
            raise Fault(Code.IO_ERROR, message, hint) from None
        for name in wanted:
            self._folders[name].tidy()

    def _require_untouched(self, wanted: Wanted) -> None:
        """Editors take no lock, and a fetch lasts long enough for someone to save."""
        touched = [
            self._folders[name].path
            for name in wanted
            if self._folders[name].hash_files() != self._hashes[name]
        ]
        if files.read(self.pins.file) != self.pins.content:
            touched.append(CONFIG_FILE)
        if touched:
            message = f"cannot write {touched[0]}: it changed while the library was being checked"
            raise Refusal(Code.CANNOT_EDIT, message, "try again")


@contextmanager
def open_library_edit(checkout: Checkout, *, dry_run: bool = False) -> Iterator[LibraryEdit]:
    with hold_edit_lock(checkout):
        yield LibraryEdit(checkout, dry_run=dry_run)


def make_pin(fetched: Fetched) -> Pin:
    return Pin(fetched.url, fetched.rev, fetched.commit, fetched.copy.digest)


def _describe_pin(pin: Pin) -> Document:
    return {key: value for key, value in pin._asdict().items() if value is not None}
