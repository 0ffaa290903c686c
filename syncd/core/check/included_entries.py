"""Makes directives of the included files: joins copies, and gives each a name of its own."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from syncd.base.canonical import digest, hash_values
from syncd.base.codes import Code
from syncd.core.check.entry import Entry, FileProblems, Memo
from syncd.core.definitions.attachments import (
    Attachment,
    find_attachment,
    is_only_syncds_text,
    strip_syncds_text,
)
from syncd.core.definitions.documents import Document
from syncd.core.definitions.instructions.kinds import read_instruction_file
from syncd.core.definitions.instructions.naming import choose_short_name, list_long_names
from syncd.core.definitions.instructions.reach import extract_reach, unite_reaches
from syncd.core.definitions.layout import Slot
from syncd.core.definitions.parsed import Reference, Summary
from syncd.core.definitions.source import Source
from syncd.core.formats.problems import Place, Problem, Unreadable
from syncd.core.formats.text import MAX_FILE_BYTES, decode, decode_loosely


class _File(NamedTuple):
    """One included file."""

    path: str
    attachment: Attachment
    names: list[str]  # Those that it can have, the best first.
    identity: str  # The same for links to one file, and for identical copies.
    reach: Document
    problems: list[Problem]  # With any, it cannot be served.

    @property
    def rank(self) -> tuple[bool, int, str]:
        """A file comes before a link, and one near the top before a deeper one."""
        return self.attachment.file != self.path, self.path.count("/"), self.path


class IncludedEntries:
    """The directives that files add to those in `written`, the definitions in YAML.

    `names` has the directive of each file, and `claims` the first file that could have each name.
    """

    def __init__(
        self, source: Source, memo: Memo, written: list[Entry], file_problems: FileProblems
    ) -> None:
        self.entries: list[Entry] = []
        self.names: dict[str, str] = {}
        self.claims: dict[str, str] = {}
        self._source = source
        self._memo = memo
        self._file_problems = file_problems
        directives = [entry for entry in written if entry.kind == "directive"]
        self._written = {entry.name: entry for entry in directives}
        self._referenced_names = {
            reference.name for entry in written for reference in entry.references_to("directive")
        }
        self._entries_by_linked_file: dict[str, list[Entry]] = defaultdict(list)
        for entry in directives:
            if entry.attachment:
                self._entries_by_linked_file[entry.attachment.file].append(entry)
        self._file_by_name = {entry.name: entry.file for entry in directives}
        self._name_by_file: dict[str, str] = {}

    def add(self, paths: Iterable[str]) -> None:
        files = sorted(filter(None, map(self._read_file, paths)), key=lambda file: file.rank)
        copies: dict[str, list[_File]] = defaultdict(list)
        for file in files:
            copies[file.identity].append(file)
            for name in file.names:
                self.claims.setdefault(name, file.path)

        free = [file for file in files if file.attachment.file not in self._entries_by_linked_file]
        # A name that a definition uses stays with its file, whatever else comes or goes.
        self._give_names(free, only=self._referenced_names)
        unnamed = [group[0] for group in copies.values() if not any(map(self._has_name, group))]
        self._give_names(unnamed)
        for file in unnamed:
            if file.path not in self._name_by_file:
                self._warn_of_no_name(file)
        for group in copies.values():
            self._add_group(group)

    def _read_file(self, path: str) -> _File | None:
        """Read a file. None if it holds nothing that a person wrote, or cannot be found."""
        try:
            attachment, problems = _find_text(self._source, path)
        except Unreadable as error:
            self._file_problems[path] = [_make_warning(error.problem._replace(code=Code.NOT_READ))]
            return None
        key = f"included {attachment.id} {path}"
        summary = self._memo.recall(key, lambda: _summarise(self._source, path, attachment))
        facts = summary.facts
        if not facts and not summary.problems:
            return None
        names = list_long_names(path)
        if facts:
            names.insert(0, facts["name"])
        reach = facts.get("reach", {})
        problems = [*map(_make_warning, problems + summary.problems)]
        text = path if problems else facts["text"]
        identity = (text, attachment.others, "manual_only" in reach)
        return _File(path, attachment, names, ascii(identity), reach, problems)

    def _has_name(self, file: _File) -> bool:
        return (
            file.path in self._name_by_file or file.attachment.file in self._entries_by_linked_file
        )

    def _give_names(self, files: list[_File], only: set[str] | None = None) -> None:
        """Give out all first choices, then all second ones, so that none takes another's first."""
        for choice in range(max((len(file.names) for file in files), default=0)):
            for file in files:
                if file.path in self._name_by_file or choice >= len(file.names):
                    continue
                name = file.names[choice]
                if name not in self._file_by_name and (only is None or name in only):
                    self._file_by_name[name] = file.path
                    self._name_by_file[file.path] = name

    def _add_group(self, group: list[_File]) -> None:
        """Add identical files as one directive, or as more if several of their names are used."""
        named = [file for file in group if file.path in self._name_by_file]
        others = [file for file in group if file.path not in self._name_by_file]
        linked = dict.fromkeys(file.attachment.file for file in others)
        replacements = [
            entry for file in linked for entry in self._entries_by_linked_file.get(file, ())
        ]
        for entry in replacements:
            self._assign_files(entry, others)
        for file in named:
            # The copies with no name go to YAML that links one of them, or else to the first.
            takes_others = not replacements and file is named[0]
            self._add_entry(file, others if takes_others else [])

    def _add_entry(self, file: _File, copies: list[_File]) -> None:
        attachment = file.attachment
        name = self._name_by_file[file.path]
        key = digest(ascii((name, file.path, attachment.id, attachment.others)).encode())
        slot = Slot("directive", name, is_user=False)
        summary = Summary(list(file.problems), [attachment.reference])
        entry = Entry(file.path, slot, attachment.file, key, summary)
        entry.attachments = (attachment,)
        entry.is_included = True
        if file.problems:
            entry.left_out = f"{file.path} cannot be read"
        self._assign_files(entry, [file, *copies])
        self._warn_of_clash(entry, file.names[0])
        self.entries.append(entry)

    def _assign_files(self, entry: Entry, files: list[_File]) -> None:
        entry.copies = tuple(file.path for file in files)
        entry.reach = unite_reaches([file.reach for file in files])
        entry.key = hash_values(entry.key, entry.reach)
        for file in files:
            self.names.setdefault(file.path, entry.name)

    def _warn_of_clash(self, entry: Entry, wanted: str) -> None:
        """Warn where someone who writes the name `wanted` may mean this file, and get another."""
        owner = self._file_by_name.get(wanted, entry.file)
        if owner in entry.copies or entry.name in self._referenced_names:
            return
        if wanted in self._written:
            ((key, link),) = entry.describe_link().items()
            hint = f"rename one, or make them one with `{key}: {link}` in {owner}"
        elif wanted in self._referenced_names:
            hint = "rename one of them, or leave one out with a `!` pattern under `include`"
        else:
            return
        message = f"`{wanted}` names {owner}, so this directive is called `{entry.name}`"
        entry.problems.append(_make_warning(Problem(Code.DUPLICATE_NAME, message, hint)))

    def _warn_of_no_name(self, file: _File) -> None:
        message = f"this is not read, as `{file.names[0]}` and its other names are all taken"
        problem = Problem(Code.NOT_READ, message, "rename it")
        self._file_problems[file.path] = [_make_warning(problem)]


def _find_text(source: Source, path: str) -> tuple[Attachment, list[Problem]]:
    """Find a file, and for a SKILL.md the other files of its skill. Raises Unreadable."""
    file = find_attachment(source, Reference("file", path, ("instructions_file",)))
    folder, _, name = path.rpartition("/")
    if name != "SKILL.md":
        return file, []
    reference = Reference("skill", folder or ".", ("skill",))
    try:
        return find_attachment(source, reference), []
    except Unreadable:
        message = "a link in this skill leads out of the repository, so it is not served"
        problem = Problem(Code.NOT_READ, message, "put the file itself in the link's place")
        return file._replace(reference=reference), [problem]


def _summarise(source: Source, path: str, attachment: Attachment) -> Summary:
    """Return what naming needs of a file. One with nothing of a person's in it has no facts."""
    content = source.read(attachment.file)
    problems = []
    try:
        text = decode(content)
    except Unreadable as error:
        # It keeps its name, so that what uses it is told why it is not served.
        problems.append(error.problem)
        text = decode_loosely(content, MAX_FILE_BYTES)
    if is_only_syncds_text(text) and not problems:
        return Summary([], [])
    text = strip_syncds_text(text)
    try:
        file = read_instruction_file(path, text)
    except Unreadable as error:
        problems.append(error.problem)
        return Summary(problems, [], {"name": list_long_names(path.rpartition("/")[2])[0]})
    facts = {"name": choose_short_name(file), "reach": extract_reach(file)}
    if not problems:
        facts["text"] = digest(text.strip().encode(errors="replace"))
    return Summary(problems, [], facts)


def _make_warning(problem: Problem) -> Problem:
    """These files were there before syncd, and must not keep anyone from committing."""
    return problem._replace(severity="warning", pointer=(), place=problem.place or Place(1))
