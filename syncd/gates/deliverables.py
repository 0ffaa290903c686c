"""The work that a gate evaluates, as one text, with a note of each file that is not in it."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from syncd.base.codes import Code
from syncd.base.errors import Fault
from syncd.base.wording import printable
from syncd.gates.file_text import FileText, Unread, explain_encoding, read_text
from syncd.storage.git.changes import Change, File
from syncd.storage.git.patches import PatchFile, make_patch

_MOST_FILES_NAMED = 20


class Deliverables(NamedTuple):
    """The work that is handed in, as one text: the contents of some files, or a diff."""

    text: str
    files: dict[str, str | None]  # The blob id of each file, or None if it was deleted.
    base: str | None
    commit: str | None
    # The text only names these three kinds of file.
    too_large: list[str]
    unread: Mapping[str, Unread] = {}
    media: Sequence[str] = ()
    is_diff: bool = False
    unmatched: Sequence[str] = ()  # The patterns that match no file.
    strays: Sequence[str] = ()  # The untracked files that are older than the work.
    undecoded: Sequence[str] = ()  # The files whose bad bytes are replaced in the text.
    # If the files were left unread: yields the text for a command, some files at a time.
    read_pieces: Callable[[], Iterator[str]] | None = None
    lacking_in_pieces: Collection[str] = ()  # It grows as those are read.

    def list_lacking(self) -> list[str]:
        """List the files whose text a command does not get, or gets with bytes replaced."""
        return sorted({*self.unread, *self.undecoded, *self.too_large, *self.lacking_in_pieces})

    def count_undecoded_as_unread(self) -> "Deliverables":
        reasons = {path: explain_encoding(path) for path in self.undecoded}
        return self._replace(unread={**self.unread, **reasons}, undecoded=())

    def explain_unread(self) -> Fault:
        """Return the error for a gate that would have to read the files in `unread`."""
        named = list(self.unread)[:_MOST_FILES_NAMED]
        reasons = [self.unread[path] for path in named]
        message = "the gate reached no verdict: " + "; ".join(why.message for why in reasons)
        if len(self.unread) > len(named):
            message += f"; nor can it read {len(self.unread) - len(named):,} more"
        remedies = "; ".join(dict.fromkeys(why.hint for why in reasons))
        exclusions = ", ".join(map(_write_exclusion, named))
        hint = f"{remedies}; or add {exclusions} to `deliverables`; no retry was used"
        return Fault(Code.GATE_ERROR, message, hint, files=list(self.unread))

    @property
    def checked_text(self) -> str:
        """The text that a check reads.

        Of a diff that is the added lines, or else removing a word would count as having it.
        """
        if not self.is_diff:
            return self.text
        return "".join(line[1:] for line in self._select_lines("+"))

    @property
    def quotable_text(self) -> str:
        """The text that the judge may quote as evidence.

        A diff's headings prove nothing, and a quotation of several lines may leave its margin out.
        """
        if not self.is_diff:
            return self.text
        with_margin = "".join(self._select_lines("+", "-", " "))
        after = "".join(line[1:] for line in self._select_lines("+", " "))
        before = "".join(line[1:] for line in self._select_lines("-", " "))
        return with_margin + after + before

    def _select_lines(self, *margins: str) -> Iterator[str]:
        """Yield the lines of the diff's hunks that start with one of `margins`."""
        for file_diff in re.split(r"(?m)^diff --git ", self.text):
            hunks = file_diff.partition("\n@@")[2]
            for line in hunks.split("\n")[1:]:
                if line.startswith(margins):
                    yield line.removesuffix("\r") + "\n"


def read_files(
    files: Mapping[str, File], commit: str | None, unmatched: Sequence[str]
) -> Deliverables:
    """Read whole files."""
    texts = {printable(path): _read_whole(path, files[path]) for path in sorted(files)}
    if all(read.is_media for read in texts.values()):
        # A criterion that reads text would decide on nothing at all.
        for path in texts:
            why = Unread(f"{path} has no text", "test it with a `command` or `file_exists`")
            texts[path] = FileText(unread=why)
    ids: dict[str, str | None] = {printable(path): files[path].id for path in sorted(files)}
    return _build(_join_texts(texts), ids, None, commit, texts)._replace(unmatched=unmatched)


def read_changes(changes: Iterable[Change], base: str | None, commit: str | None) -> Deliverables:
    """Read changes as a diff."""
    before: dict[str, File] = {}
    after: dict[str, File] = {}
    for change in changes:
        if change.before:
            before[change.path] = change.before
        if change.after:
            after[change.path] = change.after
    old_texts = {path: read_text(path, file) for path, file in before.items()}
    new_texts = {path: read_text(path, file) for path, file in after.items()}

    # git shows no line of a file that was binary, so text in its place is shown as a new file.
    for path in before.keys() & after.keys():
        if old_texts[path].text is None and new_texts[path].text is not None:
            del old_texts[path]
    patch = make_patch(_make_patch_files(before, old_texts), _make_patch_files(after, new_texts))

    ids = {
        printable(path): after[path].id if path in after else None
        for path in sorted((before.keys() - patch.old_names) | after.keys())
    }
    # What was only moved, or left as it was, adds nothing that has to be read.
    old_ids = {file.id for file in before.values()}
    added = {path: read for path, read in new_texts.items() if after[path].id not in old_ids}
    texts = _mark_new_undecoded_lines(old_texts.values(), added)
    return _build(patch.text, ids, base, commit, texts)._replace(is_diff=True)


def read_under_heading(path: str, file: File) -> Deliverables:
    """Read one whole file of several."""
    name = printable(path)
    read = _read_whole(name, file)
    return _build(_add_heading(name, _show(read)), {name: file.id}, None, None, {name: read})


def _add_heading(path: str, text: str) -> str:
    return f"=== {path} ===\n{text}"


def _write_exclusion(path: str) -> str:
    pattern = "!/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path)
    return json.dumps(pattern, ensure_ascii=False)


def _mark_undecoded(path: str, read: FileText) -> FileText:
    if read.has_control_characters:  # With bad bytes as well, it is hardly text.
        return read._replace(unread=explain_encoding(path))
    return read._replace(is_undecoded=True)


def _mark_new_undecoded_lines(
    old_texts: Iterable[FileText], new_texts: Mapping[str, FileText]
) -> dict[str, FileText]:
    """Mark each file that adds a line in an unknown encoding. Old lines may have one."""
    old_lines = {line for read in old_texts for line in read.list_undecoded_lines()}
    marked = {}
    for path, read in new_texts.items():
        if read.list_undecoded_lines() - old_lines:
            read = _mark_undecoded(path, read)
        marked[printable(path)] = read
    return marked


def _read_whole(path: str, file: File) -> FileText:
    if file.leads_to_folder:
        message = f"{printable(path)} is a link to a folder"
        return FileText(unread=Unread(message, "name the folder in its place"))
    read = read_text(path, file)
    return _mark_undecoded(path, read) if read.list_undecoded_lines() else read


def _build(
    text: str,
    ids: dict[str, str | None],
    base: str | None,
    commit: str | None,
    texts: Mapping[str, FileText],
) -> Deliverables:
    return Deliverables(
        text,
        ids,
        base,
        commit,
        too_large=[path for path, read in texts.items() if read.is_too_large],
        unread={path: read.unread for path, read in texts.items() if read.unread},
        media=[path for path, read in texts.items() if read.is_media],
        undecoded=[path for path, read in texts.items() if read.is_undecoded],
    )


def _make_patch_files(
    files: Mapping[str, File], texts: Mapping[str, FileText]
) -> dict[str, PatchFile]:
    patch_files = {}
    for path, read in texts.items():
        file = files[path]
        text = f"\0{file.id}" if read.text is None else read.text
        patch_files[path] = PatchFile(text.encode(errors="surrogateescape"), file.is_executable)
    return patch_files


def _join_texts(texts: Mapping[str, FileText]) -> str:
    shown = {path: _show(read) for path, read in texts.items()}
    if len(shown) == 1:
        # One file has no heading, so that it can be held against `equals` or a JSON Schema.
        [text] = shown.values()
        return text
    return "\n".join(_add_heading(path, text) for path, text in shown.items())


def _show(read: FileText) -> str:
    if read.is_too_large:
        return "(too large to show)"
    if read.text is None:
        return "(a binary file)" if read.is_media else "(not read)"
    return read.text.encode(errors="surrogateescape").decode(errors="replace")
