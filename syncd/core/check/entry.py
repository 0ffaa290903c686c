"""One definition file as the validator sees it."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple, Protocol

from syncd.core.definitions.documents import Document
from syncd.core.definitions.layout import Slot
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.source import Node
from syncd.core.formats.problems import Problem, has_error

if TYPE_CHECKING:
    from syncd.core.definitions.attachments import Attachment


class Memo(Protocol):
    """Remembers work by the content that it was done on."""

    def recall(self, key: str, work: Callable[[], Summary]) -> Summary: ...


class Part(NamedTuple):
    """Some files to validate, from a revision whose other definitions are known to be sound."""

    files: Collection[str]
    find: Callable[[str, str], Iterable[str]]  # the files of any definition, by kind and name
    node: Callable[[str], Node | None]
    list_names: Callable[[str], Collection[str]] | None = None  # all of a kind, for hints
    has_included: bool = False  # `files` must then have all the YAML that replaces one


class Entry:
    """A definition, with what the passes of the validator have found so far."""

    attachments: "tuple[Attachment, ...]" = ()  # only a suite has more than one
    left_out: str | None = None  # why it is not served
    is_included = False  # it has no YAML: `include` names its file
    copies: tuple[str, ...] = ()  # all the included files that it stands for, its own too
    reach: Document | None = None  # what those say together of when it applies
    library: str | None = None  # the one that it comes from

    def __init__(self, file: str, slot: Slot, target: str, key: str, summary: Summary) -> None:
        self.file = file
        self.kind, self.name, self.is_user = slot
        self.target = target  # the file that holds the text; differs from `file` for a link
        self.key = key  # changes whenever the definition, or anything that it is served with, does
        self.references = summary.references
        self.problems = list(summary.problems)

    @property
    def attachment(self) -> "Attachment | None":
        """The file that a directive takes its text from."""
        return self.attachments[-1] if self.attachments else None

    @property
    def calls(self) -> list[Reference]:
        """The paths that a path's own steps call."""
        return [called for called in self.references_to("path") if called.pointer[0] == "steps"]

    def list_contract_paths(self, key: str) -> list[Reference]:
        """List what a chain's contracts name under `key`, which is `chain` or `path`."""
        return [
            path
            for path in self.references_to("path")
            if path.pointer[0] == "contracts" and path.pointer[-1] == key
        ]

    def describe_link(self) -> Document:
        """Return the YAML that would stand for an included file."""
        _, name, (key,) = self.references[0]
        return {str(key): name}

    def references_to(self, kind: str) -> list[Reference]:
        return [reference for reference in self.references if reference.kind == kind]

    def leave_out_if_broken(self) -> None:
        if has_error(self.problems):
            self.left_out = f"{self.file} has errors"


EntriesByName = dict[str, dict[str, Entry]]  # by kind, then by name
FileProblems = dict[str, list[Problem]]  # of files that are not entries, such as `.syncd.yaml`
